"""One player on the same deals under several pass limits."""

import math
from collections import defaultdict
from collections.abc import Iterator

from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.measuring import difference, on_common_deals, tally_of
from klondike_stats.analysis.summary import summary_row
from klondike_stats.game.rules import Rules
from klondike_stats.runs.cells import Cell

_FEWEST_LIMITS = 3


def sweeps_among(cells: list[Cell]) -> list[list[Cell]]:
    """The cells of one player under rules that differ only in passes, fewest passes first."""
    families = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: (-cell.rules.draw, cell.rules.passes or math.inf)):
        families[
            cell.behaviour, cell.run.name, cell.seed, Rules.parse(cell.rules, passes=None)
        ].append(cell)
    return [on_common_deals(each) for each in families.values() if len(each) >= _FEWEST_LIMITS]


def sweep_rows(sweep: list[Cell], confidence: float) -> Iterator[Row]:
    """`gain` is over the row before. `after` is all that unlimited further passes add."""
    family, last = Rules.parse(sweep[0].rules, passes=None), sweep[-1]
    charged = family.charge_a_recycle and not family.score_floor  # a floor hides what was paid
    for index, cell in enumerate(sweep):
        tally = tally_of(cell)
        row = summary_row(tally, confidence)
        row |= {"rules": family.label, "draw": family.draw, "passes": cell.rules.passes}
        if charged:
            row |= tally.mean_score_as_played(confidence).named("score_as_played")
        if index:
            gain = difference(cell, sweep[index - 1], confidence)
            row |= _renamed(gain, "gain", "win_rate", "vegas_ev", "score")
        if charged and cell is not last and last.rules.passes is None:
            rest = difference(last, cell, confidence)
            row |= _renamed(rest, "after", "earned", "penalty", "paid", "score", "net")
        yield row


def _renamed(pair: Row, ending: str, *names: str) -> Row:
    row: Row = {}
    for name in names:
        row |= Estimate.of(pair, f"{name}_diff").named(f"{name}_{ending}")
    return row
