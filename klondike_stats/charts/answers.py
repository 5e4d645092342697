"""The charts that answer an article's first questions."""

import polars as pl

from klondike_stats.analysis.answers import rungs_of
from klondike_stats.analysis.highlights import side_of_zero
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.charts.marks import Bar, draw_bars
from klondike_stats.charts.pen import Pen, chart
from klondike_stats.game.rules import Rules


@chart("win_rate", "source")
def odds_of_winning(table: pl.DataFrame, pen: Pen) -> str:
    """From people through the players to every card known."""

    def bar(row: Row) -> Bar:
        people = bool(row["source"]) and row["policy"] == "people"
        label = pen.say("word.people") if people else pen.who(row["policy"]).label
        color = pen.theme.faint if people else pen.style.color(row["policy"])
        rate, upper = Estimate.of(row, "win_rate"), row.get("win_rate_upper")
        cited = bool(row["source"])
        return Bar(pen.say.rules(row["rules"]), label + "*" * cited, rate, color, upper, cited)

    draw_bars(pen, [*map(bar, table.iter_rows(named=True))], "rate")
    rungs = rungs_of(table, rules := table["rules"][-1])
    return pen.say(
        "chart.odds_of_winning.title",
        rules=pen.say.rules(rules),
        people=rungs["people"]["win_rate"],
        policy=pen.who(rungs["best"]["policy"]),
        value=Estimate.of(rungs["best"], "win_rate"),
        ceiling=Estimate.of(rungs["ceiling"], "win_rate"),
    )


@chart("memory", "vegas_ev")
def vegas_conditions(table: pl.DataFrame, pen: Pen) -> str:
    """`expert`'s net in three-pass Vegas, with each of its advantages taken away."""

    def bar(row: Row) -> Bar:
        rules, net = Rules.parse(row["rules"]), Estimate.of(row, "vegas_ev")
        lacks = {"take_backs": not rules.take_backs, "sight": rules.sight == "top"}
        lacks["memory"] = not row["memory"]
        words = [pen.say(f"condition.{name}") for name, lacking in lacks.items() if lacking]
        label = pen.say("condition.all") if all(lacks.values()) else "; ".join(words)
        color = pen.style.color("expert") if side_of_zero(net) == "yes" else pen.theme.faint
        return Bar("", label or pen.say("condition.none"), net, color)

    bars = [*map(bar, table.sort("vegas_ev", descending=True).iter_rows(named=True))]
    draw_bars(pen, bars, "money", zero=pen.say("word.break_even"))
    best, worst = bars[0].estimate, bars[-1].estimate
    flips = (side_of_zero(best), side_of_zero(worst)) == ("yes", "no")
    key = "chart.vegas_conditions.title" + "_flips" * flips
    return pen.say(key, policy=pen.who("expert"), best=best, worst=worst)
