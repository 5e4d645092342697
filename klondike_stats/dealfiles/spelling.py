"""Cards as people and other programs spell them."""

import re
import unicodedata
from collections.abc import Iterable

from klondike_stats.engine.cards import CODES
from klondike_stats.errors import InputError, shorten

_SUIT_SYMBOLS = str.maketrans("♣♧♦♢♥♡♠♤", "CCDDHHSS", "\ufe0e\ufe0f\u200b\u200e\u200f")
_SEPARATORS = re.compile(r"[\s,;|]+")


def words_of(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def card_named(word: object) -> str | None:
    """Our name for a card, or None if the word is not one."""
    if not isinstance(word, str):
        return None
    if word in CODES:
        return word
    name = unicodedata.normalize("NFKC", word).translate(_SUIT_SYMBOLS).strip().upper()
    name = name.replace("10", "T")
    return name if name in CODES else None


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
