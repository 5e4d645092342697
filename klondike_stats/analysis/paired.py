"""A against B on the same deals. Every paired difference is measured and tested here."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import polars as pl
from scipy.special import betainc, stdtr

from klondike_stats.analysis.evidence import Doubt, Evidence
from klondike_stats.analysis.intervals import Estimate, Row, mean_of, paired_rate_difference
from klondike_stats.analysis.kinds import BLOCK, UNDECIDED, Sieve, kinds_in
from klondike_stats.analysis.tally import most_penalty, score_range
from klondike_stats.game.goals import GOALS, Goal, goal_of
from klondike_stats.game.rules import Rules
from klondike_stats.runs.verdicts import MAX_VERDICTS

NEGLIGIBLE = {"wins": 0.001, "dollars": 0.10, "score": 1.0}
_EXAMPLES = 10

# How often each gap in each measure came up, and the first deals that one side alone won.
_Counts = tuple[dict[str, dict[float, int]], dict[int, pl.Series]]


class Side(Protocol):
    """The games of deals 0 to `deals` - 1, such as a cell's."""

    @property
    def rules(self) -> Rules: ...
    @property
    def deals(self) -> int: ...
    def rows(self, start: int, stop: int) -> pl.LazyFrame: ...


@dataclass(frozen=True)
class Contrast:
    """`a` minus `b`. `about` starts its row. `more` has further measures of a game."""

    a: Side
    b: Side
    about: Row = field(default_factory=dict)
    goal: str = "auto"
    more: Mapping[str, pl.Expr] = field(default_factory=dict)
    among: Sieve | None = None  # gives it a row for each kind of deal


def shared_goal(rule_sets: Iterable[Rules], chosen: str = "auto") -> Goal:
    """Rule sets that are played for different things are compared in wins."""
    goal, *others = {goal_of(rules, chosen) for rules in rule_sets}
    return GOALS["wins"] if others else goal


def compared(contrasts: Iterable[Contrast], confidence: float, among: int = 0) -> list[Row]:
    """A row for each contrast of one family, in which any false verdict is at most that likely.

    `among` is the size of the family, if these were picked from a larger one by their results.
    """
    found = [each for contrast in contrasts for each in _by_kind(contrast, confidence)]
    return judged(found, confidence, among)


def judged(
    found: Sequence[tuple[Row, Evidence | Doubt]], confidence: float, among: int = 0
) -> list[Row]:
    """`verdict` says how `a` does: `better`, `worse`, all but the `same`, or still `open`."""
    p_values = [evidence.p_value() for _, evidence in found] + [1.0] * (among - len(found))
    rows = []
    for (row, evidence), p_adjusted in zip(found, holm(p_values), strict=False):
        lead, small = worth_of(row)[0].value, NEGLIGIBLE[row["goal"]]
        if established := p_adjusted < 1 - confidence:
            verdict = "better" if lead > 0 else "worse"
        elif abs(lead) < small and max(map(evidence.p_value, (-small, small))) < 1 - confidence:
            verdict = "same"
        else:
            verdict = "open"
        level = (1 - confidence) / len(p_values)
        needed = evidence.deals_to_settle(level) if verdict == "open" else None
        if needed and row.get("share"):  # as `--deals` counts them, with those that are not kept
            needed = int(float(f"{needed / row['share'] * 1.05:.2g}"))
        if needed and row.get(UNDECIDED) and needed > MAX_VERDICTS:
            needed = None
        test = {"p_adjusted": p_adjusted, "established": established, "verdict": verdict}
        rows.append(row | test | {"deals_needed": needed})
    return rows


def verdict_of_bracket(gain: Estimate) -> Row:
    """For the solver, where one deal proves a gain: the freer rules win all that the others do."""
    low, high = gain.bounds
    verdict = "better" if low > 0 else "worse" if high < 0 else "open"
    return {"goal": "wins", "established": verdict != "open", "verdict": verdict}


def worth_of(row: Row) -> tuple[Estimate, str]:
    """A contrast's difference in its goal, and how that is written."""
    goal = GOALS[row["goal"]]
    return Estimate.of(row, goal.difference), goal.difference_kind


def measured(contrast: Contrast, confidence: float) -> Row:
    """The differences alone, over every deal that both played."""
    return next(_by_kind(contrast, confidence))[0]


