"""How a player offers its candidates, in order, to whatever may overrule it.

It is asked for its first candidate and, each time that one is refused, for the next. It never
learns who refused, or why. Resigning comes last, and cannot be refused.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias, TypeVar

import numpy as np

from klondike_stats.compiled.declare import Record, hot_kernel, inline
from klondike_stats.engine.bits import highest
from klondike_stats.engine.circling import Trail
from klondike_stats.engine.moves import NO_MOVE, turn_stock
from klondike_stats.engine.rng import Stream
from klondike_stats.engine.state import LARGEST_DEAL, Cards, State

NO_SLOT = -1


class Plan(Record):
    """A candidate of several moves: one that prepares, draws up to a slot, and the move itself."""

    preparation: int
    slot: int
    move: int
    kind: int  # the player's own label


class Queue(Record):
    """The count by which `in_turn` skips the candidates that were already refused."""

    refused: int  # how many candidates are still to be passed over


class Memory(Record):
    """What a player carries from move to move of one game."""

    stream: Stream
    awaited: int  # the waste cards that end a run of draws; see `game_player`
    queue: Queue
    plan: Plan  # what is left of the candidate that was taken
    resumed: int  # whether its next step was this decision's first candidate
    # For each place of the deal, one more than the card that an earlier attempt showed there.
    seen: Cards = inline(np.int8, LARGEST_DEAL)
    trail: Trail


# A player has settings, which no game changes; a memory; and scratch space for one decision.
Settings = TypeVar("Settings")
Remembered = TypeVar("Remembered", bound=Memory)
Scratch = TypeVar("Scratch")
Begin: TypeAlias = Callable[[Remembered, Scratch], None]
Offer: TypeAlias = Callable[[State, Settings, Remembered, Scratch], int]
Candidates: TypeAlias = Callable[[State, Settings, Remembered, Scratch, int], int]


@cache
def nth_candidate(
    offer: Offer[Settings, Remembered, Scratch],
) -> Candidates[Settings, Remembered, Scratch]:
    """Return a kernel that gives a player's nth candidate, built from its `offer`.

    `offer` must pass its moves through `in_turn`, best first.
    """

    def candidate(
        state: State, settings: Settings, memory: Remembered, scratch: Scratch, nth: int
    ) -> int:
        """Return the first move of the nth candidate. Any further moves are in `memory.plan`."""
        if nth == 0:
            memory.resumed = memory.plan.move != NO_MOVE
            if memory.resumed:
                return next_step(state, memory.plan)
        drop_plan(memory.plan)
        memory.queue.refused = nth - memory.resumed
        return offer(state, settings, memory, scratch)

    return hot_kernel(named_after(offer, candidate))


Function = TypeVar("Function", bound=Callable[..., object])


def named_after(player: Callable[..., object], function: Function) -> Function:
    """Rename a closure after a player, so that each player's copy has a symbol of its own."""
    function.__module__ = player.__module__
    function.__qualname__ = f"{player.__qualname__}.{function.__name__}"
    return function


@hot_kernel
def in_turn(queue: Queue, move: int) -> int:
    """Return the move, or `NO_MOVE` if it is one of those that were already refused."""
    if move and queue.refused:
        queue.refused -= 1
        return NO_MOVE
    return move


@hot_kernel
def next_step(state: State, plan: Plan) -> int:
    """Remove the next move from a plan, and return it."""
    move = plan.preparation
    if move:
        plan.preparation = NO_MOVE
    elif plan.slot != NO_SLOT and plan.slot != highest(state.waste):
        move = turn_stock(state)
    else:
        move, plan.move = plan.move, NO_MOVE
    return move


@hot_kernel
def copy_plan(into: Plan, plan: Plan) -> None:
    into.preparation, into.slot = plan.preparation, plan.slot
    into.move, into.kind = plan.move, plan.kind


@hot_kernel
def drop_plan(plan: Plan) -> None:
    plan.move = NO_MOVE
