"""What a finished game is worth, to a practice game and to a roll-out."""

from klondike_stats.compiled import hot_kernel
from klondike_stats.engine.state import State, is_won
from klondike_stats.policies.expert.records import DOLLARS, WINS


@hot_kernel
def reward(state: State, goal: int, shaping: float) -> float:
    """Return what a finished game is worth to a practice game or a roll-out: about 1 for a win.

    `shaping` charges for each card left face down, which tells which of two losses came nearer.
    """
    if goal == WINS:
        return is_won(state) - shaping * state.cards_face_down / state.rules.cards_to_win
    if goal == DOLLARS:
        return state.cards_home / state.rules.cards_to_win
    return state.kept_score / (12 * state.rules.cards_to_win)
