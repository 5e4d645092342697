"""`random`: any move that makes progress, each as likely as the others."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from klondike_stats.compiled.declare import Nothing, Record, hot_kernel, inline
from klondike_stats.engine.candidates import Memory
from klondike_stats.engine.cards import JOKERS, KINGS
from klondike_stats.engine.moves import (
    FOUNDATION,
    MAX_MOVES,
    NO_MOVE,
    WASTE,
    Moves,
    add_moves_across,
    add_moves_up,
    add_waste_placings,
    count_of,
    source_of,
    target_of,
)
from klondike_stats.engine.placing import placeable
from klondike_stats.engine.rng import random_below
from klondike_stats.engine.state import State, run_length
from klondike_stats.game.rules import Rules
from klondike_stats.policies.policy import BuiltIn
from klondike_stats.policies.tactics import turn_unless_idle


class RandomScratch(Record):
    count: int
    moves: Moves = inline(np.int32, MAX_MOVES)


@hot_kernel
def offer(state: State, settings: Nothing, memory: Memory, scratch: RandomScratch) -> int:
    moves, nth = scratch.moves, memory.queue.refused
    if nth == 0:
        scratch.count = 0
        for index in range(_list_candidates(state, moves) if _may_progress(state) else 0):
            move = moves[scratch.count] = moves[index]
            scratch.count += _makes_progress(state, move)
    if nth >= scratch.count:
        return turn_unless_idle(state) if nth == scratch.count else NO_MOVE
    drawn = nth + random_below(memory.stream, scratch.count - nth)  # one step of a shuffle
    moves[nth], moves[drawn] = moves[drawn], moves[nth]
    return int(moves[nth])


@hot_kernel
def _may_progress(state: State) -> bool:
    """Return False if no move can make progress, which spares most draws the listing of moves."""
    onto_column = (state.leads | state.waste_top) & state.fitting
    up = (state.tops | state.waste_top) & state.wanted
    return bool(onto_column | up | (state.face_up | state.waste_top) & JOKERS)


@hot_kernel
def _list_candidates(state: State, moves: Moves) -> int:
    """Write the legal card moves, less take-backs and most splits, and return the count."""
    cards = placeable(state)
    found = add_moves_up(state, moves, state.wanted)
    found = add_moves_across(state, moves, found, cards & (state.leads | KINGS))
    return add_waste_placings(state, moves, found, cards)


@hot_kernel
def _makes_progress(state: State, move: int) -> bool:
    """Return whether a move turns a card, empties a column, plays the waste card or goes up."""
    source, target = source_of(move), target_of(move)
    if source == WASTE or target == FOUNDATION:
        return True
    # A whole column that moves to an empty one frees nothing, and could move back for ever.
    frees_something = state.face_down[source] > 0 or state.height[target] > 0
    return bool(count_of(move) == run_length(state, source) and frees_something)


def _new_player(settings: Mapping[str, Any], rules: Rules) -> tuple[Nothing, Memory, RandomScratch]:
    return Nothing.new(), Memory.new(), RandomScratch.new()


RANDOM = BuiltIn(
    name="random",
    summary="Any move that makes progress, at random.",
    version=1,
    pace=100_000,
    uses_chance=True,
    offer=offer,
    new_player=_new_player,
)
