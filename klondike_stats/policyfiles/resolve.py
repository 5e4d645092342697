"""From what a user calls a policy to the policy."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from uuid import uuid4

from klondike_stats.errors import InputError, is_one_line, shorten, unknown, warn
from klondike_stats.game.rules import read_number
from klondike_stats.policies.builtin import BUILT_INS, CompiledPolicy, settings_suffix
from klondike_stats.policies.lists.rulelist import RuleList, lower_keys
from klondike_stats.policies.policy import NO_BASE, Policy
from klondike_stats.policyfiles.ask import answer_ask
from klondike_stats.policyfiles.python_policy import FilePolicy, LivePolicy, PolicyFunction
from klondike_stats.textfiles import PathLike, read_toml

Table = Mapping[str, Any]
PolicyLike = Policy | PolicyFunction | PathLike | Table | Sequence[Table]

MAX_PLAYERS = 100  # that ranges may make of one policy

_RANGE = re.compile(r"\s*(-?\d{1,9})\s*(?:\.{2,3}|…)\s*(-?\d{1,9})\s*")
_FILE = re.compile(r"(.+\.(toml|py))(?::(.*))?", re.IGNORECASE | re.DOTALL)
_TABLE_KEYS = ("base", "name", "rule", "parameters")


def resolve_policies(policies: PolicyLike | Iterable[PolicyLike]) -> list[Policy]:
    """One policy or several, as a list."""
    if isinstance(policies, str | Mapping) or not isinstance(policies, Iterable):
        return players_of(policies)
    if not (given := list(policies)):
        raise InputError("No policy was given. Name at least one, such as `classic`.")
    if _are_rules(given):
        return players_of({"rule": given})
    return [player for policy in given for player in players_of(policy)]


def resolve_policy(policy: PolicyLike, folder: Path = Path()) -> Policy:
    player, *others = players_of(policy, folder)
    if others:
        raise InputError(
            f"A range makes {len(others) + 1} players, and one is needed. Pick a value."
        )
    return player


def _asked_for(policy: PolicyLike) -> Policy:
    """A function may ask in every game, and a built-in's name always means the same."""
    if isinstance(policy, str) and "." not in policy:
        return _built_in(policy)
    return resolve_policy(policy)


_built_in = lru_cache(64)(resolve_policy)
ask = partial(answer_ask, _asked_for)  # for `View.ask`


def with_parameters(policy: PolicyLike, /, **parameters: Any) -> list[Policy]:
    """One player for each value of a range, to give wherever policies go.

    Args:
        policy: A built-in, a policy file, a rule list or a function.
        parameters: Its parameters or settings. Each is a value, a range or a list of numbers.

    Returns:
        The players, for every combination of values.

    Example:
        >>> [each.label for each in ks.with_parameters("greedy", patience=range(2))]
        ['greedy:patience=0', 'greedy:patience=1']
    """
    return players_of(policy, Path(), parameters)


def players_of(policy: object, folder: Path = Path(), more: Table | None = None) -> list[Policy]:
    """A function, a rule list, `name`, `file.toml` or `file.py:function`; then `:key=value,...`."""
    given = dict(more or {})
    if isinstance(policy, Policy) and not given:
        return [policy]
    if callable(policy):
        token = uuid4().hex
        return [LivePolicy(policy, values, token, ask) for values in _each_choice(given)]
    if (
        isinstance(policy, list | tuple)
        and policy
        and all(isinstance(each, Policy) for each in policy)
    ):
        return [player for each in policy for player in players_of(each, folder, given)]
    if isinstance(policy, Mapping) or (isinstance(policy, list | tuple) and _are_rules(policy)):
        return _from_table(policy if isinstance(policy, Mapping) else {"rule": policy}, given, None)
    if not isinstance(policy, str | os.PathLike):
        raise unknown("policy", policy, BUILT_INS)
    text = os.fspath(policy).strip()
    if not (file := _FILE.fullmatch(text)):
        name, _, settings = text.partition(":")
        choices = _each_choice(read_settings(settings) | given) if name in BUILT_INS else [{}]
        return [CompiledPolicy(name, values) for values in choices]
    # The `expanduser` of `Path` raises for an unknown user.
    path, rest = folder / os.path.expanduser(file[1]), file[3] or ""  # noqa: PTH111
    if file[2].lower() == "toml":
        return _from_table(read_toml(path), read_settings(rest.lower()) | given, path)
    function, _, settings = rest.partition(":")
    if not function or "=" in function:
        raise InputError(f"Say which function of {file[1]} plays: write {file[1]}:FUNCTION.")
    choices = _each_choice(read_settings(settings) | given)
    return [FilePolicy(path, function, values, ask) for values in choices]


