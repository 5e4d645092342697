"""Writing a deal or a position in each format."""

import json

from klondike_stats.dealfiles.digits import DIGIT_CARDS, row_by_row
from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.errors import InputError, unknown, warn
from klondike_stats.game.deal import Deal
from klondike_stats.game.given import pack_of, start_of
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position

FORMATS = ("json", "text", "solvitaire", "pysol", "digits")

_DIGITS = {card: digits for digits, card in DIGIT_CARDS.items()}


def format_deal(deal: Deal | Position, format: str = "json") -> str:
    """A deal or a position as text.

    Args:
        deal: One of those that `ks.deal` returns.
        format: `json`, `text` or `solvitaire`; for a deal also `pysol` or `digits`.

    Returns:
        The text, which `ks.deal(file=...)` reads back.

    Example:
        >>> len(ks.format_deal(ks.deal()[0], "digits"))
        156
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "json":
        return json.dumps(deal.to_dict())
    if isinstance(deal, Deal) and deal.position:
        warn(f"The {format} format has no moves, so a saved game is written as its deal alone.")
    position = start_of(deal, pack_of(deal)) if isinstance(deal, Deal) else deal
    if position.rules.jokers and format in ("solvitaire", "digits"):
        raise InputError(f"The {format} format has no jokers. Use json, text or pysol.")
    if format in ("text", "solvitaire"):
        return str(position) if format == "text" else _solvitaire(position.piles())
    if isinstance(deal, Position):
        raise InputError(
            f"The {format} format holds only fresh deals. Use json, text or solvitaire."
        )
    return _pysol(deal) if format == "pysol" else _digits(deal)


def _solvitaire(piles: Piles) -> str:
    def spell(cards: Pile, hidden: int = 0) -> list[str]:
        return [
            card[0].replace("T", "10") + (card[1] if depth >= hidden else card[1].lower())
            if card != UNKNOWN
            else "##"
            for depth, card in enumerate(cards)
        ]

    if piles.recycles:
        warn("The solvitaire format does not count recycles, so they are left out.")
    columns = list(map(spell, piles.tableau, piles.face_down))
    played = {"waste": spell(piles.waste), "foundations": spell(tuple(piles.home()))}
    value = {"tableau piles": columns, "stock": spell(piles.stock[::-1])}
    return json.dumps(value | (played if any(played.values()) else {}))


def _pysol(deal: Deal) -> str:
    columns = [" ".join([*(f"<{card}>" for card in pile[:-1]), pile[-1]]) for pile in deal.tableau]
    return "\n".join([f"Talon: {' '.join(deal.stock)}", *columns])


def _digits(deal: Deal) -> str:
    tableau = [deal.tableau[column][depth] for column, depth in row_by_row(len(deal.tableau))]
    return "".join(_DIGITS[card] for card in (*tableau, *deal.stock))
