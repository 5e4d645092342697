"""One game that Python plays a move at a time, on the same engine as the compiled policies."""

from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from klondike_stats.compiled import entry_point, hot_kernel
from klondike_stats.engine.bits import without_lowest
from klondike_stats.engine.cardsets import uppermost
from klondike_stats.engine.finish import all_seen, try_to_finish
from klondike_stats.engine.legal import MAX_MOVES, Moves, list_moves
from klondike_stats.engine.loop import Outcome, Outcomes, is_over, record_outcome
from klondike_stats.engine.moves import NO_MOVE, WASTE, count_of, source_of
from klondike_stats.engine.play import lay_out, play_into_line
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, States, run_length
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.dealing import new_states
from klondike_stats.game.rules import Rules
from klondike_stats.game.view import (
    CARDS,
    CODE_ALONE,
    EMPTIES_COLUMN,
    TURNS_CARD,
    Card,
    Column,
    Move,
    View,
    move_for,
)


class Game:
    """A game in progress. `moves` is empty once it is over or nothing is legal."""

    def __init__(self, rules: Rules, deal: Cards, auto_complete: bool = False) -> None:
        self.rules = rules
        self.line = np.zeros(rules.move_cap, np.int32)
        self.outcomes = np.zeros(1, Outcome.DTYPE)  # as if the game ended now
        self.moves: tuple[Move, ...] = ()
        self._deal = deal
        self._auto_complete = auto_complete
        self._states = new_states(rules)
        self._fields = {name: np.asarray(self._states)[name] for name in State.DTYPE.names or ()}
        self._codes = np.zeros(MAX_MOVES, np.int32)
        self._piles_as_of = -1
        self._advance(NO_MOVE)

    @property
    def moves_made(self) -> int:
        return int(self._fields["moves"].item(0))

    def play(self, move: object) -> None:
        """Play a move, given as one of `moves` or by its name."""
        if not isinstance(move, str) or move not in self.moves:
            remedy = f"Legal: {' '.join(self.moves)}." if self.moves else "The game is over."
            raise InputError(f"Move {self.moves_made + 1}, {shorten(move)}, is illegal. {remedy}")
        self._advance(self._codes.item(self.moves.index(move)) & CODE_ALONE)

    def state(self) -> State:
        """The state for a kernel. The next move changes it."""
        return self._states[0]

    def move_codes(self) -> Moves:
        """`moves` for a kernel."""
        return self._codes[: len(self.moves)] & np.int32(CODE_ALONE)

    def view(self, rng: Random | None = None, memo: dict[Any, Any] | None = None) -> View:
        """A copy of the state, which holds no unseen card and no way back to the deal."""
        fields = self._fields
        if self._piles_as_of != fields["kept_moves"].item(0):  # draws leave the piles as they are
            self._piles_as_of = fields["kept_moves"].item(0)
            homes = fields["home"].item(0), fields["home_twice"].item(0)
            self._piles = self._columns(), _foundations(*homes)
        waste_top = fields["waste_top"].item(0)
        return View(
            self.rules,
            *self._piles,
            CARDS[waste_top.bit_length() - 1] if waste_top else None,
            fields["cards_home"].item(0),
            fields["score"].item(0),
            fields["moves"].item(0),
            fields["recycles"].item(0),
            bool(fields["moved_this_pass"].item(0)),
            rng or Random(0),
            {} if memo is None else memo,
            fields["wanted"].item(0),
            fields["talon"][0].tobytes(),
            fields["stock"].item(0),
            fields["waste"].item(0),
        )

    def _advance(self, code: int) -> None:
        found = _step(
            self._states,
            self._deal,
            code,
            self._auto_complete,
            self.line,
            self._codes,
            self.outcomes,
        )
        self.moves = tuple(map(move_for, self._codes[:found].tolist()))

    def _columns(self) -> tuple[Column, ...]:
        hidden, heights, cards = (
            self._fields[name][0] for name in ("face_down", "height", "columns")
        )
        spans = zip(hidden.tolist()[: self.rules.columns], heights.tolist(), strict=False)
        return tuple(
            _column(index + 1, low, cards[index, low:high].tobytes())
            for index, (low, high) in enumerate(spans)
        )


# A move leaves most piles as they were, so they are looked up rather than built again.
@lru_cache(256)
def _column(number: int, face_down: int, face_up: bytes) -> Column:
    return Column(number, face_down, tuple([CARDS[code] for code in face_up]))


@lru_cache(256)
def _foundations(*homes: int) -> tuple[Card, ...]:
    tops = []
    for cards in map(uppermost, homes):
        while cards:
            tops.append(CARDS[(cards & -cards).bit_length() - 1])
            cards = without_lowest(cards)
    return tuple(sorted(tops, key=lambda card: card.suit))


@entry_point
def _step(
    states: States,
    deal: Cards,
    move: int,
    auto_complete: bool,
    line: Moves,
    moves: Moves,
    outcomes: Outcomes,
) -> int:
    """Play a move, or deal if there is none; then list the moves that follow."""
    state = states[0]
    if move == NO_MOVE:
        lay_out(state, deal)
    else:
        play_into_line(state, deal, line, move)
    if auto_complete and all_seen(state):
        try_to_finish(states, deal, line)
    record_outcome(state, outcomes[0])
    found = 0 if is_over(state) else list_moves(state, moves)
    for index in range(found):
        moves[index] |= _effects(state, moves[index])
    return found


@hot_kernel
def _effects(state: State, move: int) -> int:
    source = source_of(move)
    if source >= WASTE or count_of(move) < run_length(state, source):
        return 0
    return TURNS_CARD if state.face_down[source] else EMPTIES_COLUMN
