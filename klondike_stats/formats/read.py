"""Detecting a text's format, and reading it. A reader refuses any line that it is unsure of."""

from collections.abc import Callable, Iterator

from klondike_stats.errors import InputError
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.json_deals import holds_json, json_deals
from klondike_stats.formats.klondike_solver import is_klondike_solver, klondike_solver_games
from klondike_stats.formats.kpat import is_kpat, kpat_games
from klondike_stats.formats.minimal_klondike import is_minimal_klondike, minimal_klondike_games
from klondike_stats.formats.sigoden import is_sigoden_board, sigoden_boards
from klondike_stats.formats.solvitaire import is_solvitaire_board, solvitaire_boards
from klondike_stats.formats.table import is_our_table, our_tables
from klondike_stats.formats.text_deals import text_deals
from klondike_stats.formats.typed import is_typed, typed_positions
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules

_READERS: dict[Callable[[str], bool], Callable[[str, ReadContext], Iterator[Position]]] = {
    is_kpat: kpat_games,
    is_solvitaire_board: solvitaire_boards,
    holds_json: json_deals,
    is_our_table: our_tables,
    is_sigoden_board: sigoden_boards,
    is_minimal_klondike: minimal_klondike_games,
    is_klondike_solver: klondike_solver_games,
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
