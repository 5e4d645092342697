"""A hash of a live function and all that it refers to, so that an edit makes a new run.

Users' functions, classes and modules count by their content, and installed ones by their name. Any
other object counts by its class and by what pickle would save of it. What pickle cannot save
counts as changed, so the rule errs only towards playing again.
"""

import copyreg
import dis
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from functools import cached_property, partial
from importlib import import_module
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any
from uuid import uuid4

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_ATOMS = (type(None), bool, int, float, complex, str, bytes)  # their subclasses have methods
# Python 3.14 computes annotations in a function that holds the whole namespace of the class.
_UNREAD = ("_abc", "__annotate")


def fingerprint(function: object) -> str:
    """Equal for equal code and data. What cannot be hashed counts as changed."""
    digest = hashlib.sha256()
    for part in _parts(function, {}):
        digest.update(part.encode(errors="backslashreplace") + b"\0")
    return digest.hexdigest()


def is_library(module: ModuleType | None) -> bool:
    """Whether a module is installed code, which is taken not to change, and not the user's."""
    name = getattr(module, "__name__", "__main__")
    if name.partition(".")[0] in ("klondike_stats", *sys.builtin_module_names):
        return True
    return name != "__main__" and (getattr(module, "__file__", "") or "").startswith(_LIBRARIES)


def _parts(value: Any, met: dict[int, Any]) -> Iterator[str]:
    if type(value) in _ATOMS:
        yield repr(value)
    elif type(value) in (set, frozenset):  # their order differs from process to process
        yield from sorted(map(fingerprint, value))
    elif id(value) in met:
        yield f"again {list(met).index(id(value))}"
    else:
        met[id(value)] = value  # holding the value keeps its id from being reused
        yield type(value).__qualname__
        for member in _members(value):
            yield from _parts(member, met)
        yield "end"


def _members(value: Any) -> list[Any]:
    """What a value consists of."""
    if type(value) in (list, tuple):
        return list(value)
    if type(value) in (dict, MappingProxyType):
        return [member for item in value.items() for member in item]
    if isinstance(value, CodeType):  # no line numbers or file name: a notebook changes those
        return [value.co_code, list(value.co_consts), *value.co_names, *value.co_varnames]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget, value.fset, value.fdel]
    if isinstance(value, ModuleType):
        return [value.__name__] if is_library(value) else _attributes(value)
    if isinstance(value, FunctionType):
        return _function_members(value)
    if isinstance(value, type):
        library = is_library(inspect.getmodule(value))
        return [value.__qualname__] if library else [value.__bases__, *_attributes(value)]
    if isinstance(value, cached_property):
        return [value.func]
    ours = not is_library(inspect.getmodule(type(value)))
    if not ours and hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        saved = reduce(value) if reduce else value.__reduce_ex__(4)
        parts = [list(part) if isinstance(part, Iterator) else part for part in saved]
    except Exception:
        return [uuid4().hex]
    return [type(value), parts, getattr(value, "__dict__", None) if ours else None]


def _function_members(function: FunctionType) -> list[Any]:
    enclosed = [_contents(cell) for cell in function.__closure__ or ()]
    if is_library(sys.modules.get(function.__globals__.get("__name__", ""))):
        return [function.__qualname__, enclosed]
    scope = function.__globals__
    used = [scope[name] for name in _names(function.__code__) if name in scope]
    used += filter(None, map(_if_users, _imported(function.__code__)))
    settings = [function.__defaults__, function.__kwdefaults__, vars(function)]
    return [function.__code__, settings, enclosed, used]


def _attributes(owner: object) -> list[Any]:
    return [
        [name, value]
        for name, value in vars(owner).items()
        if not name.startswith(_UNREAD) and (not name.startswith("__") or _is_method(value))
    ]


def _is_method(value: object) -> bool:
    return isinstance(value, FunctionType | staticmethod | classmethod)


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # a variable that has no value yet
        return None


def _imported(code: CodeType) -> Iterator[str]:
    """The modules that a function imports while it runs."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imported(constant)


def _if_users(name: str) -> object:
    try:
        module = import_module(name)
    except Exception:
        return uuid4().hex
    return None if is_library(module) else module


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
