"""The main report's tables against the games that they come from."""

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.vegas import chance_of_ruin
from tests.helpers import REPORT_DEALS

pytestmark = pytest.mark.xdist_group("main report")


def games(results, rules, policy="classic"):
    return ks.load(results).filter(rules=rules, policy=policy).collect()


def test_the_vegas_figures_are_those_of_the_games(results, tables):
    played = games(results, "vegas3")
    row = tables["games"].filter(rules="vegas3", policy="classic").row(0, named=True)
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


def stopped_at(recycle, games):
    """Each line as far as this recycle, replayed by itself."""
    rows = []
    for game in games.iter_rows(named=True):
        recycles = [at for at, move in enumerate(game["line"]) if move == "recycle"]
        line = game["line"][: [*recycles, *[None] * recycle][recycle - 1]]
        (row,) = ks.replay.rows("draw3", deal=game["deal"], line=line)
        made = min(game["recycles"] + game["idle_recycles"], recycle - 1)
        rows.append(
            {key: row[key] for key in ("won", "score", "recycles")}
            | {"idle_recycles": made - row["recycles"]}
        )
    return pl.DataFrame(rows)


def within(passes, rules="draw3"):
    limited = ks.Rules.parse(rules, passes=passes)
    return ks.simulate(limited, "classic", REPORT_DEALS, out=None, progress=False)


@pytest.mark.parametrize("rules", ["draw1", "draw3"])
def test_one_run_gives_the_games_of_classic_under_every_limit(tables, rules):
    for passes in range(1, 11):
        played = within(passes, rules)
        row = tables["passes"].filter(rules=rules, policy="classic", passes=passes)
        for figure, column in (("win_rate", "won"), ("vegas_ev", "vegas"), ("mean_score", "score")):
            assert row[figure].item() == pytest.approx(played[column].mean())


def test_what_passes_buy_and_what_playing_on_earns(results, tables):
    free, one, two = games(results, "draw3"), within(1), within(2)
    row = tables["passes"].filter(rules="draw3", policy="classic", passes=2).row(0, named=True)
    assert row["win_rate_gain"] == pytest.approx(two["won"].mean() - one["won"].mean())
    earned = [part["score"] + 20 * part["recycles"] for part in (free, two)]
    played = [part["score"] - 20 * part["idle_recycles"] for part in (free, two)]
    assert row["earned_after"] == pytest.approx((earned[0] - earned[1]).mean())
    assert row["net_after"] == pytest.approx((played[0] - played[1]).mean())
    margin = 1.961 * played[1].std() / REPORT_DEALS**0.5
    assert Estimate.of(row, "score_as_played").margin == pytest.approx(margin, rel=1e-3)
    assert row["score_as_played"] == pytest.approx(played[1].mean())


def test_a_recycle_is_judged_among_the_games_that_make_it(results, tables):
    free, two = games(results, "draw3"), stopped_at(2, ks.replay("draw3", "classic", REPORT_DEALS))
    played = [part["score"] - 20 * part["idle_recycles"] for part in (free, two)]
    reached = free["recycles"] + free["idle_recycles"] >= 2
    row = tables["recycles"].filter(policy="classic", recycle=2).row(0, named=True)
    assert row["games"] == reached.sum()
    assert row["net"] == pytest.approx((played[0] - played[1]).filter(reached).mean())
    paid = 20 * (free["recycles"] + free["idle_recycles"] - 3).clip(0)
    price = tables["prices"].filter(policy="classic", free_recycles=3)["paid"].item()
    assert price == pytest.approx(paid.mean())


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
    row = tables["openings"].filter(rules="draw3", trait="buried_aces", value=2).row(0, named=True)
    assert (row["games"], row["win_rate"]) == (len(won), pytest.approx(won.mean()))
