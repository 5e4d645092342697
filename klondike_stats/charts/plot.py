"""The one chart: a measure by the things that vary, as bars, lines or a heat map."""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

import polars as pl
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.ticker import MaxNLocator

from klondike_stats.charts.canvas import PICKED, Canvas
from klondike_stats.charts.colors import mixed
from klondike_stats.charts.marks import (
    Bar,
    Cell,
    Label,
    Level,
    Line,
    draw_bars,
    draw_cells,
    draw_columns,
    draw_lines,
    note_widest,
)
from klondike_stats.charts.spec import ChartSpec, arranged, is_number
from klondike_stats.errors import InputError
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.differences import lead_in
from klondike_stats.questions.facts import FACTS
from klondike_stats.stats.intervals import Estimate, Row
from klondike_stats.texts.labels import (
    column_in_words,
    heading_of,
    label_of,
    shared_condition,
    side_of,
    title_in_words,
    value_in_words,
)
from klondike_stats.texts.language import SCALES

_FEW_DEALS, _MOST_TICKS = 30, 12
_DEEPEST = 0.65  # of a cell's shade, so that one ink serves all cells


def draw(spec: ChartSpec, answer: Answer, canvas: Canvas) -> str:
    """Draw an answer's measure with its intervals, and return a title that says what is plotted."""
    spec, answer = arranged(spec, answer)
    by, say = spec.by, canvas.say.knowing({}, answer.players)
    if answer.kind == "winnability":
        say = say.knowing({"share": say("axis.winnable_share")}, {})
    canvas.say, canvas.columns = say, [*by, spec.measure]
    canvas.style = canvas.style.among(answer.table.get_column("policy", default=[]))
    plot = Plot(spec, answer, canvas)
    getattr(plot, "bars" if spec.mark == "dots" else spec.mark)(by)
    varying = [name for name in plot.varying(by) if name not in ("a", "b")]
    title = plot.words("title") or title_in_words(spec.measure, varying, say)
    return f"{title}. {kept}" if (kept := shared_condition(plot.table, say)) else title


