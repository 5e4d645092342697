"""`classic`: the rule list of Daniel R. Collins's SolitaireSolver. It remembers nothing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from klondike_stats.compiled.declare import Array, Nothing, Record, hot_kernel, inline
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import Memory, Queue, in_turn
from klondike_stats.engine.cards import ACES, guests, hosts
from klondike_stats.engine.moves import FOUNDATION, NO_MOVE, WASTE, move_of, waste_card_up
from klondike_stats.engine.placing import natural_targets
from klondike_stats.engine.state import State, card_at, columns_holding, returnable
from klondike_stats.errors import InputError, check_known, shorten
from klondike_stats.game.rules import Rules
from klondike_stats.policies.policy import BuiltIn, Setting
from klondike_stats.policies.tactics import (
    first_card_up,
    move_whole_run,
    natural_move_from,
    turn_unless_idle,
    use_jokers,
    worth_a_take_back,
)

RULES = (
    "move_run",
    "waste_to_column",
    "column_to_foundation",
    "waste_to_foundation",
    "take_back",
    "uncover",
    "jokers",
)
MOVE_RUN, WASTE_TO_COLUMN, COLUMN_UP, WASTE_UP, TAKE_BACK, UNCOVER, USE_JOKERS = range(len(RULES))


class ClassicSettings(Record):
    # The first in order of any set of rules, so that any order is as fast.
    first_of: Array[int] = inline(np.int8, 2 ** len(RULES))


class ClassicMemory(Memory):
    """A cache for speed: until a card moves, only the awaited waste cards make a rule apply."""

    stuck_since: int


@hot_kernel
def begin(memory: ClassicMemory, scratch: Nothing) -> None:
    memory.stuck_since = -1


@hot_kernel
def offer(state: State, settings: ClassicSettings, memory: ClassicMemory, scratch: Nothing) -> int:
    """Follow the first rule that applies; with none, turn the stock."""
    queue = memory.queue
    if memory.stuck_since == state.kept_moves and not state.waste_top & memory.awaited:
        return in_turn(queue, turn_unless_idle(state))
    memory.stuck_since, had_a_move = -1, queue.refused > 0
    promising = _promising_rules(state)
    while promising:
        rule = settings.first_of[promising]
        if rule < 0:
            break
        move = _follow(state, queue, rule)
        if move:
            return move
        promising ^= only(rule)
    memory.awaited = -1
    if not (state.rules.jokers or had_a_move):
        memory.stuck_since = state.kept_moves
        memory.awaited = state.fitting | state.wanted | guests(returnable(state) & state.fitting)
    return in_turn(queue, turn_unless_idle(state))


@hot_kernel
def _promising_rules(state: State) -> int:
    """Return the set of rules that may apply, found with no branch to mispredict."""
    fitting = state.fitting
    return int(
        (state.leads & fitting != 0) << MOVE_RUN
        | (state.waste_top & fitting != 0) << WASTE_TO_COLUMN
        | (state.tops & state.wanted != 0) << COLUMN_UP
        | (state.waste_top & state.wanted != 0) << WASTE_UP
        | (_worth_taking_back(state) != 0) << TAKE_BACK
        | (state.face_up & state.wanted & hosts(fitting) != 0) << UNCOVER
        | (state.rules.jokers != 0) << USE_JOKERS
    )


@hot_kernel
def _follow(state: State, queue: Queue, rule: int) -> int:
    if rule == MOVE_RUN:
        return move_whole_run(state, queue)
    if rule == WASTE_TO_COLUMN:
        card = lowest(state.waste_top)
        return in_turn(queue, move_of(card, WASTE, lowest(natural_targets(state, card)), 1))
    if rule == COLUMN_UP:
        return first_card_up(state, queue, state.wanted)
    if rule == WASTE_UP:
        return in_turn(queue, waste_card_up(state))
    if rule == TAKE_BACK:
        return _take_back(state, queue)
    return _uncover(state, queue) if rule == UNCOVER else use_jokers(state, queue)


@hot_kernel
def _worth_taking_back(state: State) -> int:
    """Return the foundation cards that have a host, and take a whole run or the waste card."""
    return int(returnable(state) & guests(state.tops) & hosts(state.leads | state.waste_top))


@hot_kernel
def _take_back(state: State, queue: Queue) -> int:
    cards = _worth_taking_back(state)
    while cards:
        card = lowest(cards)
        target = lowest(natural_targets(state, card))
        welcome = guests(only(card))
        # With jokers the waiting run can be the target's own, which cannot move onto itself.
        runs = columns_holding(state.lead, welcome) & ~only(target) & worth_a_take_back(state)
        move = move_of(card, FOUNDATION, target, 1)
        if (state.waste_top & welcome or runs) and in_turn(queue, move):
            return move
        cards = without_lowest(cards)
    return NO_MOVE


@hot_kernel
def _uncover(state: State, queue: Queue) -> int:
    """Return a move that uncovers a card which a started foundation needs next."""
    needed = state.wanted & ~ACES
    sources = columns_holding(state.run, needed)
    while sources:
        source = lowest(sources)
        for depth in range(state.face_down[source] + 1, state.height[source]):
            if only(card_at(state, source, depth - 1)) & needed:
                move = in_turn(queue, natural_move_from(state, source, depth))
                if move:
                    return move
        sources = without_lowest(sources)
    return NO_MOVE


def _new_player(
    settings: Mapping[str, Any], rules: Rules
) -> tuple[ClassicSettings, ClassicMemory, Nothing]:
    order = [RULES.index(name) for name in settings["order"]]
    first_of = [
        next((rule for rule in order if some >> rule & 1), -1) for some in range(2 ** len(RULES))
    ]
    return ClassicSettings.new(first_of=first_of), ClassicMemory.new(), Nothing.new()


def _checked_order(name: str, value: Any) -> list[str]:
    order = value.split("+") if isinstance(value, str) else value
    if not isinstance(order, list | tuple):
        raise InputError(f"{name} cannot be {shorten(value)}. List some of: {', '.join(RULES)}.")
    for position, rule in enumerate(order):
        check_known("rule", [rule], RULES, name)
        if rule in order[:position]:
            raise InputError(f"{name} names '{rule}' twice. Name each rule once.")
    return list(order)


CLASSIC = BuiltIn(
    name="classic",
    summary="Collins's rule list. It remembers nothing.",
    version=1,
    pace=200_000,
    skips=True,
    begin=begin,
    offer=offer,
    new_player=_new_player,
    settings={"order": Setting(list(RULES), "the rules to try, first to last", _checked_order, 2)},
)
