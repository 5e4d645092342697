"""Moves as integers, their names, and which of them the rules allow.

A move packs the deepest card moved, its source, its target and how many cards go.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.cards import NAMES
from klondike_stats.engine.placing import can_lift, legal_targets, placeable
from klondike_stats.engine.state import (
    State,
    can_recycle,
    card_at,
    columns_holding,
    returnable,
    run_length,
)

# Places. The columns are 0 to 8.
WASTE = 9
FOUNDATION = 10
STOCK = 11

NO_MOVE = 0  # from a policy, this resigns
DRAW = STOCK << 6 | WASTE << 10
RECYCLE = WASTE << 6 | STOCK << 10

Moves: TypeAlias = NDArray[np.int32]

# With two decks, 104 cards have at most 9 columns and a foundation each.
MAX_MOVES = 104 * 10 + 1


@hot_kernel
def move_of(card: int, source: int, target: int, count: int) -> int:
    return card | source << 6 | target << 10 | count << 14


@hot_kernel
def onto(move: int, target: int) -> int:
    """Return the same move with another target."""
    return move & ~(15 << 10) | target << 10


@hot_kernel
def card_of(move: int) -> int:
    return move & 63


@hot_kernel
def source_of(move: int) -> int:
    return move >> 6 & 15


@hot_kernel
def target_of(move: int) -> int:
    return move >> 10 & 15


@hot_kernel
def count_of(move: int) -> int:
    return move >> 14


def place_name(place: int) -> str:
    return {WASTE: "W", FOUNDATION: "F"}.get(place) or str(place + 1)


@cache
def move_name(move: int) -> str:
    """Return a move's name: `draw`, `recycle` or `CARD:FROM>TO`."""
    if move in (DRAW, RECYCLE):
        return "draw" if move == DRAW else "recycle"
    return f"{NAMES[card_of(move)]}:{place_name(source_of(move))}>{place_name(target_of(move))}"


@kernel
def list_moves(state: State, moves: Moves) -> int:
    """Write the legal moves in their documented order, and return how many there are."""
    cards = placeable(state)
    found = add_moves_up(state, moves, state.wanted)
    found = add_moves_across(state, moves, found, cards)
    found = add_waste_placings(state, moves, found, cards)
    found = add_take_backs(state, moves, found, cards)
    moves[found] = turn_stock(state)
    return found + int(moves[found] != NO_MOVE)


@hot_kernel
def add_moves_across(state: State, moves: Moves, found: int, cards: int) -> int:
    """Append these cards' moves between columns to the first `found`, and return the count."""
    sources = columns_holding(state.run, cards)
    while sources:
        source = lowest(sources)
        height = state.height[source]
        for depth in range(state.face_down[source], height):
            card = card_at(state, source, depth)
            if only(card) & cards and can_lift(state, source, depth):
                found = _add_placings(state, moves, found, move_of(card, source, 0, height - depth))
        sources = without_lowest(sources)
    return found


@hot_kernel
def add_waste_placings(state: State, moves: Moves, found: int, cards: int) -> int:
    """Append the waste card's moves to columns if it is in `cards`, and return the count."""
    if state.waste_top & cards:
        return _add_placings(state, moves, found, move_of(lowest(state.waste_top), WASTE, 0, 1))
    return found


@hot_kernel
def add_take_backs(state: State, moves: Moves, found: int, cards: int) -> int:
    """Append these cards' moves from the foundations to columns, and return the count."""
    take_backs = returnable(state) & cards
    while take_backs:
        found = _add_placings(state, moves, found, move_of(lowest(take_backs), FOUNDATION, 0, 1))
        take_backs = without_lowest(take_backs)
    return found


@kernel
def is_legal(state: State, move: int) -> bool:
    card, source, target = card_of(move), source_of(move), target_of(move)
    if count_of(move) == 0:
        return move != NO_MOVE and move == turn_stock(state)
    if not can_pick_up(state, move):
        return False
    if target == FOUNDATION:
        return source != FOUNDATION and count_of(move) == 1 and only(card) & state.wanted != 0
    lifts = source >= WASTE or can_lift(state, source, state.height[source] - count_of(move))
    return lifts and legal_targets(state, card) & ~only(source) & only(target) != 0


@hot_kernel
def can_pick_up(state: State, move: int) -> bool:
    card, source, count = card_of(move), source_of(move), count_of(move)
    if source in (WASTE, FOUNDATION):
        return (
            count == 1
            and only(card) & (state.waste_top if source == WASTE else returnable(state)) != 0
        )
    if source >= state.rules.columns or count > run_length(state, source):
        return False
    return card_at(state, source, state.height[source] - count) == card


@hot_kernel
def takes_whole_run(state: State, move: int) -> bool:
    """Return whether a move leaves no face-up card in its column, so turns one or empties it."""
    return source_of(move) < WASTE and count_of(move) == run_length(state, source_of(move))


@hot_kernel
def turns_a_card(state: State, move: int) -> bool:
    """Return whether a move uncovers a face-down card."""
    return takes_whole_run(state, move) and state.face_down[source_of(move)] > 0


@hot_kernel
def turn_stock(state: State) -> int:
    """Return `DRAW` or `RECYCLE`, whichever is legal, or else `NO_MOVE`."""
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
def add_moves_up(state: State, moves: Moves, cards: int) -> int:
    """Start the list with these cards' moves to the foundations, and return the count."""
    found = 0
    sources = columns_holding(state.top, cards)
    while sources:
        moves[found] = column_card_up(state, lowest(sources))
        found += 1
        sources = without_lowest(sources)
    if state.waste_top & cards:
        moves[found] = waste_card_up(state)
        found += 1
    return found


@hot_kernel
def _add_placings(state: State, moves: Moves, found: int, lifted: int) -> int:
    """Add a move for each column that takes these lifted cards."""
    targets = legal_targets(state, card_of(lifted)) & ~only(source_of(lifted))
    while targets:
        moves[found] = onto(lifted, lowest(targets))
        found += 1
        targets = without_lowest(targets)
    return found
