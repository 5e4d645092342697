"""Composing a page from a summary: its sections in order, with their charts drawn."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from klondike_stats.charts.export import METADATA, Picture, picture_of
from klondike_stats.reporting.blocks import Block, Command, Heading, Paragraph, Plot, Source, Table
from klondike_stats.reporting.csvfiles import to_csv
from klondike_stats.reporting.layout import worded
from klondike_stats.reporting.sections import SECTIONS
from klondike_stats.reporting.summary import Summary
from klondike_stats.texts.language import Language


class Figure(NamedTuple):
    name: str
    picture: Picture
    phone_svg: bytes


Item = Heading | Paragraph | Command | Table | Figure


def compose(summary: Summary, say: Language) -> tuple[list[Item], dict[str, bytes]]:
    """The page's items, and the files of its charts."""
    items: list[Item] = []
    files: dict[str, bytes] = {}
    for block in _blocks(summary, say):
        if not isinstance(block, Plot):
            items.append(block)
        elif block.chart.name in summary.layout.charts:
            figure = _drawn(block, summary, say)
            items.append(figure)
            files |= {f"{figure.name}.{kind}": data for kind, data in figure.picture.files.items()}
            files[f"{figure.name}.csv"] = to_csv(_plotted(block))
            texts = say("page.texts", caption=figure.picture.caption, alt=figure.picture.alt)
            files[f"{figure.name}.txt"] = texts.encode()
    return items, files


def _blocks(summary: Summary, say: Language) -> Iterator[Block]:
    source, layout = Source(summary.tables, summary.identities, say), summary.layout
    yield Heading(worded(layout.title, say.code) or say("page.title"), 1)
    yield source.text(
        "page.made_by" if summary.minutes else "page.made_quickly_by", minutes=summary.minutes
    )
    yield Command(_command(summary, say))
    yield source.text("page.intervals", confidence=layout.confidence)
    for name in dict.fromkeys(layout.sections):
        yield from SECTIONS[name](source)
    yield source.heading("page.method")
    if "games" in summary.tables:
        yield source.text("page.fair")
        yield source.text("page.bots")
    yield source.text("page.seeds", seeds=", ".join(map(str, _seeds(summary))))
    if say.code != "en":
        yield source.text("page.translation")


def _command(summary: Summary, say: Language) -> str:
    return summary.command + f" --lang {say.argument}" * (say.argument != "en")


def _seeds(summary: Summary) -> list[int]:
    return sorted({seed for table in summary.tables.values() for seed in table["seed"]})


def _plotted(plot: Plot) -> pl.DataFrame:
    """The columns that name a row, and those that the chart reads."""
    naming = ("rules", "rules_a", "policy", "a", "b", "seed", "deals")
    wanted = {
        *naming,
        *(name + end for name in plot.chart.columns for end in ("", "_upper", "_ci")),
    }
    return plot.table.select(name for name in plot.table.columns if name in wanted)


def _drawn(plot: Plot, summary: Summary, say: Language) -> Figure:
    layout = summary.layout
    name = "-".join([plot.chart.name, *re.findall(r"[a-z0-9.]+", plot.variant)])
    title = worded(layout.titles.get(name) or layout.titles.get(plot.chart.name, ""), say.code)
    draw = partial(
        picture_of,
        plot.chart,
        plot.table,
        say,
        title=title,
        command=_command(summary, say),
        confidence=layout.confidence,
    )
    picture = draw(layout.style(), METADATA)
    phone = picture if layout.size == "phone" else draw(layout.style("phone"), ["svg"])
    return Figure(name, picture, phone.files["svg"])
