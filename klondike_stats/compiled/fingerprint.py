"""A hash of a kernel's code, and of every kernel and constant that it reaches.

Numba's cache notices a change only in a function's own file.
"""

import dis
import hashlib
import inspect
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PACKAGE = __name__.partition(".")[0]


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
