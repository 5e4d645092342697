"""Charts of what recycling costs, what it buys, and when it stops paying."""

import polars as pl

from klondike_stats.analysis.highlights import (
    best_row,
    first_charged_sweep,
    is_level_with_no_limit,
    recycles_that,
)
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.recycling import last_that_pays
from klondike_stats.analysis.results import MINDFUL
from klondike_stats.charts.marks import Bar, Line, draw_bars, draw_lines
from klondike_stats.charts.pen import Pen, chart
from klondike_stats.policies.builtin import spelled_out
from klondike_stats.texts.language import Language


@chart("won", "games", "penalty_as_played", "penalty_stopping")
def recycling_cost(table: pl.DataFrame, pen: Pen) -> str:
    """Penalty points a game under one rule set, from the table of won and lost games."""
    bars = []
    for row in table.iter_rows(named=True):
        # A won game has no idle recycle, so its two readings are the same.
        for reading in ("as_played",) if row["won"] else ("as_played", "stopping"):
            label = pen.say("word.won_games" if row["won"] else f"word.lost_{reading}")
            color = pen.style.color(row["policy"]) if reading == "as_played" else pen.theme.faint
            paid = Estimate.of(row, f"penalty_{reading}")
            bars.append(Bar(pen.who(row["policy"]).label, label, paid, color))
    draw_bars(pen, bars, "number")
    mindful = table.filter(policy=spelled_out("expert", MINDFUL.settings))
    own = mindful if mindful.height else table.filter(policy=table["policy"][0])
    paid_by = {row["won"]: Estimate.of(row, "penalty_as_played") for row in own.rows(named=True)}
    return pen.say(
        "chart.recycling_cost.title" + "_one" * (len(paid_by) == 1),
        who=pen.who(own["policy"][0]),
        value=paid_by.get(True) or paid_by[False],
        lost=paid_by.get(False),
    )


@chart("recycle", "games", "net")
def recycle_worth(table: pl.DataFrame, pen: Pen) -> str:
    """What playing on nets from each recycle, in the games that make it."""
    runs = table.partition_by("run", maintain_order=True)
    lines = [
        Line(
            pen.who(run["policy"][0]).label,
            run["recycle"].to_list(),
            [Estimate.of(row, "net") for row in run.iter_rows(named=True)],
            pen.style.color(run["policy"][0]),
        )
        for run in runs
    ]
    numbers = sorted(set(table["recycle"]))
    pen.ticks("x", numbers, [str(number) for number in numbers])
    draw_lines(pen, lines, "number", pen.say("chart.recycle_worth.along"))
    pen.write(pen.say("word.break_even"), (numbers[0], 0), (0, 7), color=pen.theme.faint)
    paying, after = min(map(last_that_pays, runs))
    key = "title_losing" if after == "loses" else "title" if paying else "title_none"
    return pen.say(f"chart.recycle_worth.{key}", last=paying, first=paying + 1)


@chart("free_recycles", "paid")
def recycle_prices(table: pl.DataFrame, pen: Pen) -> str:
    """What the same games pay with and without free recycles."""
    bars = [
        Bar(
            pen.who(row["policy"]).label,
            pen.say("word.some_free" if row["free_recycles"] else "word.none_free", **row),
            Estimate.of(row, "paid"),
            pen.style.color(row["policy"]),
        )
        for row in table.iter_rows(named=True)
    ]
    draw_bars(pen, bars, "number")
    dear, *_, cheap = table.filter(run=table["run"][0]).rows(named=True)
    return pen.say(
        "chart.recycle_prices.title",
        who=pen.who(dear["policy"]),
        free=cheap["free_recycles"],
        first=Estimate.of(dear, "paid"),
        last=Estimate.of(cheap, "paid"),
    )


@chart("passes", "win_rate")
def passes_win_rate(table: pl.DataFrame, pen: Pen) -> str:
    return _course(pen, "passes_win_rate", _by_passes(table, pen, "win_rate", "rate"))


@chart("passes", "vegas_ev")
def passes_vegas(table: pl.DataFrame, pen: Pen) -> str:
    return _course(pen, "passes_vegas", _by_passes(table, pen, "vegas_ev", "money"))


