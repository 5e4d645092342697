"""Vegas over many games, worked out exactly from the measured distribution of cards.

The only error is that of the distribution itself. It is carried through by the delta method: each
chance comes with its slope against the share of each card count.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
import scipy  # which loads `fft` only once it is used
from numpy.typing import NDArray

from klondike_stats.compiled.declare import entry_point
from klondike_stats.game.rules import Rules
from klondike_stats.stats.intervals import Estimate, Row, wilson, z_score

Shares: TypeAlias = NDArray[Any]
# A chance, and a function for its slopes, which cost more and are not always needed.
Sloped: TypeAlias = tuple[float, Callable[[], Shares]]

_NORMAL = NormalDist()
_NEGLIGIBLE = 32  # a chance of e to the minus this
_ROUNDING = 1e-9  # of dollars and cents in floating point


def bankroll_needed(
    counts: Shares, rules: Rules, games: int, risk: float, confidence: float
) -> Estimate:
    """Return the fewest dollars for which the chance of ruin is at most `risk`.

    Each end of its interval is the same for that end of the chance's interval.
    """
    ruin = partial(chance_of_ruin, rules=rules, games=games)
    shares, safe = counts / counts.sum(), math.ceil((games + 1) * rules.stake)

    def bounds(dollars: int) -> tuple[float, float]:
        return with_interval(partial(ruin, bankroll=dollars), counts, confidence).bounds

    def least(chance: Callable[[int], float], low: int, high: int) -> int:
        return bisect_left(range(high), True, low, key=lambda dollars: chance(dollars) <= risk)

    needed = least(lambda dollars: ruin(shares, bankroll=dollars)[0], 0, safe)
    low = least(lambda dollars: bounds(dollars)[0], 0, needed)
    high = least(lambda dollars: bounds(dollars)[1], needed, safe)
    return Estimate(float(needed), float(low), float(high))


def chance_ahead(shares: Shares, rules: Rules, games: int) -> Sloped:
    """Return the chance of a profit after this many games with unlimited money, and its slopes."""
    return chance_of_cards(shares, games, _cards_for_profit(games, rules))


def chance_of_cards(shares: Shares, games: int, needed: int) -> Sloped:
    """Return the chance that so many games bring at least `needed` cards home, and its slopes."""
    length = scipy.fft.next_fast_len(games * (len(shares) - 1) + 1, real=True)
    before_last = scipy.fft.irfft(scipy.fft.rfft(shares, length) ** (games - 1), length)
    at_least = np.append(np.cumsum(before_last[::-1])[::-1], 0.0)
    by_last_game = at_least[np.clip(needed - np.arange(len(shares)), 0, length)]
    return float(shares @ by_last_game), lambda: games * by_last_game


def chances_of_total(counts: Shares, games: int, cards: float, confidence: float) -> Row:
    """Return the chances that so many games do at least as well as this total, and as badly."""
    left_out = games * (len(counts) - 1) - cards  # doing badly is leaving many cards out
    row: Row = {}
    for name, order, needed in (("as_good", counts, cards), ("as_bad", counts[::-1], left_out)):
        chance = partial(chance_of_cards, games=games, needed=math.ceil(needed))
        row |= with_interval(chance, order, confidence).named(name)
    return row


def chance_of_ruin(
    shares: Shares, rules: Rules, bankroll: float, games: int, or_no_profit: bool = False
) -> Sloped:
    """Return the chance of being unable to pay the stake within this many games, and its slopes.

    The state is the cards so far. Only totals that can be reached and are solvent are kept.
    """
    most = len(shares) - 1
    floors = [_cards_for((game + 1) * rules.stake - bankroll, rules) for game in range(games + 1)]
    if or_no_profit:
        floors[-1] = max(floors[-1], _cards_for_profit(games, rules))
    if floors[0] > 0 or floors[-1] <= 0 or not rules.card_price:
        return float(floors[-1] > 0), lambda: np.zeros(len(shares))
    spans = _totals_that_matter(shares, floors)
    ruin, states = 0.0, [np.ones(1)]
    for floor, (before, span) in zip(floors[1:], pairwise(spans), strict=True):
        reached = _correlated(states[-1], shares[::-1], -most, len(before) + most)
        ruin += float(reached[: max(0, floor - before.start)].sum())
        states.append(_window(reached, span.start - before.start, len(span)))

    def slopes() -> Shares:
        doom, total = np.zeros(len(spans[-1])), np.zeros(len(shares))
        for game in range(games, 0, -1):
            before = spans[game - 1]
            after = _window(doom, before.start - spans[game].start, len(before) + most)
            after[: max(0, floors[game] - before.start)] = 1
            total += _correlated(after, states[game - 1], 0, len(shares))
            doom = _correlated(after, shares, 0, len(before))
        return total

    return ruin, slopes


def _totals_that_matter(shares: Shares, floors: list[int]) -> list[range]:
    """Return for each game the totals that luck allows, and from which ruin is still possible.

    The margin is Bernstein's bound, so its width follows the games and never the bankroll.
    """
    most, cards = len(shares) - 1, np.arange(len(shares))
    mean, variance = float(shares @ cards), _variance(cards, shares)
    spans = [range(1)]
    for game, floor in enumerate(floors[1:], 1):
        luck = math.sqrt(2 * _NEGLIGIBLE * variance * game) + 2 / 3 * _NEGLIGIBLE * most
        low = max(floor, 0, int(mean * game - luck))
        high = min(floors[-1], most * game, int(mean * game + luck))
        spans.append(range(low, max(low, high) + 1))
    return spans


def _cards_for(dollars: float, rules: Rules) -> int:
    """Return the fewest cards that pay at least this much."""
    if not rules.card_price:
        return 2**40 if dollars > 0 else 0
    return math.ceil(max(-(2**40), min(2**40, (dollars - _ROUNDING) / rules.card_price)))


def _cards_for_profit(games: int, rules: Rules) -> int:
    return _cards_for(games * (rules.stake + 2 * _ROUNDING), rules)


def with_interval(
    chance_under: Callable[[Shares], Sloped], counts: Shares, confidence: float
) -> Estimate:
    """Return a chance with its interval, from the games that brought each number of cards home.

    The delta method works on the probit scale.
    A sum of many games is nearly normal, so on that scale the chance is nearly linear in the mean.
    """
    deals = int(counts.sum())
    shares = counts / deals
    chance, slopes = chance_under(shares)
    chance = _tidy(chance)
    if 0 < chance < 1 and (variance := _variance(slopes(), shares) / deals) > 0:
        probit = _NORMAL.inv_cdf(chance)
        margin = z_score(confidence) * math.sqrt(variance) / _NORMAL.pdf(probit)
        ends = [_NORMAL.cdf(probit - margin), _NORMAL.cdf(probit + margin)]
        # A rare chance may hang on endings that the sample lacks, which no slope can show.
        ends += wilson(chance * deals, deals, confidence).bounds
    else:
        # A certainty has no slope. Move as many games as sampling could hide to either extreme.
        moved = min(1.0, 2 * wilson(deals / 2, deals, confidence).margin)
        extremes = np.eye(len(shares))[[0, -1]]
        ends = [chance, *(chance_under(shares + moved * (end - shares))[0] for end in extremes)]
    return Estimate(chance, _tidy(min(ends)), _tidy(max(ends)))


def _variance(values: Shares, shares: Shares) -> float:
    return float(shares @ (values - shares @ values) ** 2)


def _tidy(chance: float) -> float:
    """Return a chance without the noise of the Fourier transform."""
    return round(min(1.0, max(0.0, chance)), 9)


_AT_ONCE = 8  # weights, which makes it over twice as quick as `np.correlate`


def _window(values: Shares, start: int, length: int) -> Shares:
    """Return a stretch of an array, with zeros where it has no values."""
    stretch, inside = np.zeros(length), values[max(0, start) : max(0, start + length)]
    stretch[max(0, -start) :][: len(inside)] = inside
    return stretch


def _correlated(values: Shares, weights: Shares, start: int, length: int) -> Shares:
    """Return for each place of a window the weighted sum of the values from there on."""
    count, sums = len(weights) + -len(weights) % _AT_ONCE, np.zeros(length)
    _add_up(_window(values, start, length + count), _window(weights, 0, count), sums)
    return sums


@entry_point
def _add_up(values: Shares, weights: Shares, sums: Shares) -> None:
    for first in range(0, len(weights), _AT_ONCE):
        some, ahead = weights[first:], values[first:]
        for place in range(len(sums)):
            total = sums[place]
            for step in range(_AT_ONCE):
                total += some[step] * ahead[place + step]
            sums[place] = total
