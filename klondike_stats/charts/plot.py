"""What all charts share: which rows they show, and each row's label, figure and colour."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import NamedTuple

import polars as pl

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.spec import FEW_DEALS, ROW, ChartSpec, NoRowsLeftError, is_number
from klondike_stats.charts.style import Style
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import Rules
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.claims import as_typed, players_in, quoted_in, subjects_of
from klondike_stats.questions.facts import REACHED
from klondike_stats.questions.question import in_english
from klondike_stats.stats.intervals import Estimate, Row, sum_of
from klondike_stats.texts.labels import (
    aliases_of,
    column_in_words,
    label_of,
    moments_in_words,
    rules_apart,
    side_of,
)
from klondike_stats.texts.language import Language, plain
from klondike_stats.texts.rounding import SCALES, readers_decimals, shown_ends
from klondike_stats.texts.wording import is_spoken, spoken, worded

_MOST_READINGS = 12
_WIDE = 0.07  # of the plot: a margin of error that could change what a reader takes from it


class Finding(NamedTuple):
    title: str = ""
    subjects: Sequence[int] = ()  # the rows that it is about
    quoted: Set[int] = frozenset()  # those whose figures it rests on


class Plot(ABC):
    """The rows of an answer, ready to draw. Each kind of mark is a subclass.

    `by` has the columns that tell the rows apart. The last names the bars, runs along the lines or
    heads the cells. The others head the groups, or name the lines.
    """

    intervals_key = ""  # the message that explains its intervals, if it can draw them

    def __init__(
        self, spec: ChartSpec, answer: Answer, whole: Answer, say: Language, style: Style
    ) -> None:
        """`spec` and `answer` are as `arranged` gave them for the `whole` answer."""
        self.spec, self.by, self.measure, self.kind = spec, spec.by, spec.measure, spec.kind
        self.style, self.theme, self.edits = style, style.tones, spec.edits_in(style)
        names = spoken(self.edits.names, say)
        self.say = say.knowing(names, answer.players).knowing(say.names, {})
        self._whole, self._all = whole, answer
        if is_number(answer.table, last := self.by[-1]):
            ordered = answer.table.sort(last, nulls_last=True, maintain_order=True)
            self._all = replace(answer, table=ordered)
        self.all_rows = self._all.rows
        self._sides_need_rules = len(answer.rule_sets) > 1 and "rules" not in self.by
        self._aliases = {row[ROW]: self._aliases_of(row) for row in self.all_rows}
        columns, usual = (*self.by, self.measure), self.say.without_names()
        heads = (name for column in columns for name in (column, column_in_words(column, usual)))
        self.met = set(map(plain, heads)).union(*self._aliases.values())  # all that can be named
        for row in (row for row in self.all_rows if answer.rule_sets and row.get("rules")):
            settings = vars(Rules.parse(row["rules"])).items()  # which pick rows, but rename none
            self._aliases[row[ROW]] |= {
                f"{name}={as_typed(name, value)}" for name, value in settings
            }
        self.pick_rows()
        self._check_labels()

    def pick_rows(self) -> None:
        """Set the `rows` that show, the `finding`, and the rows that are `picked` out."""
        hidden = self._named([*self.edits.hide, *self.style.hide])
        self.shown = self._all.only(~pl.col(ROW).is_in(hidden))
        self.rows = self.shown.rows
        if not self.rows:
            raise NoRowsLeftError("--hide leaves no row of the chart. Hide fewer.", self.met)
        self.finding = self._finding()
        asked, own = (self._named(each.highlight) - hidden for each in (self.style, self.edits))
        self._highlighted = asked or own
        self.picked = self._highlighted or {*self.finding.subjects}

    @abstractmethod
    def draw(self, canvas: Canvas) -> None:
        """Draw the plot, and set the canvas's `height` to what it takes."""

    @property
    def data_layout(self) -> tuple[Sequence[str], Sequence[str]]:
        """The columns that go down the chart's data file, and those that go across."""
        return self.by[-1:], self.by[:-1]

    def keys(self) -> Iterator[str]:
        """Yield the sentences without which its marks cannot be read."""
        if self.kind == "points":
            yield self.say("chart.pp")
        if any(map(self.is_range, self.rows)):
            yield self.say("chart.ranges")
        if any(map(self.is_rare, self.rows)):
            yield self.say("chart.few", count=FEW_DEALS)
        yield from moments_in_words(self._whole.table, self.say)
        if shares := self._ended_sooner():
            key = "chart.ended_sooner_most" if shares[1:] else "chart.ended_sooner"
            yield self.say(key, share=max(shares))

    def _ended_sooner(self) -> list[Estimate]:
        """Return each sample's share of games that are left out for ending before the moment."""
        drawn, shares = {row[ROW] for row in self.all_rows}, defaultdict(list)
        for row in self._whole.rows:
            if row.get(REACHED) is False and row[ROW] not in drawn and "share" in row:
                shares[row.get("run"), row.get("where")].append(Estimate.of(row, "share"))
        return [*map(sum_of, shares.values())]

    def words(self, part: str) -> str:
        """Return a part of this chart's own words, filled from its first row; or nothing."""
        say, key = self.say, f"chart.{self.spec.name}.{part}"
        key = f"{key}_{self.measure}" if say.has(f"{key}_{self.measure}") else key
        return say(key, **self.rows[0]) if say.has(key) else ""

    def readings(self) -> Iterator[str]:
        """Yield its figures for the alt text. Of a long line, its ends and key points must do."""
        naming = self.varying(self.by) or self.by
        for rows in self.groups(self.by[:-1]).values():
            keys = {rows[0][ROW], rows[-1][ROW], *self.finding.quoted}
            for row in (row for row in rows if len(rows) <= _MOST_READINGS or row[ROW] in keys):
                yield f"{self.heading(naming, row)}: {self.figure(row)}"

    def _aliases_of(self, row: Row) -> set[str]:
        """Return all that a row answers to: its labels, renamed or not, and its values."""
        names = [self._usual_heading(self.by[:-1], row), self.heading(self.by[:-1], row)]
        for column in (name for name in (*self.by, "policy", "rules") if name in row):
            names += aliases_of(column, row.get(f"policy_{column}", row[column]))
            names += [self.label(column, row), self.named_label(column, row)]
            names += [
                self._usual_label(column, row),
                label_of(row, column, self.say.without_names(), self.by),
            ]
        names += [rules_apart(row, self.by)]
        return {plain(name) for name in names if name}

    def _named(self, names: Sequence[str]) -> set[int]:
        """Return the rows that have one of these names, or each part of one between commas."""
        found = set[int]()
        for name in map(plain, names):
            parts = set(map(plain, name.split(",")))
            rows = {row for row, own in self._aliases.items() if name in own or parts <= own}
            self.met |= {name} if rows else set()
            found |= rows
        return found

    def _finding(self) -> Finding:
        """Return the first finding that speaks of no row, and of no player, that is left out."""
        shown, whole = {row[ROW] for row in self.rows}, self._whole
        for claim in self.spec.findings:
            text = in_english(claim.chart_title)
            try:
                subjects = [
                    row[ROW] for row, _ in quoted_in(text, whole) + subjects_of(claim.holds, whole)
                ]
                quoted = {*subjects, *(row[ROW] for row, _ in quoted_in(claim.holds, whole))}
            except InputError:  # it quotes a row of another chart of the same question
                continue
            players = [self._named([label]) for label in players_in(text, whole)]
            is_moot = quoted - shown or any(rows and not rows & shown for rows in players)
            if not is_moot and (self.edits.title or is_spoken(claim.chart_title, self.say)):
                title = worded(claim.chart_title, self.say, whole, {self.measure: self.decimals})
                return Finding(
                    title,
                    subjects or [row for rows in players for row in sorted(rows & shown)],
                    quoted,
                )
        return Finding()

    def _check_labels(self) -> None:
        seen, last = set(), self.by[-1]
        for row in self.rows:
            label = str(row[last]) if self.spec.mark == "lines" else self.label(last, row)
            if (labels := (self.heading(self.by[:-1], row), label)) in seen:
                raise InputError(
                    f"Two rows of the chart would both read {shorten(' '.join(labels).strip())}. "
                    "Give each a name of its own."
                )
            seen.add(labels)

    def varying(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if self.shown.table[name].n_unique() > 1]

    def groups(self, columns: Sequence[str]) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[self.heading(columns, row)].append(row)
        return groups

    def heading(self, columns: Sequence[str], row: Row) -> str:
        return self.say.renamed(self._usual_heading(columns, row))

    def _usual_heading(self, columns: Sequence[str], row: Row) -> str:
        return ", ".join(filter(None, (self.named_label(name, row) for name in columns)))

    def named_label(self, column: str, row: Row) -> str:
        """Return a label that can stand alone, which a bare number cannot."""
        aliases = aliases_of(column, row[column]) if self.name(column) else []
        return self.say.renamed(self._usual_label(column, row), *aliases)

    def _usual_label(self, column: str, row: Row) -> str:
        if column == "draw" and not self.say.own_name(column):
            return self.say.draw(row[column])
        return ": ".join(filter(None, (self.name(column), self.label(column, row))))

    def name(self, column: str) -> str:
        """Return a column's name if its values say nothing without it."""
        dtype = self._all.table[column].dtype
        is_bare = dtype.is_numeric() or dtype == pl.Boolean or column in (*SETTINGS, "run")
        return column_in_words(column, self.say) if is_bare else ""

    def label(self, column: str, row: Row) -> str:
        if column in ("a", "b") and "rules_a" in row:
            side = side_of(row, column, self.say, self._sides_need_rules).label
            return self.say("chart.against", b=side) if column == "b" else side
        return label_of(row, column, self.say, self.by)

    @cached_property
    def decimals(self) -> int:
        """Those of its figures. Hiding a row does not change them."""
        if self.edits.decimals is not None:
            return self.edits.decimals
        rows = (row for row in self.all_rows if row[self.measure] is not None)
        return readers_decimals([self.estimate(r) for r in rows if not self.is_rare(r)], self.kind)

    def figure(self, row: Row) -> str:
        if row[self.measure] is None:
            return "–"
        text = self.say.rounded(self.estimate(row), self.upper(row), self.kind, self.decimals)
        is_nothing = self.kind == "money" and text == self.say.amount(0, "money", self.decimals)
        if is_nothing and row[self.measure]:
            text = self.say("chart.even")
        return f"{text}*" if self.is_rare(row) else text

    def estimate(self, row: Row) -> Estimate:
        return Estimate.of(row, self.measure)

    def value(self, row: Row) -> float:
        return row[self.measure] or 0

    def upper(self, row: Row) -> float:
        """Return a row's value if its undecided deals went the other way."""
        upper = row.get(f"{self.measure}_upper")
        return self.value(row) if upper is None else upper

    def is_range(self, row: Row) -> bool:
        """Return whether undecided deals make a row's figure one with two ends."""
        ends = shown_ends(self.value(row), self.upper(row), self.kind, self.decimals)
        return len({round(end * SCALES[self.kind], self.decimals) for end in ends}) > 1

    def is_rare(self, row: Row) -> bool:
        """Return whether a kind has so few deals that it must not stand out, whatever its luck."""
        return "all_deals" in row and self.measure != "share" and row["deals"] < FEW_DEALS

    @cached_property
    def margin(self) -> float:
        """The largest margin of error, less what a range already shows. Rare kinds have a mark."""
        margins = (
            self.estimate(row).margin - self.is_range(row) * (self.upper(row) - self.value(row)) / 2
            for row in self.rows
            if not self.is_rare(row)
        )
        return max((margin for margin in margins if margin < inf), default=0)

    @cached_property
    def shows_intervals(self) -> bool:
        values = [0, *map(self.value, self.rows), *map(self.upper, self.rows)]
        return bool(self.intervals_key) and self.margin > _WIDE * (max(values) - min(values))

    def ends(self, row: Row) -> tuple[float, float]:
        """Return the least and the most that is drawn of a row's bar or column."""
        interval = self.estimate(row)[1:] if self.shows_intervals else ()
        ends = [0, self.value(row), self.upper(row), *(end or 0 for end in interval)]
        return min(ends), max(ends)

    def is_ceiling(self, row: Row) -> bool:
        return row.get("policy") == "solver" and len({each["policy"] for each in self.rows}) > 1

    def own_color(self, row: Row) -> str | None:
        """Return the colour that a user gave a row's player. A highlight overrules it."""
        return None if self._highlighted else self.style.colors.get(row.get("policy", ""))

    def color(self, row: Row) -> str:
        """Return the accent for what the chart is about, red if that is a loss, and else a grey."""
        theme, stands_out = self.theme, self.spec.stands_out
        if self.is_rare(row):
            return theme.grid
        if stands_out and not row.get(stands_out):
            return theme.muted
        if own := self.own_color(row):
            return own
        if row[ROW] in self.picked if self.picked else not self.is_ceiling(row):
            return theme.loss if self.upper(row) < 0 else theme.accent
        return theme.faint if stands_out or row[ROW] in self.finding.quoted else theme.muted
