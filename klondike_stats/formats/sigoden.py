"""The board of sigoden/klondike: named piles, whose cards have suit symbols and no spaces."""

import re
from collections.abc import Iterator
from itertools import chain

from klondike_stats.errors import InputError, located
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.parsing import lines_of, parse_cards, top_cards
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules

_LABEL = re.compile(r"(stock|waste|(?:foundation|tableau) ?\d)\s*:", re.IGNORECASE)
SIGODEN_COLUMN = re.compile(r"^[^\S\n]*tableau ?\d\s*:[^|\n]*\|", re.IGNORECASE | re.MULTILINE)
_CARD = re.compile(r"(?:10|[^\s,;])[^\s,;]?[\ufe0e\ufe0f]?")


def sigoden_boards(text: str, context: ReadContext) -> Iterator[Position]:
    """Yield each board. An empty pile has no line, and a pile named again starts a new board."""
    draws = sum(flag.startswith("--draw") for flag in context.flags)
    context = context if draws or context.label else context.with_stated("--draw 1")
    boards: list[tuple[int, dict[str, str]]] = []
    for number, line in lines_of(text):
        if not (label := _LABEL.match(line)):
            with located(f"line {number}"):
                context.skip_line(line)
            continue
        name = label[1].lower().replace(" ", "")
        if not boards or name in boards[-1][1]:
            boards.append((number, {}))
        boards[-1][1][name] = line[label.end() :]
    if 0 < draws < len(boards):
        raise InputError("only some boards have a `DrawCount:`. Give each its own.")
    for number, board in boards:
        with located(f"board at line {number}"):
            yield _board(board, context.at(number).rules)


def _board(board: dict[str, str], rules: Rules) -> Position:
    def cards(text: str, pile: str) -> Pile:
        return parse_cards(_CARD.findall(text.replace("|", "")), pile)

    last = max([rules.columns, *(int(name[-1]) for name in board if "tableau" in name)])
    columns = {f"column {n}": board.get(f"tableau{n}", "") for n in range(1, last + 1)}
    for name, text in columns.items():
        if text.strip() and text.count("|") != 1:
            raise InputError(f"{name} needs one | between its face-down and face-up cards.")
    home = [cards(text, name) for name, text in board.items() if name.startswith("foundation")]
    piles = Piles(
        tuple(cards(text, name) for name, text in columns.items()),
        tuple(len(cards(text.partition("|")[0], name)) for name, text in columns.items()),
        cards(board.get("stock", ""), "the stock")[::-1],
        cards(board.get("waste", ""), "the waste"),
        top_cards(tuple(chain(*home)), rules.decks),
    )
    return Position.of(rules, piles.unturned())
