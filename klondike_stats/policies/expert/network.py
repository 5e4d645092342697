"""The shape of `expert`'s network: its features, and a row of weights for each of their values."""

from itertools import accumulate
from typing import TypeAlias

import numpy as np

Values: TypeAlias = tuple[int, ...]

KINDS = 10  # of plan

# Names and numbers of values, in the order of the tuples in features.py.
_PROSPECTS = {
    "column_moves": 18,
    "runs_freed_by_stock": 18,
    "stock_cards_up": 27,
    "stock_cards_fitting": 27,
    "stock_hosts": 24,
    "stock_cards_soon": 16,
}
POSITION_FEATURES = {
    "face_down": 22,
    "talon_size": 13,
    "stock_size": 13,
    "passes": 24,
    "cards_home": 11,
    "empty_columns": 12,
} | {f"{name}_before": values for name, values in _PROSPECTS.items()}
PLAN_FEATURES = {
    "kind": KINDS * 3,
    "rank": 3 * 15,
    "depth": 3 * 7,
    "steps_from_home": 6 * 5,
    "twin": 3 * 8,
    "next_in_suit": 3 * 8,
    "first_guest": 3 * 8,
    "second_guest": 3 * 8,
    "talon_place": 37,
    "playable_around": 10,
    "waste_top": 9,
    "waste_second": 9,
} | {f"{name}_after": values for name, values in _PROSPECTS.items()}

WIDTH = 32
UNIT = 256  # the logit that makes a plan e times as likely in a practice game
LARGEST_WEIGHT = 1000  # a row for each of the 30 features still fits 16 bits
FEATURES = POSITION_FEATURES | PLAN_FEATURES
ROWS = sum(FEATURES.values())
FIRST_ROWS = np.array([0, *accumulate(FEATURES.values())][:-1])
