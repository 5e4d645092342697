"""Lines that are labelled at their ends and at their key points."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from klondike_stats.charts.canvas import Canvas, Point
from klondike_stats.charts.plane import AROUND, FROM_ITS_END, NUDGE, Label, Plane
from klondike_stats.charts.plot import Plot
from klondike_stats.charts.spec import ROW
from klondike_stats.questions.facts import GROUPINGS
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import column_in_words, value_in_words

_MOST_TICKS = 12  # and the most points that each get a dot
_END_LABELS = 0.36  # the most that they take of the width
# Of the plot's height: what looks like nothing, and how near lines may come in one colour.
_SPECK, _CLOSE = 0.02, 0.06


class Lines(Plot):
    intervals_key = "chart.bands"

    @cached_property
    def data_layout(self) -> tuple[Sequence[str], Sequence[str]]:
        *outer, across = self.by
        return [across], self.varying(outer) or outer[-1:]

    @cached_property
    def lines(self) -> dict[str, list[Row]]:
        groups = self.groups(self.data_layout[1])
        lines = {
            name: [r for r in rows if r[self.measure] is not None] for name, rows in groups.items()
        }
        return {name: rows for name, rows in lines.items() if rows}

    @cached_property
    def values(self) -> list[float]:
        """Those that it runs along, but for unlimited passes."""
        return sorted({row[self.by[-1]] for row in self.rows} - {None}) or [0]

    def place(self, value: float | None) -> float:
        """Return where a value lies on the axis. Unlimited passes stand past the highest limit."""
        if value is None:
            first, last = self.place(self.values[0]), self.place(self.values[-1])
            return last + max(0.5 if self.spec.log else 1.5, (last - first) / 6)
        if not (self.spec.log and value):
            return value
        least = min(filter(None, map(abs, self.values)))
        return math.copysign(0.4 + math.log10(abs(value) / least), value)

    def point(self, row: Row) -> Point:
        return self.place(row[self.by[-1]]), self.value(row)

    @cached_property
    def level(self) -> tuple[str, float] | None:
        """The label and the value of a cost that all rows are set against."""
        value, *others = {row.get(self.spec.level) for row in self.rows}
        if value is None or others:
            return None
        return f"{self.say.estimate(value, self.kind)}  {self.words('level')}", value

    def keys(self) -> Iterator[str]:
        yield from super().keys()
        if self.spec.log:
            yield self.say("chart.log")

    def along(self) -> str:
        return column_in_words(self.by[-1], self.say)

    def reach(self) -> list[float]:
        """Return all the values that must be in view."""
        ends = [end for row in self.rows for end in self.estimate(row)[1:] if end is not None]
        values = [*map(self.value, self.rows), *map(self.upper, self.rows)]
        return (
            values + (ends if self.shows_intervals else []) + [self.level[1] if self.level else 0]
        )

    def draw(self, canvas: Canvas) -> None:
        self.draw_lines(canvas)

    def draw_lines(self, canvas: Canvas) -> Plane:
        places, colors = [self.point(row)[0] for row in self.rows], self._colors()
        first, last = min(places), max(places)
        starts, ends = self._labels(colors, first)
        if self.level:
            ends.append((self.level[0], (last, self.level[1]), self.theme.loss))
        if min(map(self.value, self.rows)) < 0 < max(map(self.value, self.rows)):
            ends.append((self.say.estimate(0, self.kind), (last, 0), self.theme.muted))
        ends = [(_broken(canvas, text), at, color) for text, at, color in ends]
        ticks = self.ticks()
        left, right = (
            max(
                canvas.widest((text for text, _, _ in labels), "bold") + NUDGE * canvas.em,
                canvas.widest([ticks.get(place, "")]) / 2,
            )
            for labels, place in ((starts, first), (ends, last))
        )
        stacked = sum(canvas.tall(text) + 2 for text, _, _ in ends)
        plane = Plane(canvas, (first, last), self.reach(), (left, right), self.along(), stacked)
        for name, rows in self.lines.items():
            self._draw_line(canvas, name, rows, colors[name])
            plane.keep_clear(map(self.point, rows))
        if self.level:
            canvas.ax.hlines(self.level[1], first, last, self.theme.loss, linewidth=1.5)
            plane.keep_clear([(first, self.level[1]), (last, self.level[1])])
        plane.stack(starts, first, -1)
        # A line that ends early has its label there, if there is room.
        ends = [
            (text, at, color)
            for text, at, color in ends
            if at[0] == last or not plane.label(text, at, FROM_ITS_END, **canvas.look_of(color))
        ]
        plane.stack(ends, last, 1)
        self._label_key_points(canvas, plane, colors, first)
        plane.mark_places(ticks)
        return plane

    def _labels(self, colors: dict[str, str], first: float) -> tuple[list[Label], list[Label]]:
        """Return the labels at the start of the lines, and those at their ends."""
        starts, ends = dict[str, Label](), []
        for name, rows in self.lines.items():
            start, end, figure = rows[0], rows[-1], self.figure(rows[0])
            ends.append((f"{self.figure(end)}  {name}".strip(), self.point(end), colors[name]))
            is_flat = len({*map(self.figure, rows)}) == 1
            is_dull = is_flat or (
                abs(self.value(start)) < _SPECK * self._span
                and start[ROW] not in self.finding.quoted
            )
            if self.point(start)[0] == first and not is_dull:
                starts.setdefault(figure, (figure, self.point(start), colors[name]))
        return [*starts.values()], ends

    def key_rows(self, rows: list[Row]) -> list[Row]:
        """Return the rows of a line that the title quotes, or that are picked out of it."""
        picked = {row[ROW] for row in rows} & self.picked
        keys = self.finding.quoted | (picked if len(picked) < len(rows) else set())
        return [row for row in rows if row[ROW] in keys]

    def _label_key_points(
        self, canvas: Canvas, plane: Plane, colors: dict[str, str], first: float
    ) -> None:
        """Label them where there is room. On a short line that is alone, every point is one."""
        for name, rows in self.lines.items():
            keys = self.key_rows(rows)
            if not (keys or len(self.lines) > 1 or rows[_MOST_TICKS:]):
                keys = rows
            elif not (keys or len(self.lines) > 1) and self.by[-1] in GROUPINGS:
                keys = [row for row in rows if self.point(row)[0] in self.ticks()]
            for row in (row for row in keys if row is not rows[-1] and self.point(row)[0] != first):
                canvas.dot(self.point(row), colors[name], 0.45)
                place, value = self.point(row)
                gaps = [np.interp(place, *curve) - value for curve in self._curves.values()]
                up = -1 if any(0 < gap < 3 * _CLOSE * self._span for gap in gaps) else 1
                ways, look = [(x, y * up) for x, y in AROUND], canvas.look_of(colors[name])
                plane.label(self.figure(row), self.point(row), ways, **look)

    def _draw_line(self, canvas: Canvas, name: str, rows: list[Row], color: str) -> None:
        places, values = self._curves[name]
        if self.shows_intervals:
            bounds = np.array([self.estimate(row)[1:] for row in rows], float).T
            canvas.ax.fill_between(places, *bounds, color=color, alpha=0.18, linewidth=0)
        if any(map(self.is_range, rows)):
            canvas.ax.fill_between(places, values, [*map(self.upper, rows)], **canvas.hatching)
        plot = partial(canvas.ax.plot, color=color, label=name, clip_on=False, marker="o")
        if self.is_ceiling(rows[0]) and rows[1:]:
            plot(places, values, linewidth=canvas.em / 8, linestyle=(0, (3, 2.5)), markersize=0)
            return
        plot = partial(plot, linewidth=canvas.em / 5.5, markersize=canvas.em * 0.45)
        plot = partial(plot, zorder=2 + (color == self.theme.accent))
        # Dots lead to unlimited passes, since what lies between was not played.
        joined = len(rows) - (rows[-1][self.by[-1]] is None)
        plot(places[:joined], values[:joined], markevery=[0, -1] if rows[_MOST_TICKS:] else None)
        if joined < len(rows):
            plot(places[-2:], values[-2:], linestyle=(0, (1, 1.2)))

    def _colors(self) -> dict[str, str]:
        """Return as few colours as tell the lines apart: only those that meet need to differ."""
        theme, colors = self.theme, dict[str, str]()

        def is_picked(name: str) -> bool:
            return not self.picked or any(row[ROW] in self.picked for row in self.lines[name])

        for name in sorted(self.lines, key=is_picked, reverse=True):
            rows = self.lines[name]
            met = [colors[other] for other in colors if self._meet(name, other)]
            free = (theme.accent, theme.faint) if is_picked(name) else (theme.faint, theme.muted)
            usual = min((*free, *theme.others), key=met.count)
            is_backdrop = self.is_ceiling(rows[0]) and rows[0][ROW] not in self.picked
            colors[name] = self.own_color(rows[0]) or (theme.muted if is_backdrop else usual)
        return colors

    def _meet(self, one: str, other: str) -> bool:
        """Return whether two lines cross, or come together. A common start confuses nobody."""
        places, values = self._curves[one]
        gaps = (np.interp(places, *self._curves[other]) - values) / self._span
        sides = np.trim_zeros(np.sign(gaps) * (abs(gaps) > _CLOSE), "f")
        # The more labels there are, the further they may be pushed from the ends of their lines.
        ends_near = abs(gaps[-1]) < _CLOSE * min(4, len(self.lines) - 1)
        return len(set(sides)) != 1 or bool(ends_near or min(-gaps.min(), gaps.max()) > _SPECK)

    @cached_property
    def _curves(self) -> dict[str, NDArray[np.float64]]:
        """The places and the values of each line."""
        return {name: np.array([*map(self.point, rows)]).T for name, rows in self.lines.items()}

    @cached_property
    def _span(self) -> float:
        return max(reach := self.reach()) - min(reach) or 1

    def ticks(self) -> dict[float, str]:
        """Return the labels of the axis by their places, those that matter most first."""
        across, values = self.by[-1], self.values
        keys = [row[across] for rows in self.lines.values() for row in self.key_rows(rows)]
        others = values[::-1]
        if len(values) > _MOST_TICKS and not self.spec.log:
            is_whole = all(float(value).is_integer() for value in values)
            rounds = MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_whole)
            others = [
                at
                for at in rounds.tick_values(values[0], values[-1])
                if values[0] < at < values[-1]
            ]
        ends = self.rows[-1][across], self.rows[0][across]
        return {
            self.place(at): value_in_words(across, at, self.say) for at in (*ends, *keys, *others)
        }


def _broken(canvas: Canvas, text: str) -> str:
    """Return the label of a line's end, with its figure above its name if it is too long."""
    room = canvas.width * _END_LABELS
    parts = text.split("  ", 1) if canvas.widest([text], "bold") > room else [text]
    return "\n".join(canvas.wrapped(part, room, "bold") for part in parts)
