"""Chances over many games, against counting every sequence."""

from itertools import accumulate, groupby, product
from math import prod

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.stats.intervals import Estimate
from klondike_stats.stats.streaks import chance_of_streak, placed, standing
from klondike_stats.stats.vegas import (
    bankroll_needed,
    chance_ahead,
    chance_of_ruin,
    chances_of_total,
    with_interval,
)

CHANCES = {0: 0.3, 8: 0.4, 13: 0.2, 52: 0.1}
SHARES = np.array([CHANCES.get(cards, 0.0) for cards in range(53)])
RULE_SETS = [ks.Rules(), ks.Rules(stake=40), ks.Rules(stake=1.3, card_price=0.1)]


def chance_that(happens, rules, games):
    return sum(
        prod(CHANCES[cards] for cards in session)
        for session in product(CHANCES, repeat=games)
        if happens([round(net, 6) for net in accumulate(map(rules.vegas, session))])
    )


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
@pytest.mark.parametrize("games", [1, 2, 5, 6])
def test_the_chance_of_being_ahead(rules, games):
    expected = chance_that(lambda totals: totals[-1] > 0, rules, games)
    assert chance_ahead(SHARES, rules, games)[0] == pytest.approx(expected)


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
@pytest.mark.parametrize("stakes", [0.5, 1, 2, 3.3, 50])
def test_the_chance_of_ruin(rules, stakes):
    bankroll = stakes * rules.stake
    expected = chance_that(lambda totals: bankroll + min(0, *totals) < rules.stake, rules, 6)
    assert chance_of_ruin(SHARES, rules, bankroll, 6)[0] == pytest.approx(expected)


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
@pytest.mark.parametrize("stakes", [0.5, 1, 2, 3.3, 50])
def test_the_chance_of_ending_ahead_on_a_bankroll(rules, stakes):
    bankroll = stakes * rules.stake
    expected = chance_that(
        lambda totals: totals[-1] > 0 and bankroll + min(0, *totals) >= rules.stake, rules, 6
    )
    failure, _ = chance_of_ruin(SHARES, rules, bankroll, 6, or_no_profit=True)
    assert 1 - failure == pytest.approx(expected)


@pytest.mark.parametrize(("bankroll", "games"), [(500, 60), (7600, 200)])
def test_the_states_left_out_do_not_change_a_heavy_losers_chance_of_ruin(bankroll, games):
    rules, shares = ks.Rules(), 0.99 * np.eye(53)[2] + 0.01 * np.eye(53)[52]
    solvent = np.ones(1)  # by cards so far, with no state left out
    for game in range(1, games + 1):
        solvent = np.convolve(solvent, shares)
        solvent[bankroll + 5 * np.arange(len(solvent)) - 52 * game < 52] = 0
    ruin = chance_of_ruin(shares, rules, bankroll, games)[0]
    assert ruin == pytest.approx(1 - solvent.sum(), abs=1e-11)


def test_long_sessions_agree_with_simulation():
    rules = ks.Rules(stake=56)
    totals = rules.vegas(np.random.RandomState(0).choice(53, (20_000, 300), p=SHARES)).cumsum(
        axis=1
    )
    ahead, ruined = (totals[:, -1] > 0).mean(), (500 + totals.min(axis=1) < 56).mean()
    assert chance_ahead(SHARES, rules, 300)[0] == pytest.approx(ahead, abs=0.012)
    assert chance_of_ruin(SHARES, rules, 500, 300)[0] == pytest.approx(ruined, abs=0.012)


@pytest.mark.parametrize(
    "chance",
    [
        lambda shares: chance_ahead(shares, ks.Rules(), 20),
        lambda shares: chance_of_ruin(shares, ks.Rules(), 200, 20),
    ],
)
def test_the_slopes_that_carry_the_error_are_right(chance):
    nudge = 1e-7 * (np.eye(53)[52] - np.eye(53)[8])
    (value, slopes), (nudged, _) = chance(SHARES), chance(SHARES + nudge)
    assert nudged - value == pytest.approx(slopes() @ nudge, rel=1e-3)


