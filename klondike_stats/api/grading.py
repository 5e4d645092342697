"""`grade`: how hard a deal is, by the share of a panel of fair bots' attempts that win it."""

from collections.abc import Iterator
from functools import cache

from klondike_stats.analysis.intervals import Row, share_of_strata
from klondike_stats.api.deals import DealLike, select
from klondike_stats.api.tabular import tabular
from klondike_stats.engine.loop import WON
from klondike_stats.game.deal import Deal
from klondike_stats.game.idle import SCORE_SETTINGS, VEGAS_SETTINGS, warn_of_idle_rules
from klondike_stats.game.rules import Rules
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.textfiles import PathLike

# Attempts for each bot. Those that use chance try several times, each with another stream.
PANEL = {"random": 8, "greedy": 1, "classic": 1, "expert": 1, "search:budget=50": 9}
GRADES = {"easy": 0.6, "medium": 0.3, "hard": 0.01, "very hard": 0.0}  # the least share for each


@tabular
def grade(
    rules: Rules | str = "draw3",
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    pysol_game: int | None = None,
    seed: int = 0,
) -> Iterator[Row]:
    """Grade deals by the share of a panel of fair bots' attempts that win them.

    `very hard` means that no attempt won; `solve` says if the deal can be won.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        deals, deal, file, pysol_game: At most one of: the first so many deals of the seed; one
            deal, by its number or its cards; those of a file; a PySolFC game. By default, deal 0.
        seed: Names the sample of deals.

    Returns:
        One row a deal: `deal`, `tableau`, `stock`, `attempts`, `attempts_won`, `share_won` and
        `grade`. `share_won_ci` is for the share that this panel would win over all its random
        streams. `grade.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.grade("draw1", deal=7)["attempts"].to_list()
        [20]
    """
    rules = Rules.parse(rules)
    warn_of_idle_rules(rules, "a grade", (*SCORE_SETTINGS, *VEGAS_SETTINGS))
    chosen = select(rules, deals, deal, file, pysol_game, seed)
    return (each.to_dict() | grade_columns(each, rules) for each in chosen)


def grade_columns(deal: Deal, rules: Rules) -> Row:
    """The streams do not depend on the deal's number, so a deal keeps its grade in any file."""
    strata = []
    for name, tries in PANEL.items():
        outcomes, _ = _bot(name).play(rules, deal.codes()[None].repeat(tries, axis=0), 0, 0)
        strata.append((int((outcomes["end"] == WON).sum()), tries, _bot(name).uses_chance))
    wins, attempts = sum(won for won, _, _ in strata), sum(PANEL.values())
    return {
        "attempts": attempts,
        "attempts_won": wins,
        **share_of_strata(strata).named("share_won"),
        "grade": next(name for name, least in GRADES.items() if wins / attempts >= least),
    }


@cache
def _bot(name: str) -> Policy:
    return resolve_policy(name)
