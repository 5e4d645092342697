"""Playing by a rule list, on top of a built-in.

The moves of the `play` rules come first, in the order of the rules. Then come the base's
candidates, less those that an `avoid` rule strikes out.
"""

from functools import cache
from typing import Any

import numpy as np

from klondike_stats.compiled.declare import Array, Pair, Record, hot_kernel, inline, kernel, switch
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import (
    Memory,
    Plan,
    Queue,
    copy_plan,
    drop_plan,
    in_turn,
    named_after,
    next_step,
)
from klondike_stats.engine.cards import ANY_CARD, UNSEEN, guests
from klondike_stats.engine.loop import Kernels, game_loop, game_player
from klondike_stats.engine.moves import (
    DRAW,
    MAX_MOVES,
    NO_MOVE,
    WASTE,
    Moves,
    card_of,
    onto,
    source_of,
    takes_whole_run,
    target_of,
    turn_stock,
)
from klondike_stats.engine.placing import legal_targets, placeable, spaces
from klondike_stats.engine.play import play_move
from klondike_stats.engine.state import LARGEST_DEAL, UNLIMITED, Cards, State, States, returnable
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.lists.compiler import MOST_RULES, NO, OPEN, TIMES, YES, Program, Test
from klondike_stats.policies.lists.facts import READERS, whole_idle_passes
from klondike_stats.policies.lists.kinds import (
    FROM_WASTE,
    WASTE_TO_COLUMN,
    WASTE_UP,
    kind_of,
    kinds_on_offer,
    list_kinds,
)
from klondike_stats.policies.tactics import turn_unless_idle

_call_reader = switch(tuple(READERS.values()))

VERSION = 2  # raise it whenever a list's play or a fact's meaning changes


class RuleScratch(Record):
    """A rule list's scratch space, with its counts of what each rule did."""

    # Whether the last move was a draw that no rule had a say in. If so, the rules' verdicts stand
    # until a watched card turns up, and only the new waste card has to be judged.
    settled: int
    awake: int  # the `play` rules whose guards have not failed since the verdicts were reached
    queue: Queue
    last_strike: int  # `kept_moves + 1` when an `avoid` rule last struck out a move
    moves: Moves = inline(np.int32, MAX_MOVES)
    decided: Array[int] = inline(np.int64, MOST_RULES)  # moves, over all games
    struck_since: Array[int] = inline(np.int64, MOST_RULES)
    # For each move of the game, a rule's number or 0.
    made_by: Array[int] = inline(np.int8, MAX_MOVE_CAP)
    struck_by: Array[int] = inline(np.int8, MAX_MOVE_CAP)


@hot_kernel
def play_by_rule(state: State, program: Program, scratch: RuleScratch) -> int:
    """Return the first move of the `play` rules that has not been refused already."""
    open_kinds = kinds_on_offer(state) & program.played_kinds
    if scratch.settled and not state.waste_top & program.watched:
        open_kinds &= FROM_WASTE
    else:
        scratch.awake = program.plays
        program.watched = guests(returnable(state) & placeable(state))  # see `TAKE_BACK_A_HOST`
    rules, kinds = 0, open_kinds
    while kinds:
        rules, kinds = rules | program.rules_for[lowest(kinds)], without_lowest(kinds)
    rules &= scratch.awake
    while rules:
        rule = lowest(rules)
        if matches(state, program, program.guards[rule], NO_MOVE):
            move = _move_of_rule(state, program, scratch, rule, open_kinds)
            if move:
                return move
        else:
            scratch.awake ^= only(rule)
        rules = without_lowest(rules)
    return NO_MOVE


@hot_kernel
def _move_of_rule(
    state: State, program: Program, scratch: RuleScratch, rule: int, open_kinds: int
) -> int:
    """Return a rule's best move that is neither struck out nor refused, or `NO_MOVE`."""
    count = list_kinds(state, scratch.moves, open_kinds & program.kinds_of[rule])
    while True:
        best = _best_match(state, program, scratch, rule, count)
        if best < 0:
            return NO_MOVE
        move, scratch.moves[best] = int(scratch.moves[best]), NO_MOVE
        against = rule_against(state, program, move, rule) if program.avoided_kinds else 0
        if against:
            note_strike(state, scratch, against)
        elif in_turn(scratch.queue, move):
            scratch.decided[rule] += 1
            scratch.made_by[state.moves] = rule + 1
            return move


@hot_kernel
def _best_match(state: State, program: Program, scratch: RuleScratch, rule: int, count: int) -> int:
    """Return the index of the listed move that a rule matches and ranks highest, or -1."""
    best, most = -1, 0
    for index in range(count):
        move = scratch.moves[index]
        kind = lowest(kind_of(state, move))
        if move and matches(state, program, program.starts[rule, kind], move):
            if program.ranks[rule, kind] == NO or count == 1:
                return index
            value = _total(state, program, program.tests[program.ranks[rule, kind]], move)
            if best < 0 or value > most:
                best, most = index, value
    return best


