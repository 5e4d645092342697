"""The labels of a chart whose marks stand in rows. Its vertical axis counts points from the top."""

from collections.abc import Mapping, Sequence
from typing import Any

from klondike_stats.charts.canvas import Canvas

_LEAST_LABELS, _MOST_LABELS = 0.2, 0.42  # that they may take of the width
# In font sizes: from one row to the next, between bands, and from a label to its row.
_LEAST_PITCH, _MOST_PITCH, _APART, _GAP = 1.7, 3.2, 1.9, 1.5
_UNDER = 0.3  # under a heading


class Rows:
    """Labels stand beside their rows, or above them if they are long or the marks need room."""

    def __init__(self, canvas: Canvas, labels: Sequence[str], needed: float) -> None:
        self._canvas = canvas
        em, width = canvas.em, canvas.width
        room = min(max(width - needed - _GAP * em, width * _LEAST_LABELS), width * _MOST_LABELS)
        self._beside = {text: canvas.wrapped(text, room) for text in labels}
        indent = canvas.widest(self._beside.values()) + _GAP * em
        # No label should take three lines, or break within a word.
        self.are_above = any(
            lines.count("\n") > 1 or lines.split() != text.split()
            for text, lines in self._beside.items()
        )
        self.indent = 0.0 if self.are_above else indent
        self.width = canvas.width - self.indent  # that is left for the marks
        self.pitch = 0.0
        self.tops: list[float] = []  # of the bands, under their headings
        self.middles: dict[tuple[int, str], float] = {}  # of the rows, by band and label

    def place(
        self, bands: Mapping[str, Sequence[str]], tall: float = 0, reserved: float = 0
    ) -> None:
        """Write each band's heading and labels, with the rows spread over the canvas's height.

        A row is at least as `tall` as given, and the height `reserved` is kept for an axis.
        """
        canvas, em = self._canvas, self._canvas.em
        headings = [self._across(heading, "bold") for heading in bands]
        rows = [label for labels in bands.values() for label in labels]
        above = {label: self._across(label, "normal") if self.are_above else "" for label in rows}
        texts = [*filter(None, (*headings, *(above[label] for label in rows)))]
        fixed = sum(canvas.tall(text) + _UNDER * em for text in texts) + reserved
        fixed += em * _APART * (len(bands) - 1) + (lead := 0.5 * em * self.are_above) * len(rows)
        beside = [] if self.are_above else [self._beside[label] for label in rows]
        least = max(_LEAST_PITCH * em, tall, *(canvas.tall(text) + em / 4 for text in beside))
        self.pitch = max(least, min(_MOST_PITCH * em, (canvas.height - fixed) / len(rows)))
        depth = -_APART * em
        for index, (heading, labels) in enumerate(zip(headings, bands.values(), strict=True)):
            depth = self._write(heading, depth + _APART * em, fontweight="bold")
            self.tops.append(depth)
            for label in labels:
                depth = self._write(above[label], depth + lead) + self.pitch
                self.middles[index, label] = depth - self.pitch / 2
        canvas.ticks("y", [*self.middles.values()][: len(beside)], beside, ha="left", va="center")
        canvas.ax.tick_params(axis="y", pad=self.indent)
        canvas.ax.set_ylim(depth, 0)
        canvas.height = depth + reserved

    def _across(self, text: str, weight: str) -> str:
        return self._canvas.wrapped(text, self._canvas.width, weight) or text

    def _write(self, text: str, top: float, **look: Any) -> float:
        """Write a text at the far left, and return the depth under it."""
        if not text:
            return top
        bottom = top + self._canvas.tall(text) + _UNDER * self._canvas.em
        look |= {"xycoords": ("axes fraction", "data"), "va": "top"}
        self._canvas.write(text.strip(), (0, top), (-self.indent, 0), **look)
        return bottom
