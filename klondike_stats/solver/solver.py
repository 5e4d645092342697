"""The solver as Python sees it."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from klondike_stats.compiled.declare import entry_point
from klondike_stats.engine.loop import WON
from klondike_stats.engine.moves import Moves, move_name
from klondike_stats.engine.play import lay_out, reveal
from klondike_stats.engine.state import Cards, Rulebook, State, States
from klondike_stats.errors import check_known
from klondike_stats.game.dealing import new_states, rulebook
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.solver.beam import BEAM_DEPTH, CHILDREN, Beam, Child, run_beam
from klondike_stats.solver.lines import TidyScratch, path_to_moves, tidy
from klondike_stats.solver.plain_search import (
    PLAIN_DEPTH,
    PlainFrame,
    PlainFrames,
    PlainSearch,
    run_plain_search,
)
from klondike_stats.solver.pruning import PRUNINGS
from klondike_stats.solver.set_search import SetSearch, StopFlag
from klondike_stats.solver.transpositions import new_words

GOALS = ("win", "cards", "short")
_FIRST_WIDTH, _WIDEST = 16, 50_000
_HELPERS = CompiledPolicy("expert", {"goal": "wins"}), CompiledPolicy("classic", {})


def version_for(rules: Rules) -> int:
    """Return the solver's version under these rules, for a run's identity.

    Raise it whenever verdicts, lines or node counts change. A change in a helper bot's play can do
    that too.
    """
    has_helpers = rules.decks == 2 or rules.jokers or rules.runs == "whole"
    return 4 if has_helpers else 2


class Solution(NamedTuple):
    verdict: str
    cards: int  # what the line reaches
    cards_upper: int  # no line reaches more
    nodes: int
    line: list[str]
    shortest: bool = False  # whether it is proved that no winning line is shorter


def check_search(goal: str, without: Collection[str]) -> None:
    check_known("goal", [goal], GOALS)
    check_known("pruning", without, PRUNINGS)


class Solver:
    """A solver that reuses its memory from deal to deal. `without` names prunings to omit."""

    def __init__(self, rules: Rules, goal: str = "win", without: Collection[str] = ()) -> None:
        check_search(goal, without)
        self._rules, self._without = Rules.parse(rules, move_cap=MAX_MOVE_CAP), without
        self._goal, self._short = ("win", True) if goal == "short" else (goal, False)
        self._words, self._line = new_words(), np.zeros(MAX_MOVE_CAP, np.int32)
        self._states, self._tidying = new_states(self._rules), TidyScratch.new()
        self._rulebook = rulebook(self._rules)
        one_deck = rules.decks == 1 and not rules.jokers
        self._sets = SetSearch(rules, self._goal, without, self._words) if one_deck else None

    def solve(
        self, deal: Cards, budget: int, stop: StopFlag | None = None, origin: State | None = None
    ) -> Solution:
        """Solve a deal from its start, or from a state that it has come to."""
        stop = np.zeros(1, np.int8) if stop is None else stop
        if origin is not None:
            self._states[0] = origin
        _set_up_states(self._states, self._rulebook, deal, origin is None)
        self._tidying.start = self._states[1]
        if self._sets and self._rules.runs == "part":
            search = self._sets.search(self._states[1], budget, stop)
            length = path_to_moves(search, self._states[0], deal, self._line)
            cards, upper, nodes = search.cards, search.cards_upper, search.nodes
        else:
            cards, upper, nodes, length = self._solve_on_the_engine(deal, budget, stop)
        length = tidy(self._tidying, deal, self._line, length, cards)
        goal, shortest = self._rules.cards_to_win, False
        if self._short and cards == goal:
            length, nodes, shortest = self._shorten(deal, length, nodes, budget, stop)
        verdict = "winnable" if cards == goal else "unwinnable" if upper < goal else "undecided"
        line = [*map(move_name, self._line[:length].tolist())]
        return Solution(verdict, int(cards), int(upper), int(nodes), line, shortest)

    def _shorten(
        self, deal: Cards, length: int, nodes: int, budget: int, stop: StopFlag
    ) -> tuple[int, int, bool]:
        """Shorten a win with ever wider beams. Return its length, the nodes, and if it is shortest.

        Each beam is bounded by the best line so far, and the last takes the rest of the budget.
        """
        beam = Beam.new(width=_FIRST_WIDTH, budget=budget, nodes=nodes, length=length)
        while not stop[0]:
            width, before = int(beam.width), beam.nodes
            trail = np.empty((BEAM_DEPTH, width, 2), np.int32)
            space = State.array(2 * width), Child.array(CHILDREN * width), trail, self._words
            run_beam(beam, self._tidying.start, deal, *space, self._line, stop)
            affordable = 0.85 * width * (budget - beam.nodes) / max(1, beam.nodes - before)
            beam.width = min(_WIDEST, 5 * width if affordable > 25 * width else int(affordable))
            if beam.exhaustive or beam.width <= width:
                break
        return int(beam.length), int(beam.nodes), bool(beam.exhaustive)

    def _solve_on_the_engine(
        self, deal: Cards, budget: int, stop: StopFlag
    ) -> tuple[int, int, int, int]:
        """Solve under rules that the set search cannot take.

        Return the cards reached, their upper bound, the nodes and the line's length. A bot's line
        gives a quick start, and the game with parts of runs a quick bound.
        """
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
        self._line[: len(line)] = line
        return cards, upper, nodes, len(line)

    @cached_property
    def _frames(self) -> PlainFrames:
        return PlainFrame.array(PLAIN_DEPTH)

    def _best_of_the_bots(self, deal: Cards, budget: int) -> tuple[int, Moves, int]:
        """Return the cards and line of the bots' best game, and all their moves as a node count."""
        cards, line, nodes = int(self._states[0].cards_home), self._line[:0], 0
        rules = Rules.parse(self._rules, retries=0)
        for bot in _HELPERS:
            outcomes, lines, _ = bot.play(rules, deal[None], 0, 0, True, self._states[0])
            game = outcomes[0]
            if nodes + game["moves_played"] > budget or cards == self._rules.cards_to_win:
                break
            nodes += int(game["moves_played"])
            if game["cards"] > cards and (self._goal == "cards" or game["end"] == WON):
                cards, line = int(game["cards"]), lines[0, : game["moves"]]
        return cards, line, nodes


@entry_point
def _set_up_states(states: States, rules: Rulebook, deal: Cards, fresh: bool) -> None:
    """Make the first state the start of the line, and the second a copy with all cards shown."""
    states[0].rules = rules
    if fresh:
        lay_out(states[0], deal)
    states[0].moves = states[0].kept_moves = 0
    states[1] = states[0]
    reveal(states[1], deal)
