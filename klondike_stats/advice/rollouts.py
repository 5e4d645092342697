"""Playing each move of a position out on the same reshuffles, and the figures that gives."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from threading import get_ident
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.engine.moves import NO_MOVE
from klondike_stats.engine.state import Cards, State
from klondike_stats.game.dealing import reshuffled
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Goal, Rules
from klondike_stats.policies.policy import Policy
from klondike_stats.solver.solver import Solution, Solver
from klondike_stats.stats.intervals import Estimate, Row, mean_of, paired_rate_difference, wilson
from klondike_stats.threads import map_in_threads

Endings = NDArray[np.void]  # the `cards` home and the `score` at the end of each

_GAME = np.dtype([("cards", np.int16), ("score", np.int32)])
_BATCH = 500  # reshuffles, so that Ctrl-C is not kept waiting


@dataclass(frozen=True)
class RollOuts:
    """A policy that plays on. Every move meets the same reshuffles, whatever the number of jobs."""

    policy: Policy
    policy_seed: int
    jobs: int

    def games(
        self, position: Position, moves: Sequence[Move], numbers: range, bar: Any = None
    ) -> Endings:
        """Return how the games end, with a row for each move and a column for each reshuffle."""
        return self.games_from(position.rules, position.state(), moves, numbers, bar)

    def games_from(
        self,
        rules: Rules,
        state: State,
        moves: Sequence[Move | None],
        numbers: range,
        bar: Any = None,
    ) -> Endings:
        """Return the same from a state. With None for a move, the policy makes the first too."""

        def play(start: int) -> Endings:
            deals = self._reshuffles(state, start)[: numbers.stop - start]
            games = np.empty((len(moves), len(deals)), _GAME)
            for row, move in zip(games, moves, strict=True):
                played = self.policy.play(
                    rules,
                    deals,
                    start,
                    self.policy_seed,
                    False,
                    state,
                    move.code if move else NO_MOVE,
                )
                row[:] = played.outcomes[["cards", "score"]]
            if bar is not None:
                bar.update(len(deals))
            return games

        self.policy.warm_up(rules)
        threads = self.jobs if self.policy.compiled else 1
        return np.concatenate(
            [*map_in_threads(play, numbers[:: self._batch_size], threads)], axis=1
        )

    def verdicts(
        self, position: Position, games: Mapping[Move, Endings], solves: int, budget: int
    ) -> dict[Move, list[str]]:
        """Return the solver's verdicts on the first so many reshuffles that each move lost."""
        won = {move: each["cards"] == position.rules.cards_to_win for move, each in games.items()}
        losers = defaultdict(list)
        for move, wins in won.items():
            for number in np.flatnonzero(~wins)[:solves].tolist():
                losers[number].append(move)
        solvers = cache(lambda thread: Solver(position.rules))
        batch_from = lru_cache(2 * self.jobs)(partial(self._reshuffles, position.state()))

        def solve(number: int) -> dict[Move, str]:
            place = number % self._batch_size
            deal = batch_from(number - place)[place]
            is_winnable = any(wins[number] for wins in won.values())
            solver, there = solvers(get_ident()), position.with_cards(deal)
            return _verdicts_after(solver, there, losers[number], is_winnable, budget)

        solved = [*map_in_threads(solve, sorted(losers), self.jobs)]
        return {move: [each[move] for each in solved if move in each] for move in games}

    @property
    def _batch_size(self) -> int:
        return _BATCH if self.policy.pace >= 1000 else 2

    def _reshuffles(self, state: State, start: int) -> Cards:
        return reshuffled(state, self.policy_seed, start, start + self._batch_size)


def _verdicts_after(
    solver: Solver, position: Position, moves: Sequence[Move], is_winnable: bool, budget: int
) -> dict[Move, str]:
    """Return the verdict after each move. All share the position's own, unless that is a win."""

    def solve(there: Position) -> Solution:
        return solver.solve(there.codes(), budget, None, there.state())

    winning = []
    if len(moves) > 1 and not is_winnable:
        if (before := solve(position)).verdict != "winnable":
            return dict.fromkeys(moves, before.verdict)
        winning = before.line[:1]
    return {
        move: "winnable" if str(move) in winning else solve(position.after_code(move.code)).verdict
        for move in moves
    }


Values = NDArray[np.float64]  # what each reshuffle came to, in a goal's unit


def worth(cards: Any, score: Any, rules: Rules, goal: Goal) -> Any:
    """Return what a game with these cards home and this score is worth. They may be arrays."""
    by_goal = {"wins": cards == rules.cards_to_win, "dollars": rules.vegas(cards * 1.0)}
    return by_goal.get(goal.name, score) * 1.0


def results_of(games: Endings, rules: Rules, goal: Goal) -> Values:
    return np.asarray(worth(games["cards"], games["score"], rules, goal))


def figures(games: Endings, rules: Rules, goal: Goal, confidence: float) -> Row:
    """Return one move's chance to win and its Vegas net, and its score if that is the goal."""
    most, cards = rules.cards_to_win, games["cards"].astype(float)
    row = wilson(int((cards == most).sum()), len(cards), confidence).named("win_rate")
    home = _mean(cards, confidence, (0, most))
    row |= home.scaled(rules.card_price, -rules.stake).named("vegas_ev")
    if goal.name == "score":
        row |= _mean(games["score"].astype(float), confidence).named(goal.measure)
    return row


def _mean(values: Values, confidence: float, within: tuple[int, int] | None = None) -> Estimate:
    return mean_of(len(values), float(values.sum()), float((values**2).sum()), confidence, within)


def lead_of(a: Values, b: Values, goal: Goal, confidence: float) -> Estimate:
    """Return the mean of `a` minus `b`, with its interval."""
    if goal.name != "wins":
        return _mean(a - b, confidence)
    return paired_rate_difference(int((a > b).sum()), int((a < b).sum()), len(a), confidence)


def winnable_columns(wins: Estimate, verdicts: Sequence[str], confidence: float) -> Row:
    """Return the share that can be won: the policy's wins, and the solver's among the rest."""
    counts = Counter(verdicts)
    proved, open_too = (
        _with_rescued(wins, rescued, len(verdicts), confidence)
        for rescued in (counts["winnable"], counts["winnable"] + counts["undecided"])
    )
    share = Estimate(proved.value, proved.low, open_too.high).named("winnable")
    return share | {
        "winnable_upper": open_too.value if verdicts else 1.0,
        "solved": len(verdicts),
        "undecided": counts["undecided"],
    }


def _with_rescued(wins: Estimate, rescued: int, tried: int, confidence: float) -> Estimate:
    """Add the solver's share of the lost games. Errors combine as in `sum_of`."""
    share = wilson(rescued, tried, confidence) if tried else Estimate(0.0, 0.0, 1.0)
    value = wins.value + (1 - wins.value) * share.value
    below, above = (
        math.hypot((1 - share.value) * (end - wins.value), (1 - wins.value) * (other - share.value))
        for end, other in zip(wins.bounds, share.bounds, strict=True)
    )
    return Estimate(value, value - below, value + above).clipped(0, 1)
