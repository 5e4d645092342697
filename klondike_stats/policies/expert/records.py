"""`expert`'s records: its settings, its memory of a game, and its scratch space for a decision."""

import numpy as np

from klondike_stats.compiled.declare import Array, Grid, Record, inline
from klondike_stats.engine.candidates import Memory, Plan, Queue
from klondike_stats.engine.state import LARGEST_DEAL, Cards, State, States
from klondike_stats.policies.expert.network import ROWS, WIDTH, Layer
from klondike_stats.policies.expert.recall import Recall

GOALS = ("wins", "dollars", "score")
WINS, DOLLARS, SCORE = range(3)

MAX_PLANS = 128  # 52 stock cards with 2 plans each is already more than columns can take
WAYS = 8  # how many plans of each fork the lookahead may try
MAX_FORKS, NO_FORK = 1024, -1


class ExpertSettings(Record):
    weights: Grid[int] = inline(np.int16, ROWS, WIDTH)
    goal: int
    card_points: int  # the most that one card's move scores, and at least 1
    recycle_charge: int  # the points for a recycle, or 0 if it pays them no heed
    point_table: int  # the feature that tells the other points
    recalls: int  # how many of the last stock cards it remembers
    foresight: int  # how many positions it may think through
    turns: int  # how many cards it would like a line to turn
    mistakes: int
    forces_low_cards: bool
    draws_singly: bool  # whether, short of passes, it has no plans beyond the waste's top card


class ExpertMemory(Memory):
    joker_moves: int  # how many of the latest plans were joker moves
    forgotten: int  # talon slots
    last_stock: int  # the stock when `forgotten` was last updated
    last_recycles: int


class Fork(Record):
    """A position in the lookahead, with its best plans in order. A way is an index into those."""

    parent: int
    way: int  # that leads here from the parent
    paid: int  # points, for the line that leads here
    tried: int
    chosen: int
    next: int  # the fork that the chosen way leads to
    places: Array[int] = inline(np.int8, WAYS)  # in the list of plans
    regrets: Array[int] = inline(np.int64, WAYS + 1)  # of the whole line
    plans: Array[Plan] = inline(Plan, WAYS)
    states: States = inline(State, 1)


class Foresight(Record):
    """The lookahead's tree of forks."""

    at: int  # the fork that the game has reached
    count: int
    memory: ExpertMemory
    blanks: Cards = inline(np.int8, LARGEST_DEAL)  # stands in for the deal
    regrets: Array[int] = inline(np.int32, MAX_FORKS)  # of each fork's next way
    keys: Array[np.uint64] = inline(np.uint64, MAX_FORKS)
    forks: Array[Fork] = inline(Fork, MAX_FORKS)


class ExpertScratch(Record):
    layer: Layer
    whereabouts: Array[int] = inline(np.int64, 3)
    hidden: int  # the cards that it cannot place
    ahead: int  # the known cards that come on top in the rest of this pass
    count: int
    plans: Array[Plan] = inline(Plan, MAX_PLANS)
    logits: Array[int] = inline(np.int64, MAX_PLANS)
    first_only: Queue  # always empty, so that only the first joker move is weighed
    recall: Recall  # worked out from the state, and kept for as long as it holds
    foresight: Foresight
