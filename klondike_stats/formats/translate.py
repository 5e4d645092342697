"""Translating the moves of another program's notation into a saved game."""

from collections.abc import Callable, Sequence

from klondike_stats.errors import InputError, shorten
from klondike_stats.formats.context import ReadContext
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position, saved_game


def translate_game(
    start: Position,
    words: Sequence[str],
    translate: Callable[[Position, str], list[str]],
    context: ReadContext,
) -> Position:
    """Return the saved game that another program's moves make from a start.

    Those programs do not write the draw count. Unless the file or the user gives it, it is 1 if the
    moves are legal under that, and otherwise 3.
    """
    if not words:
        return start
    failures = []
    for rules in dict.fromkeys(map(context.rules_with_draw, (1, 3))):
        position, line = start.under(rules), []
        try:
            for number, word in enumerate(words, 1):  # noqa: B007
                for move in translate(position, word):
                    position = position.after(move)
                    line.append(move)
        except InputError:
            failures.append((number, word, rules.label))
        else:
            return saved_game(start.under(rules), line)
    number, word, label = max(failures)
    raise InputError(
        f"its move {number}, {shorten(word)}, is illegal under {label}. Check the moves, and give "
        "the game's own --rules."
    )


def move_between(position: Position, source: object, target: object) -> list[Move]:
    """Return the legal moves between two places: column numbers, "W", or foundations' suits."""

    def place(where: object, move: Move) -> object:
        return move.card.suit if where == "F" and move.card else where

    return [
        move
        for move in position.moves
        if move.card and (place(move.source, move), place(move.target, move)) == (source, target)
    ]
