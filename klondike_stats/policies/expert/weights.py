"""`expert`'s weights as policy files hold them, and the shipped set that each rule set gets."""

import json
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.errors import InputError, check_known
from klondike_stats.game.rules import POINTS, Rules
from klondike_stats.policies.expert.network import FEATURES, FIRST_ROWS, LARGEST_WEIGHT, ROWS, WIDTH

Weights = dict[str, list[list[int]]]
Matrix = NDArray[np.int16]

_RULES_THAT_MATTER = (
    "draw",
    "passes",
    "spaces",
    "runs",
)  # the presets' sets know both sights and take-backs
_AS_GOOD_AS_UNLIMITED = 30  # passes
_ROWS_OF = {
    feature: slice(first, first + count)
    for (feature, count), first in zip(FEATURES.items(), FIRST_ROWS.tolist(), strict=True)
}


def shipped_set(rules: Rules, goal: str) -> tuple[str, bool]:
    """Return the name of these rules' shipped weights, and whether they were fitted for them."""
    if (rules.passes or 0) >= _AS_GOOD_AS_UNLIMITED:
        rules = Rules.parse(rules, passes=None)
    usual = Rules(Rules.parse(rules, scoring="vegas" if goal == "dollars" else "standard").preset)
    on_preset = all(getattr(rules, name) == getattr(usual, name) for name in _RULES_THAT_MATTER)
    if goal == "score":
        usual_points = POINTS.items() <= vars(rules).items()
        return "draw3-score", on_preset and usual_points and usual.preset == "draw3"
    if on_preset and goal == usual.goal:
        return usual.preset, True
    return "general", rules.draw <= 5 and rules.decks == 1 and not rules.jokers


@cache
def shipped(name: str) -> Matrix:
    text = (files(__package__) / "fitted" / f"{name}.toml").read_text(encoding="utf-8")
    return as_matrix(tomllib.loads(text)["weights"])


def is_complete(weights: Weights) -> bool:
    """Return whether weights cover every feature, and so are no mere changes to a shipped set."""
    return weights.keys() == FEATURES.keys()


def as_matrix(weights: Weights, others: Matrix | None = None) -> Matrix:
    """Return weights as a matrix. A missing feature keeps its rows of `others`, or gets zeros."""
    matrix = np.zeros((ROWS, WIDTH), np.int16) if others is None else others.copy()
    for feature, rows in weights.items():
        matrix[_ROWS_OF[feature]] = rows
    return matrix


def as_toml(matrix: Matrix) -> str:
    """Return a matrix as a `[weights]` table, with one row a line."""
    lines = ["[weights]"]
    for feature, rows in _ROWS_OF.items():
        spelled = [f"  {json.dumps(row, separators=(',', ':'))}," for row in matrix[rows].tolist()]
        lines += [f"{feature} = [", *spelled, "]"]
    return "\n".join([*lines, ""])


def checked_weights(name: str, weights: Any) -> Weights:
    if not isinstance(weights, Mapping):
        raise InputError(f"{name} must be a [weights] table in a policy file. `tune` writes one.")
    for feature, rows in weights.items():
        check_known("feature", [feature], FEATURES, name)
        if not _is_grid(rows, FEATURES[feature]):
            raise InputError(
                f"`{feature}` of {name} must be {FEATURES[feature]} rows of {WIDTH} whole numbers "
                f"from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}. `tune` writes them."
            )
    return dict(weights)


def _is_grid(rows: Any, count: int) -> bool:
    return (
        isinstance(rows, list)
        and len(rows) == count
        and all(isinstance(row, list) and len(row) == WIDTH for row in rows)
        and all(type(each) is int and abs(each) <= LARGEST_WEIGHT for row in rows for each in row)
    )
