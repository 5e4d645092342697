"""Does `expert` play all rule sets evenly, so that the price of a rule is the rule's own?

It should win no less with more passes, and serve each goal best when it plays for that goal. All
games are on the same deals, and the paired tests are one family. Exits with 1 if either fails.
"""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import polars as pl
from scipy.stats import sem

import klondike_stats as ks
from klondike_stats.game.rules import GOALS
from klondike_stats.stats.paired import Numbers, holm, paired_p_value

DEALS = 50_000
MORE_PASSES = [*(f"draw3 --passes {passes}" for passes in (3, 4, 6, 12, 29)), "draw3"]
GRID = ["draw1", "vegas3", "vegas1", *MORE_PASSES, "draw3 --spaces any", "draw3 --runs whole"]
GRID += ["draw3 --draw 2", "draw3 --draw 4", "draw1 --scoring windows"]


class Claim(NamedTuple):
    """That one result is no lower than another, deal for deal."""

    words: str
    ours: Numbers
    theirs: Numbers


@cache
def games(rules: str, goal: str) -> pl.DataFrame:
    return ks.simulate(rules, f"expert:goal={goal}", DEALS, out=None, progress=False)


def result(rules: str, played_for: str, judged_by: str) -> Numbers:
    """Return each deal's result, with a win as 100."""
    column = games(rules, played_for)[GOALS[judged_by].column].cast(pl.Float64).to_numpy()
    return column * (100 if judged_by == "wins" else 1)


def claims() -> Iterator[Claim]:
    for fewer, more in combinations(MORE_PASSES, 2):
        wins = (result(rules, "wins", "wins") for rules in (more, fewer))
        yield Claim(f"{more} against {fewer}", *wins)
    for rules in GRID:
        for goal, other in permutations(GOALS, 2):
            sides = (result(rules, played_for, goal) for played_for in (goal, other))
            yield Claim(f"{rules}: {goal}, against playing for {other}", *sides)


def figure(results: Numbers) -> str:
    mean, margin = results.mean(), 1.96 * sem(results)
    return f"{mean:.2f} ({mean - margin:.2f} to {mean + margin:.2f})"


def refuted(family: list[Claim]) -> int:
    """Print each claim's lead, and return how many are established to be false."""
    p_values = holm([paired_p_value(claim.ours, claim.theirs) for claim in family])
    false = 0
    for (words, ours, theirs), p_value in zip(family, p_values, strict=True):
        is_behind = ours.mean() < theirs.mean() and p_value < 0.05
        print(f"{words:64}{figure(ours - theirs)}{'  BEHIND' * bool(is_behind)}")
        false += bool(is_behind)
    return false


if __name__ == "__main__":
    print(f"Percent won, dollars and points when playing for each, on {DEALS:,} deals")
    for label in GRID:
        print(f"{label:26}", *(f"{figure(result(label, goal, goal)):28}" for goal in GOALS))
    sys.exit(refuted([*claims()]) > 0)
