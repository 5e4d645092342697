"""Who wins how often, and how the variants compare with the one-deck game."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.answers import odds_table, plain_games
from klondike_stats.analysis.summary import is_plain_vegas
from klondike_stats.reporting.blocks import Block, Plot, Source


def win_rates(source: Source) -> Iterator[Block]:
    if (games := source.tables.get("games")) is None:
        return
    outcomes = source.tables["outcomes"]
    in_vegas = pl.Series(
        [is_plain_vegas(source.identity(row).rules) for row in outcomes.rows(named=True)]
    )
    outcomes = outcomes.with_columns(pl.when(~in_vegas).then(pl.col("mean_score", "best_score")))
    rates = source.table(
        games,
        rules="rules",
        policy="player",
        win_rate="rate",
        wins="count",
        deals="count",
        capped="count",
    )
    plot = Plot(charts.win_rates, plain_games(source))
    if "answers" in source.sections and odds_table(source).height:
        yield from source.folded("win_rates", plot, rates)
    else:
        yield from (source.heading("win_rates.heading"), plot, *source.folded("figures", rates))
    counters = source.table(
        outcomes,
        rules="rules",
        policy="player",
        result=lambda row: source.say("word.won" if row["won"] else "word.lost"),
        games="count",
        mean_moves="number",
        mean_score="number",
        best_score="count",
        fewest_moves="count",
    )
    yield from source.folded("outcomes", source.text("win_rates.counters"), counters)


def variants(source: Source) -> Iterator[Block]:
    if (games := source.tables.get("games")) is None:
        return
    yield source.heading("variants.heading")
    yield source.text("variants.layouts")
    yield Plot(charts.win_rates, games, "variants")
    yield source.text("variants.bots")
    figures = {"win_rate": "rate", "mean_moves": "number", "share_home": "rate"}
    yield from source.folded(
        "variants",
        Plot(charts.game_length, games, "variants"),
        Plot(charts.cards_home, games, "variants"),
        source.table(
            games, rules="rules", policy="player", **figures, deals="count", capped="count"
        ),
    )
