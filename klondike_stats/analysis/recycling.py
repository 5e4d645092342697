"""What each recycle earns and costs, from games that were noted at every one."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from klondike_stats.analysis.highlights import side_of_zero
from klondike_stats.analysis.intervals import Estimate, Row, mean_of, wilson
from klondike_stats.analysis.measuring import tally_of
from klondike_stats.analysis.results import MINDFUL, Results
from klondike_stats.analysis.tally import recycle_penalty, recycles
from klondike_stats.game.rules import Rules
from klondike_stats.runs.cells import Cell
from klondike_stats.runs.schema import AT_A_STOP, GAMES, STOPS

FEWEST_GAMES = 30  # that must reach a recycle for it to be judged
_NEARLY_ALL = 0.99
_FREE_RECYCLES = (0, 3)  # what apps commonly allow


@dataclass(frozen=True)
class Stopped(Cell):
    """The games of a player who stops once this many passes are over."""

    passes: int | None

    @property
    def rules(self) -> Rules:
        return Rules.parse(self.run.rules, passes=self.passes)

    def rows(self, start: int, stop: int) -> pl.LazyFrame:
        games = super().rows(start, stop)
        if self.passes is None:
            return games.select(GAMES.names())
        cut_short = recycles(as_played=True) >= self.passes
        kept = {name: pl.col(f"{name}_{self.passes}") for name in AT_A_STOP}
        won = kept["cards"] == self.rules.cards_to_win
        end = pl.when(won).then(pl.lit("won")).when(cut_short).then(pl.lit("resigned"))
        return games.with_columns(
            **kept,
            won=won,
            end=end.otherwise("end"),
            vegas=self.rules.vegas(kept["cards"]),
        ).select(GAMES.names())


def sweep_of(cell: Cell) -> list[Cell]:
    limits = [*range(1, STOPS + 1), None]
    return [Stopped(cell.store, cell.run, cell.deals, cell.name, passes) for passes in limits]


def recycle_rows(cell: Cell, confidence: float) -> Iterator[Row]:
    """Each recycle among the games that make it: what its pass earns, and all the rest."""
    rules = cell.rules
    if not rules.charge_a_recycle or rules.score_floor:  # a floor hides what was paid
        return
    for number in range(1, STOPS):
        before, after = pl.col(f"earned_{number}"), pl.col(f"earned_{number + 1}")
        earned = pl.col("score") + recycle_penalty(rules, False) - before
        paid = recycle_penalty(rules, True)
        paid -= max(0, number - 1 - rules.free_recycles) * rules.charge_a_recycle
        points = {"earned": earned, "paid": paid, "net": earned - paid}
        points["earned_in_pass"] = after - before
        sums = (
            cell.scan()
            .filter(recycles(as_played=True) >= number)
            .select(
                games=pl.len(),
                wins=pl.col("won").sum(),
                **{name: value.sum() for name, value in points.items()},
                **{f"{name}2": (value * value).sum() for name, value in points.items()},
            )
            .collect(engine="streaming")
            .row(0, named=True)
        )
        if (games := sums["games"]) < FEWEST_GAMES:
            return
        row = cell.naming | {"deals": cell.deals, "recycle": number, "games": games}
        row |= wilson(games, cell.deals, confidence).named("reached")
        row |= wilson(sums["wins"], games, confidence).named("win_rate")
        for name in points:
            row |= mean_of(games, sums[name], sums[f"{name}2"], confidence).named(name)
        yield row


def price_rows(cell: Cell, confidence: float) -> Iterator[Row]:
    """What the same games would have paid in an app with some free recycles."""
    tally = tally_of(cell)
    for free in dict.fromkeys(sorted((cell.rules.free_recycles, *_FREE_RECYCLES))):
        if (rules := Rules.parse(cell.rules, free_recycles=free)).charge_a_recycle:
            paid = tally.mean(recycle_penalty(rules, True), confidence).clipped(0)
            app = {"free_recycles": free, "charge": rules.charge_a_recycle}
            yield cell.naming | {"deals": cell.deals} | app | paid.named("paid")


def last_that_pays(rows: pl.DataFrame) -> tuple[int, str]:
    """How many recycles in a row clearly pay, and whether the next loses, is unsettled or rare."""
    for row in rows.iter_rows(named=True):
        if (pays := side_of_zero(Estimate.of(row, "net"))) != "yes":
            return row["recycle"] - 1, "loses" if pays == "no" else "unsettled"
    return rows.height, "rare"


def enough_recycles(sweep: pl.DataFrame) -> int | None:
    """The fewest that bring 99% of the score that no limit does, if some limit here has it."""
    *limited, free = sweep.rows(named=True)
    nearly = free["score_as_played"] - (1 - _NEARLY_ALL) * abs(free["score_as_played"])
    return next((row["passes"] - 1 for row in limited if row["score_as_played"] >= nearly), None)


def featured_run(results: Results) -> str:
    """Of those in the table `recycles`: the player who minds the score, if it is there."""
    mindful = results.where("recycles", lambda run: run.player == MINDFUL)
    return str((mindful if mindful.height else results.tables["recycles"])["run"][0])
