"""The registry of compiled policies. A new one needs its file and a place in `BUILT_INS`."""

import hashlib
import json
import os
from collections.abc import Mapping
from typing import Any

from klondike_stats.compiled.declare import Pair
from klondike_stats.engine.loop import Batch, Kernels, Outcomes
from klondike_stats.engine.moves import Moves, move_name
from klondike_stats.engine.state import Cards
from klondike_stats.errors import PolicyError, check_known, warn
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.classic import CLASSIC
from klondike_stats.policies.expert.player import EXPERT
from klondike_stats.policies.greedy import GREEDY
from klondike_stats.policies.lists.cheatsheet import CHEATSHEET
from klondike_stats.policies.lists.compiler import compile_rules
from klondike_stats.policies.lists.overlay import VERSION, OverlayScratch, RuleScratch, overlay
from klondike_stats.policies.lists.rulelist import RuleList
from klondike_stats.policies.policy import NO_BASE, BuiltIn, Player, Policy
from klondike_stats.policies.random import RANDOM
from klondike_stats.policies.search import SEARCH
from klondike_stats.policies.slips_and_retries import VERSION as FALLIBLE_VERSION
from klondike_stats.policies.slips_and_retries import (
    FallibleScratch,
    FallibleSettings,
    with_slips_and_retries,
)

_ALL: list[BuiltIn[Any, Any, Any]] = [RANDOM, GREEDY, CLASSIC, CHEATSHEET, EXPERT, SEARCH]
BUILT_INS = {policy.name: policy for policy in _ALL}
NO_RULES = RuleList()


