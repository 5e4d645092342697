"""The logs and statistics that PySolFC exports."""

import re

from klondike_stats.dealfiles.sheet import Row
from klondike_stats.errors import InputError, shorten, warn

_HEADER = re.compile(r"Game +(Game number +Started at +Status|Played +Won +Lost +[\w. ]{,60}% won)")
# It aligns its columns with spaces, which also stand within its cells.
_LOG = re.compile(r"(?P<game>.+?) +\S+ +\d{4}-\S+ +\d\d:\d\d +(?P<result>.+)")
_STATISTICS = re.compile(r"(?P<game>.+?) +(?P<games>\d+) +(?P<wins>\d+) +\d+(?: +[\d:.]+){3}")
# An empty line, its total, and the games that its own statistics leave out too.
_NO_GAMES = re.compile(r"|Total \(.*|.* (Not won|Loaded)")


def last_export(text: str) -> tuple[Row, dict[int, Row]] | None:
    """Return the header and rows of the last export. PySolFC appends each to the one before."""
    if not _HEADER.search(text):
        return None
    *earlier, header, body = _HEADER.split(text)
    if earlier[1:]:
        warn("The file holds several exports of PySolFC, and only the last is read.")
    layout, rows = _LOG if header.endswith("Status") else _STATISTICS, {}
    for at, line in enumerate(body.split("\n"), text.removesuffix(body).count("\n") + 1):
        if not _NO_GAMES.fullmatch(line := line.strip()):
            if not (found := layout.fullmatch(line[:200])):
                raise InputError(f"line {at}: {shorten(line)} is not PySolFC's. Export it again.")
            rows[at] = found.groupdict() | {"label": ""}
    return dict.fromkeys(layout.groupindex, ""), rows
