"""`greedy`: the move order of Bjarnason, Fern and Tadepalli (ICAPS 2009), played fairly.

It never repeats a position. Turning a card or playing one from the stock cannot be undone, so it
only needs the trail of positions since the last such move. A position's key is the sum of one
random number for each card and what it lies on, so a move changes it by two terms.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from klondike_stats.compiled import Array, Nothing, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import highest, lowest, only, without_lowest
from klondike_stats.engine.cardsets import JOKERS
from klondike_stats.engine.legal import column_card_up, turn_stock
from klondike_stats.engine.loop import Memory
from klondike_stats.engine.moves import (
    FOUNDATION,
    NO_MOVE,
    WASTE,
    card_of,
    count_of,
    move_of,
    onto,
    source_of,
    target_of,
)
from klondike_stats.engine.placing import can_lift, natural_targets
from klondike_stats.engine.state import (
    UNLIMITED,
    State,
    card_at,
    columns_holding,
    returnable,
    run_length,
)
from klondike_stats.engine.stream import scramble
from klondike_stats.game.rules import Rules
from klondike_stats.limits import whole_number
from klondike_stats.policies.barring import barred_cards, is_barred, may_turn
from klondike_stats.policies.jokers import use_jokers
from klondike_stats.policies.policy import BuiltIn, Setting
from klondike_stats.policies.steps import deepest, natural_move_from, turn_unless_idle
from klondike_stats.policies.talon import NO_SLOT, nearest_slot, reachable_slots

_MAX_PATIENCE = 1000
_MOVES_A_DECK = 4000
_BARE_TABLE = 60  # what the first card of a column lies on


class GreedySettings(Record):
    patience: int


class GreedyMemory(Memory):
    goal_slot: int  # of the stock card that it is turning to
    goal_move: int
    steps: int
    steps_before: int  # the latest choice
    trail: Array[np.uint64] = inline(np.uint64, 2 * _MAX_PATIENCE)


@hot_kernel
def begin(memory: GreedyMemory, scratch: Nothing) -> None:
    memory.goal_slot = NO_SLOT
    _forget_trail(memory)


@hot_kernel
def interrupt(memory: GreedyMemory, refused: bool) -> None:
    memory.goal_slot = NO_SLOT
    memory.steps = memory.steps_before if refused else 1


@kernel
def choose(state: State, settings: GreedySettings, memory: GreedyMemory, scratch: Nothing) -> int:
    memory.steps_before = memory.steps
    if memory.goal_slot != NO_SLOT:
        return _head_for_goal(state, memory)
    unlimited = state.rules.max_recycles == UNLIMITED
    if unlimited and state.recycles == 0 and state.stock and may_turn(state):
        return turn_stock(state)  # look through the stock first
    move = _best_move(state, settings, memory)
    if move == NO_MOVE and not unlimited:
        return turn_unless_idle(state)
    return move


@kernel
def _best_move(state: State, settings: GreedySettings, memory: GreedyMemory) -> int:
    reachable = reachable_slots(state)
    move = _column_card_up(state, memory) or _from_stock(state, memory, reachable, True)
    move = move or _turn_a_card(state, memory) or _from_stock(state, memory, reachable, False)
    if move == NO_MOVE and state.rules.jokers:
        move = _joker_move(state, memory, reachable)
    if move == NO_MOVE and (reachable[0] | reachable[1]) & state.unseen:
        return turn_stock(state)  # with `top` sight, a shifted stock has new cards to show
    if state.moves > _MOVES_A_DECK * state.rules.decks:  # great patience could reach the move cap
        return move
    return move or _take_back(state, settings, memory) or _rearrange(state, settings, memory)


@kernel
def _column_card_up(state: State, memory: GreedyMemory) -> int:
    """A column's top card to a foundation; one that turns a card, if there is one."""
    sources = columns_holding(state.top, state.wanted)
    for must_turn in (True, False):
        for source in range(state.rules.columns):
            if sources & only(source):
                move = column_card_up(state, source)
                if _turns_a_card(state, move) == must_turn and _step(state, memory, move):
                    return move
    return NO_MOVE


@kernel
def _from_stock(state: State, memory: GreedyMemory, reachable: tuple[int, int], up: bool) -> int:
    """Set out for the nearest stock card that goes up, or else onto a column."""
    cards = (state.wanted if up else state.fitting) & ~barred_cards(state, WASTE, up)
    slot = nearest_slot(state, reachable, cards)
    if slot == NO_SLOT:
        return NO_MOVE
    card = state.talon[slot]
    target = FOUNDATION if up else lowest(natural_targets(state, card))
    memory.goal_slot, memory.goal_move = slot, move_of(card, WASTE, target, 1)
    return _head_for_goal(state, memory)


