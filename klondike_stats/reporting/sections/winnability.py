"""What a player who knows every card could do."""

import math
from collections.abc import Iterator

from klondike_stats import charts
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.published import WINNABLE, beside_published
from klondike_stats.game.rules import Rules
from klondike_stats.reporting.blocks import Block, Plot, Source


def winnability(source: Source) -> Iterator[Block]:
    if (solved := source.tables.get("solved")) is None:
        return
    yield source.heading("winnability.heading")
    yield source.text("winnability.brackets")
    freedoms = [_freedom(source.identities[run].rules) for run in solved["run"]]
    solved = solved[sorted(range(solved.height), key=freedoms.__getitem__)]
    if (for_wins := solved.filter(goal="win")).height:
        # Bars from samples of different sizes would show luck as a difference between the rules.
        largest_first = for_wins.sort("deals", descending=True, maintain_order=True)
        for index, part in enumerate(largest_first.partition_by("deals", maintain_order=True)):
            yield Plot(charts.winnable_share, part, str(part["deals"][0]) * bool(index))
        table = source.table(
            for_wins,
            rules=lambda row: source.say.rules(row["rules"], with_passes=True),
            share="rate_bracket",
            winnable="count",
            unwinnable="count",
            undecided="count",
            deals="count",
        )
        yield from source.folded("figures", table)
    runs = ((row, source.identity(row).rules) for row in for_wins.iter_rows(named=True))
    if rows := [beside_published(row, rules) for row, rules in runs if rules in WINNABLE]:
        yield source.heading("winnability.published", 3)
        yield source.table(
            rows,
            rules="rules",
            source="text",
            agree=lambda row: source.say("word.yes" if row["agree"] else "word.no"),
            share="rate_bracket",
            published=lambda row: _as_published(row, source),
        )
        yield source.sources("blake_gent")
    if (effects := source.tables.get("take_backs")) is not None:
        yield source.heading("winnability.take_backs", 3)
        yield source.text("winnability.take_backs_text")
        yield source.table(
            effects,
            rules="rules",
            share="rate_bracket",
            only_freer="count",
            undecided="count",
            deals="count",
        )
    if (for_cards := solved.filter(goal="cards")).height:
        yield source.heading("winnability.ceiling", 3)
        yield source.text("winnability.ceiling_text")
        yield source.table(
            for_cards, rules="rules", ceiling="money_bracket", cut_off="count", deals="count"
        )


def _as_published(row: Row, source: Source) -> str:
    """A figure that came without an interval keeps all its digits."""
    figure = Estimate.of(row, "published")
    return source.say.estimate(figure.value if figure.low is None else figure, "rate")


def _freedom(rules: Rules) -> tuple[int, float, bool]:
    """Orders the rule sets of each draw count from the strictest to the freest."""
    return rules.draw, rules.passes or math.inf, rules.take_backs
