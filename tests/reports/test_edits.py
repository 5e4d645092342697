"""An editor can change any word of a chart, and the other words follow."""

import re
import warnings
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from tests.helpers import ROOT
from tests.reports.reading import bars_of, texts_of

OVERVIEW, EXAMPLES = ROOT / "reports/overview", ROOT / "reports/main"
RATES = pl.DataFrame(
    {
        "draw": [1, 1, 3, 3],
        "policy": ["classic", "expert"] * 2,
        "deals": 1000,
        "win_rate": [0.5349, 0.7399, 0.1672, 0.491],
    }
)

pytestmark = pytest.mark.usefixtures("svg_only")


def words_in(path):
    paragraphs = Path(path).read_text("utf-8").strip().split("\n\n")
    return {head: text.strip() for head, _, text in (each.partition(":") for each in paragraphs)}


@pytest.mark.parametrize(
    "old", ["draw=3", "Draw 3", "draw3", "classic", "simple bot", "policy=classic"]
)
def test_a_row_or_a_group_is_renamed_as_it_is_highlighted(old):
    with warnings.catch_warnings(action="error"):
        ks.picture(RATES, "a.svg", names={old: "Mine"}, highlight=[old])
        ks.picture(RATES, "b.svg", names={old: "Mine"}, hide=["Mine"])
    usual = "Draw 3" if "3" in old else "Simple bot"
    for ending in ("svg", "csv", "txt"):
        text = Path(f"a.{ending}").read_text("utf-8")
        assert "Mine" in text and usual not in text
    assert "16.72" not in Path("b.csv").read_text("utf-8")


def test_names_that_fit_nothing_or_collide_are_not_passed_over():
    with pytest.warns(ks.KlondikeWarning, match="--name clasic has no effect"):
        ks.picture(RATES, "a.svg", names={"clasic": "Mine"})
    with pytest.raises(ks.InputError, match="would both read"):
        ks.picture(RATES, "b.svg", names={"classic": "Bot", "expert": "Bot"})
    assert not Path("b.csv").exists()


def test_the_flags_of_a_picture(cli):
    flags = "--name classic=Casual --decimals 1 --note 'Mine. {sample}' --picture a.svg"
    rows = cli(f"simulate --passes 1,3 --deals 200 --json {flags}").rows
    words = words_in("a.txt")
    assert words["Note"].startswith("Mine. 200\xa0deals; ")
    assert f"{rows[1]['win_rate']:.1%}" in words["Alt text"]
    for bad, remedy in (("--decimals 9", "from 0 to 4"), ("--name Casual", "classic=Casual")):
        ending = cli(f"simulate --deals 300 --picture b.svg {bad}")
        assert (ending.code, ending.out) == (2, "") and remedy in ending.err


def test_flags_overrule_a_style_file_which_overrules_the_question(cli):
    Path("house.toml").write_text("""
        [chart.question]
        decimals = 1
        [chart.question-houses]
        title = "Ours"
        note = "Our note"
        hide = "cheatsheet"
        highlight = "expert"
        names = { Generous = "Kind", expert = "Pro" }
    """)
    command = "report --report-to mine --style house.toml --chart question-houses"
    ending = cli(f"{command} --chart-note 'question-houses=My note' --name expert=Ace", EXAMPLES)
    assert (ending.code, ending.err) == (0, "")
    assert [path.name for path in Path("mine").glob("*.svg")] == ["question-houses.svg"]
    words = words_in("mine/question-houses.txt")
    assert (words["Title"], words["Note"]) == ("Ours", "My note")
    assert "Kind, Ace: +$14.10" in words["Alt text"]
    assert "Strict house" in words["Alt text"] and "Cheat" not in words["Alt text"]
    bars = bars_of(ks.tables(EXAMPLES).chart("question-houses", style="house.toml"))
    assert {label for label, color in bars if color == ks.charts.Style().tones.accent} == {"Pro"}


def test_edits_that_reach_no_chart_or_row_get_a_warning(cli):
    Path("house.toml").write_text('[chart.question-skil]\n[chart.question-points]\nhide = "exprt"')
    flags = "--style house.toml --chart question-points --chart question-aces"
    said = cli(f"report --report-to mine {flags}", EXAMPLES).err
    for part in ("[chart.question-skil] has", "--chart question-aces has", "hide exprt has"):
        assert part in said


