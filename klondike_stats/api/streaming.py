"""Functions whose rows can be had as one table, or one at a time."""

import inspect
import json
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar, cast

import polars as pl

from klondike_stats.stats.intervals import Row

Arguments = ParamSpec("Arguments")


Item = TypeVar("Item")
Whole = TypeVar("Whole", covariant=True)


class Streaming(Protocol[Arguments, Item, Whole]):
    """A function that returns a whole result, and whose `rows` yields it piece by piece."""

    rows: Callable[Arguments, Iterator[Item]]

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Whole: ...


def tabular(rows: Callable[Arguments, Iterator[Row]]) -> Streaming[Arguments, Row, pl.DataFrame]:
    return _gathering(rows, _as_frame, pl.DataFrame)


def listed(rows: Callable[Arguments, Iterator[Item]]) -> Streaming[Arguments, Item, list[Item]]:
    return _gathering(rows, list, list)


def _gathering(
    rows: Callable[Arguments, Iterator[Item]], gather: Callable[[list[Item]], Any], kind: type
) -> Streaming[Arguments, Item, Any]:
    @wraps(rows)
    def whole(*args: Any, **kwargs: Any) -> Any:
        return gather(list(rows(*args, **kwargs)))

    signature = inspect.signature(rows).replace(return_annotation=kind)
    vars(whole).update(rows=rows, __signature__=signature)
    return cast(Streaming[Arguments, Item, Any], whole)


def _as_frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """Return rows as a table. Deals' ids that are not all of one type become JSON text."""
    kinds = {type(row["id"]) for row in rows if "id" in row}
    if kinds and kinds != {str} and kinds != {int}:
        rows = [row | {"id": json.dumps(row["id"])} if "id" in row else row for row in rows]
    lines = {"line": pl.List(pl.String)} if rows and "line" in rows[0] else None
    return pl.DataFrame(rows, infer_schema_length=None, schema_overrides=lines)