def _by_kind(contrast: Contrast, confidence: float) -> Iterator[tuple[Row, Evidence | Doubt]]:
    """A block of deals at a time, which bounds the memory."""
    a, b, sieve = contrast.a, contrast.b, contrast.among
    goal, deals = shared_goal((a.rules, b.rules), contrast.goal), min(a.deals, b.deals)
    measures = {each.difference: pl.col(each.column) for each in GOALS.values()}
    measures |= {f"{name}_diff": value for name, value in contrast.more.items()}

    def gaps(start: int, stop: int) -> pl.LazyFrame:
        first, second = (side.rows(start, stop).select("deal", **measures) for side in (a, b))
        apart = (pl.col(name).cast(pl.Float64) - pl.col(f"{name}_right") for name in measures)
        return first.join(second, "deal", maintain_order="left").select("deal", *apart)

    def counted(pairs: pl.DataFrame) -> _Counts:
        alone = {sign: pairs.filter(win_rate_diff=sign)["deal"].head(_EXAMPLES) for sign in (1, -1)}
        return {name: dict(pairs[name].value_counts().rows()) for name in measures}, alone

    def row_of(parts: list[_Counts]) -> Row:
        return _row(parts, goal, a.rules, b.rules, confidence)

    whole = (gaps(at, min(at + BLOCK, deals)).collect() for at in range(0, deals, BLOCK))
    blocks, by = (sieve.sifted(gaps), sieve.by) if sieve else (whole, ())
    for values, kind in kinds_in(blocks, by, counted):
        row, ways, gap = contrast.about.copy(), [kind.sure], pl.col(goal.difference)
        row |= ({"where": sieve.where} if sieve and sieve.where else {}) | values
        row |= kind.measured(row_of)
        if sieve:
            row |= kind.share_of(deals, confidence) | {UNDECIDED: kind.undecided}
        if kind.undecided:
            rows = pl.concat(kind.doubtful)
            ways = [kind.joined_by(rows.filter(each)) for each in (gap < 0, gap > 0, pl.lit(True))]
            ways = [way for way in ways if way]
            row["p_value"] = max(row_of(way)["p_value"] for way in ways)
        tests = (evidence_of(_seen(way, goal.difference), goal, a.rules, b.rules) for way in ways)
        yield row, Doubt(tuple(tests)) if kind.undecided else next(tests)


def _seen(parts: list[_Counts], name: str) -> Counter[float]:
    return sum((Counter(counts[name]) for counts, _ in parts), Counter())


def _row(parts: list[_Counts], goal: Goal, a: Rules, b: Rules, confidence: float) -> Row:
    counts = {name: _seen(parts, name) for name in parts[0][0]}
    alone = {sign: [n for _, own in parts for n in own[sign]][:_EXAMPLES] for sign in (1, -1)}
    deals = counts[goal.difference].total()
    only_a, only_b = (counts["win_rate_diff"][sign] for sign in alone)
    row = {"deals": deals, "goal": goal.name, "only_a": only_a, "only_b": only_b}
    row |= paired_rate_difference(only_a, only_b, deals, confidence).named("win_rate_diff")
    (least_a, most_a), (least_b, most_b) = score_range(a), score_range(b)
    possible = dict.fromkeys(("score_diff", "net_diff"), (least_a - most_b, most_a - least_b))
    for name in ("penalty_diff", "paid_diff"):
        possible[name] = -most_penalty(b), most_penalty(a)
    for name in list(counts)[1:]:
        within = _dollars_apart(a, b) if name == "vegas_ev_diff" else None
        mean = mean_of(deals, *_sums(counts[name]), confidence, within)
        row |= mean.clipped(*possible.get(name, (-math.inf,))).named(name)
    seen = counts[goal.difference]
    row["p_value"] = mcnemar(only_a, only_b) if goal.name == "wins" else _student(seen)
    return row | {"only_a_deals": alone[1], "only_b_deals": alone[-1]}


def evidence_of(seen: Mapping[float, float], goal: Goal, a: Rules, b: Rules) -> Evidence:
    """A score has no floor worth the name, so the best score or the widest gap stands in."""
    widest = {
        "wins": 1.0,
        "dollars": max(map(abs, _dollars_apart(a, b))),
        "score": max(score_range(a)[1], score_range(b)[1]),
    }[goal.name]
    gaps, counts = np.array(sorted(seen.items()), float).T
    return Evidence(gaps, counts, max(widest, *abs(gaps)) or 1.0)


def _dollars_apart(a: Rules, b: Rules) -> tuple[float, float]:
    return a.vegas(0) - b.vegas(b.cards_to_win), a.vegas(a.cards_to_win) - b.vegas(0)


def _sums(seen: Counter[float]) -> tuple[float, float]:
    """Of the differences and of their squares, whatever their order."""
    total, squares = (math.fsum(gap**power * n for gap, n in seen.items()) for power in (1, 2))
    return total, squares


def _student(seen: Counter[float]) -> float:
    deals, (total, squares) = seen.total(), _sums(seen)
    if len(seen) == 1 or (scatter := squares - total**2 / deals) <= 0:
        return mcnemar(deals * bool(total), 0)  # with no spread to go by, only the signs tell
    return 2 * float(stdtr(deals - 1, -abs(total) / math.sqrt(scatter * deals / (deals - 1))))


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided test: a fair coin, tossed once for each deal that only one won."""
    fewer, more = sorted((only_a, only_b))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def holm(p_values: list[float]) -> list[float]:
    """Holm's adjustment, which bounds the chance of any false finding among all the tests."""
    adjusted, so_far = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        so_far = adjusted[index] = min(1.0, max(so_far, (len(p_values) - rank) * p_values[index]))
    return adjusted
