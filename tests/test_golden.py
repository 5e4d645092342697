"""A run's id names its results for good: the same id must always give the same rows.

If a test fails, raise the version of the player or the solver that changed, and add the lines that
it then prints to golden.json. A new built-in needs only the lines. Change no old line.
"""

import hashlib
import json

import pytest

import klondike_stats as ks
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import PRESETS
from klondike_stats.policies.builtin import BUILT_INS
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.runs.spec import RunSpec
from tests.helpers import (
    DATA,
    ODD_RULES,
    VARIATIONS,
    WITH_HOUSE_RULES,
    affordable,
    whole_games,
)

GOLDEN = json.loads((DATA / "golden.json").read_text("utf-8"))
SOLVED_RULES = ["draw1", "draw3", "vegas3", "vegas1", "draw3 --draw 2 --no-take-backs"]
SOLVED_RULES += ["draw3 --spaces any", "draw3 --runs whole", "double --passes 2", "jokers"]


def digest(results):
    return hashlib.sha256(repr(results).encode()).hexdigest()[:12]


def check(digests):
    changed = [run for run, each in digests.items() if GOLDEN.get(run, each) != each]
    assert not changed, "These runs' results changed, so raise the version."
    new = [f'"{run}": "{digests[run]}",' for run in sorted(digests.keys() - GOLDEN.keys())]
    if new:
        pytest.fail("\n".join(["Add these lines to tests/data/golden.json:", *new]), pytrace=False)


def play_digests(policy):
    labels, count = [*PRESETS, *ODD_RULES, *WITH_HOUSE_RULES], 30
    if policy == "search":  # the default budgets are part of its play
        labels, count = ["draw3", "vegas3", "vegas1"], 2
    if "slips" in policy:
        labels += [f"{label} --retries 20" for label in PRESETS]
    digests = {}
    for rules in map(ks.Rules.parse, labels):
        deals = shuffled(rules, 5, 0, affordable(policy.split(":")[0], rules.label, count))
        lines = [moves for _, _, moves in whole_games(rules, policy, deals)]
        digests[RunSpec.of_games(rules, resolve_policy(policy), 5, 0).id] = digest(lines)
    return digests


def solver_digests(goal):
    digests = {}
    for label in SOLVED_RULES:
        rows = ks.solve(label, 12, seed=5, goal=goal, budget=20_000, out=None, progress=False)
        digests[rows["run"][0]] = digest(rows.drop("run", "tableau", "stock").rows())
    return digests


@pytest.mark.parametrize(
    "policy", [*BUILT_INS, *VARIATIONS, "classic:slips=0.1", "search:budget=8"]
)
def test_play_changes_only_with_the_version(policy):
    check(play_digests(policy))


@pytest.mark.parametrize("goal", ["win", "cards"])
def test_verdicts_lines_and_nodes_change_only_with_the_version(goal):
    check(solver_digests(goal))
