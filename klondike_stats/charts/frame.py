"""The frame around a drawing: title and subtitle above; note, source and logo below.

Lengths are in inches.
"""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Bbox
from PIL import Image

from klondike_stats.charts.fonts import LEADING, height_of, wrap
from klondike_stats.charts.style import Size, Style
from klondike_stats.charts.words import Words
from klondike_stats.errors import InputError

# In font sizes. A title and a subtitle shrink as far as their second size if that saves a line.
_TITLE, _SUBTITLE, _NOTE = (1.56, 1.16), (1.06, 0.86), (0.8, 0.8)
_MARGIN, _CARD_MARGIN, _UNDER_TITLE, _AROUND_PLOT, _LOGO_HEIGHT = 1.3, 2.8, 0.3, 1.3, 2.0
_LOGO_WIDTH = 0.28  # the most, of the picture's width
_ILLEGIBLE = 4  # pixels


class TooSmallError(InputError):
    """A chart cannot fit its pixels."""


class _Block(NamedTuple):
    text: str
    font: FontProperties
    height: float


class Frame:
    """The words around a drawing. They take the `height`, and leave it the `width`."""

    def __init__(self, style: Style, size: Size, words: Words, is_card: bool = False) -> None:
        self._style, self._size, em = style, size, size.font / 72
        margin = _CARD_MARGIN if is_card else _MARGIN
        self._soft = style.tones.ink if is_card else style.tones.faint
        self._side, self._edge = margin * em, 0.75 * margin * em
        self.width = size.width - 2 * self._side
        self._logo = Image.open(io.BytesIO(style.logo_png)) if style.logo_png else None
        self._logo_size = wide, tall = 0.0, 0.0
        if logo := self._logo:
            scale = min(_LOGO_HEIGHT * em / logo.height, _LOGO_WIDTH * size.width / logo.width)
            self._logo_size = wide, tall = logo.width * scale, logo.height * scale
        self._title = self._block(words.title, _TITLE, "bold")
        self._subtitle = self._block(words.subtitle, _SUBTITLE)
        self._note = self._block(words.note, _NOTE)
        self._source = self._block(words.source, _NOTE, beside=wide + em if logo else 0)
        self._subtitle_at = self._edge + (
            self._title.height + _UNDER_TITLE * em if words.title else 0
        )
        self._foot = self._edge + max(self._source.height, tall + em / 4 if logo else 0)
        self._above = self._subtitle_at + self._subtitle.height
        self._below = self._foot + self._note.height
        self._above += _AROUND_PLOT * em if self._above > self._edge else 0
        self._below += _AROUND_PLOT * em if self._below > self._edge else 0
        self.height = self._above + self._below

    def _block(
        self, text: str, scales: tuple[float, float], weight: str = "normal", beside: float = 0
    ) -> _Block:
        """Return a text at the largest of its sizes that takes the fewest lines."""
        blocks = []
        for scale in np.arange(scales[0], scales[1] - 0.01, -0.05):
            points = round(float(self._size.font * scale), 1)
            font = FontProperties(family=self._style.families, size=points, weight=weight)
            blocks.append((wrap(text, font, 72 * (self.width - beside)), font))
            if "\n" not in blocks[-1][0]:
                break
        text, font = min(blocks, key=lambda block: block[0].count("\n"))
        return _Block(text, font, height_of(text, font) / 72)

    def draw(self, figure: Figure, needed: float) -> Bbox:
        """Size the figure for a drawing this tall, and return that drawing's part of it."""
        size, theme = self._size, self._style.tones
        height = size.height if size.pixels else max(size.least_height, self.height + needed)
        figure.set_size_inches(size.width, height)
        figure.set_facecolor(theme.paper)
        left = self._side / size.width
        for block, top, color in (
            (self._title, height - self._edge, theme.ink),
            (self._subtitle, height - self._subtitle_at, self._soft),
            (self._note, self._foot + self._note.height, self._soft),
            (self._source, self._edge + self._source.height, self._soft),
        ):
            if block.text:
                text = figure.text(left, top / height, block.text, va="top", parse_math=False)
                text.set(fontproperties=block.font, color=color, linespacing=LEADING)
        if self._logo:
            wide, tall = self._logo_size[0] / size.width, self._logo_size[1] / height
            ax = figure.add_axes((1 - left - wide, self._edge / height, wide, tall), label="logo")
            ax.imshow(self._logo, aspect="auto")
            ax.set_axis_off()
        needed = min(needed, room := height - self.height)
        bottom = self._below + (room - needed) / 2
        return Bbox.from_bounds(left, bottom / height, 1 - 2 * left, needed / height)


def fitted(size: Size, height_at: Callable[[Size], float]) -> Size:
    """Return the size at which a picture fits. Where the pixels are fixed, its contents shrink."""
    while (height := height_at(size)) > size.height + 1e-6 and size.pixels:
        size = size.zoomed(min(0.97, (size.height / height) ** 0.75))
        if size.font * size.dpi / 72 < _ILLEGIBLE:
            raise TooSmallError(
                "A chart has too many rows to be read at this size. Leave some out with --hide, "
                "or give a larger --size."
            )
    return size
