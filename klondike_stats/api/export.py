"""`export`: winnable deals for game makers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import tee

from klondike_stats.api.grade import GRADES, grade_columns
from klondike_stats.api.selection import select
from klondike_stats.api.solve import solve_selection
from klondike_stats.api.streaming import tabular
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.errors import InputError, KlondikeError, check_known, unknown, warn
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.limits import DEFAULT_BUDGET, DEFAULT_OUT, MAX_EXPORT, whole_number
from klondike_stats.runs.runner import Runner, progress_bar
from klondike_stats.stats.intervals import Row
from klondike_stats.textfiles import PathLike
from klondike_stats.threads import map_in_threads, thread_count

_MOST_TRIES = 1000  # deals for each one wanted, past which the rules are taken to be hopeless
_LARGEST_ROUND = 2000  # deals solved between two steps of the progress bar
_ANY = "any"


@tabular
@warn_unused_options
def winnable_deals(
    rules: Rules | str = "draw3",
    count: int = 10,
    *,
    graded: bool = False,
    quota: int | Mapping[str, int] | None = None,
    goal: str = "win",
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    out: PathLike | None = DEFAULT_OUT,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> Iterator[Row]:
    """Return the first `count` deals of a seed that are proved winnable, with their lines.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. Every line
            keeps to its move cap.
        count: How many.
        graded: Add the columns of `grade`.
        quota: In place of `count`, how many of each grade: one number, or one for each by name.
        goal: `win`, or `short` for short lines.
        seed: Names the sample of deals.
        budget: The most positions to search in a deal.
        out: The results folder, or None to store nothing.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        The columns of `solve`. `winnable_deals.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.winnable_deals("draw1", 3).height
        3
    """
    rules, runner = Rules.parse(rules), Runner(jobs, scheduler, chunk_size, False)
    wanted, graded = _wanted(count, quota), graded or quota is not None
    check_known("goal", [goal], ("win", "short"))
    whole, passed_over = select(rules, seed=seed), Counter[str]()
    total, tried = wanted.total(), 0
    with progress_bar(total, " deals", progress) as bar:
        while left := wanted.total():
            _check_hope(total - left, tried, wanted, rules)
            size = min(
                _LARGEST_ROUND, left * (tried + 1) // (total - left + 1) + 2, 4 * tried + left
            )
            chosen = replace(whole, start=tried, stop=tried + size)
            rows = solve_selection(chosen, budget, goal, (), out, runner, from_zero=True).rows()
            tried += size
            for row in _with_grades(rows, jobs) if graded else (row for _, row in rows):
                kind = _ANY if quota is None else row.get("grade", _ANY)
                if row["verdict"] != "winnable" or len(row["line"]) > rules.move_cap:
                    passed_over[row["verdict"]] += 1
                elif wanted[kind]:
                    wanted[kind] -= 1
                    bar.update()
                    yield row
                if not wanted.total():
                    break
    if too_long := passed_over["winnable"]:
        warn(f"{too_long:,} winnable deals were passed over: their lines exceed the move cap.")
    if undecided := passed_over["undecided"]:
        warn(f"{undecided:,} undecided deals were passed over. A larger --budget decides more.")


def _wanted(count: int, quota: int | Mapping[str, int] | None) -> Counter[str]:
    if quota is None:
        return Counter({_ANY: whole_number("winnable", count, 1, MAX_EXPORT)})
    if count != 10:
        raise InputError("Give either count or quota, not both.")
    wanted = Counter[str]()
    for name, each in (
        quota if isinstance(quota, Mapping) else dict.fromkeys(GRADES, quota)
    ).items():
        if (grade := re.sub("[-_]", " ", str(name).strip().lower())) not in GRADES:
            raise unknown("grade", name, GRADES)
        wanted[grade] = whole_number(f"The quota of {grade} deals", each, 0, MAX_EXPORT)
    whole_number("The sum of the quotas", wanted.total(), 1, MAX_EXPORT)
    return wanted


def _with_grades(solved: Iterable[tuple[Position, Row]], jobs: int | None) -> Iterator[Row]:
    rows, ahead = tee(solved)
    winnable = (start for start, row in ahead if row["verdict"] == "winnable")
    grades = map_in_threads(grade_columns, winnable, thread_count(jobs))
    return (row | next(grades) if row["verdict"] == "winnable" else row for _, row in rows)


def _check_hope(found: int, tried: int, wanted: Collection[str], rules: Rules) -> None:
    if tried > _MOST_TRIES * (found + 1):
        kinds = "" if _ANY in wanted else " and had a grade that was still wanted"
        raise KlondikeError(
            f"Only {found} of {tried:,} deals were proved winnable under {rules}{kinds}. Raise "
            "--budget or --move-cap, or choose easier rules."
        )
