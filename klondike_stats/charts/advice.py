"""Charts of what a tip, or a rule of the cheat sheet, is worth."""

from collections import Counter
from itertools import groupby
from typing import Any

import polars as pl

from klondike_stats.analysis.contrasts import effect_of, sorted_tips, worth_of
from klondike_stats.analysis.highlights import best_row
from klondike_stats.analysis.intervals import Row
from klondike_stats.charts.marks import Bar, draw_bars
from klondike_stats.charts.pen import Pen, chart

_BARS, _LANE = 0.5, 0.94  # of a lane's width: for its bars, and with their figures
_A_BAR, _A_LINE = 0.72, 0.7  # in rows


@chart("tip", "already", "win_rate_diff", "vegas_ev_diff")
def tips(table: pl.DataFrame, pen: Pen) -> str:
    """A lane for each rule set, and in it a bar for each player."""
    lanes, players = (
        table[name].unique(maintain_order=True).to_list() for name in ("rules", "policy")
    )
    scales = {rules: _scale(table.filter(rules=rules)) for rules in lanes}
    judged, depth = sorted_tips(table), 0.0
    for index, policy in enumerate(players):
        legend: dict[str, Any] = {"color": pen.style.color(policy), "fontweight": "bold"}
        pen.write(
            f"■ {pen.who(policy).label}", (index % 2 * len(lanes) / 2, index // 2 + 0.5), **legend
        )
        depth = index // 2 + 1.2
    for lane, rules in enumerate(lanes):
        heading = pen.wrapped(pen.say.rules(rules), 18)
        pen.write(heading, (lane, depth + 0.1), va="top", color=pen.theme.faint)
    depth += 0.9 + 0.6 * pen.narrow
    for verdict, group in groupby(judged, key=lambda tip: tip[0]):
        pen.ax.axhline(depth + 0.1, color=pen.theme.faint, linewidth=0.8)
        pen.write(pen.say(f"tips.{verdict}"), (0, depth + 0.7), fontweight="bold")
        depth += 1.2
        for _, rows in group:
            name = pen.say.names.get(rows["tip"][0], rows["tip"][0])
            heading = pen.wrapped(name, 62 if pen.narrow else 84)
            pen.write(heading, (0, depth + 0.1), va="top")
            depth += 0.85 + _A_LINE * heading.count("\n")
            for row in rows.iter_rows(named=True):
                place = depth + (players.index(row["policy"]) + 0.5) * _A_BAR
                _draw_worth(pen, row, lanes.index(row["rules"]), place, scales[row["rules"]])
            depth += len(players) * _A_BAR + 0.3
            pen.readings.append(f"{name}: {pen.say(f'tips.{verdict}')}")
    pen.ax.set(xlim=(0, len(lanes)), ylim=(depth, 0), xticks=[], yticks=[])
    pen.rows = depth - 1.5
    counts = Counter(verdict for verdict, _ in judged)
    verdicts = ", ".join(pen.say.format_field(count, f"#{name}") for name, count in counts.items())
    return pen.say("chart.tips.title", tips=len(judged), verdicts=verdicts)


def _scale(rows: pl.DataFrame) -> tuple[float, float]:
    """The least value in a lane, and its span."""
    ends = [0.0, *(end for row in rows.rows(named=True) for end in worth_of(row)[0] if end)]
    return min(ends), max(ends) - min(ends) or 1.0


def _draw_worth(pen: Pen, row: Row, lane: int, place: float, scale: tuple[float, float]) -> None:
    def along(value: float) -> float:
        return lane + _BARS * (0.8 if pen.narrow else 1.2) * (value - scale[0]) / scale[1]

    worth, kind = worth_of(row)
    color = pen.style.color(row["policy"])
    pen.ax.barh(place, along(worth.value) - along(0), _A_BAR * 0.8, along(0), color=color)
    pen.ax.vlines(along(0), place - _A_BAR / 2, place + _A_BAR / 2, pen.theme.faint, linewidth=0.8)
    if worth.low is not None and worth.high is not None:
        pen.ax.hlines(place, along(worth.low), along(worth.high), pen.theme.ink, linewidth=1)
    figure = pen.say.amount(worth.value, kind, 2 if kind == "money" else 1) + "†" * row["already"]
    ink = pen.theme.ink if effect_of(row) else pen.theme.faint
    pen.write(figure, (lane + _LANE, place), ha="right", color=ink, fontsize=pen.font * 0.88)


@chart("rule", "says", "win_rate_diff", "vegas_ev_diff")
def rule_worth(table: pl.DataFrame, pen: Pen) -> str:
    """What the cheat sheet loses without each rule, under one rule set."""
    rows = table.sort("rule").rows(named=True)
    kind, color = worth_of(rows[0])[1], pen.style.color("cheatsheet")
    says = {row["rule"]: pen.say.names.get(row["says"], row["says"]) for row in rows}
    bars = [Bar(f"{row['rule']}. {says[row['rule']]}", "", worth_of(row)[0], color) for row in rows]
    draw_bars(pen, bars, kind)
    most = best_row(table, "vegas_ev_diff" if kind == "money" else "win_rate_diff")
    worth = pen.say.estimate(worth_of(most)[0], kind, interval=False)
    return pen.say("chart.rule_worth.title", number=most["rule"], value=worth)
