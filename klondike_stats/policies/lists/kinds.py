"""The kinds of move. A rule is compiled for each, so most moves need no condition worked out.

Splits and take-backs are on offer at most turns and seldom of use, so the idle ones have kinds of
their own, which most lists never look at.
"""

from klondike_stats.compiled.declare import hot_kernel
from klondike_stats.engine.bits import only
from klondike_stats.engine.cards import DECK, JOKERS, KINGS, hosts
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    WASTE,
    Moves,
    add_moves_across,
    add_moves_up,
    add_take_backs,
    add_waste_placings,
    card_of,
    count_of,
    source_of,
    takes_whole_run,
    target_of,
    turn_stock,
)
from klondike_stats.engine.placing import SPACE, placeable
from klondike_stats.engine.state import MAX_COLUMNS, State, can_recycle, card_at, returnable

KINDS = 15
(
    UP_OFF_A_RUN,
    UP_AND_TURN,
    UP_AND_EMPTY,
    IDLE_SPLIT,
    ACROSS_AND_TURN,
    ACROSS_AND_EMPTY,
    SPACE_TO_SPACE,
    WASTE_UP,
    WASTE_FOR_LATER,
    WASTE_FOR_A_RUN,  # which can then go on it
    SPLIT_TO_GO_UP,  # which uncovers a card that can go up
    IDLE_TAKE_BACK,
    TAKE_BACK_A_HOST,  # of a whole run or of the waste card
    A_DRAW,
    A_RECYCLE,
) = (1 << kind for kind in range(KINDS))

COLUMN_UP = UP_OFF_A_RUN | UP_AND_TURN | UP_AND_EMPTY
SPLIT_A_RUN = IDLE_SPLIT | SPLIT_TO_GO_UP
TAKE_BACK = IDLE_TAKE_BACK | TAKE_BACK_A_HOST
WASTE_TO_COLUMN = WASTE_FOR_LATER | WASTE_FOR_A_RUN
WHOLE_RUN = ACROSS_AND_TURN | ACROSS_AND_EMPTY
ACROSS = SPLIT_A_RUN | WHOLE_RUN | SPACE_TO_SPACE
FROM_WASTE = WASTE_UP | WASTE_TO_COLUMN


@hot_kernel
def kind_of(state: State, move: int) -> int:
    """Return a move's kind, as a set of one member."""
    source, up = source_of(move), target_of(move) == FOUNDATION
    if count_of(move) == 0:
        return A_DRAW if move == DRAW else A_RECYCLE
    if source == WASTE:
        return WASTE_UP if up else _waste_to_column(state)
    if source == FOUNDATION:
        return TAKE_BACK_A_HOST if only(card_of(move)) & _hosts_wanted(state) else IDLE_TAKE_BACK
    leaves = takes_whole_run(state, move) * (1 + (state.face_down[source] == 0))
    if up:
        return UP_OFF_A_RUN << leaves
    if leaves:
        return IDLE_SPLIT << leaves + (leaves == 2 and state.height[target_of(move)] == 0)
    uncovered = card_at(state, source, state.height[source] - count_of(move) - 1)
    return SPLIT_TO_GO_UP if only(uncovered) & state.wanted else IDLE_SPLIT


@hot_kernel
def kinds_on_offer(state: State) -> int:
    """Return a superset of the kinds of the legal moves, cheaply."""
    cards, going_up = placeable(state), state.tops & state.wanted
    on_face_down, on_the_table, in_a_run = 0, KINGS, _across(state, SPLIT_A_RUN)
    for column in range(MAX_COLUMNS):
        covers = -int(state.face_down[column]) >> 63  # all ones or none, with no branch
        on_face_down |= state.lead[column] & covers
        on_the_table |= state.lead[column] & ~covers
    uncoverable = DECK if state.rules.jokers else hosts(in_a_run & cards)
    take_backs = returnable(state) & cards
    return int(
        (going_up & in_a_run != 0) * UP_OFF_A_RUN
        | (going_up & on_face_down != 0) * UP_AND_TURN
        | (going_up & on_the_table != 0) * UP_AND_EMPTY
        | (in_a_run & cards != 0) * IDLE_SPLIT
        | (uncoverable & state.face_up & state.wanted != 0) * SPLIT_TO_GO_UP
        | (on_face_down & cards != 0) * ACROSS_AND_TURN
        | (on_the_table & _across(state, WHOLE_RUN) & cards != 0) * ACROSS_AND_EMPTY
        | (state.tops & SPACE != 0) * SPACE_TO_SPACE
        | (state.waste_top & state.wanted != 0) * WASTE_UP
        | (state.waste_top & cards != 0) * _waste_to_column(state)
        | (take_backs != 0) * IDLE_TAKE_BACK
        | (take_backs & _hosts_wanted(state) != 0) * TAKE_BACK_A_HOST
        | (state.stock != 0) * A_DRAW
        | can_recycle(state) * A_RECYCLE
    )


@hot_kernel
def _waste_to_column(state: State) -> int:
    return WASTE_FOR_A_RUN if state.waste_top & (hosts(state.leads) | JOKERS) else WASTE_FOR_LATER


@hot_kernel
def _hosts_wanted(state: State) -> int:
    return hosts(state.leads | state.waste_top)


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
