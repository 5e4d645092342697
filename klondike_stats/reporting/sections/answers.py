"""An article's opening: its answers in plain sentences, the odds, and who the players are."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.answers import conditions_table, odds_table, plain_games, rungs_of
from klondike_stats.analysis.highlights import best_row, side_of_zero
from klondike_stats.analysis.intervals import Estimate, sum_of
from klondike_stats.analysis.recycling import enough_recycles, featured_run
from klondike_stats.analysis.results import MINDFUL
from klondike_stats.reporting.blocks import Block, Entry, Listing, Paragraph, Plot, Source
from klondike_stats.runs.identity import SOLVER, Player


def answers(source: Source) -> Iterator[Block]:
    odds = odds_table(source)
    if sentences := [*_odds(source), *_vegas(source), *_recycling(source)]:
        yield Listing([Entry(source.say(f"answers.ask_{ask}"), text) for ask, text in sentences])
    if odds.height:
        yield source.heading("answers.heading")
        yield Plot(charts.odds_of_winning, odds)
        yield source.text("answers.cited")
        cited = odds.drop_nulls("source")["policy"]
        yield source.sources("solitaired", *["blake_gent"] * ("solver" in cited))
    yield from players(source)


def players(source: Source) -> Iterator[Block]:
    """A sentence on each, in the order of the tables."""
    say, entries = source.say, {}
    for name in ("games", "passes", "tips", "solved"):
        for row in source.tables[name].iter_rows(named=True) if name in source.tables else ():
            player = source.identity(row).player
            if own := source.descriptions.get(row["policy"]):
                entries[source.who(row["policy"]).label] = own
            elif player == MINDFUL:
                entries[source.who(row["policy"]).label] = say("player.mindful")
            elif player == SOLVER or (player.built_in and player == Player(player.built_in)):
                entries[source.who(player.built_in or "").label] = say(
                    f"player.{player.built_in}.plays"
                )
    if entries:
        yield source.heading("answers.players", 3)
        yield Listing([Entry(*each) for each in entries.items()])
        yield from [Paragraph(say("page.bots"))] * ("games" in source.tables)


def _odds(source: Source) -> Iterator[tuple[str, str]]:
    if (odds := odds_table(source)).is_empty():
        return
    say, rule_sets = source.say, odds["rules"].unique(maintain_order=True).to_list()
    rungs = [rungs_of(odds, rules) for rules in rule_sets]

    def rates(rung: str, policy: str | None = None) -> str:
        """One player's or rung's rate under each rule set that it played."""
        rows = (
            odds.filter(pl.col("source").is_null(), policy=policy).rows(named=True)
            if policy
            else [each[rung] for each in rungs]
        )
        parts = [
            say(
                f"answers.in_{row['rules']}",
                rate=Estimate.of(row, "win_rate")
                if row["win_rate_ci"][0] is not None
                else row["win_rate"],
            )
            for row in rows
        ]
        return say("answers.both", first=parts[0], second=parts[1]) if parts[1:] else parts[0]

    best, worst = rungs[-1]["best"], rungs[-1]["worst"]
    who = source.who(best["policy"])
    yield (
        "odds",
        say("answers.odds", people=rates("people"), who=who, rates=rates("", best["policy"])),
    )
    if best != worst:
        most, least = Estimate.of(best, "win_rate"), Estimate.of(worst, "win_rate")
        clear = side_of_zero(sum_of(most, least.scaled(-1))) == "yes"
        values = {"who": who, "other": source.who(worst["policy"]), "most": most, "least": least}
        rules = say(f"answers.{best['rules']}")
        yield "skill", say("answers.skill" + "_open" * (not clear), rules=rules, **values)
    yield "ceiling", say("answers.ceiling", rates=rates("ceiling"))


def _vegas(source: Source) -> Iterator[tuple[str, str]]:
    if "games" not in source.tables:
        return
    runs = source.where("games", lambda run: run.rules.preset.startswith("vegas")).get_column("run")
    if (games := plain_games(source).filter(pl.col("run").is_in(runs.implode()))).is_empty():
        return
    say, row, conditions = source.say, best_row(games, "vegas_ev"), conditions_table(source)
    net = Estimate.of(row, "vegas_ev")
    values = {"who": source.who(row["policy"]), "net": net, "rules": say.rules(row["rules"])}
    key = f"answers.vegas_{side_of_zero(net)}"
    if key.endswith("yes") and conditions.height and conditions["run"][0] == row["run"]:
        worst = Estimate.of(conditions.row(-1, named=True), "vegas_ev")
        if side_of_zero(worst) != "yes":
            key, values = "answers.vegas_depends", values | {"worst": worst}
    yield "vegas", say(key, **values)


def _recycling(source: Source) -> Iterator[tuple[str, str]]:
    if "recycles" not in source.tables:
        return
    run = featured_run(source)
    sweep, price = (source.tables[name].filter(run=run) for name in ("passes", "prices"))
    usual = price.filter(free_recycles=source.identities[run].rules.free_recycles).row(
        0, named=True
    )
    rates = [Estimate.of(sweep.row(end, named=True), "win_rate") for end in (0, -1)]
    text = source.say(
        "answers.recycling",
        who=source.who(usual["policy"]),
        paid=Estimate.of(usual, "paid"),
        first=rates[0],
        last=rates[1],
    )
    if (enough := enough_recycles(sweep)) is not None:
        text += source.say("answers.enough", enough=enough)
    yield "recycling", text + "."
