import json
import random
from pathlib import Path

import pytest

import klondike_stats as ks
from tests.helpers import as_deal, json_lines, referee_for, with_unseen_cards_reshuffled
from tests.policies.list_reference import facts

GAME = json_lines("winning_lines.jsonl")[0]


@pytest.mark.parametrize("played", [0, 7, 40, 90])
def test_odds_cover_every_legal_move_and_ignore_the_unseen_cards(played):

    rules, line = ks.Rules(), GAME["line"][:played]
    referee = referee_for(as_deal(GAME), rules)
    for move in line:
        referee.play(move)
    other = with_unseen_cards_reshuffled(as_deal(GAME), referee, random.Random(0))
    odds = ks.odds(rules, GAME, line, reshuffles=300)
    assert other != as_deal(GAME)
    assert odds.equals(ks.odds(rules, other, line, reshuffles=300))
    assert sorted(odds["move"]) == sorted(referee.legal_moves())


@pytest.mark.slow
def test_odds_agree_with_playing_reshuffled_deals():
    """In a deal whose only move is a draw, its odds are `expert`'s on deals that look alike."""

    rules, rng = ks.Rules("vegas3"), random.Random(0)
    deal = next(
        each
        for each in ks.deal(deals=100)
        if len(ks.Position.dealt(rules, each.codes()).moves) == 1
    )
    alike = (with_unseen_cards_reshuffled(deal, referee_for(deal, rules), rng) for _ in range(6000))
    Path("alike.jsonl").write_text("\n".join(json.dumps(each.to_dict()) for each in alike))
    played = ks.replay(rules, "expert", file="alike.jsonl")["vegas"]
    odds = ks.odds(rules, deal, reshuffles=100_000).row(0, named=True)
    assert odds["vegas_ev"] == pytest.approx(played.mean(), abs=3 * played.std() / 6000**0.5)


def test_the_last_move_of_a_win_is_certain(cli):
    file = Path("deal.json")
    file.write_text(ks.format_deal(as_deal(GAME)))
    best = cli(
        "odds --json --reshuffles 50 --file", file, "--line", " ".join(GAME["line"][:-1])
    ).rows
    assert {(row["win_rate"], row["vegas_ev"]) for row in best if row["move"].endswith("F")} == {
        (1, 208)
    }


def test_the_default_is_up_to_ten_thousand_reshuffles_and_fewer_for_a_slow_player():
    def resigns(view, moves):
        return None

    late = {"deal": GAME, "line": GAME["line"][:-1], "solves": 0}
    assert set(ks.odds(**late)["reshuffles"]) == {500}  # since every move wins
    imprecise = {"rules": "vegas3", "solves": 0}
    assert set(ks.odds(**imprecise, policy="classic")["reshuffles"]) == {10_000}
    assert set(ks.odds(**imprecise, policy=resigns)["reshuffles"]) == {500}


@pytest.mark.parametrize("bad", ["--move KS:1>F", "--lang xx", "--goal fun"])
def test_bad_input_is_refused_before_any_trial(cli, monkeypatch, bad):
    monkeypatch.delattr("klondike_stats.advice.rollouts.RollOuts.games")
    ending = cli(f"odds --picture a.svg {bad}")
    assert (ending.code, ending.out, ending.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("rules", ["draw3 --free-recycles 1", "vegas1"])
def test_a_plans_purpose_and_cost_are_what_playing_it_shows(rules):
    purposes, costs = set(), set()
    for deal, line in enumerate(ks.replay(rules, "classic", 6)["line"]):
        for played in range(0, len(line), 3):
            start = ks.Position.start(rules, deal, line=line[:played])
            for row in ks.odds(position=start, policy="classic", reshuffles=1, solves=0).rows(
                named=True
            ):
                before = ks.Position.start(rules, deal, line=[*line[:played], *row["plan"][:-1]])
                move, purpose = before.move(row["plan"][-1]), row["purpose"]
                known = facts(before.view, move, 0)
                assert known.get(purpose, True)
                assert (purpose in ("looks", "waits", "passes_over")) == (not move.card)
                assert (purpose == "turns_card") == move.turns_card
                end = before if move.card else before.after(move)
                assert row["recycle_cost"] == start.view.score - end.view.score
                purposes.add(purpose)
                costs.add(row["recycle_cost"])
    assert purposes >= {"turns_card", "frees_run", "waits", "looks", "to_foundation"}
    assert (costs, "passes_over" in purposes) == (
        ({0}, True) if rules == "vegas1" else ({0, 20}, False)
    )


def test_a_recycle_costs_no_more_than_a_floor_lets_the_score_fall():
    looked = ks.Position.start("draw1 --scoring windows", 0, line=["draw"] * 24)
    typed = [ks.Position.parse(looked.to_dict() | {"score": 30}, looked.rules), looked]
    for position, cost in zip(typed, (30, 0), strict=True):
        table = ks.odds(position=position, policy="classic", reshuffles=1, solves=0)
        assert table.filter(move="recycle")["recycle_cost"].item() == cost


def test_the_terminal_says_why_and_what_recycles_cost(cli):
    line = ks.replay("draw3", "classic", deal=0)["line"][0].to_list()
    typed = " ".join(line[: line.index("recycle")])
    said = cli("odds --policy classic --reshuffles 50 --solves 0 --line", typed).out
    assert ("costs 20 points" in said, "--goal score" in said, "Vegas" in said) == (
        True,
        True,
        False,
    )
