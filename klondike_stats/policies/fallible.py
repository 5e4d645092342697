"""Slips and retries for any compiled player: it overlooks moves, and undoes some when stuck."""

from functools import cache
from typing import Any

import numpy as np

from klondike_stats.compiled import Pair, Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.candidates import Memory, drop, named_after
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import (
    RESIGNED,
    WON,
    Batch,
    Kernels,
    Outcome,
    Outcomes,
    game_player,
    record_outcome,
    set_up,
)
from klondike_stats.engine.moves import NO_MOVE, count_of
from klondike_stats.engine.play import note_seen
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State
from klondike_stats.engine.stream import FOR_POLICY, Stream, next_word, scramble, start_stream
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.attempts import (
    START,
    Tree,
    close_attempt,
    grow,
    is_untried,
    move_to_undo,
    plant,
    play_up_to,
)

VERSION = 1  # raise it whenever slips or retries change a game


class Habits(Record):
    """The settings of slips and retries."""

    slips: float
    retries: int
    # What a lost attempt is worth, for each card home and each point.
    card_worth: int
    point_worth: int


class Session(Record):
    """The scratch space for all the attempts at one deal."""

    asked: int  # how many candidates the player has offered in this decision
    luck: np.uint64 = inline(np.uint64)  # decides this attempt's slips
    start: State
    latest: Outcome
    line: Moves = inline(np.int32, MAX_MOVE_CAP)
    tree: Tree


def fallible(player: Kernels) -> Kernels:
    """Return a player's kernels with slips and retries added."""
    return _fallible(player.begin, player.candidate, player.skips)


@cache
def _fallible(own_begin: Any, own_candidate: Any, skips: bool) -> Kernels:
    def begin_attempt(memory: Memory, scratch: Pair[Session, Any]) -> None:
        drop(memory.plan)
        own_begin(memory, scratch.second)
        scratch.first.luck = np.uint64(0)

    def noticed(
        state: State,
        settings: Pair[Habits, Any],
        memory: Memory,
        scratch: Pair[Session, Any],
        nth: int,
    ) -> int:
        """Return the player's next candidate that is neither overlooked nor already tried."""
        habits, session, tree = settings.first, scratch.first, scratch.first.tree
        if nth == 0:
            session.asked = 0
            if habits.retries:
                grow(tree, state)
        while True:
            move = own_candidate(state, settings.second, memory, scratch.second, session.asked)
            session.asked += 1
            if habits.slips and _overlooks(state, habits, session, memory.stream, move):
                continue
            # A plan is refused before its draws, and not at their end.
            card_move = move if count_of(move) or move == NO_MOVE else memory.plan.move
            if not (habits.retries and count_of(card_move)) or is_untried(tree, state, card_move):
                return int(move)

    begin = hot_kernel(named_after(own_candidate, begin_attempt))
    candidate = hot_kernel(named_after(own_candidate, noticed))
    play_on = game_player(candidate, skips)

    def play_with_retries(
        batch: Batch,
        settings: Pair[Habits, Any],
        memory: Memory,
        scratch: Pair[Session, Any],
        deals: Cards,
        outcomes: Outcomes,
        lines: Moves,
    ) -> None:
        """Play each deal with retries. Extra rows of `lines` get each attempt at a single deal."""
        habits, session, state = settings.first, scratch.first, batch.table.states[0]
        for row in range(len(deals)):
            deal, attempts, undone = deals[row], 0, START
            start_stream(memory.stream, FOR_POLICY, batch.policy_seed, batch.first_number + row)
            while attempts == 0 or undone != START:
                _go_back(batch, session, memory.seen, deal, undone)
                begin(memory, scratch)
                play_on(batch.table, settings, memory, scratch, deal, session.line)
                if batch.table.illegal_move:
                    batch.illegal_in = batch.first_number + row
                    return
                if _was_an_attempt(session, memory.seen, state, deal, undone):
                    _keep(habits, session, attempts, row, outcomes, lines)
                    attempts += 1
                goes_on = attempts <= habits.retries and session.latest.end == RESIGNED
                undone = move_to_undo(session.tree) if goes_on else START

    return Kernels(begin, candidate, entry_point(named_after(play_on, play_with_retries)), skips)


@kernel
def _overlooks(state: State, habits: Habits, session: Session, stream: Stream, move: int) -> bool:
    """Return whether the player overlooks a move.

    There is one toss for each move at each moment, however many of the player's rules offer it.
    """
    if count_of(move) == 0:
        return False
    if session.luck == 0:
        session.luck = next_word(stream)
    toss = scramble(session.luck + np.uint64(state.moves << 32 | move))
    return bool((toss >> np.uint64(11)) / 2.0**53 < habits.slips)


@kernel
def _go_back(batch: Batch, session: Session, seen: Cards, deal: Cards, undone: int) -> None:
    """Restore the position before node `undone`'s move, or start a new game if it is `START`."""
    state, tree = batch.table.states[0], session.tree
    if undone == START:
        set_up(batch, deal, session.line)
        session.start = state
        plant(tree, state)
        for place in range(len(deal)):
            seen[place] = 0
    else:
        batch.table.states[0] = session.start
        play_up_to(tree, tree.nodes[undone].parent, state, deal, session.line)


@kernel
def _was_an_attempt(session: Session, seen: Cards, state: State, deal: Cards, undone: int) -> bool:
    """Record an attempt's outcome, and return whether it uses up a retry.

    It does not if going back found no other move and showed no new card.
    """
    tree = session.tree
    record_outcome(state, session.latest)
    if session.latest.end != RESIGNED:
        return True
    saw_more = note_seen(session.start, state, deal, seen)
    no_other_move = state.kept_moves <= tree.nodes[tree.nodes[undone].parent].moves
    in_vain = undone != START and no_other_move
    if in_vain:
        tree.nodes[undone].doubt = 0
    else:
        close_attempt(tree, state)
    return saw_more or not in_vain


@kernel
def _keep(
    habits: Habits, session: Session, number: int, row: int, outcomes: Outcomes, lines: Moves
) -> None:
    """Make the latest attempt the game's result if it is the best so far. Ties keep the earlier."""
    latest, best = session.latest, outcomes[row]
    gain = habits.card_worth * (latest.cards - best.cards)
    gain += habits.point_worth * (latest.score - best.score)
    if number == 0 or latest.end == WON or gain > 0:
        outcomes[row] = latest
        if len(lines) >= len(outcomes):
            _copy(session.line, lines[row], latest.moves_played)
    if len(lines) > len(outcomes):
        _copy(session.line, lines[1 + number], latest.moves)
    outcomes[row].retries = number


@hot_kernel
def _copy(line: Moves, into: Moves, count: int) -> None:
    for index in range(count):
        into[index] = line[index]
