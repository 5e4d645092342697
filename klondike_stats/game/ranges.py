"""Ranges and lists of values, for rule settings and policies' parameters alike."""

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

_RANGE = re.compile(r"(-?\d{1,9}) *(?:\.{2,3}|…) *(-?\d{1,9})")
_FLAG = re.compile(r"--([\w-]+)[ =]+(?!--)(\S*(?:,|\.\.|…)\S*)")
_WORDS = {"true": True, "yes": True, "false": False, "no": False}


def check_runs(count: int) -> None:
    if count > MAX_RUNS:
        raise InputError(
            f"That makes {count:,} runs, past the limit of {MAX_RUNS:,} at once. Narrow a range, "
            "or split the question."
        )


def read_value(word: str) -> object:
    """Return the switch or the number that a word spells, or else the word."""
    return _WORDS.get(word.lower(), read_number(word))


def values_of(name: str, given: object) -> list[Any]:
    """Return each value of a range or a list, such as `1..3,unlimited`, once."""
    if isinstance(given, list | tuple | range):
        check_runs(len(given))
        values = [value for each in given for value in values_of(name, each)]
    elif isinstance(given, str):
        values = _typed_values(name, given)
    else:
        values = [given]
    if not values:
        raise _empty_range(name)
    return [value for at, value in enumerate(values) if value not in values[:at]]


def _empty_range(name: str) -> InputError:
    return InputError(
        f"The range of `{name}` is empty. Give two whole numbers upwards, as 1..5. For fractions "
        "or steps, give each value by itself."
    )


def _typed_values(name: str, text: str) -> list[Any]:
    if _may_be_thousands(name, text):
        raise InputError(
            f"{name} cannot be {shorten(text)}, which may be one number or several. Write "
            "thousands with no comma, or give each value by itself, as by repeating the flag."
        )
    values: list[Any] = []
    for word in map(str.strip, text.split(",")):
        if (ends := _RANGE.fullmatch(word)) and int(ends[1]) <= int(ends[2]):
            check_runs(len(values) + int(ends[2]) - int(ends[1]) + 1)
            values += range(int(ends[1]), int(ends[2]) + 1)
        elif ".." in word:
            raise _empty_range(name)
        elif not word or (values and re.match(r"0\d", word)):
            raise InputError(
                f"{name} cannot be {shorten(text)}. Give values such as 1,3, or a range such as "
                "1..3. Write thousands with no comma."
            )
        else:
            values.append(read_value(word))
    return values


def is_range(given: object) -> bool:
    """Return whether a policy's parameter is given several numbers. Other text is one value."""
    if isinstance(given, str):
        return bool(re.fullmatch(r"[-\d., ]*(\.\.|…)[-\d., ]*", given))
    if isinstance(given, list) and given:
        return all(isinstance(each, int | float) for each in given)
    return isinstance(given, range)


def _may_be_thousands(name: str, text: str) -> bool:
    """Return whether a list such as 1,500 is also one value that the rule setting can have."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text.strip()):
        with suppress(InputError):
            return bool(Rules.parse("draw3", **{name: read_number(text.replace(",", ""))}))
    return False


def each_choice(settings: Mapping[str, object]) -> list[dict[str, Any]]:
    """Return every way to pick one value for each setting."""
    choices = {name: values_of(name, given) for name, given in settings.items()}
    check_runs(prod(map(len, choices.values())))
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def expand_ranges(rules: Any) -> list[Any]:
    """Return the rules' text for each combination of its ranges. Lone flags stay lone flags."""
    if isinstance(rules, Iterable) and not isinstance(rules, str):
        if not (spelled := [one for each in rules for one in expand_ranges(each)]):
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
            for choice in each_choice(ranges)
        ]
    check_runs(len(spelled))
    return spelled


def rule_sets_of(rules: Any, /, **settings: object) -> list[Rules]:
    """Return each of these rule sets, with every combination of the settings on top."""
    labels, choices = expand_ranges(rules), each_choice(settings)
    check_runs(len(labels) * len(choices))
    return [Rules.parse(label, **choice) for label in labels for choice in choices]


def varying_settings(rule_sets: Iterable[Rules]) -> list[str]:
    """Return the settings that take each of their values whatever the others are.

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


def check_same_pack(rule_sets: Iterable[Rules]) -> None:
    if len({(each.decks, each.jokers) for each in rule_sets}) > 1:
        raise InputError(
            "These rules use different packs, so they have no deals in common. Run `simulate` "
            "for each and compare the intervals."
        )
