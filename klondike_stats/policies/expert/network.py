"""`expert`'s network: its layout, and the vector kernels that turn features into a logit.

Each feature value has a row of whole numbers, one for each hidden unit. A plan's rows and the
position's are added up. The totals above zero count, each times its unit's gain, which is positive
for half the units and negative for the rest. The rules and the stage of the game have second rows
that change the gains, so one network can weigh the same facts differently under each rule set.

All of it is in integers, so that every machine makes the same choice.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types

from klondike_stats.compiled.declare import Array, Grid, Record, inline, intrinsic

Values: TypeAlias = tuple[int, ...]

KINDS = 10  # of plan

# Names and numbers of values, in the order of the tuples in features.py.
_SITUATION = {
    "passes_left": 26,
    "draw_and_goal": 15,
    "recycle_price": 77,
    "point_table": 28,
    "draw_and_memory": 15,
    "passes_and_goal": 15,
    "house_rules": 16,
    "buried_columns": 49,
    "lowest_foundation": 24,
    "face_down": 22,
    "talon_size": 13,
    "stock_size": 13,
    "passes": 24,
}
_PROSPECTS = {
    "column_moves": 18,
    "runs_freed_by_stock": 18,
    "stock_cards_up": 27,
    "stock_cards_fitting": 27,
    "stock_hosts": 24,
    "stock_cards_soon": 16,
}
POSITION_FEATURES = {
    **_SITUATION,
    "cards_home": 11,
    "empty_columns": 12,
    **{f"{name}_before": values for name, values in _PROSPECTS.items()},
}
PLAN_FEATURES = {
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
    **{f"{name}_after": values for name, values in _PROSPECTS.items()},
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
    "route": 54,
    "skipped": 27,
    "shift": 24,
    "way_home": 36,
    "host_way_home": 13,
}
GAIN_FEATURES = {f"gain_{name}": values for name, values in _SITUATION.items()}
FEATURES = POSITION_FEATURES | PLAN_FEATURES | GAIN_FEATURES

WIDTH = 128  # hidden units
UNIT = 256  # the weight that stands for 1
UNIT_GAIN = 64  # the gain that stands for 1; no finer, so that a logit fits in 32 bits
LARGEST_WEIGHT = 1000
ROWS = sum(FEATURES.values())
FIRST_ROWS = np.array([0, *accumulate(FEATURES.values())][:-1])
FIRST_PLAN_FEATURE = len(POSITION_FEATURES)
FIRST_GAIN_FEATURE = len(FEATURES) - len(GAIN_FEATURES)
SAME_SIGN = 32  # units come in blocks of so many, which count for a plan and against it in turn

_ROW = ir.VectorType(ir.IntType(16), WIDTH)
_PLAIN_GAINS = [UNIT_GAIN * (-1) ** (unit // SAME_SIGN) for unit in range(WIDTH)]
_LARGEST_GAIN = 2**31 // (WIDTH * 2**15) - 1


class Layer(Record):
    """The hidden layer: what all plans of a position share, and the latest plan's totals."""

    shared: Array[int] = inline(np.int16, WIDTH)
    gains: Array[int] = inline(np.int16, WIDTH)
    active: Array[int] = inline(np.int16, WIDTH)  # the totals, or 0 for those below it


def _address(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Emit the address of an array's first row."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, _ROW.as_pointer())


def _layer_rows(builder: Any, layer: Any) -> list[Any]:
    """Emit the addresses of a `Layer`'s three fields."""
    first = builder.bitcast(layer, _ROW.as_pointer())
    return [builder.gep(first, [ir.IntType(64)(field)]) for field in range(3)]


def _lanewise(builder: Any, operation: str, first: Any, second: Any) -> Any:
    """Emit one of LLVM's operations on two rows. The second may be one number for all lanes."""
    signature = ir.FunctionType(_ROW, [_ROW, _ROW])
    function = builder.module.declare_intrinsic(f"llvm.{operation}.v{WIDTH}i16", fnty=signature)
    return builder.call(function, [first, _ROW(second) if isinstance(second, int) else second])


def _sum_rows(builder: Any, weights: Any, values: Any, first: int, count: int) -> Any:
    """Emit the sum of the rows that `count` values pick, from feature `first` on.

    The additions saturate: a total stops at the end of its 16 bits, and does not wrap.
    """
    total = _ROW(None)
    for feature in range(count):
        value = builder.extract_value(values, feature)
        row = builder.add(value, value.type(int(FIRST_ROWS[first + feature])))
        picked = builder.load(builder.gep(weights, [row]), align=2)
        total = _lanewise(builder, "sadd.sat", total, picked)
    return total


def _weigh_position(context: Any, weights: Any, values: Any, layer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, picks = _address(context, builder, weights, arguments[0]), arguments[1]
        shared, gains, _ = _layer_rows(builder, arguments[2])
        builder.store(_sum_rows(builder, rows, picks, 0, len(POSITION_FEATURES)), shared, align=2)
        change = _sum_rows(builder, rows, picks, FIRST_GAIN_FEATURE, len(GAIN_FEATURES))
        gain = builder.add(_ROW(_PLAIN_GAINS), builder.sdiv(change, _ROW(UNIT // UNIT_GAIN)))
        gain = _lanewise(builder, "smin", gain, _LARGEST_GAIN)
        builder.store(_lanewise(builder, "smax", gain, -_LARGEST_GAIN), gains, align=2)
        return context.get_dummy_value()

    return types.none(weights, types.UniTuple(types.int64, len(POSITION_FEATURES)), layer), emit


def _weigh_plan(context: Any, weights: Any, values: Any, layer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, picks = _address(context, builder, weights, arguments[0]), arguments[1]
        shared, gains, active = _layer_rows(builder, arguments[2])
        own = _sum_rows(builder, rows, picks, FIRST_PLAN_FEATURE, len(PLAN_FEATURES))
        total = _lanewise(builder, "sadd.sat", builder.load(shared, align=2), own)
        builder.store(total := _lanewise(builder, "smax", total, 0), active, align=2)
        wide = ir.VectorType(ir.IntType(32), WIDTH)
        terms = builder.mul(
            builder.sext(total, wide), builder.sext(builder.load(gains, align=2), wide)
        )
        add_up = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.add.v{WIDTH}i32", fnty=ir.FunctionType(wide.element, [wide])
        )
        logit = builder.sdiv(builder.call(add_up, [terms]), wide.element(UNIT_GAIN))
        return builder.sext(logit, ir.IntType(64))

    return types.int64(weights, types.UniTuple(types.int64, len(PLAN_FEATURES)), layer), emit


# Fill in what a position's plans share.
weigh_position: Callable[[Grid[int], Values, Layer], None] = intrinsic(_weigh_position)
# Return a plan's logit, once its position is weighed.
weigh_plan: Callable[[Grid[int], Values, Layer], int] = intrinsic(_weigh_plan)
