"""Declaring kernels, and the records that they share with Python.

Kernels allocate nothing: callers pass in every record and array. That lets them run without
Numba's reference counting.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import extending, njit, types

from klondike_stats.compiled.cache import cached
from klondike_stats.compiled.inner import NO_REFCOUNTS, InnerKernel

Function = TypeVar("Function", bound=Callable[..., Any])
Argument = TypeVar("Argument")

_OPTIONS = NO_REFCOUNTS | {"error_model": "numpy"}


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
