"""`greedy`: the move order of Bjarnason, Fern and Tadepalli (ICAPS 2009), played fairly.

It never repeats a layout, which is stricter than the game loop's rule, and uses the same trail.
"""

from collections.abc import Mapping
from typing import Any

from klondike_stats.compiled.declare import Nothing, Record, hot_kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import NO_SLOT, Memory, in_turn, next_step
from klondike_stats.engine.cards import JOKERS
from klondike_stats.engine.circling import LONGEST_TRAIL, leads_somewhere_new
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    NO_MOVE,
    WASTE,
    card_of,
    column_card_up,
    move_of,
    onto,
    source_of,
    turn_stock,
    turns_a_card,
)
from klondike_stats.engine.placing import can_lift, natural_targets
from klondike_stats.engine.state import UNLIMITED, State, card_at, columns_holding, returnable
from klondike_stats.game.rules import Rules
from klondike_stats.limits import whole_number
from klondike_stats.policies.policy import BuiltIn, Setting
from klondike_stats.policies.tactics import deepest, natural_move_from, turn_unless_idle, use_jokers
from klondike_stats.policies.talon import nearest_slot, reachable_slots

_MAX_PATIENCE = 1000
_MOVES_A_DECK = 4000


class GreedySettings(Record):
    patience: int


@hot_kernel
def begin(memory: Memory, scratch: Nothing) -> None:
    memory.trail.more_patience = LONGEST_TRAIL


@hot_kernel
def offer(state: State, settings: GreedySettings, memory: Memory, scratch: Nothing) -> int:
    unlimited = state.rules.max_recycles == UNLIMITED
    if unlimited and state.recycles == 0 and state.stock and in_turn(memory.queue, DRAW):
        return DRAW  # look through the stock first
    had_a_move, move = memory.queue.refused > 0, _best_move(state, settings, memory)
    if move == NO_MOVE and (had_a_move or not unlimited):
        return in_turn(memory.queue, turn_unless_idle(state))
    return move


@hot_kernel
def _best_move(state: State, settings: GreedySettings, memory: Memory) -> int:
    reachable = reachable_slots(state)
    move = _column_card_up(state, memory) or _from_stock(state, memory, reachable, True)
    move = move or _turn_a_card(state, memory) or _from_stock(state, memory, reachable, False)
    if move == NO_MOVE and state.rules.jokers:
        move = _joker_move(state, memory, reachable)
    if move == NO_MOVE and (reachable[0] | reachable[1]) & state.unseen:
        # With `top` sight, a shifted stock has new cards to show.
        move = in_turn(memory.queue, turn_stock(state))
    if state.moves > _MOVES_A_DECK * state.rules.decks:  # great patience could reach the move cap
        return move
    return move or _take_back(state, settings, memory) or _rearrange(state, settings, memory)


@hot_kernel
def _column_card_up(state: State, memory: Memory) -> int:
    """Return a column's top card to a foundation, preferring one that turns a card."""
    sources = columns_holding(state.top, state.wanted)
    for must_turn in (True, False):
        for source in range(state.rules.columns):
            if sources & only(source):
                move = column_card_up(state, source)
                if turns_a_card(state, move) == must_turn and _may_offer(state, memory, move):
                    return move
    return NO_MOVE


@hot_kernel
def _from_stock(state: State, memory: Memory, reachable: tuple[int, int], up: bool) -> int:
    """Plan the nearest stock card that goes up (or to a column), and return the first move."""
    cards, plan = state.wanted if up else state.fitting, memory.plan
    slot = nearest_slot(state, reachable, cards)
    while slot != NO_SLOT:
        card = state.talon[slot]
        target = FOUNDATION if up else lowest(natural_targets(state, card))
        move = in_turn(memory.queue, move_of(card, WASTE, target, 1))
        if move:
            plan.preparation, plan.slot, plan.move = NO_MOVE, slot, move
            return next_step(state, plan)
        cards &= ~only(card)
        slot = nearest_slot(state, reachable, cards)
    return NO_MOVE


@hot_kernel
def _turn_a_card(state: State, memory: Memory) -> int:
    sources = columns_holding(state.lead, state.fitting)
    while sources:
        source = deepest(state, sources)
        move = natural_move_from(state, source, state.face_down[source])
        if move and turns_a_card(state, move) and _may_offer(state, memory, move):
            return move
        sources ^= only(source)
    return NO_MOVE


@hot_kernel
def _joker_move(state: State, memory: Memory, reachable: tuple[int, int]) -> int:
    move = use_jokers(state, memory.queue)
    if move and leads_somewhere_new(memory.trail, state, move):
        return move
    joker_ahead = nearest_slot(state, reachable, JOKERS) != NO_SLOT
    turns = joker_ahead and not state.waste_top & JOKERS
    return in_turn(memory.queue, turn_stock(state)) if turns else NO_MOVE


@hot_kernel
def _take_back(state: State, settings: GreedySettings, memory: Memory) -> int:
    cards = returnable(state) & state.fitting
    while cards:
        move = _place_somewhere_new(
            state, settings, memory, move_of(lowest(cards), FOUNDATION, 0, 1)
        )
        if move:
            return move
        cards = without_lowest(cards)
    return NO_MOVE


@hot_kernel
def _rearrange(state: State, settings: GreedySettings, memory: Memory) -> int:
    """Return any other move between columns that gives a new layout."""
    fitting = state.fitting
    sources = columns_holding(state.run, fitting)
    while sources:
        source = lowest(sources)
        for depth in range(state.face_down[source], state.height[source]):
            card, count = card_at(state, source, depth), state.height[source] - depth
            if only(card) & fitting and can_lift(state, source, depth):
                move = _place_somewhere_new(
                    state, settings, memory, move_of(card, source, 0, count)
                )
                if move:
                    return move
        sources = without_lowest(sources)
    return NO_MOVE


@hot_kernel
def _place_somewhere_new(
    state: State, settings: GreedySettings, memory: Memory, lifted: int
) -> int:
    """Return the move of lifted cards to the leftmost column that gives a new layout."""
    targets = natural_targets(state, card_of(lifted)) & ~only(source_of(lifted))
    while targets and memory.trail.count <= settings.patience:
        move = onto(lifted, lowest(targets))
        if _may_offer(state, memory, move):
            return move
        targets = without_lowest(targets)
    return NO_MOVE


@hot_kernel
def _may_offer(state: State, memory: Memory, move: int) -> bool:
    """Return whether a card move gives a new layout and has not been refused already."""
    return leads_somewhere_new(memory.trail, state, move) and in_turn(memory.queue, move) != NO_MOVE


def _new_player(
    settings: Mapping[str, Any], rules: Rules
) -> tuple[GreedySettings, Memory, Nothing]:
    return GreedySettings.new(patience=settings["patience"]), Memory.new(), Nothing.new()


GREEDY = BuiltIn(
    name="greedy",
    summary="Foundations first, after Bjarnason, Fern and Tadepalli. It remembers the stock.",
    version=1,
    pace=40_000,
    begin=begin,
    offer=offer,
    new_player=_new_player,
    settings={
        "patience": Setting(
            50,
            "moves without progress after which it stops taking back and rearranging",
            lambda name, value: whole_number(name, value, 0, _MAX_PATIENCE),
        )
    },
)
