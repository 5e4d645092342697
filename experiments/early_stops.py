"""Does `odds` advise as well when it may stop early as it does on all 10,000 reshuffles?

    python experiments/early_stops.py [POSITIONS]

Each position is one at which `expert` has a choice, picked by chance from a game of its own. Where
the two pieces of advice differ, both moves are measured on 40,000 other reshuffles.
"""

import random
import sys
from collections.abc import Iterator
from itertools import count, islice

import klondike_stats as ks
from klondike_stats.game.position import positions_along

QUIET = {"solves": 0, "progress": False}


def positions() -> Iterator[ks.Position]:
    rng = random.Random(0)
    for deal in count():
        line = ks.replay("draw3", "expert", deal=deal)["line"][0].to_list()
        game = positions_along(ks.Position.start("draw3", deal), line)
        if choices := [each for each in game if len(each.moves) > 1]:
            yield rng.choice(choices)


def gain_of_stopping(position: ks.Position) -> tuple[float, bool, int]:
    """Return what the early advice adds to the win rate, whether it differs, and its reshuffles."""
    early, full = (ks.odds(position=position, reshuffles=n, **QUIET) for n in (None, 10_000))
    ours, theirs = early["move"][0], full["move"][0]
    if ours == theirs or not full["advice"][0]:
        return 0.0, False, early["reshuffles"][0]
    table = ks.odds(position=position, reshuffles=40_000, policy_seed=1, **QUIET)
    rates = dict(table.select("move", "win_rate").rows())
    return rates[ours] - rates[theirs], True, early["reshuffles"][0]


def main(most: str = "100") -> None:
    results = []
    for position in islice(positions(), int(most)):
        results.append(gain_of_stopping(position))
        gains, differs, reshuffles = zip(*results, strict=True)
        gain = sum(gains) / len(gains)
        print(
            f"{len(gains)} positions: other advice in {sum(differs)}, which adds {gain:+.3%} a "
            f"position; {sum(reshuffles) / len(gains):,.0f} reshuffles on average",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
