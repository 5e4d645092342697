"""Steps for searches on the engine itself: a card move, with the turning that reaches its card.

Column moves and turning commute, so turning can always wait until just before the waste card is
played. The steps here therefore reach every position that any line does.
"""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import highest, lowest, only, without_lowest
from klondike_stats.engine.moves import (
    FOUNDATION,
    MAX_MOVES,
    WASTE,
    Moves,
    count_of,
    list_moves,
    move_of,
    source_of,
    target_of,
    turn_stock,
)
from klondike_stats.engine.placing import legal_targets, placeable, spaces
from klondike_stats.engine.play import play_into_line
from klondike_stats.engine.rng import scramble
from klondike_stats.engine.state import Cards, State, after_draw, card_at, lowest_foundation
from klondike_stats.solver.pruning import unneeded

MAX_STEPS = 512  # a card has at most two hosts, two jokers, a space and a foundation to go to
_MOVE_BITS, _TURN_BITS = 20, 8


class Steps(Record):
    count: int
    steps: Array[int] = inline(np.int64, MAX_STEPS)
    moves: Moves = inline(np.int32, MAX_MOVES)


@hot_kernel
def move_in(step: int) -> int:
    return step & only(_MOVE_BITS) - 1


@hot_kernel
def turns_in(step: int) -> int:
    """Return the draws and recycles that come before its move."""
    return step >> _MOVE_BITS & only(_TURN_BITS) - 1


@hot_kernel
def ranked(step: int, priority: int) -> int:
    """Return a step with its priority in the high bits, so that steps sort by priority."""
    return step | priority << _MOVE_BITS + _TURN_BITS


@kernel
def take_step(state: State, deal: Cards, line: Moves, step: int) -> None:
    for _ in range(turns_in(step)):
        play_into_line(state, deal, line, turn_stock(state))
    play_into_line(state, deal, line, move_in(step))


@kernel
def list_steps(state: State, found: Steps) -> None:
    """List the steps of a state whose talon is revealed, less those that change nothing."""
    found.count = 0
    for index in range(list_moves(state, found.moves)):
        move = found.moves[index]
        if count_of(move) and source_of(move) != WASTE and not _is_redundant(state, move):
            _add(found, move, 0)
    stock, waste, recycles, met = state.stock, state.waste, state.recycles, 0
    for turns in range(only(_TURN_BITS)):
        if waste and not met & only(highest(waste)):
            met |= only(highest(waste))
            _add_waste_card(state, found, state.talon[highest(waste)], turns)
        if stock:
            rest = after_draw(stock, state.rules.draw)
            stock, waste = rest, waste | stock ^ rest
        elif recycles == state.recycles < state.rules.max_recycles:  # a second would show no more
            stock, waste, recycles = waste, 0, recycles + 1
        else:
            break


@hot_kernel
def _is_redundant(state: State, move: int) -> bool:
    """Return whether a move goes to any space but the first, or only shifts a whole column."""
    source, target = source_of(move), target_of(move)
    if target == FOUNDATION or state.height[target]:
        return False
    whole_column = source < WASTE and count_of(move) == state.height[source]
    return whole_column or target != lowest(spaces(state))


@hot_kernel
def _add_waste_card(state: State, found: Steps, card: int, turns: int) -> None:
    if only(card) & state.wanted:
        _add(found, move_of(card, WASTE, FOUNDATION, 1), turns)
    targets = legal_targets(state, card) if only(card) & placeable(state) else 0
    while targets:
        move = move_of(card, WASTE, lowest(targets), 1)
        if not _is_redundant(state, move):
            _add(found, move, turns)
        targets = without_lowest(targets)


@hot_kernel
def _add(found: Steps, move: int, turns: int) -> None:
    found.steps[found.count] = move | turns << _MOVE_BITS
    found.count += 1


@kernel
def position_key(state: State, turned: int, recycles: int) -> tuple[int, int]:
    """Return a 128-bit hash of a position. Columns with no face-down card count in any order.

    The caller says how far the stock is turned and recycled, as far as that matters to it.
    """
    talon = state.stock | state.waste
    first = scramble(talon) + scramble(~(turned | recycles << 8))
    second = scramble(first + np.uint64(talon))
    for column in range(state.rules.columns):
        hidden = state.face_down[column]
        one = two = np.uint64(hidden * 16 + column + 1 if hidden else 1)
        for depth in range(hidden, state.height[column]):
            card = np.uint64(card_at(state, column, depth) + 1)
            one = (one + card) * np.uint64(0x9E3779B97F4A7C15) ^ one >> np.uint64(29)
            two = (two ^ card) * np.uint64(0xD1342543DE82EF95) + (two >> np.uint64(31))
        first, second = first + scramble(one), second + scramble(two)
    return int(np.int64(first)) | 1, int(np.int64(second))  # the first word is never zero


@hot_kernel
def settled_cards(state: State, home: int, for_cards: bool) -> int:
    """Return the cards that nothing can need in a column, with these cards home.

    With one deck and no jokers they are those of `safe_cards`, whose argument holds for whole runs
    too. Otherwise every lower card must be home. A joker on such a card could lie on what is under
    it instead; but with whole runs only, it might then never leave.
    """
    if state.rules.decks == 1 and not state.rules.jokers:
        return unneeded(home, for_cards)
    if state.rules.jokers and state.rules.whole_runs:
        return 0
    return only(4 * (lowest_foundation(state) + 1)) - 1
