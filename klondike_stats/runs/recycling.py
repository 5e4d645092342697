"""The job of playing deals once, and noting what every limit on recycles would have given."""

from typing import Any

import numpy as np
import polars as pl

from klondike_stats.engine.loop import Outcome
from klondike_stats.engine.passes import note_stops
from klondike_stats.engine.shuffle import Cards
from klondike_stats.game.dealing import new_states, shuffled
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.job import Stop
from klondike_stats.runs.schema import AT_A_STOP, STOPS

_MOVES_A_BATCH = 10_000_000  # of room for lines


class RecyclingJob(GamesJob):
    kind = "recycling"

    def spec(self) -> dict[str, Any]:
        return super().spec() | {"stops": STOPS}

    def command(self) -> str:
        return ""

    def warm_up(self) -> None:
        super().warm_up()
        self._played(shuffled(self.rules, 0, 0, 0), 0)

    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        batch, parts = max(1, min(_MOVES_A_BATCH // self.rules.move_cap, int(self.pace / 10))), []
        for first in range(start, stop, batch):
            stopped.check()
            deals = shuffled(self.rules, self.seed, first, min(first + batch, stop))
            parts.append(self._played(deals, first))
        stops = np.concatenate([stops for _, stops in parts])
        columns = {
            f"{name}_{k + 1}": stops[name][:, k].astype(np.int64)
            for k in range(STOPS)
            for name in AT_A_STOP
        }
        return self.frame(start, [outcomes for outcomes, _ in parts]).with_columns(**columns)

    def _played(self, deals: Cards, first: int) -> tuple[Any, Any]:
        outcomes, lines, _ = self.policy.play(self.rules, deals, first, self.policy_seed, True)
        stops = np.zeros((len(deals), STOPS), Outcome.DTYPE)
        note_stops(new_states(self.rules), deals, lines, outcomes, stops)
        return outcomes, stops
