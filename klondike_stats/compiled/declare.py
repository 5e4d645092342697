"""Declaring kernels, and the records that they share with Python.

Kernels allocate nothing: callers pass in every record and array. That lets them run without
Numba's reference counting.

A record is a struct. One class statement gives mypy its fields, and NumPy and Numba its layout:

    class Pile(Record):
        count: int
        cards: Array[int] = inline(np.int8, 52)

No instance of such a class exists. `Pile.new()` is a NumPy record, which has the same attributes.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar, cast

import numpy as np
from numba import extending, njit, types
from numpy.typing import NDArray

from klondike_stats.compiled.cache import cached
from klondike_stats.compiled.inner import NO_REFCOUNTS, InnerKernel

Function = TypeVar("Function", bound=Callable[..., Any])
Argument = TypeVar("Argument")

_OPTIONS = NO_REFCOUNTS | {"error_model": "numpy"}

Item = TypeVar("Item")

_SCALARS: dict[object, type] = {int: np.int64, bool: np.bool_, float: np.float64}
_CACHE_LINE = 64


def kernel(function: Function) -> Function:
    """Declare a function that only other kernels call.

    `forceinline` is set explicitly, since Numba would otherwise inherit it from the first caller.
    """
    return cast(Function, cached(InnerKernel(function, _OPTIONS | {"forceinline": False})))


def hot_kernel(function: Function) -> Function:
    """Declare a kernel of the innermost loop, which is always inlined."""
    return cast(Function, cached(InnerKernel(function, _OPTIONS | {"forceinline": True})))


def entry_point(function: Function) -> Function:
    """Declare a kernel that Python calls. It releases the GIL."""
    return cast(Function, cached(njit(function, nogil=True, **_OPTIONS)))


def intrinsic(define: Callable[..., Any]) -> Any:
    """Declare a kernel written as LLVM instructions. Annotate the result's type for mypy."""
    return extending.intrinsic(define)


def switch(
    kernels: tuple[Callable[[Argument, int], int], ...],
) -> Callable[[int, Argument, int], int]:
    """Return a kernel that calls one of these by its index, through a jump table."""

    def call_one(typing: Any, number: Any, first: Any, second: Any) -> Any:
        kinds = [types.Dispatcher(each) for each in kernels]
        signatures = [kind.get_call_type(typing, (first, types.int64), {}) for kind in kinds]

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            done, results = builder.append_basic_block(), []
            table = builder.switch(arguments[0], done)
            results.append((arguments[0], builder.block))
            for index, (kind, called) in enumerate(zip(kinds, signatures, strict=True)):
                builder.position_at_end(block := builder.append_basic_block())
                table.add_case(index, block)
                value = context.get_function(kind, called)(builder, arguments[1:])
                value = context.cast(builder, value, called.return_type, types.int64)
                results.append((value, builder.block))
                builder.branch(done)
            builder.position_at_end(done)
            result = builder.phi(arguments[0].type)
            for value, block in results:
                result.add_incoming(value, block)
            return result

        return types.int64(types.int64, first, types.int64), emit

    return cast(Callable[[int, Argument, int], int], intrinsic(call_one))


class Array(Protocol[Item]):
    """What a kernel may do with an array."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    def __getitem__(self, index: int | np.uint64, /) -> Item: ...
    def __setitem__(self, index: int | np.uint64, item: Item, /) -> None: ...


class Grid(Protocol[Item]):
    """An array with rows and columns."""

    def __getitem__(self, index: tuple[int | np.uint64, int], /) -> Item: ...
    def __setitem__(self, index: tuple[int | np.uint64, int], item: Item, /) -> None: ...
    def fill(self, item: Item, /) -> None: ...


def inline(kind: type, *shape: int) -> Any:
    """Declare a field of this NumPy type or record; with a shape, an array inside the record."""
    return np.dtype((getattr(kind, "DTYPE", kind), shape))


class Record:
    """The base of records. A plain `int` or `float` has 64 bits, and subclasses add fields."""

    DTYPE: ClassVar[np.dtype[np.void]]
    _FIELDS: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        cls._FIELDS = cls._FIELDS | {
            name: vars(cls)[name] if name in vars(cls) else _SCALARS.get(kind) or kind.DTYPE
            for name, kind in inspect.get_annotations(cls).items()
        }
        # NumPy and Numba agree on the size of a record that holds others only if it is whole words.
        packed = np.dtype(list(cls._FIELDS.items()), align=True)
        layout: dict[str, Any] = {"names": list(cls._FIELDS), "formats": list(cls._FIELDS.values())}
        layout["itemsize"] = (packed.itemsize + 7) // 8 * 8
        cls.DTYPE = np.dtype((np.record, np.dtype(cast(Any, layout), align=True)))

    @classmethod
    def new(cls, **values: object) -> Self:
        """Return a record with these values, and zeros elsewhere."""
        records = _aligned_zeros(cls.DTYPE)
        for name, value in values.items():
            records[name] = value
        return cast(Self, records[0])

    @classmethod
    def array(cls, count: int) -> Array[Self]:
        """Return an array of zeroed records."""
        return cast(Array[Self], np.zeros(count, cls.DTYPE))


class Nothing(Record):
    """Stands in where a record is required and there is nothing to hold."""

    unused: bool


First = TypeVar("First", bound=Record)
Second = TypeVar("Second", bound=Record)


class Pair(Generic[First, Second]):
    """Two records as one, for a kernel that joins two others."""

    first: First
    second: Second

    @classmethod
    def of(cls, first: First | type[First], second: Second) -> "Pair[First, Second]":
        """Return a pair that holds copies of two records.

        A class as `first` stands for a zeroed record, whose memory is then not touched here.
        """
        kind = first.DTYPE if isinstance(first, type) else cast(np.void, first).dtype
        pair = _aligned_zeros(_pair_dtype(kind, cast(np.void, second).dtype))
        pair["second"] = second
        if not isinstance(first, type):
            pair["first"] = first
        return cast(Pair[First, Second], pair[0])


@cache
def _pair_dtype(first: np.dtype[np.void], second: np.dtype[np.void]) -> np.dtype[np.void]:
    """Return the dtype of a pair. `second` is laid out first, so that it keeps its alignment."""
    return np.dtype((np.record, np.dtype([("second", second), ("first", first)], align=True)))


def _aligned_zeros(kind: np.dtype[np.void]) -> NDArray[np.void]:
    """Return an array of one zeroed record that starts on a cache line.

    Each row of a network's weights then spans as few cache lines as it can.
    """
    room = np.zeros(kind.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(1, kind, room, -room.ctypes.data % _CACHE_LINE)
