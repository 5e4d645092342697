"""Tidying."""

import numpy as np

from klondike_stats.compiled import Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only
from klondike_stats.engine.legal import Moves, is_legal, turn_stock
from klondike_stats.engine.moves import (
    FOUNDATION,
    STOCK,
    WASTE,
    card_of,
    count_of,
    move_of,
    source_of,
    target_of,
)
from klondike_stats.engine.placing import legal_targets
from klondike_stats.engine.play import play_into_line
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import MAX_STOCK, State, columns_holding
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.solver.line import depth_of, talon_holds

_MAX_EFFORT = 400_000  # card moves replayed; only a line of many hundred moves uses them up
_LONGEST_TURNING = 2 * MAX_STOCK + 1  # the rest of this pass, a recycle, and all of the next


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
