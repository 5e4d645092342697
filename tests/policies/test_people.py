"""Retries and slips keep the contract of the rules."""

import random
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.compiled.declare import entry_point
from klondike_stats.engine.loop import CAP, WON
from klondike_stats.engine.shuffle import Determinization, gather_unseen, keep_in_place
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.notation import move_from_code
from klondike_stats.game.rules import PRESETS
from klondike_stats.policies.builtin import BUILT_INS
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.helpers import (
    ODD_RULES,
    WITH_HOUSE_RULES,
    affordable,
    as_deal,
    quick,
    referee_for,
    referee_games,
    whole_games,
)
from tests.policies.test_fairness import peeks

LISTED = {"base": "classic", "rule": [{"avoid": "empties_column and not king_waiting"}]}
PLAYERS = [
    pytest.param(each, marks=[pytest.mark.slow] * (each != "classic"), id=str(each)[:12])
    for each in [*map(quick, BUILT_INS), LISTED]
]


def outcomes(policy, label, deals, seed=1):
    rules = ks.Rules.parse(label)
    return resolve_policy(policy).play(rules, shuffled(rules, seed, 0, deals), 0, 0).outcomes


def with_slips(policy, chance):
    return ks.with_parameters(policy, slips=chance)[0]


@pytest.mark.parametrize("policy", PLAYERS)
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_attempts_are_legal_distinct_and_extend_those_of_fewer_retries(policy):
    for label in [*PRESETS, *ODD_RULES, *WITH_HOUSE_RULES]:
        count = 1 if "search" in policy else 2
        none, few, more = (
            ks.replay(f"{label} --retries {n}", policy, count, seed=2).rows(named=True)
            for n in (0, 2, 6)
        )
        for plain, shorter, game in zip(none, few, more, strict=True):
            attempts, rules = game["attempts"], ks.Rules.parse(game["rules"])
            assert attempts[0] == plain["line"]
            assert attempts[:3] == shorter["attempts"]
            assert len(set(map(tuple, attempts))) == len(attempts) == game["retries"] + 1
            ends = [referee_for(as_deal(game), rules) for _ in attempts]
            for referee, line in zip(ends, attempts, strict=True):
                for move in line:
                    referee.play(move)
            best = max(ends, key=lambda end: end.cards if rules.goal == "dollars" else end.won)
            assert game["line"] == attempts[ends.index(best)]
            assert best.counters().items() <= game.items()
            assert not any(end.won for end in ends[:-1])


@pytest.mark.parametrize("policy", PLAYERS)
def test_an_attempt_depends_on_no_card_that_has_not_been_seen(policy):
    rng, player = random.Random(0), with_slips(policy, 0.05)
    for label in ("draw3", "vegas3 --sight top", "draw1"):
        rules = ks.Rules.parse(label, retries=4)

        def attempts(deal, rules=rules):
            lines = player.play(rules, deal.codes()[None], 0, 0, True).lines[1:]
            return [[move_from_code(code) for code in line if code] for line in lines.tolist()]

        for cards in shuffled(rules, 2, 0, 3 if "search" in policy else 12):
            deal = ks.Deal.from_codes(cards, rules)
            played, hidden = attempts(deal), None
            for number, line in enumerate(played):
                places = _unseen_after(deal, rules, line)
                hidden = places if hidden is None else hidden & places
                assert (
                    attempts(_shuffled_at(deal, hidden, rng))[: number + 1] == played[: number + 1]
                )


def _unseen_after(deal, rules, line):
    """A line leaves out the draws at its end, so they are made again here."""
    referee = referee_for(deal, rules)
    for move in line:
        referee.play(move)
    for _ in range(60):
        for move in {"draw", "recycle"} & set(referee.legal_moves()):
            referee.play(move)
    down = {(pile, depth) for pile, cards in enumerate(referee.down) for depth in range(len(cards))}
    return down | {(-1, place) for place in referee.unseen}


