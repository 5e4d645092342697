"""A page as Markdown, and as HTML that needs no other file. Users' text stays text in both."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from klondike_stats.charts.colors import TEXT, legible, scheme_of
from klondike_stats.charts.fonts import css_name, data_address, font_faces
from klondike_stats.charts.picture import Picture
from klondike_stats.charts.style import SIZES, Style
from klondike_stats.reports.blocks import Command, Entry, Fold, Heading, Listing, Paragraph, Table
from klondike_stats.reports.report import PREVIEW, Layout
from klondike_stats.reports.topics import Drawn, Item

_FOOTER = (
    ".credit { display: flex; justify-content: space-between; align-items: center; gap: 1rem;"
    " margin-top: 2rem; font-size: .8rem; color: var(--faint); }"
    " .credit img { width: auto; height: auto; max-height: 2.2rem; max-width: 40%; }"
)


class House(NamedTuple):
    css: Markup  # for a `<style>`
    footer: Markup  # the credit and the logo, if there are any


def house_of(style: Style, text: str) -> House:
    """Return a style as CSS and a footer. Its font has the letters of `text`.

    The variables are `--paper`, `--ink`, `--faint`, `--grid`, `--muted`, `--accent`, `--link` (the
    accent, legible as text) and `--font`.
    """
    theme, credit = style.tones, style.credit or ""
    names = ("paper", "ink", "faint", "grid", "muted", "accent")
    values = {name: getattr(theme, name) for name in names}
    values |= {"link": legible(theme.accent, theme.paper, TEXT), "font": "system-ui, sans-serif"}
    faces = logo = footer = ""
    if style.family:
        values["font"] = f"{css_name(style.family)}, {values['font']}"
        faces = font_faces(style.family, text + credit)
    if style.logo_png:
        logo = Markup('<img src="{}" alt="">').format(data_address("image/png", style.logo_png))
    if credit or logo:
        footer = Markup('<footer class="credit"><span>{}</span>{}</footer>').format(credit, logo)
    variables = " ".join(f"--{name}: {value};" for name, value in values.items())
    css = f"{faces}:root {{ color-scheme: {scheme_of(theme.paper)}; {variables} }} {_FOOTER}"
    return House(Markup(css), Markup(footer))


# They escape every value, so that users' text stays text.
TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def to_html(items: Sequence[Item], lang: str, layout: Layout, lead: Picture | None = None) -> str:
    """Return a report's page. Its first item is the title, and `lead` is for previews."""
    TEMPLATES.filters.update(embedded=partial(data_address, "image/svg+xml"), unbroken=_unbroken)
    kinds = [(type(item).__name__, item) for item in items]
    text = _text_of(items) + "SVG PNG PDF CSV 0123456789.:"  # which the template adds
    preview = {"lead": lead, "image": layout.address_of(PREVIEW), "pixels": SIZES["card"].pixels}
    return TEMPLATES.get_template("report.html").render(
        items=kinds, lang=lang, house=house_of(layout.look(), text), url=layout.url, **preview
    )


def _text_of(part: object) -> str:
    if isinstance(part, list | tuple) and not isinstance(part, Drawn):
        return "".join(map(_text_of, part))
    return part if isinstance(part, str) else ""


def _unbroken(text: str) -> Markup:
    """Keep each sign on the line of its dollars, or a loss would read as a gain."""
    escaped = str(escape(text))  # as Markup, it would escape the tags that go in too
    return Markup(re.sub(r"[+−]\$[\d,.]+", r'<span class="amount">\g<0></span>', escaped))


def to_markdown(items: Iterable[Item], credit: str | None = None) -> str:
    return "\n\n".join(map(_as_markdown, [*items, *([Paragraph(credit)] if credit else [])])) + "\n"


def escaped(text: str) -> str:
    """Return text that no Markdown reader takes for markup, a formula or HTML."""
    plain = html.escape(re.sub(r"[\r\n]+", " ", text), quote=False)
    return re.sub(r"[\\`*\[\]|$~#]|(?<!\w)_|_(?!\w)|(?<=_)_|_(?=_)", r"\\\g<0>", plain)


def _as_markdown(item: Item) -> str:
    match item:
        case Heading(text, level):
            return f"{'#' * level} {escaped(text)}"
        case Paragraph(text, strong):
            # At the start of a line these would begin a list.
            line = re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", escaped(text).strip())
            return f"**{line}**" if strong else line
        case Command(text):
            return "    " + re.sub(r"[\r\n]+", " ", text)
        case Table(header, rows, text_columns):
            rule = ["---" if index < text_columns else "---:" for index in range(len(header))]
            lines = [list(map(escaped, header)), rule, *(list(map(escaped, row)) for row in rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case Listing(entries):
            return "\n".join(f"- {_entry(entry)}" for entry in entries)
        case Fold(text):
            return (
                f"<details><summary>{html.escape(text, quote=False)}</summary>"
                if text
                else "</details>"
            )
        case Drawn(name, picture):
            image = f"![{escaped(picture.alt)}]({name}.svg)"
            return f"{image}\n\n[CSV]({name}.csv)" if picture.data else image


def _entry(entry: Entry) -> str:
    lead, text = escaped(entry.lead).strip(), _as_markdown(Paragraph(entry.text))
    lead = f"[{lead}]({entry.link})" if entry.link else f"**{lead}**" if lead else ""
    return f"{lead}{entry.joint}{text}"
