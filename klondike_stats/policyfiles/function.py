"""Users' Python policies: functions of the fair view and the legal moves."""

import inspect
import sys
import traceback
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import partial
from random import Random
from typing import Any

import numpy as np

from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import RESIGNED, WON, Batch, Outcomes
from klondike_stats.engine.shuffle import Cards
from klondike_stats.errors import InputError, PolicyError, shorten, unknown
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.given import outcome_of
from klondike_stats.game.named import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import REFRESH, as_bytes
from klondike_stats.game.view import Ask, View
from klondike_stats.policies.builtin import settings_suffix
from klondike_stats.policies.policy import Policy

PolicyFunction = Callable[[View, list[Move]], Move | str | None]


class PythonPolicy(Policy):
    """Plays by calling a function, and checks each move that it returns."""

    compiled = False
    pace = 500.0
    parameters: dict[str, Any]
    ask: Ask  # which its views get

    @abstractmethod
    def function(self) -> PolicyFunction:
        """Return the function that chooses the moves."""

    def check_arguments(self) -> None:
        try:
            signature = inspect.signature(self.function())
        except ValueError:  # Python cannot tell, as of some functions written in C
            return
        names = list(signature.parameters)[2:]
        try:
            signature.bind_partial("view", "moves")
        except TypeError:
            raise InputError(f"{self.label} must take two arguments: (view, moves).") from None
        try:
            signature.bind("view", "moves", **self.parameters)
        except TypeError:
            for name in self.parameters.keys() - set(names):
                raise unknown("parameter", name, names, self.label) from None
            raise InputError(
                f"{self.label} must take two arguments, (view, moves), and have a value for any "
                "other. Give it a default, or add :NAME=VALUE."
            ) from None

    def parameter_identity(self) -> dict[str, Any]:
        """Return the parameters as JSON values, for the policy's identity."""
        plain = {
            name: value if isinstance(value, int | float | str) else repr(value)
            for name, value in self.parameters.items()
        }
        return {"parameters": plain} if plain else {}

    def warm_up(self, rules: Rules) -> None:
        outcome_of(Position.dealt(Rules(), shuffled(Rules(), 0, 0, 1)[0]))

    def play_into(
        self,
        rules: Rules,
        batch: Batch,
        deals: Cards,
        outcomes: Outcomes,
        lines: Moves,
    ) -> None:
        first_number, policy_seed = int(batch.first_number), int(batch.policy_seed)
        origin = as_bytes(batch.origin) if batch.takes_over else None
        with redirect_stdout(sys.stderr):  # a policy's print() must not end up among the results
            choose = (
                partial(self.function(), **self.parameters) if self.parameters else self.function()
            )
            for row, deal in enumerate(deals):
                line, number = lines[min(row, len(lines) - 1)], first_number + row
                position = (
                    Position.dealt(rules, deal)
                    if origin is None
                    else Position(rules, origin, deal.tobytes(), int(batch.first_move) or REFRESH)
                )
                rng = Random(f"{policy_seed} {number}")
                attempts = self._attempts(position, choose, rng, number)
                # `max` takes the earliest on a tie.
                outcomes[row], played = max(attempts, key=lambda each: _worth(each[0], rules))
                outcomes[row]["retries"], line[: len(played)] = len(attempts) - 1, played
                for into, (outcome, played) in zip(lines[len(deals) :], attempts, strict=False):
                    into[: outcome["moves"]] = played[: outcome["moves"]]

    def _attempts(
        self, position: Position, choose: PolicyFunction, rng: Random, number: int
    ) -> list[tuple[Any, Moves]]:
        """Return the outcome and the line of each distinct attempt at a deal.

        Each retry plays from the start again, and keeps the function's `memo`.
        """
        memo: dict[Any, Any] = {}
        attempts: dict[bytes, tuple[Any, Moves]] = {}
        line = np.zeros(position.rules.move_cap, np.int32)
        for _ in range(1 + position.rules.retries):
            end, played = self._play(position, choose, rng, memo, number)
            line[position.moves_made : end.moves_made] = played
            outcome = outcome_of(end, line)
            whole = line[: outcome["moves_played"]].copy()
            attempts.setdefault(line[: outcome["moves"]].tobytes(), (outcome, whole))
            if outcome["end"] != RESIGNED:
                break
        return [*attempts.values()]

    def _play(
        self,
        position: Position,
        choose: PolicyFunction,
        rng: Random,
        memo: dict[Any, Any],
        number: int,
    ) -> tuple[Position, list[int]]:
        def checked(view: View, moves: tuple[Move, ...]) -> Move | None:
            try:
                move = choose(view, [*moves])
            except (Exception, SystemExit) as error:
                what = f"raised {type(error).__name__}"
                raise self._failure(view, number, what, users_traceback(error)) from error
            if move is None:
                return None
            if not isinstance(move, str) or move not in moves:
                remedy = f"Return None to resign, or one of: {' '.join(moves)}"
                raise self._failure(view, number, f"chose the illegal move {shorten(move)}", remedy)
            return moves[moves.index(move)]

        return position.played_on(checked, rng, self.ask, memo)

    def _failure(self, view: View, number: int, what: str, detail: str) -> PolicyError:
        place = f"deal {number}, move {view.moves_made + 1}"
        return PolicyError(f"Policy {self.label} {what} at {place} ({view.rules}).\n{detail}")


def _worth(outcome: Any, rules: Rules) -> tuple[bool, int]:
    """Return what orders the attempts at a deal. A win ends the retries, and always counts."""
    measures = {"wins": 0, "dollars": outcome["cards"], "score": outcome["score"]}
    return outcome["end"] == WON, measures[rules.best_attempt_by]


class LivePolicy(PythonPolicy):
    """A function from a notebook or a script. An edit cannot be seen, so each has a new token."""

    def __init__(
        self, function: PolicyFunction, parameters: Mapping[str, Any], token: str, ask: Ask
    ) -> None:
        self._function, self.parameters, self.ask = function, dict(parameters), ask
        named = getattr(function, "func", function)  # a partial goes by its function's name
        self.label = getattr(named, "__name__", type(named).__name__) + settings_suffix(parameters)
        self.argument, self._token = "", token
        if parameters:
            self.check_arguments()

    def identity(self, rules: Rules) -> dict[str, Any]:
        return {"function": self._token} | self.parameter_identity()

    def function(self) -> PolicyFunction:
        return self._function


def users_traceback(error: BaseException) -> str:
    """Return an error's traceback without the frame that caught it, which is ours."""
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
