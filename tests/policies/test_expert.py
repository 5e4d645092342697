"""`expert` under any rules, with any memory, and with users' weights."""

import warnings

import pytest

import klondike_stats as ks
from klondike_stats.game.dealing import shuffled
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.helpers import DATA, ROOT, json_lines


def means(policy, label, deals):
    rules = ks.Rules.parse(label)
    cards = resolve_policy(policy).play(rules, shuffled(rules, 1, 0, deals), 0, 0).outcomes["cards"]
    return (cards == rules.cards_to_win).mean(), cards.mean()


@pytest.mark.parametrize(
    ("label", "memory"),
    [
        ("draw1 --passes 3", "true"),
        ("draw1 --passes 2 --no-take-backs", "false"),
        ("draw3 --draw 2 --passes 1", "true"),
        ("draw3 --draw 4 --passes 6 --sight top", "false"),
        ("draw3 --draw 5 --no-take-backs", "5"),
        ("draw3 --spaces any", "false"),
        ("vegas3 --runs whole --spaces any", "true"),
        ("jokers --draw 1", "true"),
        ("jokers --draw 1 --passes 3", "true"),
    ],
)
@pytest.mark.slow
def test_it_is_ahead_of_classic_in_wins_and_dollars(label, memory):
    ours, theirs = (means(name, label, 30_000) for name in (f"expert:memory={memory}", "classic"))
    assert ours[0] > theirs[0]
    assert ours[1] > theirs[1]


@pytest.mark.parametrize(
    ("label", "warns"),
    [
        ("draw3 --draw 7", True),
        ("double --passes 2", True),
        ("draw3 --draw 5", False),
        ("double", False),
    ],
)
def test_it_says_so_where_it_was_not_fitted(label, warns):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        ks.simulate(label, "expert", 1, out=None)
    assert [f"tune --rules {label} " in str(each.message) for each in said] == [True] * warns


def test_recalling_cards_lies_between_none_and_all():
    none, zero, one, some, perfect = (
        ks.replay("vegas3", f"expert:memory={memory}", 200)
        for memory in ("false", 0, 1, 12, "true")
    )
    assert none["line"].equals(zero["line"])
    assert one["policy"][0] == "expert:memory=1"
    assert len({str(each["line"].to_list()) for each in (none, one, some, perfect)}) == 4
    assert means("expert:memory=24", "draw3", 4000)[0] > means("expert:memory=0", "draw3", 4000)[0]


def test_narrow_weights_play_as_in_the_first_release():
    weights = ROOT / "klondike_stats/policies/expert/fitted/double.toml"
    assert ks.replay("double", weights, 2)["line"].to_list() == json_lines(
        DATA / "narrow_lines.jsonl"
    )


def test_tuning_goes_on_from_weights_under_varied_rules(cli):
    start = ROOT / "klondike_stats/policies/expert/fitted/jokers.toml"
    assert cli("tune --deals 256 --vary draw,memory --start", start).code == 0
    assert means("tuned.toml", "draw3", 500)[0] > 0.2
    assert "Did you mean 'draw'" in cli("tune --vary drew").err
