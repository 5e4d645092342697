"""Losing streaks, and how one player's record compares with a known win rate."""

from bisect import bisect_left

import numpy as np
from scipy.special import betainc

from klondike_stats.stats.intervals import Estimate, Row, wilson

USUAL, UNLUCKY = 0.5, 0.05  # the shares of all players who meet such a streak


def chance_of_streak(win_rate: float, games: int, length: int) -> float:
    """Return the chance of at least `length` losses in a row somewhere in this many games."""
    if length > games:
        return 0.0
    all_lost = (1 - win_rate) ** length
    happened = np.zeros(games + 1)
    happened[length] = all_lost
    for game in range(length + 1, games + 1):  # a first streak ends here: a win, then the losses
        happened[game] = (
            happened[game - 1] + (1 - happened[game - length - 1]) * win_rate * all_lost
        )
    return float(happened[games])


def longest_streak(win_rate: float, games: int, chance: float) -> int:
    """Return the longest losing streak that comes with at least this chance."""
    lengths = range(1, games + 1)
    return bisect_left(lengths, True, key=lambda n: chance_of_streak(win_rate, games, n) < chance)


def losing_streak(win_rate: Estimate, games: int, chance: float) -> Estimate:
    """Return the longest losing streak that comes with at least this chance, with its interval."""
    rates = (win_rate.value, *win_rate.bounds[::-1])
    return Estimate(*(longest_streak(rate, games, chance) for rate in rates))


def placed(wins: int, games: int, bot: Row, confidence: float) -> Row:
    """Return the row that sets a record beside a bot, whose interval covers undecided deals."""
    rate = Estimate.of(bot, "win_rate")
    row = {"undecided": bot.get("undecided", 0), **rate.named("win_rate")}
    row |= {"win_rate_upper": bot.get("win_rate_upper") or rate.value, "your_wins": wins}
    row |= wilson(wins, games, confidence).named("your_rate")
    row |= standing(wins, games, rate, confidence) | {"games": games}
    row |= losing_streak(rate, games, USUAL).named("usual_streak")
    row |= losing_streak(rate.scaled(-1, 1), games, USUAL).named("usual_win_streak")
    return row | losing_streak(rate, games, UNLUCKY).named("unlucky_streak")


def standing(wins: int, games: int, win_rate: Estimate, confidence: float) -> Row:
    """Return whether a record is above, below or level with a player who has this win rate."""
    as_good, as_bad = (
        Estimate(*(_at_least(count, games, each) for each in (rate.value, *rate.bounds)))
        for count, rate in ((wins, win_rate), (games - wins, win_rate.scaled(-1, 1)))
    )
    return standing_by(as_good, as_bad, confidence)


def standing_by(as_good: Estimate, as_bad: Estimate, confidence: float) -> Row:
    """Return a standing, from the chances that a player does as well as a record and as badly."""
    above, below = (chance.bounds[1] < (1 - confidence) / 2 for chance in (as_good, as_bad))
    return {
        "chance_as_good": as_good.value,
        "chance_as_bad": as_bad.value,
        "standing": "above" if above else "below" if below else "level",
    }


def _at_least(wins: int, games: int, rate: float) -> float:
    return float(betainc(wins, games - wins + 1, rate)) if wins else 1.0
