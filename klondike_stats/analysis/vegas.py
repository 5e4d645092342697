"""Vegas over many games, worked out exactly from the measured distribution of cards.

The only error is that of the distribution itself. It is carried through by the delta method: each
chance comes with its slope against the share of each card count.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
import polars as pl
from scipy.fft import irfft, next_fast_len, rfft

from klondike_stats.analysis.intervals import Estimate, Row, wilson, z_score
from klondike_stats.analysis.sliding import Shares, correlated, window
from klondike_stats.analysis.tally import Tally
from klondike_stats.game.rules import Rules

# A chance, and a function for its slopes, which cost more and are not always needed.
Sloped: TypeAlias = tuple[float, Callable[[], Shares]]

SESSIONS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
HORIZONS = (10, 20, 50, 100, 200, 500, 1000)
_BANKROLL_HORIZONS = (10, 100, 1000)
_NORMAL = NormalDist()
_NEGLIGIBLE = 32  # a chance of e to the minus this
_ROUNDING = 1e-9  # of dollars and cents in floating point


def card_rows(tally: Tally, confidence: float) -> Iterator[Row]:
    for cards, games in enumerate(_counts(tally).tolist()):
        row = {**tally.identity, "deals": tally.deals, "cards": cards, "games": games}
        row["net"] = tally.rules.vegas(cards)
        yield row | wilson(games, tally.deals, confidence).named("share")


def ahead_rows(tally: Tally, confidence: float) -> Iterator[Row]:
    for games in SESSIONS:
        chance = partial(chance_ahead, rules=tally.rules, games=games)
        estimate = _estimate(chance, tally, confidence)
        yield {**tally.identity, "deals": tally.deals, "games": games, **estimate.named("chance")}


def ruin_rows(tally: Tally, bankroll: float, confidence: float) -> Iterator[Row]:
    """`chance` is that of ruin. `ahead` is that of lasting all the games and ending in profit."""
    for games in HORIZONS:
        chance = partial(chance_of_ruin, rules=tally.rules, bankroll=bankroll, games=games)
        row = {**tally.identity, "deals": tally.deals, "bankroll": bankroll, "games": games}
        row |= _estimate(chance, tally, confidence).named("chance")
        failure = _estimate(partial(chance, or_no_profit=True), tally, confidence)
        yield row | failure.scaled(-1, 1).named("ahead")


def bankroll_rows(tallies: list[Tally], risk: float, confidence: float) -> Iterator[Row]:
    """For each rule set's best player, the whole dollars that keep the chance of ruin to `risk`."""
    best = {
        each.rules: each
        for each in sorted(tallies, key=lambda t: t.mean(pl.col("cards"), 0.5).value)
    }
    for tally, games in product((t for t in tallies if best[t.rules] is t), _BANKROLL_HORIZONS):
        row = {**tally.identity, "deals": tally.deals, "risk": risk, "games": games}
        yield row | bankroll_needed(tally, games, risk, confidence).named("bankroll")


def bankroll_needed(tally: Tally, games: int, risk: float, confidence: float) -> Estimate:
    """Return the fewest dollars for which the chance of ruin is at most `risk`.

    Each end of its interval is the same for that end of the chance's interval.
    """
    ruin = partial(chance_of_ruin, rules=tally.rules, games=games)
    shares, safe = _counts(tally) / tally.deals, math.ceil((games + 1) * tally.rules.stake)

    def bounds(dollars: int) -> tuple[float, float]:
        return _estimate(partial(ruin, bankroll=dollars), tally, confidence).bounds

    def least(chance: Callable[[int], float], low: int, high: int) -> int:
        return bisect_left(range(high), True, low, key=lambda dollars: chance(dollars) <= risk)

    needed = least(lambda dollars: ruin(shares, bankroll=dollars)[0], 0, safe)
    low = least(lambda dollars: bounds(dollars)[0], 0, needed)
    high = least(lambda dollars: bounds(dollars)[1], needed, safe)
    return Estimate(float(needed), float(low), float(high))


def break_even_cards(rules: Rules) -> float | None:
    """The cards that pay the stake back, if any number does."""
    if rules.card_price and rules.stake / rules.card_price <= rules.cards_to_win:
        return rules.stake / rules.card_price
    return None


def sessions_table(ahead: pl.DataFrame, ruin: pl.DataFrame) -> pl.DataFrame:
    """The chances with unlimited money and with the bankroll, after 10, 100 and 1,000 games."""
    funded = ruin.select(
        "run", "games", "bankroll", "^ahead(_ci)?$", ruin="chance", ruin_ci="chance_ci"
    )
    rounded = ahead.filter(pl.col("games").is_in(_BANKROLL_HORIZONS))
    return rounded.join(funded, on=["run", "games"], maintain_order="left")


def chance_ahead(shares: Shares, rules: Rules, games: int) -> Sloped:
    """With unlimited money, the chance of a profit after this many games, and its slopes."""
    length = next_fast_len(games * (len(shares) - 1) + 1, real=True)
    before_last = irfft(rfft(shares, length) ** (games - 1), length)
    at_least = np.append(np.cumsum(before_last[::-1])[::-1], 0.0)
    needed = _cards_for_profit(games, rules)
    by_last_game = at_least[np.clip(needed - np.arange(len(shares)), 0, length)]
    return float(shares @ by_last_game), lambda: games * by_last_game


def chance_of_ruin(
    shares: Shares, rules: Rules, bankroll: float, games: int, or_no_profit: bool = False
) -> Sloped:
    """The chance of being unable to pay the stake after one of this many games, and its slopes.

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
        reached = correlated(states[-1], shares[::-1], -most, len(before) + most)
        ruin += float(reached[: max(0, floor - before.start)].sum())
        states.append(window(reached, span.start - before.start, len(span)))

    def slopes() -> Shares:
        doom, total = np.zeros(len(spans[-1])), np.zeros(len(shares))
        for game in range(games, 0, -1):
            before = spans[game - 1]
            after = window(doom, before.start - spans[game].start, len(before) + most)
            after[: max(0, floors[game] - before.start)] = 1
            total += correlated(after, states[game - 1], 0, len(shares))
            doom = correlated(after, shares, 0, len(before))
        return total

    return ruin, slopes


def _totals_that_matter(shares: Shares, floors: list[int]) -> list[range]:
    """For each game, the totals between which luck keeps a player, and ruin is still possible.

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
    """The fewest cards that pay at least this much."""
    if not rules.card_price:
        return 2**40 if dollars > 0 else 0
    return math.ceil(max(-(2**40), min(2**40, (dollars - _ROUNDING) / rules.card_price)))


def _cards_for_profit(games: int, rules: Rules) -> int:
    return _cards_for(games * (rules.stake + 2 * _ROUNDING), rules)


def _counts(tally: Tally) -> Shares:
    weights = tally.groups["games"].to_numpy()
    counts = np.bincount(tally.groups["cards"].to_numpy(), weights, tally.rules.cards_to_win + 1)
    return counts.astype(np.int64)


def _estimate(
    chance_under: Callable[[Shares], Sloped], tally: Tally, confidence: float
) -> Estimate:
    """Return a chance with its interval, by the delta method on the probit scale.

    A sum of many games is nearly normal, so on that scale the chance is nearly linear in the mean.
    """
    deals, shares = tally.deals, _counts(tally) / tally.deals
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
    """Without the noise of the Fourier transform."""
    return round(min(1.0, max(0.0, chance)), 9)
