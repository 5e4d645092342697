"""A log's text as a table: where its header is, what each column means, and its rows."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile, zip_longest

from klondike_stats.dealfiles.logwords import (
    LOG_WORDS,
    MEANINGS,
    OUTCOMES,
    RESULTS,
    normalized,
    results_in,
)
from klondike_stats.errors import InputError, unknown
from klondike_stats.shell import quote

Row = dict[str, str]  # cells by meaning; and under `label`, the first that is not empty

_MOST_TITLES, _MOST_COLUMNS = 50, 200
_ONLY_HEADINGS = MEANINGS.keys() - {*RESULTS, "solitaire"}  # which no cell of a game holds
_SEPARATORS = ",;\t|"
# Empty rows, comments, and the rules and fences of a Markdown table. `# 1,won` is a numbered game.
_BLANK = re.compile(r'[-=_\s"+:,;|]*|"?(# (?!\d+"? *[,;\t|])|//).*|```\w*')


def read_sheet(text: str, columns: Mapping[str, str]) -> tuple[Row, dict[int, Row]]:
    """Return the header, and the rows by their lines. `columns` explains unlisted headings."""
    named = {normalized(heading): meaning for heading, meaning in columns.items()}
    known = MEANINGS | named
    (_, header), *rows = _table(text, known)
    headings = [
        heading or (f"column {number}" if any(cells) else "")
        for number, (heading, *cells) in enumerate(zip_longest(header, *dict(rows).values()), 1)
    ]
    for heading, meaning in columns.items():
        if normalized(heading) not in map(normalized, headings):
            raise unknown("column", heading, headings, "--column")
        if meaning not in LOG_WORDS["headings"]:
            raise unknown("meaning", meaning, LOG_WORDS["headings"], "--column")
    if {"games", "losses"}.isdisjoint(map(known.get, map(normalized, headings))):
        known |= LOG_WORDS["without_games"] | named
    meanings = [known.get(normalized(each), "") if each else "notes" for each in headings]
    if unclear := [
        column_flag(heading, "notes")
        for number, (heading, meaning) in enumerate(zip(headings, meanings, strict=True))
        if not meaning or (meaning != "notes" and meaning in meanings[:number])
    ]:
        raise InputError(
            "these columns have unknown headings, or share a meaning with an earlier one. Several "
            "results of a row belong in one cell. Unless a column is just notes, write what it "
            f"holds ({', '.join(LOG_WORDS['headings'])}), and add: {' '.join(unclear)}"
        )
    return dict(zip(meanings, headings, strict=True)), {
        number: dict(zip_longest(meanings, cells, fillvalue=""), label=next(filter(None, cells)))
        for number, cells in rows
        if cells != header  # which joined files repeat
    }


def column_flag(heading: str, meaning: str) -> str:
    return f"--column {quote(f'{heading}={meaning}')}"


def _table(text: str, known: Mapping[str, str]) -> list[tuple[int, list[str]]]:
    """Return the header and the rows. The header is the likeliest line above the first game."""
    lines = [
        "" if _BLANK.fullmatch(line) else line.rstrip(_SEPARATORS) for line in text.split("\n")
    ]
    top = [*filter(None, lines)][:_MOST_TITLES]
    above = [*takewhile(lambda line: not _is_game(line), top)]
    game, *later = top[len(above) :] or [""]
    is_list = not later or OUTCOMES.keys() & re.findall(r"\w+", " ".join(later).lower())
    if OUTCOMES.keys() & _words_in(game) and not is_list:
        above.append(game)  # `Won` is a heading above numbers, or above yes and no
    if not above:
        return [
            (0, ["result"]),
            *((number, [line]) for number, line in enumerate(lines, 1) if line),
        ]

    def likeness(line: str) -> tuple[bool, ...]:
        cells = _words_in(line)
        has_results = {"result", "ticks", "wins"} & {*map(known.get, cells)}
        return bool(has_results), len(cells) > 1, _ONLY_HEADINGS.issuperset(cells)

    try:
        return [*_rows(lines, lines.index(max(above, key=likeness)))]
    except csv.Error:
        raise InputError("a cell is too long. Look for a quote that is not closed.") from None


def _words_in(line: str) -> list[str]:
    return [normalized(cell) for cell in re.split(f"[{_SEPARATORS}]", line) if cell.strip(' "')]


def _is_game(line: str) -> bool:
    """Return whether a line holds a result or two counts, and no word that only a heading has."""
    cells = _words_in(line)
    counts = sum(map(str.isdecimal, cells)) > 1 or any(map(results_in, [line, *cells]))
    return counts and _ONLY_HEADINGS.isdisjoint(cells)


def _rows(lines: list[str], header: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the header and the rows, each with the number of its last line."""
    separator = max(_SEPARATORS, key=lines[header].count)
    ended = (f"{line}\n" for line in lines[header:])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        number = header + reader.line_num
        if cells[_MOST_COLUMNS:]:
            raise InputError(
                f"line {number} has over {_MOST_COLUMNS} cells. Give a line to each game."
            )
        if any(_is_game(line) for cell in cells for line in cell.split("\n")[1:]):
            raise InputError(f"an open quote takes in the rows up to line {number}. Close it.")
        if any(cells := [*map(str.strip, cells)]):
            yield number, cells
