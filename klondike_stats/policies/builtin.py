"""The registry of compiled policies. A new one needs its file and a place in `BUILT_INS`."""

import hashlib
import json
import os
from collections.abc import Mapping
from typing import Any

from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Batch, Outcomes
from klondike_stats.engine.moves import move_name
from klondike_stats.engine.shuffle import Cards
from klondike_stats.errors import PolicyError, unknown
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.classic import CLASSIC
from klondike_stats.policies.expert.player import EXPERT
from klondike_stats.policies.greedy import GREEDY
from klondike_stats.policies.policy import BuiltIn, Policy
from klondike_stats.policies.random import RANDOM
from klondike_stats.policies.search import SEARCH

_ALL: list[BuiltIn[Any, Any, Any]] = [RANDOM, GREEDY, CLASSIC, EXPERT, SEARCH]
BUILT_INS = {policy.name: policy for policy in _ALL}


class CompiledPolicy(Policy):
    """A built-in with its settings. It holds a name, since a pickled kernel would recompile."""

    compiled = True

    def __init__(
        self, name: str, settings: Mapping[str, Any], label: str = "", where: str = ""
    ) -> None:
        if not isinstance(name, str) or name not in BUILT_INS:
            raise unknown("policy", name, BUILT_INS, where)
        self.name = name
        self.settings = BUILT_INS[name].checked(settings, where or name)
        self.argument = spelled_out(name, self._changed())
        self.label = label or self.argument
        self.pace, self.uses_chance = BUILT_INS[name].pace, BUILT_INS[name].uses_chance

    def warm_up(self) -> None:
        self.play(Rules(), shuffled(Rules(), 0, 0, 0), 0, 0)

    def identity(self, rules: Rules) -> dict[str, Any]:
        version = BUILT_INS[self.name].version
        settings = {
            name: _digest(value) if isinstance(value, dict) else value
            for name, value in self._changed().items()
        }
        revision = {"revision": 1} if BUILT_INS[self.name].revised(self.settings, rules) else {}
        return {"built_in": self.name, "version": version, "settings": settings} | revision

    def play_into(
        self,
        rules: Rules,
        batch: Batch,
        deals: Cards,
        outcomes: Outcomes,
        lines: Moves,
    ) -> None:
        built_in = BUILT_INS[self.name]
        batch.checked = os.environ.get("KLONDIKE_STATS_CHECKED") == "1"
        built_in.play(batch, *built_in.new_player(self.settings, rules), deals, outcomes, lines)
        if batch.illegal_move:
            raise PolicyError(
                f"Policy {self.label} chose the illegal move {move_name(batch.illegal_move)} at "
                f"deal {batch.illegal_in}, move {batch.states[0].moves + 1} ({rules})."
            )

    def _changed(self) -> dict[str, Any]:
        """The settings that are not the defaults, so that adding a setting keeps old run ids."""
        known = BUILT_INS[self.name].settings
        return {
            name: value for name, value in self.settings.items() if value != known[name].default
        }


def spelled_out(name: str, settings: Mapping[str, Any]) -> str:
    """A built-in with these settings, as it is written after `--policy`."""
    pairs = [f"{key}={spelled(value)}" for key, value in settings.items()]
    return f"{name}:{','.join(pairs)}" if pairs else name


def spelled(value: Any) -> str:
    """A setting's value as it is written after `name:key=`."""
    if isinstance(value, dict):
        return _digest(value) if value else "shipped"
    return "+".join(value) if isinstance(value, list) else str(value).lower()


def _digest(table: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(table, sort_keys=True).encode()).hexdigest()[:16]
