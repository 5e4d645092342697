"""`record`: where a player's wins and games stand on the skill ladder."""

from collections.abc import Iterable

import polars as pl

from klondike_stats.analysis.intervals import Estimate, wilson
from klondike_stats.analysis.streaks import standing, streak_columns
from klondike_stats.analysis.summary import table_of
from klondike_stats.api.playing import USUAL, Out, games_jobs, play
from klondike_stats.game.idle import SCORE_SETTINGS, VEGAS_SETTINGS, warn_of_idle_rules
from klondike_stats.game.rules import Rules
from klondike_stats.limits import DEFAULT_DEALS, MAX_DEALS, confidence_level, whole_number
from klondike_stats.policyfiles.resolve import PolicyLike
from klondike_stats.runs.runner import Runner

LADDER = ("random", "greedy", "classic", "expert")
_MOST_GAMES = 100_000


def record(
    wins: int,
    games: int,
    rules: Rules | str = "draw3",
    policy: PolicyLike | Iterable[PolicyLike] = LADDER,
    deals: int = DEFAULT_DEALS,
    *,
    seed: int = 0,
    confidence: float = 0.95,
    out: Out = USUAL,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """One row for each bot, weakest first: is the record above it, below it, or level with it?

    Args:
        wins, games: Your record.
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        policy: The bots to measure it against.
        deals: How many each bot plays.
        seed: Names the sample of deals.
        confidence: The level of the intervals.
        out: The results folder, or None to store nothing.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        `rules`, `policy`, `seed`, `deals`, `your_wins`, `games`, `chance_as_good`, `chance_as_bad`
        and `standing`; `win_rate`, `your_rate`, `usual_streak` and `unlucky_streak` with their
        `_ci`.

    Example:
        >>> ks.record(22, 154, policy="expert", deals=1000)["standing"].to_list()
        ['below']
    """
    games = whole_number("games", games, 1, _MOST_GAMES)
    wins, confidence = whole_number("wins", wins, 0, games), confidence_level(confidence)
    rules = Rules.parse(rules)
    warn_of_idle_rules(rules, "a win rate", (*SCORE_SETTINGS, *VEGAS_SETTINGS))
    work = games_jobs(rules, policy, seed, 0)
    played = play(
        work,
        whole_number("deals", deals, 1, MAX_DEALS),
        out,
        Runner(jobs, scheduler, chunk_size, progress),
    )
    yours = {"your_wins": wins, **wilson(wins, games, confidence).named("your_rate")}
    rows = []
    for summary in played.summaries(confidence):
        rate = Estimate.of(summary, "win_rate")
        bot = {name: summary[name] for name in ("rules", "policy", "seed", "deals")}
        bot |= rate.named("win_rate")
        rows.append(
            bot | yours | standing(wins, games, rate, confidence) | streak_columns(rate, games)
        )
    return table_of(rows).sort("win_rate", maintain_order=True)
