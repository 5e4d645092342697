"""How many decimals a figure gets: in a table, and as a person would say it."""

import math
from collections.abc import Sequence
from fractions import Fraction

from klondike_stats.stats.intervals import Estimate, Row

SCALES = {"rate": 100, "points": 100, "money": 1, "price": 1, "number": 1, "whole": 1}
IN_DOLLARS = ("money", "price")
_MOST_DECIMALS = {"number": 8, "whole": 0}  # for readers; other kinds get two
_ROUGHLY = 0.05  # how far a plain fraction may be off, as a part of the rarer outcome


def supported_decimals(margin: float, kind: str) -> int:
    """Return the decimals that show a margin with one digit, or two if the first is 1 or 2."""
    decimals = min(4, _place_of(margin * SCALES[kind] / 3)) if margin < math.inf else 0
    return 2 if kind in IN_DOLLARS and decimals else 0 if kind == "whole" else decimals


def readers_decimals(estimates: Sequence[Estimate], kind: str) -> int:
    """Return the decimals for figures that are read together, as on a chart.

    The largest gets two digits. Figures that would then all look alike get more, but none gets a
    digit that is mere noise.
    """
    scale = SCALES[kind]
    values = [each.value * scale for each in estimates] or [0]
    wanted = max(_place_of(max(map(abs, values)) / 10), _place_of((max(values) - min(values)) / 3))
    supported = (
        _place_of(each.margin * scale * 2)
        if 0 < each.margin < math.inf
        else exact_decimals(each.value, kind)
        for each in estimates
    )
    return min(wanted, max(supported, default=0), _MOST_DECIMALS.get(kind, 2))


def exact_decimals(value: float, kind: str) -> int:
    scaled = value * SCALES[kind]
    decimals = next((d for d in range(8) if abs(scaled - round(scaled, d)) < 1e-9), 4)
    return 2 if kind in IN_DOLLARS and decimals else decimals


def shown_ends(low: float, high: float, kind: str, decimals: int) -> tuple[float, float]:
    """Return a range's ends, or its middle twice if it is too narrow to show in these decimals."""
    is_narrow = (high - low) * SCALES[kind] < 10**-decimals / 2
    return ((low + high) / 2,) * 2 if is_narrow else (low, high)


def rounded_up(margin: float, kind: str) -> float:
    """Return a margin of error with one digit, or two after a 1, in its written unit."""
    decimals = _place_of((scaled := margin * SCALES[kind]) / 2)
    return float(math.ceil(round(scaled * 10**decimals, 9)) / 10**decimals)


def is_rough(estimate: Estimate, kind: str) -> bool:
    """Return whether a figure would mislead without its interval."""
    size, margin = abs(estimate.value), estimate.margin
    return margin > size / 4 or margin > max(size / 20, 1.5 / SCALES[kind])


def plain_fraction(row: Row, rate: str = "win_rate") -> Fraction | None:
    """Return the plainest fraction near a rate, however the undecided deals fall."""
    ends = row[rate], row.get(f"{rate}_upper") or row[rate]
    if not 0 < ends[0] <= ends[1] < 1:
        return None
    middle = sum(ends) / 2
    one_in = round(float(f"{1 / min(middle, 1 - middle):.2g}"))
    for games in (one_in, 5, 10, 20, 100):
        near = Fraction(round(middle * games), games)
        if all(abs(near - end) <= _ROUGHLY * min(end, 1 - end) for end in ends):
            return near
    return None


def _place_of(number: float) -> int:
    """Return the decimals that it takes to reach a number's first digit."""
    return max(0, -math.floor(math.log10(number))) if number > 0 else 0
