"""Playing by a rule list, on top of a built-in.

The moves of the `play` rules come first, in the order of the rules. Then come the base's
candidates, less those that an `avoid` rule strikes out.
"""

from functools import cache
from typing import Any

import numpy as np

from klondike_stats.compiled import Nothing, Pair, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import (
    Memory,
    Plan,
    copy_plan,
    drop_plan,
    in_turn,
    named_after,
    next_step,
)
from klondike_stats.engine.cards import UNSEEN
from klondike_stats.engine.legal import takes_whole_run, turn_stock
from klondike_stats.engine.loop import Kernels, game_loop, game_player
from klondike_stats.engine.moves import NO_MOVE, WASTE, card_of, onto, source_of, target_of
from klondike_stats.engine.placing import legal_targets, spaces
from klondike_stats.engine.play import play_move
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import LARGEST_DEAL, UNLIMITED, State, States
from klondike_stats.policies.lists.facts import whole_idle_passes
from klondike_stats.policies.lists.judging import (
    RuleScratch,
    note_strike,
    play_by_rule,
    rule_against,
)
from klondike_stats.policies.lists.kinds import kind_of
from klondike_stats.policies.lists.program import MOST_RULES, Program
from klondike_stats.policies.policy import BuiltIn
from klondike_stats.policies.steps import turn_unless_idle

VERSION = 2  # raise it whenever a list's play or a fact's meaning changes


class OverlayScratch(RuleScratch):
    """The scratch space of a rule list and of its dealings with the base."""

    moment: int  # changes when a card moves, the stock runs out or a pass begins
    asked: int  # how many candidates the base has offered in this decision
    resigned: int  # whether the last of them was to resign
    rehearsed: Plan
    spare: States = inline(State, 1)
    no_cards: Cards = inline(np.int8, LARGEST_DEAL)


def overlay(base: Kernels) -> Kernels:
    """Return the kernels that play any rule list on top of this base."""
    return _overlay(base.begin, base.candidate)


@cache
def _overlay(base_begin: Any, base_candidate: Any) -> Kernels:
    def begin_with_list(memory: Memory, scratch: Pair[OverlayScratch, Any]) -> None:
        _clear(scratch.first)
        base_begin(memory, scratch.second)

    def candidate_with_list(
        state: State,
        settings: Pair[Program, Any],
        memory: Memory,
        scratch: Pair[OverlayScratch, Any],
        nth: int,
    ) -> int:
        """Return the nth candidate: a rule's move, or else a move of the base that is allowed."""
        program, own = settings.first, scratch.first
        _prepare(state, own, nth)
        move = play_by_rule(state, program, own) if own.asked == 0 else NO_MOVE
        if move:
            drop_plan(memory.plan)
        while not (move or own.resigned):
            offered = base_candidate(state, settings.second, memory, scratch.second, own.asked)
            own.asked, own.resigned = own.asked + 1, offered == NO_MOVE
            if own.resigned:
                offered = _instead_of_resigning(state, program, own)
            is_new = own.asked > 1 or not memory.resumed
            move = offered and _allowed(state, program, own, memory.plan, is_new, offered)
        return move

    begin = hot_kernel(named_after(base_candidate, begin_with_list))
    candidate = hot_kernel(named_after(base_candidate, candidate_with_list))
    return Kernels(begin, candidate, game_loop(begin, game_player(candidate)))


@hot_kernel
def _clear(scratch: OverlayScratch) -> None:
    scratch.moment, scratch.last_strike = -1, 0
    for rule in range(MOST_RULES):
        scratch.struck_since[rule] = 0


@hot_kernel
def _prepare(state: State, scratch: OverlayScratch, nth: int) -> None:
    """Prepare for the nth candidate, and drop what was cached if a card moved or a pass ended."""
    moment = state.kept_moves << 32 | state.recycles << 1 | (state.stock == 0)
    if moment != scratch.moment:
        scratch.moment, scratch.settled = moment, 0
    scratch.queue.refused = nth
    if nth == 0:
        scratch.asked, scratch.resigned = 0, False
    elif scratch.asked == 0:  # a rule's move was refused, so that rule did not decide
        scratch.decided[scratch.made_by[state.moves] - 1] -= 1
        scratch.made_by[state.moves] = 0


