"""Digit strings: three digits a card, the tableau row by row and then the stock."""

from collections.abc import Sequence

from klondike_stats.engine.cards import RANKS
from klondike_stats.errors import InputError, shorten
from klondike_stats.formats.parsing import words_of
from klondike_stats.game.deal import Deal
from klondike_stats.game.rules import Rules

_CARDS = {
    f"{r:02}{s}": rank + suit for r, rank in enumerate(RANKS, 1) for s, suit in enumerate("CDHS", 1)
}
_DIGITS = {card: digits for digits, card in _CARDS.items()}


def _row_by_row(columns: int) -> list[tuple[int, int]]:
    """Return the column and depth of each tableau card, in the order in which they are dealt."""
    return [(column, depth) for depth in range(columns) for column in range(depth, columns)]


def dealt_by_rows(cards: Sequence[str], columns: int = 7) -> Deal:
    """Return the deal that lays these cards out row by row, with the rest as its stock."""
    places = _row_by_row(columns)
    held = dict(zip(places, cards, strict=False))
    tableau = [[held[column, depth] for depth in range(column + 1)] for column in range(columns)]
    return Deal(tuple(map(tuple, tableau)), tuple(cards[len(places) :]))


def digit_deal(line: str, rules: Rules) -> Deal:
    digits = "".join(words_of(line)).strip("\"'")
    cards = []
    for start in range(0, min(len(digits) - 2, 3 * 105), 3):
        if (code := digits[start : start + 3]) not in _CARDS:
            raise InputError(
                f"card {start // 3 + 1}: unknown card {shorten(code)}. "
                "Write a rank from 01 to 13, then a suit from 1 to 4."
            )
        cards.append(_CARDS[code])
    if len(digits) != 3 * rules.cards_to_win:
        missing = [card for card in _CARDS.values() if card not in cards]
        raise InputError(
            f"{len(digits) // 3} cards ({len(digits)} digits), where {rules.preset} needs "
            f"{rules.cards_to_win}{'; missing ' if missing else ''}{' '.join(missing)}. "
            "Put each whole deal on one line."
        )
    return dealt_by_rows(cards, rules.columns)


def format_digits(deal: Deal) -> str:
    tableau = [deal.tableau[column][depth] for column, depth in _row_by_row(len(deal.tableau))]
    return "".join(_DIGITS[card] for card in (*tableau, *deal.stock))