@pytest.mark.parametrize("length", [1, 3, 10, 11])
def test_the_chance_of_a_losing_streak(length):
    expected = sum(
        prod(0.3 if won else 0.7 for won in session)
        for session in product([True, False], repeat=10)
        if any(not won and len(list(run)) >= length for won, run in groupby(session))
    )
    assert chance_of_streak(0.3, 10, length) == pytest.approx(expected)


@pytest.mark.parametrize(("rate", "expected"), [(0.07, "above"), (0.16, "level"), (0.4, "below")])
def test_where_a_record_stands(rate, expected):
    assert standing(22, 154, Estimate(rate, rate, rate), 0.95)["standing"] == expected


def ahead_after_1000(counts, rules):
    return with_interval(lambda shares: chance_ahead(shares, rules, 1000), counts, 0.95)


def test_a_near_certain_loss_has_a_narrow_interval_unless_the_deals_are_few():
    def highest(deals):
        games = ks.simulate("vegas3", "random", deals, out=None, progress=False)
        return ahead_after_1000(np.bincount(games["cards"], minlength=53), ks.Rules("vegas3")).high

    assert highest(100_000) < 1e-6
    assert highest(1) == 1


@pytest.mark.parametrize(("price", "bankroll"), [(0.05, 50_000), (1e-4, 5_200), (1e6, 1e9)])
def test_the_totals_kept_for_ruin_do_not_grow_with_the_prices(price, bankroll):
    import tracemalloc

    tracemalloc.start()
    chance, slopes = chance_of_ruin(SHARES, ks.Rules(card_price=price), bankroll, 1000)
    slopes()
    assert tracemalloc.get_traced_memory()[1] < 200e6
    tracemalloc.stop()
    assert chance == pytest.approx(float(price < 1), abs=1e-9)


def test_the_interval_of_the_bankroll_needed_holds_the_true_one():
    def needed(counts):
        return bankroll_needed(counts, ks.Rules(stake=50), 30, 0.05, 0.95)

    truth, random = needed((SHARES * 10**6).round().astype(int)).value, np.random.RandomState(0)
    found = [needed(random.multinomial(500, SHARES)) for _ in range(200)]
    assert sum(each.low > truth for each in found) <= 10
    assert sum(each.high < truth for each in found) <= 10
    assert max(each.high for each in found) < 1.5 * truth


def test_the_interval_of_a_long_sessions_chance_holds_the_true_one():
    """Over 1,000 games, a sample of 500 leaves the chance uncertain by far more than itself."""
    rules = ks.Rules(stake=round(5 * SHARES @ np.arange(53)) + 4)
    truth, random, misses = chance_ahead(SHARES, rules, 1000)[0], np.random.RandomState(0), 0
    for _ in range(200):
        _, low, high = ahead_after_1000(random.multinomial(500, SHARES), rules)
        misses += not low <= truth <= high
    assert 3 <= misses <= 17


@pytest.mark.parametrize("cards", [0, 21, 29, 30.4, 208])
def test_the_chances_of_doing_as_well_and_as_badly(cards):
    rules, row = ks.Rules(stake=0, card_price=1), chances_of_total(SHARES * 10**6, 4, cards, 0.95)
    assert row["as_good"] == pytest.approx(chance_that(lambda sums: sums[-1] >= cards, rules, 4))
    assert row["as_bad"] == pytest.approx(chance_that(lambda sums: sums[-1] <= cards, rules, 4))


def test_the_usual_run_of_wins():
    assert chance_of_streak(0.5, 400, 8) == pytest.approx(0.5427, abs=5e-5)
    even, strong = (placed(1, 400, Estimate(p, p, p).named("win_rate"), 0.95) for p in (0.5, 0.8))
    weak = placed(1, 400, Estimate(0.2, 0.2, 0.2).named("win_rate"), 0.95)
    assert even["usual_win_streak"] == 8 < strong["usual_win_streak"] == weak["usual_streak"]
