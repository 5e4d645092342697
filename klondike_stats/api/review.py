"""`review`: where a played game was lost, and whether that was a mistake."""

import polars as pl

from klondike_stats.advice.review import Reviewer, verdicts, with_luck
from klondike_stats.api.odds import roll_outs_for
from klondike_stats.api.selection import DealLike, Line, PositionLike, select
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.errors import InputError
from klondike_stats.game.position import positions_along
from klondike_stats.game.rules import Rules, goal_of
from klondike_stats.limits import (
    DEFAULT_BUDGET,
    MAX_BUDGET,
    MAX_ROLL_OUTS,
    confidence_level,
    whole_number,
)
from klondike_stats.policyfiles.resolve import PolicyLike
from klondike_stats.questions.answer import Answer, table_of
from klondike_stats.runs.runner import progress_bar
from klondike_stats.stats.intervals import Row
from klondike_stats.textfiles import PathLike

_LONGEST_GAME = 2000


@warn_unused_options
def review(
    rules: Rules | str | None = None,
    deal: DealLike | None = None,
    line: Line = (),
    *,
    file: PathLike | None = None,
    game: str | None = None,
    position: PositionLike | None = None,
    seed: int = 0,
    policy: PolicyLike = "expert",
    goal: str = "auto",
    reshuffles: int | None = None,
    budget: int = DEFAULT_BUDGET,
    policy_seed: int = 0,
    confidence: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """Go through a game that was played, with the solver and with a fair player's odds.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        deal, file, game: Which deal, as for `deal`.
        position: In its place, a `Position` or its text.
        line: The moves that were played, after those of a saved game.
        seed: Names the sample of deals.
        policy: Who plays on from each move.
        goal: "wins", "dollars" or "score"; by default that of the rules. The policy takes it too.
        reshuffles: How many measure each move; by default up to 4,000, or fewer for a slow policy.
        budget: The most positions for each search.
        policy_seed: Starts the reshuffles and the policy's own random stream.
        confidence: The level of the intervals, and of the verdict on all the moves together.
        jobs, progress: Neither changes a result.

    Returns:
        One row a move: `number`, `move`, `rules`, `policy`, `goal`, `reshuffles`, `confidence`,
        `won`, `over` and the `vegas` net so far; the solver's
        `verdict_before` and `verdict`, null if they need unnamed cards;
        `fatal`; `better`, a clearly better move or null; `judgement`: `mistake`, `bad luck`,
        `unclear` or null. With their `_ci`: `odds`, the chance to win; `odds_lost`, and the
        `luck` of the cards that the move `shows`, in the goal's unit; and `vegas_ev` or
        `mean_score` if that is the goal. `position` is the one after the move, as text that `odds`
        takes. A mistake also has its `position_before` and the `better_plan`.

    Example:
        >>> ks.review("draw1", 7, "draw draw", reshuffles=100)["fatal"].to_list()
        [False, False]
    """
    start = select(rules, None, deal, file, game, position, seed).game(line)
    aim, moves = goal_of(start.rules, goal), start.source.line
    start = start.under(rules := start.rules.played_for(goal))
    roll_outs = roll_outs_for(policy, rules, aim, policy_seed, jobs)
    if not moves:
        raise InputError('There are no moves to review. Give them, as in --line "draw AS:W>F".')
    whole_number("The number of moves", len(moves), 1, _LONGEST_GAME)
    if may_stop := reshuffles is None:
        reshuffles = min(4000, max(20, int(roll_outs.policy.pace / 10))) // rules.decks**2
    count = whole_number("reshuffles", reshuffles, 1, MAX_ROLL_OUTS)
    confidence, budget = confidence_level(confidence), whole_number("budget", budget, 1, MAX_BUDGET)
    reviewer = Reviewer(roll_outs, aim, count, may_stop, confidence, budget, len(moves))
    positions, rows = list(positions_along(start, moves)), []
    names: Row = {"rules": rules.label, "policy": roll_outs.policy.label, "goal": aim.name}
    with progress_bar(len(moves) + 1, " steps", progress) as bar:
        solved = verdicts(positions, budget)
        bar.update()
        steps = [
            (before, before.move(move)) for before, move in zip(positions, moves, strict=False)
        ]
        for at, ((_, move), after) in enumerate(zip(steps, positions[1:], strict=True)):
            fatal = solved[at : at + 2] == ["winnable", "unwinnable"]
            row: Row = {"number": at + 1, "move": str(move)} | names
            row |= {"verdict_before": solved[at], "verdict": solved[at + 1], "fatal": fatal}
            row |= {"won": after.won or (after.finishes_itself and at + 1 == len(moves))}
            row |= {"over": not after.moves, "vegas": rules.vegas(after.view.cards_home)}
            rows.append(row | reviewer.judge(steps[at:], fatal) | {"position": str(after)})
            bar.update()
    words = ("verdict_before", "verdict", "better", "judgement", "shows", "position_before")
    table = table_of(with_luck(rows)).with_columns(pl.col(words).cast(pl.String))
    table = table.cast({"better_plan": pl.List(pl.String)})
    return Answer(table, confidence=confidence, kind="review").to_frame()
