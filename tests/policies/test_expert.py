"""`expert` under any rules, with any memory, and with users' weights."""

import warnings
from functools import cache
from itertools import islice
from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.expert import player
from klondike_stats.policies.expert.fitting import Fit
from klondike_stats.policies.expert.weights import shipped
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.runs.spec import RunSpec
from tests.helpers import DATA, ROOT


@cache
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
        ("double --draw 6", True),
        ("double --passes 2", False),
        ("draw3 --draw 2 --passes 29 --foundation-points 3", False),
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


@pytest.mark.parametrize(
    "label", ["draw3", "draw1", "vegas3", "draw3 --sight top", "draw3 --draw 2 --passes 12"]
)
def test_a_memory_as_long_as_the_stock_plays_the_games_of_full_memory(label):
    rules = ks.Rules.parse(label)
    deals = shuffled(rules, 1, 0, 500)
    full, long = (
        resolve_policy(name).play(rules, deals, 0, 0, True)
        for name in ("expert", "expert:memory=24")
    )
    assert (full.lines == long.lines).all()


def test_the_win_rate_rises_with_memory():
    rates = [means(f"expert:memory={cards}", "draw3", 6000)[0] for cards in (0, 6, 12, 24)]
    assert rates == sorted(rates)


@pytest.mark.parametrize("passes", [29, 30, 99])
def test_passes_that_it_hardly_needs_cost_it_little(passes):
    many, unlimited = (
        means("expert", f"draw3 --passes {n}", 6000)[0] for n in (passes, "unlimited")
    )
    assert abs(unlimited - many) < 0.004


@pytest.mark.parametrize("limits", [(3, 4), (5, 6), (7, 8), (9, 12)])
def test_it_plans_for_the_passes_that_it_has(limits):
    def first_passes(limit):
        lines = ks.replay(ks.Rules(passes=limit), "expert", 60)["line"].to_list()
        recycles = [[at for at, move in enumerate(line) if move == "recycle"] for line in lines]
        return [line[: at[1]] for line, at in zip(lines, recycles, strict=True) if at[1:]]

    assert first_passes(limits[0]) != first_passes(limits[1])


def points(policy, label, deals=2000):
    rules = ks.Rules.parse(label)
    return resolve_policy(policy).play(rules, shuffled(rules, 1, 0, deals), 0, 0).outcomes


def mean_scores(label, *policies):
    return [points(policy, label)["score"].mean() for policy in policies]


DRAW3_SCORINGS = [
    "draw3",
    "draw3 --scoring windows --passes 6 --no-take-backs",
    "draw3 --recycle-penalty 70 --free-recycles 2 --sight top",
    "draw3 --foundation-points 100 --waste-points 0 --turn-points 20 --recycle-penalty 300",
]


OTHER_SCORINGS = [
    "draw1 --scoring windows",
    "draw3 --recycle-penalty 5",
    "draw3 --foundation-points 50 --take-back-penalty 50",
    "draw3 --foundation-points 0 --waste-points 100 --turn-points 0",
]


@pytest.mark.parametrize("label", DRAW3_SCORINGS + OTHER_SCORINGS)
def test_playing_for_points_scores_most_under_any_scoring(label):
    for_points, *others = mean_scores(label, "expert:goal=score", "expert", "classic")
    assert for_points > max(others)


@pytest.mark.parametrize("label", DRAW3_SCORINGS)
def test_thinking_ahead_gains_points_in_draw_3(label):
    ahead, hasty = mean_scores(label, "expert:goal=score", "expert:goal=score,foresight=0")
    assert ahead > hasty


@pytest.mark.parametrize("memory", ["true", "false"])
def test_it_pays_for_no_recycle_that_costs_more_than_a_game_can_bring(memory):
    label = "draw3 --recycle-penalty 10000 --free-recycles 2"
    games = points(f"expert:goal=score,memory={memory}", label)
    assert games["recycles"][games["cards"] < 52].max() == 2  # auto-complete heeds no price


