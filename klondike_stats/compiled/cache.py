"""The compile cache: Numba's own, under a key that only identical code can have.

Numba notices a change only in a function's own file, so the key includes a fingerprint of every
kernel and constant that a kernel reaches.

Numba also trusts what it reads, and two processes can leave its index pointing at the wrong code.
So it only ever sees a private folder. Between runs, its files for one kernel and signature are kept
in a ZIP archive, which has checksums and is replaced whole.
"""

import dis
import hashlib
import inspect
import io
import os
import sys
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from platformdirs import user_cache_path
from tqdm import tqdm

from klondike_stats.atomic import replace_file
from klondike_stats.version import __version__

_FOLDER_ERRORS = OSError, RuntimeError  # no room or no home: the next run compiles again
_COMPILE_LOCK = threading.RLock()

_PACKAGE = __name__.partition(".")[0]


def cached(dispatcher: Any) -> Any:
    """Make a Numba dispatcher keep its machine code from run to run, and return it."""
    dispatcher.compile = partial(_load_or_compile, dispatcher, dispatcher.compile)
    return dispatcher


def _load_or_compile(dispatcher: Any, compile: Callable[[Any], Any], signature: Any) -> Any:
    with _COMPILE_LOCK:
        if signature not in dispatcher.signatures:
            with suppress(*_FOLDER_ERRORS), TemporaryDirectory(prefix="klondike-") as private:
                files = _enable_caching_in(private, dispatcher)
                if not _unpack(dispatcher, signature, files):
                    _announce_compilation()
                compile(signature)
                if dispatcher.stats.cache_misses[signature]:
                    _pack(files, _archive_path(dispatcher, signature))
        return compile(signature)


def _enable_caching_in(folder: str, dispatcher: Any) -> Path:
    """Turn on Numba's caching in a folder, and return where it will put its files.

    Numba's settings are restored afterwards, for users' own Numba code.
    """
    config = numba.config
    theirs = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = folder, "UserProvidedCacheLocator"
    try:
        dispatcher.enable_caching()
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = theirs
    return Path(dispatcher.stats.cache_path)


def _archive_path(dispatcher: Any, signature: Any) -> Path:
    config, function = numba.config, dispatcher.py_func
    versions = sys.version, numba.__version__, np.__version__
    flags = config.CPU_NAME or get_host_cpu_name(), config.BOUNDSCHECK, config.OPT
    source = Path(function.__code__.co_filename).read_bytes()  # which Numba's own files depend on
    key = digest(fingerprint(dispatcher), source, signature, versions, flags)
    return _cache_folder() / f"{function.__name__}-{key}.zip"


@cache
def _cache_folder() -> Path:
    chosen = os.environ.get("KLONDIKE_STATS_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
    ours = Path(chosen, "klondike-stats") if chosen else user_cache_path("klondike-stats")
    return ours / __version__


def _unpack(dispatcher: Any, signature: Any, folder: Path) -> bool:
    """Extract a kernel's archive, and return whether that worked. A failure leaves no files."""
    try:
        with zipfile.ZipFile(_archive_path(dispatcher, signature)) as stored:
            stored.extractall(folder)
    except Exception:  # zipfile reports damage in many ways
        for path in folder.iterdir():
            path.unlink()
        return False
    return True


def _pack(folder: Path, archive: Path) -> None:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as packed:
        for path in folder.iterdir():
            packed.writestr(path.name, path.read_bytes())
    archive.parent.mkdir(parents=True, exist_ok=True)
    replace_file(archive, data.getvalue())


@cache  # so that it is said once
def _announce_compilation() -> None:
    kept = "set KLONDIKE_STATS_CACHE to a writable folder to keep it"
    with suppress(*_FOLDER_ERRORS):
        _cache_folder().mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=_cache_folder()).close()
        kept = "later runs reuse it"
    tqdm.write(f"Compiling the engine, which can take half a minute; {kept}.", sys.stderr)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@cache
def fingerprint(kernel: Any) -> str:
    """Return a hash of a kernel's code, and of every kernel and constant that it reaches."""
    function = inspect.unwrap(kernel)
    codes = list(_with_nested(function.__code__))
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    used += [function.__defaults__, getattr(kernel, "targetoptions", None)]
    for code in codes:
        constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
        loads = (step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
        used += [code.co_code, code.co_names, constants]
        used += [function.__globals__.get(step.argval) for step in loads]
    names = sorted({name for code in codes for name in code.co_names})
    return digest(function.__module__, function.__qualname__, _stand_in(used, names))


def _stand_in(value: Any, names: list[str]) -> object:
    """Return a stand-in for a value, whose `repr` changes whenever the value does.

    A value of any other type stands for itself. If its `repr` holds an address, the only harm is a
    cache miss.
    """
    if isinstance(value, FunctionType) or hasattr(value, "__wrapped__"):
        return fingerprint(value) if value.__module__.startswith(_PACKAGE) else value.__qualname__
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, ModuleType | type):
        home = getattr(value, "__module__", value.__name__)
        ours = vars(value) if home.startswith(_PACKAGE) else {}
        return value.__name__, [_stand_in(ours[name], names) for name in names if name in ours]
    if isinstance(value, tuple | list):
        return [_stand_in(each, names) for each in value]
    return value


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
