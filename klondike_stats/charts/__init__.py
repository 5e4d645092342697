"""Charts on axes of your own: `plot` for any table, and a function for each named chart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import polars as pl
from matplotlib.axes import Axes

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.fonts import choose_fonts
from klondike_stats.charts.frame import draw_any, lay_out
from klondike_stats.charts.spec import MARKS, NAMED, ChartSpec
from klondike_stats.charts.style import Style as Style
from klondike_stats.charts.style import StyleLike, style_of
from klondike_stats.errors import check_known
from klondike_stats.limits import as_list
from klondike_stats.questions.summary import answer_in
from klondike_stats.texts.language import language

_UNITS = {"percent": "rate", "points": "points", "dollars": "money", "number": "number"}


def plot(
    table: pl.DataFrame | pl.LazyFrame,
    ax: Axes | None = None,
    *,
    by: str | Sequence[str] = (),
    measure: str | None = None,
    mark: str | None = None,
    unit: str | None = None,
    lang: str = "en",
    style: StyleLike = None,
    title: str | None = None,
    names: Mapping[str, str] | None = None,
) -> Axes:
    """Draw a measure by the things that vary, from any table of up to 2,000 rows.

    Args:
        table: A row for each bar, point or cell; or games as they come from `simulate`.
        ax: Where to draw; by default in a new figure.
        by: One column or two. Rules and players that vary are added.
        measure: A column of numbers; by default the one that the rules' goal names. Its interval
            is in the column that adds `_ci`, and a bracket's other end in that with `_upper`.
        mark: `bars`, `dots`, `lines` or `heat`. By default a number gets a line, two settings get
            a heat map, and players or kinds of deal get bars.
        unit: `percent`, `points`, `dollars` or `number`, for a measure of your own.
        lang: As for a report.
        style: A style file, or a `Style`.
        title: In place of the one that says what is plotted.
        names: Your own labels for players, columns and their values.

    Returns:
        The axes.

    Example:
        >>> games = ks.simulate("draw3", "classic", 100)
        >>> ks.charts.plot(games, by="policy", measure="mean_moves").get_title("left")
        'Mean moves a game'
    """
    check_known("mark", filter(None, [mark]), MARKS)
    check_known("unit", filter(None, [unit]), _UNITS)
    spec = ChartSpec("plot", mark or "", as_list(by), measure or "", _UNITS.get(unit or "", ""))
    return _draw(spec, table, ax, lang=lang, style=style, title=title, names=names)


def _draw(
    spec: ChartSpec,
    table: pl.DataFrame | pl.LazyFrame,
    ax: Axes | None = None,
    *,
    lang: str = "en",
    style: StyleLike = None,
    title: str | None = None,
    names: Mapping[str, str] | None = None,
) -> Axes:
    """Draw a table on `ax`, or else in a new figure as a report would, and return the axes."""
    answer, style = answer_in(table, () if spec.name in NAMED else spec.by), style_of(style)
    spec, say = replace(spec, title=title), language(lang).knowing(names or {}, {})
    if ax is None:
        from matplotlib import pyplot  # which picks a backend

        figure, picture = lay_out(spec, answer, say, style)
        pyplot.figure(figure)  # so that a notebook shows it
        figure.axes[0].set_title(picture.title, loc="left", visible=False)  # the frame shows it
        picture.warn_of_faults(style)
        return figure.axes[0]
    canvas = Canvas(ax, say, style, answer.confidence, style.shape)
    what = draw_any(spec, answer, canvas)
    heading = canvas.wrapped(what if title is None else title, canvas.width * 0.7, "bold")
    ax.set_title(heading, loc="left", **canvas.lettering(fontweight="bold"))
    choose_fonts(ax)
    style.warn_of_unmet(canvas.met)
    return ax


globals().update({name: partial(_draw, spec) for name, spec in NAMED.items()})
