"""The command `compare`."""

import sys
from dataclasses import replace
from typing import Any

import klondike_stats as ks
from klondike_stats.cli.options import (
    ChartOptions,
    KindOptions,
    Repeated,
    RuleOptions,
    SampleOptions,
)
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import harmless
from klondike_stats.limits import DEFAULT_DEALS

_VERDICTS_ON_B = {
    "better": "worse",
    "worse": "better",
    "same": "as good",
    "open": "not established",
}
_OF_THE_PAGE = ("style", "size", "theme", "highlight", "hide")


def compare(
    *,
    policy: Repeated = None,
    deals: int = DEFAULT_DEALS,
    rule_options: RuleOptions,
    kinds: KindOptions,
    look: ChartOptions,
    goal: str = "auto",
    policy_seed: list[int] | None = None,
    plot: bool = True,
    resume: bool = False,
    sample: SampleOptions,
    json: bool = False,
) -> None:
    """Compare policies, or rule sets, on the same deals.

    Give --policy or --rules more than once, or a range such as --draw 1..3. The table sets each
    against the first, and --json has every pair.
    """
    look.check(but=_OF_THE_PAGE if plot else ())
    options = vars(sample) | vars(kinds)
    if plot:
        from klondike_stats.reports.folder import free_folder

        page = options["report_to"] = free_folder(sample.out / "comparison")
        options["style"] = look.whole_style()
    sides = rule_options.several(), policy or "classic", deals
    table = ks.compare(*sides, goal=goal, policy_seed=policy_seed or 0, resume=resume, **options)
    if json:
        print_rows(map(_without_unshared_settings, table.iter_rows(named=True)))
    else:
        _print_comparison(table)
    look.draw(table)
    if plot:
        print(f"Leaderboard and forest plot: {page / 'index.html'}", file=sys.stderr)


def _without_unshared_settings(pair: Row) -> Row:
    """Return a pair less the settings in which its sides differ: a null means unlimited passes."""
    return {key: pair[key] for key in pair if pair.get(f"a_{key}") == pair.get(f"b_{key}")}


def _print_comparison(table: Any) -> None:
    """Print the verdict on the first side's strongest rival, and a table of each against it."""
    from klondike_stats.cli.output import print_answer, print_message, print_rule_use, print_text
    from klondike_stats.questions.answer import Answer, table_of
    from klondike_stats.questions.facts import FACTS
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import conclusion, lead_of_side

    pairs, board, say = table.rows(named=True), Answer.of(table).leaderboard(), language("en")
    first, facts = pairs[0]["a"], [*filter(FACTS.get, board.axes)]
    goal, heading = board.goal, f"Against {first}"
    of_first = [pair for pair in pairs if pair["a"] == first]
    against = {}
    for pair in of_first:
        words = f"{_VERDICTS_ON_B[pair['verdict']]}, {say.bracket(*lead_of_side(pair, 'b'))}"
        against[pair["b_rank"], *map(pair.get, facts)] = {heading: words}
    top = min(of_first, key=lambda pair: pair["b_rank"])
    if facts:
        count = sum(pair["established"] for pair in of_first)
        print_message("terminal.against", first=first, count=count, rows=len(against))
    else:
        print_text(conclusion(top, say, top["a"], top["b"]))
    print()
    rows = (row | against.get((row["rank"], *map(row.get, facts)), {}) for row in board.rows)
    shown = replace(board, table=table_of(rows))
    print_answer(shown, goal.measure, heading, grids=False)
    if any(pair["verdict"] == "open" and (facts or pair is not top) for pair in of_first):
        print_message("comparison.strict")
    if top["replay"]:
        print(f"See where they part: {harmless(top['replay'])}")
    print_rule_use(board)
