"""A person's own log of games, summed into a record for each way to play.

A log is a spreadsheet or an export of PySolFC. Its cells take their meaning only from the words
that `game_log.toml` lists.
"""

import csv
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate, takewhile, zip_longest
from operator import eq
from pathlib import Path
from typing import Any, NamedTuple

from klondike_stats.errors import InputError, check_known, located, shorten, unknown, warn
from klondike_stats.formats.parsing import count_in
from klondike_stats.formats.vegas_log import (
    MONEY,
    Amounts,
    cards_home,
    check_possible,
    checked_amounts,
    doubt_about,
)
from klondike_stats.game.rules import Rules
from klondike_stats.shell import quote
from klondike_stats.textfiles import PathLike, read_text

LOG_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

Row = dict[str, str]  # cells by meaning; and under `label`, the first that is not empty

_MOST_TITLES, _MOST_COLUMNS = 50, 200
_SEPARATORS = ",;\t|"
# Empty rows, comments, and the rules and fences of a Markdown table. `# 1,won` is a numbered game.
_BLANK = re.compile(r'[-=_\s"+:,;|]*|"?(# (?!\d+"? *[,;\t|])|//).*|```\w*')

_PYSOL_HEADER = re.compile(
    r"Game +(Game number +Started at +Status|Played +Won +Lost +[\w. ]{,60}% won)"
)
# PySolFC aligns its columns with spaces, which also stand within its cells.
_PYSOL_LOG = re.compile(r"(?P<game>.+?) +\S+ +\d{4}-\S+ +\d\d:\d\d +(?P<result>.+)")
_PYSOL_STATISTICS = re.compile(r"(?P<game>.+?) +(?P<games>\d+) +(?P<wins>\d+) +\d+(?: +[\d:.]+){3}")
# An empty line, PySolFC's total, and the games that its own statistics leave out too.
_PYSOL_NO_GAMES = re.compile(r"|Total \(.*|.* (Not won|Loaded)")

Count = tuple[int, int]  # wins and games

_LAYOUTS = ("result", "games result", "ticks", "games wins", "losses wins", "games losses wins")
_COUNTED = {"result", "ticks", "wins", "losses", "games"}

SOME_UNDO: int = LOG_WORDS["undo"]["yes"]["retries"]

_MOST_LINES, _MOST_WAYS = 250_000, 24
_OTHER_GAMES = tuple(LOG_WORDS["other_games"])
_WAY_COLUMNS = ("game", "rules", "scoring", "undo", "retries", "winnable")


def normalized(cell: str) -> str:
    """Return a cell without case, spaces or punctuation. A number loses only zero decimals."""
    cell = unicodedata.normalize("NFKC", cell).casefold()
    return re.sub(r"(?<=\d)[.,]00?$|(?![-−.,]\d)[^\w✓✔✅✗✘❌%#$€£₴]|_", "", cell) or cell


def _by_word(table: str) -> dict[str, str]:
    return {each: meaning for meaning, words in LOG_WORDS[table].items() for each in words}


MEANINGS, ANSWERS, OUTCOMES = map(_by_word, ("headings", "answers", "outcomes"))
RESULTS = ANSWERS | OUTCOMES
_ONLY_HEADINGS = MEANINGS.keys() - {*RESULTS, "solitaire"}  # which no cell of a game holds


def results_in(cell: str) -> list[bool]:
    """Return whether each game in a cell was won: one, or several as in `L L W L`; or none."""
    parts = [*map(normalized, cell.replace(",", " ").split())]
    # Yes and no do not join in, since "no win" is one game.
    parts = parts if OUTCOMES.keys() >= set(parts) else [normalized(cell)]
    return [RESULTS[part] == "yes" for part in parts if part in RESULTS]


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
        check_known("meaning", [meaning], LOG_WORDS["headings"], "--column")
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
        has_results = {"result", "ticks", "wins", *MONEY} & {*map(known.get, cells)}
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


