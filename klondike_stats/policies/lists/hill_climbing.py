"""Improving a rule list by hill climbing: its order, its parameters, and which rules it keeps.

Every candidate meets the same deals as the list in hand, a few at first, and drops out once it is
behind. A change is kept only for a clear gain, and a rule is dropped if that loses nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from klondike_stats.policies.lists.conditions import LARGEST
from klondike_stats.policies.lists.rulelist import RuleList

Results = NDArray[np.float32]
Play = Callable[[RuleList, int, int], Results]  # what each deal from a start to a stop is worth

_CLEAR_LEAD = 2.0  # the standard errors by which a change must lead
_HEATS = ((1 / 32, -0.5), (1 / 8, 0.0), (1 / 2, 1.0))  # a share of the deals, and the lead to go on
_FEWEST_IN_A_HEAT = 2000


class Change(NamedTuple):
    listed: RuleList
    what: str


def hill_climb(listed: RuleList, play: Play, deals: int, has_base: bool) -> Iterator[Change | None]:
    """Try changes to a list. Yield each one that is kept, and None for each that is not.

    Only a list with a base may lose its last rule.
    """
    held = play(listed, 0, deals)
    tried = {listed} if has_base else {listed, replace(listed, rules=())}
    while fresh := [change for change in _neighbours(listed) if change.listed not in tried]:
        for change in fresh:
            tried.add(change.listed)
            simpler = len(change.listed.rules) < len(listed.rules)
            if (results := race(change.listed, held, play, simpler)) is not None:
                listed, held = change.listed, results
                yield change
                break
            yield None


def race(rival: RuleList, held: Results, play: Play, simpler: bool = False) -> Results | None:
    """Return the rival's results on all deals if it beats the results `held`, or else None.

    It must pass a paired test at each heat. A `simpler` rival need only not be behind.
    """
    results = np.empty(0, np.float32)
    heats = [(int(share * len(held)), lead) for share, lead in _HEATS]
    for stop, needed in [
        *(heat for heat in heats if heat[0] >= _FEWEST_IN_A_HEAT),
        (len(held), _CLEAR_LEAD),
    ]:
        results = np.concatenate([results, play(rival, len(results), stop)])
        gains = (results - held[:stop]).astype(float)
        lead = gains.sum() / np.sqrt(gains @ gains) if gains.any() else 0.0
        if lead < min(needed, 0) if simpler else lead <= needed or not gains.any():
            return None
    return results


def _neighbours(listed: RuleList) -> Iterator[Change]:
    """Yield the lists that are one change away: a parameter stepped, a rule dropped or moved."""
    rules, values = listed.rules, dict(listed.parameters)
    for name, value in ((name, values[name]) for name in values if name in listed.words()):
        far = max(2, abs(value) // 2)
        for other in (value + step for step in (1, -1, far, -far) if abs(value + step) <= LARGEST):
            changed = tuple((values | {name: other}).items())
            yield Change(replace(listed, parameters=changed), f"Set {name} to {other}")
    for index, rule in enumerate(rules):
        rest = rules[:index] + rules[index + 1 :]
        yield Change(replace(listed, rules=rest), f"Dropped: {rule}")
        for place in sorted(range(len(rules)), key=lambda place: abs(place - index))[1:]:
            moved = (*rest[:place], rule, *rest[place:])
            yield Change(replace(listed, rules=moved), f"Moved to place {place + 1}: {rule}")
