"""How charts and pages look, and the file in which a house keeps that."""

import io
import math
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta
from PIL import Image, ImageOps

from klondike_stats.charts.colors import THEMES, Theme, check_color, scheme_of, theme_of
from klondike_stats.charts.edits import Edits, Names
from klondike_stats.charts.fonts import (
    FONT_FILE,
    check_line,
    font_family,
    last_changed,
    usual_family,
)
from klondike_stats.errors import InputError, check_known, located, shorten, warn
from klondike_stats.limits import as_list, typed
from klondike_stats.textfiles import PathLike, read_toml

_FEWEST_PIXELS, _MOST_PIXELS = 300, 4000
_LARGEST_LOGO, _KEPT_PIXELS = 5000, (900, 180)
_AREA = 35  # square inches, which a chart fills well


class Size(NamedTuple):
    width: float  # inches
    height: float  # of a chart of lines; one of rows takes what they need
    font: float  # points
    dpi: float
    least_height: float = 0
    pixels: tuple[int, int] | None = None  # if the picture may not grow

    def zoomed(self, factor: float) -> "Size":
        """Return the same pixels, with all that is drawn larger by this factor."""
        width, height = self.width / factor, self.height / factor
        return self._replace(width=width, height=height, dpi=self.dpi * factor)


def _exactly(across: int, down: int) -> Size:
    dpi = min(max(math.sqrt(across * down / _AREA), 96), across / SIZES["phone"].width)
    width, height = ((pixels + 0.01) / dpi for pixels in (across, down))  # never rounded down
    font = SIZES["phone" if width < 6 else "article"].font
    return Size(width, height, font, dpi, height, (across, down))


SIZES = {
    "article": Size(7.2, 4.9, 12.5, 170),
    "slide": Size(12.8, 7.2, 19, 150, 7.2),
    "phone": Size(3.9, 4.6, 10.5, 280),
}
SIZES["card"] = _exactly(1200, 630)


def size_of(name: object) -> Size:
    if isinstance(name, str) and name in SIZES:
        return SIZES[name]
    found = re.fullmatch(r"(\d{1,9}) ?[xX×] ?(\d{1,9})", str(name))
    if not found or not all(_FEWEST_PIXELS <= int(n) <= _MOST_PIXELS for n in found.groups()):
        raise InputError(
            f"Unknown size {shorten(name)}. Choose from: {', '.join(SIZES)}; or give pixels, as in "
            f"900x600, from {_FEWEST_PIXELS} to {_MOST_PIXELS:,} each way."
        )
    return _exactly(int(found[1]), int(found[2]))


_FILE_KEYS = ("font", "background", "text", "accent", "logo", "credit", "colors", "chart")
_Credit = Annotated[Annotated[str, Meta(max_length=200)] | None, "Give up to 200 letters."]
Colors = Annotated[Mapping[str, str], 'Map policies to colours, as in {classic = "#0072b2"}.']
_FontFile = Annotated[str, Meta(pattern=FONT_FILE)]
_Font = Annotated[
    str | Annotated[Sequence[_FontFile], Meta(min_length=1, max_length=2)] | None,
    'Give a family, a file, or two files, as in ["regular.ttf", "bold.ttf"].',
]


