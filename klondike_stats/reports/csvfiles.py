"""Rows and tables as CSV, and back. An interval is two columns, `x_low` and `x_high`."""

import csv
import io
import json
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import TextIO

import polars as pl

from klondike_stats.errors import harmless
from klondike_stats.stats.intervals import Row

# A spreadsheet runs a cell that starts with one of these. An apostrophe in front keeps it text.
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


def flattened(row: Row) -> Row:
    """Return a row's cells: two for an interval, words for a list, and JSON for deeper values."""
    flat: Row = {}
    for name, value in row.items():
        if name.endswith("_ci"):
            flat[f"{name[:-3]}_low"], flat[f"{name[:-3]}_high"] = value or (None, None)
        elif isinstance(value, list) and all(map(_is_word, value)):
            flat[name] = " ".join(map(str, value))
        else:
            flat[name] = (
                json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
            )
    return flat


def _is_word(value: object) -> bool:
    return isinstance(value, int | float | str) and " " not in str(value)


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    """Write rows under one header. A late row may bring a column, and rows may be millions."""
    columns: Row = {}
    with SpooledTemporaryFile(2**24, "w+") as spool:
        for row in map(flattened, rows):
            columns |= row
            print(json.dumps(row), file=spool)
        spool.seek(0)
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(n)) for n in columns] for row in map(json.loads, spool))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return harmless(f"'{value}" if value.startswith(_FORMULA) else value)
    return json.dumps(value) if isinstance(value, bool) else value


def to_csv(rows: Iterable[Row]) -> bytes:
    """Return a file's bytes. Excel needs a byte order mark to read Cyrillic, so that gets one."""
    write_csv(rows, file := io.StringIO())
    return (text := file.getvalue()).encode("utf-8" if text.isascii() else "utf-8-sig")


def types_of(table: pl.DataFrame) -> dict[str, str]:
    """Return the types that `from_csv` needs, so that a policy named `12` comes back as text."""
    return flattened(
        {
            name: ["Float64"] * 2 if name.endswith("_ci") else _type_name(kind)
            for name, kind in table.schema.items()
        }
    )


def _type_name(kind: pl.DataType) -> str:
    if kind.is_integer() or kind == pl.Null:
        return "Int64"
    return "Float64" if kind.is_float() else "Boolean" if kind == pl.Boolean else "String"


def from_csv(data: bytes, types: dict[str, str]) -> pl.DataFrame:
    table = pl.read_csv(
        io.BytesIO(data), schema={name: getattr(pl, kind) for name, kind in types.items()}
    )
    columns = []
    for name, kind in types.items():
        stem, _, end = name.rpartition("_")
        if end == "low":
            columns.append(pl.concat_list(name, f"{stem}_high").alias(f"{stem}_ci"))
        elif end != "high":
            columns.append(pl.col(name).str.strip_prefix("'") if kind == "String" else pl.col(name))
    return table.select(columns)
