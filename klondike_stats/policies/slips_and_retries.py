"""Slips and retries for any compiled player: it overlooks moves, and undoes some when stuck."""

from functools import cache
from typing import Any

import numpy as np

from klondike_stats.compiled.declare import Pair, Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.candidates import Memory, drop_plan, named_after
from klondike_stats.engine.loop import (
    RESIGNED,
    WON,
    Batch,
    Kernels,
    Outcome,
    Outcomes,
    game_player,
    record_outcome,
    start_game,
)
from klondike_stats.engine.moves import NO_MOVE, Moves, count_of
from klondike_stats.engine.play import note_seen
from klondike_stats.engine.rng import FOR_POLICY, Stream, next_word, scramble, start_stream
from klondike_stats.engine.state import Cards, State
from klondike_stats.limits import MAX_MOVE_CAP
from klondike_stats.policies.attempts import (
    START,
    Tree,
    add_offered_node,
    close_attempt,
    is_untried,
    move_to_undo,
    play_up_to,
    reset_tree,
)

VERSION = 1  # raise it whenever slips or retries change a game


class FallibleSettings(Record):
    """The settings of slips and retries."""

    slips: float
    retries: int
    # What a lost attempt is worth, for each card home and each point.
    card_worth: int
    point_worth: int


class FallibleScratch(Record):
    """The scratch space for all the attempts at one deal."""

    asked: int  # how many candidates the player has offered in this decision
    slip_seed: np.uint64 = inline(np.uint64)  # decides this attempt's slips
    start: State
    latest: Outcome
    line: Moves = inline(np.int32, MAX_MOVE_CAP)
    tree: Tree


def with_slips_and_retries(player: Kernels) -> Kernels:
    """Return a player's kernels with slips and retries added."""
    return _wrap(player.begin, player.candidate, player.skips)


@cache
def _wrap(own_begin: Any, own_candidate: Any, skips: bool) -> Kernels:
    def begin_attempt(memory: Memory, scratch: Pair[FallibleScratch, Any]) -> None:
        drop_plan(memory.plan)
        own_begin(memory, scratch.second)
        scratch.first.slip_seed = np.uint64(0)

    def fallible_candidate(
        state: State,
        settings: Pair[FallibleSettings, Any],
        memory: Memory,
        scratch: Pair[FallibleScratch, Any],
        nth: int,
    ) -> int:
        """Return the player's next candidate that is neither overlooked nor already tried."""
        options, work, tree = settings.first, scratch.first, scratch.first.tree
        if nth == 0:
            work.asked = 0
            if options.retries:
                add_offered_node(tree, state)
        while True:
            move = own_candidate(state, settings.second, memory, scratch.second, work.asked)
            work.asked += 1
            if options.slips and _overlooks(state, options, work, memory.stream, move):
                continue
            # A plan is refused before its draws, and not at their end.
            card_move = move if count_of(move) or move == NO_MOVE else memory.plan.move
            if not (options.retries and count_of(card_move)) or is_untried(tree, state, card_move):
                return int(move)

    begin = hot_kernel(named_after(own_candidate, begin_attempt))
    candidate = hot_kernel(named_after(own_candidate, fallible_candidate))
    play_on = game_player(candidate, skips)

    def play_with_retries(
        batch: Batch,
        settings: Pair[FallibleSettings, Any],
        memory: Memory,
        scratch: Pair[FallibleScratch, Any],
        deals: Cards,
        outcomes: Outcomes,
        lines: Moves,
    ) -> None:
        """Play each deal with retries. Extra rows of `lines` get each attempt at a single deal."""
        options, work, state = settings.first, scratch.first, batch.table.states[0]
        for row in range(len(deals)):
            deal, attempts, undone = deals[row], 0, START
            start_stream(memory.stream, FOR_POLICY, batch.policy_seed, batch.first_number + row)
            while attempts == 0 or undone != START:
                _go_back(batch, work, memory.seen, deal, undone)
                begin(memory, scratch)
                play_on(batch.table, settings, memory, scratch, deal, work.line)
                if batch.table.illegal_move:
                    batch.illegal_in = batch.first_number + row
                    return
                if _was_an_attempt(work, memory.seen, state, deal, undone):
                    _keep_if_best(options, work, attempts, row, outcomes, lines)
                    attempts += 1
                goes_on = attempts <= options.retries and work.latest.end == RESIGNED
                undone = move_to_undo(work.tree) if goes_on else START

    return Kernels(begin, candidate, entry_point(named_after(play_on, play_with_retries)), skips)


@kernel
def _overlooks(
    state: State, options: FallibleSettings, work: FallibleScratch, stream: Stream, move: int
) -> bool:
    """Return whether the player overlooks a move.

    There is one toss for each move at each moment, however many of the player's rules offer it.
    """
    if count_of(move) == 0:
        return False
    if work.slip_seed == 0:
        work.slip_seed = next_word(stream)
    toss = scramble(work.slip_seed + np.uint64(state.moves << 32 | move))
    return bool((toss >> np.uint64(11)) / 2.0**53 < options.slips)


@kernel
def _go_back(batch: Batch, work: FallibleScratch, seen: Cards, deal: Cards, undone: int) -> None:
    """Restore the position before node `undone`'s move, or start a new game if it is `START`."""
    state, tree = batch.table.states[0], work.tree
    if undone == START:
        start_game(batch, deal, work.line)
        work.start = state
        reset_tree(tree, state)
        for place in range(len(deal)):
            seen[place] = 0
    else:
        batch.table.states[0] = work.start
        play_up_to(tree, tree.nodes[undone].parent, state, deal, work.line)


@kernel
def _was_an_attempt(
    work: FallibleScratch, seen: Cards, state: State, deal: Cards, undone: int
) -> bool:
    """Record an attempt's outcome, and return whether it uses up a retry.

    It does not if going back found no other move and showed no new card.
    """
    tree = work.tree
    record_outcome(state, work.latest)
    if work.latest.end != RESIGNED:
        return True
    saw_more = note_seen(work.start, state, deal, seen)
    no_other_move = state.kept_moves <= tree.nodes[tree.nodes[undone].parent].moves
    in_vain = undone != START and no_other_move
    if in_vain:
        tree.nodes[undone].undo_weight = 0
    else:
        close_attempt(tree, state)
    return saw_more or not in_vain


@kernel
def _keep_if_best(
    options: FallibleSettings,
    work: FallibleScratch,
    number: int,
    row: int,
    outcomes: Outcomes,
    lines: Moves,
) -> None:
    """Make the latest attempt the game's result if it is the best so far. Ties keep the earlier."""
    latest, best = work.latest, outcomes[row]
    gain = options.card_worth * (latest.cards - best.cards)
    gain += options.point_worth * (latest.score - best.score)
    if number == 0 or latest.end == WON or gain > 0:
        outcomes[row] = latest
        if len(lines) >= len(outcomes):
            _copy(work.line, lines[row], latest.moves_played)
    if len(lines) > len(outcomes):
        _copy(work.line, lines[1 + number], latest.moves)
    outcomes[row].retries = number


@hot_kernel
def _copy(line: Moves, into: Moves, count: int) -> None:
    for index in range(count):
        into[index] = line[index]
