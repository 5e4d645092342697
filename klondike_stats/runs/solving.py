"""The job of solving deals, and the rows that it gives."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import polars as pl

from klondike_stats.engine.state import Cards, State
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_BUDGET, MAX_SEED, whole_number
from klondike_stats.runs.job import Job, Stop
from klondike_stats.runs.manifest import SCHEMAS
from klondike_stats.runs.spec import RunSpec
from klondike_stats.shell import quote
from klondike_stats.solver.solver import Solver, check_search, version_for


class SolveJob(Job):
    """Solves the deals of a seed, or given ones. The budget is no part of the run's identity."""

    in_threads = True

    def __init__(
        self,
        rules: Rules,
        goal: str,
        budget: int,
        source: int | Sequence[Position],
        without: Collection[str] = (),
    ) -> None:
        check_search(goal, without)
        self.rules, self.goal, self.without = rules, goal, sorted(set(without))
        self.kind, self.pace = ("short", 0.5) if goal == "short" else ("solved", 20.0)
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)
        self._given = source if isinstance(source, Sequence) else None
        self.seed = whole_number("seed", source, 0, MAX_SEED) if self._given is None else None
        given = self._given and hashlib.sha256(b"".join(map(_fingerprint, self._given))).hexdigest()
        fields = {
            "rules": rules.label,
            "goal": goal,
            "seed": self.seed,
            "given_deals": given,
            "solver": version_for(rules),
            "without": self.without,
        }
        self.spec = RunSpec(rules, fields)

    def command(self) -> str:
        if self.seed is None:
            return ""
        without = "".join(f" --without {name}" for name in self.without)
        search = f"--goal {self.goal} --budget {self.budget}{without}"
        return f"solve --rules {quote(self.rules.label)} {search} --seed {self.seed}"

    def warm_up(self) -> None:
        Solver(self.rules, self.goal).solve(shuffled(self.rules, 0, 0, 1)[0], 1)

    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        return self._solve(range(start, stop), stopped)

    def can_improve(self, stored: pl.LazyFrame) -> bool:
        return bool(stored.select(self._worth_retrying().any()).collect().item())

    def improved(self, stored: pl.DataFrame, stopped: Stop) -> pl.DataFrame:
        retried = self._solve(stored.filter(self._worth_retrying())["deal"], stopped)
        return pl.concat([stored.filter(~self._worth_retrying()), retried]).sort("deal")

    def _worth_retrying(self) -> pl.Expr:
        still_open = (pl.col("verdict") == "undecided") | (pl.col("cards") < pl.col("cards_upper"))
        if self.goal == "short":
            still_open = (pl.col("verdict") != "unwinnable") & ~pl.col("shortest")
        return still_open.fill_null(False) & (pl.col("budget") < self.budget)

    def _solve(self, numbers: Iterable[int], stopped: Stop) -> pl.DataFrame:
        solver, shared, rows = Solver(self.rules, self.goal, self.without), self._shared(), []
        for number in numbers:
            deal, origin = self._start(number)
            answer = solver.solve(deal, self.budget, stopped.flag, origin)._asdict()
            stopped.check()
            if self.goal != "cards":  # its prunings prove nothing about fewer cards
                answer |= {"cards": None, "cards_upper": None}
            rows.append(shared | answer | {"deal": number, "budget": self.budget})
        return pl.DataFrame(rows, schema=SCHEMAS[self.kind])

    def _shared(self) -> dict[str, Any]:
        return {
            "run": self.spec.id,
            "rules": self.rules.label,
            "goal": self.goal,
            "seed": self.seed,
        }

    def _start(self, number: int) -> tuple[Cards, State | None]:
        if self._given is None:
            return shuffled(self.rules, self.seed or 0, number, number + 1)[0], None
        given = self._given[number]
        return given.codes(), given.state()


def _fingerprint(start: Position) -> bytes:
    """Return the bytes that stand for a start. They are in a run's id, and must not change."""
    return start.codes().tobytes() if start.is_deal else str(start.piles()).encode()
