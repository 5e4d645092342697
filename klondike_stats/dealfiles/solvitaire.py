"""Solvitaire's JSON and printed boards. In JSON, a lower-case suit marks a face-down card."""

from itertools import chain
from typing import Any

from klondike_stats.dealfiles.spelling import columns_in, parse_cards, pile_of, top_cards
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position, Source
from klondike_stats.game.rules import Rules

_NUMBERED_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K"}


def from_solvitaire(value: dict[str, Any], rules: Rules) -> Position:
    columns = [
        pile_of(each, f"column {n}") for n, each in enumerate(columns_in(value, "tableau piles"), 1)
    ]
    tableau = tuple(_named(cards, f"column {number}") for number, cards in enumerate(columns, 1))
    stock = _named(
        pile_of(value.get("stock", [] if "waste" in value else None), "the stock"), "the stock"
    )[::-1]
    waste = _named(pile_of(value.get("waste", []), "the waste"), "the waste")
    listed = pile_of(value.get("foundations", []), "the foundations")
    home = _named(
        list(chain(*(each if isinstance(each, list) else [each] for each in listed))),
        "the foundations",
    )
    lengths, as_dealt = [len(cards) for cards in tableau], list(range(1, len(tableau) + 1))
    if not waste and not home and as_dealt in (lengths, lengths[::-1]):
        hidden = [length - 1 for length in lengths]  # whatever the case of its suits
    else:
        hidden = [_face_down(cards) for cards in columns]
    piles = Piles(tableau, tuple(hidden), stock, waste, top_cards(home, rules.decks))
    return Position.of(rules, piles.in_our_order().unturned(), Source(id=value.get("id")))


def _face_down(cards: list[object]) -> int:
    marks = [str(card)[-1:] for card in cards if card not in ("", "[]")]
    hidden = (depth for depth, mark in enumerate(marks, 1) if mark.islower() or mark in "#?")
    return max(hidden, default=0)


def _named(cards: list[object], pile: str) -> Pile:
    """Return our names for a pile's cards. Ranks may be numbers, and "" is an empty pile."""
    words = [
        _NUMBERED_RANKS.get(card[:-1], card[:-1]) + card[-1] if isinstance(card, str) else card
        for card in cards
        if card not in ("", "[]")
    ]
    return parse_cards(words, pile)
