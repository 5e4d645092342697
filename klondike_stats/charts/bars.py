"""Bars and dots with their figures, in groups that stand side by side where they fit."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import ceil

import numpy as np

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.plot import Plot
from klondike_stats.charts.rows import Rows
from klondike_stats.questions.facts import GROUPINGS
from klondike_stats.stats.intervals import Row

_Reach = tuple[float, float, float]  # a value, and the points needed to its left and its right
_NUDGE, _GUTTER, _LEAST_BAR = 0.5, 1.0, 5.0  # in font sizes
_THICKNESS = 0.7  # of the pitch


class Bars(Plot):
    intervals_key = "chart.whiskers"

    @cached_property
    def panels(self) -> dict[str, list[Row]]:
        """The rows under each heading, which also says what the bare numbers under it are."""
        groups, last = self.groups(self.by[:-1]), self.by[-1]
        if last in ("policy", "case", "a"):
            # Towards a ceiling, the bars make a ladder.
            rising = any(row.get("policy") == "solver" or "is_you" in row for row in self.all_rows)
            for rows in groups.values():
                rows.sort(
                    key=lambda row: (self.is_ceiling(row), self.value(row)), reverse=not rising
                )
        name = "" if last == "draw" else self.name(last)
        return {" · ".join(filter(None, (group, name))): rows for group, rows in groups.items()}

    @cached_property
    def is_grid(self) -> bool:
        """Whether the groups mostly have the same rows."""
        labels = {self._row_label(row) for row in self.rows}
        return len(labels) < len(self.rows) and len(labels) * len(self.panels) < 2 * len(self.rows)

    @property
    def data_layout(self) -> tuple[Sequence[str], Sequence[str]]:
        return super().data_layout if self.is_grid else (self.by, ())

    def draw(self, canvas: Canvas) -> None:
        em = canvas.em
        figures = canvas.widest(map(self.figure, self.rows), "bold") + _NUDGE * em
        rows = Rows(canvas, [*map(self._row_label, self.rows)], figures + _LEAST_BAR * em)
        bands = self._bands(canvas, rows, figures)
        across = len(bands[0])
        width = (rows.width + _GUTTER * em) / across - _GUTTER * em
        # Panels have their headings over their bars, on a line that blanks keep free.
        headings = (band[0] if across == 1 else "\xa0" * n for n, band in enumerate(bands, 1))
        rows.place(dict(zip(headings, map(self._labels_of, bands), strict=True)))
        # A loss has its figure on its left, unless figures on both sides would squeeze the bars.
        is_roomy = 2 * figures < 0.65 * width
        reaches = [reach for row in self.rows for reach in self._reaches(canvas, row, is_roomy)]
        low, high = _limits(reaches, width)
        stride = (high - low) * (1 + _GUTTER * em / width)
        canvas.ax.set_xlim(low, high + (across - 1) * stride)
        for index, band in enumerate(bands):
            for column, heading in enumerate(band):
                zero = column * stride
                if across > 1:
                    at = zero + low, rows.tops[index]
                    canvas.write(heading, at, (0, 0.2 * em), va="bottom", fontweight="bold")
                self._draw_panel(canvas, rows, index, self.panels[heading], zero, is_roomy)

    def _bands(self, canvas: Canvas, rows: Rows, figures: float) -> list[list[str]]:
        """Return the headings of the panels, with those that stand side by side together."""
        headings, em = [*self.panels], canvas.em
        needed = max(canvas.widest(headings, "bold"), figures + _LEAST_BAR * em)
        fit = int((rows.width + _GUTTER * em) / (needed + _GUTTER * em))
        # Gains and losses are compared best along one line of zero.
        may_part = self.is_grid and not rows.are_above and min(map(self.value, self.rows)) >= 0
        count = ceil(len(headings) / (max(1, fit) if may_part else 1))
        across = ceil(len(headings) / count)
        return [headings[first : first + across] for first in range(0, len(headings), across)]

    def _labels_of(self, band: list[str]) -> list[str]:
        """Return the labels of a band's rows, in the order of its fullest panel."""
        panels = sorted(map(self.panels.__getitem__, band), key=len, reverse=True)
        return [*dict.fromkeys(self._row_label(row) for rows in panels for row in rows)]

    def _draw_panel(
        self, canvas: Canvas, rows: Rows, band: int, own: list[Row], zero: float, is_roomy: bool
    ) -> None:
        middles = [rows.middles[band, self._row_label(row)] for row in own]
        for row, middle in zip(own, middles, strict=True):
            if row[self.measure] is not None:
                self._draw_mark(canvas, row, zero, middle, _THICKNESS * rows.pitch)
            (least, most), look = self.ends(row), canvas.look_of(self.color(row))
            if is_roomy and self._is_loss(row):
                at, look = (zero + least, middle), look | {"ha": "right"}
                canvas.write(self.figure(row), at, (-_NUDGE * canvas.em, 0), **look)
            else:
                canvas.write(
                    self.figure(row), (zero + most, middle), (_NUDGE * canvas.em, 0), **look
                )
        if self._has_zero_line:
            tops = np.array(middles) - rows.pitch / 2
            canvas.ax.vlines([zero] * len(own), tops, tops + rows.pitch, self.theme.ink, lw=0.9)

    def _draw_mark(
        self, canvas: Canvas, row: Row, zero: float, middle: float, thick: float
    ) -> None:
        (value, low, high), upper = self.estimate(row), self.upper(row)
        self._draw_value(canvas, row, zero, middle, thick)
        if self.is_range(row):
            canvas.ax.barh(middle, upper - value, thick, left=zero + value, **canvas.hatching)
        if self.shows_intervals and low is not None and high is not None:
            canvas.ax.hlines(middle, zero + low, zero + high, self.theme.ink, lw=1.1, zorder=3)

    def _draw_value(
        self, canvas: Canvas, row: Row, zero: float, middle: float, thick: float
    ) -> None:
        proved = min(0, self.upper(row)) if self.value(row) < 0 else self.value(row)
        canvas.ax.barh(middle, proved, thick, left=zero, color=self.color(row), linewidth=0)

    @cached_property
    def _has_zero_line(self) -> bool:
        return any(self.ends(row)[0] < 0 for row in self.rows)

    def _is_loss(self, row: Row) -> bool:
        return self.value(row) < 0 and self.upper(row) <= 0

    def _reaches(self, canvas: Canvas, row: Row, is_roomy: bool) -> Iterator[_Reach]:
        room = canvas.widest([self.figure(row)], "bold") + _NUDGE * canvas.em
        on_left, (least, most) = is_roomy and self._is_loss(row), self.ends(row)
        yield from ((least, room if on_left else 0, 0), (most, 0, 0 if on_left else room))

    def _row_label(self, row: Row) -> str:
        """Return a row's label. That of a kind of deal says how common it is."""
        last = self.by[-1]
        label = self.named_label(last, row) if last == "draw" else self.label(last, row)
        if last not in GROUPINGS or "share" not in row or self.measure == "share":
            return label
        share = self.say.figure(row, "share", "rate", interval=False)
        return self.say("chart.with_share", value=label, share=share)


class Dots(Bars):
    """Dots, always with their intervals."""

    @cached_property
    def shows_intervals(self) -> bool:
        return self.margin > 0

    def keys(self) -> Iterator[str]:
        yield from super().keys()
        if self.spec.stands_out and not all(row.get(self.spec.stands_out) for row in self.rows):
            yield self.words("grey")

    def _draw_value(
        self, canvas: Canvas, row: Row, zero: float, middle: float, thick: float
    ) -> None:
        canvas.ax.hlines(middle, zero, zero + self.value(row), self.theme.grid, zorder=0)
        canvas.dot((zero + self.value(row), middle), self.color(row), 0.7)


def _limits(reaches: Sequence[_Reach], width: float) -> tuple[float, float]:
    """Return the ends of the shortest axis that has room for all that stands beside its values."""
    values, lefts, rights = np.array(reaches).T
    free = np.maximum(width - rights[:, None] - lefts, 0.15 * width)
    per_point = ((values[:, None] - values) / free).max() or 0.01 / width
    low = (values - lefts * per_point).min()
    return low, max((values + rights * per_point).max(), low + width * per_point)
