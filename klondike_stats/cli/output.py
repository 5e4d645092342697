"""Printing results, as JSON lines or as a table for people."""

import textwrap
from collections.abc import Callable, Iterable

from klondike_stats.analysis.intervals import Row
from klondike_stats.errors import harmless
from klondike_stats.game.deal import Deal
from klondike_stats.reporting.blocks import Source
from klondike_stats.texts.language import language

_WIDTH = 100


def print_table(rows: Iterable[Row], /, **columns: str | Callable[[Row], str]) -> None:
    """The columns are given as for a report's table."""
    header, cells, text_columns = Source({}, {}, language("en")).table(rows, **columns)
    lines = [[harmless(cell).replace("\xa0", " ") for cell in line] for line in (header, *cells)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = [
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        print("  ".join(padded).rstrip())


def print_text(text: str) -> None:
    print(textwrap.fill(harmless(text), _WIDTH, break_on_hyphens=False).replace("\xa0", " "))


def print_message(key: str, **values: object) -> None:
    print_text(language("en")(key, **values))


def deal_name(row: Row) -> str:
    name = Deal((), (), row["deal"], row.get("id")).name
    return name.replace("Deal", "Position", 1) if "waste" in row or "start" in row else name
