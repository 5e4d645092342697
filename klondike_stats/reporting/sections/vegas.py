"""What Vegas scoring is worth, in one game and in many."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.vegas import sessions_table
from klondike_stats.reporting.blocks import Block, Heading, Plot, Source


def vegas(source: Source) -> Iterator[Block]:
    if "cards" not in source.tables:
        return
    games = source.tables["games"].filter(
        pl.col("run").is_in(source.tables["cards"]["run"].implode())
    )
    yield source.heading("vegas.heading")
    yield source.text("vegas.terms")
    if source.identities[games["run"][0]].rules.passes is None:
        yield source.text("vegas.unlimited")
    yield Plot(charts.vegas_value, games)
    yield source.table(
        games,
        rules="rules",
        policy="text",
        vegas_ev="money",
        house_edge="rate",
        profit_chance="rate",
        fair_price="price",
        deals="count",
    )
    yield source.text("vegas.sessions")
    for part in games.partition_by("rules", maintain_order=True):
        yield from _sessions(source, part)


def _sessions(source: Source, games: pl.DataFrame) -> Iterator[Block]:
    say, rules = source.say, source.identities[games["run"][0]].rules
    ahead, ruin = (source.tables[name].filter(rules=rules.label) for name in ("ahead", "ruin"))
    best = games.sort("vegas_ev", maintain_order=True)["run"][-1]
    yield Heading(say.rules(rules), 3)
    yield source.text(
        "vegas.prices", stake=say.dollars(rules.stake), price=say.dollars(rules.card_price)
    )
    yield Plot(charts.cards_distribution, source.tables["cards"].filter(run=best), rules.label)
    yield Plot(charts.chance_ahead, ahead, rules.label)
    yield Plot(charts.chance_of_ruin, ruin, rules.label)
    both = sessions_table(ahead, ruin)
    yield source.text("vegas.bankroll", bankroll=say.dollars(ruin["bankroll"][0]))
    yield source.table(
        both, policy="text", games="count", chance="rate", ruin="rate", deals="count"
    )
