"""What a run is: its rules, its seeds and its player. All of it is settled before any play."""

import hashlib
import json
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_SEED, whole_number
from klondike_stats.policies.builtin import BUILT_INS, policy_argument
from klondike_stats.policies.policy import NO_BASE, Policy
from klondike_stats.solver.solver import version_for

FOR_FACTS = {"for": "facts"}  # in the spec of a run that solves only the deals that questions need
_WITH_SETTINGS = re.compile(r"(.+):(\w+=[^,\s]*(?:,\w+=[^,\s]*)*)")


@dataclass(frozen=True)
class Player:
    """Who plays, in the parts that `--policy NAME:KEY=VALUE` has."""

    name: str
    settings: Mapping[str, str] = field(default_factory=dict)
    mark: str = ""  # tells it from a namesake, such as " --seed 1"

    @classmethod
    def from_argument(cls, text: str) -> Self:
        """Return the player that this stands for after `--policy`, and in a table of games."""
        if not (found := _WITH_SETTINGS.fullmatch(text)):
            return cls(text)
        return cls(found[1], dict(pair.split("=", 1) for pair in found[2].split(",")))

    @property
    def label(self) -> str:
        """Its entry in a table's column `policy`."""
        return policy_argument(self.name, self.settings) + self.mark

    @property
    def is_ours(self) -> bool:
        """Whether it is a built-in or the solver. A user's player never has such a name."""
        return self.name in (*BUILT_INS, "solver")

    def without(self, parameters: Container[str]) -> Self:
        """Return its family: the player less the parameters that vary."""
        rest = {name: value for name, value in self.settings.items() if name not in parameters}
        return replace(self, settings=rest)


@dataclass(frozen=True)
class RunSpec:
    """All that decides a run's rows. Workers, chunk sizes and the deal count do not."""

    rules: Rules
    fields: Mapping[str, Any]  # as the manifest stores them

    @classmethod
    def of_games(cls, rules: Rules, policy: Policy, seed: int, policy_seed: int) -> Self:
        fields = {
            "rules": rules.label,
            "policy": policy.label,
            "behaviour": policy.identity(rules),
            "seed": whole_number("seed", seed, 0, MAX_SEED),
            "policy_seed": whole_number("policy_seed", policy_seed, 0, MAX_SEED),
        }
        return cls(rules, fields)

    @cached_property
    def id(self) -> str:
        """A hash of the fields. Its first letter keeps readers from taking it for a number."""
        digest = hashlib.sha256(json.dumps(self.fields, sort_keys=True).encode())
        return "r" + digest.hexdigest()[:15]

    @property
    def seed(self) -> Any:
        """A number, or None if the deals were given."""
        return self.fields["seed"]

    @property
    def policy_seed(self) -> int:
        return int(self.fields.get("policy_seed", 0))

    @property
    def goal(self) -> str:
        """What the solver searches for, or else what the rules are played for."""
        return str(self.fields.get("goal", self.rules.goal))

    @property
    def is_solver(self) -> bool:
        return "solver" in self.fields

    @property
    def behaviour(self) -> Mapping[str, Any]:
        """All that decides how its player plays."""
        if self.is_solver:
            return {name: self.fields[name] for name in ("solver", "without")}
        return dict(self.fields["behaviour"])

    @cached_property
    def player(self) -> Player:
        """A user's player is marked `custom` if it could be taken for a built-in."""
        if self.is_solver:
            return Player("solver")
        label, built_in = self.fields["policy"], self.behaviour.get("built_in")
        if built_in and label == policy_argument(built_in, self.behaviour["settings"]):
            return Player.from_argument(label)
        looks_ours = Player(re.split("[: ]", label.strip().lower())[0]).is_ours
        if looks_ours and re.fullmatch(r"\S+|\w+ (--|\[|\().*", label.strip()):
            label = f"custom {label}"
        return Player.from_argument(label)

    @property
    def is_function(self) -> bool:
        """Whether a user's Python function plays."""
        return "function" in self.behaviour

    @property
    def take(self) -> int:
        """A number that is higher for each later time that a function was played afresh."""
        return int(self.behaviour.get("take", 0))

    @cached_property
    def lineage(self) -> str:
        """A key that is equal for runs that the same command makes, such as a function's takes."""
        fields = {**self.fields, "rules": self.rules.label}
        if self.is_function:
            fields["behaviour"] = self.behaviour.get("source")
        return json.dumps(fields, sort_keys=True)

    @cached_property
    def parameters(self) -> dict[str, float]:
        """The player's settings and parameters that are numbers, those at their defaults too."""
        numbers = {name: v for name, v in self._settings.items() if type(v) in (int, float)}
        numbers.pop("without", None)  # which names a rule of the cheat sheet, and counts nothing
        return numbers

    def apart_from(self, *names: str) -> str:
        """Return a key that is equal for runs that differ only in these settings or parameters."""
        rules = Rules.parse(self.rules, **{n: vars(Rules())[n] for n in names if n in SETTINGS})
        if "policy" in names:
            return repr((rules, self.seed))
        # The rest of a behaviour follows from the rules or the settings, as a network does.
        code = [self.behaviour.get(key) for key in ("function", "source", "take", "without")]
        own_list = self.behaviour.get("list") if "base" in self.behaviour else None
        version = self._bot.get("version")
        if self.is_solver:  # whose version depends on the rules
            version = version_for(self.rules) - self.fields["solver"]
        settings = {name: value for name, value in self._settings.items() if name not in names}
        player = (
            self.player.name,
            self._bot.get("built_in"),
            code,
            own_list,
            sorted(settings.items()),
        )
        goal = self.fields.get("goal")
        return repr((rules, self.seed, self.policy_seed, player, version, goal))

    @property
    def _bot(self) -> Mapping[str, Any]:
        """The behaviour of the built-in that plays, or that is under a rule list."""
        return dict(self.behaviour.get("base", self.behaviour))

    @cached_property
    def _settings(self) -> dict[str, Any]:
        bot = self._bot
        known = BUILT_INS.get(bot["built_in"], NO_BASE).settings if "built_in" in bot else {}
        defaults = {name: setting.default for name, setting in known.items()}
        return {**defaults, **bot.get("settings", {}), **self.behaviour.get("parameters", {})}


def latest_take(spec: RunSpec, stored: Iterable[RunSpec]) -> list[RunSpec]:
    """Return the runs of its lineage that were begun last: one, unless functions shared a name."""
    runs = [each for each in stored if each.lineage == spec.lineage]
    latest = max((each.take for each in runs), default=0)
    return [each for each in runs if each.take == latest]
