"""Rows for programs: JSON lines, or one table as CSV."""

import json
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

Row = dict[str, Any]
AS_CSV = ContextVar("as_csv", default=False)  # set by --csv, which takes the way of --json


def print_rows(rows: Iterable[Row]) -> None:
    if AS_CSV.get():
        from klondike_stats.reports.csvfiles import write_csv

        return write_csv(rows, sys.stdout)
    for row in rows:
        print(json.dumps(row, allow_nan=False))
