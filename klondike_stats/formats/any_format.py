"""Reading a text in whichever format it has, and writing in the one that a user picks.

A reader refuses any line that it is unsure of, and a writer whatever its format cannot hold.
"""

import json
from collections.abc import Callable, Iterable, Iterator

from klondike_stats.errors import InputError, check_known, warn
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.digits import format_digits
from klondike_stats.formats.json_deals import JSON_OPENING, from_dict, json_deals
from klondike_stats.formats.klondike_solver import KLONDIKE_SOLVER_LINE, klondike_solver_games
from klondike_stats.formats.kpat import is_kpat, kpat_games
from klondike_stats.formats.minimal_klondike import MINIMAL_KLONDIKE_DEAL, minimal_klondike_games
from klondike_stats.formats.sigoden import SIGODEN_COLUMN, sigoden_boards
from klondike_stats.formats.solvitaire import (
    format_solvitaire,
    is_solvitaire_board,
    solvitaire_boards,
)
from klondike_stats.formats.table import OUR_TABLE, our_tables
from klondike_stats.formats.text_deals import format_pysol, text_deals
from klondike_stats.formats.typed import is_typed, typed_positions
from klondike_stats.game.deal import Deal, deal_of
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.shell import quote

_READERS: dict[Callable[[str], object], Callable[[str, ReadContext], Iterator[Position]]] = {
    is_kpat: kpat_games,
    is_solvitaire_board: solvitaire_boards,
    JSON_OPENING.search: json_deals,
    OUR_TABLE.search: our_tables,
    SIGODEN_COLUMN.search: sigoden_boards,
    MINIMAL_KLONDIKE_DEAL.search: minimal_klondike_games,
    KLONDIKE_SOLVER_LINE.search: klondike_solver_games,
    is_typed: typed_positions,
}
_OUR_FORM = (
    "Our form is a line a pile, as in `Foundations: AH`, `Waste: 2 9c`, `1: Kh`, `2: 1 10d 9s`, "
    "where a number counts unknown cards: see docs/positions.md."
)


def read_all(text: str, name: str, rules: Rules | str | None) -> list[Position]:
    """Return every position in a text, numbered in order. One fault refuses the whole text.

    Each is under the text's own rules, or draw 3, with the given ones on top.
    """
    read = None
    try:
        context, text = ReadContext.of(text, name, rules)
        read = next((reader for is_in, reader in _READERS.items() if is_in(text)), text_deals)
        found = [start.named(number=number) for number, start in enumerate(read(text, context))]
    except InputError as error:
        form = f" {_OUR_FORM}" if read in (typed_positions, text_deals) else ""
        raise InputError(f"{name}, {error}{form}") from None
    if not found:
        raise InputError(f"{name} holds no deal or position that we can read. {_OUR_FORM}")
    return found


def position_in(text: str, rules: Rules | str | None = None) -> Position:
    """Return the one position of a text that we wrote."""
    (position,) = read_all(text, "The position", rules)
    return position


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
    check_known("format", [format], FORMATS)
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
