"""What articles say, against what we measure."""

from collections.abc import Callable, Iterator

import polars as pl

from klondike_stats import charts
from klondike_stats.analysis.claims import (
    ALL_MISTAKES,
    MISTAKES,
    THRESHOLDS,
    WITH_MISTAKE,
    Finding,
    Measurement,
    findings,
)
from klondike_stats.analysis.results import EXPERT
from klondike_stats.game.position import Position
from klondike_stats.policies.builtin import spelled_out
from klondike_stats.reporting.blocks import Block, Cards, Heading, Paragraph, Plot, Source, Table
from klondike_stats.runs.identity import Player

_ABOUT_PEOPLE = ("skilled_players", "memory", *MISTAKES, "all_mistakes", "mistakes_outweigh")


def fact_check(source: Source) -> Iterator[Block]:
    say, found = source.say, list(findings(source))
    yield source.text("fact_check.source")
    verdicts = [[say(f"claim.{each.claim}.says"), say(f"verdict.{each.verdict}")] for each in found]
    yield Table([say("column.claim"), say("column.verdict")], verdicts, 2)
    yield source.heading("fact_check.heading")
    yield source.text("fact_check.method")
    for finding in found:
        yield from _finding(source, finding)
        if finding.claim == "all_mistakes" and finding.measurements:
            yield Plot(charts.forest, _mistakes(source), "mistakes")
        if finding.claim == "every_move" and finding.verdict == "fails":
            row = source.tables["idle_moves"].row(0, named=True)
            position = Position.parse(row["position"], row["rules"])
            yield Cards("split", position, row["move"], say("fact_check.split"))


def _finding(source: Source, finding: Finding) -> Iterator[Block]:
    say, key, shown = source.say, f"claim.{finding.claim}", finding.measurements
    yield Heading(say(f"{key}.says"), 3)
    yield Paragraph(
        say("fact_check.verdict", verdict=say(f"verdict.{finding.verdict}")), strong=True
    )
    notes = [*_where(source, shown), say(f"{key}.rule", **THRESHOLDS)]
    is_mistake = finding.claim in (*MISTAKES, "all_mistakes")
    notes += [say("fact_check.mistake_rule", **THRESHOLDS)] * is_mistake
    notes += [say("fact_check.not_people")] * (finding.claim in _ABOUT_PEOPLE)
    yield Paragraph(" ".join(notes))
    rows = [
        [
            say(f"measured.{each.what}"),
            say.rules(each.rules),
            _player(source, each.policy),
            say(f"says.{each.says}") if each.says else "",
            say.bracket(each.estimate, each.upper, each.kind),
            say.digits(each.deals),
        ]
        for each in shown
    ]
    columns = ("measure", "rules", "policy", "claim_is", "ours", "deals")
    table = Table([say(f"column.{name}") for name in columns], rows, 4)
    yield from source.folded("figures", table) if rows else ()


def _where(source: Source, shown: list[Measurement]) -> Iterator[str]:
    """Which cases say what, unless all say the same."""
    say, tested = source.say, [each for each in shown if each.says]
    if len({each.says for each in tested}) < 2:
        return
    namers: dict[str, Callable[[Measurement], str]] = {
        "rules": lambda each: say.rules(each.rules),
        "what": lambda each: say(f"measured.{each.what}"),
        "policy": lambda each: _player(source, each.policy),
    }
    differing = [name for name in namers.values() if len(set(map(name, tested))) > 1]
    for says in ("true", "false", "close"):
        cases = [
            " / ".join(name(each) for name in differing) for each in tested if each.says == says
        ]
        if cases:
            yield say(f"fact_check.where_{says}", cases="; ".join(cases))


def _player(source: Source, player: Player) -> str:
    worded = WITH_MISTAKE | {"all_mistakes": ALL_MISTAKES}
    words = (source.say(f"word.{name}") for name, known in worded.items() if known == player)
    return next(words, source.who(spelled_out(player.built_in or "", player.settings)).label)


def _mistakes(source: Source) -> pl.DataFrame:
    players = [*WITH_MISTAKE.values(), ALL_MISTAKES]
    pairs = source.where("pairs", lambda run: run.player in players, against=EXPERT)
    names = [_player(source, source.identity(row).player) for row in pairs.iter_rows(named=True)]
    return pairs.with_columns(a=pl.Series(names), policy=pl.lit("expert"))
