"""The kinds of move. A rule is compiled for each, so most moves need no condition worked out."""

from klondike_stats.compiled.declare import hot_kernel
from klondike_stats.engine.cards import KINGS
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    WASTE,
    Moves,
    add_moves_across,
    add_moves_up,
    add_take_backs,
    add_waste_placings,
    count_of,
    source_of,
    takes_whole_run,
    target_of,
    turn_stock,
)
from klondike_stats.engine.placing import SPACE, placeable
from klondike_stats.engine.state import State, can_recycle, returnable

KINDS = 12
(
    UP_OFF_A_RUN,
    UP_AND_TURN,
    UP_AND_EMPTY,
    SPLIT_A_RUN,
    ACROSS_AND_TURN,
    ACROSS_AND_EMPTY,
    SPACE_TO_SPACE,
    WASTE_UP,
    WASTE_TO_COLUMN,
    TAKE_BACK,
    A_DRAW,
    A_RECYCLE,
) = (1 << kind for kind in range(KINDS))

COLUMN_UP = UP_OFF_A_RUN | UP_AND_TURN | UP_AND_EMPTY
WHOLE_RUN = ACROSS_AND_TURN | ACROSS_AND_EMPTY
ACROSS = SPLIT_A_RUN | WHOLE_RUN | SPACE_TO_SPACE
FROM_WASTE = WASTE_UP | WASTE_TO_COLUMN


@hot_kernel
def kind_of(state: State, move: int) -> int:
    """Return a move's kind, as a set of one member."""
    source, up = source_of(move), target_of(move) == FOUNDATION
    if count_of(move) == 0:
        return A_DRAW if move == DRAW else A_RECYCLE
    if source >= WASTE:
        return TAKE_BACK if source != WASTE else WASTE_UP if up else WASTE_TO_COLUMN
    leaves = takes_whole_run(state, move) * (1 + (state.face_down[source] == 0))
    if up:
        return UP_OFF_A_RUN << leaves
    return SPLIT_A_RUN << leaves + (leaves == 2 and state.height[target_of(move)] == 0)


@hot_kernel
def kinds_on_offer(state: State) -> int:
    """Return a superset of the kinds of the legal moves, cheaply."""
    cards = placeable(state)
    return int(
        (state.tops & state.wanted != 0) * COLUMN_UP
        | (_across(state, SPLIT_A_RUN) & cards != 0) * SPLIT_A_RUN
        | (_across(state, WHOLE_RUN) & cards != 0) * WHOLE_RUN
        | (state.tops & SPACE != 0) * SPACE_TO_SPACE
        | (state.waste_top & state.wanted != 0) * WASTE_UP
        | (state.waste_top & cards != 0) * WASTE_TO_COLUMN
        | (returnable(state) & cards != 0) * TAKE_BACK
        | (state.stock != 0) * A_DRAW
        | can_recycle(state) * A_RECYCLE
    )


@hot_kernel
def list_kinds(state: State, moves: Moves, kinds: int) -> int:
    """Write the legal moves of these kinds in their documented order, and return the count.

    Moves of some other kinds may be among them.
    """
    cards, found = placeable(state), 0
    if kinds & (COLUMN_UP | WASTE_UP):
        found = add_moves_up(state, moves, state.wanted)
    if kinds & ACROSS:
        found = add_moves_across(state, moves, found, cards & _across(state, kinds))
    if kinds & WASTE_TO_COLUMN:
        found = add_waste_placings(state, moves, found, cards)
    if kinds & TAKE_BACK:
        found = add_take_backs(state, moves, found, cards)
    moves[found] = turn_stock(state)
    return found + int(kinds & (A_DRAW | A_RECYCLE) != 0)


@hot_kernel
def _across(state: State, kinds: int) -> int:
    """Return the face-up cards that could head a move of these kinds."""
    if state.rules.decks == 2 or state.rules.jokers:  # a king or a lead's copy may lie in a run
        return state.face_up
    cards = state.leads if kinds & (WHOLE_RUN | SPACE_TO_SPACE) else 0
    cards |= KINGS if kinds & SPACE_TO_SPACE else 0
    return state.face_up & (cards | (~state.leads & ~KINGS if kinds & SPLIT_A_RUN else 0))
