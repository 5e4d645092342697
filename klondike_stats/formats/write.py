"""Writing deals and positions in the format that a user picks, if it can hold them."""

import json
from collections.abc import Iterable, Iterator

from klondike_stats.errors import InputError, unknown, warn
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.digits import format_digits
from klondike_stats.formats.json_deals import from_dict
from klondike_stats.formats.solvitaire import format_solvitaire
from klondike_stats.formats.text_deals import format_pysol
from klondike_stats.game.deal import Deal, deal_of
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.shell import quote

FORMATS = ("json", "text", "solvitaire", "pysol", "digits")


def format_deal(deal: Deal | Position, format: str = "json") -> str:
    """Return a deal or a position as text.

    Args:
        deal: One of those that `ks.deal` returns.
        format: `json`, `text` or `solvitaire`; for a deal also `pysol` or `digits`.

    Returns:
        The text, which `ks.deal(file=...)` reads back under the same rules. Only `solvitaire` has
        no place for them.

    Example:
        >>> len(ks.format_deal(ks.deal()[0], "digits"))
        156
    """
    return next(formatted([deal], format))


def formatted(deals: Iterable[Deal | Position], format: str) -> Iterator[str]:
    """Yield the parts of one file. In other programs' text, a comment marks a change of rules."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    in_force = Rules()
    for index, deal in enumerate(deals):
        if format == "json":
            yield json.dumps(deal.to_dict())
            continue
        start = from_dict(deal.to_dict(), ReadContext("", None))
        gap = "\n" if index > 0 and format in ("text", "pysol") else ""
        if format == "text":
            yield f"{gap}{start}"
            continue
        _check_fit(start, format, index)
        if format == "solvitaire":
            yield format_solvitaire(start.piles())
            continue
        comment = f"# --rules {start.rules}\n" if start.rules != in_force else ""
        in_force = start.rules
        yield gap + comment + (format_pysol if format == "pysol" else format_digits)(deal_of(start))


def _check_fit(start: Position, format: str, index: int) -> None:
    """Refuse what another program's format would turn into another game."""
    if start.rules.jokers and format != "pysol":
        raise InputError(f"The {format} format has no jokers. Use json, text or pysol.")
    if format != "solvitaire" and not start.is_deal:
        raise InputError(
            f"The {format} format holds only fresh deals. Use json, text or solvitaire."
        )
    if start.rules.passes and start.view.recycles:
        raise InputError(
            "The solvitaire format cannot say that passes are used up. Use json or text."
        )
    if start.source.played:
        warn(f"The {format} format has no moves, so a saved game is written as its deal alone.")
    if format == "solvitaire" and start.rules != Rules():
        warn(f"Solvitaire's files hold no rules. Read it with --rules {quote(start.rules)}.")
    if format == "solvitaire" and index == 1:
        warn("Solvitaire reads only one deal a file. Save each line as a file of its own.")
