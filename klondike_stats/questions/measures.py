"""The measures of a sample of games, and how every figure is written.

One streaming pass sums the games into a `Tally`, and each measure is a function of that. To add
one, write such a function under `@measure`, and give it its words in each catalogue of `texts/`,
under `[axis]`. Studies can then ask for it by its name, and commands too if it is in `SUMMARY`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from klondike_stats.engine.state import dealt_before
from klondike_stats.game.rules import Rules
from klondike_stats.stats.intervals import Estimate, Row, mean_of, wilson
from klondike_stats.stats.streaks import UNLUCKY, USUAL, losing_streak

Frame = pl.DataFrame | pl.LazyFrame

_GROUPS = ["won", "cards", "recycles", "idle_recycles"]
NEEDED = [*_GROUPS, "end", "score", "moves"]  # of a table of games


@dataclass(frozen=True)
class Tally:
    """A sample's games, summed into a row for each result, count of cards and of recycles."""

    rules: Rules
    groups: pl.DataFrame

    @property
    def deals(self) -> int:
        return self.total("games")

    def only(self, condition: pl.Expr) -> "Tally":
        return Tally(self.rules, self.groups.filter(condition))

    def total(self, column: str) -> int:
        return int(self.groups[column].sum())

    def mean(
        self, value: str | pl.Expr, confidence: float, within: tuple[float, float] | None = None
    ) -> Estimate:
        """Return the mean of `score`, `moves` or `retries`, or of an expression in the keys."""
        if isinstance(value, str):
            sums = pl.col(value), pl.col(f"{value}_squared")
        else:
            sums = value * pl.col("games"), value.cast(pl.Float64) ** 2 * pl.col("games")
        total, squares = self.groups.select(a=sums[0].sum(), b=sums[1].sum()).row(0)
        return mean_of(self.deals, total, squares, confidence, within)

    def mean_cards(self, confidence: float) -> Estimate:
        return self.mean(pl.col("cards"), confidence, (0, self.rules.cards_to_win))

    def by_cards(self) -> NDArray[np.int64]:
        """Return how many games ended with each number of cards home."""
        cards, games = self.groups["cards"].to_numpy(), self.groups["games"].to_numpy()
        return np.bincount(cards, games, self.rules.cards_to_win + 1).astype(np.int64)

    def mean_score(self, confidence: float) -> Estimate:
        return self.mean("score", confidence).clipped(*score_range(self.rules))

    def mean_count(self, value: str | pl.Expr, confidence: float, most: float) -> Estimate:
        return self.mean(value, confidence).clipped(0, most)

    def mean_score_as_played(self, confidence: float) -> Estimate:
        """Return the mean score with the idle recycles charged too, for rules without a floor."""
        idle = recycle_penalty(self.rules, True) - recycle_penalty(self.rules, False)
        score, games = pl.col("score"), pl.col("games")
        charged = self.groups.with_columns(
            score=score - idle * games,
            score_squared=pl.col("score_squared") - 2.0 * idle * score + idle**2.0 * games,
        )
        return Tally(self.rules, charged).mean_score(confidence)


def most_recycles(rules: Rules) -> int:
    return min(rules.move_cap, (rules.passes or rules.move_cap) - 1)


def most_penalty(rules: Rules) -> int:
    return max(0, most_recycles(rules) - rules.free_recycles) * rules.charge_a_recycle


def full_score(rules: Rules) -> int:
    """Return the points for playing every card once in each way that scores."""
    points = rules.foundation_points * rules.cards_to_win + rules.waste_points * rules.stock_size
    return points + rules.turn_points * dealt_before(rules.columns - 1)


def score_range(rules: Rules) -> tuple[int, int]:
    """Return the least and the most that a game can score. A card may pay for going up again."""
    take_backs = rules.move_cap * rules.take_backs
    lost = most_penalty(rules) + rules.take_back_penalty * take_backs
    again = max(0, rules.foundation_points - rules.take_back_penalty) * take_backs
    return 0 if rules.score_floor else -lost, full_score(rules) + again


def recycles(as_played: bool) -> pl.Expr:
    """Return a game's recycles. As played, they include the idle ones after its last card move."""
    return pl.col("recycles") + (pl.col("idle_recycles") if as_played else 0)


def recycle_penalty(rules: Rules, as_played: bool) -> pl.Expr:
    return (recycles(as_played) - rules.free_recycles).clip(0) * rules.charge_a_recycle


def grouped(games: Frame) -> pl.DataFrame:
    """Return the `groups` of a tally. Those of several parts of a run can be stacked."""
    score, moves, retries = pl.col("score"), pl.col("moves"), pl.col("retries")
    groups = (
        games.lazy()
        .group_by(_GROUPS)
        .agg(
            games=pl.len().cast(pl.Int64),
            score=score.sum(),
            score_squared=(score.cast(pl.Float64) * score).sum(),
            best_score=score.max(),
            moves=moves.sum(),
            moves_squared=(moves * moves).sum(),
            fewest_moves=moves.min(),
            retries=retries.sum(),
            retries_squared=(retries * retries).sum(),
            capped=(pl.col("end") == "cap").cast(pl.Int64).sum(),
            all_face_up=(pl.col("face_down") == 0).cast(pl.Int64).sum(),
        )
    )
    return groups.collect(engine="streaming").sort(_GROUPS)


Figure = Estimate | int | None  # None if the sample cannot give it
Measure = Callable[[Tally, float], Figure]

