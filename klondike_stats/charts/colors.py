"""Themes: the colours of a chart or a page, legible on any background."""

from typing import NamedTuple

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb, to_rgba

from klondike_stats.errors import InputError, shorten

# The least contrast with the background. Those of text are WCAG's, for small and for bold letters.
TEXT, BOLD_TEXT, MARK, _VISIBLE = 4.5, 3.0, 2.0, 1.3


class Theme(NamedTuple):
    paper: str
    ink: str
    faint: str  # for notes, and for the marks that others are set against
    grid: str
    muted: str  # for the marks that are not picked out
    accent: str  # for those that are
    loss: str
    others: tuple[str, ...]  # for lines that cross, after Okabe and Ito's colour-blind palette


THEMES = {
    "light": Theme(
        *("#ffffff", "#1f2328", "#646b76", "#e9ebee", "#c2c7cf", "#1565a9", "#c8432b"),
        ("#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    ),
    "dark": Theme(
        *("#16191d", "#e8eaed", "#a3a9b1", "#2b3036", "#5d636b", "#4da3e8", "#f0705a"),
        ("#f0b429", "#2cc497", "#e09ac1", "#a5d8f5"),
    ),
}


def check_color(what: str, color: object) -> None:
    if not is_color_like(color):
        raise InputError(
            f'{what} cannot be {shorten(color)}. Give a name such as "teal", or a code such as '
            '"#0072b2".'
        )


def theme_of(name: str, background: str | None, text: str | None, accent: str | None) -> Theme:
    """Return a shipped theme, or one around a user's colours, which are kept or refused."""
    own = {"background": background, "text": text, "accent": accent}
    for key, color in own.items():
        if color is not None:
            check_color(f"`{key}`", color)
            if to_rgba(color)[3] < 1:
                raise InputError(f"`{key}` cannot be see-through, as {color} is. Give a solid one.")
    paper = to_hex(background or THEMES[name].paper)
    for key, least in (("text", TEXT), ("accent", _VISIBLE)):
        if (color := own[key]) and (ratio := contrast(color, paper)) < least:
            raise InputError(
                f"`{key}` {color} is too faint on the background {paper}: their contrast is "
                f"{int(ratio * 10) / 10} to 1, and must be {least}. Change either of the two."
            )
    theme = THEMES[scheme_of(paper)]
    if background or text:
        ink = to_hex(text) if text else legible(theme.ink, paper, TEXT)
        grey = to_hex(str(np.mean(to_rgb(mixed(paper, ink, 0.3)))))
        faint, grid = legible(mixed(paper, ink, 0.7), paper, TEXT), mixed(paper, ink, 0.1)
        marks = (
            legible(color, paper, MARK) for color in (grey, theme.accent, theme.loss, *theme.others)
        )
        muted, usual, loss, *others = marks
        theme = Theme(paper, ink, faint, grid, muted, usual, loss, tuple(others))
    return theme._replace(accent=to_hex(accent or theme.accent))


def scheme_of(paper: str) -> str:
    return "dark" if contrast("white", paper) > contrast("black", paper) else "light"


def legible(color: str, paper: str, least: float) -> str:
    """Return the colour, made darker or lighter until it has this contrast with the paper."""
    pole = "white" if scheme_of(paper) == "dark" else "black"
    steps = (mixed(color, pole, step / 20) for step in range(21))
    return next(each for each in steps if contrast(each, paper) >= least)


def contrast(one: str, other: str) -> float:
    """Return WCAG's ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(color: str) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in to_rgb(color)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def mixed(color: str, other: str, share: float) -> str:
    red, green, blue = (1 - share) * np.array(to_rgb(color)) + share * np.array(to_rgb(other))
    return to_hex((min(1, red), min(1, green), min(1, blue)))
