"""The engine against recorded games, the referee and the properties that the rules imply."""

from collections import Counter
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.game.rules import POINTS
from tests.helpers import json_lines, referee_for, rule_sets
from tests.referee import House, IllegalMoveError, after

COUNTERS = ("cards", "score", "moves", "recycles")

walks = given(rule_sets, st.integers(0, 2**40), st.randoms(use_true_random=True))


def walk(rules, number, rng, steps=150):
    """The game and the referee before each of some random moves, which lean toward progress."""
    (deal,) = ks.deal(rules, deal=number)
    game, referee = ks.Position.dealt(rules, deal.codes()), referee_for(deal, rules)
    for _ in range(steps):
        yield game, referee
        if not game.moves:
            return
        leanings = [1 + 9 * (m.to_foundation or m.turns_card or m.from_waste) for m in game.moves]
        (move,) = rng.choices(game.moves, leanings)
        game = game.after(move)
        referee.play(str(move))


@pytest.mark.parametrize("row", json_lines("winning_lines.jsonl"), ids=lambda row: row["rules"])
def test_recorded_games_replay_with_their_counters(row):
    expected = {name: row[name] for name in COUNTERS}
    game = ks.replay(row["rules"], deal=row, line=row["line"]).row(0, named=True)
    assert {name: game[name] for name in COUNTERS} == expected
    assert (game["won"], game["vegas"], game["line"]) == (True, 208, row["line"])
    house = House.like(ks.Rules.parse(row["rules"]))
    assert after(row["tableau"], row["stock"], house, row["line"]).counters() == expected


@walks
def test_moves_and_view_are_the_referees(rules, number, rng):
    for game, referee in walk(rules, number, rng):
        view = game.view
        assert sorted(game.moves) == ([] if referee.won else sorted(referee.legal_moves()))
        assert [list(column.cards) for column in view.columns] == referee.up
        assert [column.face_down for column in view.columns] == list(map(len, referee.down))
        for shown, pile in ((view.stock, referee.stock), (view.waste, referee.waste)):
            assert list(shown) == [
                None if place in referee.unseen else card for place, card in pile
            ]
        assert (view.score, view.cards_home) == (referee.score, referee.cards)


@walks
def test_cards_are_conserved(rules, number, rng):
    (deal,) = ks.deal(rules, deal=number)
    pack = Counter(chain(*deal.tableau, deal.stock))
    for game, _ in walk(rules, number, rng):
        view = game.view
        held = Counter(chain(view.stock, view.waste, *(column.cards for column in view.columns)))
        held.update(r + top.suit for top in view.foundations for r in "A23456789TJQK"[: top.rank])
        hidden = held.pop(None, 0) + sum(column.face_down for column in view.columns)
        assert held <= pack
        assert held.total() + hidden == pack.total()


@walks
def test_no_cycle_gains_dollars_or_points(rules, number, rng):
    """Unless a take-back costs less than the card scores for going up again."""
    met, penalty = {}, max(rules.take_back_penalty, rules.foundation_points)
    rules = ks.Rules.parse(rules, score_floor=False, take_back_penalty=penalty)
    for game, _ in walk(rules, number, rng, 300):
        view = game.view
        position = view.columns, view.stock, view.waste
        cards, score = met.get(position, (view.cards_home, view.score))
        assert view.cards_home == cards
        assert view.score <= score
        met[position] = view.cards_home, view.score


@walks
def test_an_idle_pass_keeps_the_order(rules, number, rng):
    *_, (game, _) = walk(ks.Rules.parse(rules, passes=None, sight="packet"), number, rng, 30)

    def through_the_stock():
        nonlocal game
        while "draw" in game.moves:
            game = game.after("draw")
        return game.view.waste

    before = through_the_stock()
    if before:
        game = game.after("recycle")
        assert through_the_stock() == before


@given(rule_sets, st.integers(0, 2**40))
def test_every_game_ends_even_if_its_player_never_resigns(rules, number):
    asked = []

    def restless(view, moves):
        asked.append(view.moves_made)
        assert len(asked) <= 60
        return view.rng.choice(moves)

    game = ks.replay(ks.Rules.parse(rules, move_cap=60), restless, deal=number).row(0, named=True)
    assert asked == list(range(len(asked)))
    assert (game["end"] == "cap") == (len(asked) == 60)
    assert game["end"] == "cap" or rules.passes is not None


def test_a_player_who_moves_a_card_to_and_fro_stops_at_the_cap():
    def shuttle(view, moves):
        return next((move for move in moves if move.to_column and move.card.is_joker), moves[-1])

    with_joker = next(deal for deal in ks.deal("jokers", deals=9) if "X1" in deal.stock)
    games = ks.replay("jokers --move-cap 200 --draw 1", shuttle, deal=with_joker)
    assert games.select("end", "moves").unique().rows() == [("cap", 200)]


@pytest.mark.parametrize(
    ("label", "score"),
    [
        ("draw3", -60),
        ("draw3 --recycle-penalty 7", -21),
        ("draw3 --free-recycles 2", -20),
        ("draw3 --score-floor", 0),
        ("draw1", 0),
        ("draw3 --draw 2", 0),
    ],
)
def test_what_three_recycles_cost(label, score):
    rules = ks.Rules.parse(label)
    game = ks.Position.dealt(rules, ks.deal(rules)[0].codes())
    while game.view.recycles < 3:
        game = game.after(game.moves[-1])
    assert game.view.score == score


def test_turning_after_the_last_card_move_is_dropped():
    row = json_lines("winning_lines.jsonl")[0]
    line = [*row["line"][:7], *["draw"] * 4, "recycle", "draw"]
    game = ks.replay("draw3", deal=row, line=line).row(0, named=True)
    assert game["line"] == row["line"][:7]
    assert (game["moves"], game["recycles"], game["idle_recycles"], game["score"]) == (7, 0, 1, 20)


@pytest.mark.parametrize("move", ["recycle", "9C:1>F", "JH:2>1", "4C:2>2", "QC:W>1", "AS:F>1"])
def test_engine_and_referee_refuse_an_illegal_move(move):
    row = json_lines("winning_lines.jsonl")[0]
    with pytest.raises(ks.InputError, match=f"Move 1, '{move}', is illegal"):
        ks.replay(deal=row, line=[move])
    with pytest.raises(IllegalMoveError):
        after(row["tableau"], row["stock"], House(), [move])


def test_all_cards_face_up_is_not_yet_a_win():
    games = ks.simulate("draw3", "random", 20_000, out=None, progress=False)
    assert not games.filter(face_down=0)["won"].all()


@pytest.mark.parametrize("points", [(10, 5, 5, 15), (100, 20, 20, 15), (5, 10, 0, 200)])
def test_each_of_the_four_values_scores_its_moves(points):
    rules = ks.Rules("draw1", **dict(zip(POINTS, points, strict=True)))
    games = ks.replay(rules, "greedy", 60)
    for game in games.rows(named=True):
        places = [move.partition(":")[2] for move in game["line"]]
        up, back = (sum(each in place for place in places) for each in (">F", "F>"))
        from_waste = sum(place.startswith("W") and place != "W>F" for place in places)
        turned = 21 - sum(
            c.face_down
            for c in ks.Position.start(rules, game["deal"], line=game["line"]).view.columns
        )
        counts = up, from_waste, turned, -back
        assert game["score"] == sum(
            count * each for count, each in zip(counts, points, strict=True)
        )
    assert (rules.label == "draw1") == (points == (10, 5, 5, 15))
    low, high = (summary := ks.summarize(games).row(0, named=True))["mean_score_ci"]
    assert low < summary["mean_score"] < high
