"""Advice is tested by following it."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import klondike_stats as ks
from experiments.equal_moves import demoted
from experiments.follow_advice import advised, cards_of, followed, from_its_screen
from klondike_stats.stats.intervals import mean_of

ACE_IS_UP = "draw QD:6>2 2C:7>6 draw draw 5D:7>4 AD:7>F 6S:4>7"
# The eight can go up, and then nothing can move.
BLOCKED = "Foundations: KC KD KH 7S\n1: 8S\n2: 1 TS\n3: 2 JS\n4: -\n5: -\n6: -\n7: -\n"
SCREEN = """Foundations: 2C 3D
Stock: 0
Waste: 2S QD AH
1: TS 9H
2: 3H
3: 2 7C 6H
4: 2 JC
5: 4 9S
6: 5 7H
7: 3 KC
"""
# `expert` would take a card back for the jack, think better of it, and draw.
WAVERING = """Foundations: 4D AH TS
Stock: 12
Waste: 5D 4C JS
1: KD QC JD TC 9D
2: KH
3: 1 TD 9C
4: 3C
5: 3 7C 6D 5C
6: 1 2C
7: 3 6C
"""


def retyped(position):
    """As a person who kept notes would type it again: no score or moves, and few recycles."""
    keys = ["tableau", "face_down", "stock", "waste", "foundations", "unseen"]
    keys += ["recycles"] * bool(position.rules.passes)
    row = position.to_dict()
    return ks.Position.parse({key: row[key] for key in keys if key in row}, position.rules)


def game_of(rules, deal, policy="expert"):
    return ks.replay(rules, policy, deal=deal).row(0, named=True)


def only_draws(view, moves):
    return "draw" if "draw" in moves else None


def test_an_ace_is_not_taken_back_to_be_put_up_again():
    start = ks.Position.start(deal=25, line=ACE_IS_UP)
    rows = ks.odds(position=start, reshuffles=200, solves=0).rows(named=True)
    assert [row["pointless"] for row in rows if row["move"].startswith("AD:F")] == [True]
    assert [row["advice"] for row in rows] == [True, False, False, False]
    assert (rows[0]["own"], rows[0]["best"]) == (True, True)
    steps = list(islice(advised(start, reshuffles=20), 12))
    assert len({cards_of(position) for _, position in steps}) == 12
    assert not any(row["move"].startswith("AD") for row, _ in steps)


def test_a_clearly_better_move_overrules_the_player():
    table = ks.odds("vegas1", 1, policy=only_draws, reshuffles=20, solves=0)
    assert table.select("move", "advice", "vegas_ev").row(0) == ("AD:2>F", True, -47)
    assert table.filter(own=True).select("move", "best").rows() == [("draw", False)]


def test_the_plan_runs_through_the_next_card_move_and_no_unseen_card(cli):
    assert ks.odds(deal=7, reshuffles=5, solves=0)["plan"][0].to_list() == ["draw"]
    line = game_of("draw3", 7)["line"]
    at = next(at for at in range(9, len(line)) if line[at : at + 2] == ["draw"] * 2)
    plan = ks.odds(deal=7, line=line[:at], reshuffles=5, solves=0)["plan"][0].to_list()
    assert plan == line[at : at + len(plan)]
    assert [":" in move for move in plan] == [False] * (len(plan) - 1) + [True]
    said = cli("odds --deal 7 --reshuffles 5 --solves 0 --line", " ".join(line[:at])).out
    assert said.startswith("Rules: draw3\n")
    assert "Play: draw " in said
    assert f", then {plan[-1][:2]} to " in said


def test_a_hopeless_game_is_said_to_be_so_but_vegas_is_played_for_every_card(cli):
    Path("mine.txt").write_text(BLOCKED)
    command = "odds --file mine.txt --no-take-backs --reshuffles 50"
    assert [row["advice"] for row in cli(command, "--json").rows] == [False]
    said = cli(command).out
    assert ("Hopeless" in said, "Play" in said) == (True, False)
    for for_dollars in ("--rules vegas3", "--goal dollars"):
        assert "Play: 8S to its foundation" in cli(f"{command} {for_dollars}").out
    assert "Stop here" in cli("odds --file mine.txt --rules vegas3 --line 8S:1>F --solves 0").out


def test_a_game_that_can_be_won_is_not_called_hopeless_because_the_player_resigns():
    position = ks.Position.parse(BLOCKED, "draw3")  # take-backs can move the jack and the ten
    table = ks.odds(position=position, policy=lambda view, moves: None, reshuffles=20)
    assert (table["win_rate"].max(), table["advice"][0]) == (0, True)


@pytest.mark.parametrize(
    ("rules", "goal", "played_for", "measure"),
    [
        ("draw1 --passes 3", "auto", "wins", "win_rate"),
        ("vegas3", "auto", "dollars", "vegas_ev"),
        ("vegas3", "wins", "wins", "win_rate"),
        ("draw3", "score", "score", "mean_score"),
    ],
)
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_moves_are_ranked_by_the_goal(rules, goal, played_for, measure):
    table = ks.odds(rules, 1, goal=goal, reshuffles=100, solves=0)
    assert set(table["goal"]) == {played_for}
    assert table.height > 2
    assert table[measure][1:].is_sorted(descending=True)


@pytest.mark.parametrize("rules", ["draw1 --scoring windows", "draw3 --scoring windows"])
def test_a_player_for_points_knows_what_its_next_recycle_costs(rules):
    """So it stops where it did in its own game, and takes no recycle to be free that is not."""
    lost = ks.replay(rules, "expert:goal=score", 20).remove(cards=52)
    ends = [ks.Position.start(rules, game["deal"], line=game["line"]) for game in lost.to_dicts()]
    tables = [ks.odds(position=end, goal="score", reshuffles=2, solves=0) for end in ends]
    assert len(tables) > 5
    assert not any(table["own"].any() for table in tables)


@pytest.mark.parametrize(("rules", "moves"), [("draw3", 3), ("draw3", 8), ("vegas3", 4)])
def test_equally_good_moves_all_keep_best_95_times_in_100(rules, moves):
    assert 0.01 < demoted(rules, moves, 400, 1500).value <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["draw3", "vegas3"])
def test_following_the_advice_never_circles_and_does_as_well_as_the_player(rules):
    games = [followed(ks.Position.start(rules, deal), reshuffles=30) for deal in range(6)]
    assert not any(game["circled"] for game in games)
    assert any(game["cards"] == 52 for game in games)
    gaps = np.array([game["cards"] - game_of(rules, at)["cards"] for at, game in enumerate(games)])
    assert np.median(gaps) == 0
    assert mean_of(len(gaps), gaps.sum(), gaps @ gaps).bounds[1] >= 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "policy", "goal"),
    [
        ("draw3", "expert", "wins"),
        ("draw3 --sight top", "expert:memory=false", "score"),
        ("draw1 --scoring windows", "expert", "score"),
        ("vegas3 --spaces any", "random", "dollars"),
        ("jokers", "classic", "wins"),
        ("draw3 --runs whole", "cheatsheet", "dollars"),
    ],
)
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_advice_that_overrules_at_the_least_excuse_does_not_circle_either(rules, policy, goal):
    options = {"policy": policy, "goal": goal, "reshuffles": 20, "confidence": 0.5}
    game = followed(ks.Position.start(rules, 3), told=retyped, **options)
    assert (game["circled"], game["moves"] > 10) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize("deal", [0, 11, 32])
def test_take_backs_that_are_free_at_a_score_of_0_lead_nobody_in_circles(deal):
    start = ks.Position.start("draw1 --scoring windows", deal)
    game = followed(start, told=retyped, goal="score", reshuffles=20, confidence=0.5)
    assert (game["circled"], game["moves"] > 10) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["draw1 --scoring windows", "draw3 --scoring windows"])
def test_advice_for_points_does_not_circle_as_the_price_of_a_recycle_changes(rules):
    game = followed(ks.Position.start(rules, 3), goal="score", reshuffles=20, confidence=0.5)
    assert (game["circled"], game["moves"] > 10) == (False, True)


@pytest.mark.parametrize(("screen", "move"), [(SCREEN, "AH:W>F"), (WAVERING, "JS:W>F")])
@pytest.mark.parametrize("flags", ["", "--passes 30", "--sight top", "--policy greedy"])
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_a_screen_alone_plays_the_card_that_it_could_not_come_back_for(cli, screen, move, flags):
    Path("screen.txt").write_text(screen)
    command = f"odds --file screen.txt --reshuffles 500 --solves 0 {flags}"
    row = cli(command, "--json").rows[0]
    assert (row["move"], row["advice"], row["screen_only"]) == (move, True, True)
    assert "add --follow" in " ".join(cli(command).out.split())


def test_advice_counts_on_memory_once_the_moves_are_given():
    position = ks.Position.parse(SCREEN).after("recycle")
    assert not ks.odds(position=position, reshuffles=5, solves=0)["screen_only"].any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "policy", "games"),
    [
        ("draw3", "expert", 6),
        ("draw1", "expert", 1),
        ("vegas3", "expert", 1),
        ("draw3 --sight top --spaces any", "greedy", 1),
        ("draw3 --runs whole", "cheatsheet", 1),
    ],
)
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_advice_that_is_followed_by_typing_each_screen_never_circles(rules, policy, games):
    options = {"told": from_its_screen, "policy": policy, "reshuffles": 20}
    ends = [followed(ks.Position.start(rules, deal), **options) for deal in range(games)]
    assert not any(end["circled"] for end in ends)
    assert all(end["cards"] for end in ends)
    assert games == 1 or any(end["cards"] == 52 for end in ends)