def test_a_title_quotes_a_figure_as_its_bar_has_it():
    figure = ks.tables(OVERVIEW).chart("odds_of_winning", decimals=1)
    assert re.findall(r"[\d.]+%", texts_of(figure)[0]) == ["50.9%", "81.9%"]
    assert {"50.9%", "81.9%"} <= {*texts_of(figure.axes[0])}


@pytest.mark.parametrize("lang", ["en", "uk"])
@pytest.mark.parametrize(
    "report", ["overview", "people", "fact_check", "variants", "ladder", "main"]
)
def test_a_renamed_bot_has_no_other_name_on_the_page(report, lang):
    names = {"classic": "Casual", "expert": "Ace"}
    page = ks.report(ROOT / "reports" / report, report_to="mine", lang=lang, names=names, charts=[])
    text = page.with_name("README.md").read_text("utf-8")
    assert "Casual" in text and "Ace" in text
    assert not re.findall(
        r"(?i)the (?:simple|expert)\b.{9}|прост\w+ (?:бот|грав).{9}|\w+-експерт", text
    )
    assert not re.findall(r"\{\w+", text)


def test_kept_words_stay_off_a_chart_in_another_language(cli):
    flags = "--chart question-undo --chart-title 'question-undo=Undo pays' --name classic=Casual"
    assert cli(f"report --report-to mine {flags}", OVERVIEW).err == ""
    said = cli("report mine --lang uk").err
    assert "'Undo pays' was written for --lang en" in said and "'Casual' was" in said
    assert not re.search("Undo|Casual", Path("mine/question-undo.svg").read_text("utf-8"))
    assert cli("report mine --lang en").err == ""
    assert words_in("mine/question-undo.txt")["Title"] == "Undo pays"


def test_so_does_the_title_of_a_study_in_one_language(cli):
    Path("study.toml").write_text("""
        sections = ["questions"]
        [[question]]
        rules = "draw3"
        policies = ["classic", "greedy"]
        chart_title = "{classic} against {greedy|a hasty bot}"
        note = "Mine"
    """)
    assert cli("study study.toml --deals 9 --report-to mine").err == ""
    assert words_in("mine/question-1.txt")["Title"] == "The simple bot against a hasty bot"
    assert cli("report mine --lang uk").err.count("was written for --lang en") == 2
    assert words_in("mine/question-1.txt")["Title"] == "Перемоги в косинці залежно від бота"


@pytest.mark.parametrize("name", ["draw1", "draw=1", "Draw 1"])
def test_a_rule_set_names_its_whole_line(name):
    labels = texts_of(ks.tables(OVERVIEW).chart("passes_win_rate", hide=name).axes[0])
    assert [text for text in labels if "Draw 1" in text] == []
    assert len([text for text in labels if "bot" in text]) == 2


def test_a_new_title_and_subtitle_leave_who_played_and_for_what_in_the_note():
    own = {"vegas_conditions": "Mine"}
    note = texts_of(ks.tables(OVERVIEW).chart("vegas_conditions", titles=own, subtitles=own))[2]
    assert note.startswith("Played by the expert bot. Vegas draw 3") and "pay $52" in note


@pytest.mark.parametrize("title", ["{expert} wins {policy=expert}", "Games that {expert} wins"])
def test_a_cards_title_is_about_its_figure(title):
    Path("study.toml").write_text(f"""
        sections = ["questions"]
        [[question]]
        rules = "draw1"
        policies = ["classic", "expert"]
        mark = "number"
        chart_title = "{title}"
    """)
    tables = ks.tables(ks.study("study.toml", 200, charts=[], progress=False, jobs=1).parent)
    rates = dict(tables["question-1"].select("policy", "win_rate").rows())
    figure, sentence = texts_of(tables.chart("question-1").axes[0])
    assert figure == f"{rates['expert']:.0%}" and "he expert bot wins" in sentence
    for change in ({"highlight": "classic"}, {"hide": "expert"}):
        figure, sentence = texts_of(tables.chart("question-1", **change).axes[0])
        assert (figure, sentence) == (f"{rates['classic']:.0%}", "Games won by the simple bot")


def test_a_placeholder_that_stays_unfilled_gets_a_warning():
    with pytest.warns(ks.KlondikeWarning, match="The note prints {samples} as it stands"):
        ks.picture(RATES, "a.svg", note="{samples} by {classic}")
