"""How often `compare` finds a difference between equal players, for one who follows its advice.

Run: python experiments/false_verdicts.py
"""

from collections import Counter

import numpy as np

import klondike_stats as ks
from klondike_stats.game.rules import goal_of
from klondike_stats.questions.differences import EVIDENCE, evidence_of, judged
from klondike_stats.stats.intervals import wilson

MOST_DEALS, TRIALS = 10**9, 4000


def differences(rules, policy, deals):
    """How often each difference comes up between two random streams of one player."""
    column = goal_of(rules).column
    a, b = (
        ks.simulate(rules, policy, deals, seed=1, policy_seed=stream, out=None, progress=False)
        for stream in (0, 1)
    )
    gaps = (a[column].cast(float) - b[column].cast(float)).to_list()
    return Counter(gaps) + Counter(-gap for gap in gaps)  # so that the mean is exactly 0


def obey(row, deals):
    return row["deals_needed"]


def keep_looking(row, deals):
    return deals + deals // 2


def last_verdict(chances, rules, deals, next_count, random):
    """Add deals until a difference is established, or `next_count` gives no more."""
    rules, goal = ks.Rules.parse(rules), goal_of(rules)
    gaps, shares = np.array([*chances]), np.array([*chances.values()]) / sum(chances.values())
    counts = np.zeros(len(gaps), int)
    while deals and deals <= MOST_DEALS:
        counts += random.multinomial(deals - counts.sum(), shares)
        lead = {"goal": goal.name, goal.difference: gaps @ counts / deals}
        evidence = evidence_of(dict(zip(gaps, counts, strict=True)), goal, rules, rules)
        (row,) = judged([lead | {EVIDENCE: evidence}], 0.95)
        deals = None if row["established"] else next_count(row, deals)
    return row["verdict"]


def false_verdicts(chances, rules, deals, next_count, trials):
    random = np.random.RandomState(0)
    verdicts = [last_verdict(chances, rules, deals, next_count, random) for _ in range(trials)]
    return wilson(verdicts.count("better") + verdicts.count("worse"), trials)


if __name__ == "__main__":
    for rules in ("draw1", "draw3", "vegas3"):
        chances = differences(rules, "random", 100_000)
        for deals, habit in ((1000, obey), (100_000, obey), (100, keep_looking)):
            rate, low, high = false_verdicts(chances, rules, deals, habit, TRIALS)
            print(
                f"{rules}, from {deals:,}, {habit.__name__}: {rate:.1%} ({low:.1%} to {high:.1%})"
            )
