"""How often does `odds` take `best` from any of several moves that are in truth equally good?

In each reshuffle a move ends as the others do, or else as a fresh game of `expert` does. So the
moves differ by luck alone, with outcomes as skewed as the real ones.
"""

from itertools import product

import numpy as np

import klondike_stats as ks
from klondike_stats.game.rules import goal_of
from klondike_stats.stats.intervals import Estimate, wilson
from klondike_stats.stats.paired import clearly_below


def demoted(rules: str, moves: int, reshuffles: int, positions: int) -> Estimate:
    games = ks.simulate(rules, "expert", 2000, out=None, jobs=1, progress=False)
    outcomes, rng = games[goal_of(rules).column].to_numpy() * 1.0, np.random.default_rng(0)
    hits = 0
    for _ in range(positions):
        shared, *own = rng.choice(outcomes, (1 + moves, reshuffles))
        values = np.where(rng.random((moves, reshuffles)) < 0.3, own, shared)
        hits += any(clearly_below(values[values.sum(axis=1).argmax()], values, 0.95))
    return wilson(hits, positions)


if __name__ == "__main__":
    for rules, moves, reshuffles in product(("draw3", "vegas3"), (2, 3, 5, 8), (200, 10_000)):
        rate, low, high = demoted(rules, moves, reshuffles, 4000)
        print(
            f"{rules}, {moves} moves, {reshuffles} reshuffles: {rate:.1%} ({low:.1%} to {high:.1%})"
        )
