"""Rule sets from ranges and lists, and the settings in which several rule sets differ."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from typing import Any

from klondike_stats.errors import InputError, shorten
from klondike_stats.game.rules import Rules, flag, read_number

MAX_RUNS = 1000  # that one command may ask for
SETTINGS = tuple(vars(Rules()))

_RANGE = re.compile(r"(\d{1,9}) *(?:\.{2,3}|…) *(\d{1,9})")
_FLAG = re.compile(r"--([\w-]+)[ =]+(?!--)(\S*(?:,|\.\.|…)\S*)")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def check_runs(count: int) -> None:
    if count > MAX_RUNS:
        raise InputError(
            f"That makes {count:,} runs, past the limit of {MAX_RUNS:,} at once. Narrow a range, "
            "or split the question."
        )


def values_of(name: str, given: object) -> list[Any]:
    """Each value of a range or a list, such as `1..3,unlimited`, once."""
    if isinstance(given, list | tuple) and given:
        values = [value for each in given for value in values_of(name, each)]
    elif not isinstance(given, str):
        return [given]
    elif _may_be_thousands(name, given):
        raise InputError(
            f"{name} cannot be {shorten(given)}, which may be one number or several. Write "
            "thousands with no comma, or give each value by itself, as by repeating the flag."
        )
    else:
        values = []
        for word in (each.strip() for each in given.split(",")):
            if (ends := _RANGE.fullmatch(word)) and int(ends[1]) <= int(ends[2]):
                check_runs(len(values) + int(ends[2]) - int(ends[1]) + 1)
                values += range(int(ends[1]), int(ends[2]) + 1)
            elif not word or ".." in word or (values and re.match(r"0\d", word)):
                raise InputError(
                    f"{name} cannot be {shorten(given)}. Give values such as 1,3, or a range of "
                    "whole numbers upwards, such as 1..3. Write thousands with no comma."
                )
            else:
                values.append(_TRUTHS.get(word, read_number(word)))
    return [value for at, value in enumerate(values) if value not in values[:at]]


def _may_be_thousands(name: str, text: str) -> bool:
    """Return whether a list such as 1,500 is also one value that the rule setting can have."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text.strip()):
        with suppress(InputError):
            return bool(Rules.parse("draw3", **{name: read_number(text.replace(",", ""))}))
    return False


def combinations(settings: Mapping[str, object]) -> list[dict[str, Any]]:
    choices = {name: values_of(name, given) for name, given in settings.items()}
    check_runs(prod(map(len, choices.values())))
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def spelled_out(rules: Any) -> list[Any]:
    """What names rules, for each combination of its ranges. Lone flags stay lone flags."""
    if isinstance(rules, Iterable) and not isinstance(rules, str):
        if not (spelled := [one for each in rules for one in spelled_out(each)]):
            raise InputError("No rules were given. Name at least one preset, such as `draw3`.")
    elif not isinstance(rules, str):
        return [rules]
    else:
        ranges = {name.replace("-", "_"): text for name, text in _FLAG.findall(rules)}
        if len(ranges) < len(_FLAG.findall(rules)):
            raise InputError(f"{shorten(rules)} gives a flag twice. Put its values in one list.")
        presets, rest = re.split(r"(?=--)|$", _FLAG.sub("", rules).strip(), maxsplit=1)
        spelled = [
            " ".join([preset, rest, *(flag(*each) for each in choice.items())]).strip()
            for preset in presets.split(",")
            for choice in combinations(ranges)
        ]
    check_runs(len(spelled))
    return spelled


def rule_sets_of(rules: Any, /, **settings: object) -> list[Rules]:
    """Each of these rule sets, with every combination of the settings on top."""
    labels, choices = spelled_out(rules), combinations(settings)
    check_runs(len(labels) * len(choices))
    return [Rules.parse(label, **choice) for label in labels for choice in choices]


def varying(rule_sets: Iterable[Rules]) -> list[str]:
    """The settings that take each of their values whatever the others are.

    `draw1` and `vegas3` have none: naming either by its draw alone would mislead.
    """
    rest, found = list(dict.fromkeys(rule_sets)), list[str]()
    for name in SETTINGS:
        if (count := len({getattr(rules, name) for rules in rest})) > 1:
            with suppress(InputError):  # as for jokers with two decks
                alike = _with(rest, name, getattr(rest[0], name))
                if len(alike) * count == len(rest):
                    rest, found = alike, [*found, name]
    return found


def _with(rule_sets: Sequence[Rules], name: str, value: object) -> list[Rules]:
    return list(dict.fromkeys(Rules.parse(rules, **{name: value}) for rules in rule_sets))
