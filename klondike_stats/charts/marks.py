"""The shapes that charts are made of: bars, columns, cells and labelled lines."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle
from matplotlib.transforms import ScaledTranslation

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.colors import TEXT, contrast, legible
from klondike_stats.charts.fonts import LEADING
from klondike_stats.stats.intervals import Estimate

Level = tuple[float, str]  # a value to mark, and its name
_Reach = tuple[float, float, float]  # a value, and the points needed to its left and its right

_LABELS, _END_LABELS, _CORNER = 0.4, 0.32, 0.24  # the most that they take of the width
_SPECK = 0.015  # of the axis
_TICKS, _LEADER = 1.9, 1.6  # the height of ticks, and the gap before a line's label, in font sizes


class Label(NamedTuple):
    group: str
    text: str
    picked: bool = False


class Bar(NamedTuple):
    label: Label
    estimate: Estimate
    color: str
    upper: float  # a bracket's other end: the deals between are undecided
    cited: bool  # from elsewhere, and so drawn hollow


class Cell(NamedTuple):
    label: Label
    column: str
    figure: str
    color: str
    picked: bool = False


class Line(NamedTuple):
    label: str
    places: Sequence[float]
    estimates: Sequence[Estimate]
    color: str
    uppers: Sequence[float] = ()  # the values, if undecided deals went the other way
    picked: Sequence[bool] = ()


def draw_bars(canvas: Canvas, bars: Sequence[Bar], kind: str, dots: bool, along: str) -> None:
    """Draw bars from zero under their groups' headings, each with its figure at its end."""
    figures = [canvas.say.bracket(bar.estimate, bar.upper, kind, False) for bar in bars]
    widest, estimates = canvas.widest(figures), [bar.estimate for bar in bars]
    places, depth, width = _write_labels(canvas, [bar.label for bar in bars], 1, widest * 2.5)
    reaches: list[_Reach] = []
    # A loss has its figure on its left, unless figures on both sides would squeeze the bars.
    is_roomy = 2 * (widest + 9) < 0.65 * width
    if kind == "points":
        canvas.note("chart.pp")
    if not any(map(_is_hatched, bars)) and any(map(_undecided_part, bars)):
        canvas.note("chart.ranges")
    if not (has_whiskers := _are_visible(estimates)):
        note_widest(canvas, estimates, kind)
    for bar, place, figure in zip(bars, places, figures, strict=True):
        if bar.estimate.value is not None:
            _draw_bar(canvas, bar, place, dots, has_whiskers)
        ends = [end or 0.0 for end in (*bar.estimate, bar.upper, 0)]
        room = canvas.widest([figure]) + 9
        if is_roomy and ends[0] < 0 and ends[3] <= 0:
            canvas.write(figure, (min(ends), place), (-6, 0), ha="right", bbox=_plate(canvas))
            reaches += [(min(ends), room, 0), (max(ends), 0, 0)]
        else:
            canvas.write(figure, (max(ends), place), (6, 0), bbox=_plate(canvas))
            reaches += [(min(ends), 0, 0), (max(ends), 0, room)]
        canvas.readings.append(f"{', '.join(filter(None, bar.label[:2]))}: {figure}")
    canvas.ax.axvline(0, color=canvas.theme.faint, linewidth=1)
    canvas.value_axis("x", *_limits(reaches, width), kind, min(6, 1 + int(width / canvas.font / 5)))
    _end_rows(canvas, depth, _TICKS * canvas.font + canvas.name_axis(along, width))


def _undecided_part(bar: Bar) -> float:
    return bar.upper - (bar.estimate.value or 0.0)


def _is_hatched(bar: Bar) -> bool:
    """Return whether the undecided part of a bar is more than a speck."""
    return _undecided_part(bar) > _SPECK * abs(bar.estimate.value or 0.0)