@dataclass(frozen=True)
class Style:
    """How charts look. All of it is checked when it is made.

    Args:
        size: `article`, `slide`, `phone`, `card`, or pixels, as in "900x600".
        theme: `light` or `dark`. A `background` decides that by itself.
        colors: Maps a policy's name to any Matplotlib colour.
        font: An installed family, a font file, or a regular file and a bold one.
        background, text: Colours. Those of notes and of the grid follow from them.
        accent: The colour of what is highlighted.
        logo: A PNG or JPEG file, for the footer.
        credit: In place of the source line.
        highlight, hide: Names of rows to pick out, and of rows to leave out.
        chart: Maps a chart's name to its `title`, `subtitle`, `note`, `highlight`, `hide`, `names`
            and `decimals`.
    """

    size: str = "article"
    theme: str = "light"
    colors: Colors = field(default_factory=dict)
    font: _Font = None
    background: str | None = None
    text: str | None = None
    accent: str | None = None
    logo: Annotated[str | None, 'Name a file: "logo.png".'] = None
    credit: _Credit = None
    highlight: Names = ()
    hide: Names = ()
    chart: Annotated[Mapping[str, dict[str, Any]], "Start each with [chart.NAME]."] = field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        logo = os.fspath(self.logo) if isinstance(self.logo, os.PathLike) else self.logo
        vars(self).update(typed(Style, vars(self) | {"logo": logo}))
        for key in ("highlight", "hide"):
            vars(self)[key] = tuple(as_list(getattr(self, key)))
        for name, edits in self.chart.items():
            with located(f"[chart.{name}]"):
                typed(Edits, edits)
        check_known("theme", [self.theme], THEMES)
        for policy, color in self.colors.items():
            check_color(f"The colour of {policy}", color)
        if self.credit:
            check_line("`credit`", self.credit)
        _ = self.shape, self.tones, self.family, self.logo_png

    @classmethod
    def read(cls, path: PathLike) -> "Style":
        """Return the style in a file. The paths in it start from its folder."""
        given, folder = read_toml(path), Path(path).absolute().parent
        with located(path):
            given = typed(Style, given, _FILE_KEYS)
            if "logo" in given:
                given["logo"] = folder / given["logo"]
            font = given.get("font", "")
            files = [font] if isinstance(font, str) else font
            if re.search(FONT_FILE, files[0]):
                given["font"] = [str(folder / each) for each in files]
            return cls(**given)

    @cached_property
    def shape(self) -> Size:
        return size_of(self.size)

    @cached_property
    def tones(self) -> Theme:
        return theme_of(self.theme, self.background, self.text, self.accent)

    @cached_property
    def family(self) -> str | None:
        return None if self.font is None else font_family(self.font)

    @cached_property
    def logo_png(self) -> bytes | None:
        return (
            None
            if self.logo is None
            else _logo(path := Path(self.logo).absolute(), last_changed("logo", path))
        )

    @property
    def families(self) -> list[str]:
        """The font's family and its fallback, as Matplotlib takes them."""
        return [self.family or usual_family(), "sans-serif"]

    @property
    def edits(self) -> Edits:
        """What it changes of every chart."""
        return Edits(highlight=self.highlight, hide=self.hide)


StyleLike = Style | PathLike | None


def style_of(style: StyleLike, **changes: Any) -> Style:
    """Return a style, or that of a file, with those of the changes that are not the defaults."""
    if isinstance(style, str | os.PathLike):
        style = Style.read(style)
    elif not isinstance(style, Style | None):
        raise InputError(f'`style` cannot be {shorten(style)}. Name a file, as in "house.toml".')
    changes = {key: value for key, value in changes.items() if value is not None}
    usual, asked, style = Style(), Style(**changes), style or Style()
    changes = {
        key: value for key in changes if (value := getattr(asked, key)) != getattr(usual, key)
    }
    changes["colors"] = {**style.colors, **asked.colors}
    style = replace(style, **changes)
    if "theme" in changes and scheme_of(style.tones.paper) != style.theme:
        warn(f"--theme {style.theme} has no effect: the style has a background of its own.")
        return replace(style, theme=usual.theme)
    return style


@lru_cache(8)
def _logo(path: Path, changed: int) -> bytes:
    """Return a logo as a PNG no larger than a footer needs, without the file's own metadata."""
    try:
        with (
            warnings.catch_warnings(action="error"),
            Image.open(path, formats=["PNG", "JPEG"]) as image,
        ):
            if max(image.size) > _LARGEST_LOGO:
                raise Image.DecompressionBombError
            logo = ImageOps.exif_transpose(image).convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"The logo {path} is over {_LARGEST_LOGO:,} pixels. Shrink it.") from None
    except (OSError, ValueError, SyntaxError, Warning):
        raise InputError(f"The logo {path} is no whole PNG or JPEG. Save it as one.") from None
    logo.thumbnail(_KEPT_PIXELS)
    logo.info.clear()
    logo.save(png := io.BytesIO(), "png")
    return png.getvalue()
