"""Sets of up to 63 small integers, held as the bits of one integer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from klondike_stats.compiled.declare import Array, hot_kernel, intrinsic

_ZERO_IS_UNDEFINED = ir.Constant(ir.IntType(1), False)


@hot_kernel
def only(member: int) -> int:
    """Return the set that holds just this member."""
    return 1 << member


@hot_kernel
def lowest(members: int) -> int:
    """Return the smallest member of a set that is not empty."""
    return _trailing_zeros(members)


@hot_kernel
def highest(members: int) -> int:
    """Return the largest member, or -1 for the empty set."""
    return 63 - _leading_zeros(members)


@hot_kernel
def without_lowest(members: int) -> int:
    return members & (members - 1)


def _instruction(name: str, *flags: Any) -> Any:
    """Return a kernel that applies this LLVM instruction to one integer."""

    def define(context: Any, members: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, name)(arguments[0], *flags)

        return types.int64(types.int64), emit

    return intrinsic(define)


def _test_eight(context: Any, sets: Any, members: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        eight = ir.VectorType(word, 8)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        held = builder.load(builder.bitcast(data, eight.as_pointer()), align=8)
        asked = ir.Constant(eight, None)
        for lane in range(8):
            asked = builder.insert_element(asked, arguments[1], word(lane))
        met = builder.icmp_unsigned("!=", builder.and_(held, asked), ir.Constant(eight, None))
        return builder.zext(builder.bitcast(met, ir.IntType(8)), word)

    return types.int64(sets, types.int64), emit


_trailing_zeros: Callable[[int], int] = _instruction("cttz", _ZERO_IS_UNDEFINED)
_leading_zeros: Callable[[int], int] = _instruction("ctlz", _ZERO_IS_UNDEFINED)
# The number of members.
size: Callable[[int], int] = _instruction("ctpop")
# Which of the first eight sets of an array meet a set: one vector instruction where there is one.
first_eight_meeting: Callable[[Array[int], int], int] = intrinsic(_test_eight)
