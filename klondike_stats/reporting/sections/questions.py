"""What readers ask: deals with no move, losing streaks, and what the opening tells."""

from collections.abc import Iterator

from klondike_stats import charts
from klondike_stats.analysis.published import NO_MOVE
from klondike_stats.analysis.results import CLASSIC
from klondike_stats.game.rules import Rules
from klondike_stats.reporting.blocks import Block, Command, Plot, Source


def questions(source: Source) -> Iterator[Block]:
    if (games := source.tables.get("games")) is None:
        return
    yield source.heading("questions.heading")
    usual = Rules("draw1"), Rules("draw3")
    # `classic` makes any move that there is, so a game of its with no move is a deal with none.
    stuck = source.where("games", lambda run: run.player == CLASSIC and run.rules in usual)
    if stuck.height:
        yield source.heading("questions.no_move", 3)
        yield source.text(
            "questions.no_move_text",
            share=source.say.amount(NO_MOVE[Rules("draw3")].value, "rate", 7),
            source=NO_MOVE[Rules("draw3")].source,
        )
        yield source.table(stuck, rules="rules", no_move="rate", deals="count")
    yield source.heading("questions.streaks", 3)
    yield source.text("questions.streaks_text", games=games["games"][0])
    yield source.table(
        games,
        rules="rules",
        policy="text",
        usual_streak="whole",
        unlucky_streak="whole",
        deals="count",
    )
    yield source.text("questions.record")
    yield Command("klondike-stats record 22 154 --rules draw3")
    chosen = source.where("openings", lambda run: run.rules == Rules("draw3"))
    chosen = chosen if chosen.height else source.tables["openings"]
    chosen = chosen.filter(run=chosen["run"][0])
    yield source.heading("questions.openings", 3)
    yield source.text("questions.openings_text")
    yield Plot(charts.openings, chosen)
    yield source.table(
        chosen,
        trait=source.word("trait"),
        value=lambda row: str(row["value"]) + "+" * row["or_more"],
        win_rate="rate",
        games="count",
    )
    yield source.text("questions.grades")
    yield Command("klondike-stats export --winnable 20 --graded")
