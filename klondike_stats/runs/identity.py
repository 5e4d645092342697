"""What a run is: its rules, its seeds and who plays. Names are for display, and are never keys."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from klondike_stats.game.rules import Rules
from klondike_stats.policies.builtin import BUILT_INS, policy_argument


@dataclass(frozen=True)
class Player:
    """A behaviour. A user's function is no built-in, whatever it is called."""

    built_in: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # those that are not the defaults


SOLVER = Player("solver")


@dataclass(frozen=True)
class Identity:
    rules: Rules
    player: Player
    seed: int | None

    @classmethod
    def of(cls, rules: Rules, spec: Mapping[str, Any]) -> "Identity":
        if "solver" in spec:
            return cls(rules, SOLVER, spec["seed"])
        behaviour = spec["behaviour"]
        player = Player(behaviour.get("built_in"), behaviour.get("settings", {}))
        return cls(rules, player, spec["seed"])


def run_id(spec: Mapping[str, Any]) -> str:
    """Its first letter keeps readers from taking it for a number."""
    return "r" + hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()[:15]


def is_function(spec: Mapping[str, Any]) -> bool:
    """Whether a user's Python function plays."""
    return "function" in spec.get("behaviour", {})


def lineage(spec: Mapping[str, Any], rules: Rules) -> str:
    """Equal for runs that the same command makes: a function's takes, or relabelled rules."""
    told = {"behaviour": spec["behaviour"].get("source")} if is_function(spec) else {}
    return json.dumps({**spec, "rules": rules.label, **told}, sort_keys=True)


def display_name(spec: Mapping[str, Any]) -> str:
    """The policy's own name, marked if it could be taken for a built-in that it is not."""
    if "solver" in spec:
        return "solver"
    label, behaviour = str(spec["policy"]), spec["behaviour"]
    if re.split("[: ]", label.strip().lower())[0] not in (*BUILT_INS, "solver"):
        return label
    if "built_in" in behaviour and label == policy_argument(
        behaviour["built_in"], behaviour["settings"]
    ):
        return label
    return f"custom {label}" if re.fullmatch(r"\S+|\w+ (--|\[|\().*", label.strip()) else label
