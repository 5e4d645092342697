"""A plot with a number along the bottom, whose labels keep clear of each other and the marks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from klondike_stats.charts.canvas import Canvas, Point

Label = tuple[str, Point, str]  # a text, what it is about, and that mark's colour
NUDGE = 0.65  # from a mark to its label, in font sizes
_LEAST_HEIGHT = 7  # in font sizes
# The ways in which a label may lie from its point, across and up.
ABOVE, LEFT, RIGHT = (0, 1), (-1, 0), (1, 0)
AROUND = (ABOVE, (-1, 1), (1, 1), RIGHT, (1, -1), (0, -1), (-1, -1), LEFT)
FROM_ITS_END = (RIGHT, (1, 1), (1, -1))
_ALIGNED = {-1: ("right", "top"), 0: ("center", "center"), 1: ("left", "bottom")}


class Plane:
    """Scales a canvas's axes to hold the values, with room in points to their left and right."""

    def __init__(
        self,
        canvas: Canvas,
        across: Point,
        values: Iterable[float],
        room: Point,
        name: str,
        least_height: float = 0,
    ) -> None:
        self._canvas, em = canvas, canvas.em
        first, last = across if across[0] < across[1] else (across[0] - 1, across[1] + 1)
        self.span = max(canvas.width - sum(room), canvas.width / 4)  # that the values take
        self._x_scale = (last - first) / self.span
        self._left = first - room[0] * self._x_scale
        middle = room[0] + self.span / 2
        axis = canvas.name_axis(name, 2 * min(middle, canvas.width - middle))
        axis += canvas.tall("0") + em / 3
        canvas.ax.xaxis.label.set_x(middle / canvas.width)
        self.height = max(canvas.height - axis, _LEAST_HEIGHT * em, least_height)
        canvas.height = self.height + axis
        low, high = min(values := [0, *values]), max(values)
        below = em if low else 0
        self._y_scale = (high - low or 0.01) / (self.height - canvas.tall("0") - em / 2 - below)
        self._bottom = low - below * self._y_scale
        canvas.ax.set_xlim(self._left, self._left + canvas.width * self._x_scale)
        canvas.ax.set_ylim(self._bottom, self._bottom + self.height * self._y_scale)
        canvas.ax.hlines(0, first, last, canvas.theme.faint, linewidth=0.8, clip_on=False)
        self._taken: list[Path] = []
        self.keep_clear([(first, 0), (last, 0)])

    def points(self, at: Point) -> Point:
        """Return where values lie, in points from the bottom left."""
        return (at[0] - self._left) / self._x_scale, (at[1] - self._bottom) / self._y_scale

    def keep_clear(self, line: Iterable[Point]) -> None:
        self._taken.append(Path([self.points(at) for at in line]))

    def label(self, text: str, at: Point, ways: Sequence[tuple[int, int]], **look: Any) -> bool:
        """Write a label in the first of these ways that is free, and return whether one was."""
        canvas = self._canvas
        size = np.array([canvas.widest([text], look["fontweight"]), canvas.tall(text)])
        whole = Bbox.from_bounds(-1, -1, canvas.width + 2, self.height + 2)
        for way in ways:
            nudge = np.array(way) * canvas.em * NUDGE * (0.6 if way[1] else 1)
            corner = self.points(at) + nudge + (np.array(way) - 1) / 2 * size
            box = Bbox([corner, corner + size])
            if whole.count_contains(box.get_points()) == 2 and self._is_free(box):
                look |= {"ha": _ALIGNED[way[0]][0], "va": _ALIGNED[way[1]][1]}
                canvas.write(text, at, (nudge[0], nudge[1]), **look)
                self._take(box)
                return True
        return False

    def _is_free(self, box: Bbox) -> bool:
        return not any(
            path.intersects_bbox(box.padded(2, 2.5), filled=False) for path in self._taken
        )

    def _take(self, box: Bbox) -> None:
        self._taken.append(Path(box.corners()[[0, 1, 3, 2, 0, 3]]))

    def stack(self, labels: Sequence[Label], edge: float, side: int) -> None:
        """Write labels in the margin to one `side` of the `edge`.

        Those that would overlap are pushed apart. On the right, threads then lead to their points.
        """
        canvas, labels = self._canvas, sorted(labels, key=lambda label: label[1][1])
        heights = [canvas.tall(text) + 2 for text, _, _ in labels]
        middles, free = [], 0.0
        for (_, at, _), height in zip(labels, heights, strict=True):
            middles.append(max(self.points(at)[1], free + height / 2))
            free = middles[-1] + height / 2
        free, margin = self.height, self.points((edge, 0))[0]
        for (text, at, color), middle, height in reversed(
            [*zip(labels, middles, heights, strict=True)]
        ):
            middle = min(middle, free - height / 2)
            free, (x, y), look = middle - height / 2, self.points(at), canvas.look_of(color)
            nudge = margin - x + side * NUDGE * canvas.em, middle - y
            if side > 0 and (x < margin or abs(nudge[1]) > 0.7 * canvas.em):
                thread = {"arrowstyle": "-", "color": canvas.theme.muted, "linewidth": 0.8}
                look["arrowprops"] = thread | {"relpos": (0, 0.5), "patchA": None, "shrinkB": 3}
            canvas.write(text, at, nudge, ha=_ALIGNED[side][0], **look)
            near, width = x + nudge[0], canvas.widest([text], look["fontweight"])
            self._take(Bbox([[near, free], [near + side * width, free + height]]))

    def mark_places(self, ticks: Mapping[float, str]) -> None:
        """Label the horizontal axis. Of two labels that would touch, the earlier one stays."""
        canvas, kept = self._canvas, dict[float, Point]()
        for place, text in ticks.items():
            middle, half = self.points((place, 0))[0], canvas.widest([text]) / 2 + canvas.em / 4
            if all(middle + half < left or middle - half > right for left, right in kept.values()):
                kept[place] = middle - half, middle + half
        canvas.ticks("x", sorted(kept), [ticks[place] for place in sorted(kept)])
