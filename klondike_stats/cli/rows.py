"""Rows for programs: JSON lines, or one table as CSV."""

import csv
import json
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from tempfile import TemporaryFile
from typing import Any

AS_CSV = ContextVar("as_csv", default=False)  # set by --csv, which takes the way of --json

# A spreadsheet runs a cell that starts with one of these. An apostrophe in front keeps it text.
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


def print_rows(rows: Iterable[dict[str, Any]]) -> None:
    if not AS_CSV.get():
        for row in rows:
            print(json.dumps(row, allow_nan=False))
        return
    columns: dict[str, Any] = {}
    with TemporaryFile("w+") as spool:  # a late row may bring a column, and rows may be millions
        for row in map(_flattened, rows):
            columns |= row
            print(json.dumps(row), file=spool)
        spool.seek(0)
        writer = csv.DictWriter(sys.stdout, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(json.loads, spool))


def _flattened(row: dict[str, Any]) -> dict[str, Any]:
    """An interval is two columns, a list is its words, and anything deeper is JSON."""
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if name.endswith("_ci"):
            flat[f"{name[:-3]}_low"], flat[f"{name[:-3]}_high"] = value or (None, None)
            continue
        if isinstance(value, list) and all(_is_word(each) for each in value):
            value = " ".join(map(str, value))
        elif isinstance(value, list | dict | bool):
            value = json.dumps(value, ensure_ascii=False)
        flat[name] = f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value
    return flat


def _is_word(value: object) -> bool:
    return isinstance(value, int | float | str) and " " not in str(value)
