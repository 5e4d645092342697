"""The solver against a search of every legal move, on games with few ranks."""

import random

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.engine.cards import CODES
from klondike_stats.game.dealing import new_states
from klondike_stats.solver.pruning import PRUNINGS
from klondike_stats.solver.set_search import SetSearch
from klondike_stats.solver.transpositions import new_words
from tests.helpers import most_cards, mostly_slow
from tests.referee import RANKS

RULE_SETS = [
    ks.Rules(draw=draw, passes=passes, take_backs=take_backs)
    for draw in (1, 2, 3, 4)
    for passes in (1, 2, 3, None)
    for take_backs in (True, False)
]
RULE_SETS += [ks.Rules.parse(rules, spaces="any") for rules in RULE_SETS]
RULE_SETS += [ks.Rules(draw=draw, passes=4 if draw % 2 else None) for draw in range(5, 25)]


GO_ON, WORDS = np.zeros(1, np.int8), new_words()


def set_search(rules, goal="win", without=()):
    return SetSearch(rules, goal, without, WORDS)


def small_game(rng, ranks, columns, in_stock):
    cards = [rank + suit for rank in RANKS[:ranks] for suit in "CDHS"]
    rng.shuffle(cards)
    stock, dealt = cards[:in_stock], cards[in_stock:]
    cuts = [0, *sorted(rng.sample(range(1, len(dealt)), columns - 1)), len(dealt)]
    return [dealt[cuts[index] : cuts[index + 1]] for index in range(columns)], stock


def revealed(tableau, stock, rules):
    state = new_states(rules)[0]
    state.rules.columns = len(tableau)
    state.rules.cards_to_win = len(stock) + sum(map(len, tableau))
    for index, column in enumerate(tableau):
        state.columns[index, : len(column)] = [CODES[card] for card in column]
        state.height[index], state.face_down[index] = len(column), len(column) - 1
        state.run[index] = 1 << CODES[column[-1]]
    state.talon[: len(stock)], state.stock = [CODES[card] for card in stock], 2 ** len(stock) - 1
    return state


def searched(solver, state):
    search = solver.search(state, 10**9, GO_ON)
    return search.cards, search.cards_upper


@pytest.mark.parametrize("rules", mostly_slow(RULE_SETS), ids=str)
def test_it_agrees_with_unpruned_search(rules):
    rng, for_wins, for_cards = (
        random.Random(rules.label),
        set_search(rules),
        set_search(rules, "cards"),
    )
    for _ in range(40):
        ranks = rng.choice([3, 4, 4, 5] if rules.spaces == "king" else [2, 3, 3])
        game = small_game(rng, ranks, rng.choice([2, 3, 3]), rng.randint(2, min(8, 4 * ranks - 3)))
        state = revealed(*game, rules)
        most = most_cards(*game, rules)
        assert searched(for_cards, state) == (most, most), game
        found, upper = searched(for_wins, state)
        assert (found == 4 * ranks) == (upper == 4 * ranks) == (most == 4 * ranks), game


@pytest.mark.parametrize("rules", mostly_slow(RULE_SETS[:64]), ids=str)
def test_no_pruning_changes_an_answer(rules):
    """These games are large enough for the easier games to be asked."""
    rng, results = random.Random(rules.label), set()
    plain = set_search(rules, "cards", PRUNINGS)
    choices = [(), *([name] for name in PRUNINGS)]
    solvers = [(set_search(rules, "win", off), set_search(rules, "cards", off)) for off in choices]
    for _ in range(60):
        game = small_game(rng, 7, 4 if rules.spaces == "king" else 3, 12)
        state = revealed(*game, rules)
        most, _ = searched(plain, state)
        results.add(most)
        for for_wins, for_cards in solvers:
            assert searched(for_cards, state) == (most, most), game
            assert (searched(for_wins, state)[0] == 28) == (most == 28), game
    assert len(results) > 3
    assert 28 in results or rules.spaces == "any"  # whose games have fewer columns


@pytest.mark.parametrize("name", PRUNINGS)
def test_each_pruning_saves_work(name):
    rules, rng = ks.Rules("draw1" if name == "lazy_stock" else "draw3"), random.Random(0)
    games = [small_game(rng, 9, 4, 16) for _ in range(60)]

    def nodes(solver):
        return sum(solver.search(revealed(*game, rules), 10**8, GO_ON).nodes for game in games)

    assert nodes(set_search(rules)) < nodes(set_search(rules, without=[name]))
