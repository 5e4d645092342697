"""What ShootMe's Klondike-Solver prints: a board in either of its layouts, a verdict, and moves."""

import re
from collections.abc import Iterator
from itertools import chain

from klondike_stats.errors import InputError, located
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.parsing import lines_of, parse_cards, top_cards, words_of
from klondike_stats.formats.translate import move_between, translate_game
from klondike_stats.formats.typed import positions_in
from klondike_stats.game.piles import Piles
from klondike_stats.game.position import Position

KLONDIKE_SOLVER_LINE = re.compile(
    r"^[^\S\n]*(12:[^\n\d]*$|12: \w[cdhs]\b|minimum moves needed)", re.I | re.M
)
_PILE = re.compile(r"(\d|1[0-2])\s*:(?!\d\d)(.*)")
_VERDICT = re.compile(r"minimum moves|minimal solution|solved in|impossible\.|unknown\.", re.I)
_MOVE = re.compile(r"DR(\d{1,2})|NEW|F[1-7]|([W1-7CDSH])([1-7CDSH])(?:-(\d{1,2}))?")

Lines = list[tuple[int, str]]


def klondike_solver_games(text: str, context: ReadContext) -> Iterator[Position]:
    games: list[tuple[Lines, list[str]]] = [([], [])]
    has_verdict = False
    for number, line in lines_of(text):
        words = words_of(line.upper())
        if _VERDICT.match(line):
            has_verdict = True
        elif has_verdict and ":" not in line and any(map(_MOVE.fullmatch, words)):
            games[-1][1].extend(words)
        elif ":" in line and (has_verdict or (re.match(r"0\s*:", line) and games[-1][0])):
            games.append(([(number, line)], []))
            has_verdict = False
        elif ":" in line:
            games[-1][0].append((number, line))
        else:
            with located(f"line {number}"):
                context.skip_line(line)
    for lines, words in games:
        numbered = any(re.match(r"(0|1[0-2])\s*:(?!\d\d)", line) for _, line in lines)
        starts = [_board(lines, context)] if numbered else list(positions_in(lines, context))
        if words and not starts:
            raise InputError("it has moves, but no board above them. Copy the board too.")
        yield from starts[:-1]
        for start in starts[-1:]:
            with located(f"game at line {lines[0][0]}"):
                yield translate_game(start, words, _translate, context.at(lines[0][0]))


def _board(lines: Lines, context: ReadContext) -> Position:
    """Return the position of a board whose piles are numbered.

    0 is the waste, 1 to 7 the columns, 8 the stock, and the rest the foundations. Each lists its
    top card first.
    """
    rows: list[list[str]] = []
    for number, line in lines:
        with located(f"line {number}"):
            if not (pile := _PILE.match(line)):
                context.skip_line(line)
            elif int(pile[1]) != len(rows):
                raise InputError(f"pile {pile[1]} stands where {len(rows)} should. Give 0 to 12.")
            else:
                rows.append(words_of(pile[2].replace("-", " -")))
    with located(f"board at line {lines[0][0]}"):
        if len(rows) != 13:
            raise InputError(f"it ends at pile {len(rows) - 1}. Give piles 0 to 12.")
        hidden = [[word.startswith("-") for word in row] for row in rows[1:8]]
        if any(marks != sorted(marks) for marks in hidden):
            raise InputError(
                "a face-up card lies under a face-down one. Put - before each of those."
            )
        waste, *columns, stock, clubs, diamonds, spades, hearts = (
            parse_cards([word.removeprefix("-") for word in row], f"pile {number}")
            for number, row in enumerate(rows)
        )
        rules, home = context.at(lines[0][0]).rules, (*chain(clubs, diamonds, spades, hearts),)
        tableau = tuple(cards[::-1] for cards in columns)
        piles = Piles(tableau, tuple(map(sum, hidden)), stock, waste[::-1], top_cards(home, 1))
        return Position.of(rules, piles.unturned())


def _translate(position: Position, word: str) -> list[str]:
    """Return our moves for one of its words. `Fn` turns up a card, which is no move of ours."""
    if not (found := _MOVE.fullmatch(word)):
        return ["?"]
    draws, source, target, count = found.groups()
    if not source:
        return ["recycle"] if word == "NEW" else ["draw"] * int(draws or 0)
    places = (int(place) if place.isdecimal() else place for place in (source, target))
    moves = move_between(position, *places)
    return [str(move) for move in moves if move.cards_moved == int(count or 1)][:1] or ["?"]
