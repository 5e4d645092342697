"""Playing games again, to read the facts of one moment of each. Nothing of it is stored."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from klondike_stats.errors import InputError
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.policies.lists.reading import facts_at
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.job import Stop, Watch
from klondike_stats.runs.runner import Order, Runner

CHECKED = ["cards", "score", "moves"]  # of a game that is played again, against the stored one

_BLOCK = 250_000  # deals
_MOST_MOVES = 10_000_000  # that one batch's lines have room for
_WORTH_A_BATCH = 0.001  # seconds: fewer unwanted games than fill these are played, not skipped


class MomentsJob(GamesJob):
    """A run's games at a moment. With `deals`, its ranges count those deals and no others."""

    def __init__(
        self, games: GamesJob, when: str, facts: Sequence[str], deals: NDArray[Any] | None = None
    ) -> None:
        vars(self).update(vars(games))
        self._when, self._facts, self._deals = when, facts, deals
        self._first_attempt = Rules.parse(self.rules, retries=0)

    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        deals = np.arange(start, stop) if self._deals is None else self._deals[start:stop]
        size = max(1, min(self.batch_size, _MOST_MOVES // self.rules.move_cap))
        lines, parts = np.empty((size, self.rules.move_cap), np.int32), []
        gaps = np.diff(deals) > 1 + self.pace * _WORTH_A_BATCH
        ends = np.flatnonzero(gaps | (np.diff(deals // size) > 0)) + 1
        with Watch(self) as watch:
            for batch in np.split(deals, ends):
                stopped.check()
                watch.note(first := int(batch[0]))
                parts.append(self._played(first, int(batch[-1]) + 1, lines)[batch - first])
        rows = pl.DataFrame(
            np.concatenate(parts), [*CHECKED, "reached", *self._facts], orient="row"
        )
        reached = pl.col("reached") == 1
        facts = pl.when(reached).then(pl.col(self._facts).cast(pl.Int64))
        return rows.with_columns(facts, reached, deal=deals)

    def _played(self, start: int, stop: int, lines: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return the games' results, and then their facts, which are of the first attempt."""
        cards, seed = shuffled(self.rules, self.seed, start, stop), self.policy_seed
        outcomes = self.policy.play(self._first_attempt, cards, start, seed, lines).outcomes
        facts = facts_at(self._when, self._facts, self.rules, cards, outcomes, lines)
        if self.rules.retries:
            outcomes = self.policy.play(self.rules, cards, start, seed).outcomes
        return np.column_stack([*(outcomes[name] for name in CHECKED), facts])


def moments_of(
    job: MomentsJob, count: int, stored: Callable[[int, int], pl.LazyFrame], runner: Runner
) -> Iterator[pl.DataFrame]:
    """Yield the first games' facts in blocks. Refuse a player that does not repeat its games."""
    block, start, done = [], 0, 0
    for rows in runner.in_order(Order(job, 0, count)):
        before = stored(done, done := done + rows.height).select(CHECKED).collect()
        if (differs := (before.to_numpy() != rows.select(CHECKED).to_numpy()).any(axis=1)).any():
            raise InputError(
                f"{job.name} does not repeat its game of deal {rows['deal'].filter(differs)[0]}, "
                "so no moment of it can be found. Play it afresh. A function must take all its "
                "chance from view.rng, and keep nothing from game to game."
            )
        block.append(rows.drop(CHECKED))
        if done - start >= _BLOCK or done == count:
            yield pl.concat(block)
            block, start = [], done
