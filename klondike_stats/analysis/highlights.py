"""The rows and figures that titles and captions single out."""

import polars as pl

from klondike_stats.analysis.intervals import Estimate, Row


def best_row(table: pl.DataFrame, measure: str) -> Row:
    """The first row with the highest value."""
    return max(table.iter_rows(named=True), key=lambda row: row[measure])


def best_first(games: pl.DataFrame) -> pl.DataFrame:
    """A leaderboard: each rule set's players by win rate, and the rule sets by their best."""
    best = pl.col("win_rate").max().over("rules")
    return games.sort(best, "rules", "win_rate", descending=True, maintain_order=True)


def lead_in(pair: Row) -> tuple[str, str, Estimate]:
    """The side that won more often, the other, and its lead."""
    sign = -1 if pair["win_rate_diff"] < 0 else 1
    better, worse = (pair["a"], pair["b"])[::sign]
    return better, worse, Estimate.of(pair, "win_rate_diff").scaled(sign)


def widest_gap(pairs: pl.DataFrame) -> Row | None:
    """Of the established differences in win rate."""
    clear = pairs.filter("established").iter_rows(named=True)
    return max(clear, key=lambda row: abs(row["win_rate_diff"]), default=None)


def side_of_zero(estimate: Estimate) -> str:
    """`yes` if the whole interval is above zero, `no` if it is below, and else `unsettled`."""
    low, high = estimate.bounds
    return "yes" if low > 0 else "no" if high < 0 else "unsettled"


def first_charged_sweep(passes: pl.DataFrame) -> pl.DataFrame:
    """The first player and draw count whose recycles cost points."""
    first = passes.drop_nulls("earned_after").row(0, named=True)
    return passes.filter(rules=first["rules"], policy=first["policy"])


def is_level_with_no_limit(row: Row, rest: str) -> bool:
    """Whether a limit's lead over having none could be chance. `rest` is what playing on adds."""
    return row["passes"] is not None and side_of_zero(Estimate.of(row, rest)) != "no"


def recycles_that(pay: str, sweep: pl.DataFrame) -> list[int]:
    """The recycles from which playing on pays (`yes`), loses (`no`) or is `unsettled`."""
    rows = sweep.drop_nulls("net_after").iter_rows(named=True)
    return [row["passes"] for row in rows if side_of_zero(Estimate.of(row, "net_after")) == pay]
