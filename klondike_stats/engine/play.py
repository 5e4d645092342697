"""Dealing and playing moves. Only this module reads the deal, and it shows cards as they turn."""

import numpy as np

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import highest, lowest, only, without_lowest
from klondike_stats.engine.cards import KINGS, UNSEEN, next_up
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    RECYCLE,
    WASTE,
    Moves,
    card_of,
    count_of,
    source_of,
    target_of,
)
from klondike_stats.engine.placing import SPACE, accepted
from klondike_stats.engine.state import (
    MAX_COLUMNS,
    MAX_STOCK,
    Cards,
    State,
    after_draw,
    card_at,
    dealt_before,
)


@kernel
def lay_out(state: State, deal: Cards) -> None:
    """Start a game, leaving no trace of the last one."""
    state.columns.fill(UNSEEN)
    for slot in range(MAX_STOCK):
        state.talon[slot] = UNSEEN
    for column in range(state.rules.columns):
        state.height[column] = column + 1
        state.face_down[column] = column
        state.dealt_at[column] = dealt_before(column)
        _show_top(state, deal, column)
    _update_unions(state)
    state.stock = state.unseen = only(state.rules.stock_size) - 1
    state.waste = state.waste_top = 0
    state.home = state.home_twice = state.cards_home = state.most_home = state.stalled = 0
    _update_wanted(state)
    state.cards_face_down = dealt_before(state.rules.columns - 1)
    state.score = state.moves = state.recycles = state.moved_this_pass = 0
    state.kept_score = state.kept_moves = state.kept_recycles = 0


@kernel
def compute_card_sets(state: State) -> None:
    """Work out the card sets of a state whose piles were written in, not dealt."""
    for column in range(state.rules.columns):
        hidden, height = state.face_down[column], state.height[column]
        state.top[column], state.run[column], state.height[column] = SPACE, 0, hidden
        state.lead[column] = only(card_at(state, column, hidden)) if hidden else 0
        for depth in range(hidden, height):
            _put_on_column(state, column, card_at(state, column, depth))
    state.waste_top = only(state.talon[highest(state.waste)]) if state.waste else 0
    _update_unions(state)
    _update_wanted(state)


@kernel
def reveal(state: State, deal: Cards) -> None:
    """Write in the cards that are face down or unseen, for the solver. No player gets this."""
    for column in range(state.rules.columns):
        for depth in range(state.face_down[column]):
            state.columns[column, depth] = deal[state.dealt_at[column] + depth]
    _show_slots(state, deal, state.unseen)


@kernel
def note_seen(start: State, state: State, deal: Cards, seen: Cards) -> bool:
    """Record the cards shown since `start` in `seen`, and return whether any is new.

    Each of their places gets the card plus one, so that zero means unseen.
    """
    is_new, slots = False, start.unseen & ~state.unseen
    for column in range(state.rules.columns):
        for depth in range(state.face_down[column], start.face_down[column]):
            is_new |= _note(deal, seen, state.dealt_at[column] + depth)
    while slots:
        is_new |= _note(deal, seen, len(deal) - state.rules.stock_size + lowest(slots))
        slots = without_lowest(slots)
    return is_new


@hot_kernel
def _note(deal: Cards, seen: Cards, place: int) -> bool:
    is_new, seen[np.uint64(place)] = seen[np.uint64(place)] == 0, deal[np.uint64(place)] + 1
    return bool(is_new)


@hot_kernel
def play_move(state: State, deal: Cards, move: int) -> None:
    """Play a legal move."""
    state.moves += 1
    if move == DRAW:
        _draw(state, deal)
    elif move == RECYCLE:
        _recycle(state)
    else:
        state.stalled += 1
        _move_cards(state, deal, move)
        state.moved_this_pass = True
        state.kept_score = state.score
        state.kept_moves = state.moves
        state.kept_recycles = state.recycles


@kernel
def play_into_line(state: State, deal: Cards, line: Moves, move: int) -> None:
    """Play a move and note it, outside the loops that need `play_move` inlined."""
    line[state.moves] = move
    play_move(state, deal, move)


@hot_kernel
def draw_until(state: State, deal: Cards, line: Moves, awaited: int) -> None:
    """Draw until an awaited card tops the waste or the stock is empty, as single draws would."""
    stock, moves, tops = state.stock, state.moves, 0
    first = len(deal) - state.rules.stock_size
    while stock:
        rest = after_draw(stock, state.rules.draw)
        slot = highest(stock ^ rest)
        line[np.uint64(moves)] = DRAW
        stock, moves, tops = rest, moves + 1, tops | only(slot)
        if only(deal[np.uint64(first + slot)]) & awaited:
            break
    drawn = state.stock ^ stock
    state.stock, state.waste, state.moves = stock, state.waste | drawn, moves
    _show_slots(state, deal, drawn if state.rules.sees_packet else tops)
    state.waste_top = only(state.talon[highest(state.waste)])


@hot_kernel
def _draw(state: State, deal: Cards) -> None:
    packet = state.stock ^ after_draw(state.stock, state.rules.draw)
    state.stock ^= packet
    state.waste |= packet
    if state.rules.sees_packet:
        _show_slots(state, deal, packet)
    _show_waste_top(state, deal)


