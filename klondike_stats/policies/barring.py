"""Moves that a rule list has struck out. Every built-in asks before it picks one."""

from klondike_stats.compiled import hot_kernel
from klondike_stats.engine.bits import only
from klondike_stats.engine.legal import turn_stock
from klondike_stats.engine.moves import FOUNDATION, STOCK, card_of, count_of, source_of, target_of
from klondike_stats.engine.state import BARS, State


@hot_kernel
def is_barred(state: State, move: int) -> bool:
    """A bar on some cards holds for all the columns that they could go to."""
    return state.barring and state.barred[_way(move)] & only(card_of(move)) != 0


@hot_kernel
def barred_cards(state: State, source: int, up: bool) -> int:
    return state.barred[2 * source + up] if state.barring else 0


@hot_kernel
def may_turn(state: State) -> bool:
    return not (state.barring and is_barred(state, turn_stock(state)))


@hot_kernel
def bar(state: State, move: int) -> None:
    if not state.barring:
        state.barring = True
        for way in range(BARS):
            state.barred[way] = 0
    state.barred[_way(move)] |= only(card_of(move))


@hot_kernel
def lift_bars(state: State) -> None:
    state.barring = False


@hot_kernel
def _way(move: int) -> int:
    return 2 * source_of(move) + (target_of(move) == FOUNDATION) if count_of(move) else 2 * STOCK
