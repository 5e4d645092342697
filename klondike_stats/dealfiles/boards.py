"""Our own table of a position, as commands print it, with its columns running down the page."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile, zip_longest

from klondike_stats.dealfiles.reading import ReadContext
from klondike_stats.dealfiles.spelling import (
    errors_at,
    lines_of,
    parse_cards,
    strip_comment,
    top_cards,
)
from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.errors import InputError, unknown
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules

_OURS = re.compile(
    r"Stock (\d{1,2}) +Waste (\d{1,2}): (.*?) +Foundations: (.*?) +Score (-?\d{1,9})"
    r"(?: +Recycles (\d{1,6}))? *\n(?:\s*\n)?( *)(1   2 .*)\n((?:.*\S.*\n?)*)",
    re.IGNORECASE,
)
_A_PILE = re.compile(r"(stock|waste|foundations?|recycles?)\s*[:=]", re.IGNORECASE)
_HEADING = re.compile(r"^ *-{3} *([a-z |]+?) *-+ *$", re.IGNORECASE | re.MULTILINE)


def is_our_table(text: str) -> bool:
    return _OURS.search(text) is not None


def our_tables(text: str, context: ReadContext) -> Iterator[Position]:
    """Yield each table's position. Prose below the first is a command's output, and is ignored."""
    line, counted, above = 1, 0, _OURS.split(text, 1)[0].count("\n")
    for number, said in lines_of(text):
        if number <= above or _A_PILE.match(said):
            with errors_at(f"line {number}"):
                context.skip_line(said)
    for table in _OURS.finditer(text):
        line, counted = line + text.count("\n", counted, table.start()), table.start()
        stock, waste, fan, home, score, recycles, indent, numbers, body = table.groups()
        starts = range(len(indent), len(indent) + 4 * len(numbers.split()), 4)
        rows = [[row[start : start + 3] for start in starts] for row in body.splitlines()]
        with errors_at(f"table at line {line}"):
            rules = context.at(line).rules
            shown, tops = (
                parse_cards(cards.strip("-").split(), "its first line") for cards in (fan, home)
            )
            tableau = piles_down_the_page(rows, len(starts))
            piles = Piles(
                tableau,
                tuple(column.count(UNKNOWN) for column in tableau),
                (UNKNOWN,) * int(stock),
                (UNKNOWN,) * (int(waste) - len(shown)) + shown,
                top_cards(tops, rules.decks),
                int(recycles or 0),
                counters={"score": int(score)},
            )
            yield Position.of(rules, piles)


def is_solvitaire_board(text: str) -> bool:
    return any(heading.lower() == "tableau piles" for heading in _HEADING.findall(text))


def solvitaire_boards(text: str, context: ReadContext) -> Iterator[Position]:
    """Yield each printed board. Tabs separate its piles, and the stock's lowest card is next."""
    board: dict[str, list[list[str]]] = {}
    rows: list[list[str]] | None = None
    first = 1
    for number, line in enumerate([*text.split("\n"), "==="], 1):
        heading = _HEADING.match(line)
        name = heading[1].lower() if heading else ""
        if board and (line.startswith("===") or name in board):
            with errors_at(f"board above line {number}"):
                yield _solvitaire_board(board, context.at(first).rules)
            board, rows = {}, None
        if heading:
            first = first if board else number
            rows = board[name] = []
        elif rows is not None and not re.match(r"\s*(#[^#]|//)", line):
            rows.append(line.split("\t"))
        elif said := strip_comment(line):
            with errors_at(f"line {number}"):
                context.skip_line(said)


def _solvitaire_board(board: dict[str, list[list[str]]], rules: Rules) -> Position:
    for name in board.keys() - (known := ("foundations", "tableau piles", "stock | waste")):
        raise unknown("heading", name, known)
    if any(len(cell.split()) > 1 for rows in board.values() for row in rows for cell in row):
        raise InputError("its piles are not separated by tabs. Save it as Solvitaire printed it.")
    tableau = piles_down_the_page(board.get("tableau piles", []), rules.columns)
    stock, waste, *others = piles_down_the_page(board.get("stock | waste", []), 2)
    if any(others):
        raise InputError("there are cards to the right of the waste. Remove the stray tabs.")
    home = tuple(chain(*piles_down_the_page(board.get("foundations", []), 0)))
    hidden = tuple(len(list(takewhile(UNKNOWN.__eq__, column))) for column in tableau)
    piles = Piles(tableau, hidden, stock[::-1], waste, top_cards(home, rules.decks))
    return Position.of(rules, piles.in_our_order().unturned())


def piles_down_the_page(rows: list[list[str]], least: int) -> tuple[Pile, ...]:
    """Return at least `least` piles from rows of cells, in which each pile runs down the page."""
    if len(rows) > 1000:
        raise InputError("a pile is over 1,000 lines long. Keep one board to a heading.")
    cells = zip_longest([""] * least, *rows, fillvalue="")
    return tuple(
        parse_cards(
            [cell.strip() for cell in pile if cell.strip() not in ("", "[]")], f"pile {number}"
        )
        for number, pile in enumerate(cells, 1)
    )
