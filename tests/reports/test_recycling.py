"""What a pass buys and a recycle brings, against games that are played under each limit."""

import shutil

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.reports.report import Report
from klondike_stats.stats.intervals import Estimate
from tests.helpers import DATA, REPORT_DEALS, ROOT
from tests.reports.reading import answers, finding_of, plots, studied, words

pytestmark = pytest.mark.xdist_group("main report")
ASK = "Is recycling the stock worth it?"
DRAW_3 = pl.col("rules").str.starts_with("draw3")
ADVICE = "stop by what happened"


def within(passes, policy="classic"):
    return ks.simulate(ks.Rules(passes=passes), policy, REPORT_DEALS, out=None, progress=False)


def earned(games):
    return games["score"] + 20 * games["recycles"]


def made(games):
    return games["recycles"] + games["idle_recycles"]


def sweep(rules, policies="'classic'", passes="1, 2, 3, 4, 'unlimited'", deals=1500):
    return studied(
        f"[[recycling]]\nrules = '{rules}'\npolicies = [{policies}]\npasses = [{passes}]", deals
    )


@pytest.mark.parametrize(
    ("policy", "told"), [("classic", "classic"), ("expert", "expert:goal=wins")]
)
def test_each_point_is_the_games_of_a_player_who_was_told_that_limit(tables, policy, told):
    rows = tables["passes"].filter(DRAW_3, policy=policy)
    two, three = within(2, told), within(3, told)
    row = rows.filter(passes=3).row(0, named=True)
    assert row["win_rate"] == pytest.approx(three["won"].mean())
    assert row["win_rate_diff"] == pytest.approx(three["won"].mean() - two["won"].mean())
    assert row["score_as_played"] == pytest.approx((earned(three) - 20 * made(three)).mean())


def test_the_expert_is_no_worse_than_the_simple_player_with_three_passes(tables):
    classic, expert = tables["passes"].filter(DRAW_3, passes=3)["win_rate"]
    assert expert > classic > 0.06  # cut off at that limit, it would win under 2%


def test_a_recycle_is_credited_with_its_own_pass_alone(tables):
    two, three = within(2), within(3)
    brought = (earned(three) - earned(two)).filter(made(three) > made(two))
    row = tables["recycles"].filter(policy="classic", recycle=2).row(0, named=True)
    assert row["made"] == len(brought)
    assert row["brings"] == pytest.approx(brought.mean(), abs=0.2)
    margin = 1.96 * brought.std() / len(brought) ** 0.5
    assert Estimate.of(row, "brings").margin == pytest.approx(margin, rel=0.02)
    assert tables["recycles"].filter(policy="classic")["brings"].is_between(40, 70).all()


@pytest.mark.parametrize("recycle", [1, 2, 3, 4, 5, 6])
def test_a_player_who_heeds_the_limit_is_credited_with_all_that_a_recycle_adds(tables, recycle):
    fewer, more = (within(passes, "expert:goal=wins") for passes in (recycle, recycle + 1))
    points, recycles = (earned(more) - earned(fewer)).sum(), (made(more) - made(fewer)).sum()
    row = tables["recycles"].filter(policy="expert", recycle=recycle).row(0, named=True)
    assert row["made"] == recycles
    assert row["brings"] == pytest.approx(points / recycles)


def test_free_recycles_are_priced_on_the_same_games(tables):
    price = tables["prices"].filter(policy="classic", free_recycles=3)["paid"].item()
    assert price == pytest.approx((20 * (made(within(None)) - 3).clip(0)).mean())


def test_following_the_advice_beats_stopping_at_a_count(results, tables):
    assert ADVICE in words(Report.read(ROOT / "reports/overview"), "recycling")
    rows = tables["passes"].filter(DRAW_3, policy="classic")
    following, counting = rows.filter(pl.col("passes").is_null()), rows.filter(pl.col("passes") < 6)
    for measure in ("win_rate", "score_as_played"):
        assert following[measure].item() > counting[measure].max()


@pytest.mark.slow
def test_there_is_no_such_advice_where_a_recycle_costs_more_than_it_brings():
    summary = sweep("draw3 --recycle-penalty 100", passes="1, 2, 3, 4, 5, 6, 7, 'unlimited'")
    assert ADVICE not in words(summary, "recycling")
    assert summary.tables["recycles"]["brings"].is_between(40, 100).all()
    assert "So recycle" not in answers(summary).get(ASK, "")
    assert not finding_of(plots(summary, "recycling")["recycle_worth"])


@pytest.mark.slow
def test_every_limit_of_the_expert_is_charted_whatever_it_plays_for():
    summary = sweep("draw3", "'expert', 'expert:goal=score'", "1, 5, 9, 'unlimited'", 30)
    shown = plots(summary, "recycling")["passes_win_rate"].subject.table
    assert shown["passes"].to_list() == [1, 5, 9, None] * 2


@pytest.mark.slow
def test_a_sweep_for_dollars_is_charted_in_dollars_and_charged_nothing():
    summary = sweep("vegas3 --passes unlimited", deals=50)
    assert list(plots(summary, "recycling")) == ["passes_vegas"]
    assert not {"recycles", "prices"} & summary.tables.keys()


@pytest.mark.parametrize("rules", ["draw1", "draw3 --scoring windows"])
def test_no_points_are_claimed_where_none_are_charged_or_a_floor_hides_them(rules):
    summary = sweep(rules, deals=600)
    assert "recycles" not in summary.tables
    assert "points" not in answers(summary).get(ASK, "")


def test_games_that_the_last_release_cut_off_open_whole_but_are_not_shown_as_odds():
    shutil.copytree(DATA / "cut_off", "old")
    assert ks.load("old", "recycling").select("earned_10").collect().height == 600
    old = ks.tables("old/report")
    assert {name: old[name].height for name in ("passes", "prices")} == {"passes": 22, "prices": 4}
    assert old["recycles"]["net"].max() > 200
    summary = Report.read(ks.report("old/report", report_to="redrawn", charts=[]).parent)
    assert not plots(summary, "recycling")
    assert set(old["passes"].filter("knew_limit")["policy"]) == {"classic"}  # whose games are alike
    assert "was cut off at its limit" in words(summary, "recycling")
    assert ASK not in answers(summary)
    assert ks.tables("old")["passes"].equals(old["passes"])
    with pytest.raises(ks.InputError, match="`knew_limit` is true"):
        ks.charts.passes_win_rate(old["passes"].filter(pl.col("policy") != "classic"))


def test_a_difference_in_score_stands_beside_the_score_that_it_is_of():
    report = Report.read(ROOT / "reports/overview")
    (topic,) = (each for each in report.topics if each.name == "passes")
    measures = list(topic.question.measures)
    line = report.tables["passes"].filter(
        pl.col("rules").str.starts_with("draw3"), policy="classic"
    )
    beside = line[measures[measures.index("score_diff") - 1]]
    assert line["score_diff"].to_list()[1:] == pytest.approx(beside.diff().to_list()[1:])
