"""The command `compare`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import klondike_stats as ks
from klondike_stats.cli.options import (
    ChartOptions,
    Confidence,
    Count,
    Goal,
    Json,
    KindOptions,
    Out,
    Policies,
    RuleOptions,
    Seed,
    WorkOptions,
    option,
)
from klondike_stats.cli.rows import print_rows
from klondike_stats.cli.simulate import Resume, print_rule_use
from klondike_stats.errors import harmless
from klondike_stats.limits import DEFAULT_DEALS, DEFAULT_OUT

_EXAMPLES, _PAIRS_IN_WORDS = 5, 10
_OF_THE_PAGE = ("style", "size", "theme", "highlight", "hide")


class _Look(ChartOptions):
    may_draw_unasked = True


def compare(
    *,
    policy: Policies = None,
    deals: Count = DEFAULT_DEALS,
    rule_options: RuleOptions,
    kinds: KindOptions,
    look: _Look,
    goal: Goal = "auto",
    seed: Seed = 0,
    policy_seed: Annotated[
        list[int] | None, option("The policy's random stream. May be repeated.", "N")
    ] = None,
    confidence: Confidence = 0.95,
    out: Out = Path(DEFAULT_OUT),
    plot: Annotated[bool, option("Write a page with the forest plot to DIR/comparison.")] = True,
    resume: Resume = False,
    work: WorkOptions,
    json: Json = False,
) -> None:
    """Compare policies, or rule sets, on the same deals.

    Give --policy or --rules more than once, or a range such as --draw 1..3. Every pair is tested.
    """
    options = {"goal": goal, "seed": seed, "confidence": confidence, "out": out, **vars(work)}
    options |= {"resume": resume, **vars(kinds)}
    look.need_picture(but=_OF_THE_PAGE if plot else ())
    if plot:
        from klondike_stats.reporting.folder import free_folder

        options |= {
            "report_to": (page := free_folder(out / "comparison")),
            "style": look.whole_style(),
        }
    sides = rule_options.several(), policy or "classic", deals
    table = ks.compare(*sides, policy_seed=policy_seed or 0, **options)
    if json:
        print_rows(map(_without_unshared_settings, table.iter_rows(named=True)))
    else:
        _print_comparison(table.rows(named=True), confidence)
    look.draw(table.with_columns(confidence=confidence))
    if plot:
        print(f"Leaderboard and forest plot: {page / 'index.html'}", file=sys.stderr)


def _without_unshared_settings(pair: dict[str, Any]) -> dict[str, Any]:
    """A null would read as unlimited passes."""
    return {key: pair[key] for key in pair if pair.get(f"a_{key}") == pair.get(f"b_{key}")}


def _print_comparison(pairs: list[dict[str, Any]], confidence: float) -> None:
    from klondike_stats.analysis.facts import FACTS
    from klondike_stats.analysis.questions import sides_of
    from klondike_stats.cli.answers import SUMMARY, print_answer
    from klondike_stats.cli.output import print_message, print_table, print_text
    from klondike_stats.texts.columns import kind_in_words
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import conclusion

    board, say = sides_of(pairs), language("en")
    print_answer(board, confidence, **SUMMARY)
    print()
    naming = {"a": "text", "b": "text"} | {name: "value" for name in pairs[0] if name in FACTS}
    differences = {"win_rate_diff": "points", "vegas_ev_diff": "money", "score_diff": "number"}
    differences = {name: f"{kind}_bracket" for name, kind in differences.items()}
    print_table(pairs, **naming, verdict="text", **differences, p_adjusted="p")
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
    print_rule_use(board)
