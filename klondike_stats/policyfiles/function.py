"""Users' policies: plain Python functions of the fair view and the legal moves."""

import sys
import traceback
from abc import abstractmethod
from collections.abc import Callable
from contextlib import redirect_stdout
from random import Random
from typing import Any

from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Batch, Outcomes
from klondike_stats.engine.shuffle import Cards
from klondike_stats.errors import InputError, PolicyError, shorten
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.game import Game
from klondike_stats.game.rules import Rules
from klondike_stats.game.view import Move, View
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.fingerprint import fingerprint

PolicyFunction = Callable[[View, list[Move]], Move | str | None]


class PythonPolicy(Policy):
    """Plays by calling a function, and checks each move that it returns."""

    compiled = False
    pace = 100.0

    @abstractmethod
    def function(self) -> PolicyFunction:
        """The function that chooses the moves."""

    def warm_up(self) -> None:
        Game(Rules(), shuffled(Rules(), 0, 0, 1)[0])

    def play_into(
        self,
        rules: Rules,
        batch: Batch,
        deals: Cards,
        outcomes: Outcomes,
        lines: Moves,
    ) -> None:
        with redirect_stdout(sys.stderr):  # a policy's print() must not end up among the results
            choose = self.function()
            for row, deal in enumerate(deals):
                game = Game(rules, deal, auto_complete=True)
                number = int(batch.first_number) + row
                self._play(game, choose, Random(f"{batch.policy_seed} {number}"), number)
                outcomes[row] = game.outcomes[0]
                lines[min(row, len(lines) - 1)] = game.line

    def _play(self, game: Game, choose: PolicyFunction, rng: Random, number: int) -> None:
        memo: dict[Any, Any] = {}
        while game.moves:
            try:
                move = choose(game.view(rng, memo), list(game.moves))
            except (Exception, SystemExit) as error:
                what = f"raised {type(error).__name__}"
                raise self._failure(game, number, what, users_traceback(error)) from error
            if move is None:
                return
            try:
                game.play(move)
            except InputError:
                remedy = f"Return None to resign, or one of: {' '.join(game.moves)}"
                what = f"chose the illegal move {shorten(move)}"
                raise self._failure(game, number, what, remedy) from None

    def _failure(self, game: Game, number: int, what: str, detail: str) -> PolicyError:
        place = f"deal {number}, move {game.moves_made + 1}"
        return PolicyError(f"Policy {self.label} {what} at {place} ({game.rules}).\n{detail}")


class LivePolicy(PythonPolicy):
    """A function from a notebook or a script."""

    def __init__(self, function: PolicyFunction) -> None:
        self._function = function
        named = getattr(function, "func", function)  # a partial goes by its function's name
        self.label, self.argument = getattr(named, "__name__", type(named).__name__), ""
        self._fingerprint = fingerprint(function)

    def identity(self, rules: Rules) -> dict[str, Any]:
        return {"function": self._fingerprint}

    def function(self) -> PolicyFunction:
        return self._function


def users_traceback(error: BaseException) -> str:
    """The traceback from below the frame that caught it, which is ours."""
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
