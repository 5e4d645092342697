"""A finished chart: its plot in its frame, with its words and its data."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl
from matplotlib import style as matplotlib_style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from klondike_stats.charts.bars import Bars, Dots
from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.cells import Heat, Verdicts
from klondike_stats.charts.columns import Columns, Histogram
from klondike_stats.charts.data import data_of
from klondike_stats.charts.files import SETTINGS
from klondike_stats.charts.fonts import choose_fonts, ruler
from klondike_stats.charts.frame import Frame, fitted
from klondike_stats.charts.lines import Lines
from klondike_stats.charts.number import Number
from klondike_stats.charts.personal import Review, record_chart, review_chart
from klondike_stats.charts.plot import Plot
from klondike_stats.charts.spec import ROW, ChartSpec, arranged
from klondike_stats.charts.style import Size, Style
from klondike_stats.charts.words import Words, words_of
from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.questions.answer import Answer
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.language import Language

_PLOTS: dict[str, type[Plot]] = {
    "bars": Bars,
    "dots": Dots,
    "lines": Lines,
    "columns": Columns,
    "histogram": Histogram,
    "heat": Heat,
    "verdicts": Verdicts,
    "number": Number,
    "review": Review,
}
_SMALLEST_TEXT = 10  # pixels


class Picture(NamedTuple):
    words: Words
    alt: str
    data: Sequence[Row] = ()  # what it plots
    met: Collection[str] = ()  # the names that its rows and columns answer to
    text_pixels: float = _SMALLEST_TEXT

    @property
    def description(self) -> str:
        return self.alt.partition(": ")[2]

    def warn_if_small(self) -> None:
        if self.text_pixels < _SMALLEST_TEXT:
            warn(
                f"To fit its size, the chart {shorten(self.words.title)} has text of under "
                f"{_SMALLEST_TEXT} pixels. Leave rows out with --hide, or give a larger --size."
            )


def plot_of(spec: ChartSpec, answer: Answer, say: Language, style: Style) -> tuple[Plot, Words]:
    """Return the plot and the words that a spec makes of an answer, or refuse its table."""
    try:
        if spec.mark == "record":
            spec, answer = record_chart(spec, answer, say)
        elif spec.mark == "review":
            spec = review_chart(spec, answer, say)
        whole = replace(answer, table=answer.table.with_row_index(ROW))
        spec, answer = arranged(spec, whole)
        plot = _PLOTS[spec.mark](spec, answer, whole, say, style)
        return plot, words_of(plot)
    except (KeyError, pl.exceptions.ColumnNotFoundError) as error:
        raise InputError(
            f"This is not the table that the chart {spec.name} draws: a column is missing "
            f"({str(error).splitlines()[0]}). docs/charts.md says which it takes."
        ) from error


def lay_out(plot: Plot, words: Words) -> tuple[Figure, Picture]:
    """Return a chart in its frame, with its words and its data."""
    style, attempts = plot.style, []
    # A number has its title in the plot, under a line of capitals.
    is_number = isinstance(plot, Number)
    around = words._replace(title="", subtitle=words.subtitle.upper()) if is_number else words

    def attempt(size: Size) -> float:
        frame = Frame(style, size, around, is_number)
        figure = Figure((frame.width, max(0.1, size.height - frame.height)), size.dpi)
        canvas = Canvas(figure.add_axes((0, 0, 1, 1)), style, size.font)
        plot.draw(canvas)
        attempts.append((figure, canvas, frame))
        return frame.height + canvas.height / 72

    with matplotlib_style.context(["default", SETTINGS]):
        size = fitted(style.shape, attempt)
        figure, canvas, frame = attempts[-1]
        area = frame.draw(figure, canvas.height / 72)
        choose_fonts(figure)
        _fill(figure, canvas.ax, area)
    alt = plot.say("page.alt", title=words.title, readings="; ".join(plot.readings()))
    return figure, Picture(words, alt, data_of(plot), plot.met, size.font * size.dpi / 72)


def _fill(figure: Figure, ax: Axes, area: Bbox) -> None:
    """Place the axes so that they fill the area together with their labels."""
    ax.set_position(area)
    whole = ax.get_tightbbox(ruler(figure.dpi)) or ax.bbox
    whole = whole.transformed(figure.transFigure.inverted())
    ax.set_position(Bbox(2 * area.get_points() - whole.get_points()))
