"""A finished picture: a drawing in its frame of title, notes, credit and logo, and its file.

Lengths are in inches.
"""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl
from matplotlib import style as matplotlib_style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from klondike_stats.charts.canvas import Canvas, plain
from klondike_stats.charts.fonts import LEADING, check_line, choose_fonts, font_faces, ruler, wrap
from klondike_stats.charts.personal import draw_record, draw_review
from klondike_stats.charts.plot import draw
from klondike_stats.charts.spec import ChartSpec
from klondike_stats.charts.style import Size, Style
from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.questions.answer import Answer
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.language import Language
from klondike_stats.texts.sentences import conditions_of, which_vegas

MARGIN, _GAP = 0.16, 0.05
_LOGO_HEIGHT, _LOGO_WIDTH = 2.0, 0.28  # the most: in font sizes, and of the picture's width
_ILLEGIBLE = 4  # pixels


class TooSmallError(InputError):
    """A chart cannot fit its pixels."""


class _Block(NamedTuple):
    text: str
    font: FontProperties
    height: float


class Frame:
    """The words around a drawing, which take the room `above` and `below` it.

    A style's credit replaces `footer`.
    """

    def __init__(
        self,
        style: Style,
        size: Size,
        title: str = "",
        subtitle: str = "",
        note: str = "",
        footer: str = "",
    ) -> None:
        self._style, self._size, self._logo_size = style, size, (0.0, 0.0)
        self._logo = Image.open(io.BytesIO(style.logo_png)) if style.logo_png else None
        if logo := self._logo:
            tallest, widest = _LOGO_HEIGHT * size.font / 72, _LOGO_WIDTH * size.width
            scale = min(tallest / logo.height, widest / logo.width)
            self._logo_size = logo.width * scale, logo.height * scale
        wide, tall = self._logo_size
        self._title, self._subtitle = self._block(title, 1.3, "bold"), self._block(subtitle, 0.92)
        footer = footer if style.credit is None else style.credit
        self._note = self._block(note, 0.85)
        self._footer = self._block(footer, 0.8, beside=wide + MARGIN if logo else 0)
        self._foot = MARGIN + max(self._footer.height, tall + 0.07 if logo else 0)
        self.above = MARGIN + self._title.height + self._subtitle.height + _GAP
        self.below = self._foot + self._note.height + _GAP

    def _block(self, text: str, scale: float, weight: str = "normal", beside: float = 0) -> _Block:
        points = self._size.font * scale
        font = FontProperties(family=self._style.families, size=points, weight=weight)
        text = wrap(text, font, 72 * (self._size.width - 2 * MARGIN - beside))
        height = (text.count("\n") + 1) * points * LEADING / 72 + 0.07
        return _Block(text, font, height if text else 0)

    def draw(self, figure: Figure, needed: float) -> tuple[float, float, float, float]:
        """Size the figure for a drawing this tall, and return that drawing's part of it."""
        size, theme, side = self._size, self._style.tones, MARGIN / self._size.width
        height = size.height if size.pixels else max(size.height, self.above + needed + self.below)
        figure.set_size_inches(size.width, height)
        figure.set_facecolor(theme.paper)
        for block, top, color in (
            (self._title, height - MARGIN, theme.ink),
            (self._subtitle, height - MARGIN - self._title.height, theme.faint),
            (self._note, self.below - _GAP - 0.06, theme.faint),
            (self._footer, (self._foot + MARGIN + self._footer.height) / 2 - 0.07, theme.faint),
        ):
            if block.text:
                text = figure.text(side, top / height, block.text, va="top", parse_math=False)
                text.set(fontproperties=block.font, color=color, linespacing=LEADING)
        if self._logo:
            wide, tall = self._logo_size[0] / size.width, self._logo_size[1] / height
            place = (1 - side - wide, MARGIN / height, wide, tall)
            ax = figure.add_axes(place, label="logo")
            ax.imshow(self._logo, aspect="auto")
            ax.set_axis_off()
        return side, self.below / height, 1 - 2 * side, 1 - (self.above + self.below) / height


def fitted(size: Size, height_at: Callable[[Size], float]) -> Size:
    """Return the size at which a picture fits. Where the pixels are fixed, its contents shrink."""
    while (height := height_at(size)) > size.height and size.pixels:
        size = size.zoomed(min(0.97, (size.height / height) ** 0.75))
        if size.font * size.dpi / 72 < _ILLEGIBLE:
            raise TooSmallError(
                "A chart has too many rows to be read at this size. Leave some out with --hide, "
                "or give a larger --size."
            )
    return size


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
_SMALLEST_TEXT = 10  # pixels


class Picture(NamedTuple):
    title: str
    caption: str
    alt: str
    data: Sequence[Row] = ()  # what it plots
    met: frozenset[str] = frozenset()  # the names to highlight or hide that it has rows for
    text_pixels: float = _SMALLEST_TEXT

    def warn_of_faults(self, style: Style | None = None) -> None:
        """Warn of text that is too small, and of the style's names that fit none of its rows."""
        if style:
            style.warn_of_unmet(self.met)
        if self.text_pixels < _SMALLEST_TEXT:
            warn(
                f"To fit its size, the chart {shorten(self.title)} has text of under "
                f"{_SMALLEST_TEXT} pixels. Leave rows out with --hide, or give a larger --size."
            )


