"""Assembling the runs that a command needs, and carrying them out.

A user's function can depend on data, on packages and on the state of a notebook. So each time that
it is played, its games are a run of their own, called a take. Only its user can say that it still
plays as it did, which is what `resume` does.
"""

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import cast

from klondike_stats.errors import InputError, warn
from klondike_stats.game.ranges import MAX_RUNS
from klondike_stats.game.rules import Rules
from klondike_stats.limits import (
    FACT_BUDGET,
    MAX_BUDGET,
    MAX_DEALS,
    MAX_DEALS_IN_MEMORY,
    whole_number,
)
from klondike_stats.policies.policy import Policy
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.job import Job
from klondike_stats.runs.manifest import read_manifest
from klondike_stats.runs.runner import Order, Runner
from klondike_stats.runs.samples import Samples, samples_of
from klondike_stats.runs.spec import RunSpec, latest_take
from klondike_stats.runs.store import Store
from klondike_stats.runs.verdicts import Verdicts
from klondike_stats.textfiles import PathLike

# A table of games does not hold its players, and a notebook's function is in no file.
RECENT_GAMES = deque[GamesJob](maxlen=MAX_RUNS)


class Plan:
    """The runs of one command. Each has its id from the moment that it is added."""

    def __init__(
        self, out: PathLike | None, runner: Runner, resume: bool = False, budget: int = FACT_BUDGET
    ) -> None:
        if resume and out is None:
            raise InputError(
                "With out=None there is no stored run to resume. Give a results folder."
            )
        self.out, self.runner, self._resume = out, runner, resume
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)  # for the fact `winnable`
        self.orders: dict[str, Order] = {}
        self._stored = self._stored_specs()
        self._takes: dict[str, dict[str, RunSpec]] = {}  # by lineage, and by function

    def add_games(
        self,
        rules: Rules,
        policy: Policy,
        deals: int,
        seed: int,
        policy_seed: int = 0,
        goal: str = "auto",
    ) -> str:
        """Add a player's games, and return the id of their run."""
        rules, policy = rules.played_for(goal), policy.for_goal(goal, rules)
        spec = RunSpec.of_games(rules, policy, seed, policy_seed)
        job = GamesJob(self._take_of(spec) if spec.is_function else spec, policy)
        RECENT_GAMES.appendleft(job)
        return self.add(job, deals)

    def add(self, job: Job, deals: int) -> str:
        """Add a job, and return the id of its run. Of several for one run, the longest counts."""
        whole_number("deals", deals, 1, MAX_DEALS)
        if (known := self.orders.get(job.spec.id)) is None or known.stop <= deals:
            self.orders[job.spec.id] = Order(job, 0, deals)
        return job.spec.id

    def samples(self, store: Store | None = None) -> Samples:
        return samples_of([(job.spec, deals) for job, _, deals in self.orders.values()], store)

    def games_job(self, run: str) -> GamesJob:
        return cast(GamesJob, self.orders[run].job)

    def carry_out(self) -> tuple[Samples, Verdicts]:
        """Play and solve what is missing. Return the samples, and all that is known to win."""
        self._check_takes()
        orders = list(self.orders.values())
        if self.out is not None:
            store = self.runner.into_folder(orders, self.out)
            return self.samples(store), Verdicts(store)
        self.check_fits_memory()
        tables = dict(zip(self.orders, self.runner.in_memory(orders), strict=True))
        samples = {run: replace(each, source=tables[run]) for run, each in self.samples().items()}
        return samples, Verdicts(None, [(samples[run].spec, tables[run]) for run in tables])

    def check_fits_memory(self) -> None:
        if (rows := sum(order.stop for order in self.orders.values())) > MAX_DEALS_IN_MEMORY:
            raise InputError(
                f"{rows:,} rows are past the limit of {MAX_DEALS_IN_MEMORY:,} for one DataFrame. "
                "Pass summary=True, and read the folder with ks.load."
            )

    def _stored_specs(self) -> list[RunSpec]:
        runs = None if self.out is None else read_manifest(Path(self.out))
        return [run.spec for run in (runs or {}).values()]

    def _take_of(self, spec: RunSpec) -> RunSpec:
        """Return a function's run: a new take, or with `resume` its latest stored one."""
        namesakes = self._takes.setdefault(spec.lineage, {})
        resumable = latest_take(spec, self._stored)[len(namesakes) :] if self._resume else []
        # No run is ever removed, so their count is a number that no earlier take has.
        take = {"take": len(self._stored)} if self._stored else {}
        fresh = replace(spec, fields={**spec.fields, "behaviour": {**spec.behaviour, **take}})
        return namesakes.setdefault(spec.id, resumable[0] if resumable else fresh)

    def _check_takes(self) -> None:
        if self._takes and len(self._stored_specs()) != len(self._stored):
            raise InputError(f"Another command has just written to {self.out}. Run this one again.")
        for namesakes in self._takes.values() if self._resume else ():
            spec, given = next(iter(namesakes.values())), len(namesakes)
            if not (stored := len(latest_take(spec, self._stored))):
                warn(
                    f"{spec.player.label} has no stored run with this source, rules and seeds. It "
                    "starts afresh."
                )
            elif stored != given:
                raise InputError(
                    f"Cannot tell what to resume: {stored} stored and {given} given functions are "
                    f"called {spec.player.label}. Give the same ones as last time, or play afresh."
                )
