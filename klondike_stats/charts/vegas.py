"""Charts of Vegas play under one rule set."""

import polars as pl

from klondike_stats.analysis.highlights import best_row
from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.vegas import break_even_cards, share_in_profit
from klondike_stats.charts.marks import Line, draw_lines, log_axis
from klondike_stats.charts.pen import Pen, chart
from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules


@chart("cards", "net", "games", "share")
def cards_distribution(table: pl.DataFrame, pen: Pen) -> str:
    """How many cards one player gets home, with the break-even line."""
    if table["run"].n_unique() > 1:
        raise InputError("cards_distribution draws one run. Filter the table by rules and policy.")
    rows = table.rows(named=True)
    rules, color = Rules.parse(rows[0]["rules"]), pen.style.color(rows[0]["policy"])
    shares = [Estimate.of(row, "share") for row in rows]
    colors = [color if row["net"] > 0 else pen.theme.faint for row in rows]
    pen.ax.bar(table["cards"], table["share"], 0.82, color=colors)
    lows, highs = zip(*(share.bounds for share in shares), strict=True)
    pen.ax.vlines(table["cards"], lows, highs, color=pen.theme.ink, linewidth=0.7)
    pen.value_axis("y", 0, max(highs) * 1.15, "rate")
    marks = range(0, rules.cards_to_win + 1, rules.cards_to_win // 4)
    pen.ticks("x", marks, [str(cards) for cards in marks])
    pen.ax.set_xlabel(
        pen.say("chart.cards_distribution.along"), **pen.lettering(color=pen.theme.faint)
    )
    if (fair := break_even_cards(rules)) is not None:
        pen.ax.axvline(fair, color=pen.theme.ink, linewidth=1, linestyle="--")
        note = pen.say("chart.cards_distribution.line", cards=round(fair, 2))
        pen.write(note, (fair, max(highs) * 1.09), (5, 0))
    usual = best_row(table, "games")
    pen.readings.append(pen.say("chart.cards_distribution.reading", cards=usual["cards"]))
    share = share_in_profit(table)
    return pen.say("chart.cards_distribution.title", policy=pen.who(rows[0]["policy"]), value=share)


@chart("games", "chance")
def chance_ahead(table: pl.DataFrame, pen: Pen) -> str:
    best = max(_chances(table, pen), key=lambda line: line.estimates[-1].value)
    values = {"policy": best.label, "games": best.places[-1], "value": best.estimates[-1]}
    return pen.say("chart.chance_ahead.title", **values)


@chart("bankroll", "games", "chance")
def chance_of_ruin(table: pl.DataFrame, pen: Pen) -> str:
    best = min(_chances(table, pen), key=lambda line: line.estimates[-1].value)
    values = {"policy": best.label, "games": best.places[-1], "value": best.estimates[-1]}
    return pen.say(
        "chart.chance_of_ruin.title", bankroll=pen.say.dollars(table["bankroll"][0]), **values
    )


def _chances(table: pl.DataFrame, pen: Pen) -> list[Line]:
    several = table["rules"].n_unique() > 1
    lines = [
        Line(
            pen.who(run["policy"][0]).label
            + (f", {pen.say.rules(run['rules'][0])}" if several else ""),
            run["games"].to_list(),
            [Estimate.of(row, "chance") for row in run.iter_rows(named=True)],
            pen.style.color(run["policy"][0]),
        )
        for run in table.partition_by("run", maintain_order=True)
    ]
    log_axis(pen, [games for games in (1, 10, 100, 1000) if games >= lines[0].places[0]])
    draw_lines(pen, lines, "rate", pen.say("word.games_played"))
    return lines