def _shuffled_at(deal, places, rng):
    piles, places = [*map(list, deal.tableau), list(deal.stock)], sorted(places)
    cards = rng.sample([piles[pile][depth] for pile, depth in places], len(places))
    for (pile, depth), card in zip(places, cards, strict=True):
        piles[pile][depth] = card
    return ks.Deal(tuple(map(tuple, piles[:-1])), tuple(piles[-1]))


@pytest.mark.parametrize("label", ["draw3", "vegas3", "draw3 --passes 2 --no-take-backs"])
def test_more_retries_lose_no_game_and_win_none_that_is_proved_lost(label):
    ladder = [outcomes("classic", f"{label} --retries {n}", 150) for n in (0, 1, 10, 1000)]
    for fewer, more in pairwise(ladder):
        assert ((more["end"] == WON) >= (fewer["end"] == WON)).all()
        assert (more["cards"] >= fewer["cards"]).all()
        assert (more["end"] == WON).sum() > (fewer["end"] == WON).sum()
    solved = ks.solve(label, 150, seed=1, budget=100_000, out=None, progress=False)
    lost = (solved["verdict"] == "unwinnable").to_numpy()
    assert lost.any()
    assert not (ladder[-1]["end"][lost] == WON).any()


@pytest.mark.parametrize(
    ("policy", "least"), [("classic", 0.36), pytest.param("expert", 0.63, marks=pytest.mark.slow)]
)
def test_ten_retries_win_what_they_should(policy, least):
    assert (outcomes(policy, "draw3 --retries 10", 4000)["end"] == WON).mean() > least


@pytest.mark.parametrize("policy", PLAYERS)
def test_a_game_with_slips_and_retries_stands_alone(policy):
    rules, player = ks.Rules(retries=3), with_slips(policy, 0.2)
    deals = shuffled(rules, 4, 0, 12)
    together = player.play(rules, deals, 0, 0).outcomes.tolist()
    assert together == [player.play(rules, deals[k : k + 1], k, 0)[0][0].item() for k in range(12)]


@pytest.mark.parametrize("policy", PLAYERS)
def test_slips_are_legal_and_fair_and_cost_games(policy):
    name = str(policy).partition(":")[0]
    for label in [*PRESETS, *WITH_HOUSE_RULES]:
        referee_games(label, with_slips(policy, 0.3), affordable(name, label, 10))
    rules, player = ks.Rules(sight="top"), with_slips(policy, 0.3)
    assert not peeks(
        lambda deal: next(whole_games(rules, player, deal.codes()[None]))[2],
        rules,
        shuffled(rules, 2, 0, 3),
    )
    count = 60 if name == "search" else 3000
    none, some, every = (outcomes(with_slips(policy, p), "vegas3", count) for p in (0, 0.3, 1))
    assert (none == outcomes(policy, "vegas3", count)).all()
    assert none["cards"].mean() > some["cards"].mean() > every["cards"].mean() == 0
    assert not (some["end"] == CAP).any()


def test_a_move_is_overlooked_at_its_chance_however_many_rules_point_to_it():
    twice = {"rule": [{"play": "to_foundation"}, {"play": "to_foundation"}], "slips": 0.25}
    rules = ks.Rules(move_cap=1)
    deal = next(d for d in shuffled(rules, 1, 0, 99) if _aces_up(d, rules) == 1)
    games = resolve_policy(twice).play(rules, deal[None].repeat(20_000, axis=0), 0, 0)
    assert games.outcomes["cards"].mean() == pytest.approx(0.75, abs=0.01)


def _aces_up(cards, rules):
    return sum(column[-1][0] == "A" for column in ks.Deal.from_codes(cards, rules).tableau)


