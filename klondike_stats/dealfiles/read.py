"""Reading a file of any format."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from klondike_stats.dealfiles.boards import (
    is_our_table,
    is_solvitaire_board,
    our_tables,
    solvitaire_boards,
)
from klondike_stats.dealfiles.json_deals import holds_json, json_deals
from klondike_stats.dealfiles.kpat import is_kpat, kpat_draw, kpat_games
from klondike_stats.dealfiles.letters import has_letter_moves, letter_games, letters_draw
from klondike_stats.dealfiles.sigoden import is_sigoden_board, sigoden_boards, sigoden_draw
from klondike_stats.dealfiles.spelling import at
from klondike_stats.dealfiles.text_deals import text_deals
from klondike_stats.dealfiles.typed import is_typed, typed_positions
from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.game.deal import Deal
from klondike_stats.game.given import Given, numbered
from klondike_stats.game.rules import Rules


class Format(NamedTuple):
    is_in: Callable[[str], bool]
    read: Callable[[str, Rules, list[int]], Iterator[tuple[str, Given]]]  # notes skipped lines
    draw: Callable[[str, Rules | None], int | None] = lambda text, rules: None  # that it states


_FORMATS = (
    Format(is_kpat, kpat_games, kpat_draw),
    Format(is_solvitaire_board, solvitaire_boards),
    Format(holds_json, json_deals),
    Format(is_our_table, our_tables),
    Format(is_sigoden_board, sigoden_boards, sigoden_draw),
    Format(has_letter_moves, letter_games, letters_draw),
    Format(is_typed, typed_positions),
    Format(lambda text: True, text_deals),
)


def read_all(text: str, name: str, rules: Rules | None) -> tuple[list[Given], Rules]:
    """All that a text holds, numbered in order. One fault refuses the whole.

    If no rules were chosen they are draw 3, or the draw count that the text states.
    """
    format = next(each for each in _FORMATS if each.is_in(text))
    found: list[Given] = []
    skipped: list[int] = []
    try:
        rules = _settled(rules, format.draw(text, rules), name)
        for place, given in format.read(text, rules, skipped):
            with at(place):
                if isinstance(given, Deal):
                    given.check(rules)
            found.append(numbered(given, len(found)))
    except InputError as error:
        raise InputError(f"{name}, {error}") from None
    if not found:
        raise InputError(f"{name} holds no deal or position. docs/deal-files.md has the formats.")
    if skipped:
        lines = text.split("\n")
        shown = [f"line {number}, {shorten(lines[number - 1], 30)}" for number in skipped[:3]]
        more = f"; and {len(skipped) - 3:,} more" * bool(skipped[3:])
        warn(f"{name}: skipped as titles: {'; '.join(shown)}{more}. Start comments with #.")
    return found, rules


def _settled(rules: Rules | None, stated: int | None, name: str) -> Rules:
    if rules is None and stated not in (None, Rules().draw):
        warn(f"{name} is a game of draw {stated}, and is read as one. --rules chooses others.")
    elif rules and stated not in (None, rules.draw):
        warn(
            f"{name} is a game of draw {stated}, but the rules {rules} draw {rules.draw}. Add "
            f"--draw {stated} to follow the file."
        )
    return rules or Rules(draw=stated or Rules().draw)
