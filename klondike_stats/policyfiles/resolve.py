"""From what a user calls a policy to the policy."""

import os
from collections.abc import Iterable
from pathlib import Path

from klondike_stats.errors import InputError, is_one_line, shorten, unknown
from klondike_stats.game.rules import read_number
from klondike_stats.policies.builtin import BUILT_INS, CompiledPolicy
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.function import LivePolicy, PolicyFunction
from klondike_stats.policyfiles.sourcefile import FilePolicy
from klondike_stats.textfiles import PathLike, read_toml

PolicyLike = Policy | PolicyFunction | PathLike


def resolve_policies(policies: PolicyLike | Iterable[PolicyLike]) -> list[Policy]:
    """One policy or several, as a list."""
    if isinstance(policies, str) or not isinstance(policies, Iterable):
        return [resolve_policy(policies)]
    if resolved := [resolve_policy(policy) for policy in policies]:
        return resolved
    raise InputError("No policy was given. Name at least one, such as `classic`.")


def resolve_policy(policy: PolicyLike, folder: Path = Path()) -> Policy:
    """A function, `name`, `name:key=value,...`, `file.toml` or `file.py:function`."""
    if isinstance(policy, Policy):
        return policy
    if callable(policy):
        return LivePolicy(policy)
    if not isinstance(policy, str | os.PathLike):
        raise unknown("policy", policy, BUILT_INS)
    text = os.fspath(policy).strip()
    file, _, function = text.rpartition(":")
    if text.lower().endswith(".toml"):
        return _from_toml(folder / _at_home(text))
    if text.lower().endswith(".py"):
        raise InputError(f"Say which function of {text} plays: write {text}:FUNCTION.")
    if file.lower().endswith(".py"):
        return FilePolicy(folder / _at_home(file), function)
    name, _, settings = text.partition(":")
    if name not in BUILT_INS:
        raise unknown("policy", name, BUILT_INS)
    return CompiledPolicy(name, read_settings(settings))


def _at_home(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111  # that of `Path` raises for an unknown user


def read_settings(text: str) -> dict[str, object]:
    settings: dict[str, object] = {}
    for pair in filter(None, text.split(",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in settings:
            raise InputError(
                f"Cannot read the setting {shorten(pair)}. Give each once, as key=value."
            )
        settings[key] = {"true": True, "false": False}.get(value.lower(), read_number(value))
    return settings


def _from_toml(path: Path) -> Policy:
    settings = read_toml(path)
    every_key = ["base", "name", *(key for known in BUILT_INS.values() for key in known.settings)]
    for key in settings.keys() - every_key:
        raise unknown("key", key, every_key, str(path))
    if "base" not in settings:
        raise InputError(f'{path} does not say which policy it changes. Add: base = "classic"')
    base, name = settings.pop("base"), settings.pop("name", path.stem)
    if not isinstance(name, str) or not is_one_line(name):
        raise InputError(f"`name` in {path} cannot be {shorten(name)}. Give one line of text.")
    policy = CompiledPolicy(base, settings, label=name, where=str(path))
    policy.argument = str(path)
    return policy
