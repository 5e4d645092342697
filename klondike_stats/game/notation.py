"""Cards and moves in our notation, such as `TH` and `9S:3>F`, as Python users hold them."""

import unicodedata
from functools import cache
from typing import Any, Literal

from klondike_stats.engine import moves as codes
from klondike_stats.engine.cards import CODES, NAMES, RANKS, UNKNOWN, UNSEEN
from klondike_stats.errors import InputError, shorten

Place = int | Literal["W", "F"] | None

# Set on a move's code by the kernel that lists moves for Python.
TURNS_CARD = 1 << 20
EMPTIES_COLUMN = 1 << 21
WITHOUT_FLAGS = TURNS_CARD - 1

_SUIT_SYMBOLS = str.maketrans("♣♧♦♢♥♡♠♤", "CCDDHHSS", "\ufe0e\ufe0f\u200b\u200e\u200f")


def parse_card(word: object) -> str | None:
    """Return our name for a card typed with its suit first or last, or None if it is no card."""
    if not isinstance(word, str):
        return None
    if word in CODES:
        return word
    name = unicodedata.normalize("NFKC", word).translate(_SUIT_SYMBOLS).strip().upper()
    name = name.replace("10", "T")
    if name in ("?", UNKNOWN, "##", "XX"):
        return UNKNOWN
    return (
        name if name in CODES else name[::-1] if name[::-1] in CODES and "X" not in name else None
    )


def normalize_move(word: object) -> str:
    """Return a move in our spelling. A word that is no move is kept, for the game to refuse."""
    card, colon, places = str(word).strip().partition(":")
    return f"{parse_card(card) or card}:{places.upper()}" if colon else card.lower()


class Card(str):
    """A card, equal to its name: `Card("TH") == "TH"`. A joker has rank 0 and no suit."""

    rank: int  # 1 for the ace to 13 for the king
    suit: str  # "C", "D", "H" or "S"
    is_red: bool
    is_joker: bool

    __slots__ = ("__dict__", "is_joker", "is_red", "rank", "suit")

    def __new__(cls, name: str) -> "Card":
        typed, name = name, parse_card(name) or UNKNOWN
        if name == UNKNOWN:
            raise InputError(f"{shorten(typed)} is not a card. Write rank and suit, as in TH.")
        card = super().__new__(cls, name)
        card.is_joker = name.startswith("X")
        card.rank = 0 if card.is_joker else RANKS.index(name[0]) + 1
        card.suit = "" if card.is_joker else name[1]
        card.is_red = card.suit in ("D", "H")
        return card

    def fits_on(self, other: "Card") -> bool:
        """Return whether this card may lie on the other in a column."""
        if self.is_joker or other.is_joker:
            return True
        return self.rank + 1 == other.rank and self.is_red != other.is_red


CARDS: dict[int, Any] = {code: Card(name) for code, name in NAMES.items()} | {UNSEEN: None}


class Move(str):
    """A legal move, equal to its name: `draw`, `recycle` or `CARD:FROM>TO`."""

    code: int  # as the engine knows it
    card: Card | None  # the deepest card moved
    source: Place  # a column number from 1, "W" or "F"; None for a draw or a recycle
    target: Place
    cards_moved: int
    is_draw: bool
    is_recycle: bool
    is_take_back: bool
    from_waste: bool
    from_column: bool
    to_foundation: bool
    to_column: bool
    turns_card: bool  # it uncovers a face-down card
    empties_column: bool  # it leaves its column empty

    __slots__ = (  # which a user's function reads faster than a dictionary
        *("__dict__", "code", "card", "source", "target", "cards_moved", "is_draw", "is_recycle"),
        *("is_take_back", "from_waste", "from_column", "to_foundation", "to_column"),
        *("turns_card", "empties_column"),
    )


@cache
def move_from_code(code: int) -> Move:
    """Return the shared `Move` for a code, which may carry `TURNS_CARD` or `EMPTIES_COLUMN`."""
    plain = code & WITHOUT_FLAGS
    move = Move(codes.move_name(plain))
    move.code = plain
    move.is_draw, move.is_recycle = plain == codes.DRAW, plain == codes.RECYCLE
    move.cards_moved = codes.count_of(plain)
    move.card = CARDS[codes.card_of(plain)] if move.cards_moved else None
    move.source = _place(codes.source_of(plain)) if move.card else None
    move.target = _place(codes.target_of(plain)) if move.card else None
    move.is_take_back, move.from_waste = move.source == "F", move.source == "W"
    move.from_column, move.to_column = isinstance(move.source, int), isinstance(move.target, int)
    move.to_foundation = move.target == "F"
    move.turns_card, move.empties_column = bool(code & TURNS_CARD), bool(code & EMPTIES_COLUMN)
    return move


def legal_move(moves: tuple[Move, ...], move: object, number: int) -> Move:
    """Return the legal move of this name, or raise `InputError`. `number` is for the message.

    The name may be short where only one move fits it: `4S>3`, `7>3` or `d`.
    """
    if isinstance(move, str) and (name := move if move in moves else normalize_move(move)) in moves:
        return moves[moves.index(name)]
    start, _, target = str(move).strip().upper().partition(">")
    fitting = [
        each
        for each in moves
        if (each.card and target == str(each.target))
        and (start == str(each.source) or parse_card(start) == each.card)
    ] or [each for each in moves if not (each.card or target) and start == each[0].upper()]
    if fitting[1:]:
        raise InputError(
            f"Move {number}, {shorten(move)}, may be {' or '.join(fitting)}. Say which."
        )
    if fitting:
        return fitting[0]
    remedy = f"Legal: {' '.join(moves)}." if moves else "The game is over."
    raise InputError(f"Move {number}, {shorten(move)}, is illegal. {remedy}")


def _place(place: int) -> Place:
    return "W" if place == codes.WASTE else "F" if place == codes.FOUNDATION else place + 1
