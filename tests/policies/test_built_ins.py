"""What each built-in does that the others need not."""

from collections import Counter

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.expert.logits import MISTAKES
from tests.helpers import ROOT, whole_games


def summary(rules, policy, deals, **options):
    games = ks.simulate(rules, policy, deals, out=None, progress=False, **options)
    return ks.summarize(games).row(0, named=True)


@pytest.mark.parametrize(
    ("preset", "published"),
    [("draw1", 0.535), ("draw3", 0.165), ("vegas3", 0.076), ("vegas1", 0.040)],
)
@pytest.mark.slow
def test_classic_matches_collins(preset, published):
    assert summary(preset, "classic", 1_000_000)["win_rate"] == pytest.approx(published, abs=0.004)


def test_greedy_matches_the_paper():
    assert summary("draw3", "greedy", 100_000)["win_rate"] == pytest.approx(0.1299, abs=0.015)


@pytest.mark.parametrize(
    ("preset", "measure", "least"),
    [
        ("draw1", "win_rate", 0.734),
        ("draw3", "win_rate", 0.484),
        ("vegas3", "vegas_ev", 11.1),
        ("vegas1", "vegas_ev", 0.4),
    ],
)
@pytest.mark.slow
def test_expert_is_strong(preset, measure, least):
    """Each floor is about three standard errors under the published figure."""
    assert summary(preset, "expert", 50_000, seed=1)[measure] > least


@pytest.mark.slow
def test_search_beats_expert_without_foresight():
    """Foresight narrows the gap, which the benchmark's part `strength` then checks."""
    sides = ["search:budget=1000,foresight=0", "expert:foresight=0"]
    pair = ks.compare("draw3", sides, 500, seed=1, progress=False)
    assert pair["win_rate_diff_ci"][0][0] > 0


@pytest.mark.parametrize("label", ["draw1", "draw3", "vegas3", "vegas1", "draw3 --no-take-backs"])
def test_classic_as_a_users_function_gives_the_same_lines(label):
    example = f"{ROOT}/experiments/examples/classic_by_hand.py:play"
    theirs, ours = (ks.replay(label, policy, 300).drop("policy") for policy in (example, "classic"))
    assert theirs.equals(ours)


def progress_moves(game):
    def frees_something(move):
        return move.empties_column and not game.view.column(move.target).is_empty

    return [
        m
        for m in game.moves
        if m.to_foundation or m.turns_card or m.from_waste or frees_something(m)
    ]


def test_random_plays_only_progress_and_resigns_after_an_idle_pass():
    rules = ks.Rules()
    for deal, outcome, moves in whole_games(rules, "random", shuffled(rules, 1, 0, 200)):
        game = ks.Position.dealt(rules, deal.codes())
        for move in moves:
            if any(column.face_down for column in game.view.columns):  # before auto-complete
                assert move in (progress_moves(game) or ["draw", "recycle"])
            game = game.after(move)
        if outcome["face_down"]:
            view = game.view
            assert not (view.stock or (view.waste and view.moved_this_pass) or progress_moves(game))


def test_random_picks_uniformly():
    rules = ks.Rules()
    deals = (deal.codes() for deal in ks.deal(deals=100))
    cards = next(
        cards for cards in deals if len(progress_moves(ks.Position.dealt(rules, cards))) == 3
    )
    games = whole_games(rules, "random", cards[None].repeat(3000, axis=0))
    assert all(900 < count < 1100 for count in Counter(game[2][0] for game in games).values())


def test_a_policys_stream_comes_from_its_own_seed_and_not_the_deals():
    (deal,) = ks.deal(seed=9)
    numbered = ks.replay(policy="random", deal=0, seed=9)["line"]
    assert numbered.equals(ks.replay(policy="random", deal=deal, seed=3)["line"])
    lines = [ks.replay(policy="random", deals=20, policy_seed=seed)["line"] for seed in (0, 1)]
    assert not lines[0].equals(lines[1])


def test_classic_plays_the_same_however_many_passes_are_left():
    short, long = (ks.replay(ks.Rules(passes=passes), "classic", 200) for passes in (2, None))
    for lost, whole in zip(
        short.filter(~pl.col("won"))["line"], long.filter(~short["won"])["line"], strict=True
    ):
        assert lost.to_list() == whole.to_list()[: len(lost)]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_each_mistake_is_off_by_default_and_changes_the_play(mistake):
    plain, off, on = (
        ks.replay("draw3", policy, 100)["line"]
        for policy in ("expert", f"expert:{mistake}=false", f"expert:{mistake}=true")
    )
    assert plain.equals(off)
    assert not plain.equals(on)


def test_the_player_tuned_for_score_scores_more_and_wins_less():
    pair = ks.compare("draw3", ["expert:goal=score", "expert"], 10_000, progress=False)
    assert pair["score_diff_ci"][0][0] > 0 > pair["win_rate_diff_ci"][0][1]


def test_recycling_first_changes_nothing_but_the_moment_of_a_recycle():
    bots = ("expert", "expert:recycle_first=true")
    single_pass = [ks.replay("vegas1", bot, 100)["line"] for bot in bots]
    assert single_pass[0].equals(single_pass[1])
    for careful, hasty in zip(
        *(ks.replay("vegas3", bot, 100)["line"] for bot in bots), strict=True
    ):
        parting = [pair for pair in zip(careful, hasty, strict=False) if pair[0] != pair[1]][:1]
        assert all(theirs == "recycle" and ":W" not in ours for ours, theirs in parting)
