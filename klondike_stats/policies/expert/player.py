"""`expert` as a built-in: its settings, and the weights that each rule set gets."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from klondike_stats.errors import InputError, unknown
from klondike_stats.game.rules import Rules
from klondike_stats.limits import switch
from klondike_stats.policies.expert.choice import LEAVE_LOW_CARDS, MISTAKES, begin, choose
from klondike_stats.policies.expert.network import FEATURES, LARGEST_WEIGHT, WIDTH
from klondike_stats.policies.expert.records import (
    GOALS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.policy import BuiltIn, Setting

Weights = dict[str, list[list[int]]]


def shipped_set(rules: Rules, goal: str, memory: bool) -> str:
    """The name of the shipped weights that are nearest to these rules."""
    draw = 1 if rules.draw == 1 else 3
    if goal == "score":
        return "draw3-score"
    if rules.passes is not None:
        return f"vegas{draw}"
    if not memory:
        return f"draw{draw}-no-memory"
    return rules.preset if rules.preset in ("double", "jokers") and draw == 3 else f"draw{draw}"


def goal_for(rules: Rules, goal: str) -> str:
    return goal if goal != "auto" else "wins" if rules.passes is None else "dollars"


def new_expert(
    settings: Mapping[str, Any], rules: Rules
) -> tuple[ExpertSettings, ExpertMemory, ExpertScratch]:
    """Features that the settings give no weights keep the shipped ones."""
    goal, memory = goal_for(rules, settings["goal"]), settings.get("memory", True)
    weights = settings["weights"]
    if weights.keys() != FEATURES.keys():
        weights = _shipped(shipped_set(rules, goal, memory)) | weights
    mistakes = sum(settings.get(name, False) << bit for bit, name in enumerate(MISTAKES))
    told = ExpertSettings.new(
        weights=np.concatenate([weights[name] for name in FEATURES]),
        goal=GOALS.index(goal),
        remembers=memory,
        mistakes=mistakes,
        forces_low_cards=not mistakes & LEAVE_LOW_CARDS,
        draws_free_jokers=not could_shuttle_jokers(settings, rules),
    )
    return told, ExpertMemory.new(), ExpertScratch.new()


def could_shuttle_jokers(settings: Mapping[str, Any], rules: Rules) -> bool:
    """Whether it decides on each draw, for so many passes that a joker could move for ever."""
    return bool(rules.jokers) and (not settings.get("memory", True) or (rules.passes or 0) > 4)


@cache
def _shipped(name: str) -> dict[str, Any]:
    text = (files(__package__) / "weights" / f"{name}.toml").read_text(encoding="utf-8")
    return {feature: np.array(rows) for feature, rows in tomllib.loads(text)["weights"].items()}


def _checked_goal(name: str, goal: Any) -> str:
    if goal not in ("auto", *GOALS):
        raise unknown("goal", goal, ("auto", *GOALS), name)
    return str(goal)


def _checked_weights(name: str, weights: Any) -> Weights:
    if not isinstance(weights, dict):
        raise InputError(f"{name} must be a [weights] table in a policy file. `tune` writes one.")
    for feature, rows in weights.items():
        if feature not in FEATURES:
            raise unknown("feature", feature, FEATURES, name)
        if not _is_grid(rows, FEATURES[feature]):
            raise InputError(
                f"`{feature}` of {name} must be {FEATURES[feature]} rows of {WIDTH} whole numbers "
                f"from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}. `tune` writes them."
            )
    return weights


def _is_grid(rows: Any, count: int) -> bool:
    return (
        isinstance(rows, list)
        and len(rows) == count
        and all(isinstance(row, list) and len(row) == WIDTH for row in rows)
        and all(type(each) is int and abs(each) <= LARGEST_WEIGHT for row in rows for each in row)
    )


WEIGHT_SETTINGS = {
    "goal": Setting(
        "auto", "wins, dollars or score; auto is dollars with limited passes", _checked_goal
    ),
    "weights": Setting({}, "weights by feature, in place of the shipped ones", _checked_weights),
}

EXPERT = BuiltIn(
    name="expert",
    summary="A tuned heuristic without search. It remembers the stock.",
    version=1,
    pace=50_000,
    revised=could_shuttle_jokers,
    begin=begin,
    choose=choose,
    new_player=new_expert,
    settings={
        **WEIGHT_SETTINGS,
        "memory": Setting(True, "whether it remembers the order of the stock", switch),
        **{name: Setting(False, f"mistake: {what}", switch) for name, what in MISTAKES.items()},
    },
)
