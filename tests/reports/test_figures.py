"""The main report's tables against the games that they come from."""

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.stats.vegas import chance_of_ruin
from tests.helpers import REPORT_DEALS

pytestmark = pytest.mark.xdist_group("main report")


def games(results, rules, policy="classic"):
    return ks.load(results).filter(rules=rules, policy=policy).collect()


def test_the_vegas_figures_are_those_of_the_games(results, tables):
    played = games(results, "vegas3")
    row = tables["vegas_value"].filter(rules="vegas3", policy="classic").row(0, named=True)
    assert row["house_edge"] == pytest.approx(-played["vegas"].mean() / 52)
    assert row["fair_price"] == pytest.approx(52 / played["cards"].mean())
    assert row["profit_chance"] == pytest.approx((played["cards"] >= 11).mean())
    ahead = tables["ahead"].filter(run=row["run"], games=1)["chance"].item()
    assert ahead == pytest.approx(row["profit_chance"])


def test_what_recycling_costs_is_what_the_games_paid(results, tables):
    lost = games(results, "draw3").filter(~pl.col("won"))
    row = tables["outcomes"].filter(rules="draw3", policy="classic", won=False).row(0, named=True)
    assert row["penalty_stopping"] == pytest.approx(20 * lost["recycles"].mean())
    assert row["recycles_as_played"] == pytest.approx(
        (lost["recycles"] + lost["idle_recycles"]).mean()
    )
    assert (row["best_score"], row["fewest_moves"]) == (lost["score"].max(), lost["moves"].min())


def test_the_bankroll_needed_is_the_least_that_keeps_to_the_risk(results, tables):
    row = tables["bankrolls"].filter(rules="vegas3", games=100).row(0, named=True)
    shares = tables["cards"].filter(run=row["run"])["share"].to_numpy()
    less, enough = (
        chance_of_ruin(shares, ks.Rules("vegas3"), row["bankroll"] - short, 100)[0]
        for short in (1, 0)
    )
    assert less > 0.05 >= enough
    assert row["bankroll_ci"][0] < row["bankroll"] < row["bankroll_ci"][1]


def test_the_openings_are_those_of_the_deals(results, tables):
    buried = [
        sum(card[0] == "A" for pile in deal.tableau for card in pile[:-1])
        for deal in ks.deal(deals=REPORT_DEALS)
    ]
    won = games(results, "draw3", "expert").filter(pl.Series(buried) == 2)["won"]
    row = tables["question-aces"].filter(aces_down=2).row(0, named=True)
    assert (row["deals"], row["win_rate"]) == (len(won), pytest.approx(won.mean()))
