"""Differences between two runs on the same deals."""

import math
from collections import defaultdict
from collections.abc import Iterable

import polars as pl
from scipy.special import betainc, ndtri

from klondike_stats.analysis.intervals import Row, mean_of, paired_rate_difference, z_score
from klondike_stats.analysis.tally import most_penalty, recycle_penalty, score_range
from klondike_stats.game.rules import Rules

Blocks = Iterable[tuple[pl.LazyFrame, pl.LazyFrame]]

EXAMPLES = 10
_POWER = 0.8
_MEANS = ("vegas_ev", "score", "earned", "penalty", "paid", "net")


def paired_row(blocks: Blocks, a: Rules, b: Rules, confidence: float) -> Row:
    """a minus b."""
    sums: defaultdict[str, float] = defaultdict(float)
    counts = {"deals": 0, "only_a": 0, "only_b": 0}
    examples: dict[str, list[int]] = {"only_a": [], "only_b": []}
    for rows_a, rows_b in blocks:
        both = _measures(rows_a, a).join(_measures(rows_b, b), "deal", maintain_order="left")
        pairs = both.select(
            "deal", *(pl.col(name) - pl.col(f"{name}_right") for name in ("won", *_MEANS))
        ).collect()
        counts["deals"] += pairs.height
        for name, sign in (("only_a", 1), ("only_b", -1)):
            won_alone = pairs.filter(won=sign)["deal"]
            counts[name] += len(won_alone)
            examples[name] = sorted([*examples[name], *won_alone.bottom_k(EXAMPLES)])[:EXAMPLES]
        for name in _MEANS:
            # NumPy adds in a fixed order, so that the last digits repeat too.
            differences = pairs[name].to_numpy().astype(float)
            sums[name] += float(differences.sum())
            sums[f"{name}_squared"] += float((differences**2).sum())
    row: Row = dict(counts)
    row |= paired_rate_difference(**counts, confidence=confidence).named("win_rate_diff")
    dollars = (a.vegas(0) - b.vegas(b.cards_to_win), a.vegas(a.cards_to_win) - b.vegas(0))
    (least_a, most_a), (least_b, most_b) = score_range(a), score_range(b)
    ranges = dict.fromkeys(("score", "net"), (least_a - most_b, most_a - least_b))
    ranges |= dict.fromkeys(("penalty", "paid"), (-most_penalty(b), most_penalty(a)))
    for name in _MEANS:
        within = dollars if name == "vegas_ev" else None
        mean = mean_of(counts["deals"], sums[name], sums[f"{name}_squared"], confidence, within)
        row |= mean.clipped(*ranges.get(name, (-math.inf,))).named(f"{name}_diff")
    row["p_value"] = mcnemar(counts["only_a"], counts["only_b"])
    return row | {f"{name}_deals": numbers for name, numbers in examples.items()}


def _measures(games: pl.LazyFrame, rules: Rules) -> pl.LazyFrame:
    """`earned` is the score before recycle penalties. `paid` and `net` count idle recycles too."""
    penalty, paid = (recycle_penalty(rules, as_played) for as_played in (False, True))
    earned = pl.col("score") + penalty
    points = {"earned": earned, "penalty": penalty, "paid": paid, "net": earned - paid}
    return games.select("deal", pl.col("won").cast(pl.Int8), "score", vegas_ev="vegas", **points)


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


def judged(rows: list[Row], confidence: float) -> list[Row]:
    """The rows of one family of comparisons, with what may be concluded from each."""
    results = []
    for row, p_adjusted in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        established = p_adjusted < 1 - confidence
        needed = None if established else _deals_to_settle(row, 1 - (1 - confidence) / len(rows))
        results.append(
            row | {"p_adjusted": p_adjusted, "established": established, "deals_needed": needed}
        )
    return results


def _deals_to_settle(row: Row, confidence: float) -> int | None:
    """The deals that would show the difference seen so far four times in five, if it is real."""
    difference, discordant = row["win_rate_diff"], (row["only_a"] + row["only_b"]) / row["deals"]
    if difference == 0:
        return None
    spread = z_score(confidence) * math.sqrt(discordant)
    spread += float(ndtri(_POWER)) * math.sqrt(max(0.0, discordant - difference**2))
    fewest = math.log2(2 / (1 - confidence)) / discordant  # even a clean sweep needs this many
    needed = max((spread / difference) ** 2, fewest, 1.2 * row["deals"])
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)