def _are_visible(estimates: Sequence[Estimate]) -> bool:
    """Return whether any interval would be more than a speck."""
    ends = [0.0, *(end or 0.0 for each in estimates for end in each)]
    widths = (2 * each.margin for each in estimates if each.margin < math.inf)
    return max(widths, default=0) > _SPECK * (max(ends) - min(ends))


def note_widest(canvas: Canvas, estimates: Sequence[Estimate], kind: str) -> None:
    """Add a note on the largest margin of error, for intervals that are not drawn."""
    if margins := [each.margin for each in estimates if 0 < each.margin < math.inf]:
        width, unit = max(margins), {"rate": "points", "money": "price"}.get(kind, kind)
        scale = 100 if unit == "points" else 1
        decimals = max(2 * (unit == "price"), -math.floor(math.log10(width * scale / 3)))
        step = 10.0**-decimals / scale
        width = math.ceil(width / step) * step  # "at most" must stay true
        if unit == "points":
            text = canvas.say(
                "chart.in_points", number=canvas.say.amount(100 * width, "number", decimals)
            )
        else:
            text = canvas.say.amount(width, unit, decimals)
        canvas.note("chart.widest", width=text)


def _limits(reaches: Sequence[_Reach], width: float) -> tuple[float, float]:
    """Return the ends of the shortest axis that has room for all that stands beside its values."""
    values, lefts, rights = np.array(reaches).T
    free = np.maximum(width - rights[:, None] - lefts, 0.15 * width)
    per_point = ((values[:, None] - values) / free).max() or 0.01 / width
    return (values - lefts * per_point).min(), (values + rights * per_point).max()


def _draw_bar(canvas: Canvas, bar: Bar, place: float, dot: bool, whisker: bool) -> None:
    value, low, high = bar.estimate
    if dot:
        canvas.ax.plot(value, place, "o", color=bar.color, markersize=canvas.font * 0.7, zorder=3)
    else:
        proved = min(0, bar.upper) if value < 0 else value
        face, edge = (canvas.theme.paper, 1.2) if bar.cited else (bar.color, 0)
        canvas.ax.barh(place, proved, 0.72, facecolor=face, edgecolor=bar.color, linewidth=edge)
    if _is_hatched(bar):
        canvas.ax.barh(place, bar.upper - value, 0.72, left=value, **_undecided(canvas))
    if whisker and low is not None and high is not None:
        canvas.ax.plot([low, high], [place, place], color=canvas.theme.ink, linewidth=1.1, zorder=4)
        canvas.note("chart.whiskers")


