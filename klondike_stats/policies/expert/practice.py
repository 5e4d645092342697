"""Practice games, from which `tune` learns which way each weight should move.

Each deal is played several times, with plans picked at random in proportion to the exponential of
their logit. Choices in the games that did better than the deal's mean are then made more likely
(the REINFORCE gradient). Comparing games of one deal takes the luck of the cards out.
"""

import math

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import Array, Record, entry_point, inline, kernel
from klondike_stats.engine.candidates import copy_plan, drop_plan, next_step, nth_candidate
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Table, game_player
from klondike_stats.engine.play import lay_out
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State
from klondike_stats.engine.stream import FOR_POLICY, random_below, start_stream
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
    active_units,
    add_to_gradient,
    weigh_plan,
    weigh_position,
)

GAMES_A_DEAL = 4  # games a deal

_FEATURES = len(FEATURES)
_MAX_CHOICES = 8192  # later plans of a very long game are played but not learned from


class _Choice(Record):
    """A plan that was on offer in a practice game, with the chance that it had."""

    values: Array[int] = inline(np.uint8, _FEATURES)
    active: int
    chance: float = inline(np.float32)
    chosen: float = inline(np.float32)


class Trajectories(Record):
    """The choices and rewards of one deal's practice games."""

    expert: ExpertScratch
    count: int
    ends: Array[int] = inline(np.int64, GAMES_A_DEAL)
    rewards: Array[float] = inline(np.float64, GAMES_A_DEAL)
    total: float
    choices: Array[_Choice] = inline(_Choice, _MAX_CHOICES + MAX_PLANS)


@entry_point
def practise(
    table: Table,
    settings: ExpertSettings,
    memory: ExpertMemory,
    games: Trajectories,
    start: int,
    deals: Cards,
    line: Moves,
    shaping: float,
    gradient: NDArray[np.float32],
) -> float:
    """Play practice games, add their gradient to `gradient`, and return the mean reward.

    `shaping` scales the reward for progress in a lost game.
    """
    games.total, state, table.finishes_plans = 0.0, table.states[0], True
    for row in range(len(deals)):
        start_stream(memory.stream, FOR_POLICY, 0, start + row)
        games.count = 0
        for game in range(GAMES_A_DEAL):
            lay_out(state, deals[row])
            drop_plan(memory.plan)
            begin(memory, games.expert)
            _play_on(table, settings, memory, games, deals[row], line)
            games.ends[game] = games.count
            games.total += reward(state, settings.goal, 0.0)
            games.rewards[game] = reward(state, settings.goal, shaping)
        _add_gradient(games, gradient)
    return games.total / (GAMES_A_DEAL * len(deals))


@kernel
def _offer_sampled_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, games: Trajectories
) -> int:
    """Offer a plan sampled from the network and, if it is refused, `expert`'s own candidates."""
    scratch = games.expert
    if memory.queue.refused:
        memory.queue.refused -= 1
        return offer(state, settings, memory, scratch)
    move = obvious_move(state, settings, memory)
    if move:
        return move
    let_memory_fade(state, settings, memory)
    has_choice = list_plans(state, settings, memory, scratch) > 1
    picked = _sample_plan(state, settings, memory, scratch, games) if has_choice else 0
    copy_plan(memory.plan, scratch.plans[picked])
    return next_step(state, memory.plan)


_play_on = game_player(nth_candidate(_offer_sampled_plan))


@kernel
def _sample_plan(
    state: State,
    settings: ExpertSettings,
    memory: ExpertMemory,
    scratch: ExpertScratch,
    games: Trajectories,
) -> int:
    """Sample a plan by the softmax of the logits, and record each plan's features and chance."""
    position = describe_position(state, settings, scratch)
    weigh_position(settings.weights, position, scratch.totals)
    most = -(1 << 62)
    for index in range(scratch.count):
        values = describe_plan(state, scratch, scratch.plans[index])
        scratch.logits[index] = weigh_plan(settings.weights, values, scratch.totals)
        most = max(most, scratch.logits[index])
        choice = games.choices[games.count + index]
        choice.active = active_units(settings.weights, values, scratch.totals)
        for feature, value in enumerate(position + values):
            choice.values[feature] = value
    total = 0.0
    for index in range(scratch.count):
        choice = games.choices[games.count + index]
        choice.chance = math.exp((scratch.logits[index] - most) / UNIT)
        total += choice.chance
    ticket, picked = random_below(memory.stream, 1 << 30) / (1 << 30), -1
    for index in range(scratch.count):
        choice = games.choices[games.count + index]
        choice.chance /= total
        ticket -= choice.chance
        choice.chosen = picked < 0 and (ticket < 0 or index == scratch.count - 1)
        picked = index if choice.chosen else picked
    games.count = min(games.count + scratch.count, _MAX_CHOICES)
    return picked


@kernel
def _add_gradient(games: Trajectories, gradient: NDArray[np.float32]) -> None:
    """Add the REINFORCE gradient of one deal's games, with their mean reward as the baseline."""
    mean = 0.0
    for game in range(GAMES_A_DEAL):
        mean += games.rewards[game] / GAMES_A_DEAL
    first = 0
    for game in range(GAMES_A_DEAL):
        advantage = games.rewards[game] - mean
        for index in range(first, games.ends[game]):
            choice = games.choices[index]
            push = advantage * (choice.chosen - choice.chance)
            if abs(push) > 3e-4:
                add_to_gradient(gradient, choice.values, choice.active, push)
        first = games.ends[game]
