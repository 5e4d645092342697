"""When to stop reshuffling: once the figures are precise, and more could not change the verdict.

The sample grows from look to look. Each look has its own share of the chance of a false finding,
so all of them together keep to the level that was asked for.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from klondike_stats.advice.rollouts import Endings, RollOuts, Values, figures, lead_of
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Goal, Rules
from klondike_stats.stats.intervals import Estimate

_EARLY_LOOKS = (500, 1000, 2500, 5000)  # reshuffles, in whole batches
_EARLY_SHARE = 1 / 40  # of the level, for each


class Look(NamedTuple):
    reshuffles: int
    confidence: float  # of its tests

    def rules_out(self, lead: float, rivals: Iterable[Values], of: Values, goal: Goal) -> bool:
        """Return whether no rival can be ahead of these results by so much."""
        return all(lead_of(each, of, goal, self.confidence).bounds[1] < lead for each in rivals)


def looks_up_to(most: int, confidence: float, may_stop: bool) -> list[Look]:
    """Return the looks at a sample of this size, of which the last is at all of it."""
    risk = 1 - confidence
    sizes = [size for size in _EARLY_LOOKS if may_stop and size < most]
    early = [Look(size, 1 - risk * _EARLY_SHARE) for size in sizes]
    return [*early, Look(most, confidence + risk * _EARLY_SHARE * len(early))]


def games_at(
    looks: Iterable[Look],
    roll_outs: RollOuts,
    position: Position,
    moves: Sequence[Move],
    bar: Any = None,
) -> Iterator[tuple[Look, Endings]]:
    """Yield each look with the games so far, which are played only when they are asked for."""
    parts, done = [], 0
    for look in looks:
        parts.append(roll_outs.games(position, moves, range(done, done := look.reshuffles), bar))
        yield look, np.concatenate(parts, axis=1)


def least_mistake(rules: Rules, goal: Goal) -> float:
    """Return the least loss that is a mistake. A move that loses the game may cost less."""
    least = {"wins": 0.02, "dollars": rules.card_price / 5, "score": rules.foundation_points or 1}
    return least[goal.name]


def is_precise(games: Endings, rules: Rules, goal: Goal, confidence: float) -> bool:
    """Return whether a move's figure has a margin of error that is no larger than a mistake."""
    low, high = Estimate.of(figures(games, rules, goal, confidence), goal.measure).bounds
    return (high - low) / 2 <= least_mistake(rules, goal)
