"""One move at a time, for Python. A state travels as bytes, which cannot change."""

import threading
from typing import Any, cast

import numpy as np

from klondike_stats.compiled import Array, Record, entry_point, inline
from klondike_stats.engine.cards import UNSEEN
from klondike_stats.engine.finish import all_seen, would_finish
from klondike_stats.engine.legal import MAX_MOVES, Moves, list_moves, takes_whole_run
from klondike_stats.engine.loop import is_over
from klondike_stats.engine.moves import source_of
from klondike_stats.engine.play import lay_out, play_move, survey
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import LARGEST_DEAL, State, States, deal_size
from klondike_stats.game.named import EMPTIES_COLUMN, TURNS_CARD, Move, move_for

# In place of a move:
DEAL, SURVEY = -1, -2

NOTHING_KNOWN = bytes([UNSEEN]) * LARGEST_DEAL
STATE_SIZE = State.DTYPE.itemsize


class _Table(Record):
    states: States = inline(State, 2)
    deal: Cards = inline(np.int8, LARGEST_DEAL)
    moves: Moves = inline(np.int32, MAX_MOVES)


def offset_of(record: type[Record], field: str) -> int:
    return int(cast(Any, record.DTYPE.fields)[field][1])


_DEAL_AT = offset_of(_Table, "deal")


class Stepper:
    """A table that keeps its game, so that a run of moves copies nothing in."""

    def __init__(self) -> None:
        tables = np.zeros(1, _Table.DTYPE)
        self._tables, self._memory = cast("Array[_Table]", tables), tables.view(np.uint8).data
        self._state, self._moves = self._memory[:STATE_SIZE], tables["moves"][0].data

    def set_up(self, state: bytes, deal: bytes) -> None:
        self._state[:] = state
        self._memory[_DEAL_AT : _DEAL_AT + len(deal)] = deal

    def step(self, move: int) -> tuple[bytes, tuple[Move, ...], bool]:
        """The state after a move, its legal moves, and whether auto-complete takes over there."""
        found = _step(self._tables, move)
        return self._state.tobytes(), tuple(map(move_for, self._moves[: abs(found)])), found < 0


class _Workspace(Stepper, threading.local):
    pass


_WORKSPACE = _Workspace()


def step(state: bytes, deal: bytes, move: int) -> tuple[bytes, tuple[Move, ...], bool]:
    _WORKSPACE.set_up(state, deal)
    return _WORKSPACE.step(move)


def as_record(state: bytes) -> State:
    """A copy that a kernel can take."""
    return cast(State, np.frombuffer(bytearray(state), State.DTYPE)[0])


def as_bytes(state: State) -> bytes:
    return cast(np.void, state).tobytes()


@entry_point
def _step(tables: Array[_Table], move: int) -> int:
    """The number of legal moves, negated if auto-complete takes over."""
    table = tables[0]
    state = table.states[0]
    deal = table.deal[: deal_size(state)]
    if move == DEAL:
        lay_out(state, deal)
    elif move == SURVEY:
        survey(state)
    else:
        play_move(state, deal, move)
    finishes = all_seen(state) and would_finish(table.states, deal, table.moves[:0])
    found = 0 if is_over(state) else list_moves(state, table.moves)
    for index in range(found):
        if takes_whole_run(state, table.moves[index]):
            hidden = state.face_down[source_of(table.moves[index])]
            table.moves[index] |= TURNS_CARD if hidden else EMPTIES_COLUMN
    return -found if finishes else found
