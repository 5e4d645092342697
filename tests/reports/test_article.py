"""The main page as a reader gets it, and the pages of tips and of the cheat sheet."""

import re
from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.policies.lists.cheatsheet import sheet_for
from klondike_stats.stats.intervals import Estimate
from klondike_stats.texts.language import language
from tests.helpers import ROOT

pytestmark = pytest.mark.xdist_group("main report")


@pytest.mark.parametrize("name", ["main", "main-uk", "overview", "overview-uk"])
def test_the_main_page_is_short(name):
    page = (ROOT / "reports" / name / "README.md").read_text("utf-8")
    in_view = re.sub(r"<details>.*?</details>|!\[.*?\]\(.*?\)", "", page, flags=re.DOTALL)
    assert len(in_view.split()) <= 1800
    assert in_view.count("\n|") <= 40
    assert not re.search(r"classic|cheatsheet|goal=", in_view)


def test_the_first_answers_are_the_tables(results, tables):
    opening = (
        (results / "report/README.md").read_text("utf-8").partition("\n## ")[0].replace("\\", "")
    )
    for rules, measure, kind in (("draw3", "win_rate", "rate"), ("vegas3", "vegas_ev", "money")):
        row = tables["games"].filter(rules=rules, policy="expert").row(0, named=True)
        assert language("en").estimate(Estimate.of(row, measure), kind, False) in opening
    assert opening.count("\n- **") == 8


def test_vegas_rows_show_no_recycle_penalty_and_no_score(tables):
    rows = tables["outcomes"].filter(rules="vegas3")
    assert rows["recycles_as_played"].min() > 0
    assert rows["penalty_as_played"].max() is rows["mean_score"].max() is None


def test_a_user_names_a_player(cli, results):
    flags = "--chart odds_of_winning --report-to mine --name 'expert=a <pro>'"
    assert cli(f"report {flags}", results / "report").code == 0
    assert "a &lt;pro&gt;" in Path("mine/odds_of_winning.svg").read_text("utf-8")


def test_a_catalogue_of_the_first_release_still_loads():
    Path("old.toml").write_text('locale = "de"\nword.no_difference = "gleich"\npage.title = "Alt"')
    with pytest.warns(ks.KlondikeWarning, match="older en.toml"):
        assert language("old.toml")("page.title") == "Alt"


@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_a_tip_is_worth_the_difference_that_it_makes():
    tips = ROOT / "experiments/tips"
    Path("study.toml").write_text(f"""
        sections = ["tips"]
        rules = ["draw1"]
        policies = ["classic"]
        [[tip]]
        name = "Kings"
        follow = "{tips.as_posix()}/05-empty-for-a-king.toml"
        [[tip]]
        name = "Turning"
        follow = "{tips.as_posix()}/03-turn-a-card.toml"
        break = "{tips.as_posix()}/03-broken.toml"
        already = {{ classic = ["draw1"] }}
    """)
    page = ks.study("study.toml", 3000, progress=False)
    sides = [tips / "05-empty-for-a-king.toml", "classic", tips / "03-broken.toml"]
    pairs = ks.compare("draw1", sides, 3000, progress=False)["win_rate_diff"]
    assert ks.tables(page.parent)["tips"]["win_rate_diff"].to_list() == [pairs[0], pairs[2]]
    assert "Kings" in page.with_name("tips.svg").read_text("utf-8")


@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_each_rule_of_the_cheat_sheet_is_priced():
    page = ks.study(ROOT / "experiments/cheatsheet.toml", 300, lang="uk", charts=[], progress=False)
    (pair,) = ks.compare("draw3", ["cheatsheet", "cheatsheet:without=3"], 300).rows(named=True)
    worth = ks.tables(page.parent)["list_draw3"].filter(b="cheatsheet:without=3")["win_rate_diff"]
    assert worth.item() == pair["win_rate_diff"] > 0
    assert not re.search(r"\| \d+\. [A-Z]", page.with_name("README.md").read_text("utf-8"))


@pytest.mark.parametrize("rules", ["draw1", "draw3", "vegas3", "vegas1"])
def test_the_page_has_the_rules_that_the_cheat_sheet_plays_by(rules):
    listed, say = sheet_for({}, ks.Rules(rules)).rules, language("en")
    shown = [say.message(f"sheet.{rules}_{number}") for number in range(1, len(listed) + 2)]
    assert shown == [*(f"{n}. {rule.says}" for n, rule in enumerate(listed, 1)), ""]