@kernel
def _head_for_goal(state: State, memory: GreedyMemory) -> int:
    if highest(state.waste) != memory.goal_slot:
        return turn_stock(state)
    memory.goal_slot = NO_SLOT
    _forget_trail(memory)
    return memory.goal_move


@kernel
def _turn_a_card(state: State, memory: GreedyMemory) -> int:
    sources = columns_holding(state.lead, state.fitting)
    while sources:
        source = deepest(state, sources)
        move = natural_move_from(state, source, state.face_down[source])
        if move and _turns_a_card(state, move) and _step(state, memory, move):
            return move
        sources ^= only(source)
    return NO_MOVE


@kernel
def _joker_move(state: State, memory: GreedyMemory, reachable: tuple[int, int]) -> int:
    move = use_jokers(state)
    if move and _step(state, memory, move):
        return move
    jokers = JOKERS & ~barred_cards(state, WASTE, False)
    joker_ahead = nearest_slot(state, reachable, jokers) != NO_SLOT
    return turn_stock(state) if joker_ahead and not state.waste_top & JOKERS else NO_MOVE


@kernel
def _take_back(state: State, settings: GreedySettings, memory: GreedyMemory) -> int:
    cards = returnable(state) & state.fitting
    while cards:
        move = _place_anew(state, settings, memory, move_of(lowest(cards), FOUNDATION, 0, 1))
        if move:
            return move
        cards = without_lowest(cards)
    return NO_MOVE


@kernel
def _rearrange(state: State, settings: GreedySettings, memory: GreedyMemory) -> int:
    """Any other column move."""
    fitting = state.fitting
    sources = columns_holding(state.run, fitting)
    while sources:
        source = lowest(sources)
        for depth in range(state.face_down[source], state.height[source]):
            card, count = card_at(state, source, depth), state.height[source] - depth
            if only(card) & fitting and can_lift(state, source, depth):
                move = _place_anew(state, settings, memory, move_of(card, source, 0, count))
                if move:
                    return move
        sources = without_lowest(sources)
    return NO_MOVE


@kernel
def _place_anew(state: State, settings: GreedySettings, memory: GreedyMemory, lifted: int) -> int:
    """Put lifted cards on the leftmost column that gives a new position."""
    targets = natural_targets(state, card_of(lifted)) & ~only(source_of(lifted))
    while targets and memory.steps <= settings.patience:
        move = onto(lifted, lowest(targets))
        if _step(state, memory, move):
            return move
        targets = without_lowest(targets)
    return NO_MOVE


@kernel
def _step(state: State, memory: GreedyMemory, move: int) -> bool:
    """Add a move to the trail, unless it repeats a position."""
    card, source, target = card_of(move), source_of(move), target_of(move)
    if is_barred(state, move):
        return False
    if source == WASTE or _turns_a_card(state, move):
        _forget_trail(memory)
        return True
    key = memory.trail[memory.steps - 1]
    if source != FOUNDATION:
        key -= _link(state, card, source, state.height[source] - count_of(move))
    if target != FOUNDATION:
        key += _link(state, card, target, state.height[target])
    for step in range(memory.steps):
        if memory.trail[step] == key:
            return False
    if memory.steps == len(memory.trail):
        return False
    memory.trail[memory.steps] = key
    memory.steps += 1
    return True


@hot_kernel
def _link(state: State, card: int, column: int, depth: int) -> np.uint64:
    beneath = card_at(state, column, depth - 1) if depth else _BARE_TABLE
    return scramble(1 + card + 64 * beneath)


@hot_kernel
def _forget_trail(memory: GreedyMemory) -> None:
    memory.trail[0] = np.uint64(0)
    memory.steps = 1


@hot_kernel
def _turns_a_card(state: State, move: int) -> bool:
    source = source_of(move)
    if source >= WASTE:
        return False
    return state.face_down[source] > 0 and count_of(move) == run_length(state, source)


def _new_player(
    settings: Mapping[str, Any], rules: Rules
) -> tuple[GreedySettings, GreedyMemory, Nothing]:
    return GreedySettings.new(**settings), GreedyMemory.new(), Nothing.new()


GREEDY = BuiltIn(
    name="greedy",
    summary="Foundations first, after Bjarnason, Fern and Tadepalli. It remembers the stock.",
    version=1,
    pace=40_000,
    begin=begin,
    choose=choose,
    interrupt=interrupt,
    new_player=_new_player,
    settings={
        "patience": Setting(
            50,
            "moves without progress after which it stops taking back and rearranging",
            lambda name, value: whole_number(name, value, 0, _MAX_PATIENCE),
        )
    },
)