@chart("passes", "mean_score", "score_as_played")
def score_by_limit(table: pl.DataFrame, pen: Pen) -> str:
    """The mean score at each recycle limit, for one player and draw count."""
    table = first_charged_sweep(table)
    rows = table.rows(named=True)
    places = [_place(table, row) - 1 for row in rows]
    readings = {
        "score_as_played": (pen.say("word.as_played"), pen.style.color(rows[0]["policy"])),
        "mean_score": (pen.say("word.stopping"), pen.theme.faint),
    }
    lines = [
        Line(label, places, [Estimate.of(row, measure) for row in rows], color)
        for measure, (label, color) in readings.items()
    ]
    pen.ticks("x", places, [str(row["passes"] - 1) if row["passes"] else "∞" for row in rows])
    draw_lines(pen, lines, "number", pen.say("word.recycles_allowed"))
    best = best_row(table, "score_as_played")
    score = Estimate.of(best, "score_as_played")
    ring = {"markersize": pen.font, "color": pen.theme.ink, "fillstyle": "none"}
    pen.ax.plot(_place(table, best) - 1, score.value, "o", **ring)  # type: ignore[arg-type]
    title = "title_level" if is_level_with_no_limit(best, "net_after") else "title"
    return pen.say(
        f"chart.score_by_limit.{title}", limit=limit_in_words(best, pen.say), value=score
    )


@chart("passes", "earned_after", "paid_after", "net_after")
def recycle_payoff(table: pl.DataFrame, pen: Pen) -> str:
    """The points earned after each recycle against what recycles cost from there on."""
    sweep = first_charged_sweep(table)
    rows = sweep.drop_nulls("earned_after").rows(named=True)
    places = [row["passes"] for row in rows]
    colors = {"earned_after": pen.style.color(rows[0]["policy"]), "paid_after": pen.theme.faint}
    lines = [
        Line(pen.say(f"word.{measure}"), places, [Estimate.of(row, measure) for row in rows], color)
        for measure, color in colors.items()
    ]
    pen.ticks("x", places, [str(place) for place in places])
    draw_lines(pen, lines, "number", pen.say("chart.recycle_payoff.along"))
    paying, losing = (recycles_that(pay, sweep) for pay in ("yes", "no"))
    if losing:
        return pen.say("chart.recycle_payoff.title_losing", first=losing[0])
    if paying:
        return pen.say("chart.recycle_payoff.title", last=paying[-1])
    return pen.say("chart.recycle_payoff.title_none")


def limit_in_words(row: Row, say: Language) -> str:
    if row["passes"] is None:
        return say("word.no_limit")
    return say("word.recycle_limit", recycles=row["passes"] - 1)


def _place(table: pl.DataFrame, row: Row) -> float:
    """Unlimited passes stand a little past the highest limit."""
    return float(row["passes"] or max(table["passes"].drop_nulls()) + 1.5)


def _by_passes(table: pl.DataFrame, pen: Pen, measure: str, kind: str) -> Line:
    """Draw a line for each family, and return the first."""
    lines, several = [], table["policy"].n_unique() > 1
    for family in table.partition_by("rules", "policy", maintain_order=True):
        rows, first = family.rows(named=True), family.row(0, named=True)
        label = pen.say.rules(first["rules"]) + (
            f": {pen.who(first['policy']).label}" if several else ""
        )
        color = pen.style.color(first["policy"]) if first["draw"] > 1 else pen.theme.faint
        places = [_place(table, row) for row in rows]
        lines.append(Line(label, places, [Estimate.of(row, measure) for row in rows], color))
    marks = {_place(table, row): str(row["passes"] or "∞") for row in table.iter_rows(named=True)}
    pen.ticks("x", list(marks), list(marks.values()))
    draw_lines(pen, lines, kind, pen.say("word.passes_allowed"))
    return lines[0]


def _course(pen: Pen, name: str, line: Line) -> str:
    return pen.say(
        f"chart.{name}.title", who=line.label, first=line.estimates[0], last=line.estimates[-1]
    )
