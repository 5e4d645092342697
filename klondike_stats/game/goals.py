"""What a game is played for. Players, tests and headlines all take this one value."""

from typing import NamedTuple

from klondike_stats.errors import unknown
from klondike_stats.game.rules import Rules


class Goal(NamedTuple):
    name: str
    column: str  # of a table of games
    measure: str  # its mean, in a summary
    kind: str  # how that is written
    difference: str  # between two players, in a comparison
    difference_kind: str


GOALS = {
    goal.name: goal
    for goal in (
        Goal("wins", "won", "win_rate", "rate", "win_rate_diff", "points"),
        Goal("dollars", "vegas", "vegas_ev", "money", "vegas_ev_diff", "money"),
        Goal("score", "score", "mean_score", "number", "score_diff", "number"),
    )
}


def goal_of(rules: Rules | str, chosen: str = "auto") -> Goal:
    """Return the goal that the rules give, unless another is chosen."""
    if chosen not in ("auto", *GOALS):
        raise unknown("goal", chosen, ("auto", *GOALS))
    return GOALS[Rules.parse(rules).goal if chosen == "auto" else chosen]
