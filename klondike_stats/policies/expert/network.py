"""`expert`'s network: its layout, and the vector kernels that turn features into a logit.

Each feature value has a row of 64 whole numbers. A plan's rows and the position's are added up.
Of the 64 totals those above zero count, the first half for the plan and the second against it: a
network with one hidden layer, in integers so that every machine makes the same choice.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Array, Grid, intrinsic

Values: TypeAlias = tuple[int, ...]

KINDS = 10  # of plan

# Names and numbers of values, in the order of the tuples in features.py.
_PROSPECTS = {
    "column_moves": 18,
    "runs_freed_by_stock": 18,
    "stock_cards_up": 27,
    "stock_cards_fitting": 27,
    "stock_hosts": 24,
    "stock_cards_soon": 16,
}
_POSITION = {
    "face_down": 22,
    "talon_size": 13,
    "stock_size": 13,
    "passes": 24,
    "cards_home": 11,
    "empty_columns": 12,
} | {f"{name}_before": values for name, values in _PROSPECTS.items()}
_PLAN = {
    "kind": KINDS * 3,
    "rank": 3 * 15,
    "depth": 3 * 7,
    "steps_from_home": 6 * 5,
    "twin": 3 * 8,
    "next_in_suit": 3 * 8,
    "first_guest": 3 * 8,
    "second_guest": 3 * 8,
    "talon_place": 37,
    "playable_around": 10,
    "waste_top": 9,
    "waste_second": 9,
} | {f"{name}_after": values for name, values in _PROSPECTS.items()}

_SETTING = {
    "draw_and_memory": 15,
    "passes_and_goal": 15,
    "house_rules": 16,
    "buried_columns": 49,
    "lowest_foundation": 24,
}
_OUTLOOK = {
    "twins_of_both": 73,
    "run_served": 29,
    "suit_to_follow": 11,
    "lead_over_lowest": 24,
    "hidden_playable": 24,
    "hidden_playable_soon": 18,
    "shifted_playable": 27,
    "shifted_hosts": 27,
    "stranded": 24,
    "runs_stranded": 20,
    "passed_cards": 27,
    "hosts_this_pass": 9,
    "deepest_freed": 25,
}
POSITION_FEATURES = _POSITION | _SETTING
PLAN_FEATURES = _PLAN | _OUTLOOK

WIDTH = 64
UNIT = 256  # the logit that makes a plan e times as likely in a practice game
LARGEST_WEIGHT = 1000
FEATURES = POSITION_FEATURES | PLAN_FEATURES
ROWS = sum(FEATURES.values())
FIRST_ROWS = np.array([0, *accumulate(FEATURES.values())][:-1])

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
        total = _add(builder, total, builder.load(builder.gep(weights, [row]), align=2))
    return total


def _add(builder: Any, first: Any, second: Any) -> Any:
    """Emit a saturating addition: a total stops at the end of its 16 bits, and does not wrap."""
    signature = ir.FunctionType(_ROW, [_ROW, _ROW])
    add = builder.module.declare_intrinsic(f"llvm.sadd.sat.v{WIDTH}i16", fnty=signature)
    return builder.call(add, [first, second])


def _plan_totals(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    position = builder.load(
        _row_address(context, builder, signature.args[2], arguments[2]), align=2
    )
    plan = _sum_rows(context, builder, signature, arguments, len(POSITION_FEATURES))
    return _add(builder, position, plan)


def _weigh_position(context: Any, weights: Any, values: Any, totals: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        into = _row_address(context, builder, totals, arguments[2])
        builder.store(_sum_rows(context, builder, signature, arguments, 0), into, align=2)
        return context.get_dummy_value()

    return types.none(weights, types.UniTuple(types.int64, len(POSITION_FEATURES)), totals), emit


def _weigh_plan(context: Any, weights: Any, values: Any, totals: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, zero = _plan_totals(context, builder, signature, arguments), ir.Constant(_ROW, None)
        active = builder.select(builder.icmp_signed(">", total, zero), total, zero)
        wide = ir.VectorType(ir.IntType(32), WIDTH)
        signs = ir.Constant(wide, [1] * (WIDTH // 2) + [-1] * (WIDTH // 2))
        add_up = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.add.v{WIDTH}i32", fnty=ir.FunctionType(wide.element, [wide])
        )
        logit = builder.call(add_up, [builder.mul(builder.sext(active, wide), signs)])
        return builder.sext(logit, ir.IntType(64))

    return types.int64(weights, types.UniTuple(types.int64, len(PLAN_FEATURES)), totals), emit


def _active_units(context: Any, weights: Any, values: Any, totals: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = _plan_totals(context, builder, signature, arguments)
        above = builder.icmp_signed(">", total, ir.Constant(_ROW, None))
        return builder.bitcast(above, ir.IntType(WIDTH))

    return types.int64(weights, types.UniTuple(types.int64, len(PLAN_FEATURES)), totals), emit


def _add_to_gradient(context: Any, gradient: Any, values: Any, active: Any, push: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), WIDTH)
        rows = context.make_array(gradient)(context, builder, arguments[0]).data
        picked = context.make_array(values)(context, builder, arguments[1]).data
        change, word = ir.Constant(floats, None), ir.IntType(64)
        for lane in range(WIDTH):
            signed = arguments[3] if lane < WIDTH // 2 else builder.fneg(arguments[3])
            change = builder.insert_element(change, signed, word(lane))
        counts = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), WIDTH))
        change = builder.select(counts, change, ir.Constant(floats, None))
        for feature, first in enumerate(FIRST_ROWS.tolist()):
            value = builder.zext(builder.load(builder.gep(picked, [word(feature)])), word)
            row = builder.gep(
                builder.bitcast(rows, floats.as_pointer()), [builder.add(value, word(first))]
            )
            builder.store(builder.fadd(builder.load(row, align=4), change), row, align=4)
        return context.get_dummy_value()

    return types.none(gradient, values, types.int64, types.float32), emit


# Write the position's totals, which all its plans share.
weigh_position: Callable[[Grid[int], Values, Array[int]], None] = intrinsic(_weigh_position)
# A plan's logit, given those totals.
weigh_plan: Callable[[Grid[int], Values, Array[int]], int] = intrinsic(_weigh_plan)
# The set of a plan's totals that are above zero. Only their weights can change its logit.
active_units: Callable[[Grid[int], Values, Array[int]], int] = intrinsic(_active_units)
# Add to a gradient the push that raises the logit of a plan with these values and counted totals.
add_to_gradient: Callable[[NDArray[np.float32], Array[int], int, float], None] = intrinsic(
    _add_to_gradient
)
