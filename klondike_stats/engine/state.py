"""The state: all that a fair player knows of a game, in one record.

It never holds a card that the player has not seen. Those stay in the deal, which only the engine
reads, so a policy that is handed the state has nothing to peek at.

    columns[c]   UNSEEN UNSEEN 9S 8H 7C          face_down[c] = 2, height[c] = 5
                               ^lead ^top

    talon        4D  --  KC  2S  --  UNSEEN ...  the dealt stock; cards keep their slots
    waste        1   0   1   0   0   0           slots in the waste; the highest is on top
    stock        0   0   0   1   0   1           slots in the stock; the lowest is turned next
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Array, Grid, Record, hot_kernel, inline
from klondike_stats.engine.bits import first_eight_meeting, lowest, without_lowest
from klondike_stats.engine.cards import foundation_tops

MAX_COLUMNS = 9
# Six face-down cards, then king to ace three times over with a joker at each of the two joins.
LONGEST_COLUMN = 6 + 3 * 13 + 2
MAX_STOCK = 59
LARGEST_DEAL = 104
UNLIMITED = 2**62

# A deal's cards: each column from its buried card up, then the stock, first turned first.
# A batch of deals has one such row a deal.
Cards: TypeAlias = NDArray[np.int8]


class Rulebook(Record):
    """`Rules` as kernels read them."""

    draw: int
    max_recycles: int
    take_backs: int
    fills_space: int  # the cards that an empty column takes
    whole_runs: int
    sees_packet: int
    columns: int
    decks: int
    jokers: int
    stock_size: int
    cards_to_win: int
    foundation_points: int
    waste_points: int
    turn_points: int
    take_back_penalty: int
    charge_a_recycle: int
    free_recycles: int
    lowest_score: int
    move_cap: int


class State(Record):
    rules: Rulebook
    # Card sets for each column, and their unions.
    top: Array[int] = inline(np.int64, MAX_COLUMNS)  # the top card, or SPACE
    lead: Array[int] = inline(np.int64, MAX_COLUMNS)  # the first face-up card, unless a bare king
    run: Array[int] = inline(np.int64, MAX_COLUMNS)  # the face-up cards
    tops: int
    leads: int
    face_up: int
    fitting: int  # the cards that some column takes, jokers aside
    # Card sets for the foundations.
    home: int
    home_twice: int  # the second copies, with two decks
    wanted: int  # the cards that can go up now
    # Sets of talon slots.
    stock: int
    waste: int
    unseen: int
    waste_top: int  # as a card set, which is empty when the waste is
    # Counters.
    cards_home: int
    cards_face_down: int
    score: int
    moves: int
    recycles: int
    moved_this_pass: int
    most_home: int  # the most cards that have been home at once
    stalled: int  # card moves since one was turned, left the waste or raised `most_home`
    # The counters after the last card move, which are the ones that a game is recorded with.
    kept_score: int
    kept_moves: int
    kept_recycles: int
    height: Array[int] = inline(np.int8, MAX_COLUMNS)
    face_down: Array[int] = inline(np.int8, MAX_COLUMNS)
    dealt_at: Array[int] = inline(np.int8, MAX_COLUMNS)  # where in the deal its cards start
    talon: Array[int] = inline(np.int8, MAX_STOCK)
    columns: Grid[int] = inline(np.int8, MAX_COLUMNS, LONGEST_COLUMN)


# Two states: one to play on, and a spare on which auto-complete rehearses.
States: TypeAlias = Array[State]


@hot_kernel
def columns_holding(per_column: Array[int], cards: int) -> int:
    """Return the set of columns whose `top`, `lead` or `run` has one of these cards."""
    return first_eight_meeting(per_column, cards) | int(per_column[8] & cards != 0) << 8


@hot_kernel
def dealt_before(column: int) -> int:
    """Return how many cards of a deal come before this column's."""
    return column * (column + 1) >> 1


@hot_kernel
def deal_size(state: State) -> int:
    return state.rules.cards_to_win + state.rules.jokers


@hot_kernel
def card_at(state: State, column: int, depth: int) -> int:
    """Return the card at this depth of a column, counted from the buried end."""
    return state.columns[column, depth]


@hot_kernel
def run_length(state: State, column: int) -> int:
    return state.height[column] - state.face_down[column]


@hot_kernel
def returnable(state: State) -> int:
    """Return the cards that the rules let come back from the foundations."""
    return (
        foundation_tops(state.home) | foundation_tops(state.home_twice)
        if state.rules.take_backs
        else 0
    )


@hot_kernel
def lowest_foundation(state: State) -> int:
    """Return the height of the lowest foundation."""
    return lowest(~(state.home_twice if state.rules.decks == 2 else state.home)) >> 2


@hot_kernel
def after_draw(stock: int, draw: int) -> int:
    """Return the stock slots that one draw leaves."""
    if draw == 3:  # the usual case, spelled out because the loop below is slower
        return without_lowest(without_lowest(without_lowest(stock)))
    for _ in range(draw):
        stock = without_lowest(stock)
    return stock


@hot_kernel
def can_recycle(state: State) -> bool:
    return state.stock == 0 and state.waste != 0 and state.recycles < state.rules.max_recycles


@hot_kernel
def is_won(state: State) -> bool:
    return state.cards_home == state.rules.cards_to_win
