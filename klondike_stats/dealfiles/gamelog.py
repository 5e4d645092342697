"""A person's own log of games, as a spreadsheet saves it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.game.rules import PRESETS, Rules
from klondike_stats.textfiles import PathLike, read_text

_HEADINGS = {
    "result": "result outcome won win wl winloss wonlost winlose status solved результат підсумок",
    "wins": "wins gameswon перемоги перемог виграно",
    "losses": "losses lost gameslost поразки поразок програно",
    "games": "games played gamesplayed партії партій зіграно",
    "rules": "rules draw mode variant gametype правила добір режим",
}
_ROLES = {word: role for role, words in _HEADINGS.items() for word in words.split()}
_WON = "w win won yes y true 1 ✓ ✔ ✅ solved victory так перемога виграш виграно істина"
_LOST = (
    "l loss lost lose no n false 0 ✗ ✘ ❌ resigned gaveup quit ні поразка програш програно хибність"
)
_RESULTS = dict.fromkeys(_WON.split(), True) | dict.fromkeys(_LOST.split(), False)
_TOTALS = ("total", "totals", "sum", "усього", "всього", "разом")
_SEPARATORS = ",;\t|"
_TITLE_LINES = 50  # above the header, at most

Row = tuple[int, list[str]]  # a line's number and its cells


def read_log(path: PathLike, rules: Rules) -> dict[Rules, tuple[int, int]]:
    """The wins and games under each rule set. A row is one game, or has counts of several."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook. Save its sheet as CSV, and give that file.")
    header, rows = _table(path)
    columns = _columns(header, path)
    wins, games = Counter[Rules](), Counter[Rules]()
    for number, cells in rows:
        row = {role: cells[place] if place < len(cells) else "" for role, place in columns.items()}
        if cells == header or any(_word(cell) in _TOTALS for cell in cells):
            warn(f"{path}, line {number} is a total or a heading, and is left out.")
            continue
        try:
            if any(cells[len(header) :]):
                raise InputError(
                    "it has more cells than the header. Quote any that hold the separator."
                )
            played, (won, count) = _rules_of(row.get("rules"), rules), _counts(row)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        wins[played], games[played] = wins[played] + won, games[played] + count
    if not games.total():
        raise InputError(f"{path} has no games under its header. Add a row for each.")
    return {played: (wins[played], count) for played, count in games.items() if count}


def _table(path: PathLike) -> tuple[list[str], list[Row]]:
    """The header is the first line that names a result. Its separator is the file's."""
    lines = read_text(path).split("\n")
    filled = [(at, line) for at, line in enumerate(lines) if line.strip(f' "{_SEPARATORS}')]
    if _is_bare_list([_word(line) for _, line in filled]):
        return ["result"], [(at + 1, [line]) for at, line in filled]
    try:
        for index, (at, line) in enumerate(filled[:_TITLE_LINES]):
            separator = max(
                _SEPARATORS, key=lambda each: len(next(csv.reader([line], delimiter=each)))
            )
            header, *rows = _rows(lines[at:], separator, at)
            if {_ROLES.get(_word(cell)) for cell in header[1]} & {"result", "wins"}:
                if titles := [each for each in filled[:index] if not each[1].startswith("sep=")]:
                    warn(
                        f"{path}: {shorten(titles[0][1])} stands above the header, and is skipped."
                    )
                return header[1], rows
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}. Close every quote.") from None
    raise InputError(
        f"{path} has no column of results. Head one `result`, with win or loss in each row; or "
        "have the columns `wins` and `games`."
    )


def _is_bare_list(words: list[str]) -> bool:
    """Results with no header. `won` is a header if the rest are yes and no, or 1 and 0."""
    if not words or not all(word in _RESULTS for word in words):
        return False
    return words[0] not in _ROLES or bool({words[0], "lost", "loss", "lose"} & set(words[1:]))


def _rows(lines: list[str], separator: str, before: int) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield before + reader.line_num, [cell.strip() for cell in cells]


def _columns(header: list[str], path: PathLike) -> dict[str, int]:
    roles = [_ROLES.get(_word(cell)) for cell in header]
    if (
        "wins" not in roles
        and {"games", "losses"} & set(roles)
        and {"won", "win"} & {*map(_word, header)}
    ):
        roles = [
            "wins" if _word(cell) in ("won", "win") else role
            for cell, role in zip(header, roles, strict=True)
        ]
    for role, count in Counter(filter(None, roles)).items():
        if count > 1:
            names = " and ".join(
                shorten(cell) for cell, each in zip(header, roles, strict=True) if each == role
            )
            raise InputError(f"In {path}, {names} could each be the {role}. Rename one.")
    wanted = ("result", "rules") if "result" in roles else ("wins", "games", "losses", "rules")
    if "result" not in roles and not {"games", "losses"} & set(roles):
        raise InputError(f"{path} counts wins but not games. Add a column `games` or `losses`.")
    if unused := [
        shorten(cell)
        for cell, role in zip(header, roles, strict=True)
        if cell and role not in wanted
    ]:
        warn(f"Only wins and rules count, so these columns of {path} do not: {', '.join(unused)}.")
    return {role: place for place, role in enumerate(roles) if role and role in wanted}


def _counts(row: dict[str, str]) -> tuple[int, int]:
    if "result" in row:
        if _word(row["result"]) not in _RESULTS:
            raise InputError(f"{shorten(row['result'])} is no result. Write win or loss.")
        return int(_RESULTS[_word(row["result"])]), 1
    numbers = {role: _count(cell, role) for role, cell in row.items() if role != "rules"}
    games = numbers.get("games", numbers["wins"] + numbers.get("losses", 0))
    if (
        not numbers["wins"]
        <= games
        == numbers["wins"] + numbers.get("losses", games - numbers["wins"])
    ):
        raise InputError("its wins, losses and games do not add up. Correct one of them.")
    return numbers["wins"], games


def _count(cell: str, role: str) -> int:
    """With any separator of thousands, or with zero decimals."""
    found = re.fullmatch(r"(\d{1,3}(?:[,.'\s]\d{3})|\d{1,6})(?:[.,]00?)?", cell)
    if not found:
        raise InputError(f"{shorten(cell)} is no number of {role}. Write a whole number, or 0.")
    return int(re.sub(r"\D", "", found[1]))


def _rules_of(cell: str | None, rules: Rules) -> Rules:
    """A number is the draw. The rules that were given say all that a row does not."""
    if cell is None:
        return rules
    word = re.sub(r"^(draw|turn|добір)?(\d+)(cards?)?$", r"\2", _word(cell))
    word = {"one": "1", "drawone": "1", "three": "3", "drawthree": "3"}.get(word, word)
    if word.isdecimal() and len(word) < 3:
        if rules.preset.startswith("vegas") and word in ("1", "3"):
            return Rules(f"vegas{word}", **rules.overrides)
        return Rules.parse(rules, draw=int(word))
    preset = word.replace("draw", "") if word.startswith("vegas") else word
    if preset in PRESETS:
        return Rules(preset, **rules.overrides)
    if "--" in cell:
        return Rules.parse(cell.lower())
    raise InputError(
        f"{shorten(cell)} names no rules. Write 1, 3, or one of: {', '.join(PRESETS)}."
    )


def _word(cell: str) -> str:
    """Without case, spaces or punctuation. A number loses only decimals that are zero."""
    if re.fullmatch(r"\s*[-+−]?[\d.,]+\s*", cell):
        return re.sub(r"[.,]0+$", "", cell.strip())
    return re.sub(r"[^\w✓✔✅✗✘❌]|_", "", cell.casefold())
