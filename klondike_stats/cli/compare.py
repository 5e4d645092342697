"""The command `compare`."""

import sys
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

_EXAMPLES, _PAIRS_IN_WORDS = 5, 10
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

    Give --policy or --rules more than once, or a range such as --draw 1..3. Every pair is tested.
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
    from klondike_stats.cli.output import (
        print_answer,
        print_message,
        print_rule_use,
        print_table,
        print_text,
    )
    from klondike_stats.questions.answer import Answer
    from klondike_stats.questions.facts import FACTS
    from klondike_stats.texts.labels import kind_in_words
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import conclusion

    pairs, board, say = table.rows(named=True), Answer.of(table).leaderboard(), language("en")
    print_answer(board, "win_rate", "vegas_ev", "mean_score")
    print()
    naming = ["a", "b", *filter(FACTS.get, board.axes), "verdict"]
    print_table(pairs, *naming, "win_rate_diff", "vegas_ev_diff", "score_diff", "p_adjusted")
    for pair in pairs if len(pairs) <= _PAIRS_IN_WORDS else ():
        print()
        print_text(kind_in_words(pair, say) + conclusion(pair, say, pair["a"], pair["b"]))
        for side in "ab":
            if numbers := pair[f"only_{side}_deals"][:_EXAMPLES]:
                listed = ", ".join(map(str, numbers))
                count = pair[f"only_{side}"]
                print_message("terminal.only", who=pair[side], count=count, examples=listed)
        if pair["replay"]:
            print(f"See where they part: {harmless(pair['replay'])}")
    print_rule_use(board.rows)
