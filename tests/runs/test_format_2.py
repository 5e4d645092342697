"""A results folder and a report of release 564dabe."""

import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.reports.blocks import Table
from klondike_stats.reports.page import outline
from klondike_stats.reports.report import Report
from klondike_stats.runs.store import Store
from klondike_stats.texts.language import language
from tests.helpers import DATA, snapshot, stored

RESULTS, REPORT = DATA / "results_564dabe", DATA / "report_564dabe"
# Each run with its rules, its policy, its deals and its wins.
RUNS = {
    "r0368296614d02c3": ("vegas3", "classic", 60, 6),
    "rb2309b79a647b5d": ("draw3 --retries 3", "classic:slips=0.1", 60, 19),
    "r79773bff75bac58": ("draw3", "classic", 20, 4),
    "r465d9576a06d9c1": ("draw3", "mine.py:play", 10, 0),
    "rd39635c45cbe272": ("draw3 --passes 3 --retries 5", "classic", 60, 12),
    "r5335ae69c47f245": ("draw3 --passes 3 --retries 5", "expert:goal=dollars", 60, 16),
}


def test_the_results_open_whole():
    games = ks.load(RESULTS).collect()
    assert games.sort("run", "deal").equals(stored(RESULTS))
    summary = ks.summarize(games).select("run", "rules", "policy", "deals", "wins").rows()
    assert {run: tuple(rest) for run, *rest in summary} == RUNS
    assert [ks.load(RESULTS, table).collect().height for table in ("solved", "short")] == [3, 2]


@pytest.mark.parametrize(("rules", "policy"), [run[:2] for run in RUNS.values() if run[2] == 60])
def test_stored_games_are_reused_only_if_they_are_todays(rules, policy):
    shutil.copytree(RESULTS, "out")
    extended = ks.simulate(rules, policy, 80, out="out", progress=False)
    assert extended.equals(ks.simulate(rules, policy, 80, out=None, progress=False))
    assert snapshot(RESULTS / "games").items() < snapshot("out/games").items()


def test_runs_and_verdicts_go_on_under_their_ids():
    shutil.copytree(RESULTS, "out")
    ks.simulate("draw3 --retries 3", "classic:slips=0.1", 80, out="out", progress=False)
    ks.simulate(deals=20, winnable_only=True, budget=2000, out="out", progress=False)
    assert Store.open("out").runs.keys() == Store.open(RESULTS).runs.keys()


@pytest.mark.usefixtures("svg_only")
def test_the_report_redraws_with_every_figure():
    ks.report(REPORT, report_to="redrawn")
    tables = [*(REPORT / "tables").glob("*.csv")]
    assert len(tables) == 20
    for path in tables:
        then, now = (pl.read_csv(each) for each in (path, Path("redrawn/tables", path.name)))
        assert then.equals(now.select(then.columns)), path.name


@pytest.mark.parametrize("name", ["report_1", "report_04c5f34", "report_564dabe", "cut_off/report"])
def test_every_table_of_every_release_is_on_the_page(name):
    report = Report.read(DATA / name)
    assert report.tables.keys() == {path.stem for path in (DATA / name).glob("tables/*.csv")}
    shown = Counter(len(b.rows) for b in outline(report, language("en")) if isinstance(b, Table))
    for topic in report.topics:
        table = report.tables[topic.table]
        parts = table.partition_by(topic.each) if topic.each else [table]
        assert all(part.height in shown for part in parts), topic.table
    assert {topic.table for topic in report.topics} == report.tables.keys()


@pytest.mark.parametrize("name", ["report_1", "report_04c5f34", "report_564dabe"])
def test_the_command_redraws_a_report_of_every_release(cli, name):
    ending = cli(f"report {DATA / name} --report-to redrawn --chart cards")
    assert ending.code == 0, ending.err
    assert "## Win rates" in Path("redrawn/README.md").read_text("utf-8")
