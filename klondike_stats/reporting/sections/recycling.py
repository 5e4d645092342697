"""Draw-3 recycling: what it costs, what it buys, and when it stops paying."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.highlights import best_row, first_charged_sweep, is_level_with_no_limit
from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.results import EXPERT
from klondike_stats.charts.recycling import limit_in_words
from klondike_stats.reporting.blocks import Block, Paragraph, Plot, Source
from klondike_stats.runs.identity import Player

_MINDFUL = Player("expert", {"goal": "score"})


def recycling(source: Source) -> Iterator[Block]:
    blocks = [*_cost(source), *_benefit(source), *_payoff(source), *_minding(source)]
    if blocks:
        yield source.heading("recycling.heading")
        yield from blocks


def _cost(source: Source) -> Iterator[Block]:
    charged = source.where("outcomes", lambda run: run.rules.charge_a_recycle)
    if charged.is_empty():
        return
    yield source.heading("recycling.cost", 3)
    yield source.text("recycling.readings")
    yield Plot(charts.recycling_cost, charged.filter(rules=charged["rules"][0]))
    yield source.table(
        charged,
        rules="rules",
        policy="text",
        result=lambda row: source.say("word.won" if row["won"] else "word.lost"),
        games="count",
        recycles_as_played="number",
        penalty_as_played="number",
        recycles_stopping="number",
        penalty_stopping="number",
    )


def _benefit(source: Source) -> Iterator[Block]:
    if (passes := source.tables.get("passes")) is None:
        return
    yield source.heading("recycling.benefit", 3)
    yield source.text("recycling.sweep")
    yield Plot(charts.passes_win_rate, passes)
    yield Plot(charts.passes_vegas, passes)
    yield source.table(
        passes,
        rules="rules",
        policy="text",
        passes=lambda row: str(row["passes"] or "∞"),
        win_rate="rate",
        win_rate_gain="points",
        vegas_ev="money",
        vegas_ev_gain="money",
        deals="count",
    )


def _payoff(source: Source) -> Iterator[Block]:
    passes = source.tables.get("passes", pl.DataFrame())
    if "earned_after" not in passes.columns:
        return
    sweep = first_charged_sweep(passes)
    yield source.heading("recycling.payoff", 3)
    yield source.text("recycling.after")
    yield Plot(charts.recycle_payoff, sweep)
    yield source.table(
        sweep.drop_nulls("earned_after"),
        recycle=lambda row: str(row["passes"]),
        earned_after="number",
        paid_after="number",
        net_after="number",
        penalty_after="number",
        score_after="number",
        deals="count",
    )
    yield Plot(charts.score_by_limit, sweep)
    limits = {"limit": lambda row: limit_in_words(row, source.say)}
    scores = dict.fromkeys(("score_as_played", "score_stopping", "score_gain"), "number")
    both = sweep.with_columns(score_stopping="mean_score", score_stopping_ci="mean_score_ci")
    yield source.table(both, **limits, **scores, deals="count")
    for measure, rest in (("score_as_played", "net_after"), ("mean_score", "score_after")):
        best = best_row(sweep, measure)
        limit, score = limit_in_words(best, source.say), Estimate.of(best, measure)
        finding = source.say(f"recycling.best_{measure}", limit=limit, score=score)
        caveats = [source.say("recycling.level")] * is_level_with_no_limit(best, rest)
        yield Paragraph(" ".join([finding, *caveats]))


def _minding(source: Source) -> Iterator[Block]:
    pairs = source.where("pairs", lambda run: run.player == _MINDFUL, against=EXPERT)
    for row in pairs.head(1).iter_rows(named=True):
        names = ("win_rate_diff", "score_diff", "penalty_diff")
        yield source.heading("recycling.minding", 3)
        yield source.text(
            "recycling.mindful",
            deals=row["deals"],
            **{name: Estimate.of(row, name) for name in names},
        )
        both = source.tables["games"].filter(pl.col("run").is_in([row["run_a"], row["run_b"]]))
        yield source.table(
            both,
            rules="rules",
            policy="text",
            win_rate="rate",
            mean_score="number",
            mean_recycles="number",
            deals="count",
        )
