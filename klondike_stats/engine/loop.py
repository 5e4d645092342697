"""The loop that lets a compiled policy play whole games, and what it records of each."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Record, entry_point, hot_kernel, inline
from klondike_stats.engine.autocomplete import all_seen, finishing_move, try_to_finish
from klondike_stats.engine.candidates import (
    Begin,
    Candidates,
    Remembered,
    Scratch,
    Settings,
    drop_plan,
    named_after,
)
from klondike_stats.engine.circling import extend_trail, start_trail, would_circle
from klondike_stats.engine.moves import DRAW, NO_MOVE, Moves, is_legal
from klondike_stats.engine.play import draw_until, lay_out, play_into_line, play_move
from klondike_stats.engine.rng import FOR_POLICY, start_stream
from klondike_stats.engine.state import MAX_STOCK, Cards, State, States, is_won

ENDS = ("won", "resigned", "cap")
WON, RESIGNED, CAP = range(3)


COUNTERS = ("cards", "score", "moves", "recycles", "idle_recycles", "face_down", "retries")


class Outcome(Record):
    end: int = inline(np.int32)
    cards: int = inline(np.int32)
    score: int = inline(np.int32)
    moves: int = inline(np.int32)
    recycles: int = inline(np.int32)
    idle_recycles: int = inline(np.int32)
    face_down: int = inline(np.int32)
    retries: int = inline(np.int32)
    moves_played: int = inline(np.int32)  # with the idle ones at the end


Outcomes: TypeAlias = NDArray[np.void]  # of `Outcome`, so that Python can take a column by name


class Table(Record):
    """The states that a game is played on, and the game loop's options."""

    checked: bool  # whether to stop at an illegal move, which costs time
    illegal_move: int
    finishes_plans: int  # whether auto-complete waits for the plan in hand, which saves time
    states: States = inline(State, 2)


class Batch(Record):
    """Where a batch of games starts, and the table that they are played on."""

    policy_seed: int
    first_number: int  # of the first deal, which with the policy seed starts the policy's stream
    takes_over: bool  # whether the games go on from `origin`, instead of being dealt
    first_move: int  # made from `origin` before the policy has its say, if there is one
    origin: State
    illegal_in: int  # the number of the deal with an illegal move
    table: Table


PlayOn: TypeAlias = Callable[[Table, Settings, Remembered, Scratch, Cards, Moves], None]
GameLoop: TypeAlias = Callable[[Batch, Settings, Remembered, Scratch, Cards, Outcomes, Moves], None]


class Kernels(NamedTuple):
    """The kernels of a compiled player, including whatever overrules it."""

    begin: Begin[Any, Any]
    candidate: Candidates[Any, Any, Any]
    play: GameLoop[Any, Any, Any]
    skips: bool = False  # see `game_player`


def game_player(
    candidate: Candidates[Settings, Remembered, Scratch], skips: bool = False
) -> PlayOn[Settings, Remembered, Scratch]:
    """Return a kernel that plays a game out, always taking the first candidate that won't circle.

    With `skips`, the player is not asked again after a draw until a card in `memory.awaited` tops
    the waste or the stock ends.
    """

    def play_on(
        table: Table,
        settings: Settings,
        memory: Remembered,
        scratch: Scratch,
        deal: Cards,
        line: Moves,
    ) -> None:
        state, known_to_fail, nth = table.states[0], False, 0
        start_trail(memory.trail)
        while not is_over(state):
            may_finish = not (known_to_fail or (table.finishes_plans and memory.plan.move))
            if all_seen(state) and may_finish and try_to_finish(table.states, deal, line):
                return
            move = candidate(state, settings, memory, scratch, nth)
            if move == NO_MOVE:
                return
            if table.checked and not is_legal(state, move):
                table.illegal_move = move
                return
            if would_circle(memory.trail, state, move):
                nth += 1
                continue
            # Auto-complete has just failed from here, so it also fails from its own next step.
            tried = all_seen(state) and (may_finish or known_to_fail)
            known_to_fail, nth = tried and move == finishing_move(state), 0
            if skips and move == DRAW and _may_skip(state):
                draw_until(state, deal, line, memory.awaited)
            else:
                line[state.moves] = move
                extend_trail(memory.trail, state, move)
                play_move(state, deal, move)

    return hot_kernel(named_after(candidate, play_on))


def game_loop(
    begin: Begin[Remembered, Scratch], play_on: PlayOn[Settings, Remembered, Scratch]
) -> GameLoop[Settings, Remembered, Scratch]:
    """Return the entry point that plays many deals, calling `begin` before each."""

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
        for row in range(len(deals)):
            deal, line = deals[row], lines[min(row, len(lines) - 1)]
            start_stream(memory.stream, FOR_POLICY, batch.policy_seed, batch.first_number + row)
            start_game(batch, deal, line)
            drop_plan(memory.plan)
            begin(memory, scratch)
            play_on(batch.table, settings, memory, scratch, deal, line)
            if batch.table.illegal_move:
                batch.illegal_in = batch.first_number + row
                return
            record_outcome(batch.table.states[0], outcomes[row])

    return entry_point(named_after(play_on, play))


@hot_kernel
def start_game(batch: Batch, deal: Cards, line: Moves) -> None:
    """Put the table at a game's start: a fresh deal, or the batch's origin and first move."""
    if not batch.takes_over:
        lay_out(batch.table.states[0], deal)
        return
    batch.table.states[0] = batch.origin
    if batch.first_move:
        play_into_line(batch.table.states[0], deal, line, batch.first_move)


@hot_kernel
def _may_skip(state: State) -> bool:
    """Return whether draws can run on without meeting auto-complete or the move cap."""
    return state.cards_face_down > 0 and state.moves + MAX_STOCK < state.rules.move_cap


@hot_kernel
def is_over(state: State) -> bool:
    return is_won(state) or state.moves >= state.rules.move_cap


@hot_kernel
def record_outcome(state: State, outcome: Outcome) -> None:
    """Fill in a game's outcome. Draws and recycles after the last card move do not count."""
    outcome.end = WON if is_won(state) else CAP if is_over(state) else RESIGNED
    outcome.cards = state.cards_home
    outcome.score = state.kept_score
    outcome.moves = state.kept_moves
    outcome.recycles = state.kept_recycles
    outcome.idle_recycles = state.recycles - state.kept_recycles
    outcome.face_down = state.cards_face_down
    outcome.moves_played = state.moves
