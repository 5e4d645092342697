"""Sentences that quote an answer's figures, and the claims behind them.

A placeholder such as `{policy=classic, retries=10}` names one row, and one such as `{classic}` a
player. A claim such as `{retries=10} > 2 * {retries=0}` is true only if it holds throughout the
figures' intervals.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Annotated, NamedTuple, cast

from msgspec import Meta

from klondike_stats.errors import InputError, check_known, located, shorten, unknown
from klondike_stats.game.ranges import SETTINGS, read_value
from klondike_stats.game.rules import GOALS, Rules
from klondike_stats.questions.answer import NAMING, Answer
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.facts import FACTS, OF_MOMENTS, condition
from klondike_stats.questions.kinds import ANY_VALUE
from klondike_stats.questions.measures import KINDS, MEASURES
from klondike_stats.questions.question import Case, Prose, Question, Title, in_english
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Estimate, Row

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_SUBJECT = re.compile(r"(?:^|\band\b)[^{}<>]*" + PLACEHOLDER.pattern)
_ENOUGH_DEALS = 500  # a few won games carry a Vegas mean, so a sample with none is sure and wrong
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = {ast.Gt: 1, ast.GtE: 1, ast.Lt: -1, ast.LtE: -1}
_EXAMPLE = (
    'Compare sums of figures and numbers, as in "{retries=10} > 2 * {retries=0} and ...". '
    "A rate is a fraction, so 10% is 0.1."
)
Interval = tuple[float, float]
_UNBOUNDED = -math.inf, math.inf
_POSSIBLE: dict[str | None, Interval] = {"rate": (0, 1), "points": (-1, 1)}


@dataclass(frozen=True)
class Claim:
    """What a report says about an answer, provided that `holds` is true."""

    title: Title = ""  # the question that `answer` answers
    answer: Prose = ""
    chart_title: Title = ""
    holds: Annotated[str, Meta(max_length=4000), f"Give up to 4,000 characters. {_EXAMPLE}"] = ""


class Quoted(NamedTuple):
    """What a placeholder stands for."""

    row: Row
    measure: str  # or any other column

    @property
    def bounds(self) -> Interval:
        row, measure = self
        if measure == "vegas_ev" and (row.get("deals") or _ENOUGH_DEALS) < _ENOUGH_DEALS:
            return _UNBOUNDED
        if f"{measure}_ci" in row:
            return Estimate.of(row, measure).bounds
        value = row.get(measure)
        if isinstance(value, int | float):
            return value, value
        # The house edge is the one rate that is no share.
        return (
            _UNBOUNDED if measure == "house_edge" else _POSSIBLE.get(KINDS.get(measure), _UNBOUNDED)
        )


def with_settings(row: Row) -> Row:
    """Return a row with all the settings of its rules, by which it can be named too."""
    return vars(Rules.parse(row["rules"])) | row


def as_typed(name: str, value: object) -> str:
    """Return a value as a flag or a study file takes it."""
    if value is None:
        return "unlimited" if name == "passes" else ""
    if isinstance(value, bool | float):
        return str(value).lower().removesuffix(".0")
    return str(value)


def is_meant(row: Row, name: str, typed: str, answer: Answer) -> bool:
    """Return whether a row has the value that a user typed.

    A player's name may leave out the parameters that are the answer's axes.
    """
    value = row.get(name)
    if name == "policy":
        player = replace(answer.player(row[name]), mark="")
        return Player.from_argument(typed) in (player, player.without(answer.axes))
    if name in ("rules", "where"):
        typed = Rules.parse(typed).label if name == "rules" else condition(typed)
    if name in OF_MOMENTS and value == ANY_VALUE:
        return typed.isdecimal()
    return typed == as_typed(name, value) or read_value(typed) == value


def quoted_by(placeholder: str, answer: Answer) -> Quoted:
    """Return the one row that a placeholder names, with the measure that it asks for."""
    rows = [with_settings(row) for row in answer.rows]
    known = [*dict.fromkeys([*answer.axes, *NAMING, *SETTINGS, *answer.table.columns, "measure"])]
    # A value may hold commas, so only one that is followed by a known name ends it.
    pairs = re.split(rf",(?= *(?:{'|'.join(map(re.escape, known))}) *=(?!=))", placeholder)
    wanted = {}
    for pair in filter(str.strip, pairs):
        name, equals, value = map(str.strip, pair.partition("="))
        check_known("name", [name], known, f"{{{placeholder}}}")
        if name in wanted or not equals:
            raise InputError(f"In {{{placeholder}}}, give `{name}` one value, as in {name}=VALUE.")
        wanted[name] = value
    measure = wanted.pop("measure", answer.measure)
    # So `policy=expert` is the plain one, unless the placeholder gives a parameter too.
    named = replace(answer, axes=list(wanted))
    for name, value in wanted.items():
        choices = dict.fromkeys(as_typed(name, row.get(name)) for row in rows)
        if not (rows := [row for row in rows if is_meant(row, name, value, named)]):
            raise unknown(name, value, choices, f"{{{placeholder}}}")
    if len(rows) != 1:
        apart = [n for n in (*answer.axes, "rules", "policy") if len({r[n] for r in rows}) > 1]
        raise InputError(f"{{{placeholder}}} fits {len(rows)} rows. Add its {' or '.join(apart)}.")
    return Quoted(rows[0], measure)


def is_player(placeholder: str, labels: Container[str]) -> bool:
    """Return whether a placeholder names a built-in or one of these players, and no row."""
    label = placeholder.partition("|")[0]
    return label in labels or Player.from_argument(label).is_ours


def players_in(text: str, answer: Answer) -> list[str]:
    """Return the labels of the players that a text names."""
    placeholders = PLACEHOLDER.findall(text)
    return [each.partition("|")[0] for each in placeholders if is_player(each, answer.players)]


def quoted_in(text: str, answer: Answer) -> list[Quoted]:
    """Return the figures that a text quotes."""
    placeholders = PLACEHOLDER.findall(text)
    return [quoted_by(each, answer) for each in placeholders if not is_player(each, answer.players)]


def subjects_of(holds: str, answer: Answer) -> list[Quoted]:
    """Return what a claim is about: the figure that each of its comparisons starts with."""
    return [quoted_by(each, answer) for each in _SUBJECT.findall(holds)]


def check_claim(claim: Claim, outline: Answer, measures: Collection[str]) -> None:
    """Refuse a claim that cannot be read, or whose placeholder does not name exactly one row."""
    for key in ("answer", "chart_title", "holds"):
        wording = getattr(claim, key)
        with located(f"`{key}`"):
            for text in wording.values() if isinstance(wording, dict) else [wording]:
                for row, measure in quoted_in(text, outline):
                    if measure in MEASURES and measure not in measures:
                        raise InputError(
                            f"To quote {measure}, list it in the question's `measure`."
                        )
                    check_known("measure", [measure], dict.fromkeys([*measures, *row]))
                if {"{", "}"} & {*PLACEHOLDER.sub("", text)}:
                    raise InputError(
                        f"{shorten(text)} has a brace too many. Close each placeholder."
                    )
    with located("`holds`"):
        unseen = _comparisons(claim.holds, lambda each: quoted_by(each, outline)._replace(row={}))
        for verdict in {each.verdict for each in unseen} - {"unsettled"}:
            raise InputError(f"A comparison is {verdict} whatever the figures are. {_EXAMPLE}")


def verdict_on(claim: Claim, answer: Answer, answerer: Answerer) -> str:
    """Return `true`, `false` or `unsettled`; or `unmeasured` if a quoted figure is missing."""
    texts = in_english(claim.answer) + in_english(claim.chart_title)
    try:
        quoted = quoted_in(texts, answer)
        comparisons = _comparisons(claim.holds, partial(quoted_by, answer=answer))
    except InputError:
        return "unmeasured"
    if any(measure in KINDS and row.get(measure) is None for row, measure in quoted):
        return "unmeasured"
    verdicts = {each.verdict for each in comparisons if not each.paired}
    if cases := [each.paired for each in comparisons if each.paired]:
        tested = answerer.answer(Question(cases, measures=["win_rate_diff"])).table["verdict"]
        verdicts |= {{"better": "true", "open": "unsettled"}.get(each, "false") for each in tested}
    return next((each for each in ("false", "unsettled") if each in verdicts), "true")


class _Comparison(NamedTuple):
    """That one side is the greater."""

    verdict: str  # from the intervals
    paired: Case | None  # the test that takes their place, for two figures on the same deals


def _comparisons(holds: str, quote: Callable[[str], Quoted]) -> list[_Comparison]:
    figures: dict[str, Quoted] = {}

    def named(placeholder: re.Match[str]) -> str:
        figures[name := f"_{len(figures)}_"] = quote(placeholder[1])
        return f" {name} "

    if not (text := " ".join(PLACEHOLDER.sub(named, holds).split())):
        return []
    try:
        tree = ast.parse(text, mode="eval").body
        is_joined = isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And)
        return [
            _compared(left, sign, right, figures)
            for part in (cast(ast.BoolOp, tree).values if is_joined else [tree])
            for sign, (left, right) in _links(part)
        ]
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError, OverflowError):
        raise InputError(f"{shorten(holds)} cannot be read. {_EXAMPLE}") from None


def _links(part: ast.expr) -> Iterator[tuple[ast.cmpop, tuple[ast.expr, ast.expr]]]:
    """Yield each comparison of a chain such as `0.15 < {draw=3} < 0.25`."""
    if not isinstance(part, ast.Compare):
        raise ValueError
    yield from zip(part.ops, pairwise([part.left, *part.comparators]), strict=True)


def _compared(
    left: ast.expr, sign: ast.cmpop, right: ast.expr, figures: Mapping[str, Quoted]
) -> _Comparison:
    greater, lesser = (left, right)[:: _SIGNS[type(sign)]]
    low, high = _interval(ast.BinOp(greater, ast.Sub(), lesser), figures)
    if isinstance(sign, ast.Gt | ast.Lt):
        verdict = "true" if low > 0 else "false" if high <= 0 else "unsettled"
    else:
        verdict = "true" if low >= 0 else "false" if high < 0 else "unsettled"
    if isinstance(greater, ast.Name) and isinstance(lesser, ast.Name):
        return _Comparison(verdict, _paired_case(figures[greater.id], figures[lesser.id]))
    return _Comparison(verdict, None)


def _interval(node: ast.expr, figures: Mapping[str, Quoted]) -> Interval:
    """Return the least and the most that an expression comes to within its figures' intervals."""
    match node:
        case ast.Name(id=name):
            return figures[name].bounds
        case ast.Constant(value=int() | float() as number):
            return float(number), float(number)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            low, high = _interval(operand, figures)
            return -high, -low
        case ast.BinOp(left=left, op=sign, right=right):
            first, second = _interval(left, figures), _interval(right, figures)
            if isinstance(sign, ast.Div) and second[0] <= 0 <= second[1]:
                return _UNBOUNDED
            ends = [_ARITHMETIC[type(sign)](a, b) for a in first for b in second]
            return _UNBOUNDED if any(map(math.isnan, ends)) else (min(ends), max(ends))
    raise ValueError


def _paired_case(a: Quoted, b: Quoted) -> Case | None:
    """Return the test of `a` against `b`, if both are one goal's measure on the same deals."""
    goals = [goal.name for goal in GOALS.values() if goal.measure == a.measure == b.measure]
    deals_of = [
        [row.get(name) for name in ("seed", "decks", "jokers", "where", *FACTS)]
        for row, _ in (a, b)
    ]
    are_games = all(
        row.get("run") and row["policy"] != "solver" and not row.get("source") for row, _ in (a, b)
    )
    # At a moment, each player has other deals in a group.
    if not (goals and are_games and deals_of[0] == deals_of[1]) or a.row.get("when"):
        return None
    values = (f"{name} == {int(a.row[name])}" for name in FACTS if a.row.get(name) is not None)
    deals = min(row.get("all_deals") or row.get("deals") or 1 for row, _ in (a, b))
    where = condition(a.row.get("where"), *values)
    return Case(a.row["run"], deals, where, against=b.row["run"], goal=goals[0])
