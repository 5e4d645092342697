"""The search over sets of cards, as Python sees it. It takes one deck without jokers."""

from collections.abc import Collection
from copy import copy

from klondike_stats.engine.state import State
from klondike_stats.game.rules import Rules
from klondike_stats.solver.node import Problem
from klondike_stats.solver.search import FRAMES, Frame, Search, StopFlag, run_search
from klondike_stats.solver.transpositions import Words


class SetSearch:
    """The search over sets of cards, as Python calls it. It takes one deck without jokers.

    It moves parts of runs whatever the rules say, so under whole runs it is a relaxation.
    """

    def __init__(self, rules: Rules, goal: str, without: Collection[str], words: Words) -> None:
        self._blank = _blank_search(rules, goal, without)
        self._frames, self._words = Frame.array(FRAMES), words

    def search(self, revealed: State, budget: int, stop: StopFlag) -> Search:
        """Search any layout of the cards up to some rank, and return the search's record."""
        search = copy(self._blank)
        search.budget = budget
        run_search(search, revealed, self._frames, self._words, stop)
        return search


def _blank_search(rules: Rules, goal: str, without: Collection[str]) -> Search:
    free_stock = rules.draw == 1 and rules.passes is None
    search = Search.new(level_count=1 if "easier_games" in without else 2 if free_stock else 4)
    search.levels[0].problem = Problem.new(
        draw=rules.draw,
        beat=sum(1 << index for index in range(rules.draw - 1, 24, rules.draw)),
        take_backs=rules.take_backs,
        free_stock=free_stock,
        for_cards=goal == "cards",
        **{name: name not in without for name in ("safe_cards", "lazy_stock", "same_reach")},
    )
    return search
