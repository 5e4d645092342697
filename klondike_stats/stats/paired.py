"""Every test of a paired difference.

`Evidence` holds however often one looks. A gambler stakes a fixed share of her purse on one side,
deal after deal. If neither side is better, the chance that her purse ever grows 20-fold is at most
1 in 20 (Ville's inequality), whenever she stops. So one over the purse is a p-value that more deals
and further looks cannot cheapen.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, ndtri, stdtr

from klondike_stats.limits import MAX_DEALS

Numbers = NDArray[np.float64]

# The purse is split evenly among these shares, on either side: small ones find small differences.
_STAKES = np.outer((1, -1), 0.9 / 2.0 ** np.arange(12)).ravel()
_POWER = 0.8
_ROUND_COUNTS = np.outer(10.0 ** np.arange(10), (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)).ravel()


class Evidence(NamedTuple):
    """How often each difference came up, and the largest that is possible."""

    differences: Numbers
    counts: Numbers
    widest: float

    def _gains(self, mean: float = 0.0) -> Numbers:
        """Return how each difference changes the purse's log, at each stake against that mean."""
        shares = (self.differences - mean) / (self.widest + abs(mean))
        return np.log1p(np.outer(_STAKES, shares))

    def log_purse(self, mean: float = 0.0) -> float:
        return float(_log_mean(self._gains(mean) @ self.counts))

    def p_value(self, mean: float = 0.0) -> float:
        return math.exp(min(0.0, -self.log_purse(mean)))

    def deals_to_settle(self, level: float) -> int | None:
        """Return the count that brings `p_value` below the level four times in five."""
        deals, gains = self.counts.sum(), self._gains()
        rate = gains @ self.counts / deals
        spread = np.sqrt((gains - rate[:, None]) ** 2 @ self.counts / deals)
        totals = _ROUND_COUNTS[(1.2 * deals <= _ROUND_COUNTS) & (_ROUND_COUNTS <= MAX_DEALS)]
        unlucky = np.outer(totals, rate) - ndtri(_POWER) * np.outer(np.sqrt(totals - deals), spread)
        return next(map(int, totals[_log_mean(unlucky) > -math.log(level)]), None)


class Doubt(NamedTuple):
    """The evidence if undecided deals fall as badly as they can for either side. Both must hold."""

    ways: tuple[Evidence, ...]

    def p_value(self, mean: float = 0.0) -> float:
        return max(way.p_value(mean) for way in self.ways) if self._agree(mean) else 1.0

    def deals_to_settle(self, level: float) -> int | None:
        counts = [way.deals_to_settle(level) for way in self.ways]
        return max(filter(None, counts)) if all(counts) and self._agree(0.0) else None

    def _agree(self, mean: float) -> bool:
        return len({(way.differences - mean) @ way.counts > 0 for way in self.ways}) == 1


def _log_mean(by_stake: Numbers) -> Numbers:
    return np.asarray(np.logaddexp.reduce(by_stake, axis=-1) - math.log(len(_STAKES)))


class Judgement(NamedTuple):
    """How one side does: `better`, `worse`, all but the `same`, or still `open`."""

    p_adjusted: float
    established: bool
    verdict: str
    deals_needed: int | None


def judge(
    family: Sequence[tuple[Evidence | Doubt, float, float]], confidence: float
) -> Iterator[Judgement]:
    """Judge differences so that the chance of any false verdict is at most 1 - `confidence`.

    Each comes with its evidence, its mean, and the size below which it is negligible.
    """
    p_values = holm([evidence.p_value() for evidence, _, _ in family])
    for (evidence, lead, small), p_adjusted in zip(family, p_values, strict=True):
        if p_adjusted < 1 - confidence:
            yield Judgement(p_adjusted, True, "better" if lead > 0 else "worse", None)
        elif abs(lead) < small and max(map(evidence.p_value, (-small, small))) < 1 - confidence:
            yield Judgement(p_adjusted, False, "same", None)
        else:
            needed = evidence.deals_to_settle((1 - confidence) / len(family))
            yield Judgement(p_adjusted, False, "open", needed)


def single_look(gaps: Numbers, counts: Numbers) -> float:
    """Return the two-sided p-value of differences that came up so often, in a fixed sample.

    The test is McNemar's if all of them are of one size, as with wins, and else Student's.
    """
    if len(np.unique(abs(gaps[gaps != 0]).round(9))) <= 1:
        return mcnemar(counts[gaps > 0].sum(), counts[gaps < 0].sum())
    deals = counts.sum()
    mean = gaps @ counts / deals
    error = math.sqrt((gaps - mean) ** 2 @ counts / (deals - 1) / deals)
    return 2 * float(stdtr(deals - 1, -abs(mean) / error))


def paired_p_value(a: Numbers, b: Numbers) -> float:
    """Return the p-value of `single_look` for two results on each of the same deals."""
    return single_look(a - b, np.ones(len(a)))


def clearly_below(leader: Numbers, moves: Iterable[Numbers], confidence: float) -> list[bool]:
    """Return which moves a paired test puts below the leader.

    The data picked the leader, so any pair might have been tested, and the level is shared among
    all pairs. Moves that fared alike in every reshuffle count once.
    """
    moves = list(moves)
    distinct = len({each.tobytes() for each in (leader, *moves)})
    level = (1 - confidence) / max(1, math.comb(distinct, 2))
    return [
        bool(each.mean() < leader.mean() and paired_p_value(leader, each) < level) for each in moves
    ]


def mcnemar(only_a: int, only_b: int) -> float:
    """Return the exact p-value of a fair coin, tossed once for each deal that only one won."""
    fewer, more = sorted((only_a, only_b))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def holm(p_values: list[float]) -> list[float]:
    """Return Holm's adjusted p-values, which bound the chance of any false finding."""
    adjusted, so_far = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        so_far = adjusted[index] = min(1.0, max(so_far, (len(p_values) - rank) * p_values[index]))
    return adjusted