@kernel
def _instead_of_resigning(state: State, program: Program, scratch: OverlayScratch) -> int:
    """Return a draw or a recycle in place of resigning, if the list may allow a move later."""
    waits = (
        whole_idle_passes(state) < program.awaits_idle_passes
        or state.recycles < program.awaits_recycles
        or state.moves < program.awaits_moves
        or (program.awaits_last_pass and state.rules.max_recycles != UNLIMITED)
    )
    if waits:
        return turn_stock(state)
    finishes_pass = program.reads_the_pass or scratch.last_strike == state.kept_moves + 1
    return turn_unless_idle(state) if finishes_pass else NO_MOVE


@hot_kernel
def _allowed(
    state: State, program: Program, scratch: OverlayScratch, plan: Plan, is_new: bool, offered: int
) -> int:
    """Return the first move of the base's candidate, or `NO_MOVE` if a rule avoids any part."""
    if kind_of(state, offered) & program.avoided_kinds:
        offered = _allowed_or_substitute(
            state, state, program, scratch, offered, plan.move == NO_MOVE
        )
    if offered and plan.move and is_new and program.avoided_kinds:
        return offered if _plan_is_allowed(state, program, scratch, plan, offered) else NO_MOVE
    return offered


@kernel
def _plan_is_allowed(
    state: State, program: Program, scratch: OverlayScratch, plan: Plan, move: int
) -> bool:
    """Return whether the rest of a plan is allowed. Cards that it would turn up stay unknown."""
    scratch.spare[0] = state
    spare, rest = scratch.spare[0], scratch.rehearsed
    copy_plan(rest, plan)
    for place in range(LARGEST_DEAL):
        scratch.no_cards[place] = UNSEEN
    while move and rest.move:
        play_move(spare, scratch.no_cards, move)
        move = next_step(spare, rest)
        move = move and _allowed_or_substitute(
            state, spare, program, scratch, move, rest.move == NO_MOVE
        )
    return move != NO_MOVE


@kernel
def _allowed_or_substitute(
    now: State, state: State, program: Program, scratch: OverlayScratch, offered: int, last: bool
) -> int:
    """Return the move if no `avoid` rule matches it, and otherwise a substitute or `NO_MOVE`.

    Only the last move of a plan has a substitute: the same cards to another column.
    """
    against = rule_against(state, program, offered, MOST_RULES)
    if not against:
        return offered
    note_strike(now, scratch, against)
    if target_of(offered) >= WASTE or not last:
        return NO_MOVE
    targets = (
        legal_targets(state, card_of(offered))
        & ~only(source_of(offered))
        & ~only(target_of(offered))
    )
    if takes_whole_run(state, offered) and state.face_down[source_of(offered)] == 0:
        targets &= ~spaces(state)
    while targets:
        if not rule_against(state, program, onto(offered, lowest(targets)), MOST_RULES):
            return onto(offered, lowest(targets))
        targets = without_lowest(targets)
    return NO_MOVE


@hot_kernel
def _begin(memory: Memory, scratch: Nothing) -> None:
    """Do nothing, since this player has no memory."""


@hot_kernel
def _turn(state: State, settings: Nothing, memory: Memory, scratch: Nothing) -> int:
    return in_turn(memory.queue, turn_unless_idle(state))


NO_BASE = BuiltIn(
    name="",
    summary="Draws, or recycles if a card moved in this pass, or resigns.",
    version=1,
    pace=200_000,
    begin=_begin,
    offer=_turn,
    new_player=lambda settings, rules: (Nothing.new(), Memory.new(), Nothing.new()),
)