MEASURES: dict[str, Measure] = {}
# Those that `simulate` and `summarize` give, and that every question's table has.
SUMMARY = (
    *("wins", "win_rate", "mean_cards", "vegas_ev", "mean_score", "mean_moves", "mean_recycles"),
    *("mean_retries", "capped"),
)
VEGAS_SUMMARY = ("profit_chance", "fair_price")  # which they add under Vegas scoring
# How each column of figures is written; see `Language`. `@measure` adds its own.
KINDS = {
    name: kind
    for kind, names in {
        "count": "deals all_deals undecided unwinnable cut_off only_a only_b games made attempts"
        " decided best_score fewest_moves charge",
        "rate": "risk share at_most share_won chance ahead odds your_rate winnable_share",
        "points": "win_rate_diff",
        "money": "vegas_ev_diff ceiling net your_net",
        "price": "bankroll stake card_price",
        "number": "score_diff brings paid recycles_as_played penalty_as_played penalty_stopping",
        "whole": "usual_win_streak",
        "p": "p_value p_adjusted",
    }.items()
    for name in names.split()
}


def measure(kind: str) -> Callable[[Measure], Measure]:
    """Register a function as the measure of its name.

    `kind` says how its figures are written: `rate` as 12.3%, `money` as +$1.20, `price` as $1.20,
    `number` as 12.3, `whole` as 12, and `count` as an exact number with no interval.
    """

    def register(function: Measure) -> Measure:
        MEASURES[function.__name__], KINDS[function.__name__] = function, kind
        return function

    return register


def figures_of(tally: Tally, confidence: float, more: Iterable[str] = ()) -> Row:
    """Return the summary's figures and these further ones, each estimate with its `_ci`."""
    row: Row = {"deals": tally.deals}
    vegas = VEGAS_SUMMARY if tally.rules.goal == "dollars" else ()
    for name in dict.fromkeys([*SUMMARY, *vegas, *filter(MEASURES.get, more)]):
        figure = MEASURES[name](tally, confidence)
        row |= figure.named(name) if isinstance(figure, Estimate) else {name: figure}
    return row


@measure("count")
def wins(tally: Tally, confidence: float) -> Figure:
    return tally.only(pl.col("won")).deals


@measure("count")
def capped(tally: Tally, confidence: float) -> Figure:
    return tally.total("capped")


@measure("rate")
def win_rate(tally: Tally, confidence: float) -> Figure:
    return _share(tally, pl.col("won"), confidence)


@measure("number")
def mean_cards(tally: Tally, confidence: float) -> Figure:
    return tally.mean_cards(confidence)


@measure("money")
def vegas_ev(tally: Tally, confidence: float) -> Figure:
    return tally.mean_cards(confidence).scaled(tally.rules.card_price, -tally.rules.stake)


@measure("number")
def mean_score(tally: Tally, confidence: float) -> Figure:
    return tally.mean_score(confidence)


@measure("number")
def mean_moves(tally: Tally, confidence: float) -> Figure:
    return tally.mean_count("moves", confidence, tally.rules.move_cap)


@measure("number")
def mean_recycles(tally: Tally, confidence: float) -> Figure:
    return tally.mean_count(pl.col("recycles"), confidence, most_recycles(tally.rules))


@measure("number")
def mean_retries(tally: Tally, confidence: float) -> Figure:
    return tally.mean("retries", confidence, (0, tally.rules.retries))


@measure("rate")
def share_home(tally: Tally, confidence: float) -> Figure:
    return tally.mean_cards(confidence).scaled(1 / tally.rules.cards_to_win)


@measure("rate")
def profit_chance(tally: Tally, confidence: float) -> Figure:
    return _share(tally, tally.rules.vegas(pl.col("cards")) > 0, confidence)


@measure("rate")
def house_edge(tally: Tally, confidence: float) -> Figure:
    """The mean loss as a share of the stake."""
    if not (stake := tally.rules.stake):
        return None
    return tally.mean_cards(confidence).scaled(-tally.rules.card_price / stake, 1)


@measure("price")
def fair_price(tally: Tally, confidence: float) -> Figure:
    """The pay for a card at which the player would break even."""
    if not (cards := tally.mean_cards(confidence)).value:
        return None
    stake = tally.rules.stake
    return Estimate(
        stake / cards.value, *(stake / end if end else None for end in cards.bounds[::-1])
    )


@measure("number")
def score_as_played(tally: Tally, confidence: float) -> Figure:
    """The mean score with idle recycles charged too."""
    return tally.mean_score_as_played(confidence) if shows_charges(tally.rules) else None


@measure("rate")
def won_once_face_up(tally: Tally, confidence: float) -> Figure:
    """The share won of the games in which every card of the columns came face up."""
    face_up = tally.total("all_face_up")
    return wilson(tally.only(pl.col("won")).deals, face_up, confidence) if face_up else None


@measure("whole")
def usual_streak(tally: Tally, confidence: float) -> Figure:
    """The longest run of losses in 100 games that half of all players meet."""
    return losing_streak(_share(tally, pl.col("won"), confidence), 100, USUAL)


@measure("whole")
def unlucky_streak(tally: Tally, confidence: float) -> Figure:
    """The longest run of losses in 100 games that one player in twenty meets."""
    return losing_streak(_share(tally, pl.col("won"), confidence), 100, UNLUCKY)


def shows_charges(rules: Rules) -> bool:
    """Return whether recycles cost points, and no floor under the score hides what was paid."""
    return rules.goal != "dollars" and rules.charge_a_recycle > 0 and not rules.score_floor


def _share(tally: Tally, condition: pl.Expr, confidence: float) -> Estimate:
    return wilson(tally.only(condition).deals, tally.deals, confidence)
