"""Charts on axes of your own: `plot` for any table, and a function for each named chart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl
from matplotlib.axes import Axes

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.edits import Edits
from klondike_stats.charts.fonts import choose_fonts
from klondike_stats.charts.picture import lay_out, plot_of
from klondike_stats.charts.spec import MARKS, NAMED, ChartSpec
from klondike_stats.charts.style import Style as Style
from klondike_stats.charts.style import StyleLike, style_of
from klondike_stats.errors import InputError, check_known, warn
from klondike_stats.limits import as_list
from klondike_stats.questions.summary import answer_in
from klondike_stats.texts.language import language

_UNITS = {"percent": "rate", "points": "points", "dollars": "money", "number": "number"}
_ON_OWN_AXES = 0.85  # of the size of the letters, since such axes are usually smaller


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
    subtitle: str | None = None,
    note: str | None = None,
    names: Mapping[str, str] | None = None,
    decimals: int | None = None,
) -> Axes:
    """Draw a measure by the things that vary, from any table of up to 2,000 rows.

    Args:
        table: A row for each bar, point or cell; or games as they come from `simulate`.
        ax: Where to draw the plot and its title. By default a new figure gets the whole frame.
        by: One column or two. Rules and players that vary are added.
        measure: A column of numbers; by default the one that the rules' goal names. Its interval
            is in the column that adds `_ci`, and a bracket's other end in that with `_upper`.
        mark: `bars`, `dots`, `lines`, `columns`, `heat` or `number`. By default a number gets a
            line, two settings get a heat map, and players or kinds of deal get bars.
        unit: `percent`, `points`, `dollars` or `number`, for a measure of your own. The first two
            take fractions, so 0.12 is 12%.
        lang: As for a report.
        style: A style file, or a `Style`.
        title, subtitle, note: In place of the chart's own.
        names: Your own labels for players, columns and their values.
        decimals: Of the figures.

    Returns:
        The axes.

    Example:
        >>> games = ks.simulate("draw3", ["classic", "greedy"], 100)
        >>> ks.charts.plot(games).get_title("left")
        'Klondike games won, by bot'
    """
    check_known("mark", filter(None, [mark]), MARKS)
    check_known("unit", filter(None, [unit]), _UNITS)
    spec = ChartSpec("plot", mark or "", as_list(by), measure or "", _UNITS.get(unit or "", ""))
    words = {"title": title, "subtitle": subtitle, "note": note}
    return _draw(spec, table, ax, lang=lang, style=style, names=names, decimals=decimals, **words)


def _draw(
    spec: ChartSpec,
    table: pl.DataFrame | pl.LazyFrame,
    ax: Axes | None = None,
    *,
    lang: str = "en",
    style: StyleLike = None,
    **edits: Any,
) -> Axes:
    """Draw a table on `ax`, or else in a new figure as a report would, and return the axes."""
    answer, style = answer_in(table, () if spec.name in NAMED else spec.by), style_of(style)
    asked = Edits.of(**edits)
    plot, words = plot_of(replace(spec, asked=asked), answer, language(lang), style)
    for each in (style.edits, plot.edits):
        each.warn_of_unmet(plot.met)
    if spec.kind in ("rate", "points") and max(map(abs, map(plot.value, plot.rows))) > 1:
        warn(f"`{plot.measure}` goes above 100%. If 12 means 12%, divide the column by 100.")
    if ax is None:
        from matplotlib import pyplot  # which picks a backend

        figure, picture = lay_out(plot, words)
        pyplot.figure(figure)  # so that a notebook shows it
        figure.axes[0].set_title(words.title, loc="left", visible=False)  # as in the frame
        picture.warn_if_small()
        return figure.axes[0]
    if asked.subtitle or asked.note:
        raise InputError("A subtitle and a note stand outside the axes. Leave out `ax`, or them.")
    if style.tones.paper != Style().tones.paper:  # or its labels would stand on the wrong ground
        ax.figure.set_facecolor(style.tones.paper)
    canvas = Canvas(ax, style, style.shape.font * _ON_OWN_AXES)
    plot.draw(canvas)
    heading = canvas.wrapped(words.title, canvas.width * 0.7, "bold")
    look = canvas.lettering(fontweight="bold")
    ax.set_title(heading, loc="left", visible=plot.spec.mark != "number", **look)
    choose_fonts(ax)
    return ax


globals().update({name: partial(_draw, spec) for name, spec in NAMED.items()})
