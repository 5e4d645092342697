"""The two shapes that charts are made of: rows of bars or dots, and labelled lines."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from klondike_stats.analysis.intervals import Estimate
from klondike_stats.charts.pen import Pen

_ROW, _EXTRA_LINE, _HEADING = 1.0, 0.65, 1.35


class Bar(NamedTuple):
    group: str
    label: str
    estimate: Estimate
    color: str
    upper: float | None = None  # a bracket's other end: the deals between are undecided
    cited: bool = False  # from elsewhere, and so drawn hollow


class Line(NamedTuple):
    label: str
    places: Sequence[float]
    estimates: Sequence[Estimate]
    color: str


def draw_bars(
    pen: Pen,
    bars: Sequence[Bar],
    kind: str,
    dots: bool = False,
    zero: str = "",
    sides: tuple[str, str] | None = None,
) -> None:
    """Rows from zero under their groups' headings. `zero` or `sides` labels the line at zero."""
    ends = [0.0, *(end for bar in bars for end in bar.estimate if end is not None)]
    span = max(ends) - min(ends) or 0.01
    room = (0.5 if pen.narrow else 0.22) * span  # for the figure at the end of each row
    pen.value_axis("x", min(ends) - 0.02 * span * (min(ends) < 0), max(ends) + room, kind)
    depth, places, labels = 0.0, [], []
    for group, members in groupby(bars, key=lambda bar: bar.group):
        if group:
            heading = pen.wrapped(group, 40 if pen.narrow else 56)
            depth += _HEADING + _EXTRA_LINE * heading.count("\n")
            paper = {"facecolor": pen.theme.paper, "edgecolor": "none", "pad": 1.5}
            where = {"xycoords": ("axes fraction", "data"), "va": "bottom"}
            pen.write(heading, (0, depth - 0.15), (2, 0), fontweight="bold", bbox=paper, **where)
        for bar in members:
            labels.append(pen.wrapped(bar.label))
            height = _ROW + _EXTRA_LINE * labels[-1].count("\n")
            places.append(depth + height / 2)
            depth += height
            _draw_row(pen, bar, places[-1], kind, dots)
    pen.ax.axvline(0, color=pen.theme.faint, linewidth=1)
    if zero:
        pen.write(zero, (0, depth + 0.4), (4, 0), color=pen.theme.faint)
        depth += 0.9
    if sides:
        pen.ax.set_xlabel(f"← {sides[0]}    {sides[1]} →", **pen.lettering(color=pen.theme.faint))
        depth += 0.2
    pen.ticks("y", places, labels, color=pen.theme.ink)
    pen.ax.set_ylim(depth, 0)
    pen.rows = depth + bool(sides)


def _draw_row(pen: Pen, bar: Bar, place: float, kind: str, dot: bool) -> None:
    value, low, high = bar.estimate
    if dot:
        pen.ax.plot(value, place, "o", color=bar.color, markersize=pen.font * 0.7, zorder=3)
    else:
        proved = min(0, bar.upper) if bar.upper is not None and value < 0 else value
        hollow = {"facecolor": pen.theme.paper, "linewidth": 1.2} if bar.cited else {"linewidth": 0}
        look: dict[str, Any] = {"facecolor": bar.color, "edgecolor": bar.color} | hollow
        pen.ax.barh(place, proved, 0.72, **look)
    if bar.upper is not None and bar.upper > value:
        band = {"color": pen.theme.grid, "edgecolor": pen.theme.faint, "hatch": "////"}
        pen.ax.barh(place, bar.upper - value, 0.72, left=value, linewidth=0, **band)  # type: ignore[arg-type]
    if low is not None and high is not None:
        pen.ax.plot([low, high], [place, place], color=pen.theme.ink, linewidth=1.1, zorder=4)
    figure = pen.say.bracket(bar.estimate, bar.upper, kind, interval=False)
    if low is None and bar.cited:
        figure = pen.say.amount(value, kind, 1)
    pen.write(figure, (max(0, value, high or 0), place), (6, 0))
    name = ", ".join(filter(None, (bar.group, bar.label)))
    pen.readings.append(f"{name}: {figure}")


def draw_lines(
    pen: Pen, lines: Sequence[Line], kind: str, along: str, from_zero: bool = True
) -> None:
    """Lines with their intervals as bands, each labelled at its right end."""
    ends = [end for line in lines for each in line.estimates for end in each if end is not None]
    low, high = min(ends + [0.0] * from_zero), max(ends + [0.0] * from_zero)
    margin = (high - low) * 0.05 or 0.01
    low, high = low - margin * bool(low), high + margin
    pen.value_axis("y", low, high, kind)
    if low <= 0 <= high:
        pen.ax.axhline(0, color=pen.theme.faint, linewidth=1)
    for line in lines:
        values = [each.value for each in line.estimates]
        band = np.clip([each.bounds for each in line.estimates], low, high).T
        pen.ax.fill_between(line.places, band[0], band[1], color=line.color, alpha=0.2, linewidth=0)
        marks = {"marker": "o", "markersize": pen.font * 0.35, "clip_on": False}
        pen.ax.plot(line.places, values, color=line.color, linewidth=pen.font * 0.2, **marks)  # type: ignore[arg-type]
        first, last = (pen.say.estimate(line.estimates[end], kind, False) for end in (0, -1))
        pen.readings.append(f"{line.label}: {pen.say('unit.course', first=first, last=last)}")
    _label_ends(pen, lines, low, high)
    pen.ax.set_xlabel(along, **pen.lettering(color=pen.theme.faint))


def _label_ends(pen: Pen, lines: Sequence[Line], low: float, high: float) -> None:
    """Labels that would overlap are pushed apart."""
    text_line, free_from, placed = (high - low) * 0.055, low, []
    for line in sorted(lines, key=lambda line: line.estimates[-1].value):
        label = pen.wrapped(line.label, 16)
        height = text_line * (1 + label.count("\n"))
        middle = max(line.estimates[-1].value, free_from + height / 2)
        free_from = middle + height / 2
        placed.append((label, middle, height, line.color))
    free_to = high
    for label, middle, height, color in reversed(placed):
        middle = min(middle, free_to - height / 2)
        free_to = middle - height / 2
        where = {"xycoords": ("axes fraction", "data")}
        pen.write(label, (1, middle), (3, 0), color=color, fontweight="bold", **where)


def log_axis(pen: Pen, places: Sequence[float]) -> None:
    pen.ax.set_xscale("log")
    pen.ax.minorticks_off()
    pen.ticks("x", places, [pen.say.digits(place) for place in places])
