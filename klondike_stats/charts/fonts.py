"""Fonts: finding one that has the letters, measuring text in points, and embedding it in a file."""

import base64
import io
import logging
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import (
    FontEntry,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
    get_font,
)
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from klondike_stats.errors import InputError, is_one_line, shorten, unknown

LEADING = 1.2  # from one line to the next, in font sizes
_SLACK = 1.02  # hinting widens letters a little
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)
_WEIGHTS = (400, 700)


@cache
def usual_family() -> str:
    """Return the family of our charts. Its package's files come before any that are installed."""
    name = "Source Sans Pro"
    for face, weight in zip(("Regular", "Bold"), _WEIGHTS, strict=True):
        path = files("font_source_sans_pro") / "files" / f"SourceSansPro-{face}.ttf"
        entry = FontEntry(str(path), name=name, weight=weight, size="scalable")
        fontManager.ttflist.insert(0, entry)
    return name


def check_line(what: str, text: object) -> None:
    """Refuse what is no line of text, or has letters that no installed font can draw."""
    if not isinstance(text, str) or not is_one_line(text):
        raise InputError(f"{what} cannot be {shorten(text)}. Give one line of text.")
    for weight in ("normal", "bold"):
        _covering(FontProperties(family=[usual_family(), "DejaVu Sans"], weight=weight), text)


def choose_fonts(drawing: Artist) -> None:
    """Give each text the further fonts that its letters need."""
    for text in drawing.findobj(Text):
        text.set_fontproperties(_covering(text.get_fontproperties(), text.get_text()))


@lru_cache(8)
def ruler(dpi: float) -> RendererAgg:
    """Return a renderer for measuring. Matplotlib remembers a text's size while it lasts."""
    return RendererAgg(1, 1, dpi)  # type: ignore[no-untyped-call]


def width_of(text: str, font: FontProperties) -> float:
    """Return the width of a text's widest line."""
    advances = _advances(_covering(font, text))
    return max(sum(map(advances.__getitem__, line)) for line in text.split("\n"))


def height_of(text: str, font: FontProperties) -> float:
    """Return the height of a text's lines, as Matplotlib sets them in this font."""
    return _height(text.count("\n") + 1, font) if text else 0


@lru_cache(1024)
def _height(lines: int, font: FontProperties) -> float:
    text = Text(0, 0, "\n".join("H" * lines), fontproperties=font, linespacing=LEADING)
    text.set_figure(_SCRATCH)
    return text.get_window_extent(ruler(_SCRATCH.dpi)).height * 72 / _SCRATCH.dpi


_SCRATCH = Figure(dpi=720)


def wrap(text: str, font: FontProperties, width: float) -> str:
    """Break text into lines at spaces; a word that is too long at punctuation, or else anywhere."""
    advances = _advances(_covering(font, text))

    def fits(piece: str) -> bool:
        return sum(map(advances.__getitem__, piece.strip(" "))) <= width

    pieces = re.split(r"(?<= )(?!\d[).,;]|\d$)", text.replace("\n", " "))  # "Draw 3" stays whole
    for seam in (r"(?<=[ ,:=/_-])", ""):
        pieces = [
            part for each in pieces for part in ([each] if fits(each) else re.split(seam, each))
        ]
    lines = [""]
    for piece in pieces:
        if lines[-1] and not fits(lines[-1] + piece):
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip(" ") for line in lines)


class _Advances(dict[str, float]):
    """The width of each letter, measured when it is first met."""

    def __init__(self, font: FontProperties) -> None:
        self._font = font

    def __missing__(self, letter: str) -> float:
        measure = text_to_path.get_text_width_height_descent
        around, without = (measure(text, self._font, False)[0] for text in (f"H{letter}H", "HH"))
        return self.setdefault(letter, (around - without) * _SLACK)


_advances = cache(_Advances)


def _covering(font: FontProperties, text: str) -> FontProperties:
    """Return the font with further families for the letters that it lacks."""
    for letter in sorted(set(text)):
        shapeless = unicodedata.category(letter) == "Cf" or ord(letter) in _VARIATION_SELECTORS
        if letter.isascii() or shapeless:
            continue
        families = font.get_family()
        if not any(_has(family, font.get_weight(), letter) for family in families):
            other = next(
                (name for name in installed_families() if _has(name, font.get_weight(), letter)), ""
            )
            if not other:
                raise InputError(
                    f"No installed font has the letter U+{ord(letter):04X} of {shorten(text)}, so "
                    "a chart would show a box. Install a font that has it, such as one of the Noto "
                    "family, or use other letters; --name gives a player another name in a report."
                )
            font = font.copy()
            font.set_family([*families, other])
    return font


