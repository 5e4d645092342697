"""Fitting `expert`'s weights for `tune`: practice games give a gradient, and Adam follows it."""

import io
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.engine.loop import Table
from klondike_stats.game.dealing import rulebook, shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.expert.network import LARGEST_WEIGHT, ROWS, UNIT, WIDTH
from klondike_stats.policies.expert.player import expert_settings
from klondike_stats.policies.expert.practice import Trajectories, practise
from klondike_stats.policies.expert.records import ExpertMemory
from klondike_stats.policies.expert.weights import Matrix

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
        with ThreadPoolExecutor(min(jobs, _SHARES)) as pool:
            for step in range(self.step, steps):
                left, weights = 1 - step / steps, self.weights()
                for index, share in enumerate(self._shares):
                    first = step * DEALS_A_STEP + index * _DEALS_A_SHARE
                    share.prepare(*self._next_setting(), weights, self._seed, first)
                gradient = sum(pool.map(_Share.gradient, self._shares, repeat(left)))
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
