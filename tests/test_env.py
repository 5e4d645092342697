import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import klondike_stats as ks


def make(rules="draw3", **more):
    return gymnasium.make("klondike_stats.env:Klondike-v0", rules=rules, **more).unwrapped


@pytest.mark.parametrize("rules", ["draw3", "vegas1", "double", "jokers --spaces any"])
def test_it_is_an_environment(rules):
    check_env(make(rules))


@pytest.mark.parametrize("rules", ["draw3", "double"])
def test_a_game_of_ours_plays_the_same_in_it(rules):
    env, game = make(rules, strict=True), ks.replay(rules, "expert", deal=5).row(0, named=True)
    (_, info), total = env.reset(seed=5), 0
    position = ks.Position.start(rules, 5)
    for move in game["line"]:
        assert info["action_mask"].sum() == len(position.moves) + 1
        action = next(action for action, each in env.moves.items() if each == move)
        _, reward, _, _, info = env.step(action)
        total, position = total + reward, position.after(move)
    assert (total, info["won"]) == (game["cards"], game["won"])


def test_an_observation_holds_no_hidden_card():
    seen, _ = make().reset(seed=5)
    cards = np.concatenate([seen[pile].ravel() for pile in ("columns", "stock", "waste")])
    assert ((cards == 55).sum(), ((cards > 0) & (cards < 55)).sum()) == (45, 7)


def test_an_illegal_action_is_told():
    env, strict = make(), make(strict=True)
    assert env.step(1)[4]["illegal"]
    with pytest.raises(ks.InputError, match="illegal"):
        strict.step(1)
