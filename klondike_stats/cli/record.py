"""The command `record`."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import klondike_stats as ks
from klondike_stats.cli.options import (
    Confidence,
    Deals,
    Json,
    KindOptions,
    Out,
    PictureOptions,
    Policies,
    RuleOptions,
    Seed,
    WorkOptions,
    option,
    pairs_of,
)
from klondike_stats.cli.rows import print_rows
from klondike_stats.errors import InputError
from klondike_stats.limits import DEFAULT_OUT
from klondike_stats.ownfiles import OwnFiles

_SAYING = {"retries": "--retries", "winnable_only": "--winnable-only or --any-deal"}


class _Look(PictureOptions):
    may_draw_unasked = True


def record(
    wins: Annotated[int | None, Argument(help="The games that you won.")] = None,
    games: Annotated[int | None, Argument(help="The games that you played.")] = None,
    *,
    file: Annotated[Path | None, option("In their place, a log of your games.", "FILE.csv")] = None,
    column: Annotated[
        list[str] | None, option("What a column of the log holds.", "HEADING=MEANING")
    ] = None,
    policy: Policies = None,
    deals: Deals = None,
    rule_options: RuleOptions,
    kinds: KindOptions,
    any_deal: Annotated[
        bool, option("Your app does not pick its deals.", None, "--any-deal")
    ] = False,
    look: _Look,
    seed: Seed = 0,
    confidence: Confidence = 0.95,
    out: Out = Path(DEFAULT_OUT),
    work: WorkOptions,
    json: Json = False,
) -> None:
    """Place your wins and games on the skill ladder.

    "I won 22 of 154: is it me or the cards?" Say how you play with --retries, and with
    --winnable-only or --any-deal; otherwise each way is given. A log is also charted, by default
    as DIR/record.svg.
    """
    if not file:
        look.need_picture()
    if any_deal and kinds.winnable_only:
        raise InputError("Give either --any-deal or --winnable-only, not both.")
    # A label would drop a flag that its preset implies, and a log's rows may change the preset.
    flags = replace(rule_options, rules=None).stated() or [""]
    rules = [" ".join(each).strip() for each in product(rule_options.rules or [""], flags)]
    options: dict[str, Any] = vars(kinds) | vars(work)
    options["winnable_only"] = kinds.winnable_only or (False if any_deal else None)
    options |= {"seed": seed, "confidence": confidence, "out": out}
    options |= {"policy": policy} if policy else {}
    options["columns"] = pairs_of("--column", column, "Undos=notes")
    table = ks.record(wins, games, rules if any(rules) else None, deals=deals, file=file, **options)
    if json:
        print_rows(table.rows(named=True))
    else:
        _print_records(table, kinds.by or [], confidence)
    table = table.with_columns(confidence=confidence)
    if look.picture or not file:
        return look.draw(table)
    own = OwnFiles(out, "the chart of a record")
    look.picture = out / own.free_name("record.svg")
    look.draw(table)
    own.note({look.picture.name: look.picture.read_bytes()})


def _print_records(table: Any, by: list[str], confidence: float) -> None:
    from klondike_stats.analysis.intervals import Estimate
    from klondike_stats.cli.output import print_message, print_table, print_text
    from klondike_stats.texts.language import language
    from klondike_stats.texts.review import way_in_words

    say, records = language("en"), ["rules", "your_wins", "games"]
    for record in table.partition_by(records, maintain_order=True):
        parts = record.partition_by("retries", "winnable_only", *by, maintain_order=True)
        ways = {way_in_words(part.row(0, named=True), say): part.rows(named=True) for part in parts}
        first = record.row(0, named=True)
        unsaid = [flags for name, flags in _SAYING.items() if record[name].n_unique() > 1]
        print(f"Rules: {first['rules']}")
        yours = {"wins": first["your_wins"], "games": first["games"]}
        print_message("terminal.your_record", rate=Estimate.of(first, "your_rate"), **yours)
        if above := next((row for row in record.rows(named=True) if row["above_ceiling"]), None):
            share = Estimate.of(above, "winnable_share")
            most = say.bracket(share, above["winnable_share_upper"], "rate")
            print_message("terminal.above_ceiling", most=most, deals=above["solved"])
        if unsaid:
            print_message("terminal.each_way", flags=", and with ".join(unsaid))
        if len(ways) > 1:
            _print_side_by_side(ways)
        for way, rows in ways.items():
            print()
            print_message("terminal.sample", **rows[0] | {"rules": way}, confidence=confidence)
            streaks = {"usual_streak": "whole", "unlucky_streak": "whole"}
            print_table(rows, policy="text", standing="text", win_rate="rate_bracket", **streaks)
            if rows[0]["undecided"]:
                print_text(f"The ranges cover {rows[0]['undecided']:,} more, which are undecided.")
            for standing in ("above", "level", "below") if len(ways) == 1 else ():
                if bots := [row["policy"] for row in rows if row["standing"] == standing]:
                    print_message(f"terminal.{standing}", bots=", ".join(bots))
        print()
    print_message("terminal.record_limits")


def _print_side_by_side(ways: dict[str, list[dict[str, Any]]]) -> None:
    from klondike_stats.cli.output import print_table

    bots = [row["policy"] for row in next(iter(ways.values()))]
    grid = [
        {"way": way} | {f"{row['policy']} ": row["standing"] for row in rows}
        for way, rows in ways.items()
    ]  # the space keeps a bot's name apart from those of our own columns
    print_table(grid, way="text", **{f"{bot} ": "text" for bot in bots})
