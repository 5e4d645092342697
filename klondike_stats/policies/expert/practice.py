"""Practice games, from which `tune` learns which way each weight should move.

Each deal is played several times, with plans picked at random in proportion to the exponential of
their logit. Choices in the games that did better than the deal's mean are then made more likely
(the REINFORCE gradient). Comparing games of one deal takes the luck of the cards out.
"""

import math

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import Array, Record, entry_point, inline, kernel
from klondike_stats.engine.candidates import adopt, drop, in_order, next_step
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Table, game_player
from klondike_stats.engine.play import lay_out
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State
from klondike_stats.engine.stream import FOR_POLICY, below, start_stream
from klondike_stats.policies.expert.choice import begin, offer
from klondike_stats.policies.expert.features import (
    describe_plan,
    describe_position,
)
from klondike_stats.policies.expert.network import FEATURES, UNIT
from klondike_stats.policies.expert.plans import (
    let_memory_fade,
    list_plans,
    obvious_move,
)
from klondike_stats.policies.expert.records import (
    MAX_PLANS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.expert.reward import reward
from klondike_stats.policies.expert.weighing import (
    counted_totals,
    push_rows,
    weigh_plan,
    weigh_position,
)

TRIES = 4  # games a deal

_FEATURES = len(FEATURES)
_NOTES = 8192  # later plans of a very long game are played but not learned from


class _Note(Record):
    """A plan that was on offer in a practice game, with the chance that it had."""

    values: Array[int] = inline(np.uint8, _FEATURES)
    counted: int
    chance: float = inline(np.float32)
    chosen: float = inline(np.float32)


class Notebook(Record):
    """The choices and rewards of one deal's practice games."""

    expert: ExpertScratch
    count: int
    ends: Array[int] = inline(np.int64, TRIES)
    rewards: Array[float] = inline(np.float64, TRIES)
    total: float
    notes: Array[_Note] = inline(_Note, _NOTES + MAX_PLANS)


@entry_point
def practise(
    table: Table,
    settings: ExpertSettings,
    memory: ExpertMemory,
    book: Notebook,
    start: int,
    deals: Cards,
    line: Moves,
    shaping: float,
    gradient: NDArray[np.float32],
) -> float:
    """Play practice games, add their gradient to `gradient`, and return the mean reward.

    `shaping` scales the reward for progress in a lost game.
    """
    book.total, state, table.finishes_plans = 0.0, table.states[0], True
    for row in range(len(deals)):
        start_stream(memory.stream, FOR_POLICY, 0, start + row)
        book.count = 0
        for game in range(TRIES):
            lay_out(state, deals[row])
            drop(memory.plan)
            begin(memory, book.expert)
            _play_on(table, settings, memory, book, deals[row], line)
            book.ends[game] = book.count
            book.total += reward(state, settings.goal, 0.0)
            book.rewards[game] = reward(state, settings.goal, shaping)
        _learn(book, gradient)
    return book.total / (TRIES * len(deals))


@kernel
def _try_a_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, book: Notebook
) -> int:
    """Offer a plan sampled from the network and, if it is refused, `expert`'s own candidates."""
    scratch = book.expert
    if memory.queue.refused:
        memory.queue.refused -= 1
        return offer(state, settings, memory, scratch)
    move = obvious_move(state, settings, memory)
    if move:
        return move
    let_memory_fade(state, settings, memory)
    has_choice = list_plans(state, settings, memory, scratch) > 1
    picked = _pick(state, settings, memory, scratch, book) if has_choice else 0
    adopt(memory.plan, scratch.plans[picked])
    return next_step(state, memory.plan)


_play_on = game_player(in_order(_try_a_plan))


@kernel
def _pick(
    state: State,
    settings: ExpertSettings,
    memory: ExpertMemory,
    scratch: ExpertScratch,
    book: Notebook,
) -> int:
    """Sample a plan by the softmax of the logits, and record each plan's features and chance."""
    position = describe_position(state, settings, scratch)
    weigh_position(settings.weights, position, scratch.totals)
    most = -(1 << 62)
    for index in range(scratch.count):
        values = describe_plan(state, scratch, scratch.plans[index])
        scratch.logits[index] = weigh_plan(settings.weights, values, scratch.totals)
        most = max(most, scratch.logits[index])
        note = book.notes[book.count + index]
        note.counted = counted_totals(settings.weights, values, scratch.totals)
        for feature, value in enumerate(position + values):
            note.values[feature] = value
    total = 0.0
    for index in range(scratch.count):
        note = book.notes[book.count + index]
        note.chance = math.exp((scratch.logits[index] - most) / UNIT)
        total += note.chance
    ticket, picked = below(memory.stream, 1 << 30) / (1 << 30), -1
    for index in range(scratch.count):
        note = book.notes[book.count + index]
        note.chance /= total
        ticket -= note.chance
        note.chosen = picked < 0 and (ticket < 0 or index == scratch.count - 1)
        picked = index if note.chosen else picked
    book.count = min(book.count + scratch.count, _NOTES)
    return picked


@kernel
def _learn(book: Notebook, gradient: NDArray[np.float32]) -> None:
    """Add the REINFORCE gradient of one deal's games, with their mean reward as the baseline."""
    mean = 0.0
    for game in range(TRIES):
        mean += book.rewards[game] / TRIES
    first = 0
    for game in range(TRIES):
        advantage = book.rewards[game] - mean
        for index in range(first, book.ends[game]):
            note = book.notes[index]
            push = advantage * (note.chosen - note.chance)
            if abs(push) > 3e-4:
                push_rows(gradient, note.values, note.counted, push)
        first = book.ends[game]
