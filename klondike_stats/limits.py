"""Defaults, the largest values that are accepted, and the checks that refuse the rest."""

import math
from numbers import Integral, Real

from klondike_stats.errors import InputError, shorten

DEFAULT_DEALS = 100_000
DEFAULT_BUDGET = 5_000_000  # solver nodes: about a second
FACT_BUDGET = 1_000_000  # the same for the fact `winnable`, which is asked of many deals
DEFAULT_OUT = "klondike-results"

MAX_DEALS = 4_000_000_000  # polars counts rows in 32 bits
MAX_DEALS_IN_MEMORY = 100_000_000
MAX_DEAL_NUMBER = 2**63 - 2
MAX_SEED = 2**63 - 1
MAX_EXPORT = 1_000_000
MAX_JOBS = 1024
MAX_CHUNK = 1_000_000
MAX_BUDGET = 2_000_000_000
MAX_ROLL_OUTS = 1_000_000
MAX_FORESIGHT = 1_000
MAX_MOVE_CAP = 100_000
MAX_RETRIES = 1000
MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 16


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, or an error that gives the allowed range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} cannot be {shorten(value)}. Give a whole number from {low:,} to {high:,}."
        )
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    """`value` as a float, or an error that gives the allowed range."""
    if not isinstance(value, bool) and isinstance(value, Real):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if low <= number <= high:
            return number + 0.0  # adding zero turns -0.0 into 0.0
    raise InputError(f"{name} cannot be {shorten(value)}. Give a number from {low:,} to {high:,}.")


def switch(name: str, value: object) -> bool:
    """`value` if it is a bool; a string such as "no" would otherwise count as true."""
    if not isinstance(value, bool):
        raise InputError(f"{name} cannot be {shorten(value)}. Give true or false.")
    return value


def confidence_level(value: object) -> float:
    """An interval's level as a fraction."""
    return real_number("confidence", value, 0.5, 0.999999)
