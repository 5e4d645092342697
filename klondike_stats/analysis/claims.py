"""The fact-check: what articles claim, and the fixed rule that turns data into each verdict.

A claim holds or fails only if the whole interval says so. If it says neither, or if the answer
differs between the rule sets or readings that the claim covers, the verdict is `depends`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from klondike_stats.analysis.intervals import Estimate, Row, sum_of
from klondike_stats.analysis.results import CLASSIC, EXPERT, RANDOM, SEARCH, Results
from klondike_stats.game.rules import Rules
from klondike_stats.runs.identity import SOLVER, Player

PRESETS = DRAW1, DRAW3, _, _ = tuple(map(Rules, ("draw1", "draw3", "vegas3", "vegas1")))
MISTAKES = ("leave_low_cards", "empty_without_king", "recycle_first", "rush_middle_cards")
ALL_MISTAKES = Player("expert", dict.fromkeys(MISTAKES, True))
NO_MEMORY = Player("expert", {"memory": False})
WITH_MISTAKE = {name: Player("expert", {name: True}) for name in MISTAKES}

THRESHOLDS = {
    "about_low": 0.75,  # "about 80%"
    "about_high": 0.85,
    "fifth_low": 0.15,  # "about 1 in 5"
    "fifth_high": 0.25,
    "most": 0.5,
    "memory_explains": 0.5,  # of the gap between no memory and the solver
    "memory_minor": 0.25,
    "finishes": 0.999,
}


class Measurement(NamedTuple):
    what: str
    rules: Rules
    policy: Player
    kind: str
    estimate: Estimate
    deals: int
    upper: float | None = None  # where undecided deals make the value a range


class Finding(NamedTuple):
    claim: str
    verdict: str
    measurements: list[Measurement]


Check = tuple[str, list[Measurement]]


class _NotMeasuredError(Exception):
    """The study lacks a run that the claim needs."""


def findings(results: Results) -> Iterator[Finding]:
    for claim, check in CLAIMS.items():
        try:
            yield Finding(claim, *check(results))
        except _NotMeasuredError:
            yield Finding(claim, "not_measured", [])


def _first(rows: pl.DataFrame, **where: object) -> Row:
    if rows.is_empty() or (where and (rows := rows.filter(**where)).is_empty()):
        raise _NotMeasuredError
    return rows.row(0, named=True)


def _played(results: Results, rules: Rules, policy: Player, what: str = "win_rate") -> Measurement:
    row = _first(results.of("games", rules, policy))
    if row.get(what) is None:
        raise _NotMeasuredError
    kind = "number" if what == "mean_moves" else "rate"
    deals = row["all_face_up" if what == "won_once_face_up" else "deals"]
    return Measurement(what, rules, policy, kind, Estimate.of(row, what), deals)


def _bracket(what: str, rules: Rules, row: Row) -> Measurement:
    share = Estimate.of(row, "share")
    return Measurement(what, rules, SOLVER, "rate", share, row["deals"], row["share_upper"])


def _winnable(results: Results, rules: Rules) -> Measurement:
    return _bracket("winnable", rules, _first(results.of("solved", rules, SOLVER), goal="win"))


def _unwinnable(results: Results, rules: Rules) -> Measurement:
    row = _first(results.of("solved", rules, SOLVER), goal="win")
    rest = Estimate.of(row, "share")._replace(value=row["share_upper"]).scaled(-1, 1)
    return _bracket(
        "unwinnable", rules, row | rest.named("share") | {"share_upper": 1 - row["share"]}
    )


def _against_expert(
    results: Results, rules: Rules, policy: Player, what: str = "win_rate_diff"
) -> Measurement:
    row = _first(results.of("pairs", rules, policy, against=EXPERT))
    kind = "points" if what == "win_rate_diff" else "money"
    return Measurement(what, rules, policy, kind, Estimate.of(row, what), row["deals"])


def _above(estimate: Estimate, limit: float) -> bool | None:
    """True or False if the whole interval agrees, else None."""
    low, high = estimate.bounds
    return True if low > limit else False if high <= limit else None


def _between(estimate: Estimate, low: float, high: float) -> bool | None:
    answers = _above(estimate, low), _above(estimate, high)
    return (
        True if answers == (True, False) else False if answers[0] is False or answers[1] else None
    )


def _verdict(answers: Iterable[bool | None]) -> str:
    distinct = set(answers)
    return "holds" if distinct == {True} else "fails" if distinct == {False} else "depends"


def _minus(a: Estimate, b: Estimate) -> Estimate:
    return sum_of(a, b.scaled(-1))


def _gap(a: Estimate, b: Estimate) -> Estimate:
    """Between two rates."""
    return _minus(a, b).clipped(-1, 1)


def _ratio(a: Estimate, b: Estimate) -> Estimate:
    """From the intervals' far ends, so its own is wider than it needs to be."""
    if b.bounds[0] <= 0 or a.low is None:
        return Estimate(a.value / b.value if b.value else 0.0, None, None)
    ends = [top / bottom for top in a.bounds for bottom in b.bounds]
    return Estimate(a.value / b.value, min(ends), max(ends))


