"""One player with and without something, on the same deals: tips, and the cheat sheet's rules."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from klondike_stats.analysis.highlights import side_of_zero
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.measuring import difference
from klondike_stats.analysis.moves import plays_for_dollars
from klondike_stats.game.rules import Rules
from klondike_stats.policies.lists.cheatsheet import sheet_for
from klondike_stats.runs.cells import Cell
from klondike_stats.runs.identity import Player

VERDICTS = ("helps", "mixed", "nothing", "hurts")
NEGLIGIBLE = {"points": 0.001, "money": 0.10}

_CHEATSHEET = Player("cheatsheet")


def tip_rows(cells: list[Cell], tips: Sequence[Sequence[Any]], confidence: float) -> Iterator[Row]:
    """A tip is its name, the runs with it and without, and whether it is followed anyway."""
    by_run = {cell.run.id: cell for cell in cells}
    for name, following, without, already in tips:
        if following in by_run and without in by_run:
            plain = by_run[following if already else without]
            row = plain.naming | {"tip": name, "already": already}
            yield row | _worth(by_run[following], by_run[without], confidence)


def is_sheet_less_a_rule(cell: Cell) -> bool:
    return cell.player.built_in == _CHEATSHEET.built_in and "without" in cell.player.settings


def sheet_rows(cells: list[Cell], confidence: float) -> Iterator[Row]:
    """What the cheat sheet loses without each of its rules."""
    whole = {(cell.rules, cell.seed): cell for cell in cells if cell.player == _CHEATSHEET}
    for cell in filter(is_sheet_less_a_rule, cells):
        sheet, number = sheet_for({}, cell.rules), cell.player.settings["without"]
        full = whole.get((cell.rules, cell.seed))
        if (
            full
            and full.run.spec["behaviour"]["list"] == sheet.digest()
            and sheet.rules[number - 1 :]
        ):
            row = full.naming | {"rule": number, "says": str(sheet.rules[number - 1])}
            yield row | _worth(full, cell, confidence)


def _worth(better: Cell, other: Cell, confidence: float) -> Row:
    pair = difference(better, other, confidence)
    return {key: pair[key] for key in pair if key.startswith(("deals", "win_rate", "vegas_ev"))}


def worth_of(row: Row) -> tuple[Estimate, str]:
    """In dollars with limited passes, and else in wins; and which of the two kinds that is."""
    if plays_for_dollars(Rules.parse(row["rules"])):
        return Estimate.of(row, "vegas_ev_diff"), "money"
    return Estimate.of(row, "win_rate_diff"), "points"


def effect_of(row: Row) -> int:
    """1 for a clear gain that is large enough to matter, -1 for such a loss, and else 0."""
    worth, kind = worth_of(row)
    sign = {"yes": 1, "no": -1}.get(side_of_zero(worth), 0)
    return sign * (abs(worth.value) >= NEGLIGIBLE[kind])


def sorted_tips(tips: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    """Each tip's verdict and rows: by verdict, and then by its mean gain in wins."""

    def verdict(rows: pl.DataFrame) -> str:
        effects = frozenset(map(effect_of, rows.iter_rows(named=True))) - {0}
        return {(1,): "helps", (-1,): "hurts", (): "nothing"}.get(tuple(effects), "mixed")

    judged = [(verdict(rows), rows) for rows in tips.partition_by("tip", maintain_order=True)]
    return sorted(judged, key=lambda tip: (VERDICTS.index(tip[0]), -sum(tip[1]["win_rate_diff"])))