def test_it_looks_through_the_stock_first_only_where_that_costs_no_points():
    def looks(label):
        lines = ks.replay(label, "expert:goal=score", 30)["line"].to_list()
        return all(line[:8] == ["draw"] * 8 for line in lines if line)

    assert not looks("draw3 --scoring windows")  # which would use up a free one
    assert looks("draw3 --score-floor")
    assert not looks("draw3")


def test_a_file_that_the_last_release_fitted_plays_as_well_as_it_did():
    """That release put 13.03 cards home with it on these deals."""
    assert means(DATA / "tuned_by_564dabe.toml", "vegas3", 10_000)[1] == pytest.approx(
        13.03, abs=0.01
    )


@pytest.mark.slow
def test_tuning_goes_on_from_a_file_of_the_last_release():
    path = ks.tune("vegas3", deals=2000, start=DATA / "tuned_by_564dabe.toml", progress=False)
    assert means(path, "vegas3", 10_000)[1] > 12.8


def test_a_setting_below_the_weights_is_sent_above_them():
    Path("fit.toml").write_text(f"{(DATA / 'tuned_by_564dabe.toml').read_text()}foresight = 0\n")
    with pytest.raises(ks.InputError, match=r"`foresight` .* above \[weights\]"):
        resolve_policy("fit.toml")


def test_weights_that_lack_a_feature_are_refused():
    weights = dict(resolve_policy(DATA / "tuned_by_564dabe.toml").settings["weights"])
    del weights["twin"]
    with pytest.raises(ks.InputError, match="`tune` writes them"):
        resolve_policy({"base": "expert", "weights": weights})


@pytest.mark.slow
def test_tuning_goes_on_from_weights_under_varied_rules(cli):
    start = ROOT / "klondike_stats/policies/expert/fitted/jokers.toml"
    assert cli("tune --deals 256 --vary draw,memory --start", start).code == 0
    assert means("tuned.toml", "draw3", 500)[0] > 0.2
    assert "Did you mean 'draw'" in cli("tune --vary drew").err


@pytest.mark.parametrize(
    ("label", "memory"), [("draw3", 24), ("draw3", 10), ("vegas3", 24), ("draw3 --sight top", 24)]
)
def test_thinking_ahead_gains_whatever_it_knows_of_the_stock(label, memory):
    quick, careful = (
        means(f"expert:memory={memory},foresight={positions}", label, 2000)
        for positions in (0, 100)
    )
    assert careful[0] > quick[0]
    assert careful[1] > quick[1]


def test_with_nothing_to_think_through_it_follows_the_network():
    quick, brief = (ks.replay("draw3", f"expert:foresight={n}", 200)["line"] for n in (0, 1))
    assert quick.equals(brief)


def test_other_weights_make_another_run(monkeypatch):
    def run():
        return RunSpec.of_games(ks.Rules(), resolve_policy("expert"), 0, 0).id

    before = run()
    monkeypatch.setattr(player, "shipped", lambda rules: shipped(ks.Rules("jokers")))
    assert run() != before


def test_a_stopped_fit_goes_on_to_the_same_file(tmp_path, monkeypatch):
    def tune(name):
        return ks.tune(deals=1024, vary="draw,memory", out=tmp_path / name, progress=False)

    whole, improve, begun_at = tune("whole.toml"), Fit.improve, []

    def two_steps(fit, jobs):
        begun_at.append(fit.step)
        yield from islice(improve(fit, jobs), 2)
        if fit.step < fit.steps:
            raise KeyboardInterrupt

    monkeypatch.setattr(Fit, "improve", two_steps)
    monkeypatch.setattr("klondike_stats.api.tune._STEPS_A_SAVE", 2)
    with pytest.raises(KeyboardInterrupt):
        tune("parts.toml")
    assert tune("parts.toml").read_bytes() == whole.read_bytes()
    assert begun_at == [0, 2]
    assert not [*tmp_path.glob("*.partial")]


def test_a_fit_without_memory_is_set_beside_the_expert_without_memory(tmp_path):
    line = ks.tune(deals=256, memory=False, out=tmp_path / "t.toml").read_text().splitlines()[1]
    games = ks.simulate("draw3", "expert:memory=false", 256, seed=1001, out=None)
    assert line.startswith(f"# In wins: {games['won'].mean():.0%} ")
