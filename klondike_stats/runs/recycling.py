"""The job of playing deals once, and noting what every limit on recycles would have given."""

from typing import Any

import numpy as np
import polars as pl

from klondike_stats.engine.loop import WON, Outcome, Outcomes
from klondike_stats.engine.passes import note_stops
from klondike_stats.engine.shuffle import Cards
from klondike_stats.game.dealing import new_states, shuffled
from klondike_stats.game.rules import Rules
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
        games = self.frame(start, [outcomes for outcomes, _ in parts])
        return games.hstack(pl.concat(noted for _, noted in parts))

    def _played(self, deals: Cards, first: int) -> tuple[Outcomes, pl.DataFrame]:
        outcomes, lines, _ = self.policy.play(self.rules, deals, first, self.policy_seed, True)
        stops = np.zeros((len(deals), STOPS), Outcome.DTYPE)
        note_stops(new_states(self.rules), deals, lines, outcomes, stops)
        charged = (stops["recycles"] - self.rules.free_recycles).clip(0)
        earned = stops["score"] + charged * self.rules.charge_a_recycle
        if not self.policy.heeds_pass_limit:
            self._finish_within_limits(deals, outcomes, stops)
        counters = {name: stops[name] for name in AT_A_STOP} | {"earned": earned}
        return outcomes, pl.DataFrame(
            {
                f"{name}_{k + 1}": values[:, k].astype(np.int64)
                for k in range(STOPS)
                for name, values in counters.items()
            }
        )

    def _finish_within_limits(self, deals: Cards, outcomes: Outcomes, stops: Outcomes) -> None:
        """Auto-complete is free with passes, so under a limit the player may have to play on."""
        for passes in range(1, STOPS + 1):
            at_stop = stops[:, passes - 1]
            cut_short = (outcomes["end"] == WON) & (at_stop["end"] != WON)
            again = cut_short & (at_stop["face_down"] == 0)
            rules = Rules.parse(self.rules, passes=passes)
            at_stop[again] = self.policy.play(rules, deals[again], 0, self.policy_seed).outcomes
