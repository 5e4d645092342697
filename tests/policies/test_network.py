"""The integer network checks nothing while it plays, so what it assumes is checked here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.compiled.declare import entry_point
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.expert.features import describe_plan, describe_position
from klondike_stats.policies.expert.logits import weigh_plans
from klondike_stats.policies.expert.network import (
    FEATURES,
    FIRST_GAIN_FEATURE,
    FIRST_ROWS,
    GAIN_FEATURES,
    LARGEST_WEIGHT,
    ROWS,
    WIDTH,
)
from klondike_stats.policies.expert.plans import let_memory_fade, list_plans
from klondike_stats.policies.expert.player import begin, expert_settings, new_expert
from klondike_stats.policies.expert.records import MAX_PLANS, ExpertMemory, ExpertScratch
from klondike_stats.policies.expert.weights import as_matrix, shipped
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.helpers import ROOT, rule_sets, whole_games


@entry_point
def widen_ranges(state, settings, memory, scratch, least, most):
    begin(memory, scratch)
    let_memory_fade(state, settings, memory)
    count = list_plans(state, settings, memory, scratch)
    position = describe_position(state, settings, scratch)
    for index in range(count):
        values = position + describe_plan(state, settings, scratch, scratch.plans[index])
        for feature, value in enumerate(values):
            least[feature], most[feature] = min(least[feature], value), max(most[feature], value)
    return count


@given(
    rule_sets,
    st.sampled_from([True, False, 5]),
    st.sampled_from(["wins", "dollars", "score"]),
    st.sampled_from(["expert", "greedy"]),
    st.integers(0, 2**40),
)
def test_every_feature_stays_within_its_rows(rules, memory, goal, policy, number):
    player = new_expert({"goal": goal, "weights": {}, "memory": memory}, rules)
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


@entry_point
def weigh_the_first_plan(state, settings, memory, scratch):
    begin(memory, scratch)
    list_plans(state, settings, memory, scratch)
    weigh_plans(state, settings, scratch)
    position = describe_position(state, settings, scratch)
    return position + describe_plan(state, settings, scratch, scratch.plans[0]), scratch.logits[0]


@pytest.mark.parametrize("least", [-LARGEST_WEIGHT, LARGEST_WEIGHT - 1])
def test_a_logit_is_the_sum_of_active_units_times_gains_and_never_wraps(least):
    rules = ks.Rules()
    weights = np.random.default_rng(1).integers(least, LARGEST_WEIGHT + 1, (ROWS, WIDTH), np.int16)
    settings = expert_settings({"goal": "wins"}, rules, weights)
    state = ks.Position.dealt(rules, shuffled(rules, 0, 0, 1)[0]).state()
    values, logit = weigh_the_first_plan(state, settings, ExpertMemory.new(), ExpertScratch.new())
    rows = weights[FIRST_ROWS + np.array(values + values[: len(GAIN_FEATURES)])].astype(int)
    active = rows[:FIRST_GAIN_FEATURE].sum(axis=0).clip(0, 2**15 - 1)
    gains = np.tile(np.repeat([64, -64], 32), 2) + np.trunc(
        rows[FIRST_GAIN_FEATURE:].sum(axis=0) / 4
    )
    assert logit == np.trunc(active @ gains.clip(-511, 511) / 64)


@pytest.mark.parametrize(
    ("name", "preset"), [("single", "draw3"), ("double",) * 2, ("jokers",) * 2]
)
def test_the_shipped_weights_are_policy_files(name, preset):
    weights = resolve_policy(ROOT / f"klondike_stats/policies/expert/fitted/{name}.toml").settings
    assert (as_matrix(weights["weights"]) == shipped(ks.Rules(preset))).all()
