"""A position, which is a game at one moment with every card known of it; and lines from one."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import accumulate, chain
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np

from klondike_stats.compiled.declare import entry_point
from klondike_stats.engine.autocomplete import all_seen, try_to_finish
from klondike_stats.engine.cards import CODES, NAMES, UNKNOWN, UNSEEN
from klondike_stats.engine.loop import Outcome, Outcomes, record_outcome
from klondike_stats.engine.moves import Moves
from klondike_stats.engine.state import Cards, State, States
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.dealing import blank_state, reshuffled
from klondike_stats.game.notation import Move, legal_move, parse_card
from klondike_stats.game.piles import Piles, refuse_impossible
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import DEAL, REFRESH, Stepper, as_record, offset_of, step
from klondike_stats.game.view import Ask, Column, View, columns_after, read_field, read_slots
from klondike_stats.limits import MAX_SEED, whole_number


class Source(NamedTuple):
    """What a file says of a position besides its cards."""

    number: int = 0  # its place in the file
    id: Any = None
    line: tuple[str, ...] = ()  # moves that go on from it
    played: bool = False  # whether the game stands at their end, as a saved one does


_NO_SOURCE = Source()


class Position:
    """A game at one moment; a deal is one before its first move. It never changes."""

    __slots__ = ("_deal", "_finishes", "_is_deal", "_moves", "_rules", "_source", "_state")

    _ask: Ask | None = None  # set by `ks.Position`, since the players are a layer above

    def __init__(
        self, rules: Rules, state: bytes, deal: bytes, move: int, source: Source = _NO_SOURCE
    ) -> None:
        """Make the position after a move from this state. `move` may be `DEAL` or `REFRESH`."""
        self._rules, self._deal, self._source, self._is_deal = rules, deal, source, move == DEAL
        self._state, self._moves, self._finishes = step(state, deal, move)

    @classmethod
    def dealt(cls, rules: Rules, deal: Cards, source: Source = _NO_SOURCE) -> Self:
        """Return the position before the first move of a deal."""
        return cls(rules, blank_state(rules), deal.tobytes(), DEAL, source)

    @classmethod
    def of(cls, rules: Rules, piles: Piles, source: Source = _NO_SOURCE) -> Self:
        """Return the position that has these piles, or raise `InputError` if it is impossible."""
        refuse_impossible("position", piles.faults, rules)
        if piles.is_deal:
            codes = [CODES[card] for card in chain(*piles.tableau, piles.stock)]
            return cls.dealt(rules, np.array(codes, np.int8), source)
        return cls(rules, piles.state(rules), piles.deal(rules), REFRESH, source)

    @classmethod
    def like(cls, other: "Position", source: Source) -> Self:
        """Return a copy of a position as this class, with another source."""
        return cls(
            other._rules, other._state, other._deal, DEAL if other._is_deal else REFRESH, source
        )

    @property
    def is_deal(self) -> bool:
        """Return whether no move has been made, and every card is named."""
        return self._is_deal

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def source(self) -> Source:
        return self._source

    @property
    def moves(self) -> tuple[Move, ...]:
        """Return the legal moves, in their documented order; none once the game is over."""
        return self._moves

    @property
    def view(self) -> View:
        """Return what a fair player knows."""
        return View(self._rules, self._state, Random(0), {}, ask=self._ask)

    @property
    def won(self) -> bool:
        return read_field(self._state, "cards_home") == self._rules.cards_to_win

    @property
    def finishes_itself(self) -> bool:
        """Return whether auto-complete would take over from a policy here."""
        return self._finishes

    @property
    def moves_made(self) -> int:
        return read_field(self._state, "moves")

    @property
    def unknown(self) -> int:
        """Return how many of the hidden cards have no name."""
        return sum(self._deal[place] == UNSEEN for place in self._hidden_places())

    def move(self, name: str) -> Move:
        """Return the legal move of this name, however its card is spelled."""
        return legal_move(self._moves, name, self.moves_made + 1)

    def after(self, move: str, turns_up: str | Iterable[str] = ()) -> Self:
        """Return the position after a legal move.

        Unknown cards that it shows are named in `turns_up`, or in the move: `draw=7H+2C+KD`.
        """
        name, _, named = str(move).partition("=")
        typed = f"{named} {turns_up if isinstance(turns_up, str) else ' '.join(turns_up)}"
        legal, cards = self.move(name), typed.replace("+", " ").replace(",", " ").split()
        if legal.is_draw and len(cards) == len(packet := self.view.stock[: self._rules.draw]):
            # All the cards on the screen may be typed, though some were known.
            pairs = zip(cards, packet, strict=True)
            cards = [card for card, known in pairs if not known or parse_card(card) != known]
        after = self.after_code(legal.code)
        if cards or UNSEEN in self._deal:
            shown = sorted(set(self._hidden_places()) - set(after._hidden_places()))
            if (deal := self._naming(shown, cards, legal)) != self._deal:
                return type(self)(self._rules, self._state, deal, legal.code)
        return after

    def after_code(self, code: int) -> Self:
        """Return the position after a move's code, which must be legal: it is not checked."""
        return type(self)(self._rules, self._state, self._deal, code)

    def played_on(
        self,
        choose: Callable[[View, tuple[Move, ...]], Move | None],
        rng: Random,
        ask: Ask,
        memo: dict[Any, Any],
    ) -> tuple["Position", list[int]]:
        """Let a function play on, and return the last position and the codes of its moves.

        Play stops when the function resigns, the game ends or auto-complete takes over.
        """
        stepper, rules, played = Stepper(), self._rules, []
        stepper.set_up(self._state, self._deal)
        state, moves, finishes = self._state, self._moves, self._finishes
        advisers: dict[Any, Any] = {}
        columns: tuple[Column, ...] = ()
        while moves and not finishes:
            view = View(rules, state, rng, memo, advisers, columns, ask)
            if (move := choose(view, moves)) is None:
                break
            played.append(move.code)
            state, moves, finishes = stepper.step(move.code)
            columns = columns_after(view, move, state)
        return Position(rules, state, self._deal, REFRESH), played

    def reshuffled(self, seed: int = 0) -> Self:
        """Return a position with the same view, and the unseen cards shuffled."""
        sample = reshuffled(self.state(), whole_number("seed", seed, 0, MAX_SEED), 0, 1)[0]
        return self.with_cards(sample)

    def with_cards(self, deal: Cards) -> Self:
        """Return a position with the same view, and the unseen cards taken from this deal."""
        return type(self)(self._rules, self._state, deal.tobytes(), REFRESH)

    def named(self, **source: Any) -> Self:
        """Return the same position with these fields of its `Source` changed."""
        return self.like(self, self._source._replace(**source))

    def under(self, rules: Rules) -> Self:
        """Return the same cards under other rules."""
        return self if rules == self._rules else self.of(rules, self.piles(), self._source)

    def piles(self) -> Piles:
        view, first = self.view, len(self._deal) - self._rules.stock_size
        slots = read_slots(self._state, "waste") + read_slots(self._state, "stock")
        seen = view.waste + view.stock
        talon = [
            str(card or self._name_at(first + slot)) for card, slot in zip(seen, slots, strict=True)
        ]
        tableau = [
            [*map(self._name_at, self._places_under(column)), *map(str, column.cards)]
            for column in view.columns
        ]
        counters = {name: getattr(view, name) for name in ("score", "moves_made")}
        counters = {name: value for name, value in counters.items() if value}
        if view.moved_this_pass != bool(view.waste):
            counters["moved_this_pass"] = view.moved_this_pass
        return Piles(
            tuple(map(tuple, tableau)),
            tuple(column.face_down for column in view.columns),
            tuple(talon[len(view.waste) :]),
            tuple(talon[: len(view.waste)]),
            tuple(sorted(map(str, view.foundations), key=lambda top: (top[1], -CODES[top]))),
            view.recycles,
            frozenset(at for at, card in enumerate(seen) if not card and talon[at] != UNKNOWN),
            counters,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the position as `deal --json` prints it."""
        named = {} if self._source.id is None else {"id": self._source.id}
        row = named | self.piles().to_dict(self._rules.decks) | {"rules": self._rules.label}
        line = {"line": list(self._source.line)} if self._source.line else {}
        if self._source.played:
            return row | line | {"position": reduce(Position.after, line["line"], self).to_dict()}
        return row | line

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def state(self) -> State:
        """Return the fair state as a record that a kernel can take."""
        return as_record(self._state)

    def codes(self) -> Cards:
        """Return the cards that are still to turn up, as a deal that a kernel can take."""
        return np.frombuffer(self._deal, np.int8).copy()

    def _name_at(self, place: int) -> str:
        return NAMES.get(self._deal[place], UNKNOWN)

    def _hidden_places(self) -> list[int]:
        first = len(self._deal) - self._rules.stock_size
        in_columns = [place for each in self.view.columns for place in self._places_under(each)]
        return in_columns + [first + slot for slot in read_slots(self._state, "unseen")]

    def _places_under(self, column: Column) -> range:
        first = self._state[offset_of(State, "dealt_at") + column.number - 1]
        return range(first, first + column.face_down)

    def _naming(self, shown: list[int], cards: list[str], move: Move) -> bytes:
        """Return the deal with the cards that a move turns up filled in.

        `cards` names either all the places in `shown`, or only those that were unknown.
        """
        blank = [place for place in shown if self._deal[place] == UNSEEN]
        if len(cards) not in (len(blank), len(shown)):
            example = f"{move}={'+'.join(['CARD'] * len(blank))}"
            raise InputError(
                f"Move {self.moves_made + 1}, {move}, turns up {len(blank)} of the cards that the "
                f"position does not name, and {len(cards)} were given. Write "
                f"{example if blank else move}."
            )
        deal, left = bytearray(self._deal), self.piles().unnamed(self._rules) if cards else []
        for place, typed in zip(blank if len(cards) == len(blank) else shown, cards, strict=True):
            name, possible = parse_card(typed), left if place in blank else [self._name_at(place)]
            if name is None or name not in possible:
                raise InputError(
                    f"Move {self.moves_made + 1}, {move}, cannot turn up {shorten(typed)}. "
                    f"It can be: {' '.join(possible)}."
                )
            possible.remove(name)
            deal[place] = CODES[name]
        return bytes(deal)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return self._rules == other._rules and self.piles() == other.piles()

    def __hash__(self) -> int:
        return hash((self._rules, self.piles()))

    def __str__(self) -> str:
        """Return the position as users type it. A card in <> has not been seen."""
        moves = f"\nMoves: {' '.join(self._source.line)}" if self._source.played else ""
        return f"Rules: {self._rules}\n{self.piles()}{moves}"

    def __repr__(self) -> str:
        return f"Position.parse({str(self)!r})"


def positions_along(position: Position, line: Iterable[str]) -> Iterator[Position]:
    """Yield the position, and then the one after each move. Auto-complete does not interrupt."""
    return accumulate(line, Position.after, initial=position)


def after_line(position: Position, line: Iterable[str]) -> Position:
    """Return the position after these moves."""
    return reduce(Position.after, line, position)


def saved_game(start: Position, line: Iterable[str]) -> Position:
    """Return a saved game: its start, with the moves already played kept in its source.

    Unknown cards that the moves name, as in `draw=7H`, are filled in.
    """
    if not (moves := tuple(line)):
        return start
    *before, end = positions_along(start, moves)
    known = start.with_cards(end.codes()) if start.unknown else start
    plain = tuple(
        str(at.move(move.partition("=")[0])) for at, move in zip(before, moves, strict=True)
    )
    return known.like(known, start.source._replace(line=plain, played=True))


def current_position(start: Position) -> Position:
    """Return the position after a saved game's moves, or the start itself if it is not saved."""
    end = after_line(start, start.source.line) if start.source.played else start
    return end.like(end, Source(start.source.number, start.source.id))


def outcome_of(position: Position, line: Moves | None = None) -> Any:
    """Return the game's `Outcome` if it ends here.

    If the line so far is given, auto-complete is tried first, and its moves are added to the line.
    """
    states, outcomes = State.array(2), np.zeros(1, Outcome.DTYPE)
    states[0] = position.state()
    _finish_and_record(
        states, position.codes(), np.zeros(0, np.int32) if line is None else line, outcomes
    )
    return outcomes[0]


@entry_point
def _finish_and_record(states: States, deal: Cards, line: Moves, outcomes: Outcomes) -> None:
    if len(line) and all_seen(states[0]):
        try_to_finish(states, deal, line)
    record_outcome(states[0], outcomes[0])
