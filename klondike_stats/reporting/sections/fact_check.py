"""What articles say, against what we measure."""

from collections.abc import Iterator

import polars as pl

from klondike_stats.analysis.claims import (
    ALL_MISTAKES,
    FAIR,
    MISTAKES,
    THRESHOLDS,
    WITH_MISTAKE,
    Finding,
    Measurement,
    findings,
)
from klondike_stats.analysis.results import EXPERT
from klondike_stats.formats.read import position_in
from klondike_stats.policies.builtin import policy_argument
from klondike_stats.reporting.blocks import Block, Cards, Heading, Paragraph, Source, Table
from klondike_stats.reporting.sections.comparison import forests
from klondike_stats.runs.identity import Player

_ABOUT_PEOPLE = ("skilled_players", "memory", *MISTAKES, "all_mistakes", "mistakes_outweigh")


def fact_check(source: Source) -> Iterator[Block]:
    say, found = source.say, list(findings(source))
    yield source.text("fact_check.source")
    verdicts = [
        [say(f"claim.{each.claim}.says"), say(f"verdict.{each.verdict}"), _for_whom(source, each)]
        for each in found
    ]
    yield Table([say(f"column.{name}") for name in ("claim", "verdict", "for_whom")], verdicts, 3)
    yield source.heading("fact_check.heading")
    yield source.text("fact_check.method")
    for finding in found:
        yield from _finding(source, finding)
        if finding.claim == "all_mistakes" and finding.measurements:
            title = say("fact_check.mistakes_title")
            yield from (
                plot._replace(title=title) for plot in forests(_mistakes(source), "mistakes")
            )
        if finding.claim == "every_move" and finding.verdict == "fails":
            row = source.tables["idle_moves"].row(0, named=True)
            position = position_in(row["position"], row["rules"])
            yield Cards("split", position, row["move"], say("fact_check.split"))


def _finding(source: Source, finding: Finding) -> Iterator[Block]:
    say, key, shown = source.say, f"claim.{finding.claim}", finding.measurements
    yield Heading(say(f"{key}.says"), 3)
    yield Paragraph(
        say("fact_check.verdict", verdict=say(f"verdict.{finding.verdict}")), strong=True
    )
    notes = [_for_whom(source, finding), say(f"{key}.rule", **THRESHOLDS)]
    is_mistake = finding.claim in (*MISTAKES, "all_mistakes")
    notes += [say("fact_check.always")] * is_mistake
    notes += [say("fact_check.never")] * any(each.what == "never" for each in shown)
    notes += [say("fact_check.not_people")] * (finding.claim in _ABOUT_PEOPLE)
    yield Paragraph(" ".join(filter(None, notes)))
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


def _for_whom(source: Source, finding: Finding) -> str:
    """Who says what. A measure or a rule set is named only where it tells the cases apart."""
    say, tested = source.say, [each for each in finding.measurements if each.says]
    cases: dict[str, list[Measurement]] = {}
    for each in tested:
        is_named = each.what == "always" or any(other.what != each.what for other in tested)
        key = f"case.{each.what}" if say.has(f"case.{each.what}") else f"measured.{each.what}"
        what = f", {say(key).lower()}" if is_named else ""
        cases.setdefault(_player(source, each.policy) + what, []).append(each)
    sentences = []
    for says in ("true", "false", "close"):
        named = [
            name + f" ({'; '.join(rules)})" * (len(rules) < len(group))
            for name, group in cases.items()
            if (rules := [say.rules(each.rules) for each in group if each.says == says])
        ]
        sentences += [say(f"fact_check.where_{says}", cases="; ".join(named))] * bool(named)
    return " ".join(sentences)


def _player(source: Source, player: Player) -> str:
    worded = WITH_MISTAKE | {"all_mistakes": ALL_MISTAKES, "fair": FAIR}
    words = (source.say(f"word.{name}") for name, known in worded.items() if known == player)
    return next(words, source.who(policy_argument(player.built_in or "", player.settings)).label)


def _mistakes(source: Source) -> pl.DataFrame:
    players = [*WITH_MISTAKE.values(), ALL_MISTAKES]
    pairs = source.where("pairs", lambda run: run.player in players, against=EXPERT)
    names = [_player(source, source.identity(row).player) for row in pairs.iter_rows(named=True)]
    return pairs.with_columns(a=pl.Series(names), policy=pl.lit("expert"))
