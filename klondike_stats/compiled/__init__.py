"""How kernels are declared, typed, compiled and cached."""

from klondike_stats.compiled.kernels import entry_point, hot_kernel, intrinsic, kernel, switch
from klondike_stats.compiled.records import Array, Grid, Nothing, Pair, Record, inline

__all__ = [
    "Array",
    "Grid",
    "Nothing",
    "Pair",
    "Record",
    "entry_point",
    "hot_kernel",
    "inline",
    "intrinsic",
    "kernel",
    "switch",
]
