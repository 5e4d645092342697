"""The command `odds`."""

import sys
from typing import Any

import klondike_stats as ks
from klondike_stats.cli.options import AdviceOptions, OneDeal, PictureOptions, RuleOptions
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import InputError, harmless
from klondike_stats.game.rules import GOALS, flag, goal_of
from klondike_stats.shell import quote


def odds(
    *,
    line: str | None = None,
    follow: bool = False,
    player: AdviceOptions,
    solves: int | None = None,
    budget: int = 50_000,
    chosen: OneDeal,
    rule_options: RuleOptions,
    look: PictureOptions,
    move: str | None = None,
    json: bool = False,
) -> None:
    """Say which move to play, with the fair odds of each.

    The position is the one in --file, or a deal's start, or the one after --line. With --follow,
    the advice goes on from move to move.
    """
    look.check()
    if move and not look.picture:
        raise InputError("--move is for a picture. Add --picture, or play it with --line.")
    if move and follow:
        raise InputError("With --follow, the picture has each advised move. Leave out --move.")
    rules = rule_options.if_any()
    position = ks.Position.start(rules, line=line, **vars(chosen))
    if move:
        position.move(move)  # which refuses an illegal one before the work
    # With a file or a game, the seed has shuffled nothing, and is passed on to get its warning.
    seed = chosen.seed if chosen.file or chosen.game else 0
    played: list[str] = []

    def advise(position: Any) -> list[str]:
        options: dict[str, Any] = vars(player) | {"seed": seed, "solves": solves, "budget": budget}
        rows = (table := ks.odds(rules, position=position, **options)).rows(named=True)
        if json:
            print_rows(rows)
        else:
            print(f"Rules: {position.rules}\n{position.view}\n")
            _print_advice(rows, follow)
            _print_odds(rows, player.confidence, explained=not played)
        look.draw(position, move=move, odds=table)
        return rows[0]["plan"] if rows[0]["advice"] else []

    if not follow:
        advise(position)
        return
    from klondike_stats.cli.follow import play_along

    try:
        play_along(position, advise, played)
    finally:
        if moves := " ".join(filter(None, [line, *played])):
            given = vars(chosen) | {"rules": rules and position.rules.label}
            given |= {"policy": player.policy, "goal": player.goal, "line": moves}
            print(_review_command(given), file=sys.stderr if json else None)


def _review_command(given: Row) -> str:
    usual = vars(OneDeal()) | vars(AdviceOptions())
    flags = [flag(name, quote(given[name])) for name in given if given[name] != usual.get(name)]
    return harmless(f"To review this game, run:\nklondike-stats review {' '.join(flags)}")


def _print_advice(rows: list[Row], follows: bool) -> None:
    from klondike_stats.advice.adviser import reason
    from klondike_stats.cli.output import print_message
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import plan_in_words

    if (first := rows[0])["advice"]:
        purpose = language("en")(f"terminal.purpose.{first['purpose']}")
        print_message("terminal.play", plan=plan_in_words(first["plan"]), purpose=purpose)
    if first["advice"] and first["recycle_cost"]:
        print_message("terminal.recycle_cost", **first)
        if first["goal"] != "score":
            print_message("terminal.for_points")
    own = next((row["move"] for row in rows if row["own"]), None)
    if not follows or reason(rows) not in ("play_own", "play_screen"):
        print_message(f"terminal.{reason(rows)}", policy=first["policy"], own=own)
    if first["advice"] and not any(row["win_rate"] or row["goal"] != "wins" for row in rows):
        print_message("terminal.looks_lost")


def _print_odds(rows: list[Row], confidence: float, explained: bool) -> None:
    from klondike_stats.cli.output import print_message, print_table, telling
    from klondike_stats.questions.measures import KINDS

    shown = [
        row | {"move": row["move"] + " *" * row["best"]} for row in rows if not row["pointless"]
    ]
    if not shown:
        return
    print()
    print_message("terminal.odds", **rows[0], confidence=confidence)
    goals = (GOALS[rows[0]["goal"]], goal_of(rows[0]["rules"]), GOALS["wins"])
    figures = telling(shown, *dict.fromkeys(goal.measure for goal in goals), "winnable")
    kinds = {name: "rate" if name == "winnable" else KINDS[name] for name in figures}
    print_table(shown, "move", **kinds)
    if explained:
        print_message("terminal.best")
    if explained and "winnable" in figures and (solved := max(row["solved"] for row in rows)):
        print_message("terminal.winnable", solved=solved)
