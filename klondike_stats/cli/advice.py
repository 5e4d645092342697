"""The commands that judge moves: `odds` and `review`."""

import re
import sys
from itertools import groupby
from typing import Any

import klondike_stats as ks
from klondike_stats.cli.options import AdviceOptions, OneDeal, PictureOptions, RuleOptions
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import InputError, harmless
from klondike_stats.game.rules import GOALS, Rules, flag, goal_of, read_number
from klondike_stats.limits import DEFAULT_BUDGET
from klondike_stats.shell import quote

_LUCKIEST = 3  # moves, good or bad, that a review's table shows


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

    if (first := rows[0])["advice"]:
        purpose = language("en")(f"terminal.purpose.{first['purpose']}")
        print_message("terminal.play", plan=_in_words(first["plan"]), purpose=purpose)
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

    print()
    print_message("terminal.odds", **rows[0], confidence=confidence)
    shown = [
        row | {"move": row["move"] + " *" * row["best"]} for row in rows if not row["pointless"]
    ]
    goals = (GOALS[rows[0]["goal"]], goal_of(rows[0]["rules"]), GOALS["wins"])
    figures = telling(shown, *dict.fromkeys(goal.measure for goal in goals), "winnable")
    kinds = {name: "rate" if name == "winnable" else KINDS[name] for name in figures}
    print_table(shown, "move", **kinds)
    if explained:
        print_message("terminal.best")
    if explained and "winnable" in figures and (solved := max(row["solved"] for row in rows)):
        print_message("terminal.winnable", solved=solved)


def _in_words(plan: list[str]) -> str:
    """Return a plan in words, as in "draw twice, then 4H to column 3 (4H:W>3)"."""
    steps = []
    for move, repeats in groupby(plan):
        if card_move := re.fullmatch(r"(.+):.>(.)", move):
            card, target = card_move.groups()
            place = "its foundation" if target == "F" else f"column {target}"
            steps.append(f"{card} to {place} ({move})")
        else:
            times = len([*repeats])
            steps.append(move + {1: "", 2: " twice"}.get(times, f" {times} times"))
    return ", then ".join(steps)


def review(
    which: str | None = None,
    *,
    line: str | None = None,
    player: AdviceOptions,
    budget: int = DEFAULT_BUDGET,
    chosen: OneDeal,
    rule_options: RuleOptions,
    look: PictureOptions,
    json: bool = False,
) -> None:
    """Find the mistakes of a played game, and where it was lost.

    Give the deal and --line, or a saved game. --picture charts the odds against the move number.
    """
    look.check()
    if which is not None:
        way = "game" if re.fullmatch(r"[\w-]{2,}:[\w-]+", which) else "file"
        way = "deal" if which.isdecimal() else way
        if getattr(chosen, way) is not None:
            raise InputError(f"The deal is given twice. Leave out --{way}.")
        setattr(chosen, way, read_number(which) if way == "deal" else which)
    rules = rule_options.if_any()
    table = ks.review(rules, line=line or (), budget=budget, **vars(chosen), **vars(player))
    if json:
        print_rows(table.rows(named=True))
    else:
        _print_review(table.rows(named=True))
    look.draw(table)


def _print_review(rows: list[Row]) -> None:
    from klondike_stats.advice.review import least_mistake, mistakes
    from klondike_stats.cli.output import print_message, print_table, print_text, telling
    from klondike_stats.stats.intervals import Estimate
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import cost_in_words, findings, luck_in_words

    say, goal, rules = language("en"), GOALS[rows[0]["goal"]], Rules.parse(rows[0]["rules"])
    print_text(" ".join([*(f"{each}." for each in findings(rows, say)), *luck_in_words(rows, say)]))
    luckiest = sorted(rows, key=lambda row: -abs(row["luck"]))[:_LUCKIEST]
    lucky = [row for row in luckiest if abs(row["luck"]) > Estimate.of(row, "luck").margin]
    if shown := [row for row in rows if row["judgement"] or row in lucky]:
        shown = [row if row["judgement"] else row | {"odds_lost": None} for row in shown]
        words = telling(shown, "number", "move", "shows", "judgement", "better")
        after = "odds" if goal.name == "wins" else goal.measure
        _, *changes = telling(shown, after, "odds_lost", "luck")
        print()
        print_table(shown, *words, after, **dict.fromkeys(changes, goal.difference_kind))
    for worst in mistakes(rows)[:1]:
        view = ks.Position.parse(worst["position_before"]).view
        print(f"\nBefore move {worst['number']}, {worst['move']}:\n{view}")
        print_message("terminal.better_plan", plan=_in_words(worst["better_plan"]))
    print()
    least = cost_in_words(Estimate(least_mistake(rules, goal), None, None), goal.name, say)
    fewest = min(row["reshuffles"] for row in rows)
    print_message(
        "terminal.review", **rows[0] | {"reshuffles": fewest}, least=least, moves=len(rows)
    )
    print(f"\nThe game as it was read, after move {len(rows)}:\n{rows[-1]['position']}")