def counts_of(header: Row, rows: dict[int, Row]) -> dict[int, Count]:
    """Return the count of each row of games. Totals are checked against them, and left out."""
    layout = " ".join(sorted(_COUNTED & header.keys()))
    if not (layout in _LAYOUTS if layout else header.keys() & MONEY) or [*header] == ["ticks"]:
        raise InputError(
            "it needs a column `result`; or `wins` with `games` or `losses`; or `ticks` with dates;"
            " or a row for each game with its `net`, `cards` or `balance`."
        )
    counts = {}
    for line, row in rows.items():
        if (
            normalized(row["label"]) not in LOG_WORDS["totals"]
            or normalized(row.get("result", "")) in OUTCOMES
        ):
            with located(f"line {line}"):
                counts[line] = _row_count(row, header) if layout else (0, 1)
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


class Way(NamedTuple):
    """How some games were played. A field is None if the player has not said."""

    rules: Rules  # with no retries
    retries: int | None = None
    winnable_only: bool | None = None

    def stated(self, flags: str | None, winnable_only: bool | None) -> "Way":
        """Return this way to play, with the user's flags and answer on top."""
        rules = self.rules.overridden(flags)
        return Way(
            Rules.parse(rules, retries=0),
            rules.retries if rules.retries or "--retries" in (flags or "") else self.retries,
            self.winnable_only if winnable_only is None else winnable_only,
        )


class Record(NamedTuple):
    wins: int
    games: int
    net: float | None = None  # the dollars of all the games, if they are known and of Vegas


def read_log(
    path: PathLike,
    rules: Rules | str | None = None,
    winnable_only: bool | None = None,
    columns: Mapping[str, str] | None = None,
) -> dict[Way, Record]:
    """Return the record of each way to play.

    The preset of `rules` says all that the log does not, and its flags go on top of the log's.
    """
    text = read_text(path)
    preset, flags = re.split(r"\s*(?=--|$)", str(rules or ""), maxsplit=1)
    with located(str(path)):
        ways = _records_by_way(text, preset, flags, columns or {})
        records = {way.stated(flags or None, winnable_only): ways[way] for way in ways}
        if len(records) < len(ways):
            raise InputError(
                "it has several kinds of game, which your flags would count as one kind. Leave "
                "those out, or split the log."
            )
        if not 0 < len(ways) <= _MOST_WAYS:
            raise InputError(f"it has no games of Klondike, or over {_MOST_WAYS} kinds of them.")
    return records


def _records_by_way(
    text: str, preset: str, flags: str, columns: Mapping[str, str]
) -> dict[Way, Record]:
    """Return the sum of a log's rows, for each way in which they played Klondike."""
    if text.count("\n") > _MOST_LINES:
        raise InputError(f"it has over {_MOST_LINES:,} lines. Sum them into `wins` and `games`.")
    export = last_pysol_export(text)
    header, rows = export or read_sheet(text, columns)
    counts, kinds = counts_of(header, rows), defaultdict(list)
    for line in filter(lambda line: counts[line][1], counts):
        kinds[*(rows[line][each] for each in _WAY_COLUMNS if each in header)].append(line)
    # Among PySolFC's names, even retyped ones, plain `Klondike` is draw 1.
    retyped = {("klondike",), ("klondikedraw3",)} <= {(*map(normalized, kind),) for kind in kinds}
    pysols = LOG_WORDS["pysol"] if export or retyped else {}
    ways, left_out = defaultdict[Way, list[int]](list), []
    for lines in kinds.values():
        name, own = rows[lines[0]].get("game", ""), [counts[line] for line in lines]
        if (export and normalized(name) not in pysols) or normalized(name).startswith(_OTHER_GAMES):
            left_out.append(f"{shorten(name)} {summed(own)[1]:,}")
            continue
        check_unambiguous(header, own, columns)
        with located(f"line {lines[0]}"):
            said = pysols.get(normalized(name)) or _settings_in(rows[lines[0]], header)
            ways[_way(dict(said), preset, flags)] += lines
    if ways and not pysols:
        check_unambiguous(header, [*counts.values()], columns)
    if left_out:
        warn(f"These games of the log are left out: {', '.join(left_out)}.")
    amounts = checked_amounts(rows, {line: games for line, (_, games) in counts.items()})
    rule_sets = {way: way.rules.overridden(flags or None) for way in ways}
    has_vegas = any(rules.goal == "dollars" for rules in rule_sets.values())
    records = {}
    for way, lines in ways.items():
        played, rules = {line: counts[line] for line in lines}, rule_sets[way]
        # Beside Vegas games, an app's column of dollars has the other games' points.
        is_beside_vegas = has_vegas and rules.goal != "dollars" and _COUNTED & header.keys()
        if header.keys() & MONEY and not is_beside_vegas:
            records[way] = _with_dollars(played, amounts, header, rules, columns)
        else:
            records[way] = Record(*summed(played.values()))
    return records


