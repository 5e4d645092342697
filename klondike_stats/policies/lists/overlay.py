"""A rule list on top of a built-in, which chooses again when its move is struck out."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from klondike_stats.compiled import Array, Nothing, Pair, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.legal import Moves, can_pick_up, takes_whole_run
from klondike_stats.engine.loop import CIRCLING, GameLoop, Memory, game_loop
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    NO_MOVE,
    WASTE,
    card_of,
    count_of,
    onto,
    source_of,
    target_of,
)
from klondike_stats.engine.placing import legal_targets, placeable, spaces
from klondike_stats.engine.state import State
from klondike_stats.policies.barring import bar, is_barred, lift_bars
from klondike_stats.policies.lists.judging import Judge, is_struck_out, play_by_rule
from klondike_stats.policies.lists.kinds import kind_of
from klondike_stats.policies.lists.program import MOST_RULES, Program
from klondike_stats.policies.policy import BuiltIn
from klondike_stats.policies.steps import turn_unless_idle

VERSION = 1  # raise it whenever a list's play or a fact's meaning changes
MOST_FUTILE = 100  # card moves and recycles that rules may make in a row with no gain

_CHOOSE_AGAIN = -2
_MOST_REFUSALS = 64


class Desk(Judge):
    plans: bool  # whether the base looks further than its next move
    moment: int  # changes when a card moves, the stock runs out or a pass begins
    last_card_move: int
    futile: int
    unsteady: bool  # whether a draw could lift one of the bars
    refused: int
    refusals: Moves = inline(np.int32, _MOST_REFUSALS)  # a planner's, since the last gain


Settings = Pair[Program, Any]
Scratch = Pair[Desk, Any]


@dataclass(frozen=True)
class Overlay:
    """The kernels for every list on one base."""

    begin: Any
    choose: Any

    @cached_property
    def play(self) -> GameLoop[Any, Any, Any]:
        return game_loop(self.begin, self.choose)

    @cached_property
    def decide(self) -> Any:
        begin, choose = self.begin, self.choose

        def decide(
            states: Array[State], settings: Settings, memory: Memory, scratch: Scratch, fresh: bool
        ) -> int:
            if fresh:
                begin(memory, scratch)
            scratch.first.moment = -1  # the state is a new copy, without the bars
            return int(choose(states[0], settings, memory, scratch))

        decide.__module__ = choose.__module__
        return entry_point(decide)


def overlay(base: BuiltIn[Any, Any, Any]) -> Overlay:
    return _overlay(base.begin, base.choose, base.interrupt)


@cache
def _overlay(base_begin: Any, base_choose: Any, base_interrupt: Any) -> Overlay:
    def carry_on(memory: Memory, refused: bool) -> None:
        """A base with no plan has none to drop."""

    def begin(memory: Memory, scratch: Scratch) -> None:
        _clear(scratch.first)
        base_begin(memory, scratch.second)

    def choose(state: State, settings: Settings, memory: Memory, scratch: Scratch) -> int:
        program, desk = settings.first, scratch.first
        _catch_up(state, desk)
        move = play_by_rule(state, program, desk)
        if move:
            interrupt(memory, False)
            desk.futile += move != DRAW
            return CIRCLING if desk.futile > MOST_FUTILE else move
        while True:
            wish = base_choose(state, settings.second, memory, scratch.second)
            move = _vetted(state, program, desk, wish)
            if move != wish:
                interrupt(memory, True)
            if move != _CHOOSE_AGAIN:
                return move

    # So that each base's kernels have symbols of their own.
    for function in (carry_on, begin, choose):
        function.__module__ = base_choose.__module__
    interrupt = base_interrupt or hot_kernel(carry_on)
    return Overlay(hot_kernel(begin), hot_kernel(choose))


@hot_kernel
def _clear(desk: Desk) -> None:
    desk.moment = desk.last_card_move = -1
    desk.futile = desk.refused = 0
    for rule in range(MOST_RULES):
        desk.struck_since[rule] = 0


@hot_kernel
def _catch_up(state: State, desk: Desk) -> None:
    moment = state.kept_moves << 32 | state.recycles << 1 | (state.stock == 0)
    if moment != desk.moment:
        desk.settled = 0
        if state.kept_moves != desk.last_card_move and state.stalled == 0:
            desk.futile = desk.refused = 0
        desk.last_card_move = state.kept_moves
    if (moment != desk.moment or desk.unsteady) and (state.barring or desk.refused):
        _review_bars(state, desk)
    desk.moment = moment


@kernel
def _review_bars(state: State, desk: Desk) -> None:
    """A move that can be made now gets a new hearing. No plan may lead to the others again."""
    lift_bars(state)
    desk.unsteady = desk.refused > 0
    for index in range(desk.refused):
        move = desk.refusals[index]
        has_place = state.wanted if target_of(move) == FOUNDATION else placeable(state)
        if not (only(card_of(move)) & has_place and can_pick_up(state, move)):
            bar(state, move)


@hot_kernel
def _vetted(state: State, program: Program, desk: Desk, wish: int) -> int:
    if wish == NO_MOVE and desk.refused and state.recycles <= state.kept_recycles + 1:
        # What was refused may be allowed further on in the stock.
        wish = turn_unless_idle(state)
    if wish == NO_MOVE or is_barred(state, wish):
        return NO_MOVE
    doubted = desk.offered or kind_of(state, wish) & program.avoided_kinds
    if doubted and is_struck_out(state, program, desk, wish, MOST_RULES):
        return _elsewhere(state, program, desk, wish) or _refuse(state, program, desk, wish)
    return wish


@kernel
def _elsewhere(state: State, program: Program, desk: Desk, wish: int) -> int:
    """The same cards, to another column."""
    if target_of(wish) >= WASTE:
        return NO_MOVE
    targets = legal_targets(state, card_of(wish)) & ~only(source_of(wish)) & ~only(target_of(wish))
    if takes_whole_run(state, wish) and state.face_down[source_of(wish)] == 0:
        targets &= ~spaces(state)
    while targets:
        if not is_struck_out(state, program, desk, onto(wish, lowest(targets)), MOST_RULES):
            return onto(wish, lowest(targets))
        targets = without_lowest(targets)
    return NO_MOVE


@kernel
def _refuse(state: State, program: Program, desk: Desk, wish: int) -> int:
    bar(state, wish)
    desk.unsteady |= kind_of(state, wish) & program.steady_kinds == 0
    known = False
    for index in range(desk.refused):
        known |= desk.refusals[index] == wish
    if desk.plans and count_of(wish) and not known and desk.refused < _MOST_REFUSALS:
        desk.refusals[desk.refused] = wish
        desk.refused += 1
    return _CHOOSE_AGAIN


@hot_kernel
def _begin(memory: Memory, scratch: Nothing) -> None:
    """It remembers nothing."""


@hot_kernel
def _turn(state: State, settings: Nothing, memory: Memory, scratch: Nothing) -> int:
    return turn_unless_idle(state)


NO_BASE = BuiltIn(
    name="",
    summary="Draws, or recycles if a card moved in this pass, or resigns.",
    version=1,
    pace=200_000,
    begin=_begin,
    choose=_turn,
    new_player=lambda settings, rules: (Nothing.new(), Memory.new(), Nothing.new()),
)
