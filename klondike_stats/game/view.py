"""What a policy written in Python sees: named cards, moves and the fair view."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import zip_longest
from random import Random
from typing import Any, Literal, NamedTuple

from klondike_stats.engine import moves as codes
from klondike_stats.engine.cards import CODES, NAMES, RANKS, UNSEEN
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.rules import Rules

Place = int | Literal["W", "F"] | None

# Set on a move's code by the kernel that lists moves for Python.
TURNS_CARD = 1 << 20
EMPTIES_COLUMN = 1 << 21
CODE_ALONE = TURNS_CARD - 1


class Card(str):
    """A card, equal to its name: `Card("TH") == "TH"`. A joker has rank 0 and no suit."""

    rank: int  # 1 for the ace to 13 for the king
    suit: str  # "C", "D", "H" or "S"
    is_red: bool
    is_joker: bool

    def __new__(cls, name: str) -> "Card":
        if name not in CODES:
            raise InputError(f"{shorten(name)} is not a card. Write rank and suit, as in TH.")
        card = super().__new__(cls, name)
        card.is_joker = name.startswith("X")
        card.rank = 0 if card.is_joker else RANKS.index(name[0]) + 1
        card.suit = "" if card.is_joker else name[1]
        card.is_red = card.suit in ("D", "H")
        return card

    def fits_on(self, other: "Card") -> bool:
        """Whether this card may lie on the other in a column."""
        if self.is_joker or other.is_joker:
            return True
        return self.rank + 1 == other.rank and self.is_red != other.is_red


CARDS: dict[int, Any] = {code: Card(name) for code, name in NAMES.items()} | {UNSEEN: None}


class Move(str):
    """A legal move, equal to its name: `draw`, `recycle` or `CARD:FROM>TO`."""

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


@cache
def move_for(code: int) -> Move:
    """The one `Move` for a flagged code."""
    plain = code & CODE_ALONE
    move = Move(codes.move_name(plain))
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


def _place(place: int) -> Place:
    return "W" if place == codes.WASTE else "F" if place == codes.FOUNDATION else place + 1


class Column(NamedTuple):
    """A column: how many cards are face down, and the face-up ones, deepest first."""

    number: int
    face_down: int
    cards: tuple[Card, ...]

    @property
    def top(self) -> Card | None:
        return self.cards[-1] if self.cards else None

    @property
    def is_empty(self) -> bool:
        return not self.cards


@dataclass
class View:
    """All that a fair player knows at one moment. An unseen stock or waste card is None."""

    rules: Rules
    columns: tuple[Column, ...]
    foundations: tuple[Card, ...]  # the top card of each started foundation
    waste_top: Card | None
    cards_home: int
    score: int
    moves_made: int
    recycles: int
    moved_this_pass: bool
    rng: Random = field(repr=False, compare=False)  # the policy's own random stream
    memo: dict[Any, Any] = field(repr=False, compare=False)  # lasts for one game
    _wanted: int = field(repr=False)
    _talon: bytes = field(repr=False)
    _stock_slots: int = field(repr=False)
    _waste_slots: int = field(repr=False)

    @cached_property
    def stock(self) -> tuple[Card | None, ...]:
        """The stock, the next card to be turned first."""
        return self._in_slots(self._stock_slots)

    @cached_property
    def waste(self) -> tuple[Card | None, ...]:
        """The waste, its top card last."""
        return self._in_slots(self._waste_slots)

    @property
    def passes_left(self) -> int | None:
        """The passes that may follow this one, or None if there is no limit."""
        return None if self.rules.passes is None else self.rules.passes - 1 - self.recycles

    def column(self, number: int) -> Column:
        """The column with this number, counted from 1 as in moves."""
        if not 1 <= number <= len(self.columns):
            raise IndexError(f"Columns are numbered from 1 to {len(self.columns)}, not {number}.")
        return self.columns[number - 1]

    def foundation_height(self, suit: str) -> int:
        """The rank on top of this suit's foundation, or 0; the higher one with two decks."""
        return max((card.rank for card in self.foundations if card.suit == suit), default=0)

    def can_go_up(self, card: str) -> bool:
        """Whether a foundation needs this card next."""
        return bool(self._wanted >> CODES[card] & 1)

    def _in_slots(self, slots: int) -> tuple[Card | None, ...]:
        return tuple(CARDS[code] for slot, code in enumerate(self._talon) if slots >> slot & 1)

    def __str__(self) -> str:
        fan = " ".join(card or "??" for card in self.waste[-min(self.rules.draw, 3) :])
        piles = [
            [f"{column.number} ", *["##"] * column.face_down, *column.cards]
            for column in self.columns
        ]
        return "\n".join(
            [
                f"Stock {len(self.stock)}   Waste {len(self.waste)}: {fan or '--'}   "
                f"Foundations: {' '.join(self.foundations) or '--'}   Score {self.score}",
                *("  ".join(("", *row)).rstrip() for row in zip_longest(*piles, fillvalue="  ")),
            ]
        )
