"""Solvitaire's JSON and printed boards. In JSON, a lower-case suit marks a face-down card."""

import json
import re
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import Any

from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.errors import InputError, check_known, located
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.parsing import (
    columns_in,
    parse_cards,
    pile_of,
    piles_down_the_page,
    strip_comment,
    top_cards,
)
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position, Source
from klondike_stats.game.rules import Rules

_NUMBERED_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K"}
_HEADING = re.compile(r"^ *-{3} *([a-z |]+?) *-+ *$", re.IGNORECASE | re.MULTILINE)


def from_solvitaire(value: dict[str, Any], rules: Rules) -> Position:
    columns = [
        pile_of(each, f"column {n}") for n, each in enumerate(columns_in(value, "tableau piles"), 1)
    ]
    tableau = tuple(_named(cards, f"column {number}") for number, cards in enumerate(columns, 1))
    stock = _named(
        pile_of(value.get("stock", [] if "waste" in value else None), "the stock"), "the stock"
    )[::-1]
    waste = _named(pile_of(value.get("waste", []), "the waste"), "the waste")
    listed = pile_of(value.get("foundations", []), "the foundations")
    home = _named(
        list(chain(*(each if isinstance(each, list) else [each] for each in listed))),
        "the foundations",
    )
    lengths, as_dealt = [len(cards) for cards in tableau], list(range(1, len(tableau) + 1))
    if not waste and not home and as_dealt in (lengths, lengths[::-1]):
        hidden = [length - 1 for length in lengths]  # whatever the case of its suits
    else:
        hidden = [_face_down(cards) for cards in columns]
    piles = Piles(tableau, tuple(hidden), stock, waste, top_cards(home, rules.decks))
    return Position.of(rules, piles.in_our_order().unturned(), Source(id=value.get("id")))


def _face_down(cards: list[object]) -> int:
    marks = [str(card)[-1:] for card in cards if card not in ("", "[]")]
    hidden = (depth for depth, mark in enumerate(marks, 1) if mark.islower() or mark in "#?")
    return max(hidden, default=0)


def _named(cards: list[object], pile: str) -> Pile:
    """Return our names for a pile's cards. Ranks may be numbers, and "" is an empty pile."""
    words = [
        _NUMBERED_RANKS.get(card[:-1], card[:-1]) + card[-1] if isinstance(card, str) else card
        for card in cards
        if card not in ("", "[]")
    ]
    return parse_cards(words, pile)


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
            with located(f"board above line {number}"):
                yield _solvitaire_board(board, context.at(first).rules)
            board, rows = {}, None
        if heading:
            first = first if board else number
            rows = board[name] = []
        elif rows is not None and not re.match(r"\s*(#[^#]|//)", line):
            rows.append(line.split("\t"))
        elif said := strip_comment(line):
            with located(f"line {number}"):
                context.skip_line(said)


def _solvitaire_board(board: dict[str, list[list[str]]], rules: Rules) -> Position:
    check_known("heading", board, ("foundations", "tableau piles", "stock | waste"))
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


def format_solvitaire(piles: Piles) -> str:
    def spell(cards: Pile, hidden: int = 0) -> list[str]:
        return [
            card[0].replace("T", "10") + (card[1] if depth >= hidden else card[1].lower())
            if card != UNKNOWN
            else "##"
            for depth, card in enumerate(cards)
        ]

    columns = list(map(spell, piles.tableau, piles.face_down))
    played = {"waste": spell(piles.waste), "foundations": spell(tuple(piles.home()))}
    value = {"tableau piles": columns, "stock": spell(piles.stock[::-1])}
    return json.dumps(value | (played if any(played.values()) else {}))
