"""Charts that set players side by side."""

import re
from collections.abc import Iterator

import polars as pl

from klondike_stats.analysis.highlights import best_row, lead_in, side_of_zero, widest_gap
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.moves import plays_for_dollars
from klondike_stats.charts.marks import Bar, Line, draw_bars, draw_lines, log_axis
from klondike_stats.charts.pen import Pen, chart
from klondike_stats.game.rules import Rules


def by_rules(table: pl.DataFrame, column: str = "rules") -> Iterator[Row]:
    """The rows, with those of one rule set together."""
    for part in table.partition_by(column, maintain_order=True):
        yield from part.iter_rows(named=True)


def _bars(table: pl.DataFrame, pen: Pen, measure: str, kind: str, zero: str = "") -> None:
    bars = [
        Bar(
            pen.say.rules(row["rules"]),
            pen.who(row["policy"]).label,
            Estimate.of(row, measure),
            pen.style.color(row["policy"]),
            row.get(f"{measure}_upper"),
        )
        for part in table.partition_by("rules", maintain_order=True)
        for row in part.sort(measure, maintain_order=True).iter_rows(named=True)
    ]
    draw_bars(pen, bars, kind, zero=zero)


def _spread(table: pl.DataFrame, pen: Pen, name: str, measure: str) -> str:
    """The title: how the leader fares from one rule set to another, or against the last player."""
    players = _fair(table)
    top = best_row(players, measure)
    own = players.filter(policy=top["policy"])
    key = "title_rules" if own.height > 1 else "title" if players.height > 1 else "title_one"
    bottom = (own if own.height > 1 else players).sort(measure).row(0, named=True)
    return pen.say(
        f"chart.{name}.{key}",
        policy=pen.who(top["policy"]),
        value=Estimate.of(top, measure),
        rules=pen.say.rules(top["rules"]),
        other=pen.who(bottom["policy"]),
        least=Estimate.of(bottom, measure),
        other_rules=pen.say.rules(bottom["rules"]),
    )


def _fair(table: pl.DataFrame) -> pl.DataFrame:
    players = table.filter(pl.col("policy") != "solver")
    return players if players.height else table


@chart("win_rate")
def win_rates(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "win_rate", "rate")
    return _spread(table, pen, "win_rates", "win_rate")


@chart("vegas_ev")
def vegas_value(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "vegas_ev", "money", pen.say("word.break_even"))
    row = best_row(_fair(table), "vegas_ev")
    net, rules = Estimate.of(row, "vegas_ev"), pen.say.rules(row["rules"])
    key = {"yes": "title", "no": "title_loss", "unsettled": "title_open"}[side_of_zero(net)]
    return pen.say(
        f"chart.vegas_value.{key}", policy=pen.who(row["policy"]), value=net, rules=rules
    )


@chart("mean_moves")
def game_length(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "mean_moves", "number")
    return _spread(table, pen, "game_length", "mean_moves")


@chart("share_home")
def cards_home(table: pl.DataFrame, pen: Pen) -> str:
    _bars(table, pen, "share_home", "rate")
    return _spread(table, pen, "cards_home", "share_home")


@chart("win_rate_diff", "established")
def forest(table: pl.DataFrame, pen: Pen) -> str:
    """Paired differences in win rate, largest first. Those that are not established are grey."""
    several = table["rules_a"].n_unique() > 1 and (table["rules_a"] == table["rules_b"]).all()
    groups = table.partition_by("rules_b", "b", maintain_order=True)
    bars = [
        Bar(
            pen.say("chart.forest.against", b=pen.who(row["b"]).label)
            + (f" ({pen.say.rules(row['rules_a'])})" if several else ""),
            pen.who(row["a"]).label,
            Estimate.of(row, "win_rate_diff"),
            pen.style.color(row.get("policy") or row["a"])
            if row["established"]
            else pen.theme.faint,
        )
        for group in groups
        for row in group.sort("win_rate_diff", descending=True).iter_rows(named=True)
    ]
    sides = pen.say("chart.forest.worse"), pen.say("chart.forest.better")
    draw_bars(pen, bars, "points", dots=True, sides=sides)
    if (row := widest_gap(table)) is None:
        return pen.say("chart.forest.title_none")
    better, worse, lead = lead_in(row)
    names = {"better": pen.who(better), "worse": pen.who(worse)}
    finding = pen.say("chart.forest.title", value=lead, **names)
    return finding + f" ({pen.say.rules(row['rules_a'])})" * several