@hot_kernel
def _recycle(state: State) -> None:
    state.stock = state.waste
    state.waste = state.waste_top = 0
    state.recycles += 1
    state.moved_this_pass = False
    if state.recycles > state.rules.free_recycles:
        _lose_points(state, state.rules.charge_a_recycle)


@hot_kernel
def _move_cards(state: State, deal: Cards, move: int) -> None:
    card, source, target = card_of(move), source_of(move), target_of(move)
    before = _sets_of_both_columns(state, move)
    if target == FOUNDATION:
        _put_up(state, only(card))
    else:
        _put_on_column(state, target, card)
    if source == WASTE:
        state.waste ^= only(highest(state.waste))
        _show_waste_top(state, deal)
        state.stalled = 0
        state.score += 0 if target == FOUNDATION else state.rules.waste_points
    elif source == FOUNDATION:
        _take_back(state, only(card))
    else:
        depth = state.height[source] - count_of(move)
        state.run[source] ^= only(card)
        for above in range(depth + 1, state.height[source]):  # the rest of the run follows
            follower = card_at(state, source, above)
            state.run[source] ^= only(follower)
            _put_on_column(state, target, follower)
        _cut_column(state, deal, source, depth)
    after = _sets_of_both_columns(state, move)
    if state.rules.decks == 2 or (before[0] | after[0]) & SPACE:
        _update_unions(state)
    else:  # no other column has these cards, so the unions change just as these two columns did
        state.tops ^= before[0] ^ after[0]
        state.leads ^= before[1] ^ after[1]
        state.face_up ^= before[2] ^ after[2]
        state.fitting = accepted(state.rules, state.tops)


@hot_kernel
def _sets_of_both_columns(state: State, move: int) -> tuple[int, int, int]:
    """Return the tops, leads and face-up cards of a move's source and target columns.

    It is used with one deck only, where the unused ninth column stands for the waste and the
    foundations.
    """
    one, other = min(source_of(move), MAX_COLUMNS - 1), min(target_of(move), MAX_COLUMNS - 1)
    return (
        state.top[one] | state.top[other],
        state.lead[one] | state.lead[other],
        state.run[one] | state.run[other],
    )


@hot_kernel
def _put_up(state: State, card: int) -> None:
    state.home_twice |= state.home & card
    state.home |= card
    state.cards_home += 1
    state.stalled = 0 if state.cards_home > state.most_home else state.stalled
    state.most_home = max(state.most_home, state.cards_home)
    state.score += state.rules.foundation_points
    _update_wanted(state)


@hot_kernel
def _take_back(state: State, card: int) -> None:
    if state.home_twice & card:
        state.home_twice ^= card
    else:
        state.home ^= card
    state.cards_home -= 1
    _lose_points(state, state.rules.take_back_penalty)
    _update_wanted(state)


@hot_kernel
def _put_on_column(state: State, column: int, card: int) -> None:
    height = state.height[column]
    state.columns[column, height] = card
    state.height[column] = height + 1
    state.top[column] = only(card)
    state.run[column] |= only(card)
    state.lead[column] |= only(card) & ~KINGS if height == 0 else 0


@hot_kernel
def _cut_column(state: State, deal: Cards, column: int, height: int) -> None:
    """Leave `height` cards in a column, and turn the last if it is face down."""
    state.height[column] = height
    if height > state.face_down[column]:
        state.top[column] = only(card_at(state, column, height - 1))
    elif height > 0:
        state.face_down[column] -= 1
        state.cards_face_down -= 1
        state.stalled = 0
        state.score += state.rules.turn_points
        _show_top(state, deal, column)
    else:
        state.top[column] = SPACE
        state.lead[column] = 0


@hot_kernel
def _lose_points(state: State, points: int) -> None:
    state.score = max(state.score - points, state.rules.lowest_score)


@hot_kernel
def _show_top(state: State, deal: Cards, column: int) -> None:
    depth = state.face_down[column]
    state.columns[column, depth] = deal[state.dealt_at[column] + depth]
    card = only(card_at(state, column, depth))
    state.top[column] = state.run[column] = card
    state.lead[column] = card if depth else card & ~KINGS


@hot_kernel
def _show_slots(state: State, deal: Cards, slots: int) -> None:
    fresh = slots & state.unseen
    state.unseen ^= fresh
    while fresh:
        slot = lowest(fresh)
        state.talon[slot] = deal[len(deal) - state.rules.stock_size + slot]
        fresh = without_lowest(fresh)


@hot_kernel
def _show_waste_top(state: State, deal: Cards) -> None:
    state.waste_top = 0
    if state.waste:
        slot = highest(state.waste)
        _show_slots(state, deal, only(slot))
        state.waste_top = only(state.talon[slot])


@hot_kernel
def _update_unions(state: State) -> None:
    tops = leads = face_up = 0
    for column in range(MAX_COLUMNS):
        tops |= state.top[column]
        leads |= state.lead[column]
        face_up |= state.run[column]
    state.tops, state.leads, state.face_up = tops, leads, face_up
    state.fitting = accepted(state.rules, tops)


@hot_kernel
def _update_wanted(state: State) -> None:
    second = next_up(state.home_twice) if state.rules.decks == 2 else 0
    state.wanted = next_up(state.home) | second
