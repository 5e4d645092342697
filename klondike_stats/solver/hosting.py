"""Which pairs of twins have a free host, in the real game and in the game with ghosts.

The game with ghosts is a relaxation. A card that goes up stays up for good, yet its ghost may
stand in a column whenever a card needs it as a host, whatever lies above it on the foundation.
Every real line is a line there too: leave out the take-backs, and let ghosts stand in for the
cards taken back. So what cannot be reached with ghosts cannot be reached at all.

Only ghosts that are needed stand, so they are no part of a position. Counts of 0, 1 or 2 for each
pair are held as two card sets, "at least one" and "both", with the two twins' bits alike.
"""

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.bits import size
from klondike_stats.engine.cardsets import guests, hosts, twins
from klondike_stats.solver.node import Node, Problem


@hot_kernel
def ghosts_of(node: Node, problem: Problem) -> int:
    return node.home if problem.ghosts else 0


@hot_kernel
def standing(leads: int, placed: int, ghosts: int) -> tuple[int, int]:
    """The pairs with at least one card that needs a host, and those with two."""
    one, two = placed | twins(placed), placed & twins(placed)
    one_lead, two_leads = leads | twins(leads), leads & twins(leads)
    while ghosts:  # a ghost that is called on needs a host of its own
        called_twice = hosts(two)
        more = one | hosts(one) & ~one_lead | called_twice & ~two_leads
        more_twice = two | called_twice & ~one_lead
        if more == one and more_twice == two:
            break
        one, two = more, more_twice
    return one, two


@hot_kernel
def with_free_host(cards: int, one: int, two: int) -> int:
    """The pairs that have more members among `cards` than cards standing on them."""
    return (cards | twins(cards)) & ~hosts(one) | cards & twins(cards) & ~hosts(two)


@hot_kernel
def spare_columns(node: Node, problem: Problem, one: int, two: int) -> int:
    return node.open_columns - (size(one & problem.kings) + size(two & problem.kings) >> 1)


@hot_kernel
def fitting(node: Node, problem: Problem, free_hosts: int, one: int, two: int) -> int:
    """The cards that these pairs, or an empty column, would take."""
    return guests(free_hosts) | (problem.kings if spare_columns(node, problem, one, two) > 0 else 0)


@kernel
def holds_together(node: Node, problem: Problem, leads: int, placed: int) -> bool:
    """Whether every placed card, and every ghost that they call on, would have a host."""
    one, two = standing(leads, placed, node.home)
    cards = leads | placed | node.home
    below_kings = (problem.kings & -problem.kings) - 1
    short = hosts(one & below_kings) & ~(cards | twins(cards))
    short |= hosts(two & below_kings) & ~(cards & twins(cards))
    return short == 0 and spare_columns(node, problem, one, two) >= 0
