"""Fitting `expert`'s weights for `tune`: what it practises, and how far each step goes."""

import io
import math
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from klondike_stats.engine.loop import Table
from klondike_stats.game.dealing import rulebook, shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.expert.network import (
    FIRST_GAIN_FEATURE,
    FIRST_ROWS,
    LARGEST_WEIGHT,
    ROWS,
    SAME_SIGN,
    UNIT,
    WIDTH,
)
from klondike_stats.policies.expert.optimizer import Floats, Soap
from klondike_stats.policies.expert.player import expert_settings
from klondike_stats.policies.expert.practice import Practice, practise
from klondike_stats.policies.expert.records import ExpertMemory
from klondike_stats.policies.expert.weights import Matrix, as_matrix, as_weights, is_narrow
from klondike_stats.threads import map_in_threads

_DEALS_A_SHARE = 64  # which are played in one thread, with the same settings
_INITIAL_SPREAD = 0.04 * UNIT
_SPREAD = 0.11 * UNIT  # where weights settle if all steps are noise
_DEALS_REMEMBERED = (
    20_000_000  # what fitted weights are taken to be worth, so few deals move them little
)
_WARM_UP = 20  # steps

_STANDARD, _WINDOWS = {"scoring": "standard"}, {"scoring": "windows"}
# What a setting may be in each share of the deals, if it varies. Common ones come more often.
VARIED: dict[str, tuple[Any, ...]] = {
    "draw": (1, 1, 2, 2, 3, 3, 3, 3, 4, 5),
    "passes": (None, None, None, None, 1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 16, 24),
    "sight": (*["packet"] * 7, "top"),
    "take_backs": (*[True] * 7, False),
    "spaces": (*["king"] * 7, "any"),
    "runs": (*["part"] * 9, "whole"),
    "memory": (*[True] * 25, False, False, 4, 10, 16),
    "goal": ("wins", "wins", "dollars", "score"),
    "scoring": (
        _STANDARD,
        _WINDOWS,
        _WINDOWS,
        *(_STANDARD | {"recycle_penalty": points} for points in (0, 10, 40, 60, 100, 200)),
        *(_WINDOWS | {"recycle_penalty": points} for points in (20, 50)),
        *(_WINDOWS | {"recycle_penalty": 100, "free_recycles": free} for free in (2, 5)),
        *(_STANDARD | {"recycle_penalty": points, "free_recycles": 3} for points in (20, 40, 60)),
        *(_STANDARD | {"recycle_penalty": points, "free_recycles": 4} for points in (100, 200)),
        *(_STANDARD | {"waste_points": points} for points in (0, 10)),
        *(_STANDARD | {"turn_points": points} for points in (0, 10)),
        *(_STANDARD | {"take_back_penalty": points} for points in (10, 40)),
        _STANDARD | {"waste_points": 0, "turn_points": 0, "take_back_penalty": 10},
        _STANDARD | {"waste_points": 10, "turn_points": 10, "take_back_penalty": 10},
    ),
}
# The games that people play most, as far as their settings vary. They get two shares in three.
_FAVOURITES: list[dict[str, Any]] = [
    *[{"draw": 3, "passes": None, "goal": "wins"}] * 7,
    *[{"draw": 1, "passes": None, "goal": "wins"}] * 3,
    *[{"draw": 3, "passes": 3, "goal": "dollars"}] * 4,
    *[{"draw": 1, "passes": 1, "goal": "dollars"}] * 8,
    *[{"draw": 1, "passes": 1}] * 2,
    {"draw": 3, "passes": 3},
    {"draw": 3, "passes": None},
    {"draw": 1, "passes": None},
    {"draw": 3, "passes": None, "goal": "score", "scoring": _STANDARD},
    {"draw": 1, "passes": None, "goal": "score", "scoring": _WINDOWS},
]
_ONE_PASS_WEIGHT = 2.5  # its choices change the result far less, and would be drowned out


