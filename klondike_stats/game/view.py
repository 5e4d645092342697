"""The fair view: what a policy written in Python sees."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import zip_longest
from random import Random
from struct import Struct
from typing import Any, NamedTuple

from klondike_stats.engine.cards import CODES, UNKNOWN, foundation_tops
from klondike_stats.engine.state import LONGEST_COLUMN, State
from klondike_stats.errors import InputError
from klondike_stats.game.notation import CARDS, Card, Move, legal_move
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import REFRESH, UNSEEN_DEAL, offset_of, step

# Answers `View.ask`, given the policy, the view, its state, the moves, and the bots asked so far.
Ask = Callable[[Any, "View", bytes, Iterable[str] | None, dict[Any, Any]], Move | None]

_WORD = Struct("q").unpack_from
_OFFSETS = {name: offset_of(State, name) for name in State.DTYPE.names or ()}
_HEIGHT, _FACE_DOWN, _COLUMNS = _OFFSETS["height"], _OFFSETS["face_down"], _OFFSETS["columns"]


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


def read_field(state: bytes, field: str) -> int:
    """Return an integer field of a state."""
    return int(_WORD(state, _OFFSETS[field])[0])


def read_slots(state: bytes, field: str) -> list[int]:
    """Return the members of a state's field that is a set of talon slots."""
    slots = read_field(state, field)
    return [slot for slot in range(slots.bit_length()) if slots >> slot & 1]


class View:
    """All that a fair player knows at one moment. A card that it has not seen is None.

    It holds the engine's state, which has no unseen card and no way back to the deal.
    """

    __slots__ = ("_advisers", "_ask", "_columns", "_state", "memo", "rng", "rules")

    def __init__(
        self,
        rules: Rules,
        state: bytes,
        rng: Random,
        memo: dict[Any, Any],
        advisers: dict[Any, Any] | None = None,
        columns: tuple[Column, ...] = (),
        ask: Ask | None = None,
    ) -> None:
        self.rules, self._state, self._ask = rules, state, ask
        self.rng = rng  # the policy's own random stream
        self.memo = memo  # lasts for one game
        self._advisers = {} if advisers is None else advisers  # the bots that `ask` has asked
        self._columns = columns  # built when first asked for

    @property
    def columns(self) -> tuple[Column, ...]:
        if not self._columns:
            self._columns = tuple([_column(self._state, at) for at in range(self.rules.columns)])
        return self._columns

    def column(self, number: int) -> Column:
        """Return the column with this number, counted from 1 as in moves."""
        columns = self._columns or self.columns
        if not 1 <= number <= len(columns):
            raise IndexError(f"Columns are numbered from 1 to {len(columns)}, not {number}.")
        return columns[number - 1]

    @property
    def foundations(self) -> tuple[Card, ...]:
        """Return the top card of each started foundation."""
        return _foundations(read_field(self._state, "home"), read_field(self._state, "home_twice"))

    @property
    def waste_top(self) -> Card | None:
        top = read_field(self._state, "waste_top")
        return CARDS[top.bit_length() - 1] if top else None

    @property
    def stock(self) -> tuple[Card | None, ...]:
        """Return the stock, the next card to be turned first."""
        return self._talon("stock")

    @property
    def waste(self) -> tuple[Card | None, ...]:
        """Return the waste, its top card last."""
        return self._talon("waste")

    @property
    def cards_home(self) -> int:
        return read_field(self._state, "cards_home")

    @property
    def score(self) -> int:
        return read_field(self._state, "score")

    @property
    def moves_made(self) -> int:
        return read_field(self._state, "moves")

    @property
    def recycles(self) -> int:
        return read_field(self._state, "recycles")

    @property
    def moved_this_pass(self) -> bool:
        return bool(read_field(self._state, "moved_this_pass"))

    @property
    def passes_left(self) -> int | None:
        """Return the passes that may follow this one, or None if there is no limit."""
        return None if self.rules.passes is None else self.rules.passes - 1 - self.recycles

    @property
    def moves(self) -> tuple[Move, ...]:
        """Return the legal moves, as far as the cards seen tell."""
        return step(self._state, UNSEEN_DEAL, REFRESH)[1]

    def foundation_height(self, suit: str) -> int:
        """Return the rank on top of this suit's foundation, or 0; the higher with two decks."""
        return max((card.rank for card in self.foundations if card.suit == suit), default=0)

    def can_go_up(self, card: str) -> bool:
        """Return whether a foundation needs this card next."""
        return bool(
            read_field(self._state, "wanted") >> CODES[card if card in CODES else Card(card)] & 1
        )

    def after(self, move: str) -> "View":
        """Return the view after a legal move. A card that the move would turn up is None."""
        code = legal_move(self.moves, move, self.moves_made + 1).code
        state = step(self._state, UNSEEN_DEAL, code)[0]
        return View(self.rules, state, self.rng, self.memo, ask=self._ask)

    def ask(self, policy: Any, moves: Iterable[str] | None = None) -> Move | None:
        """Return which of these moves a built-in or a rule list would play, or None to resign."""
        if self._ask is None:
            raise InputError("This view has no bots to ask. Take that of a ks.Position.")
        return self._ask(policy, self, self._state, moves, self._advisers)

    def _talon(self, pile: str) -> tuple[Card | None, ...]:
        return tuple(
            CARDS[self._state[_OFFSETS["talon"] + at]] for at in read_slots(self._state, pile)
        )

    def _seen(self) -> tuple[object, ...]:
        piles = self.columns, self.foundations, self.stock, self.waste
        return self.rules, *piles, self.score, self.moves_made, self.recycles, self.moved_this_pass

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._seen() == other._seen()

    def __str__(self) -> str:
        fan = " ".join(card or UNKNOWN for card in self.waste[-min(self.rules.draw, 3) :])
        piles = [
            [f"{each.number} ", *["##"] * each.face_down, *(card or UNKNOWN for card in each.cards)]
            for each in self.columns
        ]
        recycles = f"   Recycles {self.recycles}" if self.recycles else ""
        return "\n".join(
            [
                f"Stock {len(self.stock)}   Waste {len(self.waste)}: {fan or '--'}   "
                f"Foundations: {' '.join(self.foundations) or '--'}   Score {self.score}{recycles}",
                *("  ".join(("", *row)).rstrip() for row in zip_longest(*piles, fillvalue="  ")),
            ]
        )

    __repr__ = __str__


def columns_after(view: View, move: Move, state: bytes) -> tuple[Column, ...]:
    """Return the columns after a move, reusing those of the view that it did not touch."""
    if not (view._columns and move.card):
        return view._columns
    columns = [*view._columns]
    for number in (move.source, move.target):
        if isinstance(number, int):
            columns[number - 1] = _column(state, number - 1)
    return tuple(columns)


def _column(state: bytes, index: int) -> Column:
    hidden, first = state[_FACE_DOWN + index], _COLUMNS + index * LONGEST_COLUMN
    return _column_of(index + 1, hidden, state[first + hidden : first + state[_HEIGHT + index]])


@lru_cache(1 << 14)
def _column_of(number: int, face_down: int, face_up: bytes) -> Column:
    return Column(number, face_down, tuple(map(CARDS.__getitem__, face_up)))


@lru_cache(256)
def _foundations(*homes: int) -> tuple[Card, ...]:
    tops = [
        CARDS[code] for home in homes for code in range(52) if foundation_tops(home) >> code & 1
    ]
    return tuple(sorted(tops, key=lambda card: card.suit))
