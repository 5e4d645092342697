"""The facts of a moment for any table of games, whose players must be found again."""

import shlex
from collections.abc import Sequence
from typing import TypeVar

import polars as pl

from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.policies.lists.facts import POSITION_FACTS
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.questions.answer import NAMING
from klondike_stats.questions.facts import REACHED
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.moments import CHECKED, MomentsJob, moments_of
from klondike_stats.runs.plan import RECENT_GAMES
from klondike_stats.runs.runner import Runner
from klondike_stats.runs.spec import RunSpec
from klondike_stats.runs.store import Store
from klondike_stats.shell import unescape
from klondike_stats.stats.intervals import Row

Table = TypeVar("Table", pl.DataFrame, pl.LazyFrame)


def with_moments(
    games: Table, when: str, names: Sequence[str], store: Store | None, runner: Runner
) -> Table:
    """Return the games with `reached`, and with those of the facts that are of a position."""
    if missing := {*NAMING, *CHECKED} - games.collect_schema().keys():
        raise InputError(f"`when` needs the columns {sorted(missing)}. Pass whole rows of games.")
    facts, lazy = [name for name in names if name in POSITION_FACTS], games.lazy()
    schema = {
        "run": pl.String,
        "deal": pl.Int64,
        REACHED: pl.Boolean,
        **dict.fromkeys(facts, pl.Int64),
    }
    parts = [pl.LazyFrame(schema=schema)]
    for run in lazy.select(NAMING).unique().collect(engine="streaming").rows(named=True):
        own = (
            lazy.filter(run=run["run"])
            .select("deal", *CHECKED)
            .unique("deal")
            .sort("deal")
            .collect()
        )
        job = MomentsJob(_job_of(run, store), when, facts, own["deal"].to_numpy())
        for block in moments_of(job, own.height, lambda a, b: own[a:b].lazy(), runner):  # noqa: B023
            parts.append(block.lazy().with_columns(run=pl.lit(run["run"])).select(*schema))
    joined = lazy.drop(REACHED, *facts, strict=False).join(
        pl.concat(parts), ["run", "deal"], "left", maintain_order="left"
    )
    return joined.collect() if isinstance(games, pl.DataFrame) else joined


def _job_of(run: Row, store: Store | None) -> GamesJob:
    """Return the job that played a run: one of this process, or as the stored command names it."""
    if recent := next((job for job in RECENT_GAMES if job.spec.id == run["run"]), None):
        return recent
    argument, policy_seed = run["policy"], 0
    if store and (stored := store.runs.get(run["run"])):
        words, policy_seed = shlex.split(stored.command), stored.spec.policy_seed
        argument = unescape(words[words.index("--policy") + 1]) if words else argument
    try:
        policy = resolve_policy(argument)
    except InputError as error:
        raise InputError(
            f"{error} To play the games of {run['policy']} again, give their folder as `out`, or "
            "give that policy to `simulate` with `when` and `resume=True`."
        ) from None
    spec = RunSpec.of_games(Rules.parse(run["rules"]), policy, run["seed"], policy_seed)
    return GamesJob(spec, policy)
