"""Figures read as a person would say them."""

import re

import pytest

from klondike_stats.stats.intervals import Estimate
from klondike_stats.texts.language import language
from klondike_stats.texts.rounding import readers_decimals, rounded_up
from tests.helpers import ROOT

say = language("en")


def around(value, margin):
    return Estimate(value, value - margin, value + margin)


@pytest.mark.parametrize(
    ("kind", "value", "margin", "text"),
    [
        ("rate", 0.16512, 1e-5, "17%"),
        ("rate", 0.0772, 1e-3, "7.7%"),
        ("rate", 0.0772, 0.01, "8%"),
        ("rate", 0.99999, 1e-5, "over 99%"),
        ("rate", 0.0003, 1e-5, "0.03%"),
        ("rate", 0.004, 0.006, "under 1%"),
        ("rate", 1e-9, 1e-10, "under 0.01%"),
        ("money", 12.15, 0.5, "+$12"),
        ("money", -2.94, 0.13, "−$2.90"),
        ("number", 543.2, 0.01, "543"),
    ],
)
def test_prose_is_rounded_for_readers(kind, value, margin, text):
    assert say.format_field(around(value, margin), kind) == text


def test_a_range_is_one_figure_only_if_it_is_too_narrow_to_tell():
    estimate = Estimate(0.2044, 0.196, 0.213)
    assert say.bracket(estimate, 0.2052, "rate", interval=False) == "20%"
    assert say.bracket(estimate, 0.2052, "rate") == "20% (19.6\xa0to\xa021.3)"
    wide = Estimate(0.2044, 0.196, 0.223)
    assert say.bracket(wide, 0.2152, "rate", interval=False) == "20% to 22%"
    assert say.bracket(wide, 0.2152, "rate") == "20.4% to 21.5% (19.6\xa0to\xa022.3)"


def test_a_table_claims_no_certainty():
    assert say.estimate(Estimate(1.0, 1.0, 1.0), "rate") == "over 99.99%"
    assert say.estimate(Estimate(0.0, 0.0, 4e-6), "rate") == "under 0.01%"
    assert say.estimate(Estimate(1.0, 0.72, 1.0), "rate") == "100% (72\xa0to\xa0100)"
    for page in ROOT.glob("reports/*/README.md"):
        assert not re.search(r"\b(100|0)[.,]000+%", page.read_text("utf-8")), page


@pytest.mark.parametrize(
    ("values", "margin", "decimals"),
    [([0.08, 0.53], 1e-4, 0), ([0.491, 0.496], 1e-3, 1), ([0.491, 0.496], 0.01, 0)],
)
def test_figures_that_look_alike_get_the_digits_that_are_no_noise(values, margin, decimals):
    assert readers_decimals([around(value, margin) for value in values], "rate") == decimals


def test_a_margin_of_error_is_never_rounded_down():
    assert [rounded_up(each, "rate") for each in (0.0031, 0.0106, 0.0201)] == [0.4, 1.1, 3]
