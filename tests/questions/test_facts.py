"""Deal facts against counting, and against the cards and moves that users see."""

import re
from math import comb

import numpy as np
import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.questions.facts import FACTS, RANKS, condition, facts_in, facts_of, meets
from klondike_stats.stats.intervals import wilson
from tests.helpers import ROOT

DEALS = np.arange(300_000)


@pytest.mark.parametrize(
    ("where", "exact"),
    [
        ("aces_up == 0", comb(48, 7) / comb(52, 7)),
        ("aces_down == 4", comb(21, 4) / comb(52, 4)),
        ("aces_up + aces_in_reach == 0", comb(48, 15) / comb(52, 15)),
        ("red_up in (0, 7)", 2 * comb(26, 7) / comb(52, 7)),
        ("opening_moves + stock_moves == 0", 0.002500186),  # de Ruiter 2012
    ],
)
def test_shares_are_the_exact_ones(where, exact):
    kept = meets(condition(where), facts_of(facts_in(where), ks.Rules("draw3"), 0, DEALS))
    low, high = wilson(kept.sum(), len(DEALS), 0.999).bounds
    assert low < exact < high


@pytest.mark.parametrize("rules", ["draw1", "draw3 --draw 5", "double", "jokers"])
def test_facts_are_those_of_the_dealt_cards(rules):
    numbers = [70_000, 3, 3, *range(20)]
    table = pl.DataFrame({"rules": rules, "seed": 7, "deal": numbers})
    for row in ks.with_facts(table, *FACTS.keys() - {"winnable"}).iter_rows(named=True):
        position = ks.Position.start(rules, deal=row["deal"], seed=7)
        (deal,) = ks.deal(rules.split()[0], deal=row["deal"], seed=7)
        reach = []
        assert row["opening_moves"] == len({(m.card, m.source) for m in position.moves if m.card})
        playable = 0
        while "draw" in position.moves:
            position = position.after("draw")
            reach.append(position.view.waste[-1])
            playable += any(":W>" in move for move in position.moves)
        assert row["stock_moves"] == playable
        places = {
            "up": [pile[-1] for pile in deal.tableau],
            "down": [card for pile in deal.tableau for card in pile[:-1]],
            "in_stock": deal.stock,
            "in_reach": reach,
        }
        for place, cards in places.items():
            assert row[f"red_{place}"] == sum(ks.Card(card).is_red for card in cards)
            assert row[f"black_{place}"] == sum(ks.Card(card).suit in ("C", "S") for card in cards)
        for rank, letter in zip(RANKS, "A23456789TJQK", strict=True):
            for place, cards in places.items():
                assert row[f"{rank}_{place}"] == sum(card[0] == letter for card in cards)


@pytest.mark.parametrize(
    "where",
    [
        "not aces_up",
        "0 < aces_up <= kings_up or twos_down == 3 and not opening_moves",
        "(aces_down - 3) % 2 == 1",
        "aces_up * 3 - -kings_up > 4",
        "aces_up and kings_up",
        "not red_up + 1 in (2, 3, aces_down) and kings_up not in (1,)",
    ],
)
def test_a_condition_means_what_it_does_in_python(where):
    facts = facts_of(facts_in(where), ks.Rules(), 0, DEALS[:300])
    expected = [bool(eval(where, {}, row)) for row in pl.DataFrame(facts).iter_rows(named=True)]
    assert meets(condition(where), facts).tolist() == expected
    assert 0 < sum(expected) < 300


@pytest.mark.parametrize(
    "where",
    [
        "aces_up in ()",
        "aces_up, kings_up",
        "aces_up in (1, 2) == 1",
        "aces_up in [1, 2]",
        "aces_up in 1 + 2",
        "aces_up in ((1, 2), 3)",
    ],
)
def test_a_list_of_values_belongs_after_in(where):
    with pytest.raises(ks.InputError, match=r"in \(5, 6|Write '\('"):
        condition(where)


def test_the_manuals_table_is_the_list_of_facts():
    page = (
        (ROOT / "docs/questions.md")
        .read_text(encoding="utf-8")
        .partition("| Fact |")[2]
        .partition("\n\n")[0]
    )
    listed = {row["fact"]: row["meaning"] for row in ks.list_facts("deals")}
    alike = tuple(f"{rank}_" for rank in (*RANKS[1:], "red", "black"))
    shown = [(fact, meaning) for fact, meaning in listed.items() if not fact.startswith(alike)]
    assert re.findall(r"^\| `(\w+)` \| (.*) \|$", page, re.MULTILINE) == shown
