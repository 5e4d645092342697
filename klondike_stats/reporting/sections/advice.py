"""Tips tested, the cheat sheet, and ranges of a parameter."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.contrasts import NEGLIGIBLE, sorted_tips, worth_of
from klondike_stats.analysis.highlights import best_row
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.results import CHEATSHEET, CLASSIC
from klondike_stats.game.rules import Rules
from klondike_stats.reporting.blocks import Block, Entry, Heading, Listing, Plot, Source

_DIFFERENCES = {"win_rate_diff": "points", "vegas_ev_diff": "money", "deals": "count"}


def tips(source: Source) -> Iterator[Block]:
    if (table := source.tables.get("tips")) is None:
        return
    say = source.say

    def name(row: Row) -> str:
        return say.names.get(row["tip"], row["tip"])

    for key, rows in (("best", table), ("worst", table.with_columns(-pl.col("win_rate_diff")))):
        chosen = best_row(rows, "win_rate_diff")
        (row,) = table.filter(tip=chosen["tip"], run=chosen["run"]).rows(named=True)
        low, high = (change := Estimate.of(row, "win_rate_diff")).bounds
        if low > 0 if key == "best" else high < 0:
            values = {"who": source.who(row["policy"]), "rules": say.rules(row["rules"])}
            yield source.text(f"tips.{key}", tip=name(row), change=change, **values)
    yield Plot(charts.tips, table)
    yield source.heading("tips.heading")
    yield source.text("tips.method", rate=NEGLIGIBLE["points"], dollars=NEGLIGIBLE["money"])
    if table["already"].any():
        yield source.text("tips.already")
    ordered = pl.concat(rows for _, rows in sorted_tips(table))
    naming = {"rules": "rules", "policy": "player"}
    tested = lambda row: say("tips.broken" if row["already"] else "tips.followed")  # noqa: E731
    yield from source.folded(
        "figures", source.table(ordered, tip=name, **naming, tested=tested, **_DIFFERENCES)
    )


def cheatsheet(source: Source) -> Iterator[Block]:
    if (table := source.tables.get("sheet")) is None:
        return
    say, games = source.say, source.tables["games"]
    yield source.text("cheatsheet.about")
    for part in table.partition_by("rules", maintain_order=True):
        rules, rows = Rules.parse(part["rules"][0]), part.sort("rule").rows(named=True)
        yield Heading(say.rules(rules))
        measure, kind = ("vegas_ev", "money") if rules.passes else ("win_rate", "rate")
        ours, theirs = (source.of("games", rules, player) for player in (CHEATSHEET, CLASSIC))
        if ours.height and theirs.height:
            figures = [Estimate.of(each.row(0, named=True), measure) for each in (ours, theirs)]
            yield source.text(
                f"cheatsheet.{kind}",
                ours=figures[0],
                theirs=figures[1],
                who=source.who("classic"),
                deals=ours["deals"][0],
            )
        entries = [
            say(
                "cheatsheet.worth",
                says=say.names.get(row["says"], row["says"]),
                worth=say.estimate(*worth_of(row), interval=False),
            )
            for row in rows
        ]
        yield Listing([Entry("", text) for text in entries], numbered=True)
        figures_table = source.table(rows, rule="text", **_DIFFERENCES)
        yield from source.folded("worth", Plot(charts.rule_worth, part, rules.label), figures_table)
    results = {"win_rate": "rate", "vegas_ev": "money", "deals": "count"}
    yield from source.folded(
        "figures", source.table(games, rules="rules", policy="player", **results)
    )


def parameters(source: Source) -> Iterator[Block]:
    if (table := source.tables.get("parameters")) is None:
        return
    yield source.heading("parameters.heading")
    limited = [Rules.parse(label).passes is not None for label in table["rules"]]
    table = table.with_columns(limited=pl.Series(limited))
    for part in table.partition_by("parameter", "limited", maintain_order=True):
        variant = part["parameter"][0].lower() + " vegas" * part["limited"][0]
        yield Plot(charts.parameter_range, part, variant)
    results = {"win_rate": "rate", "vegas_ev": "money", "deals": "count"}
    yield from source.folded(
        "figures", source.table(table, rules="rules", policy="player", **results)
    )
