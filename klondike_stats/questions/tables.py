"""The tables that have mathematics of their own: Vegas sessions, and what recycles are worth.

A question asks for one by `table = "NAME"`, and gets several rows for each of its cases.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from klondike_stats.game.rules import Rules
from klondike_stats.questions.differences import differences
from klondike_stats.questions.measures import (
    Tally,
    most_penalty,
    most_recycles,
    recycle_penalty,
    recycles,
    shows_charges,
)
from klondike_stats.runs.samples import Sample
from klondike_stats.stats.intervals import Estimate, Row, wilson
from klondike_stats.stats.vegas import bankroll_needed, chance_ahead, chance_of_ruin, with_interval

SESSIONS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
_RUIN_SESSIONS = (10, 20, 50, 100, 200, 500, 1000)
_BANKROLL_SESSIONS = (10, 100, 1000)
_FEWEST_RECYCLES = 200  # to judge one by, since most of its worth comes from the few that win
_FREE_RECYCLES = (0, 3)  # what apps commonly allow


class Inputs(NamedTuple):
    """What the rows of one case are worked out from."""

    tally: Tally
    sample: Sample
    rival: Sample | None
    confidence: float
    bankroll: float
    risk: float


def outcomes(given: Inputs) -> Iterator[Row]:
    """Yield the moves, scores and recycles of the won games and of the lost ones."""
    rules, confidence = given.tally.rules, given.confidence
    for won in (True, False):
        if not (part := given.tally.only(pl.col("won") == won)).deals:
            continue
        row: Row = {"won": won, "games": part.deals}
        row |= part.mean_count("moves", confidence, rules.move_cap).named("mean_moves")
        made = part.mean_count(recycles(as_played=True), confidence, most_recycles(rules))
        row |= made.named("recycles_as_played") | {
            "fewest_moves": part.groups["fewest_moves"].min()
        }
        if rules.goal != "dollars":  # a game for dollars has no score
            row |= part.mean_score(confidence).named("mean_score")
            row["best_score"] = part.groups["best_score"].max()
            for name, as_played in (("penalty_as_played", True), ("penalty_stopping", False)):
                paid = recycle_penalty(rules, as_played)
                row |= part.mean_count(paid, confidence, most_penalty(rules)).named(name)
        yield row


def cards(given: Inputs) -> Iterator[Row]:
    """Yield the share of the games that end with each number of cards home, and `at_most` it."""
    rules = given.tally.rules
    break_even = rules.stake / rules.card_price if rules.card_price else None
    counts = given.tally.by_cards().tolist()
    for home, games in enumerate(counts):
        row = {"cards": home, "games": games, "net": rules.vegas(home), "break_even": break_even}
        for name, count in (("share", games), ("at_most", sum(counts[: home + 1]))):
            row |= wilson(count, given.tally.deals, given.confidence).named(name)
        yield row


def ahead(given: Inputs) -> Iterator[Row]:
    """Yield the chance of a profit after so many games, with unlimited money."""
    for games in SESSIONS:
        chance = partial(chance_ahead, rules=given.tally.rules, games=games)
        estimate = with_interval(chance, given.tally.by_cards(), given.confidence)
        yield {"games": games} | estimate.named("chance")


def ruin(given: Inputs) -> Iterator[Row]:
    """Yield the `chance` of ruin, and that of lasting all the games and ending `ahead`."""
    counts, rules = given.tally.by_cards(), given.tally.rules
    for games in _RUIN_SESSIONS:
        chance = partial(chance_of_ruin, rules=rules, bankroll=given.bankroll, games=games)
        row = {"games": games, "bankroll": given.bankroll}
        row |= with_interval(chance, counts, given.confidence).named("chance")
        failure = with_interval(partial(chance, or_no_profit=True), counts, given.confidence)
        yield row | failure.scaled(-1, 1).named("ahead")


def bankrolls(given: Inputs) -> Iterator[Row]:
    """Yield the whole dollars that keep the chance of ruin to the risk."""
    counts, rules = given.tally.by_cards(), given.tally.rules
    for games in _BANKROLL_SESSIONS:
        needed = bankroll_needed(counts, rules, games, given.risk, given.confidence)
        yield {"games": games, "risk": given.risk} | needed.named("bankroll")


def recycle_worth(given: Inputs) -> Iterator[Row]:
    """Yield the points that one more pass adds before penalties, for each recycle that it adds.

    Later passes are in neither run, so a recycle is credited with its own pass alone.
    """
    longer, shorter, rules = given.sample, given.rival, given.tally.rules
    number = shorter.rules.passes if shorter else None
    if not (shorter and number and rules.passes == number + 1 and shows_charges(rules)):
        return
    earned, made = pl.col("score") + recycle_penalty(rules, False), recycles(as_played=True)
    (added,) = differences(longer, shorter, given.confidence, earned=earned, made=made)
    if (count := round(added["made"] * added["deals"])) < _FEWEST_RECYCLES:
        return
    # The delta method: a ratio errs as its numerator's departures from it do.
    ratio = added["earned"] / added["made"]
    (rest,) = differences(longer, shorter, given.confidence, rest=earned - ratio * made)
    brings = Estimate.of(rest, "rest").scaled(1 / added["made"], ratio)._replace(value=ratio)
    yield {"recycle": number, "made": count, "charge": rules.charge_a_recycle} | brings.named(
        "brings"
    )


def prices(given: Inputs) -> Iterator[Row]:
    """Yield what the same games would have paid in an app with some free recycles."""
    own = given.tally.rules
    for free in _free_recycles(own):
        penalty = recycle_penalty(Rules.parse(own, free_recycles=free), as_played=True)
        paid = given.tally.mean(penalty, given.confidence).clipped(0)
        yield {"free_recycles": free, "charge": own.charge_a_recycle} | paid.named("paid")


def _last_recycle(rules: Rules) -> list[int]:
    return [rules.passes - 1] if rules.passes else []


def _free_recycles(rules: Rules) -> list[int]:
    return sorted({rules.free_recycles, *_FREE_RECYCLES}) if shows_charges(rules) else []


class SpecialTable(NamedTuple):
    rows: Callable[[Inputs], Iterator[Row]]
    axis: str  # the column that tells one case's rows apart
    values: Callable[[Rules], Sequence[object]]  # that it can have
    measures: str  # its columns of figures


TABLES = {
    "outcomes": SpecialTable(
        outcomes,
        "won",
        lambda _: (True, False),
        "mean_moves mean_score games best_score fewest_moves recycles_as_played penalty_as_played"
        " penalty_stopping",
    ),
    "cards": SpecialTable(
        cards, "cards", lambda rules: range(rules.cards_to_win + 1), "share at_most games net"
    ),
    "ahead": SpecialTable(ahead, "games", lambda _: SESSIONS, "chance"),
    "ruin": SpecialTable(ruin, "games", lambda _: _RUIN_SESSIONS, "chance ahead bankroll"),
    "bankrolls": SpecialTable(bankrolls, "games", lambda _: _BANKROLL_SESSIONS, "bankroll risk"),
    "recycles": SpecialTable(recycle_worth, "recycle", _last_recycle, "brings made charge"),
    "prices": SpecialTable(prices, "free_recycles", _free_recycles, "paid"),
}
