"""Splitting text into lines, words, cards and piles, however people and programs spell them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import Any

from klondike_stats.engine.cards import CODES, NAMES, UNKNOWN
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.notation import normalize_move, parse_card
from klondike_stats.game.piles import Pile

_SEPARATORS = re.compile(r"[\s,;|]+")
_HASHES = re.compile(r"(?<![^\s,;])#+")
_WITH_SYMBOL = re.compile("[2-9TJQKA0][♣♧♦♢♥♡♠♤]", re.IGNORECASE)


def words_of(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def count_in(text: str) -> int | None:
    """Return a whole number that may have any separator of thousands, or zero decimals."""
    found = re.fullmatch(r"(\d{1,3}(?:[,.'’\s]\d{3})|\d{1,6})(?:[.,]00?)?", text)
    return int(re.sub(r"\D", "", found[1])) if found else None


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers and without their comments."""
    for number, line in enumerate(text.split("\n"), 1):
        if line and (said := strip_comment(line)).strip(",;\t "):
            yield number, said


def strip_comment(line: str) -> str:
    """Return a line without its comment: from `//`, or from a `#` that stands for no card."""
    line = re.sub(r"(?:^|\s)//.*", "", line).strip()
    for hashes in islice(_HASHES.finditer(line), 64):
        before = line[: hashes.start()].rstrip()
        after = [word.strip("<>") for word in words_of(line[hashes.start() :].replace("#", " "))]
        cards = [word for word in after if not word.isdecimal()]
        among_cards = bool(cards) and all(map(parse_card, cards))
        if before:
            is_card = among_cards or before[-1] in ":=#" or hashes[0] == "##"
        else:
            is_card = among_cards and line.count("#") > 1
        if not is_card:
            return before
    return line


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//")) and not strip_comment(line)


def holds_cards(line: str) -> bool:
    """Return whether a line names cards. One word in a sentence, such as "as", does not count."""
    words = re.findall(r"[^\W_]+", line)
    cards = [word for word in words if parse_card(word)]
    in_prose = len(cards) == 1 and len(words) > 2 and cards[0] != words[-1] and ":" not in line
    return bool(_WITH_SYMBOL.search(line)) or bool(
        cards and not (in_prose and cards[0].isalpha() and not cards[0].isupper())
    )


def holds_digits(line: str) -> bool:
    """Return whether a line looks like a deal written as a digit string."""
    packed = "".join(words_of(line))
    digits = len(packed) - len(re.sub("[0-9]", "", packed))
    return digits == len(packed) >= 9 or digits >= max(24, 0.7 * len(packed))


def top_cards(cards: Pile, decks: int) -> Pile:
    """Return the foundations' top cards, given either those alone or all the cards at home."""
    if bad := [card for card in cards if card == UNKNOWN or card.startswith("X")]:
        raise InputError(f"{bad[0]} cannot be on a foundation. Name each foundation's top card.")
    held = Counter(CODES[card] for card in cards)
    if max(Counter(card[1] for card in cards).values(), default=0) <= decks:
        return cards
    if any(held[code - 4] < count for code, count in held.items() if code >= 4):
        raise InputError("a foundation has a gap. List only the top cards, or all the cards.")
    return tuple(NAMES[code] for code in held for _ in range(held[code] - held[code + 4]))


def parse_cards(words: list[object] | list[str], pile: str) -> tuple[str, ...]:
    """Return our names for a pile's cards, refusing the first word that is no card."""
    cards = []
    for position, word in enumerate(words, 1):
        card = parse_card(word)
        if card is None:
            raise InputError(
                f"{pile}, card {position}: unknown card {shorten(word, 20)}. "
                "Write a rank (A, 2 to 10, J, Q, K) and a suit (C, D, H, S)."
            )
        cards.append(card)
    return tuple(cards)


def read_line(line: str | Iterable[str]) -> list[str]:
    """Return a line's moves in our spelling, each with any cards that it is said to turn up."""
    words = words_of(re.sub(r"[\[\]\"']", " ", line)) if isinstance(line, str) else map(str, line)
    return [
        normalize_move(move) + sign + cards
        for move, sign, cards in (w.partition("=") for w in words)
    ]


def columns_in(value: dict[str, Any], key: str) -> list[object]:
    if not isinstance(columns := value.get(key), list | tuple):
        raise InputError(f'"{key}" is missing or not a list. List the columns under that key.')
    return list(columns)


def pile_of(cards: object, name: str) -> list[object]:
    """Return a JSON pile as a list. It may be given as a list, or as one string of cards."""
    if not isinstance(cards, str | list | tuple):
        raise InputError(f'{name} is missing or not a list. List its cards, as in ["AS", "TH"].')
    return list(words_of(cards) if isinstance(cards, str) else cards)


def piles_down_the_page(rows: list[list[str]], least: int) -> tuple[Pile, ...]:
    """Return at least `least` piles from rows of cells, in which each pile runs down the page."""
    if len(rows) > 1000:
        raise InputError("a pile is over 1,000 lines long. Keep one board to a heading.")
    cells = zip_longest([""] * least, *rows, fillvalue="")
    return tuple(
        parse_cards(
            [cell.strip() for cell in pile if cell.strip() not in ("", "[]")], f"pile {number}"
        )
        for number, pile in enumerate(cells, 1)
    )
