"""What every chart draws with, and the decorator that makes a public chart of a drawing."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from klondike_stats.analysis.summary import summarize
from klondike_stats.charts.style import SIZES, THEMES, Style
from klondike_stats.errors import InputError
from klondike_stats.texts.language import Language, language
from klondike_stats.texts.players import Name, name_of


@dataclass
class Pen:
    """The axes, words and style of one chart, and what it learns while it draws."""

    ax: Axes
    say: Language
    style: Style
    rows: float = 0  # the lines of text that a bar chart is high
    readings: list[str] = field(default_factory=list)  # what it shows, for the alt text

    def __post_init__(self) -> None:
        self.theme, self.font = THEMES[self.style.theme], SIZES[self.style.size].font
        self.narrow = self.style.size == "phone"
        self.ax.set_facecolor(self.theme.paper)
        self.ax.spines[:].set_visible(False)
        self.ax.tick_params(length=0, labelsize=self.font, labelcolor=self.theme.faint)
        self.ax.set_axisbelow(True)

    def who(self, policy: str) -> Name:
        return name_of(policy, self.say)

    def lettering(self, **changes: Any) -> dict[str, Any]:
        """Text settings. Two dollar signs must not start a formula."""
        return {"parse_math": False, "fontsize": self.font, "color": self.theme.ink} | changes

    def write(
        self,
        text: str,
        at: tuple[float, float],
        nudge: tuple[float, float] = (0, 0),
        **changes: Any,
    ) -> None:
        options = self.lettering(**{"va": "center", "annotation_clip": False} | changes)
        self.ax.annotate(text, at, nudge, textcoords="offset points", **options)

    def wrapped(self, label: str, width: int = 26) -> str:
        spaced = (
            label.replace(",", ",\u200b").replace(":", ":\u200b") if " " not in label else label
        )
        width = width * 3 // 4 if self.narrow else width
        if len(label) <= width:
            return label
        lines = textwrap.wrap(spaced.replace("\u200b", " "), width, max_lines=4, placeholder="…")
        return "\n".join(lines)

    def value_axis(self, axis: str, low: float, high: float, kind: str) -> None:
        """Scale and label an axis of rates, points, money or plain numbers, with a light grid."""
        high = high if high > low else low + (0.01 if kind in ("rate", "points") else 1)
        bins = 3 if self.narrow and axis == "x" else 5
        steps = MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high)
        slack = (high - low) * 1e-9
        ticks = [
            float(t)
            for t in steps
            if low - slack <= t <= high + slack and (kind != "rate" or t < 1.001)
        ]
        self.ticks(axis, ticks, [self.say.estimate(tick, kind) for tick in ticks])
        (self.ax.set_xlim if axis == "x" else self.ax.set_ylim)(low, high)
        (self.ax.xaxis if axis == "x" else self.ax.yaxis).grid(True, color=self.theme.grid)

    def ticks(
        self, axis: str, places: Sequence[float], labels: Sequence[str], **changes: Any
    ) -> None:
        options = self.lettering(**{"color": self.theme.faint} | changes)
        (self.ax.set_xticks if axis == "x" else self.ax.set_yticks)(places, labels, **options)


@dataclass(frozen=True)
class Chart:
    """Call it with a table and `ax`. `draw` draws, and returns the finding as a title."""

    name: str
    columns: tuple[str, ...]  # those that it plots
    draw: Callable[[pl.DataFrame, Pen], str]

    def __call__(
        self,
        table: pl.DataFrame | pl.LazyFrame,
        ax: Axes | None = None,
        *,
        lang: str = "en",
        style: Style | None = None,
        title: str | None = None,
        names: Mapping[str, str] | None = None,
    ) -> Axes:
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        pen = Pen(ax, language(lang).naming(names or {}), style or Style())
        finding = self.draw_checked(table, pen)
        heading = textwrap.fill(finding, 50) if title is None else title
        ax.set_title(heading, loc="left", **pen.lettering(fontweight="bold"))
        return ax

    def draw_checked(self, table: pl.DataFrame | pl.LazyFrame, pen: Pen) -> str:
        try:
            rows = as_summary(table)
            pen.style = pen.style.among(policies_in(rows))
            return self.draw(rows, pen)
        except (KeyError, pl.exceptions.ColumnNotFoundError) as error:
            raise InputError(
                f"This is not the table that the chart {self.name} draws: a column is missing "
                f"({str(error).splitlines()[0]}). docs/charts.md says which it takes."
            ) from error


def policies_in(table: pl.DataFrame) -> list[str]:
    return [name for column in ("policy", "a") for name in table.get_column(column, default=[])]


def as_summary(table: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    """The table itself, or its summary if it has a row for each game."""
    rows = summarize(table) if "idle_recycles" in table.collect_schema() else table.lazy().collect()
    if rows.is_empty():
        raise InputError("The table has no rows, so there is nothing to chart. Check its filter.")
    return rows


def chart(*columns: str) -> Callable[[Callable[[pl.DataFrame, Pen], str]], Chart]:
    return lambda draw: Chart(draw.__name__, columns, draw)
