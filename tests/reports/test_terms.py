"""The game's words are explained once, where a page first uses them."""

import pytest

import klondike_stats as ks
from klondike_stats.reports.blocks import Command, Fold, Heading, Paragraph, Table
from klondike_stats.reports.page import with_terms
from klondike_stats.texts.labels import TERMS, meanings, terms_in
from klondike_stats.texts.language import language
from tests.helpers import ROOT

SAY = language("en")


def test_a_meaning_follows_the_first_use_with_the_words_that_it_needs():
    first, second = Paragraph("In draw 3, it passed."), Paragraph("Draw 3 with one pass.")
    assert [*with_terms([Command("--passes 3"), first, second, second], SAY)][1:] == [
        *(first, Paragraph(meanings(["stock", "draw"], SAY))),
        *(second, Paragraph(meanings(["pass"], SAY)), second),
    ]


@pytest.mark.parametrize(
    "items",
    [
        [Heading("Foundations"), Paragraph("They matter.")],
        [Paragraph("The foundations hold:"), Table(["Cards"], [["3"]], 0)],
        [Fold("More"), Table(["Foundations"], [["3"]], 0), Fold()],
    ],
)
def test_a_meaning_waits_for_a_place_where_it_is_seen_and_cuts_nothing(items):
    assert [*with_terms(items, SAY)] == [*items, Paragraph(meanings(["foundation"], SAY))]


@pytest.mark.parametrize("code", ["en", "uk"])
def test_the_catalogues_own_words_are_recognized(code):
    say = language(code)
    texts = [say.rules("draw1"), say.rules("draw3"), say("player.greedy.plays")]
    texts += [say("axis.passes"), say("word.waste_count", count=1)]
    assert [terms_in(text, say) - {"stock"} for text in texts] == [
        {term} for term in ("draw", "draw", "foundation", "pass", "waste")
    ]
    assert terms_in(say.rules("vegas3"), say) - {"stock"} == {"vegas", "draw", "foundation"}


def test_a_report_gives_each_meaning_once():
    page = ks.report(ROOT / "reports/cheatsheet", report_to="again", charts=[])
    text = page.with_name("README.md").read_text("utf-8").replace("\\", "")
    assert [text.count(meanings([term], SAY)) for term in TERMS] == [1] * len(TERMS)