@kernel
def rule_against(state: State, program: Program, move: int, before: int) -> int:
    """Return the number of the first `avoid` rule above `before` that matches a move, or 0."""
    kind = lowest(kind_of(state, move))
    rules = program.rules_for[kind] & ~program.plays & only(before) - 1
    while rules:
        rule = lowest(rules)
        if matches(state, program, program.starts[rule, kind], move):
            return rule + 1
        rules = without_lowest(rules)
    return 0


@hot_kernel
def note_strike(state: State, scratch: RuleScratch, number: int) -> None:
    """Count that an `avoid` rule struck out a move that would otherwise have been played.

    A move that waits through many draws counts once.
    """
    scratch.last_strike = state.kept_moves + 1
    scratch.decided[number - 1] += scratch.struck_since[number - 1] != scratch.last_strike
    scratch.struck_since[number - 1] = scratch.last_strike
    scratch.struck_by[state.moves] = number


@hot_kernel
def matches(state: State, program: Program, place: int, move: int) -> bool:
    """Return whether a move meets the condition whose first test is at `place`."""
    while place > YES:
        test = program.tests[place]
        place = test.yes if test.low <= _total(state, program, test, move) <= test.high else test.no
    return place == YES


@kernel
def read_fact(fact: int, state: State, move: int) -> int:
    """Return a fact by its number.

    Inlined into a loop, the start of every fact would be worked out ahead of it.
    """
    return _call_reader(fact, state, move)


@hot_kernel
def _total(state: State, program: Program, test: Test, move: int) -> int:
    """Return the value of a test's sum for a move."""
    program.watched |= test.watches
    first = np.uint64(test.first_term)
    if test.end_term == test.first_term + 1:
        return test.constant + program.factors[first] * read_fact(program.facts[first], state, move)
    return _long_total(state, program, test, move)


@kernel
def _long_total(state: State, program: Program, test: Test, move: int) -> int:
    """Return the value of a sum of any length."""
    total, depth = test.constant, 0
    for term in range(test.first_term, test.end_term):
        fact, factor = program.facts[term], program.factors[term]
        if fact >= 0:
            total += factor * read_fact(fact, state, move)
        elif fact == OPEN:
            program.waiting[depth], total, depth = total, factor, depth + 1
        else:
            left, depth = program.waiting[depth - 1], depth - 2
            value = left * total if fact == TIMES else left % total if total else 0
            total = program.waiting[depth] + factor * value
    return total


class OverlayScratch(RuleScratch):
    """The scratch space of a rule list and of its dealings with the base."""

    asked: int  # how many candidates the base has offered in this decision
    resigned: int  # whether the last of them was to resign
    rehearsed: Plan
    spare: States = inline(State, 1)
    no_cards: Cards = inline(np.int8, LARGEST_DEAL)


def overlay(base: Kernels) -> Kernels:
    """Return the kernels that play any rule list on top of this base."""
    return _overlay(base.begin, base.candidate, base.skips)


@cache
def _overlay(base_begin: Any, base_candidate: Any, skips: bool) -> Kernels:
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
        base_draws = move == DRAW and nth == 0 and own.asked == 1
        _settle(state, program, own, memory, base_draws)
        return move

    begin = hot_kernel(named_after(base_candidate, begin_with_list))
    candidate = hot_kernel(named_after(base_candidate, candidate_with_list))
    return Kernels(begin, candidate, game_loop(begin, game_player(candidate, skips)), skips)


@hot_kernel
def _clear(scratch: OverlayScratch) -> None:
    scratch.settled, scratch.last_strike = False, 0
    for rule in range(MOST_RULES):
        scratch.struck_since[rule] = 0


@hot_kernel
def _prepare(state: State, scratch: OverlayScratch, nth: int) -> None:
    """Prepare for the nth candidate."""
    scratch.settled &= nth == 0 and state.stock != 0
    scratch.queue.refused = nth
    if nth == 0:
        scratch.asked, scratch.resigned = 0, False
    elif scratch.asked == 0:  # a rule's move was refused, so that rule did not decide
        scratch.decided[scratch.made_by[state.moves] - 1] -= 1
        scratch.made_by[state.moves] = 0


@hot_kernel
def _settle(
    state: State, program: Program, scratch: OverlayScratch, memory: Memory, base_draws: bool
) -> None:
    """Note whether the rules had no say in a draw, and which waste cards could give them one."""
    scratch.settled = (
        base_draws
        and scratch.last_strike <= state.kept_moves
        and not state.waste_top & program.watched
    )
    up = state.wanted if program.played_kinds & WASTE_UP else 0
    across = placeable(state) if program.played_kinds & WASTE_TO_COLUMN else 0
    memory.awaited |= program.watched | up | across if scratch.settled else ANY_CARD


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
