"""The solver's lines: turning its path into moves on a real layout, and removing detours.

To find a detour, `tidy` leaves a move out and plays the rest as nearly as it can: each card goes
where it went if it still can, and the stock is turned only as far as needed. If as many cards go up
in fewer moves, the move was a detour. Every move is checked, so the result is always legal.
"""

import numpy as np

from klondike_stats.compiled.declare import Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.cards import guests
from klondike_stats.engine.moves import (
    FOUNDATION,
    NO_MOVE,
    STOCK,
    WASTE,
    Moves,
    card_of,
    count_of,
    is_legal,
    move_of,
    source_of,
    target_of,
    turn_stock,
)
from klondike_stats.engine.placing import has_free_spaces, legal_targets, natural_targets
from klondike_stats.engine.play import play_into_line
from klondike_stats.engine.state import MAX_STOCK, Cards, State, card_at, columns_holding
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.solver.node import UP
from klondike_stats.solver.pruning import safe_cards
from klondike_stats.solver.set_search import Search

_MAX_EFFORT = 400_000  # card moves replayed; only a line of many hundred moves uses them up
_LONGEST_TURNING = 2 * MAX_STOCK + 1  # the rest of this pass, a recycle, and all of the next


@entry_point
def path_to_moves(search: Search, state: State, deal: Cards, line: Moves) -> int:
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
    """Return whether a card is in the talon, or is face up and can be uncovered."""
    if only(card) & state.face_up:
        source = lowest(columns_holding(state.run, only(card)))
        cover = depth_of(state, source, card) + 1
        if cover == state.height[source] or natural_targets(state, card_at(state, source, cover)):
            return True
        return has_free_spaces(state.rules) and _freeing_move(state) != NO_MOVE
    return talon_holds(state, deal, card)


@kernel
def talon_holds(state: State, deal: Cards, card: int) -> bool:
    slots = state.stock | state.waste
    while slots:
        slot = lowest(slots)
        unseen = deal[len(deal) - state.rules.stock_size + slot]
        if card == (unseen if state.unseen & only(slot) else state.talon[slot]):
            return True
        slots = without_lowest(slots)
    return False


@kernel
def _move_card(state: State, deal: Cards, line: Moves, move: int) -> None:
    card = move & ~UP
    if move & UP and only(card) & state.face_up & ~state.tops:  # its cover moves off first
        source = lowest(columns_holding(state.run, only(card)))
        _move_card_itself(
            state, deal, line, card_at(state, source, depth_of(state, source, card) + 1)
        )
    _move_card_itself(state, deal, line, move)


@kernel
def _move_card_itself(state: State, deal: Cards, line: Moves, move: int) -> None:
    card = move & ~UP
    if not move & UP and not natural_targets(state, card):
        play_into_line(state, deal, line, _freeing_move(state))
    source, count = FOUNDATION if only(card) & state.home else WASTE, 1
    if only(card) & state.face_up:
        source = lowest(columns_holding(state.run, only(card)))
        count = state.height[source] - depth_of(state, source, card)
    while source == WASTE and state.waste_top != only(card) and state.moves < len(line) - 1:
        play_into_line(state, deal, line, turn_stock(state))
    target = FOUNDATION if move & UP else _first_target(state, card)
    play_into_line(state, deal, line, move_of(card, source, target, count))


@kernel
def _freeing_move(state: State) -> int:
    """Return a move of a whole column onto a host, to make a space that the search counted on."""
    for column in range(state.rules.columns):
        if state.face_down[column] == 0 and state.lead[column] & guests(state.tops):
            card = card_at(state, column, 0)
            return move_of(card, column, _first_target(state, card), state.height[column])
    return NO_MOVE


@kernel
def _first_target(state: State, card: int) -> int:
    return lowest(natural_targets(state, card))


@kernel
def depth_of(state: State, column: int, card: int) -> int:
    depth = state.height[column] - 1
    while card_at(state, column, depth) != card:
        depth -= 1
    return depth


