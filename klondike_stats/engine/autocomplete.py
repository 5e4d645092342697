"""Auto-complete: a fixed order of moves that takes over once it is sure to win."""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import lowest
from klondike_stats.engine.moves import (
    NO_MOVE,
    RECYCLE,
    Moves,
    column_card_up,
    turn_stock,
    waste_card_up,
)
from klondike_stats.engine.play import play_into_line, play_move
from klondike_stats.engine.state import Cards, State, States, columns_holding, is_won


@hot_kernel
def all_seen(state: State) -> bool:
    return state.cards_face_down | state.unseen == 0


@hot_kernel
def finishing_move(state: State) -> int:
    """Return auto-complete's move: the leftmost column card up, the waste card up, or a turn."""
    if state.tops & state.wanted:
        return column_card_up(state, lowest(columns_holding(state.top, state.wanted)))
    if state.waste_top & state.wanted:
        return waste_card_up(state)
    return turn_stock(state)


@kernel
def would_finish(states: States, deal: Cards, line: Moves) -> bool:
    """Return whether auto-complete wins, by playing it on the spare state.

    As many of its moves as fit are written to `line`.
    """
    states[1] = states[0]
    spare = states[1]
    spare.moved_this_pass = True  # a pass that began before the rehearsal proves nothing
    while not is_won(spare):
        move = finishing_move(spare)
        if move == NO_MOVE or (move == RECYCLE and not spare.moved_this_pass):
            return False
        if spare.moves < len(line):
            line[spare.moves] = move
        play_move(spare, deal, move)
    return True


@kernel
def try_to_finish(states: States, deal: Cards, line: Moves) -> bool:
    """Play auto-complete if it wins, and return whether it did. The game is then over."""
    if not would_finish(states, deal, line):
        return False
    if states[1].moves <= states[1].rules.move_cap:
        states[0] = states[1]
    else:
        _play_to_the_cap(states[0], deal, line)
    return True


@kernel
def _play_to_the_cap(state: State, deal: Cards, line: Moves) -> None:
    while state.moves < state.rules.move_cap:
        play_into_line(state, deal, line, line[state.moves])
