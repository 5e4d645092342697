"""Draw-3 recycling: what it costs, what it buys, and when it stops paying."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.highlights import best_row, first_charged_sweep, is_level_with_no_limit
from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.recycling import enough_recycles, featured_run, last_that_pays
from klondike_stats.analysis.results import EXPERT, MINDFUL
from klondike_stats.analysis.summary import is_plain_vegas
from klondike_stats.charts.recycling import limit_in_words
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.position import Position
from klondike_stats.reporting.blocks import Block, Cards, Paragraph, Plot, Source


def recycling(source: Source) -> Iterator[Block]:
    parts = [[*_cost(source)], [*_benefit(source)], [*_payoff(source)]]
    if "recycles" in source.tables:
        yield source.heading("recycling.heading")
        yield from _article(source)
        for key, blocks in zip(("cost", "benefit", "payoff"), parts, strict=True):
            yield from source.folded(key, *blocks)
    elif any(parts):
        yield source.heading("recycling.heading")
        for key, blocks in zip(("cost", "benefit", "payoff"), parts, strict=True):
            yield from [source.heading(f"recycling.{key}", 3), *blocks] if blocks else []


def _article(source: Source) -> Iterator[Block]:
    """The answers, for the player who minds the score first."""
    say, run, recycles = source.say, featured_run(source), source.tables["recycles"]
    rules = source.identities[run].rules
    if rules.draw == 3:
        position = Position.dealt(rules, shuffled(rules, 0, 0, 1)[0]).after("draw")
        yield source.text("recycling.what", charge=rules.charge_a_recycle)
        yield Cards("draw", position, None, say("recycling.picture"))
    yield source.heading("recycling.benefit", 3)
    yield Plot(charts.passes_win_rate, _first(source.tables["passes"], run))
    yield source.heading("recycling.payoff", 3)
    for rows in _first(recycles, run).partition_by("run", maintain_order=True):
        paying, after = last_that_pays(rows)
        enough = enough_recycles(source.tables["passes"].filter(run=rows["run"][0]))
        values = {"who": source.who(rows["policy"][0]), "last": paying, "first": paying + 1}
        key = "losing" if after == "loses" else "paying" if paying else "open"
        net = Estimate.of(rows.row(0, named=True), "net")
        sentences = [say(f"recycling.{key}", net=net, **values)]
        sentences += [say("recycling.enough", enough=enough)] if enough is not None else []
        yield Paragraph(" ".join(sentences))
    yield Plot(charts.recycle_worth, _first(recycles, run))
    if all(last_that_pays(rows)[1] != "loses" for rows in recycles.partition_by("run")):
        yield Paragraph(say("recycling.advice"), strong=True)
    yield source.heading("recycling.cost", 3)
    yield Plot(charts.recycle_prices, source.tables["prices"])
    yield source.text("recycling.apps")
    points = dict.fromkeys(("earned_in_pass", "earned", "paid", "net"), "number")
    table = source.table(
        recycles, policy="player", recycle="text", games="count", **points, win_rate="rate"
    )
    yield from source.folded("recycles", source.text("recycling.among"), table)


def _first(table: pl.DataFrame, run: str) -> pl.DataFrame:
    return table.sort(pl.col("run") != run, maintain_order=True)


def _cost(source: Source) -> Iterator[Block]:
    charged = source.where(
        "outcomes", lambda run: run.rules.charge_a_recycle and not is_plain_vegas(run.rules)
    )
    if charged.is_empty():
        return
    yield source.text("recycling.readings")
    yield Plot(charts.recycling_cost, charged.filter(rules=charged["rules"][0]))
    yield source.table(
        charged,
        rules="rules",
        policy="player",
        result=lambda row: source.say("word.won" if row["won"] else "word.lost"),
        games="count",
        recycles_as_played="number",
        penalty_as_played="number",
        penalty_stopping="number",
    )
    pairs = source.where("pairs", lambda run: run.player == MINDFUL, against=EXPERT)
    for row in pairs.head(1).iter_rows(named=True):
        names = ("win_rate_diff", "score_diff", "penalty_diff")
        figures = {name: Estimate.of(row, name) for name in names}
        yield source.text("recycling.mindful", deals=row["deals"], **figures)


def _benefit(source: Source) -> Iterator[Block]:
    if (passes := source.tables.get("passes")) is None:
        return
    stops = any(
        source.identity(row).rules.passes is None and row["passes"]
        for row in passes.rows(named=True)
    )
    yield source.text("recycling.stops" if stops else "recycling.sweep")
    if "recycles" not in source.tables:
        yield Plot(charts.passes_win_rate, passes)
    yield Plot(charts.passes_vegas, passes)
    yield source.table(
        passes,
        rules="rules",
        policy="player",
        passes=lambda row: str(row["passes"] or "∞"),
        win_rate="rate",
        win_rate_gain="points",
        vegas_ev="money",
        deals="count",
    )


def _payoff(source: Source) -> Iterator[Block]:
    passes = source.tables.get("passes", pl.DataFrame())
    if "earned_after" not in passes.columns:
        return
    sweep = first_charged_sweep(passes)
    yield source.text("recycling.after")
    yield Plot(charts.recycle_payoff, sweep)
    yield Plot(charts.score_by_limit, sweep)
    limits = {"limit": lambda row: limit_in_words(row, source.say)}
    scores = dict.fromkeys(("score_as_played", "score_stopping", "net_after"), "number")
    both = sweep.with_columns(score_stopping="mean_score", score_stopping_ci="mean_score_ci")
    yield source.table(both, **limits, **scores, deals="count")
    for measure, rest in (("score_as_played", "net_after"), ("mean_score", "score_after")):
        best = best_row(sweep, measure)
        limit, score = limit_in_words(best, source.say), Estimate.of(best, measure)
        finding = source.say(f"recycling.best_{measure}", limit=limit, score=score)
        caveats = [source.say("recycling.level")] * is_level_with_no_limit(best, rest)
        yield Paragraph(" ".join([finding, *caveats]))
