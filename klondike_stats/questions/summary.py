"""`summarize`: the figures of any table of games."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import polars as pl

from klondike_stats.errors import InputError, check_known, shorten
from klondike_stats.game.ranges import varying_settings
from klondike_stats.game.rules import Rules
from klondike_stats.limits import as_list, confidence_level
from klondike_stats.questions.answer import NAMING, Answer, is_reserved, table_of
from klondike_stats.questions.facts import FACTS, OF_MOMENTS, WINNABLE
from klondike_stats.questions.kinds import BLOCK, MAX_GROUPS, UNDECIDED, Kind, kinds_in
from klondike_stats.questions.measures import NEEDED, Frame, Tally, figures_of, grouped
from klondike_stats.stats.intervals import Row

# What the games of `replay` and of earlier releases lack.
_OPTIONAL = {"run": None, "policy": None, "seed": None, "face_down": None, "retries": 0}


def summarize(
    games: Frame, confidence: float = 0.95, *, by: str | Sequence[str] = ()
) -> pl.DataFrame:
    """Return one row for each run in a table of games, with intervals. Runs are never pooled.

    Args:
        games: What `simulate`, `replay` or `load` returns, or some of its rows.
        confidence: The level of the intervals.
        by: Columns, your own too, to give a row for each value. Up to 2,000 groups a run.

    Returns:
        `run`, `rules`, `policy`, `seed`, the rule settings that vary, `deals`, `wins` and `capped`;
        and `win_rate`, `mean_cards`, `vegas_ev`, `mean_score`, `mean_moves`, `mean_recycles` and
        `mean_retries`, each with its interval in a column that ends in `_ci`. Vegas scoring adds
        `profit_chance` and `fair_price`. With `by`, also each
        group's `share` of the run's rows, which number `all_deals`. `answer`, `axes` and
        `confidence` tell a chart what the table is.

    Example:
        >>> ks.summarize(ks.simulate("vegas3", "classic", 1000))["deals"].to_list()
        [1000]
    """
    confidence, rows = confidence_level(confidence), _whole_games(games)
    runs = rows.group_by(NAMING, maintain_order=True).len().collect(engine="streaming")
    rule_sets = {label: Rules.parse(label) for label in runs["rules"].unique(maintain_order=True)}
    settings = varying_settings(rule_sets.values())
    rows, by = _ready_to_group(rows, by, [*NAMING, *settings])
    blocks = (_both_ways(block, by) for block in rows.collect_batches(chunk_size=BLOCK))
    totals = {tuple(run): deals for *run, deals in runs.rows()}
    found: dict[tuple[Any, ...], list[Row]] = {run: [] for run in totals}
    for values, kind in kinds_in(blocks, [*NAMING, *by], grouped, MAX_GROUPS * runs.height):
        run, rules = tuple(values[name] for name in NAMING), rule_sets[values["rules"]]
        row = {name: values[name] for name in NAMING}
        row |= {name: getattr(rules, name) for name in settings} | values
        row |= figures_of_kind(kind, rules, confidence)
        if by:
            row |= kind.share_of(totals[run], confidence)
        if by or UNDECIDED in rows.collect_schema():
            row[UNDECIDED] = kind.undecided
        found[run].append(row)
    return Answer(table_of(chain(*found.values())), [*settings, *by], (), confidence).to_frame()


def answer_in(table: Frame, by: Sequence[str] = ()) -> Answer:
    """Return the answer that a user's table holds. Games are summarized, by these columns."""
    if not isinstance(table, pl.DataFrame | pl.LazyFrame):
        raise InputError(f"A chart takes a polars table, not {shorten(table)}. Use pl.DataFrame.")
    are_games = {*NEEDED} <= table.collect_schema().keys()
    return Answer.of(summarize(table, by=by) if are_games else table.lazy().collect())


def figures_of_kind(
    kind: Kind[pl.DataFrame], rules: Rules, confidence: float, more: Iterable[str] = ()
) -> Row:
    """Return the figures of one kind of deal, however its undecided deals fall."""
    return kind.measured(lambda parts: figures_of(Tally(rules, pl.concat(parts)), confidence, more))


def _whole_games(games: Frame) -> pl.LazyFrame:
    """Return a user's table of games, or raise an error that says what it lacks."""
    if not isinstance(games, pl.DataFrame | pl.LazyFrame):
        raise InputError("Expected a table of games. Pass what `simulate` or `load` returns.")
    columns = games.collect_schema().keys()
    if missing := {"rules", *NEEDED} - columns:
        raise InputError(f"The games lack the columns {sorted(missing)}. Pass whole rows.")
    lacking = {name: pl.lit(_OPTIONAL[name], pl.Int64) for name in _OPTIONAL.keys() - columns}
    return games.lazy().with_columns(**lacking)


def _ready_to_group(
    rows: pl.LazyFrame, by: object, apart: list[str]
) -> tuple[pl.LazyFrame, list[str]]:
    """Return the rows, and the columns to group by less those that tell runs `apart` anyway."""
    schema, names = rows.collect_schema(), as_list(by)
    for name in (name for name in OF_MOMENTS if name in names and name in apart and name in schema):
        raise InputError(f"`{name}` is both a rule and a fact here. Rename that column.")
    for name in (name for name in names if name not in apart):
        if name in list(FACTS) and name not in schema:
            raise InputError(f'The games lack `{name}`. Add it: ks.with_facts(games, "{name}").')
        check_known("column", [name], schema)
        if schema[name].is_nested() or schema[name] == pl.Object:
            raise InputError(f"Games cannot be grouped by `{name}`. Give names or numbers.")
        if is_reserved(name):
            raise InputError(f"A summary has a `{name}` of its own. Rename that column.")
    if schema.get(UNDECIDED, pl.Boolean) != pl.Boolean:  # a column of the user's own
        rows = rows.drop(UNDECIDED)
    by = [name for name in dict.fromkeys(names) if name not in apart]
    floats = [name for name in by if schema[name].is_float()]
    return rows.with_columns(pl.col(floats).fill_nan(None)), by


def _both_ways(games: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Return the games with each undecided deal in both groups of `winnable`."""
    if WINNABLE not in by or games.schema[WINNABLE] != pl.Boolean:
        return games
    verdict = pl.col(WINNABLE)
    games = games.with_columns(undecided=verdict.is_null())
    ways = (games.filter(verdict.fill_null(way) == way) for way in (True, False))
    return pl.concat(
        rows.with_columns(winnable=way) for rows, way in zip(ways, (True, False), strict=True)
    )
