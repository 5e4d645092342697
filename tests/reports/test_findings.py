"""A lead, a heading or a title states a finding only where the study bears it out."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from klondike_stats.charts import Style
from klondike_stats.reports.report import Report
from tests.helpers import ROOT
from tests.reports.reading import answers, blocks, finding_of, plots, studied, words

pytestmark = pytest.mark.xdist_group("main report")
VEGAS, SKILL, CEILING = "Can Vegas be beaten?", "Does skill matter?", "Can every deal be won?"


@pytest.fixture(scope="module")
def main(results):
    return Report.read(results / "report")


def test_the_main_pages_lead_charts_state_findings_with_their_terms(main):
    odds = plots(main, "answers")["odds_of_winning"]
    assert "of draw-3 deals; 82% can be won" in finding_of(odds)
    assert odds.subject.table["rules"][0] == "draw3"
    terms = finding_of(plots(Report.read(ROOT / "reports/overview"), "vegas")["vegas_conditions"])
    assert terms == "Three advantages give the expert bot most of its Vegas draw-3 profit"
    recycling = plots(main, "recycling")
    assert "Recycling lifts the simple bot" in finding_of(recycling["passes_win_rate"])
    assert "may take cards back from the foundations" in answers(main)[VEGAS]


@pytest.mark.parametrize("name", ["overview", "ladder", "cheatsheet", "winnability", "people"])
def test_every_claim_of_a_committed_report_is_borne_out(name):
    """So no shipped sentence is silently left out for a mistyped placeholder."""
    verdicts = Report.read(ROOT / "reports" / name).verdicts
    assert {verdict for each in verdicts.values() for verdict in each} <= {"true"}
    assert any(verdicts.values())


def test_a_title_goes_with_the_claim_behind_it():
    report = Report.read(ROOT / "reports/overview")
    doubted = replace(report, verdicts=report.verdicts | {"recycles": ["unsettled"] * 2})
    found, plain = (
        plots(each, "recycling")["recycle_worth"].draw(Style())[1].words.title
        for each in (report, doubted)
    )
    assert found == "In draw 3, six recycles each earn the simple bot more than they cost"
    assert plain == "What each recycle of the stock earns"


def test_the_chance_of_ending_ahead_is_quoted_for_a_bankroll(main):
    funded = main.tables["ruin"].filter(rules="vegas3", policy="expert", games=1000)
    unlimited = main.tables["ahead"].filter(run=funded["run"][0], games=1000)["chance"].item()
    assert funded["ahead"].item() <= 1 - funded["chance"].item() + 1e-9 < unlimited - 0.05
    assert "Starting with $500, the expert bot has a chance of" in words(main, "vegas")


@pytest.mark.parametrize(
    "rules",
    [
        "rules = ['draw1', 'draw3']\npasses = [1, 3]",
        "rules = 'vegas1'\npasses = [2, 5]",
        "rules = ['vegas3 --stake 10', 'vegas3 --spaces any']",
    ],
)
@pytest.mark.slow
def test_a_profit_under_other_rules_does_not_beat_vegas(rules):
    summary = studied(f"[[play]]\npolicies = 'classic'\n{rules}", 600)
    assert summary.tables["games"]["vegas_ev_ci"].list.first().max() > 0
    assert VEGAS not in answers(summary)
    assert "makes a profit" not in Path("klondike-results/report/README.md").read_text("utf-8")
    assert not any(finding_of(each) for each in plots(summary, "vegas").values())
    assert not words(summary, "vegas") or "do not tell whether" in words(summary, "vegas")


@pytest.mark.slow
@pytest.mark.parametrize(("deals", "is_said"), [(20, False), (500, True)])
def test_a_long_session_is_not_foretold_from_a_few_deals(deals, is_said):
    said = words(studied("rules = 'vegas3'\npolicies = 'expert'", deals), "vegas")
    assert ["needs about" in said, "Starting with $500" in said] == [is_said, is_said]


@pytest.mark.slow
def test_a_few_deals_settle_nothing_and_are_quoted_with_their_intervals():
    summary = studied("rules = ['draw3', 'vegas1']\npolicies = ['random', 'expert']", 12)
    said = answers(summary)
    assert SKILL not in said
    assert re.search(r"\$[\d.]+ \(.+to.+\) a game", said[VEGAS])
    assert "% (" in said["What are my odds?"]
    assert "% (" in finding_of(plots(summary, "answers")["odds_of_winning"])


@pytest.mark.slow
def test_a_profit_is_claimed_only_if_its_whole_interval_is_one():
    text = "sections = ['ladder']\nrules = ['vegas3', 'vegas1']\npolicies = 'expert'"
    summary = studied(text, 1500)
    lowest = dict(summary.tables["games"].select("rules", pl.col("vegas_ev_ci").list[0]).rows())
    assert lowest["vegas3"] > 0 > lowest["vegas1"]
    profits = re.findall(r"In Vegas draw (\d), the expert bot makes", words(summary, "ladder"))
    assert profits == ["3"]


@pytest.mark.slow
def test_one_player_under_one_rule_set_gets_no_comparisons():
    summary = studied("rules = 'draw1'\npolicies = 'classic'", 30)
    assert list(answers(summary)) == ["What are my odds?", CEILING]
    assert "draw 3" not in " ".join([*answers(summary).values(), words(summary, "questions")])
    assert blocks(summary, "recycling") == []
    assert blocks(summary, "vegas") == []


def test_undecided_deals_are_in_every_quoted_share():
    report = Report.read(ROOT / "reports/winnability")
    figures = {"share": 0.72, "share_upper": 0.78, "share_ci": pl.lit([0.71, 0.79])}
    bracket = report.tables | {"solved": report.tables["solved"].with_columns(**figures)}
    said = words(replace(report, tables=bracket), "winnability")
    assert said.count("with every card known, 72.0% to 78.0% (") == 2


@pytest.mark.parametrize("rules", ["'draw1', 'draw3'", "'draw3', 'jokers'", "'double', 'jokers'"])
@pytest.mark.slow
def test_only_the_variants_that_were_played_are_named(rules):
    study = f"sections = ['variants']\nrules = [{rules}]\npolicies = 'classic'"
    text = words(studied(study, 5), "variants")
    assert ("joker" in text, "two-deck" in text) == ("jokers" in rules, "double" in rules)
    assert "random player" not in text