class Fit:
    """A fit on so many deals: the weights so far, and what the optimizer has gathered.

    The deals of a step are always split the same way, so the number of jobs changes nothing.
    """

    def __init__(
        self,
        rules: Rules,
        player: dict[str, Any],
        vary: Collection[str],
        deals: int,
        seed: int,
        start: Matrix | None = None,
    ) -> None:
        self._rules, self._player, self._vary, self._seed = rules, player, vary, seed
        # A long fit takes more deals a step, so that the optimizer takes little of its time.
        self._shares = min(max(math.isqrt(deals) // 24, 4), 128)
        self.step, self.steps = 0, math.ceil(deals / (self._shares * _DEALS_A_SHARE))
        self._weights = _random_weights(seed) if start is None else start.astype(np.float32)
        # Narrow weights stay so: offered plans that they never practised, they would play badly.
        ones = np.ones((ROWS, WIDTH), np.int16)
        self._in_use = as_matrix(as_weights(ones, is_narrow(player.get("weights", {}))))
        remembered = deals / 2 if start is None else _DEALS_REMEMBERED
        self._fading = min(
            self._shares * _DEALS_A_SHARE / remembered, 0.02
        )  # of the weights, a step
        self._optimizer = Soap.new(ROWS, WIDTH)

    def weights(self) -> Matrix:
        return np.round(self._weights).astype(np.int16)

    def saved(self) -> bytes:
        """Return a checkpoint from which `restore` goes on as if the fit had never stopped."""
        np.savez(
            file := io.BytesIO(), step=self.step, weights=self._weights, **vars(self._optimizer)
        )
        return file.getvalue()

    def restore(self, saved: bytes) -> None:
        kept = dict(np.load(io.BytesIO(saved)))
        self.step, self._weights = int(kept.pop("step")), kept.pop("weights")
        self._optimizer = Soap(**kept)

    def improve(self, jobs: int) -> Iterator[None]:
        """Take the steps that are left, and yield after each.

        Reward shaping and the step size fade to zero, so the fit ends on the true goal.
        """
        while self.step < self.steps:
            left, first = 1 - self.step / self.steps, self.step * self._shares
            of_share = partial(self._gradient, self.weights(), left)
            gradients = map_in_threads(of_share, range(first, first + self._shares), jobs)
            self.step += 1
            direction = self._optimizer.direction(cast(Floats, sum(gradients)), self.step)
            pace = min(1.0, 1.5 * left, self.step / _WARM_UP)
            self._weights *= 1 - pace * self._fading
            self._weights += pace * _SPREAD * math.sqrt(2 * self._fading) * direction
            self._weights *= self._in_use
            self._weights.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT, out=self._weights)
            yield

    def _gradient(self, weights: Matrix, shaping: float, share: int) -> Floats:
        """Play one share's practice games, and return their gradient."""
        rules, player = self._setting(share)
        table, practice, first = Table.new(), Practice.new(), share * _DEALS_A_SHARE
        table.states[0].rules = rulebook(rules)
        deals = shuffled(rules, self._seed, first, first + _DEALS_A_SHARE)
        settings, line = expert_settings(player, rules, weights), np.zeros(rules.move_cap, np.int32)
        practise(table, settings, ExpertMemory.new(), practice, first, deals, line, shaping)
        return cast(Floats, practice.gradient) * (_ONE_PASS_WEIGHT if rules.passes == 1 else 1)

    def _setting(self, share: int) -> tuple[Rules, dict[str, Any]]:
        """Return the rules and the player's settings of one share."""
        random = _generator(self._seed, share + 1)
        drawn = {name: values[random.randint(len(values))] for name, values in VARIED.items()}
        if random.randint(3):
            drawn |= _FAVOURITES[random.randint(len(_FAVOURITES))]
        drawn = {name: value for name, value in drawn.items() if name in self._vary}
        player = {name: drawn.pop(name, usual) for name, usual in self._player.items()}
        scoring = drawn.pop("scoring", {})
        return Rules.parse(self._rules, **drawn, **scoring), player


def _generator(seed: int, stream: int) -> np.random.RandomState:
    """Return a generator of the kind whose numbers NumPy promises to keep."""
    return np.random.RandomState([seed % 2**32, stream])


def _random_weights(seed: int) -> Floats:
    """Return weights that judge all plans alike: each block of units cancels the next."""
    shape = ROWS, WIDTH // (2 * SAME_SIGN), 1, SAME_SIGN
    blocks = _generator(seed, 0).normal(0, _INITIAL_SPREAD, shape).astype(np.float32)
    weights = blocks.repeat(2, axis=2).reshape(ROWS, WIDTH)
    weights[FIRST_ROWS[FIRST_GAIN_FEATURE] :] = 0
    return weights
