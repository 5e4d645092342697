"""Players against each other on the same deals."""

from collections.abc import Iterator

from klondike_stats import charts
from klondike_stats.analysis.highlights import best_first
from klondike_stats.reporting.blocks import Block, Paragraph, Plot, Source
from klondike_stats.texts.sentences import conclusion


def comparison(source: Source) -> Iterator[Block]:
    if (pairs := source.tables.get("pairs")) is None:
        return
    board = best_first(source.tables["games"])
    yield source.heading("comparison.heading")
    yield source.table(
        board,
        rules="rules",
        policy="text",
        win_rate="rate",
        vegas_ev="money",
        mean_score="number",
        deals="count",
    )
    yield source.heading("comparison.pairs", 3)
    yield source.text("comparison.method")
    yield Plot(charts.forest, pairs)
    yield source.table(
        pairs,
        rules_a="rules",
        a="text",
        b="text",
        win_rate_diff="points",
        vegas_ev_diff="money",
        score_diff="number",
        only_a="count",
        only_b="count",
        p_adjusted="p",
        deals="count",
    )
    several = pairs["rules_a"].n_unique() > 1 and (pairs["rules_a"] == pairs["rules_b"]).all()
    for row in pairs.iter_rows(named=True):
        under = f"{source.say.rules(row['rules_a'])}: " if several else ""
        yield Paragraph(under + conclusion(row, source.say))
