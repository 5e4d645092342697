import json
import random
from pathlib import Path

import pytest

import klondike_stats as ks
from tests.helpers import as_deal, json_lines, referee_for, with_unseen_cards_reshuffled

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


def test_the_default_is_ten_thousand_reshuffles_and_fewer_for_a_slow_player():
    def resigns(view, moves):
        return None

    late = {"deal": GAME, "line": GAME["line"][:-1], "solves": 0}
    assert set(ks.odds(**late)["reshuffles"]) == {10_000}
    assert set(ks.odds(**late, policy=resigns)["reshuffles"]) == {500}


@pytest.mark.parametrize("bad", ["--move KS:1>F", "--lang xx", "--goal fun"])
def test_bad_input_is_refused_before_any_trial(cli, monkeypatch, bad):
    monkeypatch.delattr("klondike_stats.advice.rollouts.RollOuts.games")
    ending = cli(f"odds --picture a.svg {bad}")
    assert (ending.code, ending.out, ending.err.count("\n")) == (2, "", 1)
