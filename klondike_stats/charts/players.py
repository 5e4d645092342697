"""Charts that set players side by side."""

from collections.abc import Iterator

import polars as pl

from klondike_stats.analysis.highlights import best_row, lead_in, widest_gap
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.charts.marks import Bar, Line, draw_bars, draw_lines, log_axis
from klondike_stats.charts.pen import Pen, chart


def by_rules(table: pl.DataFrame, column: str = "rules") -> Iterator[Row]:
    """The rows, with those of one rule set together."""
    for part in table.partition_by(column, maintain_order=True):
        yield from part.iter_rows(named=True)


def _bars(table: pl.DataFrame, pen: Pen, measure: str, kind: str, zero: str = "") -> None:
    bars = [
        Bar(
            pen.say.rules(row["rules"]),
            pen.say("word.solver") if row["policy"] == "solver" else row["policy"],
            Estimate.of(row, measure),
            pen.style.color(row["policy"]),
            row.get(f"{measure}_upper"),
        )
        for row in by_rules(table)
    ]
    draw_bars(pen, bars, kind, zero=zero)


def _most(table: pl.DataFrame, pen: Pen, name: str, measure: str) -> str:
    """The title: the bot and rules with the highest value."""
    row = best_row(table.filter(pl.col("policy") != "solver"), measure)
    values = {"policy": row["policy"], "rules": pen.say.rules(row["rules"])}
    return pen.say(f"chart.{name}.title", value=Estimate.of(row, measure), **values)


@chart("win_rate")
def win_rates(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "win_rate", "rate")
    return _most(table, pen, "win_rates", "win_rate")


@chart("vegas_ev")
def vegas_value(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "vegas_ev", "money", pen.say("word.break_even"))
    return _most(table, pen, "vegas_value", "vegas_ev")


@chart("mean_moves")
def game_length(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "mean_moves", "number")
    return _most(table, pen, "game_length", "mean_moves")


@chart("share_home")
def cards_home(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "share_home", "rate")
    return _most(table, pen, "cards_home", "share_home")


@chart("win_rate_diff", "established")
def forest(table: pl.DataFrame, pen: Pen) -> str:
    """Paired differences in win rate. Those that are not established are grey."""
    several = table["rules_a"].n_unique() > 1 and (table["rules_a"] == table["rules_b"]).all()
    bars = [
        Bar(
            pen.say("chart.forest.against", b=row["b"])
            + (f" ({pen.say.rules(row['rules_a'])})" if several else ""),
            row["a"],
            Estimate.of(row, "win_rate_diff"),
            pen.style.color(row.get("policy") or row["a"])
            if row["established"]
            else pen.theme.faint,
        )
        for row in by_rules(table.with_columns(group=pl.col("rules_b") + pl.col("b")), "group")
    ]
    draw_bars(pen, bars, "points", dots=True, zero=pen.say("word.no_difference"))
    if (row := widest_gap(table)) is None:
        return pen.say("chart.forest.title_none")
    better, worse, lead = lead_in(row)
    finding = pen.say("chart.forest.title", better=better, worse=worse, value=lead)
    return finding + f" ({pen.say.rules(row['rules_a'])})" * several


@chart("house_rule", "win_rate_diff")
def house_rules(table: pl.DataFrame, pen: Pen) -> str:
    """The change in win rate that each house rule makes to each player."""

    def bar(row: Row) -> Bar:
        rule = f"{pen.say.rules(row['rules'])}, {pen.say('word.' + row['house_rule'])}"
        who = pen.say("word.solver") if row["policy"] == "solver" else row["policy"]
        change, color = Estimate.of(row, "win_rate_diff"), pen.style.color(row["policy"])
        return Bar(rule, who, change, color, row.get("win_rate_diff_upper"))

    grouped = table.with_columns(group=pl.col("house_rule") + pl.col("rules"))
    draw_bars(pen, [*map(bar, by_rules(grouped, "group"))], "points")
    most = bar(best_row(table.with_columns(size=pl.col("win_rate_diff").abs()), "size"))
    return pen.say(
        "chart.house_rules.title", rules=most.group, policy=most.label, value=most.estimate
    )


@chart("budget", "win_rate_diff", "vegas_ev_diff")
def search_budget(table: pl.DataFrame, pen: Pen) -> str:
    """`search`'s gain over `expert` against its budget, under one rule set."""
    last = table.sort("budget").row(-1, named=True)
    measure, kind = (
        ("vegas_ev_diff", "money") if last["for_dollars"] else ("win_rate_diff", "points")
    )
    rows = table.sort("budget").rows(named=True)
    budgets = [row["budget"] for row in rows]
    gains = [Estimate.of(row, measure) for row in rows]
    line = Line("search", budgets, gains, pen.style.color("search"))
    log_axis(pen, budgets)
    draw_lines(pen, [line], kind, pen.say("chart.search_budget.along"))
    gain = pen.say.estimate(gains[-1], kind, interval=False)
    return pen.say("chart.search_budget.title", budget=last["budget"], value=gain)


@chart("trait", "value", "or_more", "games", "win_rate")
def openings(table: pl.DataFrame, pen: Pen) -> str:
    """The win rate for each value of the opening's traits, for one player and rule set."""
    rows = list(by_rules(table, "trait"))
    bars = [
        Bar(
            pen.say(f"word.{row['trait']}"),
            str(row["value"]) + "+" * row["or_more"],
            Estimate.of(row, "win_rate"),
            pen.style.color(row["policy"]),
        )
        for row in rows
    ]
    draw_bars(pen, bars, "rate")
    aces = [row for row in rows if row["trait"] == "buried_aces"]
    rates = {"first": Estimate.of(aces[0], "win_rate"), "last": Estimate.of(aces[-1], "win_rate")}
    counts = {"fewest": aces[0]["value"], "most": aces[-1]["value"]}
    return pen.say("chart.openings.title", policy=rows[0]["policy"], **rates, **counts)


@chart("undecided", "share")
def winnable_share(table: pl.DataFrame, pen: Pen) -> str:
    """Winnable deals under each rule set, with the undecided ones as a band."""
    rows, color = table.rows(named=True), pen.style.color("solver")
    bars = [
        Bar(
            "",
            pen.say.rules(row["rules"], True),
            Estimate.of(row, "share"),
            color,
            row["share_upper"],
        )
        for row in rows
    ]
    draw_bars(pen, bars, "rate")
    most = best_row(table, "share")
    rules, share = pen.say.rules(most["rules"], True), Estimate.of(most, "share")
    return pen.say("chart.winnable_share.title", rules=rules, value=share)
