"""Compiling a rule list for the kernels: a branching program for each rule and kind of move.

A test asks whether a sum of facts lies in a range, and names the test to go to for yes and for no.
What the kind of move or a parameter already settles is worked out here, and costs nothing in play.
What a `play` rule demands of the position alone is its guard, asked before any move is listed.

A product or a remainder of two sums is the terms OPEN, one sum, OPEN, the other, and its sign.
"""

import ast
from collections import Counter
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from klondike_stats.compiled.declare import Array, Grid, Record, inline
from klondike_stats.errors import InputError
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.lists.conditions import DEEPEST, NUMBERS, parsed
from klondike_stats.policies.lists.facts import FACTS, POSITION_FACTS, READERS
from klondike_stats.policies.lists.kinds import A_DRAW, A_RECYCLE, KINDS
from klondike_stats.policies.lists.rulelist import MAX_RULES, Rule, RuleList

NO, YES = range(2)  # in place of a test
OPEN, TIMES, REMAINDER = -1, -2, -3  # in place of a fact
MOST_RULES = MAX_RULES + 10  # with those of a built-in list

_MOST_TESTS, _MOST_TERMS = 2048, 4096
_HUGE = 1 << 62
_FACT_NUMBERS = {name: number for number, name in enumerate(READERS)}
_FACT_NUMBERS |= {"(": OPEN, "*": TIMES, "%": REMAINDER}
_COUNTERS = (
    "idle_passes",
    "recycles",
    "moves_made",
    "moves_since_gain",
)  # no other fact passes 1000


class Test(Record):
    low: int
    high: int
    constant: int
    watches: int  # the cards that its facts watch
    first_term: int = inline(np.int16)
    end_term: int = inline(np.int16)
    yes: int = inline(np.int16)
    no: int = inline(np.int16)


class Program(Record):
    plays: int  # the set of `play` rules
    played_kinds: int  # those that some `play` rule can match
    avoided_kinds: int
    watched: int  # the cards that the tests asked lately watch; see `Fact`
    # Until these counts, drawing alone can change a rule's verdict on a card move.
    awaits_idle_passes: int
    awaits_recycles: int
    awaits_moves: int
    awaits_last_pass: bool
    reads_the_pass: bool
    rules_for: Array[int] = inline(np.int64, KINDS)  # the rules that can match each kind
    kinds_of: Array[int] = inline(np.int64, MOST_RULES)  # the kinds that each rule can match
    guards: Array[int] = inline(np.int16, MOST_RULES)  # the first test of each
    starts: Grid[int] = inline(np.int16, MOST_RULES, KINDS)  # the first test
    ranks: Grid[int] = inline(np.int16, MOST_RULES, KINDS)  # the test whose sum ranks, or NO
    facts: Array[int] = inline(np.int8, _MOST_TERMS)
    factors: Array[int] = inline(np.int64, _MOST_TERMS)
    waiting: Array[int] = inline(np.int64, 2 * DEEPEST + 2)  # sums, while an inner one is open
    tests: Array[Test] = inline(Test, _MOST_TESTS)


Terms = tuple[tuple[str, int], ...]  # facts or signs, each with its factor
Sum = Counter[Terms]  # each part's factor; the empty part is the constant


class _Test(NamedTuple):
    terms: Terms
    constant: int
    low: int = 0
    high: int = 0
    yes: int = NO
    no: int = NO


