"""The solver's commands: `solve` and `export`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import klondike_stats as ks
from klondike_stats.cli.deals import print_start
from klondike_stats.cli.options import (
    ChartOptions,
    DealOptions,
    Repeated,
    RuleOptions,
    SampleOptions,
    WorkOptions,
)
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import InputError
from klondike_stats.game.rules import read_number
from klondike_stats.limits import DEFAULT_BUDGET, DEFAULT_OUT

_SUMMED = ("run", "rules", "goal", "seed", "verdict", "cards", "cards_upper")


def solve(
    *,
    budget: int = DEFAULT_BUDGET,
    goal: str = "win",
    line: str | None = None,
    without: Repeated = None,
    chosen: DealOptions,
    rule_options: RuleOptions,
    look: ChartOptions,
    sample: SampleOptions,
    json: bool = False,
) -> None:
    """Find which deals or positions can be won with every card known.

    With --deals it prints the winnable share, and otherwise each verdict with its line. A rule
    flag takes a range or a list: --draw 1..3.
    """
    look.check()
    summary = chosen.deals is not None and not json  # chosen deals are no sample
    if look.picture and chosen.deals is None:
        raise InputError("--picture charts the winnable share of a sample. Add --deals.")
    options = vars(chosen) | vars(sample)
    rules, prunings = rule_options.stated() or None, without or ()
    rows = ks.solve.rows(
        rules, line=line, budget=budget, goal=goal, without=prunings, summary=summary, **options
    )
    if not (summary or look.picture):
        return print_rows(rows) if json else _print_verdicts(rows)
    from klondike_stats.questions.answer import table_of

    if summary:
        _print_brackets(table := table_of(rows))
    else:
        verdicts: list[Row] = []
        print_rows(_noted(rows, verdicts))
        table = ks.winnability(table_of(verdicts), sample.confidence)
    look.draw(table)


def _noted(rows: Iterator[Row], notes: list[Row]) -> Iterator[Row]:
    """Yield the rows, and keep in `notes` what a summary needs of them."""
    for row in rows:
        notes.append({name: row[name] for name in _SUMMED if name in row})
        yield row


def _print_verdicts(rows: Iterator[Row]) -> None:
    from klondike_stats.cli.output import deal_name, print_text

    verdicts, first, rules = Counter[str](), list(islice(rows, 2)), None
    for row in chain(first, rows):
        if len(first) == 1 or "waste" in row:
            print_start(row)
        elif row["rules"] != rules:
            print(f"Rules: {row['rules']}")
        rules = row["rules"]
        verdicts[row["verdict"]] += 1
        cards = ""
        if "cards" in row:
            cards = f"{row['cards']} cards can go up, and at most {row['cards_upper']}; "
        elif row.get("moves") is not None:
            proof = "the shortest" if row["shortest"] else "not proved the shortest"
            cards = f"{row['moves']} moves, {proof}; "
        print(f"{deal_name(row)}: {row['verdict']} ({cards}{row['nodes']:,} nodes)")
        if row["line"]:
            print_text(" ".join(row["line"]))
    if verdicts.total() > 1:
        print(", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common()))


def _print_brackets(table: Any) -> None:
    from klondike_stats.cli.output import print_answer, print_message
    from klondike_stats.questions.answer import Answer

    ceiling = ["ceiling", "cut_off"] if "ceiling" in table.columns else []
    print_answer(Answer.of(table), "share", "winnable", "unwinnable", "undecided", *ceiling)
    if any(row["undecided"] or row.get("cut_off") for row in table.rows(named=True)):
        print_message("terminal.bracket")


def export(
    *,
    winnable: int | None = None,
    graded: bool = False,
    quota: Repeated = None,
    goal: str = "win",
    budget: int = DEFAULT_BUDGET,
    rule_options: RuleOptions,
    seed: int = 0,
    out: Path = Path(DEFAULT_OUT),
    work: WorkOptions,
    json: bool = False,
) -> None:
    """Print winnable deals with their lines, as JSON lines.

    They are the first deals of the seed that are proved winnable under the rules.
    """
    if winnable is not None and quota:
        raise InputError("Give either --winnable or --quota, not both.")
    options = {"graded": graded, "seed": seed, "budget": budget, "out": out, **vars(work)}
    options |= {"quota": _quota(quota or [])} if winnable is None else {"count": winnable}
    print_rows(ks.winnable_deals.rows(rule_options.one(), goal=goal, **options))


def _quota(typed: list[str]) -> Any:
    pairs = [each.rpartition("=") for each in ",".join(typed).split(",") if each]
    counts = {grade: read_number(count) for grade, _, count in pairs}
    if len(counts) < len(pairs) or ("" in counts and len(counts) > 1):
        raise InputError(
            "--quota is given twice. Give one number, or each grade once: easy=5,hard=2."
        )
    return counts.get("", counts or None)
