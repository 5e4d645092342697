"""Which moves the rules allow."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.cardsets import DECK, JOKERS
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    NO_MOVE,
    RECYCLE,
    WASTE,
    card_of,
    move_of,
    onto,
    source_of,
)
from klondike_stats.engine.state import (
    State,
    can_recycle,
    card_at,
    columns_holding,
    legal_targets,
    returnable,
)

Moves: TypeAlias = NDArray[np.int32]

# With jokers, 54 cards have at most 7 columns and a foundation each. Two decks allow fewer.
MAX_MOVES = 54 * 8 + 1


@kernel
def list_moves(state: State, moves: Moves) -> int:
    """Write the legal moves in their documented order, and return how many there are."""
    placeable = (DECK if state.tops & JOKERS else state.fitting) | JOKERS
    found = _add_moves_up(state, moves)
    sources = columns_holding(state.run, placeable)
    while sources:
        source = lowest(sources)
        height = state.height[source]
        for depth in range(state.face_down[source], height):
            card = card_at(state, source, depth)
            if only(card) & placeable:
                found = _add_placings(state, moves, found, move_of(card, source, 0, height - depth))
        sources = without_lowest(sources)
    if state.waste_top & placeable:
        found = _add_placings(state, moves, found, move_of(lowest(state.waste_top), WASTE, 0, 1))
    take_backs = returnable(state) & placeable
    while take_backs:
        found = _add_placings(state, moves, found, move_of(lowest(take_backs), FOUNDATION, 0, 1))
        take_backs = without_lowest(take_backs)
    moves[found] = turn_stock(state)
    return found + int(moves[found] != NO_MOVE)


@hot_kernel
def turn_stock(state: State) -> int:
    """Draw or recycle, whichever is legal."""
    if state.stock:
        return DRAW
    return RECYCLE if can_recycle(state) else NO_MOVE


@hot_kernel
def column_card_up(state: State, column: int) -> int:
    return move_of(lowest(state.top[column]), column, FOUNDATION, 1)


@hot_kernel
def waste_card_up(state: State) -> int:
    return move_of(lowest(state.waste_top), WASTE, FOUNDATION, 1)


@hot_kernel
def _add_moves_up(state: State, moves: Moves) -> int:
    found = 0
    sources = columns_holding(state.top, state.wanted)
    while sources:
        moves[found] = column_card_up(state, lowest(sources))
        found += 1
        sources = without_lowest(sources)
    if state.waste_top & state.wanted:
        moves[found] = waste_card_up(state)
        found += 1
    return found


@kernel
def _add_placings(state: State, moves: Moves, found: int, lifted: int) -> int:
    """Add a move for each column that takes these lifted cards."""
    targets = legal_targets(state, card_of(lifted)) & ~only(source_of(lifted))
    while targets:
        moves[found] = onto(lifted, lowest(targets))
        found += 1
        targets = without_lowest(targets)
    return found
