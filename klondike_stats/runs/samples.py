"""Samples: the first deals of runs, which are all that summaries read."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from klondike_stats.errors import DamagedResultsError, warn
from klondike_stats.game.rules import Rules
from klondike_stats.runs.manifest import Run
from klondike_stats.runs.spec import FOR_FACTS, Player, RunSpec
from klondike_stats.runs.store import Store


@dataclass(frozen=True, eq=False)
class Sample:
    """Deals 0 to `deals` - 1 of one run."""

    spec: RunSpec
    deals: int
    player: Player  # marked, if a namesake is among the same samples
    source: Store | pl.DataFrame | None = None  # None until it is played

    @property
    def rules(self) -> Rules:
        return self.spec.rules

    @property
    def naming(self) -> dict[str, Any]:
        """The columns that name its rows in a summary."""
        names = {"rules": self.rules.label, "policy": self.player.label}
        return {"run": self.spec.id, **names, "seed": self.spec.seed}

    def first(self, deals: int | None) -> "Sample":
        """Return the sample of at most so many of its deals."""
        return self if deals is None else replace(self, deals=min(deals, self.deals))

    def rows(self, start: int = 0, stop: int | None = None) -> pl.LazyFrame:
        stop = self.deals if stop is None else stop
        if isinstance(self.source, pl.DataFrame):
            return self.source[start:stop].lazy()
        assert self.source
        return self.source.scan(self.source.runs[self.spec.id], start, stop)


Samples = Mapping[str, Sample]  # by the ids of their runs


def samples_of(runs: Sequence[tuple[RunSpec, int]], store: Store | None = None) -> Samples:
    """Return a sample for each run and deal count. No two players get the same label."""
    behaviours, policy_seeds = defaultdict(set), defaultdict(set)
    first_ids: dict[str, str] = {}
    for spec in sorted((spec for spec, _ in runs), key=lambda spec: spec.id):
        behaviours[spec.player.label, spec.rules, spec.goal].add(str(spec.behaviour))
        policy_seeds[spec.player.label].add(spec.policy_seed)
        first_ids.setdefault(str(spec.behaviour), spec.id)
    edited = {label for (label, _, _), versions in behaviours.items() if len(versions) > 1}

    def marked(spec: RunSpec) -> Player:
        mark = ""
        if spec.player.label in edited:
            mark += f" [{first_ids[str(spec.behaviour)][:7]}]"
        if spec.seed != runs[0][0].seed:
            mark += f" --seed {spec.seed}"
        if len(policy_seeds[spec.player.label]) > 1:
            mark += f" --policy-seed {spec.policy_seed}"
        return replace(spec.player, mark=mark)

    return {spec.id: Sample(spec, deals, marked(spec), store) for spec, deals in runs}


def stored_samples(store: Store, kinds: Container[str], first: Iterable[str] = ()) -> Samples:
    """Return each seeded run as far as it is complete, less those that repeat another's games."""
    runs = [store.runs[name] for name in dict.fromkeys([*first, *store.runs])]
    runs = [run for run in runs if _is_sample(run) and _is_sound(store, run) and run.kind in kinds]
    repeats = _repeats(store, runs)
    runs = [run for run in runs if run.spec.id not in repeats]
    for run in runs:
        if run.complete() < run.deals:
            warn(
                f"{run.spec.player.label} under {run.spec.rules} is unfinished: only its first "
                f"{run.complete():,} of {run.deals:,} deals are read. {store.remedy(run)}"
            )
    return samples_of([(run.spec, run.complete()) for run in runs if run.complete()], store)


def _is_sample(run: Run) -> bool:
    """Return whether a run is of a seed's first deals, and not of given or picked ones."""
    is_picked = FOR_FACTS.keys() & run.spec.fields.keys()
    return run.spec.seed is not None and run.deals > 0 and not is_picked


def _is_sound(store: Store, run: Run) -> bool:
    """Return whether a run is undamaged. Damage is an error while it can be played again."""
    try:
        store.verify(run)
    except DamagedResultsError as error:
        if not store.is_superseded(run):
            raise
        warn(f"An earlier run of {run.spec.player.label} is left out. {error}")
        return False
    return True


def _repeats(store: Store, runs: list[Run]) -> set[str]:
    """Return the runs whose rows are all in a longer or later one of their lineage."""
    lineages, repeats = defaultdict(list), set()
    for run in sorted(runs, key=lambda run: (run.complete(), run.spec.take), reverse=True):
        lineages[run.spec.lineage].append(run)
    for same in (same for same in lineages.values() if len(same) > 1):
        kept: list[pl.Series] = []
        for run in same:
            rows = store.scan(run, 0, run.complete()).drop("run", "rules").collect().hash_rows()
            if any(longer.head(len(rows)).equals(rows) for longer in kept):
                repeats.add(run.spec.id)
            else:
                kept.append(rows)
    return repeats
