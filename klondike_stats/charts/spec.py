"""A chart is data: its mark, its rows and its words. The named ones are rows of `named.toml`.

What a spec leaves open is chosen to suit the answer, and what cannot be drawn is refused.
"""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import polars as pl

from klondike_stats.charts.edits import Edits
from klondike_stats.charts.style import Style
from klondike_stats.errors import InputError, check_known
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.policies.lists.facts import POSITION_FACTS
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.claims import Claim
from klondike_stats.questions.facts import EMPTY_COLUMNS, FACTS, GROUPINGS, REACHED, facts_in
from klondike_stats.questions.measures import KINDS

ROW = " row"  # the column of numbers by which a row is found again
MARKS = ("bars", "dots", "lines", "columns", "heat", "number")  # those that a user can ask for


class NoRowsLeftError(InputError):
    """All of a chart's rows were left out. `met` has the names that they answer to."""

    def __init__(self, message: str, met: Collection[str] = ()) -> None:
        super().__init__(message)
        self.met = met


@dataclass(frozen=True)
class ChartSpec:
    """What to draw of an answer. The catalogues have its words under `chart.NAME`."""

    name: str = "question"
    mark: str = ""  # by default the one that suits `by`
    by: Sequence[str] = ()  # columns, outermost first; by default the answer's axes
    measure: str = ""  # by default the answer's; `difference` is that in its goal
    kind: str = ""  # how that is written; by default as `KINDS` says
    log: bool = False  # space a line's points by their logarithms
    level: str = ""  # the column with a cost to mark
    stands_out: str = ""  # a row is grey unless this column is true
    keep: str = ""  # if the table has this column, a row is left out unless it is true
    findings: Sequence[Claim] = ()  # that are true; the first whose rows all show gives the title
    is_preview: bool = False  # draw only its leading figure, as a card for the page
    file: str = ""  # its name, less the ending
    own: Edits = field(default_factory=Edits)  # those of its question
    asked: Edits = field(default_factory=Edits)  # with flags

    def edits_in(self, style: Style) -> Edits:
        """Return its edits. A style file overrules the question, and flags overrule both."""
        kind, file = (Edits(**style.chart.get(name, {})) for name in (self.name, self.file))
        return self.own | kind | file | self.asked


NAMED = {
    name: ChartSpec(name, **row)
    for name, row in tomllib.loads(
        Path(__file__).with_name("named.toml").read_text("utf-8")
    ).items()
}


_MOST_ROWS, _MOST_BARS = 2000, 9
FEW_DEALS = 30  # of a kind, below which its figure is mostly luck


def arranged(spec: ChartSpec, answer: Answer) -> tuple[ChartSpec, Answer]:
    """Return the spec with its mark, columns and measure filled in, and the rows to draw."""
    measure = (
        answer.goal.difference if spec.measure == "difference" else spec.measure or answer.measure
    )
    if (
        spec.keep in answer.table.columns
        and (answer := answer.only(pl.col(spec.keep))).table.is_empty()
    ):
        raise InputError(f"The chart {spec.name} has no row here whose `{spec.keep}` is true.")
    spec, answer = _at_its_moment(spec, answer)
    by, mark = list(dict.fromkeys(spec.by or _usual_columns(answer))), spec.mark
    if spec.name in NAMED and (missing := {*by, measure} - {*answer.table.columns}):
        raise InputError(
            f"This is not the table that the chart {spec.name} draws: it lacks "
            f"{', '.join(sorted(missing))}. docs/charts.md says which it takes."
        )
    families = replace(answer, table=_checked(answer.table, by, measure), axes=by).by_family()
    table = families.table
    by = _telling_apart(table, by, answer.axes)
    # A line through two values would claim to know what lies between them.
    numbers = [table[name].n_unique() for name in by if is_number(table, name)]
    if not (spec.by or mark) and numbers == [2] and len({*by} & {*SETTINGS}) < 2:
        mark = "bars"
    by, mark = _with_mark(table, by, measure, mark or ("number" if table.height == 1 else ""))
    mark = "number" if spec.is_preview else mark
    kind = spec.kind or KINDS.get(measure, "number").replace("count", "whole")
    return replace(spec, mark=mark, by=by, measure=measure, kind=kind), families


def _at_its_moment(spec: ChartSpec, answer: Answer) -> tuple[ChartSpec, Answer]:
    """Leave out the games that ended before the moment, if its facts sort the others."""
    answer = answer.for_readers()
    columns = answer.table.columns
    by = [EMPTY_COLUMNS if n == "spaces" and EMPTY_COLUMNS in columns else n for n in spec.by]
    facts = ({*(by or answer.axes)} & GROUPINGS & {*columns}) - FACTS.keys()
    table = answer.table.drop_nulls(facts)
    if {"when", "where", REACHED} <= {*columns}:
        picking = [each for each in table["where"] if {*facts_in(each or "")} & {*POSITION_FACTS}]
        table = table.filter(pl.col(REACHED) | ~pl.col("where").is_in(picking).fill_null(False))
    if table.is_empty():
        raise NoRowsLeftError("No game reached that moment, so nothing can be drawn. Pick another.")
    return replace(spec, by=by), replace(answer, table=table)


def is_number(table: pl.DataFrame, column: str) -> bool:
    values = table[column]
    known = column == "passes" or values.null_count() == 0
    return values.dtype.is_numeric() and known and column != "seed"


