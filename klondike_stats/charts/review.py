"""The chart of one game."""

from typing import Any

import polars as pl
from matplotlib.ticker import MaxNLocator

from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.moves import turning_point
from klondike_stats.charts.marks import Line, draw_lines
from klondike_stats.charts.pen import Pen, chart


@chart("number", "odds")
def review_odds(table: pl.DataFrame, pen: Pen) -> str:
    """The odds after each move of `review`'s table, with the mistakes and the lost stretch."""
    rows, alarm = table.rows(named=True), pen.theme.palette[4]
    odds = [Estimate.of(row, "odds") for row in rows]
    line = Line("", table["number"].to_list(), odds, pen.style.color(rows[0]["policy"]))
    draw_lines(pen, [line], "rate", pen.say("chart.review_odds.along"))
    pen.ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    for verdict, hatch in (("undecided", "////"), ("unwinnable", None)):
        if numbers := table.filter(verdict=verdict)["number"].to_list():
            look: dict[str, Any] = {
                "facecolor": pen.theme.grid,
                "edgecolor": pen.theme.paper,
                "hatch": hatch,
            }
            pen.ax.axvspan(numbers[0] - 0.5, numbers[-1] + 0.5, zorder=0, **look)
            where: dict[str, Any] = {"xycoords": ("data", "axes fraction"), "ha": "right"}
            where["color"] = pen.theme.faint
            pen.write(pen.say(f"word.{verdict}"), (numbers[-1], 0.95 if hatch else 0.89), **where)
    mistakes = sorted((row for row in rows if row["better"]), key=lambda row: -row["odds_lost"])
    for rank, row in enumerate(mistakes):
        at = row["number"], row["odds"]
        pen.ax.plot([at[0]] * 2, [at[1], at[1] + row["odds_lost"]], color=alarm, clip_on=False)
        pen.ax.plot(*at, "o", color=alarm, markersize=pen.font * 0.6, clip_on=False)
        if rank < 3:
            top = at[0], at[1] + row["odds_lost"]
            pen.write(str(at[0]), top, (0, 7), color=alarm, ha="center", fontweight="bold")
    pen.ax.set_ylim(0, 1.3 * max(0.01, *(row["odds_ci"][1] + row["odds_lost"] for row in rows)))
    key, row = turning_point(rows)
    return pen.say(f"review.{key}", **row)
