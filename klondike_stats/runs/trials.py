"""Trying the moves of a position on reshuffles of the cards that a fair player has not seen."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from klondike_stats.engine.state import Cards, State
from klondike_stats.game.dealing import reshuffled
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.policies.policy import Policy
from klondike_stats.solver.solver import Solver

Result = TypeVar("Result")
Games = NDArray[np.void]  # the `cards` home and the `score` at the end of each

_GAME = np.dtype([("cards", np.int16), ("score", np.int32)])
_A_CALL = 500  # reshuffles, so that Ctrl-C is not kept waiting


@dataclass(frozen=True)
class Trials:
    """A policy that plays on. Every move meets the same reshuffles, whatever the number of jobs."""

    policy: Policy
    policy_seed: int
    jobs: int

    def games(
        self, position: Position, moves: Sequence[Move], numbers: range, bar: Any = None
    ) -> Games:
        """A row for each move, and a column for each reshuffle."""
        return self.games_from(position.rules, position.state(), moves, numbers, bar)

    def games_from(
        self, rules: Rules, state: State, moves: Sequence[Move], numbers: range, bar: Any = None
    ) -> Games:
        def play(start: int) -> Games:
            deals = self._reshuffles(state, start, numbers.stop)
            games = np.empty((len(moves), len(deals)), _GAME)
            for row, move in zip(games, moves, strict=True):
                played = self.policy.play(
                    rules, deals, start, self.policy_seed, False, state, move.code
                )
                row[:] = played.outcomes[["cards", "score"]]
            if bar is not None:
                bar.update(len(deals))
            return games

        self.policy.warm_up(rules)
        starts = numbers[:: self._a_call]
        return np.concatenate(self._map(play, starts, self.policy.compiled), axis=1)

    def verdicts(
        self, position: Position, move: Move, numbers: Sequence[int], budget: int
    ) -> list[str]:
        """What the solver makes of these reshuffles after a move."""

        def solve(share: Sequence[int]) -> list[str]:
            solver, verdicts, made = Solver(position.rules), [], {}
            for number in share:
                start = number - number % self._a_call
                if start not in made:
                    made[start] = self._reshuffles(position.state(), start, start + self._a_call)
                after = position.with_cards(made[start][number - start]).after_code(move.code)
                verdicts.append(solver.solve(after.codes(), budget, None, after.state()).verdict)
            return verdicts

        shares = [numbers[job :: self.jobs] for job in range(min(self.jobs, len(numbers)))]
        return [verdict for share in self._map(solve, shares, True) for verdict in share]

    @property
    def _a_call(self) -> int:
        return _A_CALL if self.policy.pace >= 1000 else 2

    def _reshuffles(self, state: State, start: int, stop: int) -> Cards:
        return reshuffled(state, self.policy_seed, start, min(start + self._a_call, stop))

    def _map(
        self, work: Callable[[Any], Result], items: Iterable[Any], in_threads: bool
    ) -> list[Result]:
        pool = ThreadPoolExecutor(self.jobs if in_threads else 1)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
