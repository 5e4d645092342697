"""The integer network checks nothing while it plays, so what it assumes is checked here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.compiled.declare import entry_point
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.expert.features import describe_plan, describe_position
from klondike_stats.policies.expert.network import FEATURES
from klondike_stats.policies.expert.plans import let_memory_fade, list_plans
from klondike_stats.policies.expert.player import begin, new_expert
from klondike_stats.policies.expert.records import MAX_PLANS
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.helpers import ROOT, rule_sets, whole_games


@entry_point
def widen_ranges(state, settings, memory, scratch, least, most):
    begin(memory, scratch)
    let_memory_fade(state, settings, memory)
    count = list_plans(state, settings, memory, scratch)
    position = describe_position(state, settings, scratch)
    for index in range(count):
        values = position + describe_plan(state, scratch, scratch.plans[index])
        for feature, value in enumerate(values):
            least[feature], most[feature] = min(least[feature], value), max(most[feature], value)
    return count


@given(
    rule_sets,
    st.sampled_from([True, False, 5]),
    st.sampled_from(["expert", "greedy"]),
    st.integers(0, 2**40),
)
def test_every_feature_stays_within_its_rows(rules, memory, policy, number):
    player = new_expert({"goal": "auto", "weights": {}, "memory": memory}, rules)
    least, most = np.zeros((2, len(FEATURES)), np.int64)
    deals = shuffled(rules, 0, number, number + 1)
    game = ks.Position.dealt(rules, deals[0])
    for move in next(whole_games(rules, policy, deals))[2][:400]:
        assert widen_ranges(game.state(), *player, least, most) <= MAX_PLANS
        game = game.after(move)
    assert least.min() == 0 < most.max()
    assert [
        name for name, value in zip(FEATURES, most, strict=True) if value >= FEATURES[name]
    ] == []


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("klondike_stats/**/fitted/*.toml")), ids=lambda p: p.stem
)
def test_the_shipped_weights_are_accepted(path):
    assert resolve_policy(path).settings["weights"].keys() == FEATURES.keys()
