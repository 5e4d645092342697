"""JSON files of deals, positions and saved games: one object, an array, or one after another."""

import json
import math
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain
from typing import Any

from klondike_stats.engine.cards import RANKS, SUITS, UNKNOWN
from klondike_stats.errors import InputError, located, shorten, unknown
from klondike_stats.formats.context import ReadContext, flag_for
from klondike_stats.formats.parsing import (
    columns_in,
    is_comment,
    parse_cards,
    pile_of,
    read_line,
    top_cards,
)
from klondike_stats.formats.solvitaire import from_solvitaire
from klondike_stats.game.deal import Deal
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position, after_line, saved_game
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_NESTING, switch, whole_number

JSON_OPENING = re.compile(r'^[^\S\n]*(?:\{|\[\s*(?:[\[\]{"]|\Z))', re.MULTILINE)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]')
_BETWEEN_VALUES = re.compile(r"[\s,]*")

_KEYS = ("tableau", "face_down", "stock", "waste", "foundations", "recycles", "unseen", "rules")
_SETTINGS = ("draw", "draw_count", "drawcount", "passes", "take_backs", "spaces", "runs", "scoring")


def json_deals(text: str, context: ReadContext) -> Iterator[Position]:
    for line, value in _values(text, context):
        here = context.at(line)
        if (
            isinstance(value, dict)
            and "stock" not in value
            and isinstance(value.get("deals"), list)
        ):
            here, value = with_rules_of(value, here), value["deals"]
        many = isinstance(value, list)
        for number, item in enumerate(value if many else [value], 1):
            with located(f"item {number} of the array at line {line}" if many else f"line {line}"):
                yield from_dict(item, here)


def _values(text: str, context: ReadContext) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value with its line number. Comments and titles may stand between."""
    text = "\n".join("" if is_comment(line) else line for line in text.split("\n"))
    _refuse_deep_nesting(text)
    decoder = json.JSONDecoder(
        object_pairs_hook=_without_repeats, parse_constant=str, parse_float=_finite
    )
    position, counted, line = 0, 0, 1
    while (position := _skip_blanks(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if JSON_OPENING.match(text[position : position + 1000]):
            try:
                value, position = decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:
                place = f"line {error.lineno}, character {error.colno}"
                raise InputError(f"{place}: broken JSON ({error.msg}). Correct it.") from None
            except ValueError as error:
                raise InputError(f"line {line}: {error}") from None
            yield line, value
        else:
            position = end if (end := text.find("\n", position)) >= 0 else len(text)
            words = text[counted:position]
            if re.search(r'[{}]|":|^\]', words):
                raise InputError(
                    f"line {line}: {shorten(words, 30)} is not a JSON deal. Keep to one format a "
                    "file, and start comments with #."
                )
            with located(f"line {line}"):
                context.skip_line(words)


def _skip_blanks(text: str, position: int) -> int:
    blanks = _BETWEEN_VALUES.match(text, position)
    return blanks.end() if blanks else position


def _refuse_deep_nesting(text: str) -> None:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth = max(0, depth + {"[": 1, "{": 1, "]": -1, "}": -1}.get(token[0], 0))
        if depth > MAX_NESTING:
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(f"line {line}: nested past the limit of {MAX_NESTING}. Flatten it.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return an object's pairs as a dict, refusing a repeated pile that JSON would drop."""
    keys = [key for key, _ in pairs]
    for key in ("tableau", "tableau piles", "stock", "deals", "waste", "foundations", "rules"):
        if keys.count(key) > 1:
            raise InputError(f'the key "{key}" is given twice. Keep one.')
    return dict(pairs)


def _finite(digits: str) -> float | str:
    """Return a float, or its text if it overflows, so that an `id` is still valid JSON."""
    return float(digits) if math.isfinite(float(digits)) else digits


