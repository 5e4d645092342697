"""Users' Python policies: functions of the fair view and the legal moves.

For `file.py:function`, the source travels with the policy, and so does that of the modules beside
it which it imports. Workers therefore need no shared disk, and editing a file does not affect a run
in progress.
"""

import ast
import builtins
import hashlib
import inspect
import linecache
import sys
import traceback
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, cast

import numpy as np

from klondike_stats.engine.loop import RESIGNED, WON, Batch, Outcomes
from klondike_stats.engine.moves import Moves
from klondike_stats.engine.state import Cards
from klondike_stats.errors import InputError, PolicyError, shorten, unknown
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position, outcome_of
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import REFRESH, as_bytes
from klondike_stats.game.view import Ask, View
from klondike_stats.policies.builtin import settings_suffix
from klondike_stats.policies.policy import Policy
from klondike_stats.textfiles import read_text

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
        self, rules: Rules, batch: Batch, deals: Cards, outcomes: Outcomes, lines: Moves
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


class FilePolicy(PythonPolicy):
    """A function given as `file.py:function`."""

    def __init__(self, path: Path, name: str, parameters: Mapping[str, Any], ask: Ask) -> None:
        self._path, self._name, self.parameters = path.absolute(), name, dict(parameters)
        self.ask = ask
        self._sources = tuple(sorted(_with_neighbours(path, {}).items()))
        self._digest = hashlib.sha256(repr(self._sources).encode()).hexdigest()
        called = f"{name}{settings_suffix(parameters)}"
        self.label, self.argument = f"{path.name}:{called}", f"{path}:{called}"
        with redirect_stdout(sys.stderr):
            self.check_arguments()

    def identity(self, rules: Rules) -> dict[str, Any]:
        return {"source": self._digest, "function": self._name} | self.parameter_identity()

    def function(self) -> PolicyFunction:
        module = _loader(self._path.parent, self._sources, self._digest).load(self._path.stem)
        function = vars(module).get(self._name)
        if not callable(function):
            own = [
                name
                for name, value in vars(module).items()
                if callable(value) and getattr(value, "__module__", None) == module.__name__
            ]
            if not own:
                raise InputError(f"{self._path} has no function. Define `def play(view, moves)`.")
            raise unknown("function", self._name, own, self._path.name)
        return cast(PolicyFunction, function)


class _Loader:
    """An importer of a policy's sources, which import each other and hide no installed module."""

    def __init__(self, folder: Path, sources: dict[str, str], digest: str) -> None:
        self._folder, self._sources, self._digest = folder, sources, digest
        self._modules: dict[str, ModuleType] = {}

    def load(self, name: str) -> ModuleType:
        if name not in self._modules:
            module = self._modules[name] = ModuleType(f"policy_{self._digest[:12]}_{name}")
            sys.modules[module.__name__] = module  # dataclasses look their module up there
            file = module.__file__ = str(self._folder / f"{name}.py")
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            source = self._sources[name]
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            try:
                exec(compile(source, file, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                del self._modules[name]
                detail = users_traceback(error)
                raise InputError(f"{file} failed while loading. Correct it:\n{detail}") from error
        return self._modules[name]

    def _import(self, name: str, *arguments: Any, **options: Any) -> ModuleType:
        if name in self._sources and name not in sys.stdlib_module_names:
            return self.load(name)
        return builtins.__import__(name, *arguments, **options)


@lru_cache(maxsize=32)
def _loader(folder: Path, sources: tuple[tuple[str, str], ...], digest: str) -> _Loader:
    return _Loader(folder, dict(sources), digest)


def _with_neighbours(path: Path, sources: dict[str, str]) -> dict[str, str]:
    """Add a file's source, and those of the files beside it that it imports."""
    sources[path.stem] = read_text(path)
    try:
        tree = ast.parse(sources[path.stem])
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Correct the file.") from None
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
        for name in names:
            neighbour = path.with_name(f"{name}.py")
            if name not in sources and neighbour.is_file():
                _with_neighbours(neighbour, sources)
    return sources