@lru_cache(256)
def compile_rules(rule_list: RuleList) -> Program:
    """Return a rule list as a `Program`, or raise `InputError` if it is too large."""
    program, compiler = Program.new(), _Compiler(rule_list)
    on_cards: set[_Test] = set()  # the tests that are asked about a card move
    for index, rule in enumerate(rule_list.rules):
        program.plays |= (rule.verb == "play") << index
        program.guards[index] = guard = compiler.guard(rule)
        for kind in range(KINDS):
            start, rank = compiler.rule(rule, 1 << kind)
            program.starts[index, kind], program.ranks[index, kind] = start, rank
            program.rules_for[kind] |= (start != NO) << index
            program.kinds_of[index] |= (start != NO) << kind
            program.played_kinds |= (start != NO and rule.verb == "play") << kind
            program.avoided_kinds |= (start != NO and rule.verb == "avoid") << kind
            if start != NO and not 1 << kind & (A_DRAW | A_RECYCLE):
                on_cards.update(*(compiler.leads_to.get(place, ()) for place in (guard, start)))
    _record_waits(program, on_cards)
    terms = [term for test in compiler.tests for term in test.terms]
    if len(compiler.tests) > _MOST_TESTS - 2 or len(terms) > _MOST_TERMS:
        raise InputError(f"The rules make more than {_MOST_TESTS:,} comparisons. Shorten them.")
    for place, (name, factor) in enumerate(terms):
        program.facts[place], program.factors[place] = _FACT_NUMBERS[name], factor
    first = 0
    for test, place in compiler.tests.items():
        fields = test._asdict() | {"first_term": first, "end_term": first + len(test.terms)}
        del fields["terms"]
        watched = (FACTS[name].watches for name, _ in test.terms if name in FACTS)
        fields["watches"] = reduce(or_, watched, 0)
        program.tests[place], first = Test.new(**fields), fields["end_term"]
    return program


def _record_waits(program: Program, tests: set[_Test]) -> None:
    """Record for how long mere drawing can still change a rule's verdict on a card move."""

    def settles_at(counter: str) -> int:
        return max((_last_change(test, counter) for test in tests), default=0)

    program.awaits_idle_passes = settles_at("idle_passes")
    program.awaits_recycles = settles_at("recycles")
    program.awaits_moves = settles_at("moves_made")
    program.awaits_last_pass = settles_at("passes_left") > 0
    read = {name for test in tests for name, _ in test.terms}
    program.reads_the_pass = bool(read & {"idle_passes", "stuck", "moved_this_pass", "stock_size"})


