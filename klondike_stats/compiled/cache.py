"""The compile cache: one file for each kernel, named by all that its machine code depends on.

Numba's own cache notices no change to a callee or a constant, trusts what it reads, and keeps an
index that two processes can leave pointing at the wrong code. Here a file is written whole under
a name that only identical code can have, so there is nothing to race for. Inner kernels are kept
too, so the engine is compiled once for all the players and the solver.
"""

import dis
import hashlib
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from klondike_stats.version import __version__

_PACKAGE = __name__.partition(".")[0]
_CHECKSUM_BYTES = 32
_NOTICE_UNSAID = threading.Lock()


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The stored machine code, or None if it is missing or not as it was written."""
        context.refresh()
        with suppress(OSError):
            stored = self._path(signature, context).read_bytes()
            checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(data).digest():
                return CompileResult._rebuild(context, *pickle.loads(data))
        _explain_the_pause()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        data = dumps(compiled._reduce())
        with suppress(OSError):  # without the file, the next run compiles again
            path = self._path(signature, compiled.target_context)
            partial = path.with_suffix(f".{os.urandom(8).hex()}")
            try:
                partial.write_bytes(hashlib.sha256(data).digest() + data)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def _path(self, signature: Any, context: Any) -> Path:
        if (folder := cache_folder()) is None:
            raise FileNotFoundError
        processor = context.codegen().magic_tuple()
        compiler = sys.version, numba.__version__, numba.config.BOUNDSCHECK, numba.config.OPT
        key = _digest([fingerprint(self._dispatcher), signature, processor, compiler])
        return folder / f"{self._dispatcher.__name__}-{key}.kernel"


@cache
def cache_folder() -> Path | None:
    """A writable folder, or None."""
    try:
        chosen = os.environ.get("KLONDIKE_STATS_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
        ours = Path(chosen, "klondike-stats") if chosen else user_cache_path("klondike-stats")
        folder = ours / __version__
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return folder


@cache
def fingerprint(kernel: Any) -> str:
    """A hash of a kernel's code, and of every kernel and constant that it reaches."""
    function = getattr(kernel, "py_func", None) or getattr(kernel, "_defn", kernel)
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    parts = [function.__module__, function.__qualname__, getattr(kernel, "targetoptions", None)]
    for code in _with_nested(function.__code__):
        constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
        parts += [code.co_code, code.co_names, constants]
        loads = (step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
        used += [function.__globals__.get(step.argval) for step in loads]
    return _digest([*parts, *map(_described, used)])


def _described(value: Any) -> object:
    if isinstance(value, FunctionType) or hasattr(value, "py_func") or hasattr(value, "_defn"):
        return fingerprint(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, ModuleType) and value.__name__.startswith(f"{_PACKAGE}."):
        return [fingerprint(each) for each in vars(value).values() if hasattr(each, "py_func")]
    if isinstance(value, tuple):
        return [_described(each) if callable(each) else each for each in value]
    return value if isinstance(value, int | float | dict) else None


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _digest(parts: list[Any]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _explain_the_pause() -> None:
    if _NOTICE_UNSAID.acquire(blocking=False):
        kept = "later runs reuse it"
        if cache_folder() is None:
            kept = "set KLONDIKE_STATS_CACHE to a writable folder to keep it"
        print(f"Compiling the engine, which can take half a minute; {kept}.", file=sys.stderr)
