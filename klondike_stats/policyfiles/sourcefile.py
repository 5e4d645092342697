"""Files.

For `file.py:function`, the source travels with the policy, and so does that of the modules beside
it which it imports. Workers therefore need no shared disk, and editing a file does not affect a run
in progress.
"""

import ast
import builtins
import hashlib
import linecache
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from klondike_stats.errors import InputError, unknown
from klondike_stats.game.rules import Rules
from klondike_stats.game.view import Ask
from klondike_stats.policies.builtin import settings_suffix
from klondike_stats.policyfiles.function import PolicyFunction, PythonPolicy, users_traceback
from klondike_stats.textfiles import read_text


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
