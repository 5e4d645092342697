"""The solver as Python sees it."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from klondike_stats.compiled import entry_point
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import WON
from klondike_stats.engine.moves import move_name
from klondike_stats.engine.play import lay_out, reveal
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import States
from klondike_stats.errors import unknown
from klondike_stats.game.dealing import new_states
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.solver.line import spell_out
from klondike_stats.solver.plain import (
    PLAIN_DEPTH,
    PlainFrame,
    PlainFrames,
    PlainSearch,
    run_plain_search,
)
from klondike_stats.solver.pruning import PRUNINGS
from klondike_stats.solver.search import StopFlag
from klondike_stats.solver.sets import SetSearch
from klondike_stats.solver.transpositions import new_words

VERSION = (
    1  # raise it whenever verdicts, lines or node counts change; a helper's play changes them too
)
GOALS = ("win", "cards")
_HELPERS = CompiledPolicy("expert", {"goal": "wins"}), CompiledPolicy("classic", {})


class Answer(NamedTuple):
    verdict: str
    cards: int  # what the line reaches
    cards_upper: int  # no line reaches more
    nodes: int
    line: list[str]


def check_search(goal: str, without: Collection[str]) -> None:
    if goal not in GOALS:
        raise unknown("goal", goal, GOALS)
    for name in set(without) - PRUNINGS.keys():
        raise unknown("pruning", name, PRUNINGS)


class Solver:
    """Solves one deal after another in the same memory. `without` names prunings to leave out."""

    def __init__(self, rules: Rules, goal: str = "win", without: Collection[str] = ()) -> None:
        check_search(goal, without)
        self._rules, self._goal, self._without = (
            Rules.parse(rules, move_cap=MAX_MOVE_CAP),
            goal,
            without,
        )
        self._words, self._line = new_words(), np.zeros(MAX_MOVE_CAP, np.int32)
        self._states = new_states(self._rules)
        one_deck = rules.decks == 1 and not rules.jokers
        self._sets = SetSearch(rules, goal, without, self._words) if one_deck else None

    def solve(self, deal: Cards, budget: int, stop: StopFlag | None = None) -> Answer:
        stop = np.zeros(1, np.int8) if stop is None else stop
        _deal_face_up(self._states, deal)
        if self._sets and self._rules.runs == "part":
            search = self._sets.search(self._states[1], budget, stop)
            length = spell_out(search, self._states[0], deal, self._line)
            return self._answer(search.cards, search.cards_upper, search.nodes, self._line[:length])
        return self._solve_on_the_engine(deal, budget, stop)

    def _solve_on_the_engine(self, deal: Cards, budget: int, stop: StopFlag) -> Answer:
        """A bot's line is a quick start, and the game with parts of runs a quick bound."""
        cards, line, nodes = self._best_of_the_bots(deal, budget)
        upper = self._rules.cards_to_win
        if cards < upper and self._sets and "easier_games" not in self._without:
            relaxed = self._sets.search(self._states[1], (budget - nodes) // 4, stop)
            upper, nodes = relaxed.cards_upper, nodes + relaxed.nodes
        if cards < upper and (self._goal == "cards" or upper == self._rules.cards_to_win):
            search = PlainSearch.new(
                safe_cards="safe_cards" not in self._without,
                same_reach="same_reach" not in self._without,
                for_cards=self._goal == "cards",
                budget=budget,
                nodes=nodes,
                cards=cards,
                cards_upper=upper,
            )
            space = self._frames, self._words, self._line
            length = run_plain_search(search, self._states[1], deal, *space, stop)
            line = self._line[:length] if length >= 0 else line
            cards, upper, nodes = search.cards, search.cards_upper, search.nodes
        return self._answer(cards, upper, nodes, line)

    @cached_property
    def _frames(self) -> PlainFrames:
        return PlainFrame.array(PLAIN_DEPTH)

    def _best_of_the_bots(self, deal: Cards, budget: int) -> tuple[int, Moves, int]:
        """The cards and the line of the best game, and the moves of all, which count as nodes."""
        cards, line, nodes = int(self._states[0].cards_home), self._line[:0], 0
        for bot in _HELPERS:
            outcomes, lines = bot.play(self._rules, deal[None], 0, 0, True, self._states[0])
            game = outcomes[0]
            if nodes + game["moves_played"] > budget or cards == self._rules.cards_to_win:
                break
            nodes += int(game["moves_played"])
            if game["cards"] > cards and (self._goal == "cards" or game["end"] == WON):
                cards, line = int(game["cards"]), lines[0, : game["moves"]]
        return cards, line, nodes

    def _answer(self, cards: int, upper: int, nodes: int, line: Moves) -> Answer:
        goal = self._rules.cards_to_win
        verdict = "winnable" if cards == goal else "unwinnable" if upper < goal else "undecided"
        return Answer(verdict, int(cards), int(upper), int(nodes), [*map(move_name, line.tolist())])


@entry_point
def _deal_face_up(states: States, deal: Cards) -> None:
    lay_out(states[0], deal)
    states[1] = states[0]
    reveal(states[1], deal)
