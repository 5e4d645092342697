"""The skill ladder, the best published players, and whether Vegas can be beaten."""

from collections.abc import Iterator

from klondike_stats import charts
from klondike_stats.analysis.intervals import Row
from klondike_stats.analysis.ladder import bot_rows, profit_row, record_row, with_ceiling
from klondike_stats.analysis.published import RECORDS
from klondike_stats.analysis.results import EXPERT, SEARCH
from klondike_stats.reporting.blocks import Block, Plot, Source
from klondike_stats.reporting.sections.vegas import conditions


def ladder(source: Source) -> Iterator[Block]:
    if not (bots := bot_rows(source)):
        return
    yield source.heading("ladder.heading")
    yield source.text("ladder.knowledge")
    on_presets = [row for row in bots if not source.identity(row).rules.overrides] or bots
    rungs = with_ceiling(source, on_presets, "win", "share", "win_rate")
    yield Plot(charts.win_rates, rungs, "ladder")
    rates = {"win_rate": "rate_bracket", "deals": "count"}
    yield from source.folded(
        "figures", source.table(rungs, rules="rules", policy="player", **rates)
    )
    strong = [row for row in bots if source.identity(row).player in (EXPERT, SEARCH)]
    if limited := [row for row in bots if source.identity(row).rules.passes]:
        yield source.heading("ladder.vegas", 3)
        usual = [row for row in limited if row in on_presets] or limited
        rungs = with_ceiling(source, usual, "cards", "ceiling", "vegas_ev")
        yield Plot(charts.vegas_value, rungs, "ladder")
        yield from conditions(source)
        nets = {"vegas_ev": "money_bracket", "deals": "count"}
        yield from source.folded(
            "figures", source.table(rungs, rules="rules", policy="player", **nets)
        )
        yield source.text("ladder.paired_text")
        profits = [profit_row(source, row) for row in limited if row in strong]
        yield source.table(
            profits,
            rules="rules",
            policy="player",
            profit=source.word("profit"),
            vegas_ev="money",
            vegas_ev_via_b="money",
            deals="count",
        )
    if records := [_record(source, row) for row in strong if source.identity(row).rules in RECORDS]:
        yield source.heading("ladder.records", 3)
        yield source.text("ladder.records_text")
        yield source.table(
            records,
            rules="rules",
            policy="player",
            ours="text",
            source="text",
            published="text",
            lead="text",
            record=source.word("record"),
            deals="count",
        )
        yield source.sources("lonelybot", "turnbull")
    yield from _budgets(source)


def _record(source: Source, bot: Row) -> Row:
    row = record_row(source, bot)
    value, lead = ("money", "money") if row["in_dollars"] else ("rate", "points")
    kinds = {"ours": value, "published": value, "lead": lead}
    return row | {name: source.say.estimate(row[name], kind) for name, kind in kinds.items()}


def _budgets(source: Source) -> Iterator[Block]:
    if (budgets := source.tables.get("budgets")) is None:
        return
    yield source.heading("ladder.budget", 3)
    for curve in budgets.partition_by("rules_a", maintain_order=True):
        yield Plot(charts.search_budget, curve, curve["rules_a"][0])
    gains = {"win_rate_diff": "points", "vegas_ev_diff": "money"}
    table = source.table(budgets, rules_a="rules", budget="count", **gains, deals="count")
    yield from source.folded("figures", table)
