"""From what a user calls a policy to the policy."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from klondike_stats.errors import InputError, check_known, is_one_line, shorten, unknown, warn
from klondike_stats.game.ranges import each_choice, is_range
from klondike_stats.game.rules import read_number
from klondike_stats.limits import whole_number
from klondike_stats.policies.builtin import BUILT_INS, CompiledPolicy, settings_suffix
from klondike_stats.policies.lists.rulelist import MAX_RULES, RuleList, lower_keys
from klondike_stats.policies.policy import NO_BASE, Policy
from klondike_stats.policyfiles.ask import answer_ask
from klondike_stats.policyfiles.python_policy import FilePolicy, LivePolicy, PolicyFunction
from klondike_stats.textfiles import PathLike, read_toml

Table = Mapping[str, Any]
PolicyLike = Policy | PolicyFunction | PathLike | Table | Sequence[Table]

MAX_PLAYERS = 100  # that ranges may make of one policy

_FILE = re.compile(r"(.+\.(toml|py))(?::(.*))?", re.IGNORECASE | re.DOTALL)
_TABLE_KEYS = ("base", "name", "rule", "parameters")


def resolve_policies(policies: PolicyLike | Iterable[PolicyLike]) -> list[Policy]:
    """Return the players that one policy or several stand for."""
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
    """Return the policy that a view is asked about. Built-ins are cached, as games ask often."""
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
    """Return a policy's players, one for each value of its ranges.

    It is a function, a rule list, `name`, `file.toml` or `file.py:function`; then `:key=value,...`.
    """
    given = dict(more or {})
    if isinstance(policy, Policy) and not given:
        return [policy]
    if callable(policy):
        token = uuid4().hex
        return [LivePolicy(policy, values, token, ask) for values in parameter_choices(given)]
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
        choices = parameter_choices(_with_typed(settings, given)) if name in BUILT_INS else [{}]
        return [CompiledPolicy(name, values) for values in choices]
    # The `expanduser` of `Path` raises for an unknown user.
    path, rest = folder / os.path.expanduser(file[1]), file[3] or ""  # noqa: PTH111
    if file[2].lower() == "toml":
        return _from_table(read_toml(path), _with_typed(rest.lower(), given), path)
    function, _, settings = rest.partition(":")
    if not function or "=" in function:
        raise InputError(f"Say which function of {file[1]} plays: write {file[1]}:FUNCTION.")
    choices = parameter_choices(_with_typed(settings, given))
    return [FilePolicy(path, function, values, ask) for values in choices]


def following(base: Policy, rule_list: object, folder: Path) -> list[Policy]:
    """Return the players that keep to a rule list, and otherwise play as `base` does."""
    if not isinstance(base, CompiledPolicy):
        raise InputError(f"{base.label} is a function. A rule list needs a bot or a list under it.")
    players: list[Policy] = []
    for top in players_of(rule_list, folder, under := {"base": base.name}):
        if not isinstance(top, CompiledPolicy):
            raise InputError(f"{top.label} is a function. Give `follow` a rule list.")
        for name in dict(top.listed.parameters).keys() & dict(base.listed.parameters).keys():
            raise InputError(f"Both lists have the parameter `{name}`. Rename it in one.")
        rules = top.listed.rules + base.listed.rules
        whole_number("The number of rules in both lists", len(rules), 0, MAX_RULES)
        listed = RuleList(rules, top.listed.parameters + base.listed.parameters)
        settings = top.changed_settings() | base.changed_settings()
        players.append(player := CompiledPolicy(base.name, settings, listed=listed))
        old, new = (settings_suffix(each)[1:] for each in (under, {"base": base.label}))
        # Only a built-in can be named as a base on the command line.
        is_built_in = base.label == player.argument
        player.argument = top.argument.replace(old, new) if is_built_in else ""
        player.label = top.label.replace(old, new)
    return players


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
    """Return whether a list holds rules, and not policies, whose tables have other keys."""
    tables = [item for item in items if isinstance(item, Mapping)]
    keys = {str(key).lower() for table in tables for key in table}
    return bool(tables) and not keys & {"base", "rule", "rules", "parameters"}


def parameter_choices(given: Table) -> list[dict[str, Any]]:
    """Return the parameters once for each combination of their ranges."""
    choices = each_choice({name: value for name, value in given.items() if is_range(value)})
    if len(choices) > MAX_PLAYERS:
        raise InputError(f"The ranges make {len(choices):,} players. Narrow them to {MAX_PLAYERS}.")
    return [{**given, **choice} for choice in choices]


def _with_typed(text: str, given: Table) -> dict[str, Any]:
    """Return the settings that follow a policy's name, together with those given beside it."""
    typed = read_settings(text)
    for key in typed.keys() & given.keys():
        raise InputError(f"`{key}` is both in a policy's name and a parameter. Give it once.")
    return {**typed, **given}


def _from_table(table: Table, given: Table, path: Path | None) -> list[Policy]:
    where = str(path or "the rule list")
    table = lower_keys(table, where)
    settings = [key for known in BUILT_INS.values() for key in known.settings]
    check_known("key", table, dict.fromkeys((*_TABLE_KEYS, *settings)), where)
    if not table.get("rule") and "base" not in table:
        raise InputError(f'{where} has no rule and no base. Add a [[rule]], or: base = "classic"')
    name, declared = table.get("name", path.stem if path else "list"), table.get("parameters", {})
    if not isinstance(name, str) or not is_one_line(name):
        raise InputError(f"`name` in {where} cannot be {shorten(name)}. Give one line of text.")
    if not isinstance(declared, Mapping):
        raise InputError(f"`parameters` in {where} must be a table, such as {{ reach = 2 }}.")
    declared = lower_keys(declared, f"`parameters` in {where}")
    ranges = {key: value for key, value in declared.items() if is_range(value)}
    players: list[Policy] = []
    for values in parameter_choices(ranges | dict(given)):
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
    check_known("parameter", values, known, where)
    settings |= {key: values[key] for key in values.keys() - {"base", *declared}}
    parameters = {key: values.get(key, value) for key, value in declared.items()}
    listed = RuleList.read(table.get("rule", []), parameters, where)
    return CompiledPolicy(base, settings, where=where, listed=listed)
