"""The command `review`."""

import re

import klondike_stats as ks
from klondike_stats.cli.options import AdviceOptions, OneDeal, PictureOptions, RuleOptions
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import InputError
from klondike_stats.game.rules import GOALS, Rules, read_number
from klondike_stats.limits import DEFAULT_BUDGET

_LUCKIEST = 3  # moves, good or bad, that a review's table shows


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
    from klondike_stats.advice.looks import least_mistake
    from klondike_stats.advice.review import mistakes
    from klondike_stats.cli.output import print_message, print_table, print_text, telling
    from klondike_stats.stats.intervals import Estimate
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import cost_in_words, findings, luck_in_words, plan_in_words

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
        print_message("terminal.better_plan", plan=plan_in_words(worst["better_plan"]))
    print()
    least = cost_in_words(Estimate(least_mistake(rules, goal), None, None), goal.name, say)
    fewest = min(row["reshuffles"] for row in rows)
    print_message(
        "terminal.review", **rows[0] | {"reshuffles": fewest}, least=least, moves=len(rows)
    )
    print(f"\nThe game as it was read, after move {len(rows)}:\n{rows[-1]['position']}")
