"""A finished picture of a chart: title, subtitle and footer, as SVG, PNG or PDF."""

import io
import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from warnings import catch_warnings, filterwarnings

import polars as pl
from matplotlib import style as matplotlib_style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.textpath import text_to_path
from PIL import Image

from klondike_stats.charts.pen import Chart, Pen
from klondike_stats.charts.style import SIZES, Size, Style
from klondike_stats.game.rules import Rules
from klondike_stats.texts.language import Language
from klondike_stats.texts.players import name_of

# No dates, versions or random ids, so that the same data gives the same bytes.
METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
SETTINGS = {
    "svg.hashsalt": "klondike-stats",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}
MARGIN = 0.16  # inches
_LEADING = 1.3


class Picture(NamedTuple):
    title: str
    caption: str
    alt: str
    files: dict[str, bytes]  # by format


class TextBlock(NamedTuple):
    text: str
    font: FontProperties
    height: float  # inches

    def write(self, figure: Figure, top: float, color: str) -> None:
        width, height = figure.get_size_inches()
        options: dict[str, Any] = {"va": "top", "parse_math": False, "linespacing": _LEADING}
        figure.text(
            MARGIN / width,
            top / height,
            self.text,
            fontproperties=self.font,
            color=color,
            **options,
        )


def text_block(text: str, size: Size, scale: float, weight: str = "normal") -> TextBlock:
    font = FontProperties(size=size.font * scale, weight=weight)
    lines = _wrap(text, font, 72 * (size.width - 2 * MARGIN) * 0.97)
    return TextBlock("\n".join(lines), font, len(lines) * size.font * scale * _LEADING / 72 + 0.06)


def picture_of(
    chart: Chart,
    table: pl.DataFrame,
    say: Language,
    style: Style,
    formats: Iterable[str],
    *,
    title: str | None,
    command: str,
    confidence: float,
) -> Picture:
    with matplotlib_style.context(["default", SETTINGS]), missing_glyphs_allowed():
        figure = Figure()
        pen = Pen(figure.add_subplot(), say, style)
        finding = chart.draw_checked(table, pen)
        title, subtitle = title or finding, _subtitle(chart, table, say, confidence)
        _frame(figure, pen, title, subtitle, command and say("page.footer", command=command))
        files = {kind: file_of(figure, kind, SIZES[style.size].dpi) for kind in formats}
    alt = say("page.alt", title=title, readings="; ".join(pen.readings))
    return Picture(title, subtitle, alt, files)


@contextmanager
def missing_glyphs_allowed() -> Iterator[None]:
    """Users' own names may have them, and a chart in SVG still shows those."""
    with catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        yield


def file_of(figure: Figure, format: str, dpi: int) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=dpi, metadata=METADATA[format])
    return _without_alpha(buffer, dpi) if format == "png" else buffer.getvalue()


def _without_alpha(png: io.BytesIO, dpi: int) -> bytes:
    """The same picture in a smaller file. The paper is opaque anyway."""
    smaller = io.BytesIO()
    Image.open(png).convert("RGB").save(smaller, "png", dpi=(dpi, dpi))
    return smaller.getvalue()


def _subtitle(chart: Chart, table: pl.DataFrame, say: Language, confidence: float) -> str:
    """The measure, the rules, what the player knows and the deal count."""
    labels = table["rules" if "rules" in table.columns else "rules_a"].unique(maintain_order=True)
    policies = table["policy"].unique().to_list() if "policy" in table.columns else []
    parts = [say(f"chart.{chart.name}.measure", confidence=confidence)]
    if len(labels) == 1:
        parts.append(say.rules(labels[0]) + ".")
    if len(policies) == 1 and policies[0] != "solver" and chart.name != "vegas_conditions":
        parts.append(say("page.played_by", policy=name_of(policies[0], say)))
    brackets = [name for name in chart.columns if f"{name}_upper" in table.columns]
    undecided = any((table[f"{name}_upper"] > table[name]).any() for name in brackets)
    if chart.name not in ("winnable_share", "vegas_conditions"):
        sights = {Rules.parse(label).sight for label in labels}
        parts.append(say(f"page.knows_{sights.pop() if len(sights) == 1 else 'either'}"))
    parts += [say("page.knows_all")] * undecided
    if "deals" not in table.columns:
        return " ".join([*parts, say("page.reshuffles", count=table["reshuffles"].min())])
    counts = table["deals"]
    fewest, most = counts.min(), counts.max()
    parts.append(
        say("page.deals" if fewest == most else "page.deals_range", fewest=fewest, deals=most)
    )
    return " ".join(parts)


def _frame(figure: Figure, pen: Pen, title: str, subtitle: str, footer: str) -> None:
    """Size the figure, and set the texts above and below the plot."""
    size, theme = SIZES[pen.style.size], pen.theme
    blocks = (
        text_block(title, size, 1.3, "bold"),
        text_block(subtitle, size, 0.92),
        text_block(footer, size, 0.8),
    )
    above, below = MARGIN + blocks[0].height + blocks[1].height, MARGIN + blocks[2].height
    plot = (pen.rows * 1.75 + 3) * size.font / 72 if pen.rows else size.height * 0.68
    height = size.height if pen.style.size == "slide" else above + plot + below
    height = max(height, above + below + pen.rows * 1.15 * size.font / 72)
    figure.set_size_inches(size.width, height)
    figure.set_facecolor(theme.paper)
    tops = (height - MARGIN, height - MARGIN - blocks[0].height, below - 0.06)
    for block, top, color in zip(blocks, tops, (theme.ink, theme.faint, theme.faint), strict=True):
        block.write(figure, top, color)
    side = (MARGIN - 0.04) / size.width
    area = (side, below / height, 1 - 2 * side, 1 - (above + below) / height)
    ConstrainedLayoutEngine(rect=area).execute(figure)  # once, so that all formats agree


def _wrap(text: str, font: FontProperties, points: float) -> list[str]:
    def width(line: str) -> float:
        return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])

    lines, used, space = [""], 0.0, width("n n") - width("nn")
    for word in re.split(r"\n| (?!\d[).,;]|\d$)", text):  # "Draw 3" stays on one line
        for piece in [word] if width(word) <= points else textwrap.wrap(word, 24):
            needed = width(piece) + space
            if lines[-1] and used + needed - space > points:
                lines.append("")
                used = 0.0
            lines[-1] = f"{lines[-1]} {piece}".lstrip(" ")
            used += needed
    return lines