def from_dict(value: object, context: ReadContext) -> Position:
    """Return the deal, position or saved game of one JSON object, ours or Solvitaire's."""
    if not isinstance(value, dict):
        raise InputError(f'{shorten(value)} is not a deal. Write {{"tableau": ..., "stock": ...}}.')
    value = {str(key).lower(): each for key, each in value.items()}
    rules = with_rules_of(value, context).rules
    if "tableau piles" in value and "tableau" not in value:
        return from_solvitaire(value, rules)
    moves, end = value.get("line"), value.get("position")
    line = tuple(read_line(moves)) if isinstance(moves, str | list) else ()
    # A row of `replay` has a position under this key, as its counters have the same names.
    start = _start(value["start"] if isinstance(value.get("start"), dict) else value, rules)
    if not (line and isinstance(end, dict)):
        return start.named(id=value.get("id"), line=line)
    if after_line(start, line).piles().tableau != _tableau(end):
        raise InputError('its "line" does not lead to its "position". Remove one of them.')
    return saved_game(start.named(id=value.get("id")), line)


def with_rules_of(value: dict[str, Any], context: ReadContext) -> ReadContext:
    """Return the context with an object's rules added. `rules` is a label or an object."""
    stated = value.get("rules")
    label = Rules.from_dict(stated).label if isinstance(stated, dict) else stated
    if not isinstance(label, str | None):
        raise InputError(f'"rules" cannot be {shorten(label)}. Give a label, as in "vegas3".')
    settings = {
        key: "unlimited" if value[key] is None else value[key] for key in _SETTINGS & value.keys()
    }
    flags = [flag_for(key, str(each).lower()) for key, each in sorted(settings.items())]
    return context.with_stated(*flags, label=(label or "").lower())


def _start(value: dict[str, Any], rules: Rules) -> Position:
    tableau = _tableau(value)
    is_position = (
        isinstance(value.get("face_down"), list)
        or value.get("waste")
        or value.get("foundations")
        or (value.get("recycles") and "line" not in value)
    )
    stock = _pile(value.get("stock", [] if is_position else None), "the stock")
    _refuse_near_misses(frozenset(value))
    if is_position or UNKNOWN in chain(*tableau, stock):
        return Position.of(rules, _piles(value, tableau, stock, rules))
    return Deal(tableau, stock).start(rules)


@lru_cache(64)
def _refuse_near_misses(keys: frozenset[str]) -> None:
    """Refuse keys that look like misspellings of ours. Other keys are the user's own."""
    for key in keys - {*_KEYS, *_SETTINGS}:
        if get_close_matches(str(key), (*_KEYS, "draw_count", "passes"), 1, 0.8):
            raise unknown("key", key, _KEYS)


def _tableau(value: dict[str, Any]) -> tuple[Pile, ...]:
    columns = enumerate(columns_in(value, "tableau"), 1)
    return tuple(_pile(column, f"column {number}") for number, column in columns)


def _pile(cards: object, name: str) -> Pile:
    return parse_cards(pile_of(cards, name), name)


def _piles(value: dict[str, Any], tableau: tuple[Pile, ...], stock: Pile, rules: Rules) -> Piles:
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
    return Piles(
        tableau,
        tuple(whole_number("face_down", count, 0, 104) for count in hidden),
        stock,
        waste,
        _foundations(value.get("foundations") or {}, rules),
        whole_number("recycles", value.get("recycles", 0), 0, 100_000),
        frozenset(places),
        counters,
    )


def _foundations(heights: object, rules: Rules) -> Pile:
    if not isinstance(heights, dict):
        return top_cards(_pile(heights, "the foundations"), rules.decks)
    tops = []
    for suit, each in heights.items():
        if str(suit).upper() not in list(SUITS):
            raise unknown("suit", suit, SUITS, '"foundations"')
        for height in each if isinstance(each, list) else [each]:
            if rank := whole_number(f"The foundation of {suit}", height, 0, 13):
                tops.append(RANKS[rank - 1] + suit.upper())
    return tuple(tops)
