"""Measuring one cell, or two on the deals that they share."""

from dataclasses import replace

from klondike_stats.analysis.intervals import Row
from klondike_stats.analysis.paired import paired_row
from klondike_stats.analysis.tally import Tally
from klondike_stats.runs.cells import Cell


def tally_of(cell: Cell) -> Tally:
    return Tally.of_run(cell.scan(), cell.rules, cell.naming)


def difference(a: Cell, b: Cell, confidence: float) -> Row:
    return paired_row(a.paired_with(b), a.rules, b.rules, confidence)


def on_common_deals(cells: list[Cell]) -> list[Cell]:
    return [replace(cell, deals=min(each.deals for each in cells)) for cell in cells]