def test_a_function_starts_again_with_its_memo():
    def later_each_time(view, moves):
        if view.moves_made == 0:
            view.memo["attempt"] = view.memo.get("attempt", -1) + 1
        waits = view.moves_made < 3 * view.memo["attempt"] and "draw" in moves
        return "draw" if waits else view.ask("classic", moves)

    games = ks.replay("draw3 --retries 2", later_each_time, 30)
    assert games["attempts"].list.first().equals(ks.replay("draw3", "classic", 30)["line"])
    assert set(games["retries"]) == {0, 1, 2}
    assert games["won"].sum() > ks.replay("draw3", "classic", 30)["won"].sum()
    stubborn = ks.replay("draw3 --retries 2", lambda view, moves: view.ask("classic", moves), 5)
    assert set(stubborn["retries"]) == {0}
    with pytest.warns(ks.KlondikeWarning, match="played the same game"):
        ks.simulate("draw3 --retries 2", lambda view, moves: None, 3, summary=True, jobs=1)


@entry_point
def gather(sample, state, seen):
    gather_unseen(sample, state)
    keep_in_place(sample, seen)


def test_reshuffles_keep_the_cards_of_earlier_attempts_in_place():
    start, sample = ks.Position.start("double", 3), Determinization.new()
    known = [1, 3, 4, 50, 103]
    seen = start.codes() * 0
    seen[known] = start.codes()[known] + 1
    gather(sample, start.state(), seen)
    free = sample.places[: sample.count]
    assert sample.count == 104 - 9 - len(known)
    assert (sample.deal[known] == start.codes()[known]).all()
    assert sorted(sample.deal[free]) == sorted(start.codes()[free])


def test_retries_are_stored_summarized_and_shown(cli):
    (row,) = cli("simulate --retries 3 --deals 200 --json").rows
    stored = pl.read_parquet("klondike-results/games/**/*.parquet")
    assert row["mean_retries"] == pytest.approx(stored["retries"].mean())
    assert 2 < row["mean_retries"] < 3
    deal = stored.filter(retries=3)["deal"][0]
    assert "4. It leaves attempt 3 at move" in cli(f"replay --retries 3 --deal {deal}").out
    assert "from 0 to 1,000" in cli("simulate --retries 1001").err
    assert "from 0 to 1" in cli("simulate --policy classic:slips=10").err
    Path("plain.toml").write_text("[[rule]]\nplay = 'to_foundation'")
    assert cli("simulate --policy plain.toml:slips=0.5 --deals 9").code == 0


def puts_cards_up_by_chance(view, moves):
    up = [move for move in moves if move.to_foundation or move.turns_card or move.from_waste]
    return view.rng.choice(up) if up else moves[-1] if not moves[-1].card else None


@pytest.mark.parametrize("policy", ["classic", "cheatsheet", puts_cards_up_by_chance])
def test_the_goal_of_a_comparison_picks_every_players_attempt(policy):
    def board(rules, **goal):
        table = ks.compare(rules, [policy, "expert"], 60, leaderboard=True, jobs=1, **goal)
        return table.select("wins", "vegas_ev").rows()

    for_wins = board("draw3 --passes 3 --retries 5")
    assert board("draw3 --passes 3 --retries 5", goal="dollars") == board("vegas3 --retries 5")
    assert board("vegas3 --retries 5", goal="wins") == for_wins != board("vegas3 --retries 5")
    stated = ks.Rules.parse("draw3 --retries 5 --retry-goal wins")
    assert stated.played_for("dollars").best_attempt_by == "wins"


@pytest.mark.parametrize("policy", ["classic", "expert:goal=wins", puts_cards_up_by_chance])
@pytest.mark.parametrize(("goal", "column"), [("dollars", "cards"), ("score", "score")])
def test_the_attempt_that_counts_is_the_best_for_the_games_goal(policy, goal, column):
    rules = f"draw3 --passes 3 --retries 4 --retry-goal {goal}"
    for game in ks.replay(rules, policy, 8).filter(won=False).rows(named=True):
        ends = [ks.replay(rules, deal=game["deal"], line=each) for each in game["attempts"]]
        assert game[column] == max(end[column].item() for end in ends)


def test_a_players_own_goal_does_not_pick_its_attempt():
    once, retried = (ks.replay(f"draw3 --retries {n}", "expert:goal=dollars", 30) for n in (0, 3))
    lost = ~retried["won"]
    assert retried.filter(lost)["line"].equals(once.filter(lost)["line"])
