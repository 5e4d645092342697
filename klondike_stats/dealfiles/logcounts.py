"""The wins and games in the rows of a log, and the checks that none is counted twice."""

from collections.abc import Collection
from itertools import accumulate
from operator import eq

from klondike_stats.dealfiles.logwords import LOG_WORDS, OUTCOMES, normalized, results_in
from klondike_stats.dealfiles.sheet import Row, column_flag
from klondike_stats.dealfiles.spelling import count_in, errors_at
from klondike_stats.errors import InputError, shorten, warn

Count = tuple[int, int]  # wins and games

_LAYOUTS = ("result", "games result", "ticks", "games wins", "losses wins", "games losses wins")
_COUNTED = {"result", "ticks", "wins", "losses", "games"}


def counts_of(header: Row, rows: dict[int, Row]) -> dict[int, Count]:
    """Return the count of each row of games. Totals are checked against them, and left out."""
    if " ".join(sorted(_COUNTED & header.keys())) not in _LAYOUTS or [*header] == ["ticks"]:
        raise InputError(
            "it needs a column `result`; or `wins` with `games` or `losses`; or `ticks` with dates."
        )
    counts = {}
    for line, row in rows.items():
        if (
            normalized(row["label"]) not in LOG_WORDS["totals"]
            or normalized(row.get("result", "")) in OUTCOMES
        ):
            with errors_at(f"line {line}"):
                counts[line] = _row_count(row, header)
    wins, games = summed(counts.values())
    for line in rows.keys() - counts.keys():
        for meaning in _COUNTED & header.keys():
            if count_in(rows[line][meaning]) not in (None, wins, games - wins, games):
                raise InputError(f"line {line}: this is not the total of all the rows. Delete it.")
    return counts


def summed(counts: Collection[Count]) -> Count:
    return sum(wins for wins, _ in counts), sum(games for _, games in counts)


def _row_count(row: Row, header: Row) -> Count:
    if (mark := row.get("ticks")) is not None:
        if (
            mark in LOG_WORDS["dashes"]
            or False in results_in(mark)
            or count_in(mark) not in (None, 1)
        ):
            raise InputError(f"{shorten(mark)} would count as a tick. Leave all but wins empty.")
        return bool(mark), 1
    if "result" in row:
        if not (results := results_in(row["result"])):
            raise InputError(
                f"{shorten(row['result'])} is no result. Write win or loss, under a header. Only "
                "if every loss is an empty cell and every mark a win, add "
                f"{column_flag(header['result'], 'ticks')}."
            )
        times = _cell_count(row, "games", 1)
        return times * sum(results), times * len(results)
    wins = _cell_count(row, "wins", 0)
    games = _cell_count(row, "games", wins + _cell_count(row, "losses", 0))
    if wins > games or wins + _cell_count(row, "losses", games - wins) != games:
        raise InputError("its wins, losses and games do not add up. Correct one of them.")
    return wins, games


def _cell_count(row: Row, meaning: str, usual: int) -> int:
    """Return a cell's count. Of wins and losses, people fill in only the one that happened."""
    other = row.get("wins" if meaning == "losses" else "losses")
    if meaning not in row or (other and row[meaning] in ("", *LOG_WORDS["dashes"])):
        return usual
    if (count := count_in(row[meaning])) is None:
        raise InputError(f"{shorten(row[meaning])} is no number of {meaning}. Write one, or 0.")
    return count


def check_unambiguous(header: Row, counts: list[Count], named: Collection[str]) -> None:
    """Refuse numbers that can be read in two ways, unless the user has named their column."""
    columns = [meaning for meaning in ("games", "wins", "losses") if meaning in header]
    if columns and (reason := _ambiguity(header, counts)):
        if {normalized(header[meaning]) for meaning in columns}.isdisjoint(map(normalized, named)):
            flag = column_flag(header[columns[0]], columns[0])
            raise InputError(f"{reason}. If each row counts games of its own, add {flag}.")
        warn(f"The rows are summed as you say, but {reason}.")


def _ambiguity(header: Row, counts: list[Count]) -> str | None:
    """Return why the counts may not be separate games, or None if there is no such doubt."""
    wins, games = map(list, zip(*counts, strict=True))
    if "result" in header:
        flag = column_flag(header["games"], "notes")
        repeats = len(set(map(bool, wins))) < len(wins)
        return f"the games may be numbered, not counted. If so, add {flag}" if repeats else None
    if len(counts) < 3:
        return None
    newest_first = games[0] > games[-1]
    if games[0] != games[-1] and games == sorted(games, reverse=newest_first):
        if wins == sorted(wins, reverse=newest_first):
            return "the rows may be running totals. If so, keep only the largest"
        if max(wins) == 1:
            return "1 and 0 may stand for won and lost. If so, head that column `result`"
    so_far = [*zip(accumulate(wins), accumulate(games), strict=True)]
    if any(map(eq, counts[2:], so_far[1:])) or counts[0] == summed(counts[1:]):
        return "one row is the sum of others. If it is a total or a subtotal, delete it"
    return None
