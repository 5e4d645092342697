"""How often each rule of a list decided a move."""

from typing import Any

import numpy as np

from klondike_stats.errors import warn
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.runs.games import GamesJob

_SAMPLE, _LARGEST_SAMPLE = 10_000, 1_000_000
_SECONDS = 5  # roughly, at the policy's pace


def rule_use(job: GamesJob, deals: int) -> list[dict[str, Any]]:
    """Counted on the first deals, and on more for as long as a user's rule has decided nothing."""
    policy = job.policy
    if not isinstance(policy, CompiledPolicy) or not (rules := policy.rule_list(job.rules).rules):
        return []
    block, own = max(1, min(_SAMPLE, int(policy.pace))), len(policy.listed.rules)
    most, done = min(deals, _LARGEST_SAMPLE, int(_SECONDS * policy.pace)), 0
    counts = np.zeros(len(rules), np.int64)
    while done < most and not (done and counts[:own].all()):
        cards = shuffled(job.rules, job.seed, done, min(done + block, most))
        if (notes := policy.play(job.rules, cards, done, job.policy_seed).notes) is not None:
            counts += np.asarray(notes.decided)[: len(rules)]
        done += len(cards)
    for index in np.flatnonzero(counts[:own] == 0).tolist():
        warn(
            f"Rule {index + 1} of {job.name} ({rules[index]}) never decided a move in {done:,} "
            f"deals of {job.rules}. An earlier rule always comes first, or no move that would be "
            "played matches it."
        )
    return [
        {"rule": index + 1, "says": str(rule), "decided": int(counts[index]), "deals": done}
        for index, rule in enumerate(rules)
    ]
