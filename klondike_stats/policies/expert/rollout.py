"""`expert` playing a determinized game to its end, and what the result is worth."""

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.finish import all_seen, try_to_finish
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import is_over
from klondike_stats.engine.moves import NO_MOVE
from klondike_stats.engine.play import play_move
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, States, is_won
from klondike_stats.policies.expert.choice import choose
from klondike_stats.policies.expert.recall import forget
from klondike_stats.policies.expert.records import (
    DOLLARS,
    WINS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)


@kernel
def roll_out(
    states: States,
    settings: ExpertSettings,
    memory: ExpertMemory,
    scratch: ExpertScratch,
    deal: Cards,
    line: Moves,
) -> None:
    """Play to the end, starting with the plan in hand. It sees cards only as they turn."""
    state = states[0]
    while not is_over(state):
        if not memory.move and all_seen(state) and try_to_finish(states, deal, line):
            break
        move = choose(state, settings, memory, scratch)
        if move == NO_MOVE:
            break
        play_move(state, deal, move)
    # The recall is refreshed only when slots change, and another game has other cards in them.
    forget(scratch.recall)


@hot_kernel
def reward(state: State, goal: int, shaping: float) -> float:
    """About 1 for a win. Reward shaping: turned cards tell which of two losses came nearer."""
    if goal == WINS:
        return is_won(state) - shaping * state.cards_face_down / state.rules.cards_to_win
    if goal == DOLLARS:
        return state.cards_home / state.rules.cards_to_win
    return state.kept_score / (12 * state.rules.cards_to_win)
