"""The loop that lets a compiled policy play whole games, and what it records of each."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.finish import all_seen, finishing_move, try_to_finish
from klondike_stats.engine.legal import Moves, is_legal
from klondike_stats.engine.moves import DRAW, NO_MOVE
from klondike_stats.engine.play import draw_until, lay_out, play_into_line, play_move
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import MAX_STOCK, State, States, is_won
from klondike_stats.engine.stream import FOR_POLICY, Stream, start_stream

ENDS = ("won", "resigned", "cap")
WON, RESIGNED, CAP = range(3)

CIRCLING = -1  # in place of a move: the game would only end at the cap, so it ends now

COUNTERS = ("cards", "score", "moves", "recycles", "idle_recycles", "face_down")


class Outcome(Record):
    end: int = inline(np.int32)
    cards: int = inline(np.int32)
    score: int = inline(np.int32)
    moves: int = inline(np.int32)
    recycles: int = inline(np.int32)
    idle_recycles: int = inline(np.int32)
    face_down: int = inline(np.int32)
    moves_played: int = inline(np.int32)  # with the idle ones at the end


Outcomes: TypeAlias = NDArray[np.void]  # of `Outcome`, so that Python can take a column by name


class Batch(Record):
    """Where some games start, and the states that they are played on."""

    policy_seed: int
    first_number: int  # of the first deal, which with the policy seed starts the policy's stream
    takes_over: bool  # whether the games go on from `origin`, instead of being dealt
    first_move: int  # made from `origin` before the policy has its say, if there is one
    origin: State
    checked: bool  # whether to stop at an illegal move, which costs time
    illegal_move: int
    illegal_in: int  # the number of its deal
    states: States = inline(State, 2)


class Memory(Record):
    """What a player carries from move to move of one game."""

    stream: Stream
    awaited: int  # see `game_loop`


# A player has settings, which no game changes; a memory; and scratch space for one decision.
Settings = TypeVar("Settings")
Remembered = TypeVar("Remembered", bound=Memory)
Scratch = TypeVar("Scratch")
Begin: TypeAlias = Callable[[Remembered, Scratch], None]
Choose: TypeAlias = Callable[[State, Settings, Remembered, Scratch], int]
GameLoop: TypeAlias = Callable[[Batch, Settings, Remembered, Scratch, Cards, Outcomes, Moves], None]


def game_loop(
    begin: Begin[Remembered, Scratch],
    choose: Choose[Settings, Remembered, Scratch],
    skips: bool = False,
) -> GameLoop[Settings, Remembered, Scratch]:
    """The loop for a player that clears its memory with `begin` and moves with `choose`.

    One that `skips` is not asked again after a draw until an awaited card comes or the stock ends.
    """

    def play(
        batch: Batch,
        settings: Settings,
        memory: Remembered,
        scratch: Scratch,
        deals: Cards,
        outcomes: Outcomes,
        lines: Moves,
    ) -> None:
        """Play each deal. `lines` has a row for each, or one row that all of them overwrite."""
        states, state = batch.states, batch.states[0]
        for row in range(len(deals)):
            deal, line = deals[row], lines[min(row, len(lines) - 1)]
            start_stream(memory.stream, FOR_POLICY, batch.policy_seed, batch.first_number + row)
            _set_up(batch, deal, line)
            begin(memory, scratch)
            known_to_fail, move = False, NO_MOVE
            while not is_over(state):
                if all_seen(state) and not known_to_fail and try_to_finish(states, deal, line):
                    break
                move = choose(state, settings, memory, scratch)
                if move <= NO_MOVE:
                    break
                if batch.checked and not is_legal(state, move):
                    batch.illegal_move, batch.illegal_in = move, batch.first_number + row
                    return
                # Auto-complete has just failed from here, so it also fails from its own next step.
                known_to_fail = all_seen(state) and move == finishing_move(state)
                if skips and move == DRAW and _may_skip(state):
                    draw_until(state, deal, line, memory.awaited)
                else:
                    line[state.moves] = move
                    play_move(state, deal, move)
            record_outcome(state, outcomes[row])
            if move == CIRCLING:
                outcomes[row].end = CAP

    # So that each player's loop has a symbol of its own.
    play.__module__, play.__qualname__ = choose.__module__, f"{choose.__qualname__}.play"
    return entry_point(play)


@kernel
def _set_up(batch: Batch, deal: Cards, line: Moves) -> None:
    if not batch.takes_over:
        lay_out(batch.states[0], deal)
        return
    batch.states[0] = batch.origin
    if batch.first_move:
        play_into_line(batch.states[0], deal, line, batch.first_move)


@hot_kernel
def _may_skip(state: State) -> bool:
    """Neither auto-complete nor the cap can come between the draws."""
    return state.cards_face_down > 0 and state.moves + MAX_STOCK < state.rules.move_cap


@hot_kernel
def is_over(state: State) -> bool:
    return is_won(state) or state.moves >= state.rules.move_cap


@hot_kernel
def record_outcome(state: State, outcome: Outcome) -> None:
    """Draws and recycles after the last card move do not count."""
    outcome.end = WON if is_won(state) else CAP if is_over(state) else RESIGNED
    outcome.cards = state.cards_home
    outcome.score = state.kept_score
    outcome.moves = state.kept_moves
    outcome.recycles = state.kept_recycles
    outcome.idle_recycles = state.recycles - state.kept_recycles
    outcome.face_down = state.cards_face_down
    outcome.moves_played = state.moves
