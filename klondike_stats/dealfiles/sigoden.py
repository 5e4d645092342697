"""The board of sigoden/klondike: named piles, whose cards have suit symbols and no spaces."""

import re
from collections.abc import Iterator
from itertools import chain

from klondike_stats.dealfiles.spelling import at, cards_named, is_title, lines_of, top_cards
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.given import Given, from_piles
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.rules import Rules, read_number
from klondike_stats.limits import whole_number

_LABEL = re.compile(r"(stock|waste|drawcount|(?:foundation|tableau) ?\d)\s*:", re.IGNORECASE)
_SIGN = re.compile(r"^[^\S\n]*tableau ?\d\s*:", re.IGNORECASE | re.MULTILINE)
_DRAW = re.compile(r"^[^\S\n]*drawcount\s*:\s*(\S*)", re.IGNORECASE | re.MULTILINE)
_CARD = re.compile(r"(?:10|[^\s,;])[^\s,;]?[\ufe0e\ufe0f]?")


def is_sigoden_board(text: str) -> bool:
    return _SIGN.search(text) is not None


def sigoden_draw(text: str, rules: Rules | None) -> int:
    stated = _DRAW.search(text)
    return whole_number("DrawCount", read_number(stated[1]), 1, 24) if stated else 1


def sigoden_boards(text: str, rules: Rules, skipped: list[int]) -> Iterator[tuple[str, Given]]:
    """An empty pile has no line, and a pile that is named again starts another board."""
    board: dict[str, str] = {}
    for number, line in lines_of(text):
        if not (label := _LABEL.match(line)):
            if board or not is_title(line):
                raise InputError(f"line {number}: {shorten(line, 30)} names no pile. Remove it.")
            skipped.append(number)
            continue
        if (name := label[1].lower().replace(" ", "")) in board:
            yield _board(board, rules, f"board above line {number}")
            board = {}
        board[name] = line[label.end() :]
    yield _board(board, rules, "the board")


def _board(board: dict[str, str], rules: Rules, place: str) -> tuple[str, Given]:
    def cards(text: str, pile: str) -> Pile:
        return cards_named(_CARD.findall(text.replace("|", "")), pile)

    with at(place):
        last = max(
            rules.columns, *(int(name[-1]) for name in [*board, "tableau0"] if "tableau" in name)
        )
        columns = {f"column {n}": board.get(f"tableau{n}", "") for n in range(1, last + 1)}
        home = [cards(text, name) for name, text in board.items() if name.startswith("foundation")]
        piles = Piles(
            tuple(cards(text, name) for name, text in columns.items()),
            tuple(len(cards(text.rpartition("|")[0], name)) for name, text in columns.items()),
            cards(board.get("stock", ""), "the stock")[::-1],
            cards(board.get("waste", ""), "the waste"),
            top_cards(tuple(chain(*home)), rules.decks),
        )
        return place, from_piles(piles, rules)