@chart("line", "parameter", "value", "win_rate", "vegas_ev")
def parameter_range(table: pl.DataFrame, pen: Pen) -> str:
    """Wins against one parameter, or dollars if all the rules limit the passes."""
    table = table.filter(parameter=(parameter := table["parameter"][0]))
    dollars = all(plays_for_dollars(Rules.parse(label)) for label in table["rules"])
    measure, kind = ("vegas_ev", "money") if dollars else ("win_rate", "rate")
    parts, lines = table.partition_by("line", maintain_order=True), list[Line]()
    for part in parts:
        rows = part.rows(named=True)
        family = re.sub(rf"[:,]{re.escape(parameter)}=[^, ]*", "", rows[-1]["policy"])
        label = [pen.who(family).label] * (
            len(parts) == 1 or table["rules"].n_unique() < len(parts)
        )
        label += [pen.say.rules(rows[0]["rules"])] * (table["rules"].n_unique() > 1)
        color = pen.theme.others[len(lines) % len(pen.theme.others)]
        estimates = [Estimate.of(row, measure) for row in rows]
        lines.append(
            Line(
                ", ".join(label),
                part["value"].to_list(),
                estimates,
                pen.style.colors.get(family, color),
            )
        )
    values = sorted(set(table["value"]))
    marks = values[:: len(values) // 9 + 1]
    pen.ticks("x", marks, [pen.say.estimate(value, "number") for value in marks])
    name = pen.say.names.get(parameter, parameter)
    draw_lines(pen, lines, kind, name, from_zero=False)
    worst, *_, best = parts[0].sort(measure).rows(named=True)
    most, least = Estimate.of(best, measure), Estimate.of(worst, measure)
    return pen.say(
        f"chart.parameter_range.{'title' if most.bounds[0] > least.bounds[1] else 'title_level'}",
        parameter=name,
        best=best["value"],
        worst=worst["value"],
        most=pen.say.estimate(most, kind, False),
        least=pen.say.estimate(least, kind, False),
    ) + f" ({lines[0].label})" * (len(lines) > 1)


@chart("win_rate", "your_rate")
def your_record(table: pl.DataFrame, pen: Pen) -> str:
    """A person's record among the bots, from what `record` returns."""
    bars, parts = [], table.partition_by("rules", maintain_order=True)
    for part in parts:
        rows, rules = part.rows(named=True), pen.say.rules(part["rules"][0])
        you = pen.say("chart.your_record.you", wins=rows[0]["your_wins"], games=rows[0]["games"])
        group = [Bar(rules, you, Estimate.of(rows[0], "your_rate"), pen.theme.palette[4])]
        group += [
            Bar(rules, pen.who(row["policy"]).label, Estimate.of(row, "win_rate"), pen.theme.grid)
            for row in rows
        ]
        bars += sorted(group, key=lambda bar: bar.estimate.value)
    draw_bars(pen, bars, "rate")
    rows = max(parts, key=lambda part: part["games"][0]).rows(named=True)
    level, above = ([row for row in rows if row["standing"] == s] for s in ("level", "above"))
    nearest = sorted(level, key=lambda row: abs(row["win_rate"] - row["your_rate"]))
    row = [*nearest, *above[::-1], *rows][0]
    values = {"policy": pen.who(row["policy"]), "rules": pen.say.rules(row["rules"])}
    return pen.say(
        f"chart.your_record.{row['standing']}", value=Estimate.of(row, "your_rate"), **values
    )


@chart("house_rule", "win_rate_diff")
def house_rules(table: pl.DataFrame, pen: Pen) -> str:
    """The change in win rate that each house rule makes to each player."""

    def bar(row: Row) -> Bar:
        rule = f"{pen.say.rules(row['rules'])}, {pen.say('word.' + row['house_rule'])}"
        who = pen.who(row["policy"]).label
        change, color = Estimate.of(row, "win_rate_diff"), pen.style.color(row["policy"])
        return Bar(rule, who, change, color, row.get("win_rate_diff_upper"))

    grouped = table.with_columns(group=pl.col("house_rule") + pl.col("rules"))
    draw_bars(pen, [*map(bar, by_rules(grouped, "group"))], "points")
    row = best_row(table.with_columns(size=pl.col("win_rate_diff").abs()), "size")
    most, who = bar(row), pen.who(row["policy"])
    return pen.say("chart.house_rules.title", rules=most.group, policy=who, value=most.estimate)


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
    line = Line(pen.who("search").label, budgets, gains, pen.style.color("search"))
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
    return pen.say("chart.openings.title", policy=pen.who(rows[0]["policy"]), **rates, **counts)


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
    # Of rule sets that cannot be told from the first, the last is named: they go strictest first.
    top, least = best_row(table, "share"), table.sort("share").row(0, named=True)
    most = [row for row in rows if row["share_ci"][1] >= top["share"]][-1]
    return pen.say(
        "chart.winnable_share.title" + "_rules" * (least["rules"] != most["rules"]),
        rules=pen.say.rules(most["rules"], True),
        value=Estimate.of(most, "share"),
        other_rules=pen.say.rules(least["rules"], True),
        least=Estimate.of(least, "share"),
    )
