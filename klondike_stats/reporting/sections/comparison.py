"""Players against each other on the same deals."""

from collections.abc import Iterator

from klondike_stats import charts
from klondike_stats.analysis.highlights import best_first
from klondike_stats.reporting.blocks import Block, Paragraph, Plot, Source
from klondike_stats.texts.sentences import conclusion

_IN_VIEW = 6  # pairs


def comparison(source: Source) -> Iterator[Block]:
    if (pairs := source.tables.get("pairs")) is None:
        return
    board = best_first(source.tables["games"])
    yield source.heading("comparison.heading")
    yield source.table(
        board,
        rules="rules",
        policy="player",
        win_rate="rate",
        vegas_ev="money",
        mean_score="number",
        deals="count",
    )
    yield source.heading("comparison.pairs", 3)
    yield Plot(charts.forest, pairs)
    table = source.table(
        pairs,
        rules_a="rules",
        a="player",
        b="player",
        win_rate_diff="points",
        vegas_ev_diff="money",
        score_diff="number",
        only_a="count",
        only_b="count",
        p_adjusted="p",
        deals="count",
    )
    several = pairs["rules_a"].n_unique() > 1 and (pairs["rules_a"] == pairs["rules_b"]).all()
    sentences = []
    for row in pairs.iter_rows(named=True):
        under = f"{source.say.rules(row['rules_a'])}: " if several else ""
        sentences.append(Paragraph(under + conclusion(row, source.say, plain_names=True)))
    yield from sentences if len(sentences) <= _IN_VIEW else source.folded("pairs", *sentences)
    yield from source.folded("figures", source.text("comparison.method"), table)