def _with_dollars(
    counts: dict[int, Count],
    amounts: dict[int, Amounts],
    header: Row,
    rules: Rules,
    named: Collection[str],
) -> Record:
    """Return the sum of one way's rows. Where no column tells of wins, their cards do."""
    cards, has_wins, is_vegas = 0, _COUNTED & header.keys(), rules.goal == "dollars"
    for line, (wins, games) in counts.items():
        if is_vegas or not has_wins or any(amounts[line].values()):
            with located(f"line {line}"):
                cards += (own := cards_home(amounts[line], games, rules))
                counts[line] = wins if has_wins else own == rules.cards_to_win, games
                check_possible(own, *counts[line], rules)
    doubt = doubt_about([*map(amounts.__getitem__, counts)], [n for _, n in counts.values()], rules)
    if doubt and (doubt[0] == "balance" or not has_wins):  # a total would show in the wins
        meaning, other_way = doubt
        if normalized(header[meaning]) not in map(normalized, named):
            raise InputError(f"{other_way}. If not, add {column_flag(header[meaning], meaning)}.")
    wins, games = summed(counts.values())
    return Record(wins, games, rules.card_price * cards - games * rules.stake if is_vegas else None)


def _settings_in(row: Row, header: Row) -> dict[str, Any]:
    """Return what a row says of how its games were played. Every word must be a listed one."""
    said: dict[str, Any] = {}
    for meaning in row.keys() & _WAY_COLUMNS:
        for settings in _settings_of(meaning, row[meaning]):
            if settings is None or said | settings != settings | said:
                raise InputError(
                    f"{shorten(row[meaning])} does not tell of `{meaning}` in words that we know, "
                    "or goes against another cell. Correct it, or delete the row. If the whole "
                    f"column is just notes, add {column_flag(header[meaning], 'notes')}."
                )
            said |= settings
    return said


def _settings_of(meaning: str, cell: str) -> list[dict[str, Any] | None]:
    """Return the settings that each word of a cell gives, or None where it is not understood."""
    if meaning == "retries":
        return [None if (count := count_in(cell)) is None else {meaning: count}]
    if meaning in ("undo", "winnable"):
        return [LOG_WORDS[meaning].get(ANSWERS.get(normalized(cell)))]
    if meaning == "game" and not cell[:1].isalpha():  # which numbers a game, and is no draw
        return [None]
    parts = re.findall(r"[^\W\d_]+|\d[\d.,]*", cell) or [cell]
    return [LOG_WORDS["rules"].get(normalized(part)) for part in parts]


def _way(said: dict[str, Any], preset: str, flags: str) -> Way:
    """Return how some games were played, with the user's preset for all that the log leaves out."""
    if not ("draw" in said or preset or "--draw" in flags):
        raise InputError(
            "no column says how many cards a draw turns, and titles and notes are not read. Give "
            "the rules, as in --rules draw3."
        )
    retries, winnable = said.pop("retries", None), said.pop("winnable", None)
    usual = Rules.parse(f"{preset} {flags}".strip() or "draw3")
    # Vegas allows one pass in draw 1 and three in draw 3, so the preset follows the settings.
    settings = {"draw": Rules(preset or usual.preset).draw} | said
    rules = Rules(Rules.parse(preset or "draw3", **settings | {"passes": 1}).preset, **settings)
    yours = rules.overridden(flags or None)
    if (preset and yours != usual) or not said.items() <= vars(yours).items():
        warn(f"The log gives other rules than yours, and those games count as {yours}.")
    return Way(rules, retries, winnable)
