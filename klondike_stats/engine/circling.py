"""The one rule against going round in circles, which the game loop holds every player to.

Turning up a card or playing one from the waste cannot be undone. Between two such moves, no move to
a column may be made twice from the same layout. Nor may a player go on for long without a gain,
which is such a move or more cards home than ever. A move to a foundation is always allowed.

A layout's key is the sum of one random number for each card and what it lies on, so a move changes
it by two terms, and it makes no difference which column is which.
"""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, hot_kernel, inline
from klondike_stats.engine.moves import (
    FOUNDATION,
    RECYCLE,
    WASTE,
    card_of,
    count_of,
    source_of,
    target_of,
    turns_a_card,
)
from klondike_stats.engine.rng import scramble
from klondike_stats.engine.state import State, card_at

# Without a gain: moves to a column, which is twice what the built-ins need; and recycles.
MAX_FUTILE_MOVES, MAX_FUTILE_RECYCLES = 32, 5
LONGEST_TRAIL = 2048
_BARE_TABLE, _THE_WASTE = 60, 61  # what a card lies on, if not on another in a column


class Trail(Record):
    """The layouts since the last move that cannot be undone."""

    more_patience: int  # futile moves, for a player whose way is to try every layout
    futile_moves: int
    futile_recycles: int
    count: int
    layouts: Array[np.uint64] = inline(np.uint64, LONGEST_TRAIL)


@hot_kernel
def start_trail(trail: Trail) -> None:
    trail.futile_moves = trail.futile_recycles = 0
    trail.count, trail.layouts[0] = 1, np.uint64(0)


@hot_kernel
def would_circle(trail: Trail, state: State, move: int) -> bool:
    """Return whether a move breaks the rule against going round in circles."""
    if count_of(move) == 0:
        return move == RECYCLE and trail.futile_recycles >= MAX_FUTILE_RECYCLES
    if target_of(move) == FOUNDATION or is_irreversible(state, move):
        return False
    out_of_patience = trail.futile_moves >= MAX_FUTILE_MOVES + trail.more_patience
    return out_of_patience or _was_made_from_here(trail, state, move)


@hot_kernel
def extend_trail(trail: Trail, state: State, move: int) -> None:
    """Add a move to the trail, just before it is played."""
    if count_of(move) == 0:
        trail.futile_recycles += move == RECYCLE
    elif is_irreversible(state, move):
        start_trail(trail)
    else:
        key = _layout_after(trail, state, move)
        trail.count %= LONGEST_TRAIL  # the limit on futile moves still ends so long a game
        trail.layouts[trail.count] = key
        trail.count += 1
        trail.futile_moves += target_of(move) != FOUNDATION
        if target_of(move) == FOUNDATION and state.cards_home == state.most_home:
            trail.futile_moves = trail.futile_recycles = 0


@hot_kernel
def leads_somewhere_new(trail: Trail, state: State, move: int) -> bool:
    """Return whether a card move gives a layout that is not on the trail."""
    if is_irreversible(state, move):
        return True
    key, known = _layout_after(trail, state, move), False
    for step in range(trail.count):
        known |= bool(trail.layouts[step] == key)
    return not known


@hot_kernel
def is_irreversible(state: State, move: int) -> bool:
    return source_of(move) == WASTE or turns_a_card(state, move)


@hot_kernel
def _was_made_from_here(trail: Trail, state: State, move: int) -> bool:
    here, there = trail.layouts[trail.count - 1], _layout_after(trail, state, move)
    made = False
    for step in range(1, trail.count):
        made |= bool(trail.layouts[step - 1] == here) & bool(trail.layouts[step] == there)
    return made


@hot_kernel
def _layout_after(trail: Trail, state: State, move: int) -> np.uint64:
    return trail.layouts[trail.count - 1] + change_of_layout(state, move)


@hot_kernel
def change_of_layout(state: State, move: int) -> np.uint64:
    """Return what a card move adds to the layout's key."""
    card, source, target = card_of(move), source_of(move), target_of(move)
    change = np.uint64(0)
    if source == WASTE:
        change -= scramble(1 + card + 64 * _THE_WASTE)
    elif source != FOUNDATION:
        change -= _link(state, card, source, state.height[source] - count_of(move))
    if target != FOUNDATION:
        change += _link(state, card, target, state.height[target])
    return change


@hot_kernel
def _link(state: State, card: int, column: int, depth: int) -> np.uint64:
    """Return the key's term for a card that lies at this depth of a column."""
    beneath = card_at(state, column, depth - 1) if depth else _BARE_TABLE
    return scramble(1 + card + 64 * beneath)
