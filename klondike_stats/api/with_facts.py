"""`with_facts`: what kind of deal each row of a table is, or how its game stood at a moment."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from klondike_stats.api.with_moments import Table, with_moments
from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.limits import DEFAULT_OUT, FACT_BUDGET, MAX_BUDGET, as_list, whole_number
from klondike_stats.questions.facts import (
    FACTS,
    WINNABLE,
    check_has_moment,
    facts_of,
    known_facts,
    moment,
)
from klondike_stats.runs.manifest import MANIFEST
from klondike_stats.runs.runner import Runner
from klondike_stats.runs.store import Store
from klondike_stats.runs.verdicts import Mask, Verdicts, bare_game, check_verdicts
from klondike_stats.textfiles import PathLike

Proofs = dict[tuple[Rules, int], tuple[Mask, Mask]]

_KEYS = {"rules": pl.String(), "seed": pl.Int64(), "deal": pl.Int64()}


def with_facts(
    games: Table,
    *facts: str,
    when: str | None = None,
    budget: int = FACT_BUDGET,
    out: PathLike | None = DEFAULT_OUT,
    jobs: int | None = None,
    progress: bool = True,
) -> Table:
    """Return the table with a column for each of these facts about its deals or its games.

    Args:
        games: Rows with `rules`, `seed` and `deal`, as from `simulate`, `solve` or `load`.
        facts: Names from `list_facts("deals")`, such as "aces_up".
        when: A moment of each game, as for `simulate`. The games are played again, and get
            `reached` and any of `list_facts("positions")` that are among the facts.
        budget: For `winnable`, the most positions to search in a deal. It is null if undecided.
        out: For `winnable`, the results folder that has the known verdicts and keeps new ones.
            For `when`, the one that the games are stored in.
        jobs, progress: Where and how the work runs.

    Returns:
        The same rows in the same order, lazy if they were.

    Example:
        >>> games = ks.with_facts(ks.simulate(deals=100), "aces_up", "aces_down", "aces_in_stock")
        >>> set(games["aces_up"] + games["aces_down"] + games["aces_in_stock"])
        {4}
    """
    names = known_facts(name for each in facts for name in as_list(each))
    check_has_moment(when := moment(when), names)
    if not isinstance(games, pl.DataFrame | pl.LazyFrame) or not (names or when):
        raise InputError('Give a table and a fact, as in ks.with_facts(games, "aces_up").')
    if missing := _KEYS.keys() - games.collect_schema().keys():
        raise InputError(f"The table lacks the columns {sorted(missing)}. Pass whole rows.")
    keys = [pl.col(name).cast(kind, strict=False) for name, kind in _KEYS.items()]
    lost = pl.any_horizontal(*(key.is_null() for key in keys), keys[1] < 0, keys[2] < 0).any()
    if games.lazy().select(lost).collect(engine="streaming").item():
        raise InputError("Facts come from a seed and a deal number. Leave out rows that lack one.")
    runner = Runner(jobs, progress=progress)
    if when:
        games = with_moments(games, when, names, _store(out), runner)
    if not (names := [name for name in names if name in FACTS]):
        return games
    proofs: Proofs = {}
    if WINNABLE in names:
        budget = whole_number("budget", budget, 1, MAX_BUDGET)
        proofs = _proofs(games.lazy().with_columns(keys), Verdicts(_store(out)), runner, budget)
    kinds = pl.Struct({name: pl.Boolean if name == WINNABLE else pl.Int64 for name in names})
    found = pl.struct(keys).map_batches(partial(_facts, kinds, proofs), kinds, is_elementwise=True)
    return games.with_columns(found.struct.unnest())


def _store(out: PathLike | None) -> Store | None:
    if out is None:
        return None
    return Store.open(out) if Path(out, MANIFEST).exists() else Store(Path(out), {})


def _proofs(games: pl.LazyFrame, verdicts: Verdicts, runner: Runner, budget: int) -> Proofs:
    """Return the verdicts on a table's deals. Its own `won` is not asked: a user may change it."""
    deals = games.select(*_KEYS).unique().collect(engine="streaming")
    wanted: dict[tuple[Rules, int], list[pl.Series]] = {}
    for (label, seed), rows in deals.partition_by("rules", "seed", as_dict=True).items():
        wanted.setdefault((bare_game(Rules.parse(label)), seed), []).append(rows["deal"])
    proofs = {}
    for (rules, seed), parts in wanted.items():
        numbers = pl.concat(parts).to_numpy()
        check_verdicts(int(numbers.max()) + 1)
        verdicts.solve(rules, seed, is_wanted := np.bincount(numbers) > 0, runner, budget)
        proofs[rules, seed] = verdicts.of(rules, seed, len(is_wanted))
    return proofs


def _facts(kinds: pl.Struct, proofs: Proofs, keys: pl.Series) -> pl.Series:
    rows, schema = keys.struct.unnest().with_row_index(), kinds.to_schema()
    parts = [pl.DataFrame(schema={"index": rows.schema["index"], **schema})]
    for (label, seed), part in (
        rows.sort("deal").partition_by("rules", "seed", as_dict=True).items()
    ):
        rules, deals = Rules.parse(label), part["deal"].to_numpy()
        found = part.with_columns(pl.DataFrame(facts_of(schema, rules, seed, deals)).get_columns())
        if proofs:
            won, lost = (pl.Series(mask[deals]) for mask in proofs[bare_game(rules), seed])
            found = found.with_columns(winnable=pl.when(won | lost).then(won))
        parts.append(found.select("index", *schema))
    return pl.concat(parts).sort("index").drop("index").to_struct()
