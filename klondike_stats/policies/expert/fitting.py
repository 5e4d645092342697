"""Fitting `expert`'s weights for `tune`: practice games give a gradient, and Adam follows it.

Each deal is played several times, with plans picked at random in proportion to the exponential of
their logit. Choices in the games that did better than the deal's mean are then made more likely
(the REINFORCE gradient). Comparing games of one deal takes the luck of the cards out.
"""

import io
import math
from collections.abc import Collection, Iterator
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Array, Record, entry_point, inline, kernel
from klondike_stats.engine.candidates import copy_plan, drop_plan, next_step, nth_candidate
from klondike_stats.engine.loop import Table, game_player
from klondike_stats.engine.moves import Moves
from klondike_stats.engine.play import lay_out
from klondike_stats.engine.rng import FOR_POLICY, random_below, start_stream
from klondike_stats.engine.state import Cards, State
from klondike_stats.game.dealing import rulebook, shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.expert.features import describe_plan, describe_position
from klondike_stats.policies.expert.network import (
    FEATURES,
    LARGEST_WEIGHT,
    ROWS,
    UNIT,
    WIDTH,
    active_units,
    add_to_gradient,
    weigh_plan,
    weigh_position,
)
from klondike_stats.policies.expert.plans import let_memory_fade, list_plans, obvious_move
from klondike_stats.policies.expert.player import begin, expert_settings, offer, reward
from klondike_stats.policies.expert.records import (
    MAX_PLANS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.expert.weights import Matrix
from klondike_stats.threads import map_in_threads

# The deals of a step are always split the same way, so the number of jobs changes nothing.
_SHARES, _DEALS_A_SHARE = 4, 64
DEALS_A_STEP = _SHARES * _DEALS_A_SHARE

_STEP_SIZE = 0.003 * UNIT
_INITIAL_SPREAD = 0.04 * UNIT
_MOMENTUM, _VARIANCE_DECAY = 0.9, 0.998
_SOFTENING = 0.5  # scales fitted weights down, or they would explore too little

# What a setting may be in each share of the deals, if it varies. Common ones come more often.
VARIED: dict[str, tuple[Any, ...]] = {
    "draw": (1, 1, 1, 2, 3, 3, 3, 4, 5),
    "passes": (None, None, None, 1, 2, 2, 3, 3, 4, 6, 12),
    "sight": (*["packet"] * 5, "top"),
    "take_backs": (*[True] * 5, False),
    "spaces": (*["king"] * 4, "any"),
    "runs": (*["part"] * 5, "whole"),
    "memory": (*[True] * 11, False, False, 4, 10, 16),
    "goal": ("wins", "wins", "dollars"),
}

GAMES_A_DEAL = 4

_FEATURES = len(FEATURES)
_MAX_CHOICES = 8192  # later plans of a very long game are played but not learned from


class Fit:
    """The state of a fit: the weights, and Adam's running averages."""

    def __init__(
        self,
        rules: Rules,
        player: dict[str, Any],
        vary: Collection[str],
        seed: int,
        start: Matrix | None = None,
    ) -> None:
        self._rules, self._player, self._seed = rules, player, seed
        self._varied = {name: values for name, values in VARIED.items() if name in vary}
        # RandomState is the generator whose stream NumPy promises to keep.
        self._random = np.random.RandomState(seed % 2**32)
        # The two halves start alike, and cancel.
        fresh = np.tile(self._random.normal(0, _INITIAL_SPREAD, (ROWS, WIDTH // 2)), 2)
        self._weights = (fresh if start is None else _SOFTENING * start).astype(np.float32)
        self._mean, self._variance = np.zeros((2, ROWS, WIDTH), np.float32)
        self.step = 0
        self._shares = [_Share() for _ in range(_SHARES)]

    def weights(self) -> Matrix:
        return np.round(self._weights).astype(np.int16)

    def saved(self) -> bytes:
        """Return a checkpoint from which `restore` goes on as if the fit had never stopped."""
        state = np.stack([self._weights, self._mean, self._variance])
        np.savez(file := io.BytesIO(), state=state, step=self.step)
        return file.getvalue()

    def restore(self, saved: bytes) -> None:
        kept = np.load(io.BytesIO(saved))
        (self._weights, self._mean, self._variance), self.step = kept["state"], int(kept["step"])
        for _ in range(self.step * _SHARES):
            self._draw_variations()

    def improve(self, steps: int, jobs: int) -> Iterator[None]:
        """Take gradient steps, and yield after each.

        Reward shaping and the step size fade to zero, so the fit ends on the true goal.
        """
        mean, variance = self._mean, self._variance
        for step in range(self.step, steps):
            left, weights = 1 - step / steps, self.weights()
            for index, share in enumerate(self._shares):
                first = step * DEALS_A_STEP + index * _DEALS_A_SHARE
                share.prepare(*self._next_setting(), weights, self._seed, first)
            gradient = sum(map_in_threads(methodcaller("gradient", left), self._shares, jobs))
            mean += (1 - _MOMENTUM) * (gradient - mean)
            variance += (1 - _VARIANCE_DECAY) * (gradient * gradient - variance)
            typical = np.sqrt(variance / (1 - _VARIANCE_DECAY ** (step + 1))) + 1e-3
            self._weights += _STEP_SIZE * min(1.0, 1.5 * left) * mean / typical
            self._weights.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT, out=self._weights)
            self.step += 1
            yield

    def _draw_variations(self) -> dict[str, Any]:
        return {name: of[self._random.randint(len(of))] for name, of in self._varied.items()}

    def _next_setting(self) -> tuple[Rules, dict[str, Any]]:
        drawn = self._draw_variations()
        player = {name: drawn.pop(name, usual) for name, usual in self._player.items()}
        return Rules.parse(self._rules, **drawn), player


class _Share:
    """One thread's part of each step, with its own records to play in."""

    def __init__(self) -> None:
        self._records = ExpertMemory.new(), Trajectories.new()

    def prepare(
        self, rules: Rules, player: dict[str, Any], weights: Matrix, seed: int, first: int
    ) -> None:
        self._table, self._settings = Table.new(), expert_settings(player, rules, weights)
        self._table.states[0].rules = rulebook(rules)
        self._deals = first, shuffled(rules, seed, first, first + _DEALS_A_SHARE)
        self._line = np.zeros(rules.move_cap, np.int32)

    def gradient(self, shaping: float) -> NDArray[np.float32]:
        total = np.zeros((ROWS, WIDTH), np.float32)
        practise(
            self._table, self._settings, *self._records, *self._deals, self._line, shaping, total
        )
        return total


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
) -> None:
    """Play practice games, and add their gradient to `gradient`.

    `shaping` scales the reward for progress in a lost game.
    """
    state, table.finishes_plans = table.states[0], True
    for row in range(len(deals)):
        start_stream(memory.stream, FOR_POLICY, 0, start + row)
        games.count = 0
        for game in range(GAMES_A_DEAL):
            lay_out(state, deals[row])
            drop_plan(memory.plan)
            begin(memory, games.expert)
            _play_on(table, settings, memory, games, deals[row], line)
            games.ends[game] = games.count
            games.rewards[game] = reward(state, settings.goal, shaping)
        _add_gradient(games, gradient)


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
