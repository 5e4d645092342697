"""The solver as Python sees it."""

from collections.abc import Collection
from copy import copy
from typing import NamedTuple

import numpy as np

from klondike_stats.compiled import entry_point
from klondike_stats.engine.moves import move_name
from klondike_stats.engine.play import lay_out, reveal
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, States
from klondike_stats.errors import InputError, unknown
from klondike_stats.game.dealing import new_states
from klondike_stats.game.rules import Rules
from klondike_stats.solver.line import LONGEST_LINE, spell_out
from klondike_stats.solver.node import Problem
from klondike_stats.solver.pruning import PRUNINGS
from klondike_stats.solver.search import FRAMES, Frame, Search, StopFlag, run_search
from klondike_stats.solver.transpositions import new_words

VERSION = 1  # raise it whenever verdicts, lines or node counts change
GOALS = ("win", "cards")


class Answer(NamedTuple):
    verdict: str
    cards: int  # what the line reaches
    cards_upper: int  # no line reaches more
    nodes: int
    line: list[str]


def check_solvable(rules: Rules, goal: str, without: Collection[str]) -> None:
    if rules.decks != 1 or rules.jokers:
        raise InputError(
            f"The solver plays one deck without jokers, so not `{rules.preset}`. Choose draw1, "
            "draw3, vegas3 or vegas1, or estimate these rules with `simulate`."
        )
    if goal not in GOALS:
        raise unknown("goal", goal, GOALS)
    for name in set(without) - PRUNINGS.keys():
        raise unknown("pruning", name, PRUNINGS)


class Solver:
    """Solves one deal after another in the same memory. `without` names prunings to leave out."""

    def __init__(self, rules: Rules, goal: str = "win", without: Collection[str] = ()) -> None:
        check_solvable(rules, goal, without)
        self._blank = _blank_search(rules, goal, without)
        self._frames, self._words = Frame.array(FRAMES), new_words()
        self._states, self._line = new_states(rules), np.zeros(LONGEST_LINE, np.int32)

    def solve(self, deal: Cards, budget: int, stop: StopFlag | None = None) -> Answer:
        _deal_face_up(self._states, deal)
        search = self.search(self._states[1], budget, stop)
        found, upper, nodes = int(search.cards), int(search.cards_upper), int(search.nodes)
        length = spell_out(search, self._states[0], deal, self._line)
        verdict = "winnable" if found == 52 else "unwinnable" if upper < 52 else "undecided"
        return Answer(
            verdict, found, upper, nodes, list(map(move_name, self._line[:length].tolist()))
        )

    def search(self, revealed: State, budget: int, stop: StopFlag | None = None) -> Search:
        """Search any layout of the cards up to some rank, and return the search's record."""
        search = copy(self._blank)
        search.budget = budget
        stop = np.zeros(1, np.int8) if stop is None else stop
        run_search(search, revealed, self._frames, self._words, stop)
        return search


@entry_point
def _deal_face_up(states: States, deal: Cards) -> None:
    lay_out(states[0], deal)
    states[1] = states[0]
    reveal(states[1], deal)


def _blank_search(rules: Rules, goal: str, without: Collection[str]) -> Search:
    free_stock = rules.draw == 1 and rules.passes is None
    search = Search.new(level_count=1 if "easier_games" in without else 2 if free_stock else 3)
    search.levels[0].problem = Problem.new(
        draw=rules.draw,
        beat=sum(1 << index for index in range(rules.draw - 1, 24, rules.draw)),
        take_backs=rules.take_backs,
        free_stock=free_stock,
        for_cards=goal == "cards",
        **{name: name not in without for name in ("safe_cards", "lazy_stock", "same_reach")},
    )
    return search
