"""The cards of a typed pile: names, counts, and the marks that people use for face-down ones."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from klondike_stats.dealfiles.spelling import parse_cards, words_of
from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.engine.state import MAX_STOCK
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.named import parse_card
from klondike_stats.game.piles import Pile
from klondike_stats.game.rules import read_number
from klondike_stats.limits import whole_number

EMPTY = ("-", "--", "–", "—", "[]", "empty", "none")

_MARK = re.compile(r"([?#*x▒■□🂠])\1*")
_COUNTED = re.compile(r"(?<=\d) (?:(?:hidden|unknown|face.?down|down|cards?)\b ?)+", re.IGNORECASE)


class TypedPile(NamedTuple):
    """A pile as it was typed."""

    cards: Pile
    unseen: tuple[bool, ...]  # whether each is named in <>

    def face_down(self, column: int) -> int:
        hidden = [unseen or card == UNKNOWN for card, unseen in zip(*self, strict=True)]
        if hidden != sorted(hidden, reverse=True):
            raise InputError(
                f"column {column} has a face-up card under a face-down one. List the buried card "
                "first, and put those that you can name but not see in <>."
            )
        return sum(hidden)


def is_cards(text: str) -> bool:
    """Return whether a text holds only cards, counts and marks, as a pile does."""
    words = [word.strip("<>").lower() for word in _words(text)]
    return bool(words) and all(
        parse_card(word) or word in EMPTY or _MARK.fullmatch(word) or re.fullmatch(r"\d\d?", word)
        for word in words
    )


def is_one_mark(text: str) -> bool:
    """Return whether a pile is a lone mark, which may also stand for an unknown number."""
    return bool(_MARK.fullmatch(text.lower()))


def mark_widths(piles: Sequence[str]) -> dict[str, int]:
    """Return how many of each sign stand for one card: two in `?? ??`, and one in `???`."""
    marks = [[word for word in _words(pile.lower()) if _MARK.fullmatch(word)] for pile in piles]
    widths = {}
    for sign in {mark[0] for pile in marks for mark in pile}:
        runs = [[len(mark) for mark in pile if mark[0] == sign] for pile in marks]
        lengths = {length for pile in runs for length in pile}
        odd = {length for length in lengths if length % 2}
        one_run_a_pile = all(len(pile) < 2 for pile in runs)
        if lengths == {2}:
            widths[sign] = 2
        elif lengths == {1} or (one_run_a_pile and (odd == lengths or len(odd) > 1)):
            widths[sign] = 1
        else:
            raise InputError(
                f"it is unclear how many cards {shorten(sign * max(lengths), 20)} stands for. "
                "Write their number, as in `4: 3 Kh`, or ?? for each, with spaces between."
            )
    return widths


def typed_pile(text: str, name: str, widths: Mapping[str, int]) -> TypedPile:
    """Return the pile that a text lists. A number stands for so many unknown cards."""
    words, cards = _words(text), list[str]()
    if len(words) == 1 and words[0].lower() in EMPTY:
        return TypedPile((), ())
    if text.count("|") == 1 and any(map(parse_card, words_of(text.partition("|")[0]))):
        raise InputError(f"{name} has a |. Leave it out, and put face-down cards in <>.")
    for word in words:
        if word.isdecimal():
            cards += [UNKNOWN] * whole_number(f"A count in {name}", read_number(word), 0, MAX_STOCK)
        elif word == "#" and any(card != UNKNOWN and card[0] != "<" for card in cards):
            raise InputError(f"{name} has a # after a card. Write ?? for a card, or // for a note.")
        elif _MARK.fullmatch(word.lower()):
            cards += [UNKNOWN] * min(len(word) // widths[word[0].lower()], 2 * MAX_STOCK)
        elif word.lower() in EMPTY:
            raise InputError(
                f"{name} has {shorten(word)} among its cards. Write ?? for a face-down card, and - "
                "only for an empty pile."
            )
        else:
            cards.append(word)
        if len(cards) > 2 * MAX_STOCK:
            raise InputError(f"{name} has more cards than a pack. Give one pile a line.")
    unseen = tuple(card[0] + card[-1] == "<>" for card in cards)
    bare = [card[1:-1] if marked else card for card, marked in zip(cards, unseen, strict=True)]
    return TypedPile(parse_cards(bare, name), unseen)


def _words(text: str) -> list[str]:
    text = re.sub(r"<(\?\??)>", r"\1", _COUNTED.sub(" ", text))
    return words_of(re.sub(r"([?#*]+|>)", r"\1 ", text))