def _usual_columns(answer: Answer) -> list[str]:
    table = answer.table
    by = [name for name in answer.axes if _is_an_axis(table[name])]
    if "case" in by:  # whose names say all, unless a case has several players
        has_several = table.n_unique(["case", "policy"]) > table.n_unique("case")
        return [name for name in by if name != "where"] + (["policy"] if has_several else [])
    if "policy" in table.columns and table["policy"].n_unique() > 1:
        return sorted([*by, "policy"], key=lambda name: name in (*GROUPINGS, "where"))
    return by


def _is_an_axis(values: pl.Series) -> bool:
    """Return whether a chart can go by a column. It cannot by a parameter that players lack."""
    if values.name in (*SETTINGS, "where", "when", REACHED):
        return values.n_unique() > 1
    return values.null_count() == 0 or not values.dtype.is_numeric()


def _telling_apart(table: pl.DataFrame, by: Sequence[str], axes: Sequence[str]) -> list[str]:
    """Return `by`, after whatever else varies too: rows that differ never share a mark."""

    def marks(*columns: str) -> int:
        present = [name for name in (*columns, *by, "cited") if name in table.columns]
        return table.n_unique(sorted({*present})) if present else 1

    more: list[str] = []
    for name in (*SETTINGS, "policy", "rules", *axes, "seed", "run"):
        if marks(*more, name) > marks(*more):
            more.append(name)
    columns = [*sorted(more, key="policy".__eq__), *by]
    columns = columns or sorted({"policy", "rules"} & {*table.columns})[:1]
    if not columns or marks(*more) < table.height:
        known = table.drop(ROW, strict=False).columns
        raise InputError(
            "Several rows of the table would share a mark. Name what tells them apart in "
            f"`by`, or filter them. Its columns are: {', '.join(known)}."
        )
    return columns


def _with_mark(
    table: pl.DataFrame, by: list[str], measure: str, mark: str
) -> tuple[list[str], str]:
    """Return the columns and the mark. A line's number, or a heat map's two settings, come last."""
    varying = {name for name in by if table[name].n_unique() > 1}
    rank = {name: (name in varying, is_number(table, name) or name in SETTINGS) for name in by}
    moved = sorted(by, key=rank.__getitem__)
    if not mark and sum(map(all, rank.values())) > 1:
        mark = "heat"
    elif not mark:
        last = moved[-1]
        runs_along = last in varying and is_number(table, last)
        mark = "lines" if runs_along else "bars"
        if runs_along and _are_kinds(table, last, measure):
            # A line would give a rare kind's luck the same weight as the others' figures.
            has_rare = (table.get_column("deals", default=pl.Series([0])) < FEW_DEALS).any()
            mark = (
                "bars" if table[last].n_unique() <= _MOST_BARS else "columns" if has_rare else mark
            )
    if mark == "heat" and len(by) < 2:
        raise InputError("A heat map goes by two things, such as settings or facts. Give both.")
    if mark in ("lines", "columns"):
        moved = sorted(moved, key=lambda name: is_number(table, name))
        if not is_number(table, moved[-1]):
            raise InputError(
                f"The mark {mark} runs along numbers, and `{moved[-1]}` holds none or has empty "
                "cells. Use the mark bars, or go by a number."
            )
        if varying - {moved[-1]}:  # columns would hide each other
            mark = "lines"
    return moved if mark in ("lines", "columns", "heat") else by, mark


def _are_kinds(table: pl.DataFrame, column: str, measure: str) -> bool:
    """Return whether a column's values are kinds of deal, each with its own share of all deals."""
    has_shares = measure != "share" and "share" in table.columns and "where" not in table.columns
    return column in GROUPINGS or (
        has_shares and column not in SETTINGS and table["share"].n_unique() > 1
    )


def _checked(table: pl.DataFrame, by: Sequence[str], measure: str) -> pl.DataFrame:
    """Return the table with its numbers as floats, or refuse one that cannot be drawn."""
    check_known("column", [*by, measure], table.drop(ROW, strict=False).columns)
    if table.height > _MOST_ROWS:
        raise InputError(f"A chart takes up to {_MOST_ROWS:,} rows. Group or filter the table.")
    for name in by:
        if table.schema[name].is_nested() or name == measure:
            raise InputError(f"A chart cannot go by `{name}`. Give a column of names or numbers.")
    numbers = [name for name in (measure, f"{measure}_upper") if name in table.columns]
    for name in numbers:
        if not (table.schema[name].is_numeric() or table.schema[name] == pl.Null):
            raise InputError(f"`{name}` holds no numbers. Give another `measure`.")
    table = table.cast({pl.selectors.by_name(numbers) | pl.selectors.decimal(): pl.Float64})
    table = table.with_columns(pl.selectors.float().fill_nan(None))
    values = [table[name] for name in (*numbers, *by) if table.schema[name].is_float()]
    if table[measure].is_null().all() or any(each.is_infinite().any() for each in values):
        raise InputError(f"`{measure}` is empty, or a value is infinite. Filter the table.")
    intervals = table.get_column(f"{measure}_ci", default=pl.Series()).to_list()
    try:
        msgspec.convert(intervals, list[tuple[float | None, float | None] | None])
    except msgspec.ValidationError:
        raise InputError(f"`{measure}_ci` must hold pairs of numbers, as in [0.1, 0.2].") from None
    return table
