"""MinimalKlondike's games: a deal in digits, and moves as pairs of letters."""

import re
from collections.abc import Iterator
from contextlib import suppress

from klondike_stats.dealfiles.digits import digit_deal
from klondike_stats.dealfiles.spelling import at, is_title, lines_of, words_of
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.deal import Deal
from klondike_stats.game.given import Given, saved, source_in, start_of
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules

_DEAL = re.compile(r"^[^\S\n]*deal\s*:(?=\W*\d{3}[\d\s]{24})", re.IGNORECASE | re.MULTILINE)
_MOVES = re.compile(r"moves\s*:", re.IGNORECASE)
_FOUNDATIONS = dict(zip("BCDE", "CDSH", strict=True))
_PLACES: dict[str, object] = {"A": "W"} | dict.fromkeys(_FOUNDATIONS, "F")
_PLACES |= {letter: number for number, letter in enumerate("FGHIJKL", 1)}


def has_letter_moves(text: str) -> bool:
    return _DEAL.search(text) is not None


def letters_draw(text: str, rules: Rules | None) -> int | None:
    """It is not written, so it is the first under which the moves are legal."""
    for draw in (*([rules.draw] if rules else []), 1, 3):
        with suppress(InputError):
            games = [game for _, game in letter_games(text, Rules(draw=draw), [])]
            return draw if any(source_in(game).line for game in games) else None
    return None


def letter_games(text: str, rules: Rules, skipped: list[int]) -> Iterator[tuple[str, Given]]:
    games: list[tuple[int, Deal, list[str]]] = []
    for number, line in lines_of(text):
        with at(f"line {number}"):
            if label := _DEAL.match(line):
                games.append((number, digit_deal(line[label.end() :], rules), []))
            elif games and (label := _MOVES.match(line)):
                games[-1][2].append(line[label.end() :])
            elif games and games[-1][2] and re.fullmatch(r"[@A-L\s]+", line, re.IGNORECASE):
                games[-1][2].append(line)
            elif is_title(line) and "@" not in line:
                skipped.append(number)
            else:
                raise InputError(f"{shorten(line, 30)} is neither `Deal:` nor `Moves:`. Remove it.")
    for number, deal, parts in games:
        with at(place := f"game at line {number}"):
            deal.check(rules)
            moves = list(_moves(start_of(deal, rules), "".join(words_of(" ".join(parts))).upper()))
            yield place, saved(deal, rules, moves) if moves else deal


def _moves(position: Position, letters: str) -> Iterator[str]:
    for number, found in enumerate(re.finditer("@|..?", letters), 1):
        for move in _meant(position, found[0]):
            if move not in position.moves:
                raise InputError(
                    f"letter move {number}, {shorten(found[0])}, is illegal under "
                    f"{position.rules}. Check the letters, and give the game's own --rules."
                )
            position = position.after(move)
            yield move


def _meant(position: Position, letters: str) -> list[str]:
    if letters == "@":
        return ["draw"] if "draw" in position.moves else ["recycle", "draw"]
    suits = {_FOUNDATIONS[letter] for letter in letters if letter in _FOUNDATIONS}
    places = tuple(map(_PLACES.get, letters))
    for move in position.moves:
        if move.card and (move.source, move.target) == places and suits <= {move.card.suit}:
            return [move]
    return [letters]
