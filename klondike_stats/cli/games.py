"""The commands that play many deals: `simulate`, `compare` and `record`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import klondike_stats as ks
from klondike_stats.cli.options import (
    Confidence,
    Deals,
    Json,
    Out,
    PictureOptions,
    Policies,
    PolicySeed,
    RuleOptions,
    Seed,
    WorkOptions,
    option,
)
from klondike_stats.cli.rows import print_rows
from klondike_stats.errors import harmless
from klondike_stats.limits import DEFAULT_DEALS, DEFAULT_OUT

Count = Annotated[int, option("Deals 0 to N-1.", "N")]

_SUMMARY = {"win_rate": "rate", "vegas_ev": "money", "mean_score": "number"}
_EXAMPLES, _PAIRS_IN_WORDS = 5, 10


def simulate(
    *,
    policy: Policies = None,
    deals: Deals = None,
    precision: Annotated[
        str | None, option("Pick the deals for this half-width of the win rate.", "0.1%")
    ] = None,
    rule_options: RuleOptions,
    seed: Seed = 0,
    policy_seed: PolicySeed = 0,
    confidence: Confidence = 0.95,
    out: Out = Path(DEFAULT_OUT),
    work: WorkOptions,
    json: Json = False,
) -> None:
    """Play deals, store the games and print their summary.

    Without options, `classic` plays 100,000 deals of draw3. Stored games are not played again.
    """
    from klondike_stats.cli.output import print_message, print_table

    rules, seeds = rule_options.one(), {"seed": seed, "policy_seed": policy_seed}
    options = {**seeds, "precision": precision, "confidence": confidence, "out": out, **vars(work)}
    rows = ks.simulate(rules, policy or "classic", deals, summary=True, **options).rows(named=True)
    if json:
        return print_rows(rows)
    print_message("terminal.sample", **rows[0], confidence=confidence)
    print_table(rows, policy="text", **_SUMMARY, mean_recycles="number", capped="count")
    _print_rule_use(rows)


def _print_rule_use(summaries: list[dict[str, Any]]) -> None:
    from klondike_stats.cli.output import print_message, print_table

    for row in (row for row in summaries if row.get("rule_use")):
        print()
        print_message("terminal.rule_use", policy=row["policy"], deals=row["rule_use"][0]["deals"])
        print_table(row["rule_use"], rule="text", says="text", decided="count")


def compare(
    *,
    policy: Policies = None,
    deals: Count = DEFAULT_DEALS,
    rule_options: RuleOptions,
    seed: Seed = 0,
    policy_seed: Annotated[
        list[int] | None, option("The policy's random stream. May be repeated.", "N")
    ] = None,
    confidence: Confidence = 0.95,
    out: Out = Path(DEFAULT_OUT),
    plot: Annotated[bool, option("Write a page with the forest plot to DIR/comparison.")] = True,
    work: WorkOptions,
    json: Json = False,
) -> None:
    """Compare policies, or rule sets, on the same deals.

    Give --policy or --rules more than once. Every pair is tested.
    """
    options = {"seed": seed, "confidence": confidence, "out": out, **vars(work)}
    sides = rule_options.several(), policy, deals
    compared = partial(ks.compare, *sides, policy_seed=policy_seed or 0, **options)
    pairs = compared(report_to=out / "comparison" if plot else None).rows(named=True)
    if json:
        print_rows(pairs)
    else:
        _print_comparison(compared(leaderboard=True).rows(named=True), pairs, confidence)
    if plot:
        print(f"Leaderboard and forest plot: {out / 'comparison' / 'index.html'}", file=sys.stderr)


def _print_comparison(
    board: list[dict[str, Any]], pairs: list[dict[str, Any]], confidence: float
) -> None:
    from klondike_stats.cli.output import print_message, print_table, print_text
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import conclusion

    sample = {"deals": board[0]["deals"], "seed": board[0]["seed"], "confidence": confidence}
    rule_sets = dict.fromkeys(row["rules"] for row in board)
    print_message("terminal.sample", rules=" and ".join(rule_sets), **sample)
    print_table(board, policy="text", **_SUMMARY)
    print()
    differences = {"win_rate_diff": "points", "vegas_ev_diff": "money", "score_diff": "number"}
    print_table(pairs, a="text", b="text", **differences, p_adjusted="p")
    for pair in pairs if len(pairs) <= _PAIRS_IN_WORDS else ():
        print()
        print_text(conclusion(pair, language("en")))
        for side in "ab":
            if numbers := pair[f"only_{side}_deals"][:_EXAMPLES]:
                listed = ", ".join(map(str, numbers))
                count = pair[f"only_{side}"]
                print_message("terminal.only", who=pair[side], count=count, examples=listed)
        if pair["replay"]:
            print(f"See where they part: {harmless(pair['replay'])}")
    _print_rule_use(board)


def record(
    wins: Annotated[int | None, Argument(help="The games that you won.")] = None,
    games: Annotated[int | None, Argument(help="The games that you played.")] = None,
    *,
    file: Annotated[Path | None, option("In their place, a log of your games.", "FILE.csv")] = None,
    policy: Policies = None,
    deals: Count = DEFAULT_DEALS,
    rule_options: RuleOptions,
    look: PictureOptions,
    seed: Seed = 0,
    confidence: Confidence = 0.95,
    out: Out = Path(DEFAULT_OUT),
    work: WorkOptions,
    json: Json = False,
) -> None:
    """Place your wins and games on the skill ladder.

    "I won 22 of 154: is it me or the cards?" A log is also charted, by default as DIR/record.svg.
    """
    rules, ladder = rule_options.one(), {"policy": policy} if policy else {}
    options = {"seed": seed, "confidence": confidence, "out": out, **vars(work), **ladder}
    table = ks.record(wins, games, rules, deals=deals, file=file, **options)
    if json:
        print_rows(table.rows(named=True))
    else:
        _print_records(table.partition_by("rules", maintain_order=True), confidence)
    look.picture = look.picture or (out / "record.svg" if file else None)
    look.draw(table.with_columns(confidence=confidence))


def _print_records(parts: list[Any], confidence: float) -> None:
    from klondike_stats.analysis.intervals import Estimate
    from klondike_stats.cli.output import print_message, print_table

    for rows in (part.rows(named=True) for part in parts):
        yours = {"wins": rows[0]["your_wins"], "games": rows[0]["games"]}
        print_message("terminal.your_record", rate=Estimate.of(rows[0], "your_rate"), **yours)
        print_message("terminal.sample", **rows[0], confidence=confidence)
        streaks = {"usual_streak": "whole", "unlucky_streak": "whole"}
        print_table(rows, policy="text", standing="text", win_rate="rate", **streaks)
        for standing in ("above", "level", "below"):
            if bots := [row["policy"] for row in rows if row["standing"] == standing]:
                print_message(f"terminal.{standing}", bots=", ".join(bots))
    print_message("terminal.record_limits")
