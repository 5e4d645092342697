"""The one test of a paired difference keeps its promises to someone who follows its advice."""

import runpy

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.questions.differences import EVIDENCE, judged
from klondike_stats.stats.paired import Evidence
from tests.helpers import ROOT

EXPERIMENT = runpy.run_path(ROOT / "experiments/false_verdicts.py")


def judgement(only_a, only_b, neither):
    counts = np.array([only_a, only_b, neither], float)
    row = {"goal": "wins", "win_rate_diff": (only_a - only_b) / counts.sum()}
    evidence = Evidence(np.array([1.0, -1.0, 0.0]), counts, 1.0)
    return judged([row | {EVIDENCE: evidence}], 0.95)[0]


@pytest.mark.parametrize(("rules", "habit"), [("draw1", "obey"), ("vegas3", "keep_looking")])
@pytest.mark.slow
def test_adding_deals_finds_no_more_than_5_percent_between_equal_players(rules, habit):
    chances = EXPERIMENT["differences"](rules, "random", 20_000)
    assert EXPERIMENT["false_verdicts"](chances, rules, 1000, EXPERIMENT[habit], 300).high < 0.05


def test_between_equal_players_the_purse_is_a_fair_bet():
    """Which is all that Ville's inequality asks. The mean here is 0, and the spread lopsided."""
    gaps, chances = np.array([-5.0, 0.0, 195.0]), np.array([0.39, 0.6, 0.01])
    after_a_deal = [Evidence(gaps, counts, 260.0).log_purse() for counts in np.eye(3)]
    assert chances @ np.exp(after_a_deal) == pytest.approx(1)


def test_the_deals_said_to_settle_a_difference_do_so_four_times_in_five():
    needed = judgement(55, 45, 900)["deals_needed"]
    more = np.random.RandomState(0).multinomial(needed - 1000, [0.055, 0.045, 0.9], 300)
    totals = np.add(more, (55, 45, 900))
    assert 0.78 < np.mean([judgement(*each)["established"] for each in totals]) < 0.95


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ((150, 50, 800), "better"),
        ((50, 150, 800), "worse"),
        ((50, 50, 900), "open"),
        ((0, 0, 100), "open"),  # too few deals to call two players the same
        ((500, 500, 999_000), "same"),
    ],
)
def test_verdicts(counts, verdict):
    assert judgement(*counts)["verdict"] == verdict


@pytest.mark.parametrize(
    ("rules", "flag", "goal"),
    [
        ("vegas1", "", "dollars"),
        ("vegas1", "--goal wins", "wins"),
        ("draw1 --passes 3", "", "wins"),
        ("vegas1 --rules draw1", "", "wins"),
    ],
)
def test_compare_tests_the_goal(cli, rules, flag, goal):
    sides = "--policy classic" + " --policy random" * ("--rules" not in rules)
    (row,) = cli(f"compare --rules {rules} {sides} {flag} --deals 100 --json --no-plot").rows
    assert row["goal"] == goal


def test_in_vegas_more_dollars_settle_it_where_wins_are_too_few():
    dollars, wins = (
        ks.compare("vegas1", ["classic", "random"], 400, goal=goal, out=None, progress=False)
        for goal in ("auto", "wins")
    )
    assert (dollars["verdict"].item(), wins["verdict"].item()) == ("better", "open")
