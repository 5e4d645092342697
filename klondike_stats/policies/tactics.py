"""Tactics that several bots share: turning the stock, moving runs, and using jokers.

The bots' other rules treat a joker as a card that fits nowhere and takes nothing. Every move of
`use_jokers` turns a card, plays the waste card, frees a joker, or sets up one of those or a move to
a foundation, so jokers cannot shuttle back and forth.
"""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import Queue, in_turn
from klondike_stats.engine.cards import DECK, FIRST_JOKER, JOKERS, guests
from klondike_stats.engine.moves import DRAW, NO_MOVE, WASTE, column_card_up, move_of, turn_stock
from klondike_stats.engine.placing import SPACE, can_lift, has_free_spaces, natural_targets, spaces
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


@kernel
def use_jokers(state: State, queue: Queue) -> int:
    """Return the move of the first joker rule that applies."""
    if state.face_up & JOKERS:
        move = (
            _free_a_joker(state, queue)
            or _turn_a_card(state, queue)
            or _uncover_a_useful_card(state, queue)
        )
        if move:
            return move
    return _play_the_waste(state, queue)


@kernel
def _free_a_joker(state: State, queue: Queue) -> int:
    """Move the cards on a joker to a place where they fit by rank and colour."""
    for source in range(state.rules.columns):
        if state.run[source] & JOKERS:
            for depth in range(state.face_down[source] + 1, state.height[source]):
                if card_at(state, source, depth - 1) >= FIRST_JOKER:
                    move = in_turn(queue, natural_move_from(state, source, depth))
                    if move:
                        return move
    return NO_MOVE


@kernel
def _turn_a_card(state: State, queue: Queue) -> int:
    """Move a whole run that a joker leads, or onto a bare joker, to turn a card."""
    sources = 0
    for column in range(state.rules.columns):
        sources |= (state.face_down[column] > 0) << column
    sources &= _joker_sources(state)
    while sources:
        source = deepest(state, sources)
        move = in_turn(queue, _move_by_joker(state, source, state.face_down[source]))
        if move:
            return move
        sources ^= only(source)
    return NO_MOVE


@kernel
def _uncover_a_useful_card(state: State, queue: Queue) -> int:
    """Uncover a card that can go up; or lift a joker off one that the next move builds on."""
    sources = _joker_sources(state)
    while sources:
        source, sources = lowest(sources), without_lowest(sources)
        waiting = state.leads & ~state.lead[source] | state.waste_top
        for depth in range(state.face_down[source] + 1, state.height[source]):
            covered = only(card_at(state, source, depth - 1))
            under_joker = card_at(state, source, depth) >= FIRST_JOKER
            if covered & state.wanted or (under_joker and guests(covered) & waiting):
                move = in_turn(queue, _move_by_joker(state, source, depth))
                if move:
                    return move
    return NO_MOVE


@kernel
def _play_the_waste(state: State, queue: Queue) -> int:
    """Play a joker from the waste; or any card onto a bare joker once none is face down."""
    if state.waste_top & JOKERS:
        return in_turn(
            queue, move_of(lowest(state.waste_top), WASTE, parking_place(state, WASTE), 1)
        )
    if state.waste_top and state.tops & JOKERS and state.cards_face_down == 0:
        target = lowest(columns_holding(state.top, JOKERS))
        return in_turn(queue, move_of(lowest(state.waste_top), WASTE, target, 1))
    return NO_MOVE


@kernel
def _joker_sources(state: State) -> int:
    """Return the columns that hold a joker, or all of them if a joker tops one."""
    return columns_holding(state.run, DECK | JOKERS if state.tops & JOKERS else JOKERS)


@kernel
def _move_by_joker(state: State, source: int, depth: int) -> int:
    if card_at(state, source, depth) >= FIRST_JOKER:
        return move_from(state, source, depth, only(parking_place(state, source)))
    return move_from(state, source, depth, columns_holding(state.top, JOKERS))


@kernel
def parking_place(state: State, source: int) -> int:
    """Return a column for a joker: a space, or else the one with the fewest face-down cards.

    It is never `source`, and is the leftmost on a tie.
    """
    if state.tops & SPACE:
        return lowest(spaces(state))
    best = 1 if source == 0 else 0
    for column in range(state.rules.columns):
        if column != source and state.face_down[column] < state.face_down[best]:
            best = column
    return best
