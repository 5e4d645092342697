"""Is `expert` ahead of `classic` in wins and in dollars under every kind of rules?

Each draw and pass limit is tried with and without memory, and with each other setting in turn.
"""

import sys
from itertools import cycle, product

import klondike_stats as ks

OTHERS = ["", "--no-take-backs --sight top", "--spaces any", "--runs whole", "--no-take-backs"]
OTHERS += ["--sight top", "--spaces any --runs whole --no-take-backs"]

if __name__ == "__main__":
    deals = int(sys.argv[1]) if sys.argv[1:] else 20_000
    cases = product(range(1, 6), (1, 2, 3, 5, "unlimited"), ("true", "false"))
    for (draw, passes, memory), flags in zip(cases, cycle(OTHERS), strict=False):
        rules = f"draw3 --draw {draw} --passes {passes} {flags}"
        players = [f"expert:memory={memory}", "classic"]
        (pair,) = ks.compare(rules, players, deals, out=None, progress=False).rows(named=True)
        wins, dollars = pair["win_rate_diff_ci"], pair["vegas_ev_diff_ci"]
        print(
            f"{rules:76} memory {memory:5} wins {wins[0]:+.2%} to {wins[1]:+.2%}, "
            f"dollars {dollars[0]:+.2f} to {dollars[1]:+.2f}, {deals:,} deals"
        )
