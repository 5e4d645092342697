"""`grade`: how hard a deal is, by the share of a panel of fair bots' attempts that win it."""

from collections.abc import Iterator
from functools import cache

from klondike_stats.api.selection import DealLike, PositionLike, select
from klondike_stats.api.streaming import tabular
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.engine.loop import WON
from klondike_stats.game.deal import start_keys
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.stats.intervals import Row, share_of_strata
from klondike_stats.textfiles import PathLike
from klondike_stats.threads import map_in_threads, thread_count

# Attempts for each bot. Those that use chance try several times, each with another stream.
PANEL = {"random": 8, "greedy": 1, "classic": 1, "expert": 1, "search:budget=50": 9}
GRADES = {"easy": 0.6, "medium": 0.3, "hard": 0.01, "very hard": 0.0}  # the least share for each


@tabular
@warn_unused_options
def grade(
    rules: Rules | str | None = None,
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    game: str | None = None,
    position: PositionLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Iterator[Row]:
    """Grade deals by the share of a panel of fair bots' attempts that win them.

    `very hard` means that no attempt won; `solve` says if the deal can be won.

    Args:
        rules, deals, deal, file, game: Which deals under which rules, as for `deal`.
        position: In their place, a `Position` or its text.
        seed: Names the sample of deals.
        jobs: How many to grade at once; by default one a core. It changes no result.

    Returns:
        One row a deal: `deal`, `tableau`, `stock`, `rules`, `attempts`, `attempts_won`,
        `share_won` and `grade`. `share_won_ci` is for the share that this panel would win over all
        its random streams. `grade.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.grade("draw1", deal=7)["attempts"].to_list()
        [20]
    """
    chosen = select(rules, deals, deal, file, game, position, seed).as_it_stands()
    chosen.require_every_card("`grade`")
    grades = map_in_threads(grade_columns, chosen, thread_count(jobs))
    return (start_keys(start) | row for start, row in zip(chosen, grades, strict=True))


def grade_columns(start: Position) -> Row:
    """Return one deal's attempts and grade.

    The streams do not depend on the deal's number, so a deal keeps its grade in any file.
    """
    rules, strata = start.rules, []
    for name, tries in PANEL.items():
        deals = start.codes()[None].repeat(tries, axis=0)
        outcomes, _, _ = _bot(name).play(rules, deals, 0, 0, origin=start.state())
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