class Plot:
    """Turns the rows of an answer into marks. `by` has the columns that tell them apart.

    Its last column names the bars, runs along the lines or heads the cells. The others head the
    groups, or name the lines or the rows.
    """

    def __init__(self, spec: ChartSpec, answer: Answer, canvas: Canvas) -> None:
        self.spec, self.canvas, self.goal = spec, canvas, answer.goal
        self.measure, self.kind = spec.measure, spec.kind
        self._sides_need_rules = len(answer.rule_sets) > 1 and "rules" not in spec.by
        self.table = canvas.pick(answer.table, [*spec.by, "policy", "rules"], self._label)
        if numbers := [name for name in spec.by if is_number(self.table, name)]:
            self.table = self.table.sort(numbers, nulls_last=True, maintain_order=True)

    def words(self, part: str) -> str:
        """Return a part of this chart's own words, filled from its first row; or nothing."""
        say, row, key = self.canvas.say, self._rows[0], f"chart.{self.spec.name}.{part}"
        key = f"{key}_{self.goal.name}" if say.has(f"{key}_{self.goal.name}") else key
        return say(key, **row | {"rules": label_of(row, "rules", say)}) if say.has(key) else ""

    def varying(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if self.table[name].n_unique() > 1]

    def bars(self, by: Sequence[str]) -> None:
        """Draw bars or dots. A group's heading also says what bare numbers under it are."""
        canvas, bars, groups = self.canvas, list[Bar](), self._groups(by[:-1])
        for group, rows in groups.items():
            heading = " · ".join(filter(None, (group, self._name(by[-1]))))
            if self.spec.order:
                rows.sort(key=self._value, reverse=self.spec.order == "falling")
            bars += [
                self._bar(row, Label(heading, self._label(by[-1], row), row[PICKED]))
                for row in rows
            ]
        draw_bars(canvas, bars, self.kind, self.spec.mark == "dots", self.words("along"))
        if sources := dict.fromkeys(
            row["source"] for row in self._rows if row.get("cited") is True
        ):
            canvas.notes.insert(0, canvas.say("chart.cited", sources="; ".join(sources)))
        if any(map(self._is_rare, self._rows)):
            canvas.note("chart.few_bars", count=_FEW_DEALS)
        if any(map(self._is_grey, self._rows)):
            canvas.notes.append(self.words("grey"))
        labels = {bar.label.text for bar in bars}
        if len(labels) < len(bars) and len(labels) * len(groups) < 2 * len(bars):  # mostly a grid
            self._record(by[-1:], by[:-1])
        else:
            self._record(by, ())

    def columns(self, by: Sequence[str]) -> None:
        if len(by) > 1:
            raise InputError(f"{self.spec.name} draws one run. Filter it by rules and policy.")
        bars = {row[by[0]]: self._bar(row, Label("", "")) for row in self._rows}
        draw_columns(self.canvas, bars, self.kind, self.words("along"), self._level)
        self._record(by, ())

    def verdicts(self, by: Sequence[str]) -> None:
        """Draw a grid of the verdicts on pairs, with a column for each group."""
        canvas, theme, groups = self.canvas, self.canvas.theme, self._groups(by[:-1])
        shades = {"better": theme.gain, "worse": theme.loss}
        cells = [
            Cell(
                Label("", self._label(by[-1], row)),
                column,
                canvas.say(f"chart.verdict.{row['verdict']}") + ("*" if row["already"] else ""),
                mixed(theme.paper, shades.get(row["verdict"], theme.muted), 0.45),
                row[PICKED],
            )
            for column, rows in groups.items()
            for row in rows
        ]
        draw_cells(canvas, cells, list(groups))
        self._record(by[-1:], by[:-1])
        if self.table["already"].any():
            canvas.note("chart.tips.already")

    def _bar(self, row: Row, label: Label) -> Bar:
        color = self.canvas.theme.grid if self._is_rare(row) else self._color(row)
        return Bar(label, self._estimate(row), color, self._upper(row), row.get("cited") is True)

    @property
    def _level(self) -> Level | None:
        value, *others = {row.get(self.spec.level) for row in self._rows}
        return None if value is None or others else (value, self.words("level"))

    def _is_grey(self, row: Row) -> bool:
        return bool(self.spec.stands_out) and (row.get(self.spec.stands_out) or 0) <= 0

    def _record(self, down: Sequence[str], across: Sequence[str]) -> None:
        """Note the data, with a row for each value of `down` and a column for each of `across`.

        That is the wide table that chart tools such as Datawrapper take.
        """
        say, down = self.canvas.say, [*self.varying(down[:-1]), down[-1]]
        lines = {
            itemgetter(*down)(row): {
                self._name(n) or heading_of(n, say): self._entry(n, row) for n in down
            }
            for row in self._rows
        }
        for column, rows in self._groups(self.varying(across) or across[-1:]).items():
            name = column or column_in_words(self.measure, say)
            is_range = any(self._upper(row) != self._value(row) for row in rows)
            for row in rows:
                lines[itemgetter(*down)(row)] |= self._numbers(name, row, is_range)
        self.canvas.data = [*lines.values()]

    def _entry(self, column: str, row: Row) -> str | float:
        """Return a row's label for the data file, in which a bare number stays a number."""
        text = self._label(column, row)
        return text if re.search(r"[^\d\s.,−]", text) else row[column]

    def _numbers(self, name: str, row: Row, is_range: bool) -> Row:
        """Return a row's figures by their headings. A dot has the ends of its interval too."""
        say, level = self.canvas.say, self.canvas.confidence
        (value, *ends), kind = (
            lead_in(row) if self.spec.mark == "verdicts" else (self._estimate(row), self.kind)
        )
        numbers: Row = {name: value}
        if is_range:
            numbers[f"{name}, {say('column.at_most')}"] = self._upper(row)
        for side, end in zip((-1, 1), ends, strict=True) if self.spec.mark == "dots" else ():
            numbers[f"{name}, {say.estimate((1 + side * level) / 2, 'rate')}"] = end
        unit = say(f"unit.{kind}", number="").strip()
        return {
            f"{head} ({unit})" if unit else head: number and round(number * SCALES[kind], 4)
            for head, number in numbers.items()
        }

    def heat(self, by: Sequence[str]) -> None:
        canvas, theme = self.canvas, self.canvas.theme
        *outer, down, across = by
        high, broad = (self.table[name].n_unique() for name in (down, across))
        if broad > max(high, canvas.width / canvas.font / 5):
            down, across = across, down
        solid = [self._value(row) for row in self._rows if not self._is_rare(row)]
        most = max(map(abs, solid), default=0) or 1
        shades = LinearSegmentedColormap.from_list("", [theme.loss, theme.paper, theme.gain])
        cells = [
            Cell(
                Label(heading, self._label(down, row)),
                self._label(across, row),
                self._figure(row) + ("*" if self._is_rare(row) else ""),
                theme.grid
                if self._is_rare(row)
                else to_hex(shades(0.5 + self._value(row) / most * _DEEPEST / 2)),
                row[PICKED],
            )
            for heading, rows in self._groups(outer).items()
            for row in rows
        ]
        ordered = self.table.sort(across, nulls_last=True) if self._bare(across) else self.table
        columns = dict.fromkeys(self._label(across, row) for row in ordered.iter_rows(named=True))
        draw_cells(canvas, cells, list(columns), self._name(across), self._name(down))
        self._record([*outer, down], [across])
        note_widest(canvas, [*map(self._estimate, self._rows)], self.kind)
        if any(self._value(row) != self._upper(row) for row in self._rows):
            canvas.note("chart.ranges")
        if len(solid) < self.table.height:
            canvas.note("chart.few", count=_FEW_DEALS)

    def _is_rare(self, row: Row) -> bool:
        """Return whether a kind has so few deals that it must not stand out, whatever its luck."""
        return "all_deals" in row and self.measure != "share" and row["deals"] < _FEW_DEALS

    def lines(self, by: Sequence[str]) -> None:
        canvas, log, (*outer, across) = self.canvas, self.spec.log, by
        values = sorted(set(self.table[across].drop_nulls())) or [0]
        first, last = values[0], values[-1]
        # Unlimited passes stand a little past the highest limit.
        apart = last * 3 if log else last + max(1.5, (last - first) / 6)
        self.table = self.table.sort(across, nulls_last=True, maintain_order=True)
        naming = self.varying(outer) or outer[-1:]
        lines: list[Line] = []
        for label, rows in self._groups(naming).items():
            if rows := [row for row in rows if row[self.measure] is not None]:
                places = [apart if row[across] is None else row[across] for row in rows]
                picked = [row[PICKED] for row in rows]
                color = self._color(rows[0] | {PICKED: all(picked)})
                taken = [line.color for line in lines]
                if color in taken and not self.table[PICKED].any():
                    color = min(canvas.theme.others, key=taken.count)
                estimates, uppers = [*map(self._estimate, rows)], [*map(self._upper, rows)]
                lines.append(Line(label, places, estimates, color, uppers, picked))
        along = self.words("along") or column_in_words(across, canvas.say)
        if log:  # which is linear between zero and the least other value
            least = min(filter(None, map(abs, values)), default=1)
            canvas.ax.set_xscale("symlog", linthresh=least, linscale=0.4)
            canvas.ax.minorticks_off()
            along = canvas.say("chart.log", name=along)
        elif len(values) > _MOST_TICKS:
            values = [*MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(first, last)]
        ticks = {at: value_in_words(across, at, canvas.say) for at in values if first <= at <= last}
        if self.table[across].has_nulls():
            ticks[apart] = value_in_words(across, None, canvas.say)
        draw_lines(canvas, lines, self.kind, along, self._level, ticks, apart)
        self._record([across], naming)

    @property
    def _rows(self) -> list[Row]:
        return self.table.rows(named=True)

    def _groups(self, columns: Sequence[str]) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self._rows:
            labels = (self._named_label(name, row) for name in columns)
            groups[", ".join(filter(None, labels))].append(row)
        return groups

    def _named_label(self, column: str, row: Row) -> str:
        if column == "draw" and column not in self.canvas.say.names:
            return self.canvas.say.draw(row[column])
        return ": ".join(filter(None, (self._name(column), self._label(column, row))))

    def _bare(self, column: str) -> bool:
        """Return whether its values say nothing without its name."""
        dtype = self.table.schema[column]
        return dtype.is_numeric() or dtype == pl.Boolean or column in (*SETTINGS, "run")

    def _name(self, column: str) -> str:
        return column_in_words(column, self.canvas.say) if self._bare(column) else ""

    def _label(self, column: str, row: Row) -> str:
        say, by = self.canvas.say, self.spec.by
        if column in ("a", "b") and "rules_a" in row:
            side = side_of(row, column, say, self._sides_need_rules).label
            return say("chart.against", b=side) if column == "b" else side
        label = label_of(row, column, say, by)
        if column == "policy" and row.get("cited") is True:
            return f"{label}*"
        is_kind = column == by[-1] and column in FACTS and self.spec.mark == "bars"
        if is_kind and "share" in row and self.measure != "share":
            share = say.figure(row, "share", "rate", interval=False)
            return say("chart.with_share", value=label, share=share)
        return label

    def _figure(self, row: Row) -> str:
        """Return a cell's figure. A range takes two lines."""
        figure = self.canvas.say.figure(row, self.measure, self.kind, interval=False)
        return self.canvas.wrapped(figure, 6 * self.canvas.font) if " " in figure else figure

    def _estimate(self, row: Row) -> Estimate:
        return Estimate.of(row, self.measure)

    def _value(self, row: Row) -> float:
        return row[self.measure] or 0

    def _upper(self, row: Row) -> float:
        """Return a row's value if its undecided deals went the other way."""
        upper = row.get(f"{self.measure}_upper")
        return self._value(row) if upper is None else upper

    def _color(self, row: Row) -> str:
        theme = self.canvas.theme
        if self._is_grey(row):
            return theme.muted
        if self.table[PICKED].any():  # where grey has a meaning, the rest must not be grey
            return (
                theme.accent if row[PICKED] else theme.ink if self.spec.stands_out else theme.muted
            )
        # Among cases, nothing would say that a colour stands for a player.
        if "policy" not in row or self.spec.by == ["case"]:
            return theme.gain
        return self.canvas.style.color(row["policy"])
