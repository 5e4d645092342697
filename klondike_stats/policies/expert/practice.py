"""Practice games, from which `tune` learns which way each weight should move.

Each deal is played several times, with plans picked at random in proportion to the exponential of
their logit. Choices in the games that did better than the deal's mean are then made more likely
(the REINFORCE gradient). Comparing games of one deal takes the luck of the cards out.
"""

import math

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import Array, Record, entry_point, inline, kernel
from klondike_stats.engine.finish import all_seen, try_to_finish
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import is_over
from klondike_stats.engine.moves import NO_MOVE
from klondike_stats.engine.play import lay_out, play_into_line
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, States
from klondike_stats.engine.stream import FOR_POLICY, below, start_stream
from klondike_stats.policies.expert.choice import begin
from klondike_stats.policies.expert.features import (
    describe_plan,
    describe_position,
)
from klondike_stats.policies.expert.network import FEATURES, UNIT
from klondike_stats.policies.expert.plans import (
    adopt,
    list_plans,
    next_step,
    obvious_move,
)
from klondike_stats.policies.expert.records import (
    MAX_PLANS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.expert.rollout import reward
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
    """A plan that was on offer."""

    values: Array[int] = inline(np.uint8, _FEATURES)
    counted: int
    chance: float = inline(np.float32)
    chosen: float = inline(np.float32)


class Notebook(Record):
    count: int
    ends: Array[int] = inline(np.int64, TRIES)
    rewards: Array[float] = inline(np.float64, TRIES)
    total: float
    notes: Array[_Note] = inline(_Note, _NOTES + MAX_PLANS)


@entry_point
def practise(
    states: States,
    settings: ExpertSettings,
    memory: ExpertMemory,
    scratch: ExpertScratch,
    book: Notebook,
    start: int,
    deals: Cards,
    line: Moves,
    shaping: float,
    gradient: NDArray[np.float32],
) -> float:
    """Add to `gradient`, and return the mean reward. `shaping` scales the reward for progress."""
    book.total = 0.0
    for row in range(len(deals)):
        start_stream(memory.stream, FOR_POLICY, 0, start + row)
        book.count = 0
        for game in range(TRIES):
            _play(states, settings, memory, scratch, book, deals[row], line)
            book.ends[game] = book.count
            book.total += reward(states[0], settings.goal, 0.0)
            book.rewards[game] = reward(states[0], settings.goal, shaping)
        _learn(book, gradient)
    return book.total / (TRIES * len(deals))


@kernel
def _play(
    states: States,
    settings: ExpertSettings,
    memory: ExpertMemory,
    scratch: ExpertScratch,
    book: Notebook,
    deal: Cards,
    line: Moves,
) -> None:
    state = states[0]
    lay_out(state, deal)
    begin(memory, scratch)
    while not is_over(state):
        if not memory.move and all_seen(state) and try_to_finish(states, deal, line):
            return
        move = obvious_move(state, settings, memory)
        if move == NO_MOVE:
            has_choice = list_plans(state, settings, memory, scratch) > 1
            picked = _pick(state, settings, memory, scratch, book) if has_choice else 0
            adopt(settings, memory, scratch.plans[picked])
            move = next_step(state, memory)
        if move == NO_MOVE:
            return
        play_into_line(state, deal, line, move)


@kernel
def _pick(
    state: State,
    settings: ExpertSettings,
    memory: ExpertMemory,
    scratch: ExpertScratch,
    book: Notebook,
) -> int:
    """Pick a plan at random by its logit, and note every plan's features and chance."""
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