def _last_change(test: _Test, counter: str) -> int:
    """Return the value of a counter from which a test's answer no longer changes."""
    if not (factor := dict(test.terms).get(counter)):
        return 0
    if len(test.terms) > 1:
        return _HUGE

    def holds(count: int) -> bool:
        return test.low <= test.constant + factor * count <= test.high

    near = max(0, -test.constant // factor)
    changes = (n for n in range(max(1, near - 1), near + 3) if holds(n) != holds(n - 1))
    return max(changes, default=0)


class _Compiler:
    def __init__(self, rule_list: RuleList) -> None:
        self.tests: dict[_Test, int] = {}  # equal ones are kept once
        self.leads_to: dict[int, set[_Test]] = {NO: set(), YES: set()}  # itself included
        self._numbers, self._kind = NUMBERS | dict(rule_list.parameters), 0

    def guard(self, rule: Rule) -> int:
        """Compile a rule's guard, and return its first test."""
        return self._branch(_guard_and_rest(rule)[0], YES, NO)

    def rule(self, rule: Rule, kind: int) -> tuple[int, int]:
        """Compile a rule for one kind of move. Return its first test, and the test that ranks."""
        self._kind = kind
        start, total, weight = self._branch(_guard_and_rest(rule)[1], YES, NO), Sum(), 1
        for key in map(parsed, reversed(rule.keys)):  # each outweighs all that follow it
            self._add(total, key, weight if rule.order == "most" else -weight)
            weight = _checked_size(weight * (2 * self._largest(key) + 1))
        return start, self._place(_sum(total)) if rule.keys and start != NO else NO

    def _branch(self, node: ast.expr, yes: int, no: int) -> int:
        """Return the first test of a branch that ends at `yes` if a condition holds, or at `no`."""
        match node:
            case ast.BoolOp(op=ast.And(), values=parts):
                return reduce(lambda rest, part: self._branch(part, rest, no), parts[::-1], yes)
            case ast.BoolOp(values=parts):
                return reduce(lambda rest, part: self._branch(part, yes, rest), parts[::-1], no)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._branch(operand, no, yes)
            case ast.Compare(left=left, ops=signs, comparators=others):
                for pair in [*zip([left, *others], signs, others, strict=False)][::-1]:
                    yes = self._compare(*pair, yes, no)
                return yes
        return self._compare(node, ast.NotEq(), ast.Constant(0), yes, no)

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr, yes: int, no: int) -> int:
        total = Sum()
        _checked_size(self._largest(left) + self._largest(right))
        self._add(total, left, 1)
        self._add(total, right, -1)
        low = {ast.Lt: -_HUGE, ast.LtE: -_HUGE, ast.Gt: 1}.get(type(sign), 0)
        high = {ast.Gt: _HUGE, ast.GtE: _HUGE, ast.Lt: -1}.get(type(sign), 0)
        yes, no = (no, yes) if isinstance(sign, ast.NotEq) else (yes, no)
        test = _sum(total)._replace(low=low, high=high, yes=yes, no=no)
        if yes == no or not test.terms:
            return yes if low <= test.constant <= high else no
        return self._place(test)

    def _add(self, total: Sum, node: ast.expr, factor: int) -> None:
        match node:
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
                self._add(total, left, factor)
                self._add(total, right, factor if isinstance(sign, ast.Add) else -factor)
            case ast.BinOp(left=left, op=sign, right=right):
                self._add_pair(total, left, isinstance(sign, ast.Mult), right, factor)
            case ast.UnaryOp(op=sign, operand=operand):
                self._add(total, operand, factor if isinstance(sign, ast.UAdd) else -factor)
            case ast.Name(id=name) if name in FACTS and FACTS[name].is_read_for(self._kind):
                total[(name, 1),] += factor
            case ast.Name(id=name) if name in FACTS:
                total[()] += factor * bool(FACTS[name].kinds & self._kind)
            case ast.Name(id=name):
                total[()] += factor * self._numbers[name]
            case ast.Constant(value=int(number)):
                total[()] += factor * number

    def _add_pair(
        self, total: Sum, left: ast.expr, is_product: bool, right: ast.expr, factor: int
    ) -> None:
        self._add(first := Sum(), left, 1)
        self._add(second := Sum(), right, 1)
        one, other = _sum(first), _sum(second)
        if is_product and not (one.terms and other.terms):
            parts, scale = (first, other.constant) if one.terms else (second, one.constant)
            total.update({part: factor * scale * each for part, each in parts.items()})
        else:
            opened = (("(", one.constant), *one.terms, ("(", other.constant), *other.terms)
            total[*opened, ("*" if is_product else "%", 1)] += factor

    def _largest(self, node: ast.expr) -> int:
        """Return a bound on the absolute value of an expression, and of each of its parts."""
        match node:
            case ast.BinOp(left=left, op=sign, right=right):
                one, other = self._largest(left), self._largest(right)
                return max(one, 1) * max(other, 1) if isinstance(sign, ast.Mult) else one + other
            case ast.UnaryOp(operand=operand):
                return self._largest(operand)
            case ast.Name(id=name) if name in FACTS:
                return MAX_MOVE_CAP if name in _COUNTERS else 1000
            case ast.Name(id=name):
                return abs(self._numbers[name])
        return int(ast.literal_eval(node))

    def _place(self, test: _Test) -> int:
        """Return a test's index in the program, adding the test if it is new."""
        place = self.tests.setdefault(test, len(self.tests) + 2)
        self.leads_to[place] = {test}.union(
            *(self.leads_to.get(n, ()) for n in (test.yes, test.no))
        )
        return min(place, _MOST_TESTS)


def _guard_and_rest(rule: Rule) -> tuple[ast.expr, ast.expr]:
    """Return two conditions that both hold just when a rule's does."""
    match parsed(rule.condition):
        case ast.BoolOp(op=ast.And(), values=parts) if rule.verb == "play":
            guard = [part for part in parts if _is_about_the_position(part)]
            rest = [part for part in parts if part not in guard]
            return ast.BoolOp(ast.And(), guard), ast.BoolOp(ast.And(), rest)
        case whole:
            return ast.Constant(1), whole


def _is_about_the_position(node: ast.expr) -> bool:
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return names & FACTS.keys() <= {*POSITION_FACTS}


def _sum(total: Sum) -> _Test:
    """Return a sum as a test. Each part's factor goes on its last term: its fact or its sign."""
    parts = [(part, factor) for part, factor in sorted(total.items()) if part and factor]
    terms = (term for part, factor in parts for term in (*part[:-1], (part[-1][0], factor)))
    return _Test(tuple(terms), total[()])


def _checked_size(size: int) -> int:
    if size >= _HUGE:
        raise InputError("A rule's products could pass 18 digits. Multiply smaller numbers.")
    return size
