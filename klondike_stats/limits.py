"""Defaults, the largest values that are accepted, and the checks that refuse the rest."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

from klondike_stats.errors import InputError, check_known, shorten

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
MAX_RECORD = 100_000  # games in a person's record
MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 16


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, or raise an error that gives the allowed range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} cannot be {shorten(value)}. Give a whole number from {low:,} to {high:,}."
        )
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    """Return `value` as a float, or raise an error that gives the allowed range."""
    if not isinstance(value, bool) and isinstance(value, Real):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if low <= number <= high:
            return number + 0.0  # adding zero turns -0.0 into 0.0
    raise InputError(f"{name} cannot be {shorten(value)}. Give a number from {low:,} to {high:,}.")


def switch(name: str, value: object) -> bool:
    """Return `value` if it is a bool. A string such as "no" would otherwise count as true."""
    if not isinstance(value, bool):
        raise InputError(f"{name} cannot be {shorten(value)}. Give true or false.")
    return value


def confidence_level(value: object) -> float:
    """Return an interval's checked level, which is a fraction."""
    return real_number("confidence", value, 0.5, 0.999999)


def typed(kind: type, given: Mapping[str, Any], keys: Collection[str] = ()) -> dict[str, Any]:
    """Return a user's keys and values, checked against the annotations of a class.

    An annotation ends with the remedy for a wrong value. `keys` limits those that may be given.
    """
    import msgspec  # here, since `--help` does not need it

    check_known("key", given, keys or kind.__annotations__)
    values = {}
    for key, value in given.items():
        annotation = kind.__annotations__.get(key, Any)
        try:
            values[key] = msgspec.convert(value, annotation)
        except msgspec.ValidationError as error:
            remedy = getattr(annotation, "__metadata__", [f"{error}."])[-1]
            raise InputError(f"`{key}` cannot be {shorten(value)}. {remedy}") from None
    return values


def as_list(given: Any) -> list[Any]:
    """Return an argument's values. A single one need not be in brackets."""
    return (
        list(given) if isinstance(given, list | tuple) else [] if given in ("", None) else [given]
    )
