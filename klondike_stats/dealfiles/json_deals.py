"""JSON files of deals, positions and saved games: one object, an array, or one after another."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from klondike_stats.dealfiles.ours import from_dict, with_rules_of
from klondike_stats.dealfiles.reading import ReadContext
from klondike_stats.dealfiles.spelling import errors_at, is_comment
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.position import Position
from klondike_stats.limits import MAX_NESTING

_OPENING = re.compile(r'^[^\S\n]*(?:\{|\[\s*(?:[\[\]{"]|\Z))', re.MULTILINE)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]')
_BETWEEN_VALUES = re.compile(r"[\s,]*")


def holds_json(text: str) -> bool:
    return _OPENING.search(text) is not None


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
            with errors_at(
                f"item {number} of the array at line {line}" if many else f"line {line}"
            ):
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
        if _OPENING.match(text[position : position + 1000]):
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
            with errors_at(f"line {line}"):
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
