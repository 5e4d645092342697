"""Intervals from counts and sums. None of them gives NaN, whatever the sample."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from scipy.special import ndtri, stdtrit

Row = dict[str, Any]  # of a table, by the names of its columns


class Estimate(NamedTuple):
    """A value and its interval. The ends are None when one deal leaves them unbounded."""

    value: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, row: Row, name: str) -> "Estimate":
        return cls(row[name], *(row.get(f"{name}_ci") or (None, None)))

    def named(self, name: str) -> Row:
        return {name: self.value, f"{name}_ci": [self.low, self.high]}

    def scaled(self, factor: float, shift: float = 0.0) -> "Estimate":
        ends = [None if end is None else end * factor + shift for end in (self.low, self.high)]
        return Estimate(self.value * factor + shift, *(ends if factor >= 0 else ends[::-1]))

    def clipped(self, least: float, most: float = math.inf) -> "Estimate":
        """Return the estimate with its interval kept to the values that are possible."""
        ends = (end if end is None else min(max(end, least), most) + 0.0 for end in self[1:])
        return Estimate(self.value, *ends)

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )

    @property
    def margin(self) -> float:
        """Half the interval's width."""
        return (self.bounds[1] - self.bounds[0]) / 2


def spanning(rows: Sequence[Row]) -> Row:
    """Return one row that covers all these: each estimate runs from its least to its `_upper`."""
    if len(rows) == 1:
        return rows[0]
    spanned: Row = {}
    for name, value in rows[0].items():
        if all(f"{name}_ci" in row for row in rows):
            values, lows, highs = zip(*(Estimate.of(row, name) for row in rows), strict=True)
            ends = [
                None if None in each else end(each) for end, each in ((min, lows), (max, highs))
            ]
            spanned |= {name: min(values), f"{name}_upper": max(values), f"{name}_ci": ends}
        spanned.setdefault(name, value)
    return spanned


def sum_of(parts: Sequence[Estimate]) -> Estimate:
    """Return the sum of independent estimates. Their intervals combine by Zou and Donner."""
    total = math.fsum(part.value for part in parts)
    below, above = (math.hypot(*(p.bounds[end] - p.value for p in parts)) for end in (0, 1))
    ends = (total - below, total + above) if below + above < math.inf else (None, None)
    return Estimate(total, *ends)


def ratio_of(part: Estimate, whole: Estimate) -> Estimate:
    """Return the ratio of two independent shares, with Donner and Zou's interval.

    Each end is the ratio at which `part - ratio * whole`, combined as in `sum_of`, touches zero.
    """

    def end(own: float, other: float, sign: int) -> float:
        middle = part.value * whole.value
        first, last = other * (2 * whole.value - other), own * (2 * part.value - own)
        return (middle + sign * math.sqrt(max(0.0, middle**2 - first * last))) / first

    (low, high), (least, most) = part.bounds, whole.bounds
    return Estimate(part.value / whole.value, end(low, most, -1), end(high, least, 1))


def z_score(confidence: float) -> float:
    return float(ndtri((1 + confidence) / 2))


def wilson(hits: float, trials: float, confidence: float = 0.95) -> Estimate:
    """Return Wilson's score interval for a share."""
    rate, z = hits / trials, z_score(confidence)
    centre = (hits + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(max(0.0, trials * rate * (1 - rate)) + z * z / 4) / (trials + z * z)
    return Estimate(
        rate, max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin))
    )


def mean_of(
    count: int,
    total: float,
    squares: float,
    confidence: float = 0.95,
    within: tuple[float, float] | None = None,
) -> Estimate:
    """Return Student's interval for a mean, kept within the values that are possible."""
    mean = total / count
    if count == 1:
        return Estimate(mean, *(within or (None, None)))
    variance = max(0.0, squares - total * mean) / (count - 1)
    margin = float(stdtrit(count - 1, (1 + confidence) / 2)) * math.sqrt(variance / count)
    if within is None:
        return Estimate(mean, mean - margin, mean + margin)
    if variance == 0:  # all alike so far, but a share of the deals this large could be anything
        unseen = wilson(0, count, confidence).bounds[1]
        return Estimate(
            mean, mean + unseen * (within[0] - mean), mean + unseen * (within[1] - mean)
        )
    return Estimate(mean, max(within[0], mean - margin), min(within[1], mean + margin))


def paired_rate_difference(
    only_a: int, only_b: int, deals: int, confidence: float = 0.95
) -> Estimate:
    """Return Agresti and Min's interval, which adds half a deal to each of the four cells."""
    a, b, count = only_a + 0.5, only_b + 0.5, deals + 2
    margin = z_score(confidence) * math.sqrt(a + b - (a - b) ** 2 / count) / count
    difference, centre = (only_a - only_b) / deals, (a - b) / count
    low, high = min(difference, centre - margin), max(difference, centre + margin)
    return Estimate(difference, max(-1.0, low), min(1.0, high))


def share_of_strata(strata: Sequence[tuple[int, int, bool]], confidence: float = 0.95) -> Estimate:
    """Return a share over groups of (hits, trials, is random). Only random groups add doubt."""
    counts = []
    for hits, trials, is_random in strata:
        ends = wilson(hits, trials, confidence).scaled(trials).bounds if is_random else (hits, hits)
        counts.append(Estimate(hits, *ends))
    total, count = sum(trials for _, trials, _ in strata), sum_of(counts)
    return count.scaled(1 / total)._replace(value=count.value / total).clipped(0, 1)


def deals_for_margin(wins: int, pilot: int, margin: float, confidence: float = 0.95) -> int:
    """Return the deals that give a win rate this half-width, at any rate that the pilot allows."""
    low, high = wilson(wins, pilot, 0.99).bounds
    rate, z = min(max(0.5, low), high), z_score(confidence)
    # The second term is for rates near zero, where Wilson's interval is wider than the normal one.
    return math.ceil(max(z * z * rate * (1 - rate) / margin**2, z * z / margin))
