"""MinimalKlondike's games: a deal in digits, and moves as pairs of letters."""

import re
from collections.abc import Iterator

from klondike_stats.errors import InputError, located, shorten
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.digits import digit_deal
from klondike_stats.formats.parsing import lines_of, words_of
from klondike_stats.formats.translate import move_between, translate_game
from klondike_stats.game.position import Position

MINIMAL_KLONDIKE_DEAL = re.compile(
    r"^[^\S\n]*deal\s*:(?=\W*\d{3}[\d\s]{24})", re.IGNORECASE | re.MULTILINE
)
_MOVES = re.compile(r"moves\s*:", re.IGNORECASE)
_PLACES = dict(zip("ABCDEFGHIJKL", (*"WCDSH", *range(1, 8)), strict=True))


def minimal_klondike_games(text: str, context: ReadContext) -> Iterator[Position]:
    games: list[tuple[int, Position, list[str]]] = []
    for number, line in lines_of(text):
        with located(f"line {number}"):
            if label := MINIMAL_KLONDIKE_DEAL.match(line):
                rules = context.at(number).rules
                games.append((number, digit_deal(line[label.end() :], rules).start(rules), []))
            elif games and (label := _MOVES.match(line)):
                games[-1][2].append(line[label.end() :])
            elif games and games[-1][2] and re.fullmatch(r"[@A-L\s]+", line, re.IGNORECASE):
                games[-1][2].append(line)
            elif re.search(r"@|\b[A-L]{2}\s+[A-L]{2}\b", line, re.IGNORECASE):
                raise InputError(
                    f"{shorten(line, 30)} is neither `Deal:` nor `Moves:`. Correct it."
                )
            else:
                context.skip_line(line)
    for number, start, parts in games:
        with located(f"game at line {number}"):
            words = re.findall("@|..?", "".join(words_of(" ".join(parts))).upper())
            yield translate_game(start, words, _translate, context.at(number))


def _translate(position: Position, letters: str) -> list[str]:
    """Return our moves for `@` or a pair of letters, or `?` if no legal move fits."""
    if letters == "@":
        return ["draw"] if "draw" in position.moves else ["recycle", "draw"]
    source, target = (_PLACES.get(letter) for letter in letters.ljust(2))
    return [*move_between(position, source, target)[:1]] or ["?"]