def read_settings(text: str) -> dict[str, object]:
    settings: dict[str, object] = {}
    for pair in filter(None, text.split(",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in settings:
            raise InputError(
                f"Cannot read the setting {shorten(pair)}. Give each once, as key=value. For "
                "several values, give the policy once for each, or a range such as 1..5."
            )
        settings[key] = {"true": True, "false": False}.get(value.lower(), read_number(value))
    return settings


def _are_rules(items: Sequence[object]) -> bool:
    """As against several policies, whose tables have other keys."""
    tables = [item for item in items if isinstance(item, Mapping)]
    keys = {str(key).lower() for table in tables for key in table}
    return bool(tables) and not keys & {"base", "rule", "rules", "parameters"}


def _each_choice(given: Table) -> list[dict[str, Any]]:
    choices = {name: _values(name, value) for name, value in given.items()}
    if (count := prod(map(len, choices.values()))) > MAX_PLAYERS:
        raise InputError(f"The ranges make {count:,} players. Narrow them to {MAX_PLAYERS}.")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def _values(name: str, value: object) -> Sequence[object]:
    if isinstance(value, str) and (ends := _RANGE.fullmatch(value)):
        value = range(int(ends[1]), int(ends[2]) + 1)
    elif isinstance(value, str) and re.fullmatch(r"[-\d. ]*\.\.[-\d. ]*", value):
        value = range(0)
    if isinstance(value, range) and not value:
        raise InputError(
            f"The range of `{name}` is empty. Give two whole numbers upwards, as 1..5. For "
            "fractions or steps, give the policy once for each value."
        )
    numbers = isinstance(value, list) and value and all(isinstance(n, int | float) for n in value)
    return (
        value
        if isinstance(value, range | list) and (numbers or isinstance(value, range))
        else [value]
    )


def _from_table(table: Table, given: Table, path: Path | None) -> list[Policy]:
    where = str(path or "the rule list")
    table = lower_keys(table, where)
    settings = [key for known in BUILT_INS.values() for key in known.settings]
    for key in table.keys() - {*_TABLE_KEYS, *settings}:
        raise unknown("key", key, dict.fromkeys((*_TABLE_KEYS, *settings)), where)
    if not table.get("rule") and "base" not in table:
        raise InputError(f'{where} has no rule and no base. Add a [[rule]], or: base = "classic"')
    name, declared = table.get("name", path.stem if path else "list"), table.get("parameters", {})
    if not isinstance(name, str) or not is_one_line(name):
        raise InputError(f"`name` in {where} cannot be {shorten(name)}. Give one line of text.")
    if not isinstance(declared, Mapping):
        raise InputError(f"`parameters` in {where} must be a table, such as {{ reach = 2 }}.")
    declared = lower_keys(declared, f"`parameters` in {where}")
    ranges = {key: value for key, value in declared.items() if len(_values(key, value)) > 1}
    players: list[Policy] = []
    for values in _each_choice(ranges | dict(given)):
        players.append(player := _one_of_table(table, declared, values, where))
        player.label = name + settings_suffix(values)
        player.argument = f"{path}{settings_suffix(values)}" if path else ""
    for unused in declared.keys() - player.listed.words():
        warn(f"No rule of {where} uses the parameter `{unused}`, so it has no effect.")
    return players


def _one_of_table(table: Table, declared: Table, values: Table, where: str) -> CompiledPolicy:
    base = values.get("base", table.get("base"))
    settings = {key: value for key, value in table.items() if key not in _TABLE_KEYS}
    if isinstance(base, str):
        base, _, inline = base.strip().lower().partition(":")
        settings |= read_settings(inline)
    known = ["base", *declared, *(BUILT_INS[base] if base in list(BUILT_INS) else NO_BASE).settings]
    for key in values.keys() - set(known):
        raise unknown("parameter", key, known, where)
    settings |= {key: values[key] for key in values.keys() - {"base", *declared}}
    parameters = {key: values.get(key, _values(key, value)[0]) for key, value in declared.items()}
    listed = RuleList.read(table.get("rule", []), parameters, where)
    return CompiledPolicy(base, settings, where=where, listed=listed)
