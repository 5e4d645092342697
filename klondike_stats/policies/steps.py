"""Tactics that several bots share: turning the stock, moving runs, and using jokers."""

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import Queue, in_turn
from klondike_stats.engine.cardsets import DECK
from klondike_stats.engine.legal import column_card_up, turn_stock
from klondike_stats.engine.moves import DRAW, NO_MOVE, move_of
from klondike_stats.engine.placing import can_lift, has_free_spaces, natural_targets
from klondike_stats.engine.state import State, card_at, columns_holding


@hot_kernel
def turn_unless_idle(state: State) -> int:
    """Return a draw, or a recycle if a card moved in this pass, or else `NO_MOVE`."""
    if state.stock:
        return DRAW
    return turn_stock(state) if state.moved_this_pass else NO_MOVE


@hot_kernel
def move_from(state: State, source: int, depth: int, targets: int) -> int:
    """Return the move of a column's cards from this depth to the leftmost target, if any."""
    targets &= ~only(source)
    if targets == 0 or not can_lift(state, source, depth):
        return NO_MOVE
    count = state.height[source] - depth
    return move_of(card_at(state, source, depth), source, lowest(targets), count)


@hot_kernel
def first_card_up(state: State, queue: Queue, cards: int) -> int:
    """Return the move to a foundation of the leftmost of these cards that tops a column."""
    sources = columns_holding(state.top, cards)
    while sources:
        move = in_turn(queue, column_card_up(state, lowest(sources)))
        if move:
            return move
        sources = without_lowest(sources)
    return NO_MOVE


@hot_kernel
def natural_move_from(state: State, source: int, depth: int) -> int:
    """Return the move from this depth to the leftmost column that takes it without a joker."""
    targets = natural_targets(state, card_at(state, source, depth))
    if depth == 0:
        targets &= columns_holding(state.top, hosts_for_a_column(state))
    return move_from(state, source, depth, targets)


@hot_kernel
def hosts_for_a_column(state: State) -> int:
    """Return the cards onto which it can pay to move a whole column.

    A space gains nothing. Where any card may fill one, neither does a card that can go up: the run
    would only be moved off it again.
    """
    return state.tops & DECK & ~(state.wanted if has_free_spaces(state.rules) else 0)


@kernel
def worth_a_take_back(state: State) -> int:
    """Return the columns whose run is worth taking a card back from a foundation to host.

    Where any card may fill a space, a column so emptied would be filled to put that card up again.
    """
    columns = 0
    for column in range(state.rules.columns):
        columns |= (state.face_down[column] > 0 or not has_free_spaces(state.rules)) << column
    return columns


@hot_kernel
def deepest(state: State, columns: int) -> int:
    """Return which of these columns has the most face-down cards; the rightmost on a tie."""
    best = lowest(columns)
    columns = without_lowest(columns)
    while columns:
        column = lowest(columns)
        best = column if state.face_down[column] >= state.face_down[best] else best
        columns = without_lowest(columns)
    return best


@hot_kernel
def move_whole_run(state: State, queue: Queue) -> int:
    """Return the move of all the face-up cards of the deepest column whose run fits elsewhere."""
    sources = columns_holding(state.lead, state.fitting)
    while sources:
        source = deepest(state, sources)
        move = in_turn(queue, natural_move_from(state, source, state.face_down[source]))
        if move:
            return move
        sources ^= only(source)  # a run that holds a joker can fit its own top card
    return NO_MOVE