def _draw1_winnable(results: Results) -> Check:
    shown = [
        _winnable(results, DRAW1),
        _winnable(results, DRAW3),
        _played(results, DRAW1, SEARCH),
    ]
    return _verdict(
        [_between(shown[0].estimate, THRESHOLDS["about_low"], THRESHOLDS["about_high"])]
    ), shown


def _one_in_five(results: Results) -> Check:
    shown = [_unwinnable(results, DRAW1), _unwinnable(results, DRAW3)]
    return _verdict(
        [_between(shown[0].estimate, THRESHOLDS["fifth_low"], THRESHOLDS["fifth_high"])]
    ), shown


def _skilled_players(results: Results) -> Check:
    bots = (RANDOM, CLASSIC, EXPERT, SEARCH)
    return "cannot_be_simulated", [
        _played(results, rules, bot) for rules in PRESETS[:2] for bot in bots
    ]


def _draw3_solvable(results: Results) -> Check:
    share = _winnable(results, DRAW3)
    return _verdict([_above(share.estimate, THRESHOLDS["most"])]), [share]


def _strategy_matters(results: Results) -> Check:
    shown = []
    for what, kind, combine in (("skill_gap", "points", _gap), ("skill_ratio", "number", _ratio)):
        for rules in PRESETS[:2]:
            best, worst = _played(results, rules, SEARCH), _played(results, rules, RANDOM)
            shown.append(
                best._replace(what=what, kind=kind, estimate=combine(best.estimate, worst.estimate))
            )
    pairs = (shown[:2], shown[2:])
    return _verdict(_above(_minus(three.estimate, one.estimate), 0) for one, three in pairs), shown


def _memory(results: Results) -> Check:
    shown, answers = [], []
    for rules in PRESETS[:2]:
        without, solver = _played(results, rules, NO_MEMORY), _winnable(results, rules)
        gain = _against_expert(results, rules, NO_MEMORY).estimate.scaled(-1)
        share = _ratio(gain, _minus(solver.estimate, without.estimate))
        explained = Measurement("memory_share", rules, EXPERT, "rate", share, solver.deals)
        shown += [without, _played(results, rules, EXPERT), solver, explained]
        minor = _above(share, THRESHOLDS["memory_minor"]) is False
        answers.append(_above(share, THRESHOLDS["memory_explains"]) or (False if minor else None))
    return _verdict(answers), shown


def _take_backs(results: Results) -> Check:
    rows = [_first(results.of("take_backs", rules, SOLVER)) for rules in PRESETS[:2]]
    shown = [_bracket("need_take_backs", *each) for each in zip(PRESETS, rows, strict=False)]
    return _verdict(True if row["only_freer"] else None for row in rows), shown


def _mistake(policy: Player, results: Results) -> Check:
    wins = [_against_expert(results, rules, policy) for rules in PRESETS]
    dollars = [_against_expert(results, rules, policy, "vegas_ev_diff") for rules in PRESETS[2:]]
    return _verdict(_above(each.estimate.scaled(-1), 0) for each in wins), wins + dollars


def _mistakes_outweigh(results: Results) -> Check:
    pairs = [
        [_against_expert(results, rules, who) for who in (ALL_MISTAKES, SEARCH)]
        for rules in PRESETS
    ]
    answers = (_above(sum_of(lost.estimate, saved.estimate).scaled(-1), 0) for lost, saved in pairs)
    return _verdict(answers), [each for pair in pairs for each in pair]


def _two_decks(what: str, results: Results) -> Check:
    pairs = [
        [_played(results, rules, bot, what) for rules in rule_sets]
        for rule_sets in ((DRAW1, Rules("double", draw=1)), (DRAW3, Rules("double")))
        for bot in (CLASSIC, EXPERT)
    ]
    answers = (_above(_minus(two.estimate, one.estimate), 0) for one, two in pairs)
    return _verdict(answers), [each for pair in pairs for each in pair]


def _finishes_itself(results: Results) -> Check:
    shown = [_played(results, rules, EXPERT, "won_once_face_up") for rules in PRESETS]
    return _verdict(_above(each.estimate, THRESHOLDS["finishes"]) for each in shown), shown


CLAIMS: dict[str, Callable[[Results], Check]] = {
    "draw1_winnable": _draw1_winnable,
    "one_in_five": _one_in_five,
    "skilled_players": _skilled_players,
    "draw3_solvable": _draw3_solvable,
    "strategy_matters": _strategy_matters,
    "memory": _memory,
    "take_backs": _take_backs,
    **{name: partial(_mistake, player) for name, player in WITH_MISTAKE.items()},
    "all_mistakes": partial(_mistake, ALL_MISTAKES),
    "mistakes_outweigh": _mistakes_outweigh,
    "two_decks_longer": partial(_two_decks, "mean_moves"),
    "two_decks_odds": partial(_two_decks, "win_rate"),
    "finishes_itself": _finishes_itself,
}
