"""How often does the interval of the bankroll needed hold the true one?

    python experiments/bankroll_coverage.py [SAMPLES] [DEALS]

The truth is the distribution of cards in the main report's games of `expert`, and each sample is
drawn from it.
"""

import sys
from pathlib import Path

import numpy as np

import klondike_stats as ks
from klondike_stats.stats.intervals import wilson
from klondike_stats.stats.vegas import bankroll_needed

RISK = 0.05


def misses(rules: str, games: int, samples: int, deals: int) -> tuple[int, int]:
    """Return how many of the 95% intervals lie above the true bankroll, and how many below it."""

    def needed(counts: np.ndarray) -> tuple[float, float | None, float | None]:
        return bankroll_needed(counts, ks.Rules.parse(rules), games, RISK, 0.95)

    table = ks.tables(Path(__file__).parent.parent / "reports/overview")["cards"]
    counts = table.filter(rules=rules, policy="expert")["games"].to_numpy()
    truth, random = needed(counts)[0], np.random.RandomState(1)
    ends = np.array(
        [needed(random.multinomial(deals, counts / counts.sum()))[1:] for _ in range(samples)]
    )
    return int((ends[:, 0] > truth).sum()), int((ends[:, 1] < truth).sum())


def main(samples: int = 400, deals: int = 2000) -> None:
    for rules in ("vegas3", "vegas1"):
        for games in (10, 100, 1000):
            above, below = misses(rules, games, samples, deals)
            held, low, high = wilson(samples - above - below, samples)
            print(
                f"{rules}, {games} games: held in {held:.1%} ({low:.1%} to {high:.1%}) of "
                f"{samples}; {above} lay above it and {below} below",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
