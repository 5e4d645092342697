"""Moves as integers, their names, and which of them the rules allow.

A move packs the deepest card moved, its source, its target and how many cards go.
"""

from functools import cache

from klondike_stats.compiled import hot_kernel
from klondike_stats.engine.cards import NAMES

# Places. The columns are 0 to 8.
WASTE = 9
FOUNDATION = 10
STOCK = 11

NO_MOVE = 0  # from a policy, this resigns
DRAW = STOCK << 6 | WASTE << 10
RECYCLE = WASTE << 6 | STOCK << 10


@hot_kernel
def move_of(card: int, source: int, target: int, count: int) -> int:
    return card | source << 6 | target << 10 | count << 14


@hot_kernel
def onto(move: int, target: int) -> int:
    """Return the same move with another target."""
    return move & ~(15 << 10) | target << 10


@hot_kernel
def card_of(move: int) -> int:
    return move & 63


@hot_kernel
def source_of(move: int) -> int:
    return move >> 6 & 15


@hot_kernel
def target_of(move: int) -> int:
    return move >> 10 & 15


@hot_kernel
def count_of(move: int) -> int:
    return move >> 14


def place_name(place: int) -> str:
    return {WASTE: "W", FOUNDATION: "F"}.get(place) or str(place + 1)


@cache
def move_name(move: int) -> str:
    """Return a move's name: `draw`, `recycle` or `CARD:FROM>TO`."""
    if move in (DRAW, RECYCLE):
        return "draw" if move == DRAW else "recycle"
    return f"{NAMES[card_of(move)]}:{place_name(source_of(move))}>{place_name(target_of(move))}"
