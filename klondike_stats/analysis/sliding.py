"""Sliding sums, by which one more game is added to a distribution of totals."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import entry_point

Shares: TypeAlias = NDArray[Any]

_AT_ONCE = 8  # weights, which makes it over twice as quick as `np.correlate`


def window(values: Shares, start: int, length: int) -> Shares:
    """A stretch of an array, with zeros where it has no values."""
    stretch, inside = np.zeros(length), values[max(0, start) : max(0, start + length)]
    stretch[max(0, -start) :][: len(inside)] = inside
    return stretch


def correlated(values: Shares, weights: Shares, start: int, length: int) -> Shares:
    """For each place of that window, the weighted sum of the values from there on."""
    count, sums = len(weights) + -len(weights) % _AT_ONCE, np.zeros(length)
    _add_up(window(values, start, length + count), window(weights, 0, count), sums)
    return sums


@entry_point
def _add_up(values: Shares, weights: Shares, sums: Shares) -> None:
    for first in range(0, len(weights), _AT_ONCE):
        some, ahead = weights[first:], values[first:]
        for place in range(len(sums)):
            total = sums[place]
            for step in range(_AT_ONCE):
                total += some[step] * ahead[place + step]
            sums[place] = total
