"""The fact-check: what articles claim, and the fixed rule that turns data into each verdict.

A measurement says true or false only if its whole interval does. A claim's verdict follows from
what its measurements say.
"""

from collections.abc import Callable, Iterator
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
    "no_cost": 0.001,  # in win rate
    "pay": 260,
}


class Measurement(NamedTuple):
    what: str
    rules: Rules
    policy: Player
    kind: str
    estimate: Estimate
    deals: int
    upper: float | None = None  # where undecided deals make the value a range
    says: str = ""  # `true`, `false` or `close`; empty if it only stands beside the others

    def saying(self, answer: bool | None) -> "Measurement":
        return self._replace(says={True: "true", False: "false", None: "close"}[answer])


class Finding(NamedTuple):
    claim: str
    verdict: str
    measurements: list[Measurement]


Check = list[Measurement]

_VERDICTS = {
    ("true",): "holds",
    ("false",): "fails",
    ("close",): "close",
    ("close", "true"): "holds_in_part",
    ("close", "false"): "fails_in_part",
}
_UNTESTABLE = {"skilled_players": "cannot_be_simulated", "finishes_itself": "by_the_rules"}


class _NotMeasuredError(Exception):
    """The study lacks a run that the claim needs."""


def findings(results: Results) -> Iterator[Finding]:
    for claim, check in CLAIMS.items():
        try:
            shown = check(results)
            said = tuple(sorted({each.says for each in shown} - {""}))
            yield Finding(claim, _UNTESTABLE.get(claim) or _VERDICTS.get(said, "varies"), shown)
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
    share = _winnable(results, DRAW1)
    answer = _between(share.estimate, THRESHOLDS["about_low"], THRESHOLDS["about_high"])
    return [share.saying(answer), _winnable(results, DRAW3), _played(results, DRAW1, SEARCH)]


def _one_in_five(results: Results) -> Check:
    limits = THRESHOLDS["fifth_low"], THRESHOLDS["fifth_high"]
    shares = (_unwinnable(results, rules) for rules in PRESETS[:2])
    return [share.saying(_between(share.estimate, *limits)) for share in shares]


def _draw1_easier(results: Results) -> Check:
    pairs = [[_played(results, rules, bot) for rules in PRESETS[:2]] for bot in (CLASSIC, EXPERT)]
    pairs.append([_winnable(results, rules) for rules in PRESETS[:2]])
    return [each for pair in pairs for each in _first_is_more(*pair)]


def _first_is_more(first: Measurement, second: Measurement) -> Check:
    return [first.saying(_above(_minus(first.estimate, second.estimate), 0)), second]


def _skilled_players(results: Results) -> Check:
    bots = (RANDOM, CLASSIC, EXPERT, SEARCH)
    return [_played(results, rules, bot) for rules in PRESETS[:2] for bot in bots]


def _draw3_solvable(results: Results) -> Check:
    share = _winnable(results, DRAW3)
    return [share.saying(_above(share.estimate, THRESHOLDS["most"]))]


def _strategy_matters(results: Results) -> Check:
    shown = []
    for what, kind, combine in (("skill_gap", "points", _gap), ("skill_ratio", "number", _ratio)):
        leads = []
        for rules in (DRAW3, DRAW1):
            best, worst = _played(results, rules, SEARCH), _played(results, rules, RANDOM)
            lead = combine(best.estimate, worst.estimate)
            leads.append(best._replace(what=what, kind=kind, estimate=lead))
        shown += _first_is_more(*leads)
    return shown


def _memory(results: Results) -> Check:
    without, solver = _played(results, DRAW1, NO_MEMORY), _winnable(results, DRAW1)
    gain = _against_expert(results, DRAW1, NO_MEMORY).estimate.scaled(-1)
    share = _ratio(gain, _minus(solver.estimate, without.estimate))
    answer = _above(share, THRESHOLDS["memory_explains"])
    explained = Measurement("memory_share", DRAW1, EXPERT, "rate", share, solver.deals)
    return [without, _played(results, DRAW1, EXPERT), solver, explained.saying(answer)]


def _take_backs(results: Results) -> Check:
    rows = {rules: _first(results.of("take_backs", rules, SOLVER)) for rules in PRESETS[:2]}
    return [
        _bracket("need_take_backs", rules, row).saying(bool(row["only_freer"]) or None)
        for rules, row in rows.items()
    ]


def _mistake(policy: Player, results: Results) -> Check:
    """With one pass there is no recycle to make too early."""
    rule_sets = PRESETS[:3] if policy == WITH_MISTAKE["recycle_first"] else PRESETS
    shown = []
    for change in (_against_expert(results, rules, policy) for rules in rule_sets):
        cost = change.estimate.scaled(-1)
        nothing = _above(cost, THRESHOLDS["no_cost"]) is False
        shown.append(change.saying(_above(cost, 0) or (False if nothing else None)))
    return shown + [_against_expert(results, r, policy, "vegas_ev_diff") for r in rule_sets[2:]]


def _mistakes_outweigh(results: Results) -> Check:
    shown = []
    for rules in PRESETS:
        lost, saved = (_against_expert(results, rules, who) for who in (ALL_MISTAKES, SEARCH))
        shown += [lost.saying(_above(sum_of(lost.estimate, saved.estimate).scaled(-1), 0)), saved]
    return shown


def _two_decks(what: str, results: Results) -> Check:
    pairs = [
        [_played(results, rules, bot, what) for rules in rule_sets]
        for rule_sets in ((Rules("double", draw=1), DRAW1), (Rules("double"), DRAW3))
        for bot in (CLASSIC, EXPERT)
    ]
    return [each for pair in pairs for each in _first_is_more(*pair)]


def _finishes_itself(results: Results) -> Check:
    return [_played(results, rules, EXPERT, "won_once_face_up") for rules in PRESETS]


def _vegas_pays(results: Results) -> Check:
    rules = PRESETS[2]
    won = _first(results.of("cards", rules, EXPERT), cards=rules.cards_to_win)
    pay, net = (
        Measurement(what, rules, EXPERT, "price", Estimate(dollars, None, None), won["games"])
        for what, dollars in (("pay", won["net"] + rules.stake), ("net", won["net"]))
    )
    return [pay.saying(pay.estimate.value == THRESHOLDS["pay"]), net]


def _every_move(results: Results) -> Check:
    shown = []
    for rules in PRESETS[:2]:
        row = _first(results.of("idle_moves", rules, CLASSIC))
        share = Estimate.of(row, "share")
        found = Measurement("idle_moves", rules, CLASSIC, "rate", share, row["deals"])
        shown.append(found.saying(False if share.value else None))
    return shown


CLAIMS: dict[str, Callable[[Results], Check]] = {
    "draw1_winnable": _draw1_winnable,
    "one_in_five": _one_in_five,
    "draw1_easier": _draw1_easier,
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
    "vegas_pays": _vegas_pays,
    "every_move": _every_move,
}
