"""An answer: a table that says what it is."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import polars as pl

from klondike_stats.errors import InputError
from klondike_stats.game.rules import GOALS, POINT_SETTINGS, Goal, Rules
from klondike_stats.questions.facts import EMPTY_COLUMNS
from klondike_stats.questions.measures import KINDS
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Row

NAMING = ("run", "rules", "policy", "seed")  # the columns that tell runs apart
_STATED = ("answer", "axes", "confidence")  # the columns in which a public table says what it is
_ANSWERS = ("summary", "winnability", "comparison", "record", "review")


@dataclass(frozen=True)
class Answer:
    """A table with what tells its rows apart, what it measures and who played."""

    table: pl.DataFrame
    axes: Sequence[str] = ()  # settings, parameters, facts and the like; not rules or players
    measures: Sequence[str] = ()  # the first is charted; by default the goal's
    confidence: float = 0.95
    players: Mapping[str, Player] = field(default_factory=dict)  # by their labels
    kind: str = "summary"

    @classmethod
    def of(cls, table: pl.DataFrame) -> Self:
        """Return the answer that `to_frame` gave, or some of its rows; or any other table."""
        if table.is_empty():
            raise InputError(
                "The table has no rows, so there is nothing to show. Check its filter."
            )
        if not {*_STATED} <= {*table.columns} or table["answer"][0] not in _ANSWERS:
            return cls(table)
        if table.n_unique(["answer", "confidence"]) > 1:
            raise InputError("The table mixes answers of two kinds or confidence levels. Split it.")
        names = dict.fromkeys(",".join(table["axes"].fill_null("")).split(","))
        axes = [name for name in names if name in table.columns]
        kind, confidence = table["answer"][0], table["confidence"][0]
        return cls(table.drop(_STATED), axes, confidence=confidence, kind=kind)

    def to_frame(self) -> pl.DataFrame:
        """Return the table for users, with three more columns that outlast any filter."""
        stated = self.kind, ",".join(self.axes), self.confidence
        return self.table.with_columns(**dict(zip(_STATED, map(pl.lit, stated), strict=True)))

    @property
    def rows(self) -> list[Row]:
        return self.table.rows(named=True)

    @property
    def measure(self) -> str:
        usual = "share" if self.kind == "winnability" else self.goal.measure
        if usual == "win_rate" and self.axes and {*self.axes} <= {*POINT_SETTINGS}:
            usual = "mean_score"  # which is all that those change
        return next(iter(self.measures), usual)

    @property
    def goal(self) -> Goal:
        """The goal that the table names or that all its rules have, and otherwise wins."""
        names = set(self.table.get_column("goal", default=[])) & GOALS.keys()
        names = names or {rules.goal for rules in self.rule_sets}
        return GOALS[names.pop() if len(names) == 1 else "wins"]

    @cached_property
    def rule_sets(self) -> set[Rules]:
        columns = self.table.select(pl.selectors.matches("^rules(_[ab])?$")).iter_columns()
        labels = (label for column in columns for label in column.drop_nulls().unique())
        with suppress(InputError):  # a column of the user's own
            return set(map(Rules.parse, labels))
        return set()

    def player(self, label: str) -> Player:
        return self.players.get(label) or Player.from_argument(label)

    def only(self, *conditions: pl.Expr | pl.Series, **values: object) -> Self:
        return replace(self, table=self.table.filter(*conditions, **values))

    def for_readers(self) -> Self:
        """Return the answer with the fact `spaces` renamed, lest it be worded as the rule."""
        if self.table.schema.get("spaces") in (None, pl.String):
            return self
        axes = [EMPTY_COLUMNS if name == "spaces" else name for name in self.axes]
        return replace(self, table=self.table.rename({"spaces": EMPTY_COLUMNS}), axes=axes)

    def by_family(self) -> Self:
        """Return the answer with its players named less the parameters that are its axes."""
        if self.table.schema.get("policy") != pl.String:
            return self
        labels = self.table["policy"].drop_nulls().unique()
        families = {label: self.player(label).without(self.axes) for label in labels}
        renamed = pl.col("policy").replace({label: each.label for label, each in families.items()})
        players = {**self.players, **{each.label: each for each in families.values()}}
        return replace(self, table=self.table.with_columns(renamed), players=players)

    def leaderboard(self) -> Self:
        """Return the sides' own figures, best first in each group, from the pairs of `compare`."""
        groups: dict[tuple[Any, ...], dict[int, Row]] = {}
        for pair, side in product(self.rows, "ab"):
            own = {key[2:]: value for key, value in pair.items() if key.startswith(f"{side}_")}
            row = pair | {name: pair[f"{name}_{side}"] for name in NAMING[:3]} | own
            kind = tuple(pair[name] for name in self.axes if name not in own)
            groups.setdefault(kind, {})[own["rank"]] = row
        table = table_of(group[rank] for group in groups.values() for rank in sorted(group))
        return replace(self, table=table, kind="summary")


def table_of(rows: Iterable[Row]) -> pl.DataFrame:
    """Return rows as a table whose intervals are lists of floats even where they are unbounded."""
    table = pl.DataFrame(list(rows), infer_schema_length=None, strict=False)
    return table.with_columns(pl.col("^.*_ci$").cast(pl.List(pl.Float64))) if table.width else table


def is_reserved(name: str) -> bool:
    """Return whether a user's column or parameter could pass for a column of ours."""
    ours = (*KINDS, *_STATED, "goal", "rank", "where", "case", "parameter")
    return name in ours or bool(re.search(r"^mean_|(^|_)(ci|low|high|upper)$", name))
