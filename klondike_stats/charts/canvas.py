"""What every chart draws with. Lengths are in points."""

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties

from klondike_stats.charts.colors import BOLD_TEXT, legible
from klondike_stats.charts.fonts import LEADING, height_of, width_of, wrap
from klondike_stats.charts.style import Style

Point = tuple[float, float]


class Canvas:
    """The axes and the lettering of one chart.

    `width` and `height` are the room that the plot has, with its labels. A drawing changes
    `height` to what it takes. `em` is the size of the letters.
    """

    def __init__(self, ax: Axes, style: Style, em: float) -> None:
        self.ax, self.theme, self.em, self._families = ax, style.tones, em, style.families
        self.width: float = ax.bbox.width * 72 / ax.figure.dpi
        self.height: float = ax.bbox.height * 72 / ax.figure.dpi
        ax.set(facecolor=self.theme.paper, xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0, pad=em / 3)

    def lettering(self, **changes: Any) -> dict[str, Any]:
        """Return text settings. Two dollar signs must not start a formula."""
        usual = {"parse_math": False, "fontsize": self.em, "color": self.theme.ink}
        return usual | {"fontfamily": self._families, "linespacing": LEADING} | changes

    def look_of(self, color: str) -> dict[str, Any]:
        """Return settings for the figure of a mark: bold and in its colour, unless that is pale."""
        if color in (self.theme.muted, self.theme.grid):
            return {"fontweight": "normal", "color": self.theme.faint}
        return {"fontweight": "bold", "color": legible(color, self.theme.paper, BOLD_TEXT)}

    def write(self, text: str, at: Point, nudge: Point = (0, 0), **changes: Any) -> None:
        usual = {"va": "center", "annotation_clip": False, "textcoords": "offset points"}
        self.ax.annotate(text, at, nudge, **self.lettering(**usual | changes))

    def dot(self, at: Point, color: str, size: float) -> None:
        """Draw a dot over all else. Its size is in font sizes."""
        self.ax.plot(*at, "o", color=color, markersize=size * self.em, clip_on=False, zorder=4)

    def wrapped(self, text: str, width: float, weight: str = "normal") -> str:
        return wrap(text, self._typeface(weight), width)

    def widest(self, texts: Iterable[str], weight: str = "normal") -> float:
        return width_of("\n".join(texts), self._typeface(weight))

    def tall(self, text: str) -> float:
        return height_of(text, self._typeface())

    def _typeface(self, weight: str = "normal") -> FontProperties:
        return FontProperties(family=self._families, size=self.em, weight=weight)

    def ticks(
        self, axis: str, places: Sequence[float], labels: Sequence[str], **changes: Any
    ) -> None:
        set_ticks = self.ax.set_xticks if axis == "x" else self.ax.set_yticks
        set_ticks(places, labels, **self.lettering(**changes))

    def name_axis(self, text: str, width: float) -> float:
        """Say what runs from left to right, and return the height that this takes."""
        text = self.wrapped(text, width)
        self.ax.set_xlabel(text, labelpad=self.em / 4, **self.lettering(color=self.theme.faint))
        return self.tall(text) + self.em / 4 if text else 0

    @property
    def hatching(self) -> dict[str, Any]:
        """The look of what undecided deals may add."""
        theme = self.theme
        return {
            "facecolor": theme.paper,
            "edgecolor": theme.muted,
            "hatch": "/////",
            "linewidth": 0,
        }
