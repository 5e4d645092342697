"""`expert`'s network: its layout, and the vector kernels that turn features into a logit."""

from itertools import accumulate
from typing import TypeAlias

import numpy as np

Values: TypeAlias = tuple[int, ...]

KINDS = 10  # of plan

# Names and numbers of values, in the order of the tuples in features.py and outlook.py.
_PROSPECTS = {
    "column_moves": 18,
    "runs_freed_by_stock": 18,
    "stock_cards_up": 27,
    "stock_cards_fitting": 27,
    "stock_hosts": 24,
    "stock_cards_soon": 16,
}
_POSITION = {
    "face_down": 22,
    "talon_size": 13,
    "stock_size": 13,
    "passes": 24,
    "cards_home": 11,
    "empty_columns": 12,
} | {f"{name}_before": values for name, values in _PROSPECTS.items()}
_PLAN = {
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

_SETTING = {
    "draw_and_memory": 15,
    "passes_and_goal": 15,
    "house_rules": 16,
    "buried_columns": 49,
    "lowest_foundation": 24,
}
_OUTLOOK = {
    "twins_of_both": 73,
    "run_served": 29,
    "suit_to_follow": 11,
    "lead_over_lowest": 24,
    "hidden_playable": 24,
    "hidden_playable_soon": 18,
    "shifted_playable": 27,
    "shifted_hosts": 27,
    "stranded": 24,
    "runs_stranded": 20,
    "passed_cards": 27,
    "hosts_this_pass": 9,
    "deepest_freed": 25,
}
POSITION_FEATURES = _POSITION | _SETTING
PLAN_FEATURES = _PLAN | _OUTLOOK

WIDTH = 64
UNIT = 256  # the logit that makes a plan e times as likely in a practice game
LARGEST_WEIGHT = 1000
FEATURES = POSITION_FEATURES | PLAN_FEATURES
ROWS = sum(FEATURES.values())
FIRST_ROWS = np.array([0, *accumulate(FEATURES.values())][:-1])
