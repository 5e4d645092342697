"""Contrasts in a study file, and the verdicts that pages draw from them."""

import re
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from tests.helpers import DATA

pytestmark = pytest.mark.usefixtures("svg_only")


def study(text, **options):
    Path("study.toml").write_text(text, encoding="utf-8")
    folder = ks.study("study.toml", progress=False, **options).parent
    return ks.tables(folder), (folder / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_contrast_is_what_compare_gives():
    tables, page = study(
        """
        deals = 1500
        sections = ["contrasts"]
        rules = ["draw3", "vegas3"]
        policies = ["classic"]
        [[contrast]]
        name = { en = "One card <at> a time", uk = "По одній" }
        a.draw = 1
        [[contrast]]
        name = "Thinking"
        a = "classic"
        b = "random"
        """
    )
    sides = [([rules + " --draw 1", rules], "classic") for rules in ("draw3", "vegas3")] + [
        (rules, ["classic", "random"]) for rules in ("draw3", "vegas3")
    ]
    pairs = pl.concat([ks.compare(*each, 1500, progress=False) for each in sides], how="diagonal")
    columns = ["run_a", "run_b", "goal", "verdict", "win_rate_diff_ci", "vegas_ev_diff_ci"]
    assert tables["contrasts"].select(columns).equals(pairs.select(columns))
    assert pairs["goal"].to_list() == ["wins", "dollars"] * 2
    assert page.count("The difference is established.") == 4
    again = ks.report(lang="uk", charts=[]).with_name("README.md")
    assert "## По одній" in again.read_text(encoding="utf-8")


@pytest.mark.parametrize(("deals", "verdict"), [(30, "open"), (4000, "better")])
def test_the_terminal_and_the_page_give_one_verdict(cli, deals, verdict):
    Path("tidy.toml").write_text(
        'base = "classic"\nparameters = { reach = 2 }\n'
        'rule = [{ avoid = "to_foundation and rank > lowest_foundation + reach" }]'
    )
    said = cli(f"compare --rules draw1 --policy tidy.toml:reach=2..3 --deals {deals}").out
    folder = Path("klondike-results/comparison")
    pairs, page = ks.tables(folder)["pairs"], (folder / "README.md").read_text("utf-8")
    assert (pairs["verdict"].item() == "open") == (verdict == "open")
    claims = [
        " ".join(each.split()).count("The difference is established") for each in (said, page)
    ]
    assert claims == ([1, 1] if verdict == "better" else [0, 0])


def test_a_rule_without_which_no_game_is_won_gets_no_figure():
    players = '["cheatsheet", "cheatsheet:without=1..10"]'
    text = f'deals = 500\nsections = ["cheatsheet"]\nrules = "draw1"\npolicies = {players}'
    tables, page = study(text, charts=[])
    assert "cheatsheet:without=4" in tables["list_draw1"]["b"]
    assert "cheatsheet:without=4" not in tables["sheet_draw1"]["b"]
    assert re.findall(r"^\| 4\. .*", page, re.MULTILINE) == [
        "| 4. Turn a face-down card, in the column that has the most. |"
    ]


def test_an_early_report_keeps_every_figure_and_gains_no_verdict():
    old = DATA / "report_04c5f34"
    ks.report(old, report_to="redrawn", charts=["tips", "forest"])
    tables = ks.tables("redrawn")
    for path in (old / "tables").glob("*.csv"):
        then, now = (pl.read_csv(each) for each in (path, Path("redrawn/tables", path.name)))
        assert then.equals(now.select(then.columns)), path.name
    assert tables["tips"]["verdict"].to_list() == [None, None]
