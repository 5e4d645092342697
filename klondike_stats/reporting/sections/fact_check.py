"""What articles say, against what we measure."""

from collections.abc import Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.claims import (
    ALL_MISTAKES,
    MISTAKES,
    THRESHOLDS,
    WITH_MISTAKE,
    Finding,
    findings,
)
from klondike_stats.analysis.results import EXPERT
from klondike_stats.policies.builtin import spelled_out
from klondike_stats.reporting.blocks import Block, Heading, Paragraph, Plot, Source, Table
from klondike_stats.runs.identity import SOLVER, Player

_ABOUT_PEOPLE = ("skilled_players", "memory", *MISTAKES, "all_mistakes", "mistakes_outweigh")


def fact_check(source: Source) -> Iterator[Block]:
    say, found = source.say, list(findings(source))
    yield source.heading("fact_check.heading")
    yield source.text("fact_check.method")
    verdicts = [[say(f"claim.{each.claim}.says"), say(f"verdict.{each.verdict}")] for each in found]
    yield Table([say("column.claim"), say("column.verdict")], verdicts, 2)
    for finding in found:
        yield from _finding(source, finding)
        if finding.claim == "all_mistakes" and finding.measurements:
            yield Plot(charts.forest, _mistakes(source), "mistakes")


def _finding(source: Source, finding: Finding) -> Iterator[Block]:
    say, key = source.say, f"claim.{finding.claim}"
    yield Heading(say(f"{key}.says"), 3)
    yield Paragraph(
        say("fact_check.verdict", verdict=say(f"verdict.{finding.verdict}")), strong=True
    )
    notes = [say(f"{key}.rule", **THRESHOLDS)]
    notes += [say("fact_check.mistake_rule")] * (finding.claim in (*MISTAKES, "all_mistakes"))
    yield Paragraph(
        " ".join(notes + [say("fact_check.not_people")] * (finding.claim in _ABOUT_PEOPLE))
    )
    rows = [
        [
            say(f"measured.{each.what}"),
            say.rules(each.rules),
            _player(source, each.policy),
            say.bracket(each.estimate, each.upper, each.kind),
            say.digits(each.deals),
        ]
        for each in finding.measurements
    ]
    if rows:
        yield Table(
            [say(f"column.{name}") for name in ("measure", "rules", "policy", "ours", "deals")],
            rows,
            3,
        )


def _player(source: Source, player: Player) -> str:
    worded = WITH_MISTAKE | {"all_mistakes": ALL_MISTAKES, "solver": SOLVER}
    words = (source.say(f"word.{name}") for name, known in worded.items() if known == player)
    return next(words, spelled_out(player.built_in or "", player.settings))


def _mistakes(source: Source) -> pl.DataFrame:
    players = [*WITH_MISTAKE.values(), ALL_MISTAKES]
    pairs = source.where("pairs", lambda run: run.player in players, against=EXPERT)
    names = [_player(source, source.identity(row).player) for row in pairs.iter_rows(named=True)]
    return pairs.with_columns(a=pl.Series(names), policy=pl.lit("expert"))
