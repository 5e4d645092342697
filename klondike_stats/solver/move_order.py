"""Listing the moves to try from a node of the set search, ordered by how promising they are."""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.cards import foundation_tops, guests, hosts, next_up
from klondike_stats.solver.node import PLENTY, UP, Node, Problem, reachable, talon_index
from klondike_stats.solver.pruning import safe_cards, useful_hosts
from klondike_stats.solver.relaxation import (
    fitting,
    ghosts_of,
    holds_together,
    playable_with_room,
    spare_columns,
    standing,
    uncoverable,
    with_free_host,
)

_MOVE_BITS = 7


class Options(Record):
    count: int
    ranked: Array[int] = inline(np.int32, 56)  # four cards can go up, and at most 52 be placed


@kernel
def list_options(node: Node, problem: Problem, options: Options) -> None:
    if problem.roomy:
        options.count, playable = 0, playable_with_room(node, problem)
        _add_stock_cards(node, problem, options, 0, playable, playable)
        return
    face_up, ghosts = node.leads | node.placed, ghosts_of(node, problem)
    one, two = standing(problem, node.leads, node.placed, ghosts)
    free_hosts, free_with_ghosts = (
        with_free_host(face_up, one, two),
        with_free_host(face_up | ghosts, one, two),
    )
    spare = spare_columns(node, face_up | ghosts, one, two)
    fits, bare = fitting(problem, free_hosts, spare), uncoverable(problem, free_hosts, spare)
    may_fit = (fits | guests(free_with_ghosts)) & node.awaited
    wanted = next_up(node.home) & node.awaited
    options.count = 0
    gone_up = _add_cards_up(
        node, problem, options, wanted & face_up & (free_with_ghosts | bare), bare
    )
    # A ghost is better than a placed card, so with ghosts a card that can go up is never placed.
    _add_leads(
        node, problem, options, node.leads & may_fit & ~(gone_up if problem.ghosts else 0), fits
    )
    may_fit &= ~wanted if problem.ghosts else -1
    useful = useful_hosts(node, problem, one if problem.any_space else 0)
    if problem.free_stock and problem.lazy_stock:
        _add_stock_cards(node, problem, options, wanted, may_fit & useful & ~free_with_ghosts, fits)
    else:
        _add_stock_cards(node, problem, options, wanted, may_fit, fits)
    if problem.take_backs:
        _add_take_backs(node, problem, options, may_fit)


@hot_kernel
def take_best(options: Options) -> int:
    """Remove and return the most promising move."""
    options.count -= 1
    return options.ranked[options.count] & only(_MOVE_BITS) - 1


@hot_kernel
def drop_options(options: Options, down: int, up: int) -> None:
    """Remove the moves of the cards `down` to a column, and of the cards `up` to a foundation."""
    kept = 0
    for index in range(options.count):
        ranked = options.ranked[kept] = options.ranked[index]
        kept += ~(up if ranked & UP else down) >> (ranked & UP - 1) & 1
    options.count = kept


@hot_kernel
def _add(options: Options, problem: Problem, move: int, priority: int) -> None:
    ranked, place = priority + problem.jitter[move] << _MOVE_BITS | move, options.count
    while place and options.ranked[place - 1] > ranked:
        options.ranked[place] = options.ranked[place - 1]
        place -= 1
    options.ranked[place] = ranked
    options.count += 1


@hot_kernel
def _add_cards_up(node: Node, problem: Problem, options: Options, cards: int, bare: int) -> int:
    added = 0
    while cards:
        card = lowest(cards)
        leads, placed = node.leads & ~only(card), node.placed & ~only(card)
        if only(card) & bare or holds_together(node, problem, leads, placed):
            _add(
                options,
                problem,
                card | UP,
                200 + problem.depth[card] if leads != node.leads else 150,
            )
            added |= only(card)
        cards = without_lowest(cards)
    return added


@hot_kernel
def _add_leads(node: Node, problem: Problem, options: Options, cards: int, fits: int) -> None:
    while cards:
        card = lowest(cards)
        if _can_place(node, problem, only(card), fits):
            king_waits = (node.leads | node.talon) & problem.kings
            _add(
                options,
                problem,
                card,
                180 + problem.depth[card] if problem.depth[card] or king_waits else 40,
            )
        cards = without_lowest(cards)


@hot_kernel
def _add_stock_cards(
    node: Node, problem: Problem, options: Options, wanted: int, placeable: int, fits: int
) -> None:
    this_pass, next_pass = reachable(node, problem)
    if problem.draw == 1 and problem.same_reach and not problem.free_stock:
        sure = wanted if problem.ghosts else wanted & safe_cards(node.home, problem)
        this_pass, next_pass = _up_to_first(node, problem, sure & node.talon, this_pass, next_pass)
    cards = node.talon & (wanted | placeable)
    frees_a_lead = hosts(node.leads)
    frees_a_lead |= hosts(frees_a_lead & node.talon)
    while cards:
        card = lowest(cards)
        index = talon_index(node, problem, card)
        if only(index) & (this_pass | next_pass):
            if node.recycles == PLENTY:  # a later card shifts fewer of the others
                priority, bonus = 70 + index, 30
            else:  # an earlier one passes over fewer
                priority, bonus = (100 if only(index) & this_pass else 30) - index, 2
            if only(card) & wanted:
                _add(options, problem, card | UP, priority + bonus)
            if only(card) & placeable and _can_place(node, problem, only(card), fits):
                _add(options, problem, card, priority + (bonus if only(card) & frees_a_lead else 0))
        cards = without_lowest(cards)


@hot_kernel
def _up_to_first(
    node: Node, problem: Problem, sure: int, this_pass: int, next_pass: int
) -> tuple[int, int]:
    """Return the reachable indices, cut off after the first card of this pass that is `sure`.

    In draw 1, turning past a card that is best at home is worse than putting it up and going on.
    """
    indices = 0
    while sure:
        indices, sure = (
            indices | only(talon_index(node, problem, lowest(sure))),
            without_lowest(sure),
        )
    first = indices & this_pass
    return (this_pass & (first ^ first - 1), 0) if first else (this_pass, next_pass)


@hot_kernel
def _add_take_backs(node: Node, problem: Problem, options: Options, fits: int) -> None:
    cards = foundation_tops(node.home) & fits
    while cards:
        card = lowest(cards)
        if not only(card) & safe_cards(node.home ^ only(card), problem):
            _add(options, problem, card, 45 if only(card) & hosts(node.leads) else 0)
        cards = without_lowest(cards)


@hot_kernel
def _can_place(node: Node, problem: Problem, card: int, fits: int) -> bool:
    """Return whether a card can be placed. If its host is a ghost, that needs a place too."""
    return bool(card & fits) or holds_together(
        node, problem, node.leads & ~card, node.placed | card
    )
