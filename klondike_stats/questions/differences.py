"""One sample against another on the same deals. The tests are in `stats/paired.py`."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from klondike_stats.game.rules import GOALS, Goal, Rules, shared_goal
from klondike_stats.questions.kinds import BLOCK, UNDECIDED, Kind, Sieve, kinds_in
from klondike_stats.questions.measures import KINDS, full_score, score_range
from klondike_stats.runs.samples import Sample
from klondike_stats.runs.verdicts import MAX_VERDICTS
from klondike_stats.stats.intervals import Estimate, Row, mean_of, paired_rate_difference
from klondike_stats.stats.paired import Doubt, Evidence, judge, single_look

NEGLIGIBLE = {"wins": 0.001, "dollars": 0.10, "score": 1.0}
OF_PAIRS = ("win_rate_diff", "vegas_ev_diff", "score_diff", "only_a", "only_b", "p_adjusted")
EVIDENCE = "evidence"  # the key under which a row carries it, until its family is judged
_EXAMPLES = 10
# How often each gap in each measure came up, and the first deals that one side alone won.
_Counts = tuple[dict[str, dict[float, int]], dict[int, pl.Series]]


def differences(
    a: Sample,
    b: Sample,
    confidence: float,
    goal: str = "auto",
    sieve: Sieve | None = None,
    **more: pl.Expr,
) -> Iterator[Row]:
    """Yield `a` minus `b` for each kind of deal. `more` has further measures of a game."""
    aim, deals = shared_goal((a.rules, b.rules), goal), min(a.deals, b.deals)
    measures = {each.difference: pl.col(each.column) for each in GOALS.values()} | more

    def gaps(start: int, stop: int) -> pl.LazyFrame:
        first, second = (side.rows(start, stop).select("deal", **measures) for side in (a, b))
        apart = (pl.col(name).cast(pl.Float64) - pl.col(f"{name}_right") for name in measures)
        return first.join(second, "deal", maintain_order="left").select("deal", *apart)

    def counted(pairs: pl.DataFrame) -> _Counts:
        alone = {sign: pairs.filter(win_rate_diff=sign)["deal"].head(_EXAMPLES) for sign in (1, -1)}
        return {name: dict(pairs[name].value_counts().rows()) for name in measures}, alone

    whole = (gaps(at, min(at + BLOCK, deals)).collect() for at in range(0, deals, BLOCK))
    blocks, by = (sieve.sifted(gaps), sieve.by) if sieve else (whole, ())
    for values, kind in kinds_in(blocks, by, counted):
        row = values | kind.measured(lambda parts: _row(parts, aim, a.rules, b.rules, confidence))
        if sieve:
            row |= kind.share_of(sieve.deals, confidence) | {UNDECIDED: kind.undecided}
        yield row | _tests(kind, aim, a.rules, b.rules)


def judged(rows: Sequence[Row], confidence: float) -> list[Row]:
    """Return the rows with a verdict for each that has evidence. They are tested as one family."""
    tested = [row for row in rows if EVIDENCE in row]
    family = [(r.pop(EVIDENCE), lead_in(r)[0].value, NEGLIGIBLE[r["goal"]]) for r in tested]
    for row, judgement in zip(tested, judge(family, confidence), strict=True):
        needed = judgement.deals_needed
        if needed and row.get("share"):  # as `--deals` counts them, with those that are not kept
            needed = int(float(f"{needed / row['share'] * 1.05:.2g}"))
        if needed and row.get(UNDECIDED) and needed > MAX_VERDICTS:
            needed = None
        row |= judgement._asdict() | {"deals_needed": needed}
    return list(rows)


def lead_in(pair: Row) -> tuple[Estimate, str]:
    """Return a pair's difference in its goal, and how that is written."""
    name = GOALS[pair["goal"]].difference
    return Estimate.of(pair, name), KINDS[name]


def _tests(kind: Kind[_Counts], goal: Goal, a: Rules, b: Rules) -> Row:
    """Return the p-value and the evidence, with undecided deals falling against either side."""
    ways, gap = [kind.sure], pl.col(goal.difference)
    if kind.undecided:
        rows = pl.concat(kind.doubtful)
        ways = [kind.joined_by(rows.filter(each)) for each in (gap < 0, gap > 0, pl.lit(True))]
    found = [evidence_of(_seen(way, goal.difference), goal, a, b) for way in ways if way]
    p_value = max(single_look(each.differences, each.counts) for each in found)
    return {"p_value": p_value, EVIDENCE: Doubt(tuple(found)) if kind.undecided else found[0]}


def _seen(parts: list[_Counts], name: str) -> Counter[float]:
    return sum((Counter(counts[name]) for counts, _ in parts), Counter())


def _row(parts: list[_Counts], goal: Goal, a: Rules, b: Rules, confidence: float) -> Row:
    counts = {name: _seen(parts, name) for name in parts[0][0]}
    wins = counts.pop("win_rate_diff")
    row = {"deals": wins.total(), "goal": goal.name, "only_a": wins[1], "only_b": wins[-1]}
    row |= paired_rate_difference(wins[1], wins[-1], wins.total(), confidence).named(
        "win_rate_diff"
    )
    (least_a, most_a), (least_b, most_b) = score_range(a), score_range(b)
    for name, seen in counts.items():
        total, squares = (math.fsum(gap**power * n for gap, n in seen.items()) for power in (1, 2))
        within = _dollars_apart(a, b) if name == "vegas_ev_diff" else None
        mean = mean_of(wins.total(), total, squares, confidence, within)
        if name == "score_diff":
            mean = mean.clipped(least_a - most_b, most_a - least_b)
        row |= mean.named(name)
    for name, sign in (("only_a_deals", 1), ("only_b_deals", -1)):
        row[name] = [deal for _, alone in parts for deal in alone[sign]][:_EXAMPLES]
    return row


def evidence_of(seen: Mapping[float, float], goal: Goal, a: Rules, b: Rules) -> Evidence:
    """Return the evidence of gaps that came up so often.

    A score has no floor, so the best score or the widest gap seen stands in for its range.
    """
    widest = {
        "wins": 1.0,
        "dollars": max(map(abs, _dollars_apart(a, b))),
        "score": max(full_score(a), full_score(b)),
    }[goal.name]
    gaps, counts = np.array(sorted(seen.items()), float).T
    return Evidence(gaps, counts, max(widest, *abs(gaps)) or 1.0)


def _dollars_apart(a: Rules, b: Rules) -> tuple[float, float]:
    return a.vegas(0) - b.vegas(b.cards_to_win), a.vegas(a.cards_to_win) - b.vegas(0)
