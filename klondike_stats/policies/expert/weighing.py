"""From features to a plan's logit: the network's preference for it.

Each feature value has a row of 32 whole numbers. A plan's rows and the position's are added up.
Of the 32 totals those above zero count, the first 16 for the plan and the last 16 against it: a
network with one hidden layer, in integers so that every machine makes the same choice.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from klondike_stats.compiled import Array, Grid, intrinsic
from klondike_stats.policies.expert.network import (
    FIRST_ROWS,
    PLAN_FEATURES,
    POSITION_FEATURES,
    WIDTH,
    Values,
)

_ROW = ir.VectorType(ir.IntType(16), WIDTH)


def _row_address(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, _ROW.as_pointer())


def _sum_rows(context: Any, builder: Any, signature: Any, arguments: Any, first: int) -> Any:
    """Emit the sum of the rows that `values` pick, as one vector addition a row."""
    weights = _row_address(context, builder, signature.args[0], arguments[0])
    total = ir.Constant(_ROW, None)
    for feature in range(len(signature.args[1])):
        value = builder.extract_value(arguments[1], feature)
        row = builder.add(value, value.type(int(FIRST_ROWS[first + feature])))
        total = builder.add(total, builder.load(builder.gep(weights, [row]), align=2))
    return total


def _weigh_position(context: Any, weights: Any, values: Any, totals: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        into = _row_address(context, builder, totals, arguments[2])
        builder.store(_sum_rows(context, builder, signature, arguments, 0), into, align=2)
        return context.get_dummy_value()

    return types.none(weights, types.UniTuple(types.int64, len(POSITION_FEATURES)), totals), emit


def _weigh_plan(context: Any, weights: Any, values: Any, totals: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        position = builder.load(_row_address(context, builder, totals, arguments[2]), align=2)
        plan = _sum_rows(context, builder, signature, arguments, len(POSITION_FEATURES))
        total, zero = builder.add(position, plan), ir.Constant(_ROW, None)
        counted = builder.select(builder.icmp_signed(">", total, zero), total, zero)
        wide = ir.VectorType(ir.IntType(32), WIDTH)
        signs = ir.Constant(wide, [1] * (WIDTH // 2) + [-1] * (WIDTH // 2))
        add_up = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.add.v{WIDTH}i32", fnty=ir.FunctionType(wide.element, [wide])
        )
        logit = builder.call(add_up, [builder.mul(builder.sext(counted, wide), signs)])
        return builder.sext(logit, ir.IntType(64))

    return types.int64(weights, types.UniTuple(types.int64, len(PLAN_FEATURES)), totals), emit


# Write the position's 32 totals, which all its plans share.
weigh_position: Callable[[Grid[int], Values, Array[int]], None] = intrinsic(_weigh_position)
# A plan's logit, given those totals.
weigh_plan: Callable[[Grid[int], Values, Array[int]], int] = intrinsic(_weigh_plan)
