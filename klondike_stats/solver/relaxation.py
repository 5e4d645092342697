"""The solver's two relaxations, and the counting of free hosts that the real game shares.

In the game with ghosts, a card that goes up stays up for good, yet its ghost may stand in a column
whenever a card needs it as a host, whatever lies above it on the foundation. Every real line is a
line there too: leave out the take-backs, and let ghosts stand in for the cards taken back. So what
cannot be reached with ghosts cannot be reached at all.

Only ghosts that are needed stand, so they are no part of a position. Counts of 0, 1 or 2 for each
pair of twins are held as two card sets, "at least one" and "both", with the twins' bits alike.

The roomy game keeps the order of the stock, and drops the competition for places. Any card that is
face up or home hosts any number of guests, one open column takes every king, and no card covers
another. A move in the columns then never hurts, so all are made at once, and only the stock leaves
a choice.
"""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.cards import DECK, guests, hosts, next_up, twins
from klondike_stats.solver.node import Node, Problem, make_move, talon_index


@hot_kernel
def ghosts_of(node: Node, problem: Problem) -> int:
    return node.home if problem.ghosts else 0


@hot_kernel
def standing(problem: Problem, leads: int, placed: int, ghosts: int) -> tuple[int, int]:
    """Return the pairs with at least one card that needs a host or a space, and those with two.

    Where a space takes any card, only ghosts that exist are called on. Calling on them all never
    uses more spaces, since at worst the ghost takes the space that its guest would have.
    """
    one, two = _pairs(placed)
    one_lead, two_leads = _pairs(leads)
    pack = problem.kings | problem.kings - 1
    one_exists, two_exist = _pairs(leads | placed | ghosts if problem.any_space else pack)
    while ghosts:  # a ghost that is called on needs a host of its own
        called, called_twice = hosts(one) & one_exists, hosts(two) & two_exist
        more = one | called & ~one_lead | called_twice & ~two_leads
        more_twice = two | called_twice & ~one_lead
        if more == one and more_twice == two:
            break
        one, two = more, more_twice
    return one, two


@hot_kernel
def _pairs(cards: int) -> tuple[int, int]:
    """Return the pairs of twins with at least one of these cards, and those with both."""
    return cards | twins(cards), cards & twins(cards)


@hot_kernel
def with_free_host(cards: int, one: int, two: int) -> int:
    """Return the pairs that have more members among `cards` than cards standing on them."""
    return (cards | twins(cards)) & ~hosts(one) | cards & twins(cards) & ~hosts(two)


@hot_kernel
def short_of_hosts(cards: int, one: int, two: int) -> tuple[int, int]:
    """Return the pairs whose first standing card has no host in `cards`, and whose second."""
    one_host, two_hosts = _pairs(cards)
    return one & ~guests(one_host), two & ~guests(two_hosts)


@hot_kernel
def spare_columns(node: Node, cards: int, one: int, two: int) -> int:
    """Return how many open columns are left once each card with no host has taken one."""
    first, second = short_of_hosts(cards, one, two)
    return node.open_columns - (size(first) + size(second) >> 1)


@hot_kernel
def fitting(problem: Problem, free_hosts: int, spare: int) -> int:
    """Return the cards that these pairs, or a spare column, would take."""
    return guests(free_hosts) | (problem.fills_space if spare > 0 else 0)


@hot_kernel
def uncoverable(problem: Problem, free_hosts: int, spare: int) -> int:
    """Return the cards that are bare, or whose cover can move to their twin or to a space."""
    return DECK if problem.any_space and spare > 0 else free_hosts


@kernel
def holds_together(node: Node, problem: Problem, leads: int, placed: int) -> bool:
    """Return whether every placed card, and every ghost that they call on, would have a place."""
    ghosts = ghosts_of(node, problem)
    one, two = standing(problem, leads, placed, ghosts)
    first, second = short_of_hosts(leads | placed | ghosts, one, two)
    homeless = (first | second) & ~problem.fills_space
    return homeless == 0 and spare_columns(node, leads | placed | ghosts, one, two) >= 0


@hot_kernel
def spare_now(node: Node, problem: Problem) -> int:
    ghosts = ghosts_of(node, problem)
    one, two = standing(problem, node.leads, node.placed, ghosts)
    return spare_columns(node, node.leads | node.placed | ghosts, one, two)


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