class TidyScratch(Record):
    start: State  # with its talon revealed
    prefix: State
    trial: State
    effort: int
    moves: Moves = inline(np.int32, MAX_MOVE_CAP)  # the card moves that are kept
    line: Moves = inline(np.int32, MAX_MOVE_CAP)


@entry_point
def tidy(work: TidyScratch, deal: Cards, line: Moves, length: int, cards: int) -> int:
    """Shorten a line that puts this many cards up, and return its new length."""
    work.effort, before = 0, length + 1
    while length < before and work.effort < _MAX_EFFORT:
        before, count = length, _list_card_moves(work, line, length)
        work.prefix = work.start
        for index in range(count):
            if work.effort < _MAX_EFFORT and _may_be_detour(work.moves, index, count):
                work.trial = work.prefix
                _replay(work, work.trial, deal, index + 1, count, cards)
                if work.trial.cards_home == cards and work.trial.moves < length:
                    length = work.trial.moves
                    for number in range(length):
                        line[number] = work.line[number]
                    continue
            _replay(work, work.prefix, deal, index, index + 1, cards)
    return length


@kernel
def _list_card_moves(work: TidyScratch, line: Moves, length: int) -> int:
    count = 0
    for number in range(length):
        work.moves[count] = line[number]
        count += count_of(line[number]) > 0
    return count


@hot_kernel
def _may_be_detour(moves: Moves, index: int, count: int) -> bool:
    """Return whether a move may be a detour. A card's last move to a foundation never is."""
    for later in range(index + 1, count):
        if card_of(moves[later]) == card_of(moves[index]):
            return True
    return target_of(moves[index]) != FOUNDATION


@kernel
def _replay(
    work: TidyScratch, state: State, deal: Cards, first: int, stop: int, cards: int
) -> None:
    """Replay card moves `first` to `stop` as nearly as possible, until one cannot go up."""
    for index in range(first, stop):
        if state.cards_home == cards or state.moves > len(work.line) - _LONGEST_TURNING - 1:
            return
        work.effort += 1
        move = work.moves[index]
        goes_up = target_of(move) == FOUNDATION and not only(card_of(move)) & state.home
        if not _repeat(state, deal, work.line, move) and goes_up:
            return


@kernel
def _repeat(state: State, deal: Cards, line: Moves, move: int) -> bool:
    """Move the same card to the same kind of place, and return whether it could go."""
    card, target = card_of(move), target_of(move)
    source = _whereabouts(state, deal, card, source_of(move))
    targets = legal_targets(state, card) & ~only(source)
    if target != FOUNDATION and targets and source != target and not targets & only(target):
        target = lowest(targets)
    if not (only(card) & state.wanted if target == FOUNDATION else targets & only(target)):
        return False
    if source == WASTE:
        _turn_to(state, deal, line, card)
    count = state.height[source] - depth_of(state, source, card) if source < WASTE else 1
    move = move_of(card, source, target, count)
    if source == STOCK or not is_legal(state, move):
        return False
    play_into_line(state, deal, line, move)
    return True


@hot_kernel
def _whereabouts(state: State, deal: Cards, card: int, source: int) -> int:
    """Return where a card is, preferring `source`. `STOCK` means that it is out of reach."""
    columns = columns_holding(state.run, only(card))
    if source == WASTE and talon_holds(state, deal, card):
        return WASTE
    if source == FOUNDATION and only(card) & state.home:
        return FOUNDATION
    if columns:
        return source if columns & only(source) else lowest(columns)
    return WASTE if talon_holds(state, deal, card) else STOCK


@hot_kernel
def _turn_to(state: State, deal: Cards, line: Moves, card: int) -> None:
    for _ in range(_LONGEST_TURNING):
        if state.waste_top == only(card) or not turn_stock(state):
            return
        play_into_line(state, deal, line, turn_stock(state))
