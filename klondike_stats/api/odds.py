"""`odds`: what each legal move is worth to a fair player."""

import polars as pl

from klondike_stats.advice.adviser import Adviser
from klondike_stats.advice.looks import games_at, is_precise, looks_up_to
from klondike_stats.advice.purposes import purpose, recycle_cost
from klondike_stats.advice.rollouts import RollOuts, figures, results_of, winnable_columns
from klondike_stats.advice.routes import is_screen_only
from klondike_stats.api.selection import DealLike, Line, PositionLike, select
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.errors import InputError
from klondike_stats.game.notation import Move
from klondike_stats.game.rules import Goal, Rules, goal_of
from klondike_stats.limits import (
    MAX_BUDGET,
    MAX_ROLL_OUTS,
    MAX_SEED,
    confidence_level,
    whole_number,
)
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policy
from klondike_stats.questions.answer import table_of
from klondike_stats.runs.runner import progress_bar
from klondike_stats.stats.intervals import Estimate
from klondike_stats.textfiles import PathLike
from klondike_stats.threads import thread_count

_SOLVES, _FEWEST_SOLVES = 400, 30  # of lost reshuffles: for all the moves, and for one
_RESHUFFLES = 10_000


@warn_unused_options
def odds(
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
    solves: int | None = None,
    budget: int = 50_000,
    policy_seed: int = 0,
    confidence: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """Return a row for each legal move: first the advised one, then the others by their odds.

    Each is tried on the same reshuffles of the unseen cards, and a policy plays on from there. The
    advice is that policy's own move, unless another is clearly better.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        deal, file, game: Which deal, as for `deal`.
        position: In its place, a `Position` or its text.
        line: The moves played so far, after those of a saved game.
        seed: Names the sample of deals.
        policy: Who plays on.
        goal: "wins", "dollars" or "score"; by default that of the rules. The policy takes it too.
        reshuffles: How many to try each move on; by default as many as settle the advice, up
            to 10,000, or fewer for a slow policy.
        solves, budget: How many of each move's lost reshuffles the solver gets, and its most
            positions for each. By default 400 are shared among the moves.
        policy_seed: Starts the reshuffles and the policy's own random stream.
        confidence: The level of the intervals.
        jobs, progress: Neither changes a result.

    Returns:
        `move`, `rules`, `policy`, `goal` and `reshuffles`. `advice` is true in the first row,
        unless no move gains anything; `plan` is the move and those that follow it, through the
        next card move or a draw that shows a new card. `purpose` is its reason, and
        `recycle_cost` the points that its recycles cost. `best`, `own` and `pointless` mark moves.
        `screen_only` is true for a game in progress with no moves given and stock cards left out,
        where the advice does not count on remembering them.
        `win_rate`, `vegas_ev`, `winnable` and, for the goal score, `mean_score` have their `_ci`.
        Of the `solved` reshuffles some are `undecided`, and `winnable_upper` is `winnable` if all
        of those can be won.

    Example:
        >>> "draw" in ks.odds("vegas3", 7, "draw draw", reshuffles=100, solves=5)["move"]
        True
    """
    start = select(rules, None, deal, file, game, position, seed).position(line)
    aim = goal_of(start.rules, goal)
    start = start.under(rules := start.rules.played_for(goal))
    roll_outs = roll_outs_for(policy, rules, aim, policy_seed, jobs)
    confidence, budget = confidence_level(confidence), whole_number("budget", budget, 1, MAX_BUDGET)
    if not (moves := start.moves):
        ending = "won" if start.won else f"over, with {start.view.cards_home} cards home"
        raise InputError(f"No move is left here: the game is {ending}. Give an earlier position.")
    most = min(_RESHUFFLES, max(20, int(roll_outs.policy.pace)))
    most = whole_number("reshuffles", most if reshuffles is None else reshuffles, 1, MAX_ROLL_OUTS)
    if solves is None:
        quick = rules.decks == 1 and not rules.jokers and rules.runs == "part"
        solves = max(_FEWEST_SOLVES, _SOLVES // len(moves)) // (1 if quick else 4)
    solves = whole_number("solves", solves, 0, MAX_ROLL_OUTS)
    adviser = Adviser(start, roll_outs, aim, most, confidence)
    looks = looks_up_to(most, confidence, may_stop=reshuffles is None)
    with progress_bar(most, " reshuffles", progress) as bar:
        for look, played in games_at(looks, roll_outs, start, moves, bar):
            games = dict(zip(moves, played, strict=True))
            values = {move: results_of(each, rules, aim) for move, each in games.items()}
            precise = all(is_precise(each, rules, aim, confidence) for each in played)
            if precise and adviser.is_settled(values, look):
                bar.total = look.reshuffles
                break
    rows = {move: figures(each, rules, aim, confidence) for move, each in games.items()}
    for move, verdicts in roll_outs.verdicts(start, games, solves, budget).items():
        rows[move] |= winnable_columns(Estimate.of(rows[move], "win_rate"), verdicts, confidence)
    advice = adviser.advise(values, list(rows.values()), look)

    def standing(move: Move) -> tuple[float, ...]:
        means = (rows[move][name] for name in (aim.measure, "win_rate", "vegas_ev"))
        return move == advice.move, *means, move not in advice.pointless

    names = {"rules": rules.label, "policy": roll_outs.policy.label, "goal": aim.name}
    about = {"reshuffles": look.reshuffles, "screen_only": is_screen_only(start)}
    return table_of(
        {"move": str(move), "advice": move == advice.move, "plan": advice.routes[move].plan}
        | {"purpose": purpose(advice.routes[move], advice.pointless)}
        | {"recycle_cost": recycle_cost(advice.routes[move])}
        | names
        | about
        | {"best": move in advice.best, "own": move == advice.own}
        | {"pointless": move in advice.pointless}
        | rows[move]
        for move in sorted(moves, key=standing, reverse=True)
    )


def roll_outs_for(
    policy: PolicyLike, rules: Rules, goal: Goal, policy_seed: int, jobs: int | None
) -> RollOuts:
    player = resolve_policy(policy).for_goal(goal.name, rules)
    player.warn_under(rules)
    return RollOuts(
        player, whole_number("policy_seed", policy_seed, 0, MAX_SEED), thread_count(jobs)
    )
