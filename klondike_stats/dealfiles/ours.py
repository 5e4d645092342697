"""Our own JSON objects: a deal, a position, or a saved game."""

from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from typing import Any

from klondike_stats.dealfiles.solvitaire import from_solvitaire
from klondike_stats.dealfiles.spelling import cards_named, columns_in, pile_of, read_line, top_cards
from klondike_stats.engine.cards import RANKS, SUITS, UNKNOWN
from klondike_stats.errors import InputError, shorten, unknown
from klondike_stats.game.deal import Deal
from klondike_stats.game.given import Given, saved
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position, Source
from klondike_stats.game.rules import Rules
from klondike_stats.limits import switch, whole_number

_KEYS = ("tableau", "face_down", "stock", "waste", "foundations", "recycles", "unseen")


def from_dict(value: object, rules: Rules) -> Given:
    """A deal's cards are checked for their spelling, but not yet for their number."""
    if not isinstance(value, dict):
        raise InputError(f'{shorten(value)} is not a deal. Write {{"tableau": ..., "stock": ...}}.')
    value = {str(key).lower(): each for key, each in value.items()} | value
    if "tableau piles" in value and "tableau" not in value:
        return from_solvitaire(value, rules)
    moves = value.get("line")
    line = tuple(read_line(moves)) if isinstance(moves, str | list) else ()
    if isinstance(value.get("start"), dict):  # a row of `replay`, whose counters are its own
        value = value["start"]
    columns = enumerate(columns_in(value, "tableau"), 1)
    tableau = tuple(_pile(column, f"column {number}") for number, column in columns)
    is_position = (
        isinstance(value.get("face_down"), list) or value.get("waste") or value.get("foundations")
    )
    stock = _pile(value.get("stock", [] if is_position else None), "the stock")
    if is_position or UNKNOWN in chain(*tableau, stock):
        piles = _piles(value, tableau, stock, rules)
        return Position.of(rules, piles, Source(0, value.get("id"), line))
    deal = Deal(tableau, stock, id=value.get("id"), line=line)
    return saved(deal, rules, line) if line and isinstance(value.get("position"), dict) else deal


def _pile(cards: object, name: str) -> Pile:
    return cards_named(pile_of(cards, name), name)


def _piles(value: dict[str, Any], tableau: tuple[Pile, ...], stock: Pile, rules: Rules) -> Piles:
    for key in value.keys() - _KEYS:
        if get_close_matches(str(key), _KEYS, 1, 0.8) and key.lower() not in _KEYS:
            raise unknown("key", key, _KEYS)
    waste, hidden = _pile(value.get("waste", []), "the waste"), value.get("face_down")
    if hidden is None and not waste and not value.get("foundations"):
        hidden = [max(0, len(cards) - 1) for cards in tableau]
    if not isinstance(hidden, list) or len(hidden) != len(tableau):
        raise InputError(
            '"face_down" must count the face-down cards of each column, as in [0, 1, ...].'
        )
    talon, unseen = waste + stock, pile_of(value.get("unseen", []), '"unseen"')
    places = [whole_number('A place in "unseen"', place, 0, len(talon) - 1) for place in unseen]
    counters = {
        "score": whole_number("score", value.get("score", 0), -(10**9), 10**9),
        "moves_made": whole_number("moves_made", value.get("moves_made", 0), 0, rules.move_cap),
        "moved_this_pass": switch("moved_this_pass", value.get("moved_this_pass", bool(waste))),
    }
    piles = Piles(
        tableau,
        tuple(whole_number("face_down", count, 0, 104) for count in hidden),
        stock,
        waste,
        _foundations(value.get("foundations") or {}, rules),
        whole_number("recycles", value.get("recycles", 0), 0, 100_000),
        counters=counters,
    )
    return replace(piles, unseen=frozenset(places))


def _foundations(heights: object, rules: Rules) -> Pile:
    if not isinstance(heights, dict):
        return top_cards(_pile(heights, "the foundations"), rules.decks)
    tops = []
    for suit, each in heights.items():
        if str(suit).upper() not in list(SUITS):
            raise unknown("suit", suit, SUITS, '"foundations"')
        for height in each if isinstance(each, list) else [each]:
            rank = whole_number(f"The foundation of {suit}", height, 0, 13)
            tops += [RANKS[rank - 1] + suit.upper()] * bool(rank)
    return tuple(tops)
