"""The published winnable share stands in for the solver, where it can."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.questions.published import winnable_share
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner
from klondike_stats.stats.intervals import ratio_of, wilson
from klondike_stats.studies.studyfile import BUILT_IN, read_study

STUDY = """
sections = ["questions"]
[[question]]
name = "winnable"
policies = "classic"
published = true
"""

pytestmark = pytest.mark.usefixtures("svg_only")


def studied(keys, deals=2000):
    Path("study.toml").write_text(STUDY + keys, "utf-8")
    return ks.study("study.toml", deals, out="out", progress=False).parent


def test_the_rate_on_winnable_deals_passes_a_calculator_and_is_credited():
    folder = studied("rules = 'draw3'\nwinnable_only = [false, true]\nceiling = true")
    rows = ks.tables(folder)["question-winnable"].rows(named=True)
    on_all, on_winnable, ceiling = sorted(rows, key=lambda row: row["win_rate"])
    assert ceiling["win_rate"] == on_winnable["winnable_share"] == 0.81945
    assert on_winnable["win_rate"] == pytest.approx(on_all["win_rate"] / 0.81945)
    assert on_winnable["deals"] == on_all["deals"] == 2000
    assert "Blake, Gent 2026" in (folder / "question-winnable.txt").read_text("utf-8")
    assert not Path("out/solved").exists()


def test_the_explorer_offers_the_winnable_deals_with_their_credit():
    Path("study.toml").write_text(
        STUDY.replace('"questions"', '"questions", "explorer"')
        + "rules = 'draw3'\nwinnable_only = [false, true]"
    )
    page = ks.study("study.toml", 200, progress=False).with_name("explorer.html").read_text("utf-8")
    assert "Winnable deals only" in page and "Blake, Gent 2026" in page


def test_the_interval_of_a_ratio_carries_both_errors():
    rng = np.random.default_rng(0)
    samples = zip(rng.binomial(2000, 0.4, 2000), rng.binomial(500, 0.8, 2000), strict=True)
    ends = np.array([ratio_of(wilson(a, 2000), wilson(b, 500)).bounds for a, b in samples])
    assert 0.935 < np.mean((ends[:, 0] < 0.5) & (ends[:, 1] > 0.5)) < 0.965


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("rules = 'vegas3'\nwinnable_only = true\nmeasure = 'win_rate'", "No share of winnable"),
        ("rules = 'draw3 --spaces any'\nceiling = true", "No share of winnable"),
        ("rules = 'draw3'\nwinnable_only = true\nmeasure = 'mean_score'", "gives only"),
        ("rules = 'draw3'\nwhere = 'winnable and aces_up == 0'", "gives only"),
        ("rules = 'draw3'\nwinnable_only = true\nby = 'aces_up'", "gives only"),
        ("rules = 'draw3'\nwinnable_only = true\nwhen = 'recycles == 1'", "gives only"),
    ],
)
def test_any_other_question_is_refused_before_a_game_is_played(keys, cause):
    with pytest.raises(ks.InputError, match=cause):
        studied(keys)
    assert not Path("out/games").exists()


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["draw1", "draw3 --no-take-backs", "draw3 --draw 5"])
def test_our_solver_finds_the_published_share(rules):
    verdicts = ks.solve(rules, 500, budget=100_000, seed=1, out=None, progress=False)["verdict"]
    least, most = (verdicts == "winnable").sum(), (verdicts != "unwinnable").sum()
    share = winnable_share(ks.Rules.parse(rules), 0.95).value
    assert wilson(least, 500, 0.99).low < share < wilson(most, 500, 0.99).high


def test_a_record_is_placed_without_the_solver_on_the_deals_that_it_needs():
    rows = ks.record(95, 154, "draw3 --retries 0", "classic", out="out", progress=False)
    on_all, on_winnable = rows.sort("winnable_only")["win_rate"]
    assert on_winnable == pytest.approx(on_all / 0.81945)
    assert rows["deals"].to_list() == [2000, 2000]
    assert not Path("out/solved").exists()
    longer = ks.record(95, 1001, "draw3 --retries 0", "classic", out=None, progress=False)
    assert longer["deals"].to_list() == [11_000, 11_000]


def test_the_built_in_study_asks_nothing_of_the_solver_or_of_bots_that_it_does_not_show():
    _, study = read_study(BUILT_IN, plan := Plan(None, Runner()))
    players = {sample.player.label.partition(":")[0] for sample in plan.samples().values()}
    assert players == {"classic", "cheatsheet", "expert"}
    for question in (topic.question for topic in study.topics):
        wants_verdicts = question.ceiling or any(case.where for case in question.cases)
        assert question.published or not wants_verdicts


@pytest.mark.slow
def test_the_built_in_study_has_nine_charts_and_solves_nothing():
    with warnings.catch_warnings(action="ignore"):  # so few deals settle no claim
        page = ks.study(deals=2000, out="out", progress=False)
    assert len([*page.parent.glob("*.svg")]) == 9
    assert not Path("out/solved").exists()
