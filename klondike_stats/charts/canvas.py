"""What every chart draws with."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import MaxNLocator

from klondike_stats.charts.colors import BOLD_TEXT, legible
from klondike_stats.charts.fonts import LEADING, width_of, wrap
from klondike_stats.charts.style import SIZES, Size, Style
from klondike_stats.errors import InputError
from klondike_stats.questions.claims import as_typed
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import label_of
from klondike_stats.texts.language import Language

PICKED = "is highlighted"  # the column that `Canvas.pick` adds


class NoRowsLeftError(InputError):
    """All of a chart's rows were left out, by the names in `met`."""

    def __init__(self, message: str, met: Collection[str] = ()) -> None:
        super().__init__(message)
        self.met = met


@dataclass
class Canvas:
    """The axes, words and style of one chart, and what it learns while it draws.

    `width` and `height` are the points that the plot has, with its labels. A drawing changes
    `height` to what it needs.
    """

    ax: Axes
    say: Language
    style: Style
    confidence: float = 0.95
    size: Size = SIZES["article"]
    readings: list[str] = field(default_factory=list)  # what it shows, for the alt text
    notes: list[str] = field(default_factory=list)  # how to read it, for the subtitle
    columns: list[str] = field(default_factory=list)  # those that it shows
    data: list[Row] = field(default_factory=list)  # what it plots, for the data file
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)  # those that are not left out
    hidden: set[str] = field(default_factory=set)  # the labels of those that are
    met: set[str] = field(default_factory=set)  # the style's names that it has rows for

    def __post_init__(self) -> None:
        self.theme, self.font = self.style.tones, self.size.font
        self.width: float = self.ax.bbox.width * 72 / self.ax.figure.dpi
        self.height: float = self.ax.bbox.height * 72 / self.ax.figure.dpi
        self.ax.set_facecolor(self.theme.paper)
        self.ax.spines[:].set_visible(False)
        self.ax.tick_params(length=0, labelsize=self.font, labelcolor=self.theme.faint)
        self.ax.tick_params(labelfontfamily=self.style.families)
        self.ax.set_axisbelow(True)

    def pick(
        self, table: pl.DataFrame, columns: Sequence[str], label: Callable[[str, Row], str]
    ) -> pl.DataFrame:
        """Return the rows that the style keeps, with `PICKED` true in those that it highlights."""
        columns = [name for name in columns if name in table.columns]

        def is_named(row: Row, names: Sequence[str]) -> bool:
            """A row answers to its labels, to its values, and to `column=value`."""
            own = set[str]()
            for name in columns if names else ():
                value = as_typed(name, row.get(f"policy_{name}", row[name]))
                own |= {value, f"{name}={value}", label(name, row), label_of(row, name, self.say)}
            self.met.update(found := [name for name in names if plain(name) in map(plain, own)])
            return bool(found)

        def labels(rows: pl.DataFrame) -> set[str]:
            return {plain(label(name, row)) for row in rows.rows(named=True) for name in columns}

        gone = pl.Series([is_named(row, self.style.hide) for row in table.iter_rows(named=True)])
        if (kept := table.filter(~gone)).is_empty():
            raise NoRowsLeftError("--hide leaves no row of the chart. Hide fewer.", self.met)
        self.hidden = labels(table.filter(gone)) - labels(kept) if gone.any() else set()
        picked = [is_named(row, self.style.highlight) for row in kept.iter_rows(named=True)]
        self.rows = kept.with_columns(pl.Series(PICKED, picked))
        return self.rows

    def note(self, key: str, **values: object) -> None:
        text = self.say(key, confidence=self.confidence, **values)
        self.notes.append(text[:-1] if text.endswith("..") else text)  # after an abbreviation

    def lettering(self, **changes: Any) -> dict[str, Any]:
        """Return text settings. Two dollar signs must not start a formula."""
        usual = {"parse_math": False, "fontsize": self.font, "color": self.theme.ink}
        return usual | {"fontfamily": self.style.families} | changes

    def bold(self, color: str) -> dict[str, Any]:
        """Return settings for a label in the colour of its mark, as nearly as stays legible."""
        return {"fontweight": "bold", "color": legible(color, self.theme.paper, BOLD_TEXT)}

    def write(
        self,
        text: str,
        at: tuple[float, float],
        nudge: tuple[float, float] = (0, 0),
        **changes: Any,
    ) -> None:
        usual = {"va": "center", "annotation_clip": False, "textcoords": "offset points"}
        self.ax.annotate(text, at, nudge, **self.lettering(**usual | changes))

    def wrapped(self, text: str, width: float, weight: str = "normal") -> str:
        return wrap(text, self.typeface(weight), width)

    def widest(self, texts: Sequence[str], weight: str = "normal") -> float:
        return width_of("\n".join(texts), self.typeface(weight))

    def typeface(self, weight: str = "normal") -> FontProperties:
        return FontProperties(family=self.style.families, size=self.font, weight=weight)

    def value_axis(self, axis: str, low: float, high: float, kind: str, bins: int = 5) -> None:
        """Scale and label an axis of rates, points, money or plain numbers, with a light grid."""
        steps = MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high)
        slack = (high - low) * 1e-9
        last = min(high, 1) if kind == "rate" else high
        ticks = [float(tick) for tick in steps if low - slack <= tick <= last + slack]
        self.ticks(axis, ticks, [self.say.estimate(tick, kind) for tick in ticks])
        (self.ax.set_xlim if axis == "x" else self.ax.set_ylim)(low, high)
        (self.ax.xaxis if axis == "x" else self.ax.yaxis).grid(True, color=self.theme.grid)

    def ticks(
        self, axis: str, places: Sequence[float], labels: Sequence[str], **changes: Any
    ) -> None:
        options = self.lettering(**{"color": self.theme.faint} | changes)
        (self.ax.set_xticks if axis == "x" else self.ax.set_yticks)(places, labels, **options)

    def name_axis(self, text: str, width: float) -> float:
        """Say what runs from left to right, and return the height that this takes."""
        text = self.wrapped(text, width)
        self.ax.set_xlabel(text, **self.lettering(color=self.theme.faint))
        return self.font * (LEADING * len(text.splitlines()) + 0.4) if text else 0


def plain(name: str) -> str:
    """Return a name in the form in which names are compared."""
    return " ".join(name.casefold().rstrip("*").split())