@cache
def _has(family: str, weight: int | str, letter: str) -> bool:
    return bool(
        get_font(findfont(FontProperties(family=[family], weight=weight))).get_char_index(
            ord(letter)
        )
    )


@cache
def installed_families() -> list[str]:
    """Return the fonts' families, with any that were installed since Matplotlib listed them."""
    for path in set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # a font of bitmaps, which it cannot use
            fontManager.addfont(path)
    names = {usual_family(), *(entry.name for entry in fontManager.ttflist)}
    return sorted(name for name in names if not re.search("Last ?Resort", name))  # all boxes


FONT_FILE = r"(?i)\.(ttf|otf|ttc|woff2?)$"
_MOST_BYTES = 32 * 2**20
logging.getLogger("fontTools").setLevel(logging.ERROR)  # it names each table that it drops


def font_family(font: str | Sequence[str]) -> str:
    """Return Matplotlib's name for a family, a file, or a regular file and a bold one."""
    if isinstance(font, str) and not re.search(FONT_FILE, font):
        known = installed_families()
        if name := next((name for name in known if name.casefold() == font.casefold()), None):
            return name
        nearest = unknown("font", font, known).args[0].partition(" Choose from:")[0]
        raise InputError(f"{nearest} Name an installed family, or a .ttf or .otf file.")
    paths = [Path(each).absolute() for each in ([font] if isinstance(font, str) else font)]
    return _register(tuple((str(path), last_changed("font", path)) for path in paths))


@cache
def _register(paths: tuple[tuple[str, int], ...]) -> str:
    """Register font files under a name of their own, so that no installed font stands in."""
    digest, names = sha256(), []
    for path, _ in paths:
        try:
            face = get_font(path)
            _subset(path, "0")
        except Exception:  # FreeType and fontTools raise all kinds for a damaged file
            raise InputError(f"{path} is not a font. Give a .ttf or .otf file.") from None
        if not all(map(face.get_char_index, b"0123456789")):
            raise InputError(f"The font {path} has no digits. Give one that is made for text.")
        digest.update(Path(path).read_bytes())
        names.append(re.sub(r"[^\w ]", "", face.family_name))
    name = f"{names[0]} h{digest.hexdigest()[:6]}"
    for (path, _), weight in zip((paths[0], paths[-1]), _WEIGHTS, strict=True):
        fontManager.ttflist.append(FontEntry(path, name=name, weight=weight, size="scalable"))
    return name


def font_faces(family: str, text: str) -> str:
    """Return CSS that carries the letters of this text, for readers who lack the font."""
    letters, faces = "".join(sorted(set(text))), []
    for weight in _WEIGHTS:
        data = _subset(findfont(FontProperties(family=[family], weight=weight)), letters)
        source = f"url({data_address('font/woff', data)})"
        faces += [f"@font-face{{font-family:{css_name(family)};font-weight:{weight};src:{source}}}"]
    return "".join(faces)


def css_name(family: str) -> str:
    return "'" + re.sub(r"[^\w .-]", lambda found: f"\\{ord(found[0]):06x}", family) + "'"


@lru_cache(16)
def _subset(path: str, letters: str) -> bytes:
    from fontTools import subset  # type: ignore[import-untyped]

    options = subset.Options(flavor="woff", hinting=False, layout_features=["kern"])
    options.font_number = getattr(path, "face_index", 0)
    cutter, packed = subset.Subsetter(options), io.BytesIO()
    with subset.load_font(str(path), options) as font:
        cutter.populate(text=letters)
        cutter.subset(font)
        subset.save_font(font, packed, options)
    return packed.getvalue()


def data_address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def last_changed(what: str, path: Path) -> int:
    """Check a style's file, and return when it last changed, so that a notebook sees an edit."""
    if not path.is_file():
        raise InputError(
            f"There is no {what} file {shorten(path.name)} in {path.parent}. Check the path, which "
            "starts from the style file's folder."
        )
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"The {what} {path} is over {_MOST_BYTES >> 20} MiB. Give a smaller one.")
    return path.stat().st_mtime_ns
