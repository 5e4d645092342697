"""The job of playing seeded deals with one policy, and the rows that it gives."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from klondike_stats.engine.loop import COUNTERS, ENDS, WON, Outcomes
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_SEED, whole_number
from klondike_stats.policies.policy import Policy
from klondike_stats.runs.identity import display_name
from klondike_stats.runs.job import Job, Stop
from klondike_stats.runs.schema import GAMES
from klondike_stats.runs.watch import Watch
from klondike_stats.shell import quote
from klondike_stats.textfiles import portable

_LARGEST_BATCH = 16_384  # its deals stay in the processor's cache between shuffle and play


class GamesJob(Job):
    kind = "games"

    def __init__(self, rules: Rules, policy: Policy, seed: int, policy_seed: int) -> None:
        self.rules, self.policy = rules, policy
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        self.policy_seed = whole_number("policy_seed", policy_seed, 0, MAX_SEED)
        self.in_threads, self.pace = policy.compiled, policy.pace / (1 + rules.retries)
        policy.warn_under(rules)

    def spec(self) -> dict[str, Any]:
        return {
            "rules": self.rules.label,
            "policy": self.policy.label,
            "behaviour": self.policy.identity(self.rules),
            "seed": self.seed,
            "policy_seed": self.policy_seed,
        }

    def command(self) -> str:
        return f"simulate {self.flags_with()}" if self.policy.argument else ""

    @cached_property
    def name(self) -> str:
        return display_name(self.spec())

    def suspect(self, deal: int) -> str:
        what = f"deal {deal} ({self.rules}, policy {self.name})"
        if self.policy.argument:
            return (
                f"{what}. To see it, run: klondike-stats replay {self.flags_with()} --deal {deal}"
            )
        label = self.policy.label
        name = label if label.isidentifier() and not self.policy.compiled else "policy"
        call = f"{self.rules.label!r}, {name}, deal={deal}, seed={self.seed}"
        return f"{what}. To see it, call: ks.replay({call}, policy_seed={self.policy_seed})"

    def flags_with(self, *others: "GamesJob", published: bool = False) -> str:
        """Return the flags that name this job and these others, which have the same seed."""
        jobs = (self, *others)
        flags = [("rules", quote(job.rules.label)) for job in jobs]
        flags += [
            ("policy", (portable if published else quote)(job.policy.argument)) for job in jobs
        ]
        flags += [("seed", str(self.seed))] * bool(self.seed)
        if any(job.policy_seed for job in jobs):
            flags += [("policy-seed", str(job.policy_seed)) for job in jobs]
        return " ".join(f"--{name} {value}" for name, value in dict.fromkeys(flags))

    def warm_up(self) -> None:
        self.policy.warm_up(self.rules)

    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        batch = max(1, min(_LARGEST_BATCH, int(self.pace / 10))) if self.policy.compiled else 1
        parts = []
        with Watch(self) as watch:
            for first in range(start, stop, batch):
                stopped.check()
                deals = shuffled(self.rules, self.seed, first, min(first + batch, stop))
                watch.note(first)
                parts.append(self.policy.play(self.rules, deals, first, self.policy_seed)[0])
        return self.frame(start, parts)

    def frame(self, start: int, parts: list[Outcomes]) -> pl.DataFrame:
        def column(name: str) -> Any:
            return np.concatenate([part[name] for part in parts], dtype=np.int64)

        ends, counters = column("end"), {name: column(name) for name in COUNTERS}
        played = pl.DataFrame(
            {
                "deal": np.arange(start, start + len(ends)),
                "won": ends == WON,
                "end": pl.Series(ENDS).gather(ends),
                "vegas": self.rules.vegas(counters["cards"]),
                **counters,
            }
        )
        return played.with_columns(
            run=pl.lit(self.run),
            rules=pl.lit(self.run_spec["rules"]),
            policy=pl.lit(self.name),
            seed=pl.lit(self.seed, pl.Int64),
        ).select(GAMES.names())
