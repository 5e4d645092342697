"""The command `record`."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import klondike_stats as ks
from klondike_stats.cli.options import (
    KindOptions,
    PictureOptions,
    Repeated,
    RuleOptions,
    SampleOptions,
    pairs_of,
)
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import InputError
from klondike_stats.game.rules import GOALS, Rules
from klondike_stats.ownfiles import OwnFiles

_SAYING = {"retries": "--retries", "winnable_only": "--winnable-only or --any-deal"}


def record(
    wins: int | None = None,
    games: int | None = None,
    *,
    net: str | None = None,
    file: Path | None = None,
    column: Repeated = None,
    policy: Repeated = None,
    deals: int | None = None,
    rule_options: RuleOptions,
    kinds: KindOptions,
    any_deal: bool = False,
    look: PictureOptions,
    sample: SampleOptions,
    json: bool = False,
) -> None:
    """Place your wins, or your Vegas dollars, on the skill ladder.

    "I won 22 of 154: is it me or the cards?" Say how you play with --retries, and with
    --winnable-only or --any-deal; otherwise each way is given. A log is also charted, by default
    as DIR/record.svg.
    """
    look.check(but=vars(look) if file else ())
    if any_deal and kinds.winnable_only:
        raise InputError("Give either --any-deal or --winnable-only, not both.")
    # A label would drop a flag that its preset implies, and a log's rows may change the preset.
    flags = replace(rule_options, rules=None).stated() or [""]
    rules = [" ".join(each).strip() for each in product(rule_options.rules or [""], flags)]
    options = vars(kinds) | vars(sample)
    options["winnable_only"] = kinds.winnable_only or (False if any_deal else None)
    options |= {"policy": policy} if policy else {}
    options["columns"] = pairs_of("--column", column, "Undos=notes")
    table = ks.record(
        wins, games, rules if any(rules) else None, deals=deals, file=file, net=net, **options
    )
    if json:
        print_rows(table.rows(named=True))
    else:
        _print_records(table, kinds.by or [])
    if look.picture or not file:
        return look.draw(table)
    own = OwnFiles(sample.out, "the chart of a record")
    look.picture = sample.out / own.free_name("record.svg")
    look.draw(table)
    own.note({look.picture.name: look.picture.read_bytes()})


def _print_records(table: Any, by: list[str]) -> None:
    from klondike_stats.cli.output import print_message, print_table
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import way_in_words

    say = language("en")
    for record in table.partition_by("rules", "your_wins", "games", "your_net"):
        parts = record.partition_by("retries", "winnable_only", *by)
        ways = {way_in_words(part.row(0, named=True), say): part.rows(named=True) for part in parts}
        _print_standing([*ways.values()])
        print()
        (way, rows), *others = ways.items()
        if others:
            _print_side_by_side(ways, record["deals"].min())
        else:
            print_message("terminal.sample", **rows[0] | {"rules": way})
            streaks = "usual_streak", "unlucky_streak", "usual_win_streak"
            print_table(rows, "policy", "standing", GOALS[rows[0]["goal"]].measure, *streaks)
            print_message("terminal.streaks", **rows[0])
        print()
    unsaid = [flags for name, flags in _SAYING.items() if table[name].n_unique() > 1]
    if unsaid:
        print_message("terminal.each_way", flags=", and with ".join(unsaid))
    print_message("terminal.record_limits")
    shown = table.filter(table["winnable_only"] | table["above_ceiling"])
    if any(shown.get_column("source", default=[])):
        print_message("terminal.published")


def _print_standing(ways: list[list[Row]]) -> None:
    """Print a record in a sentence, with those places among the bots that every way gives."""
    from klondike_stats.cli.output import print_message, print_text
    from klondike_stats.stats.intervals import Estimate
    from klondike_stats.texts.language import language

    say, first = language("en"), ways[0][0]
    rate, total = Estimate.of(first, "your_rate"), (first["your_net"] or 0) * first["games"]
    yours = say(f"terminal.your_{first['goal']}", **first, rate=rate, total=round(total, 2))
    shared = set.intersection(*({(row["policy"], row["standing"]) for row in way} for way in ways))
    places = [
        say(f"terminal.{standing}", bots=", ".join(bots))
        for standing in ("above", "level", "below")
        if (bots := [row["policy"] for row in ways[0] if (row["policy"], standing) in shared])
    ]
    key = "places" if len(shared) == len(ways[0]) else "some_places" if shared else "depends"
    print_text(f"{yours}. {say(f'terminal.{key}', places='; '.join(places))}")
    for above in [rows[0] for rows in ways if rows[0]["above_ceiling"]][:1]:
        most = say.figure(above, "winnable_share", "rate")
        basis = say("terminal.solved", deals=above["solved"]) if above.get("solved") else ""
        print_message("terminal.above_ceiling", most=most, basis=basis)
    if Rules.parse(first["rules"]).goal != first["goal"]:
        print_message("terminal.dollars_tell_more")


def _print_side_by_side(ways: dict[str, list[Row]], deals: int) -> None:
    from klondike_stats.cli.output import print_message, print_table

    bots = [row["policy"] for row in next(iter(ways.values()))]
    grid = [
        {"way": way} | {f"{row['policy']} ": row["standing"] for row in rows}
        for way, rows in ways.items()
    ]  # the space keeps a bot's name apart from those of our own columns
    print_message("terminal.beside", deals=deals)
    print_table(grid, "way", *(f"{bot} " for bot in bots))