def draw_columns(
    canvas: Canvas, bars: Mapping[int, Bar], kind: str, along: str, level: Level | None
) -> None:
    """Draw a histogram over whole numbers, with a line at the level."""
    ax, places, estimates = canvas.ax, list(bars), [bar.estimate for bar in bars.values()]
    values, lows, highs = np.array(estimates, float).T
    ax.bar(places, values, 0.82, color=[bar.color for bar in bars.values()])
    ax.vlines(places, lows, highs, color=canvas.theme.ink, linewidth=0.7)
    canvas.value_axis("y", 0, highs.max() * 1.15, kind)
    marks = places[:: max(1, len(places) // 4)]
    canvas.ticks("x", marks, [*map(str, marks)])
    canvas.name_axis(along, canvas.width * 0.8)
    canvas.note("chart.whiskers")
    if level and level[0] <= places[-1]:
        ax.axvline(level[0], color=canvas.theme.ink, linewidth=1, linestyle="--")
        side, nudge = ("left", 5) if level[0] < places[-1] / 2 else ("right", -5)
        canvas.write(
            level[1], (level[0], highs.max() * 1.09), (nudge, 0), ha=side, bbox=_plate(canvas)
        )
    canvas.readings += [
        f"{at}: {canvas.say.estimate(bars[at].estimate, kind, False)}" for at in marks
    ]


def draw_cells(
    canvas: Canvas, cells: Sequence[Cell], columns: Sequence[str], along: str = "", down: str = ""
) -> None:
    """Draw a grid with a figure in each cell. Its text shrinks where the cells are narrow.

    `along` and `down` say what the columns and the rows are.
    """
    rows, figures = list(dict.fromkeys(cell.label for cell in cells)), [c.figure for c in cells]
    words = [word for column in columns for word in column.split(" ")]
    needed = [canvas.widest(texts) + 0.7 * canvas.font for texts in (figures, words)]
    tall = 1.4 + max(figure.count("\n") for figure in figures) * LEADING / canvas.size.pitch
    places, depth, width = _write_labels(canvas, rows, tall, max(needed) * len(columns), down)
    in_cells, in_heads = (min(1, width / len(columns) / each) for each in needed)
    place_of, boxes = dict(zip(rows, places, strict=True)), []
    stands_out = not all(cell.picked for cell in cells)
    for cell in cells:
        left, middle = columns.index(cell.column), place_of[cell.label]
        boxes.append(Rectangle((left, middle - tall / 2), 1, tall))
        if cell.picked and stands_out:
            outline = Rectangle(boxes[-1].get_xy(), 1, tall, fill=False, clip_on=False, zorder=2)
            canvas.ax.add_patch(outline).set(edgecolor=canvas.theme.accent, linewidth=2)
        ink = max(canvas.theme.ink, canvas.theme.paper, key=lambda each: contrast(each, cell.color))
        ink, size = legible(ink, cell.color, TEXT), canvas.font * in_cells
        canvas.write(cell.figure, (left + 0.5, middle), ha="center", color=ink, fontsize=size)
        row = f"{cell.label.group} {down} {cell.label.text}"
        canvas.readings.append(" ".join(f"{row}, {along} {cell.column}: {cell.figure}".split()))
    colors = [cell.color for cell in cells]
    canvas.ax.add_collection(PatchCollection(boxes, facecolor=colors, edgecolor=canvas.theme.paper))
    heads = [
        canvas.wrapped(each, width / len(columns) / in_heads - 0.6 * canvas.font)
        for each in columns
    ]
    canvas.ax.xaxis.tick_top()
    canvas.ax.xaxis.set_label_position("top")
    middles = [index + 0.5 for index in range(len(columns))]
    canvas.ticks("x", middles, heads, color=canvas.theme.ink, fontsize=canvas.font * in_heads)
    canvas.ax.set_xlim(0, len(columns))
    extra_lines = max(
        head.count("\n") for head in [*heads, canvas.wrapped(down, canvas.width * _CORNER)]
    )
    axis = canvas.name_axis(along, width)
    _end_rows(canvas, depth, (_TICKS + LEADING * extra_lines) * canvas.font + axis)


def _write_labels(
    canvas: Canvas, rows: Sequence[Label], tall: float, needed: float, corner: str = ""
) -> tuple[list[float], float, float]:
    """Write headings and labels, and return each row's middle, the depth and the width left.

    Labels stand beside their rows, or above them if they are long or the rows need the width.
    """
    line, corner = LEADING / canvas.size.pitch, canvas.wrapped(corner, canvas.width * _CORNER)
    looks = [
        canvas.bold(canvas.theme.accent) if row.picked else {"fontweight": "normal"} for row in rows
    ]
    weighted = [(row.text, look["fontweight"]) for row, look in zip(rows, looks, strict=True)]
    beside = [
        (canvas.wrapped(text, canvas.width * _LABELS, weight), weight) for text, weight in weighted
    ]
    indent = (
        max(canvas.widest([text], weight) for text, weight in [*beside, (corner, "normal")]) + 4
    )
    above = any(text.count("\n") > 1 for text, _ in beside) or (
        indent > 0.25 * canvas.width + 4 and indent + needed > canvas.width
    )
    indent, depth, places = 0.0 if above else indent, 0.0, []

    def across(text: str, **look: Any) -> float:
        text = canvas.wrapped(text, canvas.width - canvas.font, look["fontweight"])
        bottom = depth + 0.35 + line * len(text.splitlines())
        look |= {"xycoords": ("axes fraction", "data"), "va": "bottom", "bbox": _plate(canvas)}
        canvas.write(text, (0, bottom), (2 - indent, 1), **look)
        return bottom

    if corner and not above:
        canvas.write(
            corner,
            (0, 1),
            (-3.5, 3.5),
            color=canvas.theme.faint,
            xycoords="axes fraction",
            ha="right",
            va="bottom",
        )
    for index, row in enumerate(rows):
        if row.group and (index == 0 or row.group != rows[index - 1].group):
            depth += 0.3 if index else 0
            depth = across(row.group, fontweight="bold")
        if above:
            depth = across(": ".join(filter(None, (corner, row.text))), **looks[index])
        height = tall if above else max(tall, 1 + line * beside[index][0].count("\n"))
        places.append(depth + height / 2)
        depth += height
    texts = [] if above else [text for text, _ in beside]
    canvas.ticks("y", places[: len(texts)], texts, color=canvas.theme.ink)
    for label, own in zip(canvas.ax.get_yticklabels(), looks, strict=False):
        label.set(**own)
    return places, depth, canvas.width - indent - canvas.font / 2


def _end_rows(canvas: Canvas, depth: float, axis: float) -> None:
    canvas.ax.set_ylim(depth, 0)
    canvas.height = depth * canvas.size.pitch * canvas.font + axis


def draw_lines(
    canvas: Canvas,
    lines: Sequence[Line],
    kind: str,
    along: str,
    level: Level | None = None,
    ticks: Mapping[float, str] | None = None,
    apart: float | None = None,
) -> None:
    """Draw lines with their intervals as bands, each joined to its label on the right.

    Those of `ticks` that fit mark the axis. The place `apart` is off the scale.
    """
    ends = [end or 0.0 for line in lines for each in line.estimates for end in each]
    ends += [0.0, level[0] if level else 0.0]
    margin = (max(ends) - min(ends)) * 0.05 or 0.01
    low, high = min(ends) - margin if min(ends) else 0, max(ends) + margin
    canvas.value_axis("y", low, high, kind, 6)
    canvas.ax.axhline(0, color=canvas.theme.faint, linewidth=1)
    highest = max((place for ln in lines for place in ln.places if place != apart), default=0)
    for line in lines:
        is_apart = line.places[-1] == apart
        _draw_line(
            canvas, line, kind, (low, high), is_apart, is_apart and highest not in line.places
        )
    labels = [(ln.label, ln.places[-1], ln.estimates[-1].value, ln.color) for ln in lines]
    if level:
        canvas.ax.axhline(level[0], color=canvas.theme.faint, linewidth=1, linestyle="--")
        labels.append((level[1], canvas.ax.get_xlim()[1], level[0], canvas.theme.faint))
    labels = [
        (canvas.wrapped(label[0], canvas.width * _END_LABELS, "bold"), *label[1:])
        for label in labels
        if label[0]
    ]
    scale = canvas.widest([label.get_text() for label in canvas.ax.get_yticklabels()])
    width = canvas.width - scale - canvas.widest([label[0] for label in labels], "bold")
    width -= (_LEADER + 1) * canvas.font
    last = max(line.places[-1] for line in lines)
    _label_ends(canvas, labels, last, _TICKS * canvas.font + canvas.name_axis(along, width))
    if ticks:
        _mark_places(canvas, ticks, width)


def _draw_line(
    canvas: Canvas, line: Line, kind: str, limits: tuple[float, float], apart: bool, alone: bool
) -> None:
    """Draw one line. A last point that is `apart` is joined by dashes, unless it stands `alone`."""
    places, values = line.places, [each.value for each in line.estimates]
    uppers = line.uppers or values
    bounds = np.array([each[1:] for each in line.estimates], dtype=float).T.clip(*limits)
    if not np.isnan(bounds).all():
        joined = len(places) - alone
        canvas.ax.fill_between(
            places[:joined], *bounds[:, :joined], color=line.color, alpha=0.2, linewidth=0
        )
        canvas.note("chart.bands")
    if max(np.subtract(uppers, values)) > _SPECK / 3 * (limits[1] - limits[0]):
        canvas.ax.fill_between(places, values, uppers, **_undecided(canvas))
    plot = partial(
        canvas.ax.plot,
        color=line.color,
        linewidth=canvas.font * 0.2,
        marker="o",
        markersize=canvas.font * 0.35,
        clip_on=False,
        zorder=2 + any(line.picked),
        label=line.label,
    )
    plot(places[: len(places) - apart], values[: len(places) - apart])
    if alone:
        canvas.note("chart.alone", name=line.label)
    if apart:
        plot(places[alone - 2 :], values[alone - 2 :], linestyle=(0, (2, 1.5)))
    if any(line.picked) and not all(line.picked):
        points = ([*compress(each, line.picked)] for each in (places, values))
        plot(*points, color=canvas.theme.accent, markersize=canvas.font * 0.7, linestyle="")
    first, last = (
        canvas.say.bracket(line.estimates[at], uppers[at], kind, False) for at in (0, -1)
    )
    course = first if len(set(values)) == 1 else canvas.say("unit.course", first=first, last=last)
    canvas.readings.append(": ".join(filter(None, (line.label, course))))


def _label_ends(
    canvas: Canvas, labels: Sequence[tuple[str, float, float, str]], last: float, axis: float
) -> None:
    """Label the lines' ends. Labels that overlap are pushed apart, and the plot grows to fit."""
    labels, (low, high) = sorted(labels, key=lambda label: label[2]), canvas.ax.get_ylim()
    points = np.array(
        [(len(each[0].splitlines()) * LEADING + 0.3) * canvas.font for each in labels]
    )
    canvas.height = max(canvas.height, points.sum() + axis)
    heights = points * (high - low) / (canvas.height - axis)
    middles, free_from, free_to = [], low, high
    for label, height in zip(labels, heights, strict=True):
        middles.append(max(label[2], free_from + height / 2))
        free_from = middles[-1] + height / 2
    gap = ScaledTranslation(_LEADER * canvas.font / 72, 0, canvas.ax.figure.dpi_scale_trans)
    margin = canvas.ax.get_yaxis_transform() + gap
    for index, (text, place, value, color) in reversed(list(enumerate(labels))):
        middle = min(middles[index], free_to - heights[index] / 2)
        free_to = middle - heights[index] / 2
        # A long one in the line's colour would pass for more of that line.
        thread = color if place >= last else canvas.theme.muted
        leader = {"arrowstyle": "-", "color": thread, "linewidth": 0.9, "linestyle": (0, (1, 1.5))}
        look = canvas.bold(color) | {"arrowprops": {**leader, "relpos": (0, 0.5), "patchA": None}}
        canvas.write(text, (place, value), (1, middle), textcoords=margin, **look)


def _mark_places(canvas: Canvas, ticks: Mapping[float, str], width: float) -> None:
    """Label the horizontal axis from the right, leaving out each label that would touch another."""
    scale = canvas.ax.xaxis.get_transform().transform
    (low, high), free_to, kept = scale(canvas.ax.get_xlim()), math.inf, {}
    for place in sorted(ticks, reverse=True):
        middle = scale([place])[0] * width / (high - low)
        half = canvas.widest([ticks[place]]) / 2 + canvas.font / 4
        if middle + half < free_to:
            kept[place], free_to = ticks[place], middle - half
    canvas.ticks("x", [*kept], [*kept.values()])


def _undecided(canvas: Canvas) -> dict[str, Any]:
    canvas.note("chart.undecided")
    hatching = {"facecolor": canvas.theme.grid, "edgecolor": canvas.theme.faint, "hatch": "////"}
    return hatching | {"linewidth": 0}


def _plate(canvas: Canvas) -> dict[str, Any]:
    """Return a background that keeps the grid from running through a text."""
    return {"facecolor": canvas.theme.paper, "edgecolor": "none", "pad": 1}
