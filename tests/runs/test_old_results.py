"""A results folder of commit 04c5f34, which had no Vegas scoring and fingerprinted functions."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.runs.manifest import format_of
from klondike_stats.runs.store import Store
from tests.helpers import DATA, snapshot, stored

OLD = DATA / "results_04c5f34"
MINE = "def play(view, moves):\n    return moves[0] if view.moves_made < 20 else None\n"
WINDOWS = "draw3 --passes 3 --scoring windows"  # which it called `vegas3 --scoring windows`
# Each run with the label of its rules today, its policy, its deals and its wins.
RUNS = {
    "r0368296614d02c3": ("vegas3", "classic", 60, 6),
    "r47ff9e104c017fa": (WINDOWS, "classic", 60, 6),
    "rcc1f586c353400b": ("draw1 --passes 3", "classic", 60, 31),
    "r5da3603e0021ef1": ("draw3 --passes 2", "classic", 60, 2),
    "ra8636d69315ed48": ("draw3 --passes 2", "expert", 60, 1),
    "ra25268b424099fd": (WINDOWS, "mine.py:play", 10, 0),
    "rc76e882c81a1544": ("draw3", "play", 10, 0),
}


@pytest.fixture(autouse=True)
def _copy():
    shutil.copytree(OLD, "out")


def simulate(rules, policy, deals, **options):
    return ks.simulate(rules, policy, deals, **{"out": "out", "progress": False} | options)


def test_it_opens_whole():
    games, runs = ks.load("out").collect(), Store.open("out").runs
    assert games.drop("retries").sort("run", "deal").equals(stored("out"))
    assert set(games["retries"]) == {0}
    summary = ks.summarize(games).select("run", "policy", "deals", "wins").rows()
    assert {run: (runs[run].spec.rules.label, *rest) for run, *rest in summary} == RUNS
    assert ks.load("out", "solved").collect()["deal"].to_list() == [0, 1, 2]
    rules = [(run.kind, run.spec.rules) for run in runs.values()]
    dollars = [(kind, each.label) for kind, each in rules if each.goal == "dollars"]
    assert dollars == [("games", "vegas3"), ("solved", "vegas3")]


@pytest.mark.slow
def test_its_report_has_every_run(cli, svg_only):
    assert cli("report out --chart win_rates").code == 0
    tables = ks.tables("out/report")
    assert dict(tables["games"].select("run", "wins").rows()) == {r: RUNS[r][3] for r in RUNS}
    assert tables["solved"]["deals"].to_list() == [3]


def test_vegas3_goes_on_under_its_old_ids():
    assert simulate("vegas3", "classic", 80)["run"].unique().to_list() == ["r0368296614d02c3"]
    ks.solve("vegas3", 4, budget=2000, out="out", progress=False)
    assert Store.open("out").runs.keys() == Store.open(OLD).runs.keys()
    assert snapshot(OLD / "games").items() < snapshot("out/games").items()


@pytest.mark.parametrize(("rules", "policy"), [run[:2] for run in RUNS.values() if run[2] == 60])
def test_stored_games_are_reused_only_if_they_are_todays(rules, policy):
    assert simulate(rules, policy, 80).equals(simulate(rules, policy, 80, out=None))


def test_rules_with_a_new_label_are_read_once():
    simulate(WINDOWS, "classic", 80)
    assert ks.load("out").collect()["run"].n_unique() == len(RUNS)


def test_its_functions_resume():
    Path("mine.py").write_text(MINE, "utf-8")
    exec(MINE, namespace := {})
    simulate(WINDOWS, "mine.py:play", 12, resume=True, jobs=1)
    simulate("draw3", namespace["play"], 12, resume=True, jobs=1)
    summary = ks.summarize(ks.load("out"))
    assert summary["run"].to_list() == list(RUNS)
    assert summary.filter(pl.col("deals") == 12).height == 2


def test_one_plain_scan_still_reads_it_after_new_runs_and_retries_raise_its_format():
    simulate("draw3", "random", 30)
    assert "retries" not in stored("out").columns
    assert format_of(Path("out")) == 1
    retried = simulate("draw3 --retries 2", "classic", 30)
    assert format_of(Path("out")) == 2
    assert ks.load("out").collect()["retries"].sum() == retried["retries"].sum() > 0
