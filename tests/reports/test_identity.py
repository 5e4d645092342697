"""Reports find runs by what they are, not by what they are called."""

import re
from pathlib import Path

import pytest

import klondike_stats as ks
from tests.helpers import DATA

pytestmark = pytest.mark.usefixtures("svg_only")


def page(folder="klondike-results/report"):
    return Path(folder, "README.md").read_text("utf-8")


def study(text, **options):
    Path("study.toml").write_text(f"deals = 40\ncharts = []\n{text}")
    return ks.study("study.toml", progress=False, **options)


@pytest.mark.slow
def test_a_study_stays_whole_and_another_seed_appears_beside_it():
    study("sections = ['ladder']\nrules = 'vegas3'\npolicies = ['classic', 'expert']")
    before = page().partition("## The ladder")[2].partition("## Method")[0].partition("\n")[2]
    assert before
    ks.simulate(policy="classic", deals=40, seed=1)
    for _ in range(2):
        ks.report()
        assert set(before.splitlines()) <= set(page().splitlines())
        assert "| Draw 3 | Simple bot, seed 1 |" in page()


@pytest.mark.slow
def test_every_pass_limit_that_was_asked_for_is_shown():
    block = "[[play]]\nrules = 'draw3'\npolicies = 'classic'\npasses = [1, 2, 3, 5]"
    report = study(f"sections = ['win_rates']\n{block}").parent
    assert ks.tables(report)["games"]["rules"].n_unique() == 4


def test_a_users_file_is_never_taken_for_a_built_in(cli):
    Path("expert.toml").write_text('base = "random"')
    (row,) = cli("simulate --policy expert.toml --deals 40 --json").rows
    assert (row["policy"], row["run"]) == (
        "custom expert",
        "r14f45069aeb8f13",
    )  # as in the first release
    assert ks.replay(policy="expert.toml")["policy"].item() == "custom expert"
    report = study(
        "sections = ['ladder', 'comparison']\nrules = 'draw3'\n"
        "policies = ['expert.toml', 'classic']"
    )
    assert "published" not in page()
    assert ks.tables(report.parent)["pairs"].select("a", "b").rows() == [
        ("custom expert", "classic")
    ]


@pytest.mark.slow
def test_a_report_of_the_first_release_redraws_whole():
    ks.report(DATA / "report_1", report_to="redrawn")
    measured = re.sub(r".*(lonelybot|Blake).*", "", page(DATA / "report_1"))  # others are cited
    rates = re.findall(r"[\d.]+% \([^()]+\)", measured)
    assert rates
    assert [rate for rate in rates if rate not in page("redrawn")] == []
    old, new = (ks.tables(folder) for folder in (DATA / "report_1", "redrawn"))
    assert all(table.equals(new[name]) for name, table in old.items())
    again = ks.study(DATA / "report_1/study.toml", progress=False).parent
    now, sides = ks.tables(again), ["rules", "policy"]
    limited = {("draw3 --passes 1", "classic"), ("draw3 --passes 2", "classic")}  # then in `passes`
    assert set(now["games"][sides].rows()) == set(old["games"][sides].rows()) | limited
    assert set(now["solved"]["rules"].drop_nulls()) == set(old["solved"]["rules"])


@pytest.mark.slow
def test_the_pages_command_makes_the_page(cli):
    Path("my study.toml").write_text(
        "deals = 30\nrules = 'vegas3'\npolicies = 'classic'\ncharts = []"
    )
    Path("in de.toml").write_text('locale = "de"')
    flags = "--confidence 0.9 --bankroll 120 --section vegas --lang 'in de.toml'"
    for command in (f"study 'my study.toml' {flags}", "report --bankroll 77 --section vegas"):
        assert cli(command).code == 0
        first = page()
        assert (
            cli(
                re.search("^    klondike-stats (.*)", first, re.MULTILINE)[1],
                "--report-to",
                "again",
            ).code
            == 0
        )
        assert sorted(page("again").split()) == sorted(first.split())  # flags may change places


def test_a_comparisons_command_makes_its_page(cli):
    cli("compare --policy classic --policy random --deals 30 --confidence 0.8")
    first = page("klondike-results/comparison")
    cli(re.search("^    klondike-stats (.*)", first, re.MULTILINE)[1], "--out", "again")
    assert page("again/comparison") == first
