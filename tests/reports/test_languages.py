"""Catalogues, plurals and number formats."""

import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

import klondike_stats as ks
from klondike_stats.questions.measures import MEASURES
from klondike_stats.questions.tables import TABLES
from klondike_stats.stats.intervals import Estimate
from klondike_stats.texts.labels import column_in_words
from klondike_stats.texts.language import language
from tests.helpers import ROOT

pytestmark = pytest.mark.xdist_group("main report")


@pytest.mark.usefixtures("svg_only")
def test_the_ukrainian_report_has_no_english_left(results):
    page = ks.report(results / "report", lang="uk", report_to="uk").with_name("README.md")
    text = page.read_text("utf-8")
    draws = ("по одній карті", "по три карти")
    for term in ("косинка", *draws, "стовп", "на базі", "колод", "скид", "розклад"):
        assert term in text.lower()
    charts = [ElementTree.parse(svg).findall(".//{*}text") for svg in Path("uk").glob("*.svg")]
    text += " ".join(part.text or "" for chart in charts for part in chart)
    text = re.sub(r"\]\(.*?\)|klondike-stats( [-\w./]+)*|</?(details|summary)>", "", text)
    names = {
        "random",
        "greedy",
        "classic",
        "expert",
        "search",
        "solver",
        "goal",
        "score",
        "CSV",
        *["cheatsheet", "memory", "false", "solitaired", "com", "Windows", "Blake", "Gent"],
        "de",
        "Ruiter",
    }
    assert set(re.findall("[A-Za-z]+", text)) <= names
    assert not re.search(r"\d\.\d", text)


def test_the_catalogues_have_the_same_messages():
    english, ukrainian = (
        tomllib.loads((ROOT / f"klondike_stats/texts/{code}.toml").read_text("utf-8"))
        for code in ("en", "uk")
    )

    def keys(table):
        return {
            key: keys(value) if isinstance(value, dict) else None for key, value in table.items()
        }

    for table in english.keys() - {"locale", "plural", "terminal"}:
        assert keys(english[table]) == keys(ukrainian[table])


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "1 розклад"),
        (2, "2 розклади"),
        (11, "11 розкладів"),
        (21, "21 розклад"),
        (5000, "5 000 розкладів"),
    ],
)
def test_ukrainian_plurals(count, words):
    assert language("uk").format_field(count, "#deal").replace("\xa0", " ") == words


@pytest.mark.parametrize(
    ("code", "estimate", "kind", "text"),
    [
        ("en", Estimate(0.16512, 0.16439, 0.16585), "rate", "16.51% (16.44 to 16.59)"),
        ("en", Estimate(0.143, 0.096, 0.207), "rate", "14% (10 to 21)"),
        ("en", Estimate(-3.491, -3.62, -3.36), "money", "−$3.49 (−$3.62 to −$3.36)"),
        ("uk", Estimate(0.16512, 0.16439, 0.16585), "rate", "16,51% (від 16,44 до 16,59)"),
    ],
)
def test_figures_are_rounded_to_their_intervals(code, estimate, kind, text):
    assert language(code).estimate(estimate, kind).replace("\xa0", " ") == text


def test_a_language_can_be_added_without_code(results):
    Path("de.toml").write_text('locale = "de"\n[page]\nmethod = "Verfahren bei Klondike"\n')
    page = ks.report(results / "report", lang="de.toml", report_to="de", charts=[]).read_text(
        "utf-8"
    )
    assert "Verfahren bei Klondike" in page
    assert "2.000" in page
    Path("de.toml").write_text('locale = "de"\n[page]\ntitel = "Chancen"\n')
    with pytest.raises(ks.InputError, match=r"Did you mean 'page\.title'"):
        ks.report(results / "report", lang="de.toml", report_to="de")


def test_english_words_in_a_partial_translation_take_english_plurals():
    Path("ru.toml").write_text(
        'locale = "ru"\nplural.game = { one = "гиря", other = "гирь" }', "utf-8"
    )
    say = language("ru.toml")
    assert say("page.deals", deals=21) == "Based on 21\xa0deals."
    assert say.format_field(21, "#game") == "21 гиря".replace(" ", "\xa0")


def test_every_measure_has_words_in_each_language():
    measures = [*MEASURES, *(name for table in TABLES.values() for name in table.measures.split())]
    for name in measures:
        spellings = {column_in_words(name, language(code)) for code in ("en", "uk")}
        assert len(spellings - {name}) == 2, f"Give `{name}` its words under [axis]."
