"""Cards as people and other programs spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from klondike_stats.engine.cards import CODES, NAMES, UNKNOWN
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.piles import Pile

_LABELLED = re.compile(
    r"\s*(?:(?:talon|stock|n[ao]l[ao]t|waste|moves)\s*:|(?:game|ran)\s*:\s*-?\d+\s*$)",
    re.IGNORECASE,
)
_SUIT_SYMBOLS = str.maketrans("♣♧♦♢♥♡♠♤", "CCDDHHSS", "\ufe0e\ufe0f\u200b\u200e\u200f")
_UNKNOWN_MARKS = ("?", UNKNOWN, "##")
_REMARK = re.compile(r"(?:^|\s)(?:#(?!#(?:[\s,;|]|$))|//).*")
_SEPARATORS = re.compile(r"[\s,;|]+")


def words_of(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """The lines that say something, with their numbers."""
    for number, line in enumerate(text.split("\n"), 1):
        if said := "" if is_comment(line) else _REMARK.sub("", line).strip():
            yield number, said


def is_comment(line: str) -> bool:
    """`#` and `//` start one, but `##` before a card is a face-down card."""
    first, second, *_ = [*words_of(line), "", ""]
    return first.startswith(("#", "//")) and not (first == "##" and card_named(second.strip("<>")))


def is_title(line: str) -> bool:
    """Whether a line is prose. What might be part of a deal is not, so that none is skipped."""
    words = [word.strip("<>[]\"'") for word in words_of(line)]
    cards = sum(bool(card_named(word)) for word in words)
    mostly_cards = cards >= 4 or (cards > 0 and 2 * cards >= len(words))
    return not (mostly_cards or holds_digits(line) or _LABELLED.match(line))


def holds_digits(line: str) -> bool:
    packed = "".join(words_of(line))
    digits = len(packed) - len(re.sub("[0-9]", "", packed))
    return digits == len(packed) >= 9 or digits >= max(24, 0.7 * len(packed))


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say where in a file a fault lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def top_cards(cards: Pile, decks: int) -> Pile:
    """The foundations' top cards, from those alone or from all the cards that are home."""
    if bad := [card for card in cards if card == UNKNOWN or card.startswith("X")]:
        raise InputError(f"{bad[0]} cannot be on a foundation. Name each foundation's top card.")
    held = Counter(CODES[card] for card in cards)
    if max(Counter(card[1] for card in cards).values(), default=0) <= decks:
        return cards
    if any(held[code - 4] < count for code, count in held.items() if code >= 4):
        raise InputError("a foundation has a gap. List only the top cards, or all the cards.")
    return tuple(NAMES[code] for code in held for _ in range(held[code] - held[code + 4]))


def card_named(word: object) -> str | None:
    """Our name for a card, its suit first or last, or None if the word is not one."""
    if not isinstance(word, str):
        return None
    if word in CODES:
        return word
    name = unicodedata.normalize("NFKC", word).translate(_SUIT_SYMBOLS).strip().upper()
    name = name.replace("10", "T")
    if name in _UNKNOWN_MARKS:
        return UNKNOWN
    return (
        name if name in CODES else name[::-1] if name[::-1] in CODES and "X" not in name else None
    )


def cards_named(words: list[object] | list[str], pile: str) -> tuple[str, ...]:
    """Our names for a pile's cards, refusing the first word that is not one."""
    cards = []
    for position, word in enumerate(words, 1):
        card = card_named(word)
        if card is None:
            raise InputError(
                f"{pile}, card {position}: unknown card {shorten(word, 20)}. "
                "Write a rank (A, 2 to 10, J, Q, K) and a suit (C, D, H, S)."
            )
        cards.append(card)
    return tuple(cards)


def read_line(line: str | Iterable[str]) -> list[str]:
    """Moves as we spell them. A word that is no move is kept, for the game to refuse."""
    moves = []
    for word in words_of(re.sub(r"[\[\]\"']", " ", line)) if isinstance(line, str) else line:
        card, colon, places = str(word).partition(":")
        moves.append(f"{card_named(card) or card}:{places.upper()}" if colon else card.lower())
    return moves


def columns_in(value: dict[str, Any], key: str) -> list[object]:
    if not isinstance(columns := value.get(key), list | tuple):
        raise InputError(f'"{key}" is missing or not a list. List the columns under that key.')
    return list(columns)


def pile_of(cards: object, name: str) -> list[object]:
    """A pile in JSON is a list, or its cards in one string."""
    if not isinstance(cards, str | list | tuple):
        raise InputError(f'{name} is missing or not a list. List its cards, as in ["AS", "TH"].')
    return list(words_of(cards) if isinstance(cards, str) else cards)
