"""Which deals are winnable: from every stored win and verdict, and for the rest from the solver."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.runs.job import Stop
from klondike_stats.runs.manifest import SOLVED
from klondike_stats.runs.runner import Order, Runner
from klondike_stats.runs.solving import SolveJob
from klondike_stats.runs.spec import FOR_FACTS, RunSpec
from klondike_stats.runs.store import Store
from klondike_stats.solver.solver import version_for

Mask = NDArray[np.bool_]

MAX_VERDICTS = 10_000_000  # deals, whose verdicts are held in memory
# All else in the rules is about points, or about what a fair player knows and may try again.
_DECIDING = ("draw", "passes", "take_backs", "decks", "jokers", "spaces", "runs")
_LARGEST_CHUNK = 500  # a later question may want every deal of it solved, as one task


def bare_game(rules: Rules) -> Rules:
    """Return the rules less all that changes neither the deals nor the legal moves."""
    return Rules(**{name: getattr(rules, name) for name in _DECIDING})


def check_verdicts(deals: int) -> None:
    if deals > MAX_VERDICTS:
        raise InputError(f"`winnable` is for up to {MAX_VERDICTS:,} deals. Ask for fewer.")


class VerdictJob(SolveJob):
    """Solves only the wanted deals. The others are stored as undecided, with a budget of 0."""

    def __init__(self, rules: Rules, budget: int, seed: int, wanted: Mask) -> None:
        super().__init__(rules, "win", budget, seed)
        self.spec = replace(self.spec, fields={**self.spec.fields, **FOR_FACTS})
        self._wanted = np.flatnonzero(wanted)

    def command(self) -> str:
        return ""

    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        blank = self._shared() | {"verdict": "undecided", "nodes": 0, "budget": 0, "line": []}
        untried = pl.DataFrame([blank | {"deal": each} for each in range(start, stop)], SOLVED)
        return self.improved(untried, stopped)

    def _worth_retrying(self) -> pl.Expr:
        return super()._worth_retrying() & pl.col("deal").is_in(self._wanted)

    def _solve(self, numbers: Iterable[int], stopped: Stop) -> pl.DataFrame:
        return super()._solve(numbers, stopped).with_columns(pl.col("line").list.head(0))


@dataclass
class Verdicts:
    """What the runs of a folder, or those in memory, prove about deals."""

    store: Store | None
    in_memory: list[tuple[RunSpec, pl.DataFrame]] = field(default_factory=list)

    def of(self, rules: Rules, seed: int, deals: int) -> tuple[Mask, Mask]:
        """Return which of the first deals are proved winnable, and which are proved not to be."""
        return self._known(bare_game(rules), seed, deals, 0)[:2]

    def solve(self, rules: Rules, seed: int, wanted: Mask, runner: Runner, budget: int) -> None:
        """Solve the wanted deals that are still open, unless this budget has failed on them."""
        game, deals = bare_game(rules), len(wanted)
        won, lost, tried = self._known(game, seed, deals, budget)
        if not (left := wanted & ~(won | lost | tried)).any():
            return
        order = Order(VerdictJob(game, budget, seed, left), 0, deals)
        size = runner.chunk_size or min(_LARGEST_CHUNK, max(10, deals // 20))
        runner = replace(runner, chunk_size=size)
        if self.store is None:
            self.in_memory.append((order.job.spec, runner.in_memory([order])[0]))
        else:
            self.store = runner.into_folder([order], self.store.folder)

    def _known(self, game: Rules, seed: int, deals: int, budget: int) -> tuple[Mask, Mask, Mask]:
        """Return the deals that were won, those proved lost, and those tried with this budget."""
        won, lost, tried = np.zeros((3, deals), bool)
        for spec, rows in self._tables(game, seed, deals):
            tests = [(won, pl.col("won"))]
            if spec.is_solver:
                tests = [
                    (won, pl.col("verdict") == "winnable"),
                    (lost, pl.col("verdict") == "unwinnable"),
                    (tried, (pl.col("budget") >= budget) & (pl.col("goal") == "win")),
                ]
            for mask, test in tests:
                numbers = rows.filter(test, pl.col("deal") < deals).select("deal").collect()
                mask[numbers["deal"].to_numpy()] = True
        return won, lost, tried

    def _tables(self, game: Rules, seed: int, deals: int) -> Iterator[tuple[RunSpec, pl.LazyFrame]]:
        def counts(spec: RunSpec) -> bool:
            todays = {"solver": version_for(spec.rules), "without": []}
            is_trusted = not spec.is_solver or spec.behaviour == todays
            return is_trusted and (bare_game(spec.rules), spec.seed) == (game, seed)

        yield from ((spec, rows.lazy()) for spec, rows in self.in_memory if counts(spec))
        if (store := self.store) is None:
            return
        for run in (run for run in store.runs.values() if counts(run.spec)):
            damaged = store.damaged(run, 0, deals)
            sound = replace(run, chunks=[each for each in run.chunks if each not in damaged])
            yield run.spec, store.scan(sound, 0, deals)
