"""`expert`'s weights as policy files hold them, and the ones that are shipped."""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.errors import InputError, check_known
from klondike_stats.game.rules import Rules
from klondike_stats.policies.expert.network import (
    FEATURES,
    FIRST_ROWS,
    GAIN_FEATURES,
    LARGEST_WEIGHT,
    ROWS,
    WIDTH,
)

Weights = dict[str, list[list[int]]]
Matrix = NDArray[np.int16]

# Files of version 0.2.0 have half the units, and lack these features.
_NARROW_WIDTH = 64
_NARROW_FEATURES = (
    FEATURES.keys()
    - GAIN_FEATURES
    - {
        "passes_left",
        "draw_and_goal",
        "recycle_price",
        "point_table",
        "route",
        "skipped",
        "shift",
        "way_home",
        "host_way_home",
    }
)
_ROWS_OF = {
    feature: slice(first, first + count)
    for (feature, count), first in zip(FEATURES.items(), FIRST_ROWS.tolist(), strict=True)
}


def shipped(rules: Rules) -> Matrix:
    """Return the shipped weights for the cards that these rules are played with."""
    return _shipped("double" if rules.decks == 2 else "jokers" if rules.jokers else "single")


@cache
def _shipped(name: str) -> Matrix:
    text = (files(__package__) / "fitted" / f"{name}.toml").read_text(encoding="utf-8")
    # The rows are in order, and reading them as TOML would add half a second to every command.
    return np.array([*map(json.loads, re.findall(r"\[[-\d,]+\]", text))], np.int16)


def is_narrow(weights: Weights) -> bool:
    """Return whether version 0.2.0 fitted these weights, which then never learned to skip cards."""
    return weights.keys() == _NARROW_FEATURES


def as_matrix(weights: Weights) -> Matrix:
    """Return weights as a matrix. What narrow ones lack is zero, which changes no logit."""
    matrix = np.zeros((ROWS, WIDTH), np.int16)
    for feature, rows in weights.items():
        matrix[_ROWS_OF[feature], : len(rows[0])] = rows
    return matrix


def as_weights(matrix: Matrix, narrow: bool) -> Weights:
    """Return a matrix by feature, or only the part that narrow weights have."""
    return {
        feature: matrix[rows, : _NARROW_WIDTH if narrow else WIDTH].tolist()
        for feature, rows in _ROWS_OF.items()
        if feature in _NARROW_FEATURES or not narrow
    }


def as_toml(weights: Weights) -> str:
    """Return a `[weights]` table, with one row a line."""
    lines = ["[weights]"]
    for feature, rows in weights.items():
        spelled = [f"  {json.dumps(row, separators=(',', ':'))}," for row in rows]
        lines += [f"{feature} = [", *spelled, "]"]
    return "\n".join([*lines, ""])


def checked_weights(name: str, weights: Any) -> Weights:
    if not isinstance(weights, Mapping):
        raise InputError(f"{name} must be a [weights] table in a policy file. `tune` writes one.")
    for key in weights.keys() - FEATURES.keys():
        if not isinstance(weights[key], list):
            raise InputError(f"`{key}` is no feature of {name}. Put settings above [weights].")
    check_known("feature", weights, FEATURES, name)
    narrow = is_narrow(dict(weights))
    width = _NARROW_WIDTH if narrow else WIDTH
    for feature in FEATURES if weights and not narrow else weights:
        if not _is_grid(weights.get(feature), FEATURES[feature], width):
            raise InputError(
                f"`{feature}` of {name} must be {FEATURES[feature]} rows of {width} whole numbers "
                f"from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}. `tune` writes them."
            )
    return dict(weights)


def _is_grid(rows: Any, count: int, width: int) -> bool:
    return (
        isinstance(rows, list)
        and len(rows) == count
        and all(isinstance(row, list) and len(row) == width for row in rows)
        and all(type(each) is int and abs(each) <= LARGEST_WEIGHT for row in rows for each in row)
    )
