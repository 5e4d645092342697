"""Going down a rule list: which move a `play` rule makes, and which an `avoid` rule strikes out."""

import numpy as np

from klondike_stats.compiled import Array, Record, hot_kernel, inline, kernel, switch
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.candidates import Queue, in_turn
from klondike_stats.engine.legal import MAX_MOVES, Moves
from klondike_stats.engine.moves import NO_MOVE
from klondike_stats.engine.state import State
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.lists.facts import READERS
from klondike_stats.policies.lists.kinds import KINDS, kind_of, kinds_on_offer, list_kinds
from klondike_stats.policies.lists.program import MOST_RULES, NO, OPEN, TIMES, YES, Program, Test

_JUDGED = 1 << KINDS  # which is no kind
_read_fact = switch(tuple(READERS.values()))


class RuleScratch(Record):
    """A rule list's scratch space, with its counts of what each rule did."""

    settled: int  # kinds of move that no `play` rule wants until a card moves or the pass ends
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
    open_kinds = kinds_on_offer(state) & program.played_kinds & ~scratch.settled
    if open_kinds == 0:
        return NO_MOVE
    refused = scratch.queue.refused
    move = _first_rule_to_play(state, program, scratch, open_kinds)
    # Nothing is settled if a rule fired: even one that only draws hides the rules below it.
    scratch.settled = 0 if move or refused else program.steady_kinds | _JUDGED
    return move


@kernel
def _first_rule_to_play(
    state: State, program: Program, scratch: RuleScratch, open_kinds: int
) -> int:
    rules, kinds = 0, open_kinds
    while kinds:
        rules, kinds = rules | program.rules_for[lowest(kinds)], without_lowest(kinds)
    rules &= program.plays & (program.unsteady_rules if scratch.settled else -1)
    while rules:
        rule = lowest(rules)
        count = list_kinds(state, scratch.moves, open_kinds & program.kinds_of[rule])
        while True:
            best = _best_match(state, program, scratch, rule, count)
            if best < 0:
                break
            move, scratch.moves[best] = int(scratch.moves[best]), NO_MOVE
            against = rule_against(state, program, move, rule) if program.avoided_kinds else 0
            if against:
                note_strike(state, scratch, against)
            elif in_turn(scratch.queue, move):
                scratch.decided[rule] += 1
                scratch.made_by[state.moves] = rule + 1
                return move
        rules = without_lowest(rules)
    return NO_MOVE


@hot_kernel
def _best_match(state: State, program: Program, scratch: RuleScratch, rule: int, count: int) -> int:
    """Return the index of the listed move that a rule matches and ranks highest, or -1."""
    best, most = -1, 0
    for index in range(count):
        move = scratch.moves[index]
        kind = lowest(kind_of(state, move))
        if move and _matches(state, program, program.starts[rule, kind], move):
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
        if _matches(state, program, program.starts[rule, kind], move):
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
def _matches(state: State, program: Program, place: int, move: int) -> bool:
    """Return whether a move meets the condition whose first test is at `place`."""
    while place > YES:
        test = program.tests[place]
        place = test.yes if test.low <= _total(state, program, test, move) <= test.high else test.no
    return place == YES


@kernel
def _total(state: State, program: Program, test: Test, move: int) -> int:
    """Return the value of a test's sum for a move."""
    total, depth = test.constant, 0
    for term in range(test.first_term, test.end_term):
        fact, factor = program.facts[term], program.factors[term]
        if fact >= 0:
            total += factor * _read_fact(fact, state, move)
        elif fact == OPEN:
            program.waiting[depth], total, depth = total, factor, depth + 1
        else:
            left, depth = program.waiting[depth - 1], depth - 2
            value = left * total if fact == TIMES else left % total if total else 0
            total = program.waiting[depth] + factor * value
    return total
