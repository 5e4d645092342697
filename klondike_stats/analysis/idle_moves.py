"""How often a legal move neither builds a foundation nor shows a card."""

from collections.abc import Iterator

from klondike_stats.analysis.intervals import Row, wilson
from klondike_stats.analysis.results import CLASSIC
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.runs.cells import Cell

_DEALS = 1000


def idle_move_rows(cells: list[Cell], confidence: float) -> Iterator[Row]:
    """The share of `classic`'s games in which a run could be split, and the earliest example."""
    for cell in (cell for cell in cells if cell.player == CLASSIC and not cell.rules.overrides):
        deals = shuffled(cell.rules, cell.seed, 0, min(cell.deals, _DEALS))
        outcomes, lines, _ = CompiledPolicy("classic", {}).play(cell.rules, deals, 0, 0, True)
        found = []
        for number, (deal, outcome) in enumerate(zip(deals, outcomes, strict=True)):
            position = Position.dealt(cell.rules, deal)
            for code in lines[number, : outcome["moves"]].tolist():
                if move := next(filter(_splits_a_run, position.moves), None):
                    found.append((position.moves_made, number, str(position), str(move)))
                    break
                position = position.after_code(code)
        *_, example, move_name = min(found, default=(0, 0, "", ""))
        share = wilson(len(found), len(deals), confidence).named("share")
        yield cell.naming | {"deals": len(deals), "position": example, "move": move_name} | share


def _splits_a_run(move: Move) -> bool:
    return move.from_column and move.to_column and not (move.turns_card or move.empties_column)