class CompiledPolicy(Policy):
    """A built-in with its settings, a rule list, or a list on top of a built-in.

    It holds a name, since a pickled kernel would recompile.
    """

    compiled = True

    def __init__(
        self,
        name: str | None,
        settings: Mapping[str, Any],
        label: str = "",
        where: str = "",
        listed: RuleList = NO_RULES,
    ) -> None:
        if name is not None:
            check_known("policy", [name], BUILT_INS, where)
        self.name, self.listed = name, listed
        self.settings = self.base.checked(settings, where or str(name))
        self.argument = policy_argument(self.base.name, self.changed_settings())
        self.label = label or self.argument
        self.pace = self.base.pace
        self.uses_chance = self.base.uses_chance or self.settings["slips"] > 0
        compile_rules(listed)  # which refuses a list that is too large

    @property
    def base(self) -> BuiltIn[Any, Any, Any]:
        return NO_BASE if self.name is None else BUILT_INS[self.name]

    def rule_list(self, rules: Rules) -> RuleList:
        return self.listed.then(self.base.own_list(self.settings, rules))

    def for_goal(self, goal: str, rules: Rules) -> Policy:
        if self.settings.get("goal") != "auto" or goal in ("auto", rules.goal):
            return self
        player = CompiledPolicy(self.name, self.settings | {"goal": goal}, listed=self.listed)
        if self.label != policy_argument(
            self.base.name, self.changed_settings()
        ):  # a file's player
            player.label = _with_setting(self.label, f"goal={goal}")
            player.argument = self.argument and _with_setting(self.argument, f"goal={goal}")
        return player

    def with_short_memory(self, cards: int) -> Policy | None:
        if (memory := self.settings.get("memory")) is None:
            return None
        shorter = cards if memory is True else min(cards, memory)
        return CompiledPolicy(self.name, self.settings | {"memory": shorter}, listed=self.listed)

    def warn_under(self, rules: Rules) -> None:
        if caution := self.base.caution(self.settings, rules):
            warn(f"{self.base.name} {caution}")

    def warm_up(self, rules: Rules) -> None:
        self.play(rules, shuffled(rules, 0, 0, 0), 0, 0)

    def identity(self, rules: Rules) -> dict[str, Any]:
        settings = {
            name: _digest(value) if isinstance(value, dict) else value
            for name, value in self.changed_settings().items()
        }
        version = max([self.base.version, *(self.base.settings[name].version for name in settings)])
        base = {"built_in": self.name, "version": version, "settings": settings}
        if self._is_fallible(rules):
            base["fallible_version"] = FALLIBLE_VERSION
        if rules.retries and "goal" in settings:  # which need not be the goal of its attempts
            base["best_attempt_by"] = rules.best_attempt_by
        extra: dict[str, Any] = dict(self.base.depends_on(self.settings, rules))
        if (listed := self.rule_list(rules)).rules:
            extra |= {"list": listed.digest(), "list_version": VERSION}
        if not self.listed.rules:
            return base | extra
        return extra | {"base": base, "parameters": dict(listed.parameters)}

    def play_into(
        self, rules: Rules, batch: Batch, deals: Cards, outcomes: Outcomes, lines: Moves
    ) -> RuleScratch | None:
        table, (kernels, settings, memory, scratch, notes) = batch.table, self.new_player(rules)
        table.checked = os.environ.get("KLONDIKE_STATS_CHECKED") == "1"
        kernels.play(batch, settings, memory, scratch, deals, outcomes, lines)
        if table.illegal_move:
            raise PolicyError(
                f"Policy {self.label} chose the illegal move {move_name(table.illegal_move)} at "
                f"deal {batch.illegal_in}, move {table.states[0].moves + 1} ({rules})."
            )
        return notes

    def new_player(self, rules: Rules) -> tuple[Kernels, Any, Any, Any, RuleScratch | None]:
        """Return the kernels, their settings, memory and scratch, and any rule list's scratch."""
        listed = self.rule_list(rules)
        settings, memory, scratch = self.base.new_player(self.settings, rules)
        player = _with_rule_list(listed, Player(self.base.kernels, settings, scratch))
        if self.base.searcher:
            player = _with_rule_list(listed, self.base.searcher(self.settings, rules, player))
        kernels, settings, scratch = player
        own = scratch
        if self._is_fallible(rules):
            goal = rules.best_attempt_by
            options = FallibleSettings.new(slips=self.settings["slips"], retries=rules.retries)
            options.card_worth, options.point_worth = goal == "dollars", goal == "score"
            kernels, settings = with_slips_and_retries(kernels), Pair.of(options, settings)
            own = (scratch := Pair.of(FallibleScratch, scratch)).second
        return kernels, settings, memory, scratch, own.first if listed.rules else None

    def _is_fallible(self, rules: Rules) -> bool:
        return bool(rules.retries or self.settings["slips"])

    def changed_settings(self) -> dict[str, Any]:
        """Return the settings that differ from the defaults, so a new setting keeps old run ids."""
        usual = {name: setting.default for name, setting in self.base.settings.items()}
        return {
            name: value
            for name, value in self.settings.items()
            if value != usual[name] or type(value) is not type(usual[name])  # 1 equals True
        }


def _with_rule_list(listed: RuleList, player: Player) -> Player:
    """Return a player with a rule list laid over it, or as it is if the list is empty."""
    if not listed.rules:
        return player
    settings = Pair.of(compile_rules(listed), player.settings)
    return Player(overlay(player.kernels), settings, Pair.of(OverlayScratch, player.scratch))


def _with_setting(name: str, setting: str) -> str:
    return f"{name}{',' if '=' in name else ':'}{setting}"


def policy_argument(name: str, settings: Mapping[str, Any]) -> str:
    """Return a built-in's name and settings as they are written after `--policy`."""
    return name + settings_suffix(settings)


def settings_suffix(values: Mapping[str, Any]) -> str:
    """Return parameters as they follow a policy's name: `:key=value,...`, or nothing."""
    pairs = [
        f"{key}={value if isinstance(value, str) else format_setting(value)}"
        for key, value in values.items()
    ]
    return f":{','.join(pairs)}" if pairs else ""


def format_setting(value: Any) -> str:
    """Return a setting's value as it is written after `name:key=`."""
    if isinstance(value, dict):
        return _digest(value) if value else "shipped"
    return "+".join(map(str, value)) if isinstance(value, list) else str(value).lower()


def _digest(table: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(table, sort_keys=True).encode()).hexdigest()[:16]