def check_captions(title: str | None, subtitle: str | None) -> None:
    if title is not None:
        check_line("The title", title, 300)
    if subtitle not in (None, ""):
        check_line("The subtitle", subtitle, 2000)


def draw_any(spec: ChartSpec, answer: Answer, canvas: Canvas) -> str:
    """Draw a chart without its frame, and return a title that says what is plotted."""
    drawing = {"review": draw_review, "record": draw_record}.get(spec.mark, draw)
    try:
        return drawing(spec, answer, canvas)
    except (KeyError, pl.exceptions.ColumnNotFoundError) as error:
        raise InputError(
            f"This is not the table that the chart {spec.name} draws: a column is missing "
            f"({str(error).splitlines()[0]}). docs/charts.md says which it takes."
        ) from error


def lay_out(spec: ChartSpec, answer: Answer, say: Language, style: Style) -> tuple[Figure, Picture]:
    """Return a chart in its frame, with its words and its data."""
    attempts = []

    def attempt(size: Size) -> float:
        figure = Figure((size.width, size.plot), size.dpi)
        ax = figure.add_axes((MARGIN / size.width, 0, 1 - 2 * MARGIN / size.width, 1))
        canvas = Canvas(ax, say, style, answer.confidence, size)
        picture, frame = _worded(spec, answer, canvas)
        attempts.append((figure, canvas, frame, picture))
        return frame.above + canvas.height / 72 + frame.below

    with matplotlib_style.context(["default", SETTINGS]):
        size = fitted(style.shape, attempt)
        figure, canvas, frame, picture = attempts[-1]
        area = Bbox.from_bounds(*frame.draw(figure, canvas.height / 72))
        choose_fonts(figure)
        _fill(figure, canvas.ax, area)
    return figure, picture._replace(text_pixels=size.font * size.dpi / 72)


def _worded(spec: ChartSpec, answer: Answer, canvas: Canvas) -> tuple[Picture, Frame]:
    """Draw a chart, and return its words. Under another title, its plain one opens the subtitle."""
    what, say = draw_any(spec, answer, canvas), canvas.say
    if canvas.hidden:
        answer = replace(answer, table=canvas.rows)
    notes = [*filter(None, dict.fromkeys([say.message(f"chart.{spec.name}.note"), *canvas.notes]))]
    what += which_vegas(answer, what, say)
    terms = " ".join([*notes, *conditions_of(answer, canvas.columns, say)])
    caption = f"{what}. {terms}".strip()
    is_moot = any(label in plain(spec.finding) for label in canvas.hidden)
    title = spec.title or ("" if is_moot else spec.finding)
    subtitle, marked = caption if title else terms, ""
    if spec.subtitle is not None:  # the plot's asterisks still need their notes
        subtitle, marked = spec.subtitle, " ".join(n for n in notes if n.startswith(("*", "†")))
    footer = spec.command and say("page.footer", command=spec.command)
    alt = say("page.alt", title=title or what, readings="; ".join(canvas.readings))
    picture = Picture(title or what, caption, alt, canvas.data, frozenset(canvas.met))
    return picture, Frame(canvas.style, canvas.size, picture.title, subtitle, marked, footer)


def _fill(figure: Figure, ax: Axes, area: Bbox) -> None:
    """Place the axes so that they fill the area together with their labels."""
    ax.set_position(area)
    whole = ax.get_tightbbox(ruler(figure.dpi)) or ax.bbox
    whole = whole.transformed(figure.transFigure.inverted())
    ax.set_position(Bbox(2 * area.get_points() - whole.get_points()))


def file_of(figure: Figure, format: str, style: Style, outlines: bool = False) -> bytes:
    """Return a figure's file. `outlines` draws letters as shapes, since suits differ by font."""
    buffer = io.BytesIO()
    with matplotlib_style.context(
        ["default", SETTINGS, {"svg.fonttype": "path"} if outlines else {}]
    ):
        figure.savefig(buffer, format=format, dpi=figure.dpi, metadata=METADATA[format])
    if format == "png":  # without alpha, which makes it smaller; the paper is opaque anyway
        opaque, buffer = Image.open(buffer).convert("RGB"), io.BytesIO()
        opaque.save(buffer, "png", dpi=(figure.dpi, figure.dpi))
    return _svg(buffer.getvalue(), figure, style) if format == "svg" else buffer.getvalue()


def _svg(svg: bytes, figure: Figure, style: Style) -> bytes:
    """Return an SVG with the exact size that was asked for, and the letters of a house's font."""
    if pixels := style.shape.pixels:
        svg = re.sub(rb'width="\S+" height="\S+"', b'width="%d" height="%d"' % pixels, svg, count=1)
    if style.family and b"<text" in svg:
        faces = font_faces(style.family, "".join(each.get_text() for each in figure.findobj(Text)))
        svg = svg.replace(b"</style>", f"{faces}</style>".encode(), 1)
    return svg
