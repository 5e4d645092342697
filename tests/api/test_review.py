import re

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.advice.review import with_luck
from klondike_stats.stats.intervals import Estimate
from tests.helpers import DATA


def lost_game(rules="draw3"):
    """The first deal that can be won and that `classic` loses by a move of its own."""
    for number in range(100):
        game = ks.replay(rules, "classic", deal=number).row(0, named=True)
        end = ks.Position.start(rules, number, line=game["line"])
        verdicts = [ks.solve(rules, deal=each)["verdict"][0] for each in (number, end)]
        if verdicts == ["winnable", "unwinnable"]:
            return number, game["line"]
    raise AssertionError("no such game")


def test_the_fatal_move_is_the_one_that_loses_the_game(cli):
    number, line = lost_game()
    rows = cli(f"review {number} --json --reshuffles 100 --line", " ".join(line)).rows
    assert [(row["number"], row["move"]) for row in rows] == list(enumerate(line, 1))
    (fatal,) = [row["number"] for row in rows if row["fatal"]]
    for moves, verdict in ((fatal - 1, "winnable"), (fatal, "unwinnable")):
        position = ks.Position.start("draw3", number, line=line[:moves])
        assert ks.solve(position=position)["verdict"][0] == verdict
    assert {row["verdict"] for row in rows[fatal - 1 :]} == {"unwinnable"}


def test_an_undecided_position_is_never_called_fatal():
    number, line = lost_game()
    table = ks.review("draw3", number, line[:10], reshuffles=20, budget=1)
    assert set(table["verdict"]) == {"undecided"}
    assert not table["fatal"].any()


def test_throwing_away_a_sure_win_is_a_mistake():
    """In one pass, a draw buries the only card that can go up under one that has no place."""
    position = {
        "tableau": [[]] * 7,
        "face_down": [0] * 7,
        "stock": ["QS", "KS"],
        "waste": ["JS"],
        "foundations": {"C": 13, "D": 13, "H": 13, "S": 10},
    }
    table = ks.review("vegas1 --no-take-backs", position=position, line="draw", reshuffles=200)
    row = table.row(0, named=True)
    assert (row["fatal"], row["judgement"], row["better"]) == (True, "mistake", "JS:W>F")
    assert row["odds_lost"] == 15  # dollars, for the three cards


def test_a_saved_game_brings_its_line_and_is_charted(cli, tmp_path):
    ending = cli("review --reshuffles 50 --picture game.svg", DATA / "outside" / "saved-game.kpat")
    assert ending.code == 0
    assert "<svg" in (tmp_path / "game.svg").read_text("utf-8")
    with pytest.raises(ks.InputError, match="no moves"):
        ks.review("draw3", 7)


def test_a_move_is_not_blamed_for_what_the_bot_would_overlook_after_it():
    """A bot that only draws would put no card up, where the player went on to put up two."""

    def idle(view, moves):
        return "draw" if "draw" in moves else None

    start = "Foundations: KC KD KH 7S\n1: 8S\n2: 1 TS\n3: 2 JS\n4: -\n5: -\n6: -\n7: -"
    alone, followed = (
        ks.review("vegas1", position=start, line=line, policy=idle, reshuffles=50)["better"][0]
        for line in ("KH:F>4", "KH:F>4 KH:4>F 8S:1>F")
    )
    assert (alone is None, followed is None) == (False, True)


def test_a_review_says_how_a_vegas_game_ended(cli):
    said = " ".join(cli("review 1 --rules vegas1 --line AD:2>F --reshuffles 200").out.split())
    assert "It ends on −$47, though playing on was worth" in said
    (row,) = cli("review 1 --rules vegas1 --line AD:2>F --reshuffles 200 --json").rows
    worth = float(re.search(r"was worth (.)\$([\d.]+\d)", said)[2])
    assert abs(row["luck"]) > 1
    assert worth == pytest.approx(abs(row["vegas_ev"] + row["luck"]), abs=0.5)


def test_luck_is_what_the_cards_that_turn_up_change():
    start = ks.Position.start("vegas1", 1, line="AD:2>F 5D:5>6 6C:6>3 7D:3>5 4C:1>5")
    options = {"policy": "classic", "reshuffles": 400, "budget": 1}
    rows = [
        ks.review(position=start.reshuffled(seed), line="KC:7>1", **options).row(0, named=True)
        for seed in range(40)
    ]
    for seed, row in enumerate(rows[:5]):
        after = start.reshuffled(seed).after("KC:7>1")
        assert row["shows"] == after.view.column(7).top
        table = ks.odds(position=after, solves=0, **options).filter("own")
        assert row["vegas_ev"] + row["luck"] == pytest.approx(table["vegas_ev"][0])
    luck = np.array([row["luck"] for row in rows])
    assert abs(luck.mean()) < 5 < luck.std()


def test_a_review_tells_luck_from_mistakes(cli):
    line = "AD>F 5>6 6>3 3>5 1>5 7>1 d W>6 d d W>3 d d d"
    command = f"review 1 --rules vegas1 --policy classic --reshuffles 500 --line '{line}'"
    rows, said = cli(f"{command} --json").rows, cli(command).out
    assert all((row["luck"] == 0) >= (row["shows"] is None) for row in rows)
    assert [row["shows"] for row in rows[5:8]] == ["KD", "QC", None]
    worst = min(rows, key=lambda row: row["luck"])
    assert f"worst luck came at move {worst['number']}," in " ".join(said.split())
    assert "and mistakes by −$" in " ".join(said.split())
    before = ks.Position.start("vegas1", 1, line=line[:-2]).view
    assert f"Before move 14, draw:\n{before}\nBetter: AH to its foundation" in said


def test_cards_are_no_worse_than_what_the_player_made_of_them():
    def row(unseen, seen=None):
        near = (
            each is not None and Estimate(each, each - 0.02, each + 0.02) for each in (unseen, seen)
        )
        return dict(zip(("unseen", "seen"), (each or None for each in near), strict=True))

    rows = with_luck([row(0.5, 0.0), row(0.0), row(0.4, 0.7), row(0.71, 0.1), row(0.1)])
    assert [each["luck"] for each in rows] == pytest.approx([-0.1, 0, 0.3, -0.61, 0])
