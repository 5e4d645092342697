"""Grids with a figure or a verdict in each cell."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.colors import TEXT, contrast, legible, mixed
from klondike_stats.charts.plot import Plot
from klondike_stats.charts.rows import Rows
from klondike_stats.charts.spec import ROW
from klondike_stats.stats.intervals import Row

_MOST_COLUMNS = 6  # before the grid is turned, if it has fewer rows
_PALEST, _DEEPEST = 0.06, 0.62  # of a cell's shade, so that one ink serves all cells


class Heat(Plot):
    @cached_property
    def data_layout(self) -> tuple[Sequence[str], Sequence[str]]:
        *outer, down, across = self.by
        high, broad = (self.shown.table[name].n_unique() for name in (down, across))
        return (
            ([*outer, across], [down])
            if broad > max(high, _MOST_COLUMNS)
            else ([*outer, down], [across])
        )

    def draw(self, canvas: Canvas) -> None:
        (*outer, down), across = self.data_layout
        groups, em = self.groups(outer), canvas.em
        heads = [*dict.fromkeys(map(self._head, self._sorted(self.rows, across[-1])))]
        texts = {row[ROW]: self._text(canvas, row) for row in self.rows}
        words = [word for head in heads for word in re.split(r" (?!\d\b)", head)]  # "Draw 3" is one
        needed = [canvas.widest(each) + 0.7 * em for each in (texts.values(), words)]
        labels = {row[ROW]: self.named_label(down, row) for row in self.rows}
        rows = Rows(canvas, [*labels.values()], max(needed) * len(heads))
        # The text shrinks where the cells are narrow.
        in_cells, in_heads = (min(1, rows.width / len(heads) / each) for each in needed)
        bands = {
            heading: [*dict.fromkeys(labels[row[ROW]] for row in self._sorted(own, down))]
            for heading, own in groups.items()
        }
        tall = max(map(canvas.tall, texts.values())) + 0.8 * em
        rows.place(bands, tall, self._write_heads(canvas, heads, rows.width, in_heads))
        boxes, colors = [], []
        for band, own in enumerate(groups.values()):
            for row in own:
                left, middle = heads.index(self._head(row)), rows.middles[band, labels[row[ROW]]]
                boxes.append(Rectangle((left, middle - rows.pitch / 2), 1, rows.pitch))
                colors.append(self.color(row))
                self._write_cell(canvas, row, boxes[-1], texts[row[ROW]], em * in_cells)
        cells = PatchCollection(boxes, facecolor=colors, edgecolor=self.theme.paper, linewidth=2)
        canvas.ax.add_collection(cells)
        canvas.ax.set_xlim(0, len(heads))

    def _write_heads(self, canvas: Canvas, heads: list[str], width: float, scale: float) -> float:
        """Write the heads of the columns, and return the height that they take."""
        room = width / len(heads) / scale - 0.6 * canvas.em
        texts = [canvas.wrapped(head, room) for head in heads]
        canvas.ax.xaxis.tick_top()
        canvas.ax.xaxis.set_label_position("top")
        canvas.ticks("x", [n + 0.5 for n in range(len(heads))], texts, fontsize=canvas.em * scale)
        *others, across = self.data_layout[1]
        axis = canvas.name_axis("" if others else self.name(across), width)
        return max(map(canvas.tall, texts)) * scale + canvas.em / 3 + axis

    def _write_cell(self, canvas: Canvas, row: Row, box: Rectangle, text: str, size: float) -> None:
        theme, shade = self.theme, self.color(row)
        ink = max(theme.ink, theme.paper, key=lambda each: contrast(each, shade))
        x, y = box.get_center()
        canvas.write(text, (x, y), ha="center", color=legible(ink, shade, TEXT), fontsize=size)
        if row[ROW] in self.picked and len(self.picked) < len(self.rows):
            outline = Rectangle(box.get_xy(), 1, box.get_height(), fill=False, clip_on=False)
            canvas.ax.add_patch(outline).set(edgecolor=theme.ink, linewidth=2, zorder=2)

    def _sorted(self, rows: list[Row], column: str) -> list[Row]:
        if not self.name(column):
            return rows
        return sorted(rows, key=lambda row: (row[column] is None, row[column]))

    def _head(self, row: Row) -> str:
        *others, across = self.data_layout[1]
        return self.heading([*others, across], row) if others else self.label(across, row)

    def _text(self, canvas: Canvas, row: Row) -> str:
        """Return a cell's figure. One of several words takes two lines."""
        figure = self.figure(row)
        return canvas.wrapped(figure, 4.5 * canvas.em) if " " in figure else figure

    @cached_property
    def _most(self) -> float:
        return max((abs(self.value(r)) for r in self.rows if not self.is_rare(r)), default=0) or 1

    def color(self, row: Row) -> str:
        theme, value = self.theme, self.value(row)
        depth = _PALEST + (_DEEPEST - _PALEST) * abs(value) / self._most
        tint = theme.loss if value < 0 else theme.accent
        return theme.grid if self.is_rare(row) else mixed(theme.paper, tint, depth)


class Verdicts(Heat):
    """The verdicts on pairs, with a column for each group."""

    @cached_property
    def data_layout(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.by[-1:], self.by[:-1]

    @cached_property
    def margin(self) -> float:
        return 0

    def keys(self) -> Iterator[str]:
        if any(row["already"] for row in self.rows):
            yield self.say("chart.tips.already")

    def figure(self, row: Row) -> str:
        return self.say(f"chart.verdict.{row['verdict']}") + ("*" if row["already"] else "")

    def color(self, row: Row) -> str:
        theme = self.theme
        return {"better": theme.accent, "worse": theme.loss}.get(row["verdict"], theme.grid)
