"""The solver's node: a position as sets of cards instead of columns.

Twins take the same cards. If one of two face-up twins is covered, its cover can move to the other
and back, and if both are, neither can be uncovered until a cover goes up. So which twin a card
lies on never matters. All that does is how many cards lie on each pair, and that follows from the
set of cards that have been placed. Splitting a run is then no move of its own.

Where any card may fill a space, one in a space can move to a free host and back. So every card is
taken to lie on a host if there is one, and the cards that are short of hosts count as spaces used.

Turning the stock is no move either: a move plays any card that turning can reach.
"""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.cards import ACES, DECK
from klondike_stats.engine.placing import has_free_spaces
from klondike_stats.engine.state import MAX_STOCK, State, card_at

PLENTY = 31  # recycles left, when they cannot run out: each useful one plays one of 24 cards


class Node(Record):
    dealt: int  # column cards that have never moved
    leads: int  # those of them that are face up
    placed: int  # the other column cards
    home: int
    talon: int  # the cards in the stock and waste
    slots: int  # their places in the dealt stock
    turned: int  # how many of them are in the waste
    recycles: int  # how many are left
    open_columns: int  # columns with no dealt card left
    awaited: int  # the cards that may move next; see pruning.py


class Problem(Record):
    """The game that one search plays: the real one, or a relaxation that bounds it."""

    draw: int
    beat: int  # the talon indices that a pass brings to the top
    take_backs: bool
    ghosts: bool  # these two are explained in relaxation.py
    roomy: bool
    free_stock: bool  # every stock card can be played at any time
    for_cards: bool
    safe_cards: bool  # these three are prunings
    lazy_stock: bool
    same_reach: bool
    kings: int  # tests play with fewer ranks
    any_space: bool
    jitter: Array[int] = inline(np.int8, 128)  # added to each move's priority; see `_restart`
    fills_space: int
    beneath: Array[int] = inline(np.int64, 52)  # the card that each was dealt on, as a set
    depth: Array[int] = inline(np.int64, 52)  # how many cards were dealt under it
    slot: Array[int] = inline(np.int64, 52)


# A move is a card, plus this if it goes up. The position says where the card comes from.
UP = 64


@kernel
def set_up(node: Node, problem: Problem, state: State) -> None:
    """Write a state whose cards are all revealed into a blank node and problem."""
    problem.kings = ACES << state.rules.cards_to_win - 4
    problem.any_space = has_free_spaces(state.rules)
    problem.fills_space = DECK if problem.any_space else problem.kings
    for column in range(state.rules.columns):
        _set_up_column(node, problem, state, column)
    node.slots = state.stock | state.waste
    for slot in range(MAX_STOCK):
        if node.slots & only(slot):
            problem.slot[state.talon[slot]] = slot
            node.talon |= only(state.talon[slot])
    node.home, node.turned, node.awaited = state.home, size(state.waste), DECK
    node.recycles = min(state.rules.max_recycles - state.recycles, PLENTY)


@kernel
def _set_up_column(node: Node, problem: Problem, state: State, column: int) -> None:
    """Write one column. Its first face-up card counts as dealt, and those on it as placed."""
    dealt = min(state.face_down[column] + 1, state.height[column])
    # A card with nothing under it that could fill a space is as good as placed in one.
    if dealt == 1 and only(card_at(state, column, 0)) & problem.fills_space:
        dealt = 0
    beneath = 0
    for depth in range(dealt):
        card = card_at(state, column, depth)
        problem.depth[card], problem.beneath[card] = depth, beneath
        beneath = only(card)
        node.dealt |= beneath
    node.leads |= beneath
    node.placed |= state.run[column] & ~beneath
    node.open_columns += dealt == 0


@hot_kernel
def talon_index(node: Node, problem: Problem, card: int) -> int:
    return size(node.slots & only(problem.slot[card]) - 1)


@hot_kernel
def reachable(node: Node, problem: Problem) -> tuple[int, int]:
    """Return the talon indices that come on top in this pass, and those that do after a recycle."""
    everything = only(size(node.slots)) - 1
    if problem.free_stock:
        return everything, 0
    last = everything ^ everything >> 1
    this_pass = only(node.turned) >> 1 | problem.beat << node.turned | last
    return this_pass & everything, problem.beat & everything if node.recycles else 0


@hot_kernel
def fresh_pass_cards(node: Node, problem: Problem) -> int:
    """Return the talon cards that a pass from the start of the stock brings to the top."""
    cards, talon = 0, node.talon
    while talon:
        card, talon = lowest(talon), without_lowest(talon)
        cards |= (problem.beat >> talon_index(node, problem, card) & 1) << card
    return cards


@hot_kernel
def make_move(node: Node, problem: Problem, move: int) -> None:
    card = only(move & ~UP)
    if card & node.talon:
        _take_from_talon(node, problem, move & ~UP)
    elif card & node.leads:
        _take_lead(node, problem, move & ~UP)
    node.home = node.home | card if move & UP else node.home & ~card
    node.placed = node.placed & ~card if move & UP else node.placed | card


@hot_kernel
def _take_from_talon(node: Node, problem: Problem, card: int) -> None:
    if not problem.free_stock:
        index = talon_index(node, problem, card)
        if node.recycles != PLENTY and not reachable(node, problem)[0] & only(index):
            node.recycles -= 1
        node.turned = index
    node.talon ^= only(card)
    node.slots ^= only(problem.slot[card])


@hot_kernel
def _take_lead(node: Node, problem: Problem, card: int) -> None:
    turned_up = problem.beneath[card]
    settled = turned_up & problem.fills_space if problem.depth[card] == 1 else 0
    node.dealt ^= only(card) | settled
    node.leads ^= only(card) | turned_up ^ settled
    node.placed |= settled
    node.open_columns += turned_up == settled
