"""The search on the engine against a search of every legal move, on games with few ranks."""

import random
from itertools import islice, product

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.compiled.declare import entry_point
from klondike_stats.engine.moves import move_name
from klondike_stats.engine.play import lay_out, reveal
from klondike_stats.game.dealing import new_states
from klondike_stats.solver.plain_search import (
    PLAIN_DEPTH,
    PlainFrame,
    PlainSearch,
    run_plain_search,
)
from klondike_stats.solver.transpositions import new_words
from tests.helpers import most_cards, mostly_slow
from tests.referee import RANKS, House, after

RULE_SETS = [
    ks.Rules(pack, spaces=spaces, runs=runs, draw=draw, passes=passes, take_backs=draw != 2)
    for pack, spaces, runs in product(
        ("draw3", "double", "jokers"), ("king", "any"), ("part", "whole")
    )
    for draw, passes in ((1, 1), (2, None), (3, None), (3, 2))
]
FRAMES, WORDS, LINE = PlainFrame.array(PLAIN_DEPTH), new_words(), np.zeros(100_000, np.int32)


@entry_point
def deal_face_up(state, deal):
    lay_out(state, deal)
    reveal(state, deal)


def searched(rules, tableau, stock, **settings):
    deal, state = ks.Deal(tableau, stock).codes(), new_states(rules)[0]
    goal = len(deal) - rules.jokers
    state.rules.columns, state.rules.stock_size, state.rules.cards_to_win = (
        len(tableau),
        len(stock),
        goal,
    )
    if rules.spaces == "king":
        state.rules.fills_space = 0xF << goal // rules.decks - 4
    deal_face_up(state, deal)
    search = PlainSearch.new(budget=10**8, cards_upper=goal, **settings)
    length = run_plain_search(search, state, deal, FRAMES, WORDS, LINE, np.zeros(1, np.int8))
    line = map(move_name, LINE[: max(0, length)].tolist())
    assert after(tableau, stock, House.like(rules), line).cards == search.cards
    return search.cards, search.cards_upper, goal


def small_games(rules):
    """Those that the search of every move can finish, each with the most cards that go up."""
    rng = random.Random(rules.label)
    small = rules.decks == 2 or rules.jokers or rules.spaces == "any"
    for _ in range(200):
        ranks = 2 if rules.decks == 2 else 3 if small else 5
        cards = [rank + suit for rank in RANKS[:ranks] for suit in "CDHS"] * rules.decks
        cards = rng.sample(cards + ["X1", "X2"][: rules.jokers], len(cards) + rules.jokers)
        columns = 2 if small and rng.random() < 0.7 else 3
        tableau = [[cards.pop() for _ in range(column + 1)] for column in range(columns)]
        if (most := most_cards(tableau, cards, rules, 1000)) is not None:
            yield tableau, cards, most


@pytest.mark.parametrize("rules", mostly_slow(RULE_SETS), ids=str)
@pytest.mark.slow
def test_it_agrees_with_unpruned_search(rules):
    games = list(islice(small_games(rules), 3 if rules.jokers else 12))
    assert len(games) >= 3
    for tableau, stock, most in games:
        for pruned in (True, False):
            prunings = {"safe_cards": pruned, "same_reach": pruned}
            assert searched(rules, tableau, stock, for_cards=True, **prunings)[:2] == (most, most)
            found, upper, goal = searched(rules, tableau, stock, **prunings)
            assert (found == goal) == (upper == goal) == (most == goal)
