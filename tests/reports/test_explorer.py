"""The explorer's figures and words, without a browser."""

from dataclasses import replace
from fractions import Fraction

import polars as pl
import pytest
from bs4 import BeautifulSoup

import klondike_stats as ks
from klondike_stats.game.rules import APPS, Rules
from klondike_stats.reports.explorer import (
    Way,
    app_in_words,
    apps_among,
    basis_in_words,
    explorer_files,
    odds_in_words,
    options_in,
    plain_fraction,
    ways_in,
)
from klondike_stats.reports.report import Layout, Report, Study, Topic
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner
from klondike_stats.runs.spec import Player
from klondike_stats.studies.studyfile import read_study
from klondike_stats.texts.language import language
from tests.helpers import ROOT


def ways_of(labels, player):
    """The ways of a report in which one player has a game under each of these rules."""
    games = {"run": [*map(str, labels)], "rules": [*map(str, labels)], "policy": player.label}
    tables = {"explorer": pl.DataFrame(games | {"deals": 1, "wins": 0})}
    topics, players = [Topic("explorer", section="explorer")], {player.label: player}
    return ways_in(Report(Layout(), Study(), topics, tables, {}, players, "", 0, {}))


@pytest.fixture(scope="module")
def people():
    """Its questions vary settings, parameters, players and kinds of deal, each apart."""
    report = Report.read(ROOT / "reports/people")
    topics = [Topic("games", section="explorer"), *report.study.topics]
    return replace(report, topics=topics, layout=replace(report.layout, sections=["explorer"]))


def test_each_row_of_the_tables_is_one_choice_with_its_own_figures(people):
    page = BeautifulSoup(explorer_files(people, language("en"))["explorer.html"], "html.parser")
    controls = {each["name"]: each.select("option") for each in page.select("select[name]")}
    assert {"draw", "retries", "winnable_only", "policy", "slips", "memory"} <= controls.keys()
    assert [each["value"] for each in controls["policy"]][:3] == ["classic", "cheatsheet", "expert"]
    shown = {}
    for row in page.select("tbody tr"):
        picked = zip(controls.items(), row["data-choice"].split(), strict=True)
        choice = {name: options[int(at)]["value"] for (name, options), at in picked}
        shown[frozenset(choice.items())] = [*map(float, row["data-rates"].split())]
    assert len(shown) == len(page.select("tbody tr"))
    for row in people.tables["question-winnable"].filter(where="winnable").rows(named=True):
        wanted = {("winnable_only", "true"), ("draw", str(row["draw"])), ("policy", row["policy"])}
        (rates,) = (shown[choice] for choice in shown if wanted <= choice)
        upper = row.get("win_rate_upper") or row["win_rate"]
        assert rates == [row["win_rate"], upper, *row["win_rate_ci"]]


def test_of_two_samples_of_the_same_games_the_larger_is_shown(people):
    games = people.tables["games"].head(1)
    for first, second in ((10, 20), (20, 10)):
        tables = {
            "games": games.with_columns(deals=first),
            "question-1": games.with_columns(deals=second),
        }
        both = replace(people, topics=[people.topics[0], Topic("1")], tables=tables)
        assert [way.row["deals"] for way in ways_in(both)] == [20]


def test_undecided_deals_widen_the_figure_and_are_counted():
    row = {"policy": "classic", "where": "winnable", "deals": 800, "undecided": 200}
    row |= {"win_rate": 0.2, "win_rate_upper": 0.25, "win_rate_ci": [0.18, 0.28]}
    way, say = Way({}, Rules(), Player("classic"), row), language("en")
    assert odds_in_words(way, say) == "The simple bot wins 20% to 25% of games."
    assert "200\xa0deals that the solver left undecided" in basis_in_words(way, say)


@pytest.mark.parametrize(
    ("rate", "near"),
    [
        *[(0.167, "1/6"), (0.449, "9/20"), (0.118, "12/100"), (0.51, "1/2"), (0.91, "10/11")],
        *[(0.00213, "1/470"), (0.0, None), (1.0, None)],
    ],
)
def test_a_rate_becomes_a_plain_fraction(rate, near):
    assert plain_fraction({"win_rate": rate}) == (near and Fraction(near))


@pytest.mark.parametrize(
    ("player", "windows"),
    [
        (Player("classic"), True),
        (Player("expert", {"goal": "score"}), False),
        (Player("mine"), False),
    ],
)
def test_an_app_is_offered_only_if_its_game_was_played(player, windows):
    ways = ways_of(["draw3", "draw3 --passes 3", "draw1 --passes 3 --retries 1"], player)
    offered = [(app, way.rules.label) for app, _, way in apps_among(ways)]
    assert offered == [("Windows, standard scoring", "draw3")] * windows + [
        (app, "draw1 --passes 3 --retries 1")
        for app in ("PySolFC, Casino Klondike", "AisleRiot, by default")
    ]


def test_our_study_has_every_app_and_each_has_its_words():
    read_study(ROOT / "experiments/explorer.toml", plan := Plan(None, Runner()))
    rule_sets = {each.rules for each in plan.samples().values()}
    offered = apps_among(ways_of(rule_sets, Player("classic")))
    names = {app_in_words(app, rules, language("uk")) for app, rules, _ in offered}
    assert len(names) == sum(map(len, APPS.values()))


def test_a_setting_that_only_follows_another_is_no_choice():
    ways = ways_of(["draw3", "double", "draw3 --scoring windows"], Player("classic"))
    assert options_in(ways) == {"decks": [1, 2], "scoring": ["standard", "windows"]}


def test_there_is_no_page_unless_it_is_asked_for_and_something_varies(people):
    usual = replace(people, layout=replace(people.layout, sections=["questions"]))
    single = replace(people, tables={"games": people.tables["games"].head(1)})
    assert explorer_files(usual, language("en")) == explorer_files(single, language("en")) == {}


def test_a_report_links_to_the_explorer_only_if_it_is_written(tmp_path):
    for rules, is_written in (("draw3", False), ("draw3 --passes 2,3", True)):
        study = tmp_path / "study.toml"
        study.write_text(
            f'deals = 50\nrules = "{rules}"\npolicies = "classic"\n'
            'sections = ["explorer", "questions"]\n[[question]]\nname = "wins"\nmark = "table"\n'
        )
        page = ks.study(study, out=tmp_path / "results", progress=False)
        assert ("explorer.html" in page.read_text(encoding="utf-8")) is is_written
        assert page.with_name("explorer.html").exists() is is_written


def test_a_page_that_is_too_large_is_warned_of(people, monkeypatch):
    monkeypatch.setattr("klondike_stats.reports.explorer.MOST_BYTES", 10_000)
    with pytest.warns(ks.KlondikeWarning, match="under 10 KB, narrow a range"):
        explorer_files(people, language("uk"))
