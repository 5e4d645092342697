"""What every registered policy must do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.engine.loop import CAP
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import PRESETS
from klondike_stats.policies.builtin import BUILT_INS
from klondike_stats.policies.classic import RULES
from klondike_stats.policies.expert.logits import MISTAKES
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.helpers import (
    ODD_RULES,
    VARIATIONS,
    WITH_HOUSE_RULES,
    affordable,
    quick,
    referee_games,
    rule_sets,
)


@pytest.mark.parametrize("label", PRESETS)
@pytest.mark.parametrize("name", BUILT_INS)
@pytest.mark.slow
def test_games_replay_on_the_referee(name, label):
    referee_games(label, quick(name), affordable(name, label, 1000))


@pytest.mark.parametrize("label", ODD_RULES)
@pytest.mark.parametrize("name", BUILT_INS)
@pytest.mark.slow
def test_games_under_odd_rules_replay_on_the_referee(name, label):
    referee_games(label, quick(name), affordable(name, label, 100))


@pytest.mark.parametrize("policy", VARIATIONS)
@pytest.mark.slow
def test_games_with_other_settings_replay_on_the_referee(policy):
    for label in PRESETS:
        referee_games(label, policy, 60)


@pytest.mark.parametrize(
    "label", [*PRESETS, "double --draw 1", "jokers --draw 1", *WITH_HOUSE_RULES]
)
@pytest.mark.parametrize("name", BUILT_INS)
@pytest.mark.slow
def test_games_end_before_the_cap(name, label):
    rules = ks.Rules.parse(label)
    deals = shuffled(
        rules,
        3,
        0,
        affordable(name, label, 200) if name == "search" else 10_000 if label in PRESETS else 2000,
    )
    outcomes, _, _ = resolve_policy(quick(name)).play(rules, deals, 0, 0)
    assert not (outcomes["end"] == CAP).any()


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_game_does_not_depend_on_the_games_before_it(name):
    for preset in PRESETS:
        rules, policy = ks.Rules(preset), resolve_policy(quick(name))
        deals = shuffled(rules, 4, 0, 20)
        together = policy.play(rules, deals, 0, 0)[0].tolist()
        assert together == [
            policy.play(rules, deals[k : k + 1], k, 0)[0][0].item() for k in range(20)
        ]


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_built_in_declares_whether_it_uses_chance(name):
    """`view.ask`, `grade` and the warning about an unused policy seed rely on it."""
    rules, policy = ks.Rules(), resolve_policy(quick(name))
    deals = shuffled(rules, 4, 0, 50)
    first, second = (policy.play(rules, deals, 0, seed)[0].tolist() for seed in (0, 1))
    assert (first != second) == policy.uses_chance


@pytest.mark.parametrize(
    ("policy", "label"),
    [
        ("expert:memory=false", "jokers"),
        ("expert:memory=false,goal=score", "jokers --draw 1 --sight top"),
        ("expert", "jokers --passes 1000"),
        ("classic:order=take_back+column_to_foundation+move_run", "draw1"),
        ("classic:order=uncover+jokers+waste_to_column+move_run", "jokers"),
        ("greedy:patience=1000", "double --draw 2 --passes 3"),
    ],
)
def test_no_setting_goes_round_in_circles(policy, label):
    rules, count = ks.Rules.parse(label), 30 if "greedy" in policy else 2000
    outcomes, _, _ = resolve_policy(policy).play(rules, shuffled(rules, 0, 0, count), 0, 0)
    assert outcomes["moves_played"].max() < (rules.move_cap if "greedy" in policy else 1500)


@given(rule_sets, st.permutations(RULES), st.integers(1, len(RULES)), st.data())
def test_no_mix_of_settings_and_rules_meets_the_cap(rules, order, kept, data):
    switches = [f"{name}={data.draw(st.booleans())}" for name in ("memory", *MISTAKES)]
    goal = data.draw(st.sampled_from(["wins", "dollars", "score"]))
    for policy in (
        f"classic:order={'+'.join(order[:kept])}",
        f"expert:goal={goal},{','.join(switches)}",
    ):
        outcomes, _, _ = resolve_policy(policy).play(rules, shuffled(rules, 3, 0, 100), 0, 0)
        assert not (outcomes["end"] == CAP).any()


@pytest.mark.parametrize("label", [*PRESETS, *WITH_HOUSE_RULES])
@pytest.mark.parametrize("name", BUILT_INS)
def test_a_few_games_replay_on_the_referee(name, label):
    referee_games(label, quick(name), affordable(name, label, 30), seed=7)
