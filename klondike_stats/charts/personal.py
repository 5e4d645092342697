"""The charts of a person's own play: one reviewed game, and a record among the bots."""

from dataclasses import replace

import polars as pl
from matplotlib.ticker import MaxNLocator

from klondike_stats.advice.review import mistakes
from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.marks import Line, draw_lines
from klondike_stats.charts.plot import draw
from klondike_stats.charts.spec import ChartSpec
from klondike_stats.questions.answer import Answer, table_of
from klondike_stats.stats.intervals import Estimate, Row
from klondike_stats.texts.labels import name_of
from klondike_stats.texts.sentences import way_in_words

_MOST_WAYS = 2  # of playing, that a record shows as bars
_ROOM = 0.1  # of the width, that a move's number needs


def draw_record(spec: ChartSpec, answer: Answer, canvas: Canvas) -> str:
    """Draw a person's record among the bots: as bars, or for many ways of playing as a grid."""
    say, rows, own = canvas.say, answer.rows, {}
    is_grid = len({(row["rules"], way_in_words(row, say)) for row in rows}) > _MOST_WAYS
    for row in rows:
        rules, way = say.rules(row["rules"]), way_in_words(row, say)
        you = say("chart.your_record.you", wins=row["your_wins"], games=row["games"])
        yours = Estimate.of(row, "your_rate")
        row["record"] = f"{rules}. {you} = {say.estimate(yours, 'rate')}"
        row["way"] = way if is_grid else f"{rules}: {way}"
        figure = yours.named("win_rate") | {"win_rate_upper": yours.value}
        own[row["way"]] = row | figure | {"policy": you, "is_you": True}
    if is_grid:
        spec = replace(spec, mark="heat", by=["record", "way", "policy"])
    else:
        spec = replace(spec, mark="bars", by=["way", "policy"], order="rising", stands_out="is_you")
        rows += own.values()
        colors = {str(row["policy"]): canvas.theme.accent for row in own.values()}
        canvas.style = replace(canvas.style, colors=colors)
    table = table_of(rows).drop("retries")
    return draw(replace(spec, measure="win_rate"), replace(answer, table=table, axes=()), canvas)


def draw_review(spec: ChartSpec, answer: Answer, canvas: Canvas) -> str:
    """Draw the odds after each move of a reviewed game, with its mistakes and its lost stretch."""
    table, rows, goal = answer.table, answer.rows, answer.goal
    measure = "odds" if goal.name == "wins" else goal.measure
    odds = [Estimate.of(row, measure) for row in rows]
    line = Line("", table["number"].to_list(), odds, canvas.style.color(rows[0]["policy"]))
    draw_lines(canvas, [line], goal.kind, canvas.say("chart.review_odds.along"))
    canvas.ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    canvas.ax.set_xlim(0.5, len(rows) + 0.5)
    low, high = canvas.ax.get_ylim()
    high = max([high, *(row[measure] + row["odds_lost"] for row in mistakes(rows))])
    canvas.value_axis("y", low, high + 0.1 * (high - low), goal.kind)
    _shade_verdicts(canvas, table)
    _mark_mistakes(canvas, rows, measure)
    canvas.note("chart.review_odds.player", policy=name_of(rows[0]["policy"], canvas.say))
    if mistakes(rows):
        canvas.note("chart.review_odds.marks")
    return canvas.say(f"chart.review_odds.title_{goal.name}")


def _shade_verdicts(canvas: Canvas, table: pl.DataFrame) -> None:
    """Shade the lost and undecided moves. A legend names them, since a stretch may be narrow."""
    bands = []
    for verdict, hatch in (("undecided", "////"), ("unwinnable", None)):
        if numbers := table.filter(verdict=verdict)["number"].to_list():
            bands.append(band := canvas.ax.axvspan(numbers[0] - 0.5, numbers[-1] + 0.5, zorder=0))
            band.set(facecolor=canvas.theme.grid, edgecolor=canvas.theme.paper, hatch=hatch)
            band.set_label(canvas.say(f"word.{verdict}"))
    if bands:
        canvas.ax.legend(
            handles=bands,
            prop=canvas.typeface(),
            labelcolor=canvas.theme.faint,
            loc="upper right",
            bbox_to_anchor=(1, -0.14),
            ncols=1 if canvas.size.width < 5 else 2,
            frameon=False,
            borderpad=0,
        )


def _mark_mistakes(canvas: Canvas, rows: list[Row], measure: str) -> None:
    """Mark each mistake, and number the costliest above all the data as far as there is room."""
    alarm, top, numbered = canvas.theme.loss, canvas.ax.get_ylim()[1], list[int]()
    for row in mistakes(rows):
        at, value = row["number"], row[measure]
        canvas.ax.plot([at, at], [value, value + row["odds_lost"]], color=alarm, clip_on=False)
        canvas.ax.plot(at, value, "o", color=alarm, markersize=canvas.font * 0.6, clip_on=False)
        if all(abs(at - other) >= _ROOM * len(rows) for other in numbered):
            numbered.append(at)
            canvas.ax.plot([at, at], [value, top], ":", color=alarm, linewidth=0.8)
            canvas.write(str(at), (at, top), (0, 2), color=alarm, ha="center", va="bottom")
