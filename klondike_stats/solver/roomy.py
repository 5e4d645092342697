"""Roomy.

The roomy game keeps the order of the stock, and drops the competition for places. Any card that is
face up or home hosts any number of guests, one open column takes every king, and no card covers
another. A move in the columns then never hurts, so all are made at once, and only the stock leaves
a choice.
"""

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.cardsets import guests, next_up
from klondike_stats.solver.node import Node, Problem, make_move, talon_index


@hot_kernel
def playable_with_room(node: Node, problem: Problem) -> int:
    """Return the cards that have somewhere to go in the roomy game."""
    spaces = problem.fills_space if node.open_columns else 0
    return next_up(node.home) | guests(node.leads | node.placed | node.home) | spaces


@kernel
def settle_with_room(node: Node, problem: Problem) -> None:
    """Make every move that cannot hurt in the roomy game."""
    while True:
        going_up = next_up(node.home) & node.placed
        node.home, node.placed = node.home | going_up, node.placed ^ going_up
        playable = playable_with_room(node, problem)
        cards = playable & node.leads
        if not (cards or going_up):
            cards = _next_in_draw_one(node, problem, playable)
        if cards:
            make_move(node, problem, lowest(cards))
        elif not going_up:
            return


@hot_kernel
def _next_in_draw_one(node: Node, problem: Problem, playable: int) -> int:
    """Return the first playable card of this pass in draw 1, where playing it hides no other."""
    cards = playable & node.talon if problem.draw == 1 else 0
    first, soonest = 0, 64
    while cards:
        index = talon_index(node, problem, lowest(cards))
        if node.turned - 1 <= index < soonest:
            first, soonest = only(lowest(cards)), index
        cards = without_lowest(cards)
    return first
