"""Turning the solver's path into moves on a real layout."""

from klondike_stats.compiled import entry_point, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.legal import Moves, turn_stock
from klondike_stats.engine.moves import FOUNDATION, WASTE, move_of
from klondike_stats.engine.play import play_into_line
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, card_at, columns_holding, natural_targets
from klondike_stats.solver.node import UP
from klondike_stats.solver.pruning import safe_cards
from klondike_stats.solver.search import MAX_DEPTH, Search

# A step is at most two moves, and each of 24 stock cards takes at most two passes to reach.
LONGEST_LINE = 2 * (MAX_DEPTH + 52) + 24 * 50


@entry_point
def spell_out(search: Search, state: State, deal: Cards, line: Moves) -> int:
    """Write the moves of the path that a search kept, and return how many there are."""
    for step in range(search.steps):
        if step:
            _move_card(state, deal, line, search.path[step, 0])
        settled = search.path[step, 1] & ~state.home
        while settled:
            safe = settled & safe_cards(state.home, search.levels[0].problem)
            settled ^= _settle_one(state, deal, line, safe)
    return state.moves


@kernel
def _settle_one(state: State, deal: Cards, line: Moves, cards: int) -> int:
    """Put up the same one of these cards as `settle` did, and return it as a set."""
    ready = cards & state.wanted
    while without_lowest(ready) and not _can_reach(state, deal, lowest(ready)):
        ready = without_lowest(ready)
    _move_card(state, deal, line, lowest(ready) | UP)
    return only(lowest(ready))


@kernel
def _can_reach(state: State, deal: Cards, card: int) -> bool:
    if only(card) & state.face_up:
        source = lowest(columns_holding(state.run, only(card)))
        cover = _depth_of(state, source, card) + 1
        return bool(
            cover == state.height[source] or natural_targets(state, card_at(state, source, cover))
        )
    for place in range(len(deal) - state.rules.stock_size, len(deal)):
        if deal[place] == card:
            return True
    return False


@kernel
def _move_card(state: State, deal: Cards, line: Moves, move: int) -> None:
    card = move & ~UP
    source, count = FOUNDATION if only(card) & state.home else WASTE, 1
    if only(card) & state.face_up:
        source = lowest(columns_holding(state.run, only(card)))
        depth = _depth_of(state, source, card)
        count = state.height[source] - depth
        if move & UP and count > 1:  # its cover moves to its twin
            cover = card_at(state, source, depth + 1)
            play_into_line(
                state, deal, line, move_of(cover, source, _first_target(state, cover), count - 1)
            )
            count = 1
    while source == WASTE and state.waste_top != only(card) and state.moves < len(line) - 1:
        play_into_line(state, deal, line, turn_stock(state))
    target = FOUNDATION if move & UP else _first_target(state, card)
    play_into_line(state, deal, line, move_of(card, source, target, count))


@kernel
def _first_target(state: State, card: int) -> int:
    return lowest(natural_targets(state, card))


@kernel
def _depth_of(state: State, column: int, card: int) -> int:
    depth = state.height[column] - 1
    while card_at(state, column, depth) != card:
        depth -= 1
    return depth
