"""The logs and statistics that PySolFC exports."""

import re

from klondike_stats.dealfiles.sheet import Row
from klondike_stats.errors import InputError, shorten, warn

_PYSOL_HEADER = re.compile(
    r"Game +(Game number +Started at +Status|Played +Won +Lost +[\w. ]{,60}% won)"
)
# It aligns its columns with spaces, which also stand within its cells.
_PYSOL_LOG = re.compile(r"(?P<game>.+?) +\S+ +\d{4}-\S+ +\d\d:\d\d +(?P<result>.+)")
_PYSOL_STATISTICS = re.compile(r"(?P<game>.+?) +(?P<games>\d+) +(?P<wins>\d+) +\d+(?: +[\d:.]+){3}")
# An empty line, its total, and the games that its own statistics leave out too.
_PYSOL_NO_GAMES = re.compile(r"|Total \(.*|.* (Not won|Loaded)")


def last_pysol_export(text: str) -> tuple[Row, dict[int, Row]] | None:
    """Return the header and rows of the last export. PySolFC appends each to the one before."""
    if not _PYSOL_HEADER.search(text):
        return None
    *earlier, header, body = _PYSOL_HEADER.split(text)
    if earlier[1:]:
        warn("The file holds several exports of PySolFC, and only the last is read.")
    layout, rows = _PYSOL_LOG if header.endswith("Status") else _PYSOL_STATISTICS, {}
    for number, line in enumerate(body.split("\n"), text.removesuffix(body).count("\n") + 1):
        if not _PYSOL_NO_GAMES.fullmatch(line := line.strip()):
            if not (found := layout.fullmatch(line[:200])):
                raise InputError(
                    f"line {number}: {shorten(line)} is not PySolFC's. Export it again."
                )
            rows[number] = found.groupdict() | {"label": ""}
    return dict.fromkeys(layout.groupindex, ""), rows
