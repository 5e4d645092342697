"""Writing a deal in each format."""

import json
from collections.abc import Callable

from klondike_stats.dealfiles.text_deals import DIGIT_CARDS, row_by_row
from klondike_stats.errors import InputError, unknown
from klondike_stats.game.deal import Deal

_DIGITS = {card: digits for digits, card in DIGIT_CARDS.items()}


def format_deal(deal: Deal, format: str = "json") -> str:
    """A deal as `json`, `solvitaire`, `pysol` or `digits` text.

    Args:
        deal: One of those that `ks.deal` returns.
        format: The name of the format.

    Returns:
        The text, which `ks.deal(file=...)` reads back.

    Example:
        >>> len(ks.format_deal(ks.deal()[0], "digits"))
        156
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    has_jokers = any("X1" in pile for pile in (*deal.tableau, deal.stock))
    if has_jokers and format in ("solvitaire", "digits"):
        raise InputError(f"The {format} format has no jokers. Use json or pysol.")
    return FORMATS[format](deal)


def _solvitaire(deal: Deal) -> str:
    def spell(card: str, face_up: bool = True) -> str:
        return card[0].replace("T", "10") + (card[1] if face_up else card[1].lower())

    piles = [
        [*(spell(card, False) for card in pile[:-1]), spell(pile[-1])] for pile in deal.tableau
    ]
    return json.dumps({"tableau piles": piles, "stock": [spell(card) for card in deal.stock[::-1]]})


def _pysol(deal: Deal) -> str:
    columns = [" ".join([*(f"<{card}>" for card in pile[:-1]), pile[-1]]) for pile in deal.tableau]
    return "\n".join([f"Talon: {' '.join(deal.stock)}", *columns])


def _digits(deal: Deal) -> str:
    tableau = [deal.tableau[column][depth] for column, depth in row_by_row(len(deal.tableau))]
    return "".join(_DIGITS[card] for card in (*tableau, *deal.stock))


FORMATS: dict[str, Callable[[Deal], str]] = {
    "json": lambda deal: json.dumps(deal.to_dict()),
    "solvitaire": _solvitaire,
    "pysol": _pysol,
    "digits": _digits,
}
