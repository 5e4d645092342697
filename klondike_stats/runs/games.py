"""The job of playing seeded deals with one policy, and the rows that it gives."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from klondike_stats.engine.loop import COUNTERS, ENDS, WON, Outcomes
from klondike_stats.errors import warn
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.ranges import MAX_RUNS
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.policies.policy import Policy
from klondike_stats.runs.job import Job, Stop, Watch
from klondike_stats.runs.manifest import GAMES
from klondike_stats.runs.spec import RunSpec
from klondike_stats.shell import quote
from klondike_stats.textfiles import portable

_LARGEST_BATCH = 16_384  # its deals stay in the processor's cache between shuffle and play


class GamesJob(Job):
    kind = "games"

    def __init__(self, spec: RunSpec, policy: Policy) -> None:
        self.spec, self.policy, self.rules = spec, policy, spec.rules
        self.seed, self.policy_seed, self.name = spec.seed, spec.policy_seed, spec.player.label
        self.in_threads, self.pace = policy.compiled, policy.pace / (1 + spec.rules.retries)
        policy.warn_under(spec.rules)

    def command(self) -> str:
        return f"simulate {self.flags_with()}" if self.policy.argument else ""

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
        if self.seed:
            flags.append(("seed", str(self.seed)))
        if any(job.policy_seed for job in jobs):
            flags += [("policy-seed", str(job.policy_seed)) for job in jobs]
        return " ".join(f"--{name} {value}" for name, value in dict.fromkeys(flags))

    def warm_up(self) -> None:
        self.policy.warm_up(self.rules)

    @property
    def batch_size(self) -> int:
        return max(1, min(_LARGEST_BATCH, int(self.pace / 10))) if self.policy.compiled else 1

    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        batch, parts = self.batch_size, []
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
            run=pl.lit(self.spec.id),
            rules=pl.lit(self.spec.fields["rules"]),
            policy=pl.lit(self.name),
            seed=pl.lit(self.seed, pl.Int64),
        ).select(GAMES.names())


_SAMPLE, _LARGEST_SAMPLE = 10_000, 1_000_000
_SECONDS = 5  # roughly, at the policy's pace


@lru_cache(MAX_RUNS)  # a command may ask twice, and must warn once
def rule_use(job: GamesJob, deals: int) -> list[dict[str, Any]]:
    """Return how often each rule of the player's list decided a move, and warn of idle ones.

    They are counted on the first deals, and on more while a user's rule has decided nothing.
    """
    policy = job.policy
    if not isinstance(policy, CompiledPolicy) or not (rules := policy.rule_list(job.rules).rules):
        return []
    block, own = max(1, min(_SAMPLE, int(policy.pace))), len(policy.listed.rules)
    most, done = min(deals, _LARGEST_SAMPLE, int(_SECONDS * policy.pace)), 0
    counts = np.zeros(len(rules), np.int64)
    while done < most and not (done and counts[:own].all()):
        cards = shuffled(job.rules, job.seed, done, min(done + block, most))
        if (notes := policy.play(job.rules, cards, done, job.policy_seed).notes) is not None:
            counts += np.asarray(notes.decided)[: len(rules)]
        done += len(cards)
    for index in np.flatnonzero(counts[:own] == 0).tolist():
        warn(
            f"Rule {index + 1} of {job.name} ({rules[index]}) never decided a move in {done:,} "
            f"deals of {job.rules}. An earlier rule always comes first, or no move that would be "
            "played matches it."
        )
    return [
        {"rule": index + 1, "says": str(rule), "decided": int(counts[index]), "deals": done}
        for index, rule in enumerate(rules)
    ]
