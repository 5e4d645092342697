"""Fitting `expert`'s weights: practice games give a gradient, and Adam follows it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.game.dealing import new_states, shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.expert.network import (
    FEATURES,
    FIRST_ROWS,
    LARGEST_WEIGHT,
    ROWS,
    UNIT,
    WIDTH,
)
from klondike_stats.policies.expert.player import Weights, new_expert
from klondike_stats.policies.expert.practice import Notebook, practise

# The deals of a step are always split the same way, so the number of jobs changes nothing.
_SHARES, _DEALS_A_SHARE = 4, 64
DEALS_A_STEP = _SHARES * _DEALS_A_SHARE

_STEP_SIZE = 0.006 * UNIT
_FIRST_SPREAD = 0.04 * UNIT
_MOMENTUM, _SCALE_MEMORY = 0.9, 0.998


class Fit:
    """Weights that start at random and improve with each step."""

    def __init__(self, rules: Rules, goal: str, memory: bool, seed: int) -> None:
        # RandomState is the generator whose stream NumPy promises to keep.
        start = np.random.RandomState(seed % 2**32).normal(0, _FIRST_SPREAD, (ROWS, WIDTH))
        self._weights = start.astype(np.float32)
        settings = {"goal": goal, "memory": memory, "weights": self.weights()}
        self._shares = [_Share(rules, seed, settings) for _ in range(_SHARES)]

    def weights(self) -> Weights:
        rounded = self._rounded()
        return {
            feature: rounded[first : first + count].tolist()
            for (feature, count), first in zip(FEATURES.items(), FIRST_ROWS, strict=True)
        }

    def improve(self, steps: int, jobs: int) -> Iterator[None]:
        """Yield after each step. Shaping and the step size fade, so it ends on the true goal."""
        direction, scale = np.zeros_like(self._weights), np.zeros_like(self._weights)
        with ThreadPoolExecutor(min(jobs, _SHARES)) as pool:
            for step in range(steps):
                left = 1 - step / steps
                starts = range(step * DEALS_A_STEP, (step + 1) * DEALS_A_STEP, _DEALS_A_SHARE)
                work = (self._shares, repeat(self._rounded()), starts, repeat(left))
                gradient = np.sum(list(pool.map(_Share.gradient, *work)), axis=0)
                direction += (1 - _MOMENTUM) * (gradient - direction)
                scale += (1 - _SCALE_MEMORY) * (gradient * gradient - scale)
                typical = np.sqrt(scale / (1 - _SCALE_MEMORY ** (step + 1))) + 1e-3
                self._weights += _STEP_SIZE * min(1.0, 1.5 * left) * direction / typical
                self._weights.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT, out=self._weights)
                yield

    def _rounded(self) -> NDArray[np.int16]:
        return np.round(self._weights).astype(np.int16)


class _Share:
    """One thread's part of each step, with its own states and notebook."""

    def __init__(self, rules: Rules, seed: int, settings: dict[str, Any]) -> None:
        self._rules, self._seed, self._player = rules, seed, new_expert(settings, rules)
        self._states, self._book = new_states(rules), Notebook.new()
        self._line = np.zeros(rules.move_cap, np.int32)

    def gradient(
        self, weights: NDArray[np.int16], start: int, shaping: float
    ) -> NDArray[np.float32]:
        self._player[0].weights = weights
        deals = shuffled(self._rules, self._seed, start, start + _DEALS_A_SHARE)
        total = np.zeros((ROWS, WIDTH), np.float32)
        practise(self._states, *self._player, self._book, start, deals, self._line, shaping, total)
        return total
