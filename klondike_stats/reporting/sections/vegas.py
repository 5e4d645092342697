"""What Vegas scoring is worth, in one game and in many, and what that depends on."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.answers import conditions_table, plain_games
from klondike_stats.analysis.highlights import best_row
from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.vegas import sessions_table
from klondike_stats.reporting.blocks import Block, Fold, Plot, Source


def vegas(source: Source) -> Iterator[Block]:
    if "cards" not in source.tables:
        return
    say, limited = source.say, pl.col("run").is_in(source.tables["cards"]["run"].implode())
    games, everyone = plain_games(source).filter(limited), source.tables["games"].filter(limited)
    games = games if games.height else everyone
    rules = source.identities[games["run"][0]].rules
    yield source.heading("vegas.heading")
    yield source.text(
        "vegas.prices", stake=say.dollars(rules.stake), price=say.dollars(rules.card_price)
    )
    if rules.passes is None:
        yield source.text("vegas.unlimited")
    yield Plot(charts.vegas_value, games)
    yield from conditions(source)
    yield from _bankrolls(source, games)
    figures = {"vegas_ev": "money", "house_edge": "rate", "profit_chance": "rate"}
    table = source.table(
        everyone, rules="rules", policy="player", **figures, fair_price="price", deals="count"
    )
    yield from source.folded("vegas", source.text("vegas.terms"), table)
    for part in games.partition_by("rules", maintain_order=True):
        yield Fold(say("fold.sessions", rules=say.rules(part["rules"][0])))
        yield from _sessions(source, part)
        yield Fold()


def conditions(source: Source) -> Iterator[Block]:
    if (table := conditions_table(source)).height:
        yield source.text("vegas.conditions")
        yield Plot(charts.vegas_conditions, table)


def _bankrolls(source: Source, games: pl.DataFrame) -> Iterator[Block]:
    if (table := source.tables.get("bankrolls")) is None:
        return
    if (table := table.filter(pl.col("run").is_in(games["run"].implode()))).is_empty():
        return
    run = best_row(games.filter(pl.col("run").is_in(table["run"].implode())), "vegas_ev")["run"]
    row = table.filter(run=run).row(-1, named=True)
    yield source.heading("vegas.bankroll_heading", 3)
    yield source.text(
        "vegas.needed",
        who=source.who(row["policy"]),
        rules=source.say.rules(row["rules"]),
        bankroll=Estimate.of(row, "bankroll"),
        games=row["games"],
        risk=row["risk"],
    )
    yield source.table(table, rules="rules", policy="player", games="count", bankroll="price")


def _sessions(source: Source, games: pl.DataFrame) -> Iterator[Block]:
    say, label = source.say, games["rules"][0]
    shown = pl.col("run").is_in(games["run"].implode())
    ahead, ruin = (source.tables[name].filter(shown) for name in ("ahead", "ruin"))
    best = best_row(games, "vegas_ev")["run"]
    yield Plot(charts.cards_distribution, source.tables["cards"].filter(run=best), label)
    yield source.text("vegas.sessions")
    yield Plot(charts.chance_ahead, ahead, label)
    yield Plot(charts.chance_of_ruin, ruin, label)
    yield source.text("vegas.bankroll", bankroll=say.dollars(ruin["bankroll"][0]))
    chances = {"chance": "rate", "ruin": "rate", "deals": "count"}
    yield source.table(sessions_table(ahead, ruin), policy="player", games="count", **chances)
