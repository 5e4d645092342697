"""Playing one move at a time from Python. States are passed as bytes, so they are immutable."""

import threading
from typing import Any, cast

import numpy as np

from klondike_stats.compiled.declare import Array, Record, entry_point, inline
from klondike_stats.engine.autocomplete import all_seen, would_finish
from klondike_stats.engine.cards import UNSEEN
from klondike_stats.engine.loop import is_over
from klondike_stats.engine.moves import MAX_MOVES, Moves, list_moves, source_of, takes_whole_run
from klondike_stats.engine.play import compute_card_sets, lay_out, play_move
from klondike_stats.engine.state import LARGEST_DEAL, Cards, State, States, deal_size
from klondike_stats.game.notation import EMPTIES_COLUMN, TURNS_CARD, Move, move_from_code

# In place of a move: lay the deal out, or only recompute the state's card sets.
DEAL, REFRESH = -1, -2

UNSEEN_DEAL = bytes([UNSEEN]) * LARGEST_DEAL
STATE_SIZE = State.DTYPE.itemsize


class _Table(Record):
    states: States = inline(State, 2)
    deal: Cards = inline(np.int8, LARGEST_DEAL)
    moves: Moves = inline(np.int32, MAX_MOVES)


def offset_of(record: type[Record], field: str) -> int:
    """Return a field's offset in a record, in bytes."""
    return int(cast(Any, record.DTYPE.fields)[field][1])


_DEAL_AT = offset_of(_Table, "deal")


class Stepper:
    """A buffer that holds one game, so that a series of moves need not copy the state in."""

    def __init__(self) -> None:
        tables = np.zeros(1, _Table.DTYPE)
        self._tables, self._memory = cast("Array[_Table]", tables), tables.view(np.uint8).data
        self._state, self._moves = self._memory[:STATE_SIZE], tables["moves"][0].data

    def set_up(self, state: bytes, deal: bytes) -> None:
        self._state[:] = state
        self._memory[_DEAL_AT : _DEAL_AT + len(deal)] = deal

    def step(self, move: int) -> tuple[bytes, tuple[Move, ...], bool]:
        """Play a move. Return the state, its legal moves, and whether auto-complete takes over."""
        found = _step(self._tables, move)
        return (
            self._state.tobytes(),
            tuple(map(move_from_code, self._moves[: abs(found)])),
            found < 0,
        )


class _Workspace(Stepper, threading.local):
    pass


_WORKSPACE = _Workspace()


def step(state: bytes, deal: bytes, move: int) -> tuple[bytes, tuple[Move, ...], bool]:
    """Play one move from a state, and return the same as `Stepper.step`."""
    _WORKSPACE.set_up(state, deal)
    return _WORKSPACE.step(move)


def as_record(state: bytes) -> State:
    """Return a copy of a state as a record that a kernel can take."""
    return cast(State, np.frombuffer(bytearray(state), State.DTYPE)[0])


def as_bytes(state: State) -> bytes:
    return cast(np.void, state).tobytes()


@entry_point
def _step(tables: Array[_Table], move: int) -> int:
    """Play a move, list the legal ones, and return their count: negated if auto-complete wins."""
    table = tables[0]
    state = table.states[0]
    deal = table.deal[: deal_size(state)]
    if move == DEAL:
        lay_out(state, deal)
    elif move == REFRESH:
        compute_card_sets(state)
    else:
        play_move(state, deal, move)
    finishes = all_seen(state) and would_finish(table.states, deal, table.moves[:0])
    found = 0 if is_over(state) else list_moves(state, table.moves)
    for index in range(found):
        if takes_whole_run(state, table.moves[index]):
            hidden = state.face_down[source_of(table.moves[index])]
            table.moves[index] |= TURNS_CARD if hidden else EMPTIES_COLUMN
    return -found if finishes else found
