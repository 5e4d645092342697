"""`solve`, and finding winnable deals for game makers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
import polars as pl

from klondike_stats.analysis.brackets import winnability
from klondike_stats.analysis.intervals import Row
from klondike_stats.api.deals import DealLike, Selection, select
from klondike_stats.api.grading import grade_columns
from klondike_stats.api.tabular import tabular
from klondike_stats.errors import KlondikeError, warn
from klondike_stats.game.deal import Deal
from klondike_stats.game.idle import (
    SCORE_SETTINGS,
    VEGAS_SETTINGS,
    warn_of_idle_flag,
    warn_of_idle_rules,
)
from klondike_stats.game.rules import Rules
from klondike_stats.limits import (
    DEFAULT_BUDGET,
    DEFAULT_OUT,
    MAX_EXPORT,
    confidence_level,
    whole_number,
)
from klondike_stats.runs.runner import Order, Runner
from klondike_stats.runs.solving import SolveJob
from klondike_stats.textfiles import PathLike

_UNREAD = ("sight", *SCORE_SETTINGS)
_BATCH = 20_000
_MOST_TRIES = 1000  # deals for each winnable one, past which the rules are taken to be hopeless


@dataclass(frozen=True)
class Solved:
    chosen: Selection
    table: pl.LazyFrame

    def rows(self) -> Iterator[tuple[Deal, Row]]:
        """Each deal with its row as `solve --json` prints it."""
        deals = iter(self.chosen)
        for offset in range(0, self.chosen.stop - self.chosen.start, _BATCH):
            for row in self.table.slice(offset, _BATCH).collect().iter_rows(named=True):
                if row["goal"] == "win":
                    del row["cards"], row["cards_upper"]
                deal = next(deals)
                yield deal, deal.to_dict() | row


@tabular
def solve(
    rules: Rules | str = "draw3",
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    pysol_game: int | None = None,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    goal: str = "win",
    without: Collection[str] = (),
    summary: bool = False,
    confidence: float = 0.95,
    out: PathLike | None = DEFAULT_OUT,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> Iterator[Row]:
    """Find which deals can be won by a player who knows every card.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        deals, deal, file, pysol_game: At most one of: the first so many deals of the seed; one
            deal, by its number or its cards; those of a file; a PySolFC game. By default, deal 0.
        seed: Names the sample of deals.
        budget: The most positions to search in a deal.
        goal: `win`, or `cards` for the most cards home.
        without: Prunings to switch off.
        summary, confidence: Return what `winnability` gives for the deals, at this level.
        out: The results folder, or None to store nothing.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        One row a deal: `deal`, `tableau`, `stock`, `run`, `rules`, `goal`, `seed`, `verdict`,
        `nodes`, `budget` and `line`; for the goal `cards`, also `cards` and `cards_upper`.
        `solve.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.solve("draw1", pysol_game=24)["verdict"].to_list()
        ['winnable']
    """
    rules, confidence = Rules.parse(rules), confidence_level(confidence)
    priced = summary and goal == "cards"
    warn_of_idle_rules(rules, "the solver", (*_UNREAD, "move_cap", *VEGAS_SETTINGS * (not priced)))
    if confidence != 0.95 and not summary:
        warn_of_idle_flag("--confidence", "single verdicts have no interval")
    chosen = select(rules, deals, deal, file, pysol_game, seed)
    runner = Runner(jobs, scheduler, chunk_size, progress)
    solved = _solve_selection(chosen, budget, goal, without, out, runner)
    if summary:
        return winnability(solved.table, confidence).iter_rows(named=True)
    return (row for _, row in solved.rows())


def _solve_selection(
    chosen: Selection,
    budget: int,
    goal: str,
    without: Collection[str],
    out: PathLike | None,
    runner: Runner,
) -> Solved:
    source = chosen.seed if chosen.given is None else np.stack([each.codes() for each in chosen])
    order = Order(SolveJob(chosen.rules, goal, budget, source, without), chosen.start, chosen.stop)
    if out is None:
        return Solved(chosen, runner.in_memory([order])[0].lazy())
    return Solved(chosen, order.scan(runner.into_folder([order], out)))


@tabular
def winnable_deals(
    rules: Rules | str = "draw3",
    count: int = 10,
    *,
    graded: bool = False,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    out: PathLike | None = DEFAULT_OUT,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> Iterator[Row]:
    """The first `count` deals of a seed that are proved winnable, with their lines.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. Every line
            keeps to its move cap.
        count: How many.
        graded: Add the columns of `grade`.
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
    rules, runner = Rules.parse(rules), Runner(jobs, scheduler, chunk_size, progress)
    unread = (*SCORE_SETTINGS, *VEGAS_SETTINGS) if graded else (*_UNREAD, *VEGAS_SETTINGS)
    warn_of_idle_rules(rules, "an export", unread)
    usable = (pl.col("verdict") == "winnable") & (pl.col("line").list.len() <= rules.move_cap)
    count = deals = whole_number("winnable", count, 1, MAX_EXPORT)
    while True:
        chosen = select(rules, deals, None, None, None, seed)
        solved = _solve_selection(chosen, budget, "win", (), out, runner)
        verdicts = solved.table.select("verdict", usable=usable).collect()
        if (found := int(verdicts["usable"].sum())) >= count:
            break
        if deals > _MOST_TRIES * (found + 1):
            raise KlondikeError(
                f"Only {found} of {deals:,} deals were proved winnable under {rules}. Raise "
                "--budget or --move-cap, or choose easier rules."
            )
        deals += min(4 * deals, (count - found) * (deals + 1) // (found + 1) + 2)
    passed_over = verdicts[: verdicts["usable"].arg_true()[count - 1]].filter(~pl.col("usable"))
    if too_long := passed_over.filter(verdict="winnable").height:
        warn(f"{too_long:,} winnable deals were passed over: their lines exceed the move cap.")
    if undecided := passed_over.filter(verdict="undecided").height:
        warn(f"{undecided:,} undecided deals were passed over. A larger --budget decides more.")
    winners = compress(solved.rows(), verdicts["usable"])
    for deal, row in islice(winners, count):
        yield row | (grade_columns(deal, rules) if graded else {})
