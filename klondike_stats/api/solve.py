"""`solve`: which deals and positions can be won with every card known."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import chain

import polars as pl

from klondike_stats.api.selection import DealLike, Line, PositionLike, Selection, select
from klondike_stats.api.streaming import tabular
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.game.deal import start_keys
from klondike_stats.game.position import Position
from klondike_stats.game.ranges import expand_ranges, varying_settings
from klondike_stats.game.rules import Rules
from klondike_stats.limits import DEFAULT_BUDGET, DEFAULT_OUT, confidence_level
from klondike_stats.questions.brackets import winnability
from klondike_stats.runs.runner import Order, Runner
from klondike_stats.runs.solving import SolveJob
from klondike_stats.stats.intervals import Row
from klondike_stats.textfiles import PathLike

_BATCH = 20_000


@dataclass(frozen=True)
class Solved:
    chosen: Selection
    table: pl.LazyFrame

    def rows(self) -> Iterator[tuple[Position, Row]]:
        """Yield each deal with its row as `solve --json` prints it."""
        deals = iter(self.chosen)
        for offset in range(0, self.chosen.stop - self.chosen.start, _BATCH):
            for row in self.table.slice(offset, _BATCH).collect().iter_rows(named=True):
                if row["goal"] != "cards":
                    del row["cards"], row["cards_upper"]
                if row["goal"] == "short":
                    row["moves"] = len(row["line"]) if row["verdict"] == "winnable" else None
                deal = next(deals)
                yield deal, start_keys(deal) | {key: row[key] for key in row if key != "deal"}


@tabular
@warn_unused_options
def solve(
    rules: Rules | str | Iterable[Rules | str] | None = None,
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    game: str | None = None,
    position: PositionLike | None = None,
    line: Line | None = None,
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
        rules, deals, deal, file, game: Which deals under which rules, as for `deal`.
            A flag takes a range or a list, as in "--draw 1..3", and each rule set gets every deal.
        position: In their place, a `Position` or its text.
        line: The moves played so far. They go on from where a saved game stands.
        seed: Names the sample of deals.
        budget: The most positions to search in a deal.
        goal: `win`, `cards` for the most cards home, or `short` for a short winning line.
        without: Prunings to switch off.
        summary, confidence: Return what `winnability` gives for the deals, at this level.
        out: The results folder, or None to store nothing.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        One row a deal: `deal`, `tableau`, `stock`, `run`, `rules`, `goal`, `seed`, `verdict`,
        `nodes`, `budget` and `line`; for the goal `cards`, also `cards` and `cards_upper`, and for
        `short`, `moves` and `shortest`. `solve.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.solve("draw1", game="pysol:24")["verdict"].to_list()
        ['winnable']
    """
    ways = deals, deal, file, game, position, seed
    asked = [select(each, *ways).as_it_stands(line) for each in expand_ranges(rules)]
    for chosen in asked:
        chosen.require_every_card("`solve`")
    confidence, settings = (
        confidence_level(confidence),
        varying_settings(each.rules for each in asked),
    )
    runner = Runner(jobs, scheduler, chunk_size, progress)
    solved = [
        [solve_selection(part, budget, goal, without, out, runner) for part in _by_rules(chosen)]
        for chosen in {each.rules: each for each in asked}.values()
    ]
    if summary:
        tables = [part.table for part in chain(*solved)]
        return winnability(pl.concat(tables), confidence).iter_rows(named=True)
    return (
        row | {name: getattr(deal.rules, name) for name in settings}
        for parts in solved
        for deal, row in merge(*(p.rows() for p in parts), key=lambda each: each[0].source.number)
    )


def _by_rules(chosen: Selection) -> list[Selection]:
    """Split a file's deals by their rules, since a run has one rule set."""
    groups: dict[Rules, list[Position]] = {}
    for start in chosen.given or ():
        groups.setdefault(start.rules, []).append(start)
    return [*map(Selection.of, groups.values())] or [chosen]


def solve_selection(
    chosen: Selection,
    budget: int,
    goal: str,
    without: Collection[str],
    out: PathLike | None,
    runner: Runner,
    from_zero: bool = False,
) -> Solved:
    """Solve some deals. With `from_zero`, the stored run is a sample up to the last of them."""
    source = chosen.seed if chosen.given is None else chosen.given
    order = Order(SolveJob(chosen.rules, goal, budget, source, without), chosen.start, chosen.stop)
    if out is None:
        return Solved(chosen, runner.in_memory([order])[0].lazy())
    return Solved(
        chosen,
        order.scan(runner.into_folder([order._replace(start=0) if from_zero else order], out)),
    )
