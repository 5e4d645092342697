"""Beam search for a short winning line.

All positions so many card moves from the start are made from those one move nearer, and only the
most promising are kept. A position is dropped with a proof if it cannot beat the best line. So a
search that never has to drop any other has tried all that could, and the best line is a shortest.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Array, Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.cards import DECK
from klondike_stats.engine.moves import WASTE, Moves, card_of, source_of, target_of
from klondike_stats.engine.state import UNLIMITED, Cards, State, States, card_at, is_won
from klondike_stats.solver.set_search import StopFlag
from klondike_stats.solver.steps import (
    Steps,
    list_steps,
    move_in,
    position_key,
    settled_cards,
    take_step,
)
from klondike_stats.solver.transpositions import Extent, Words, contains, insert, start_empty

BEAM_DEPTH = 400  # card moves
CHILDREN = 24  # places for each position's children, on average
_LONGEST = 2047  # moves, which fit the spare bits of a key
_RANKS = 4096
_SUIT = DECK // 0xF  # shifted by a card: that card and the higher ones of its suit


class Child(Record):
    parent: int = inline(np.int32)
    step: int = inline(np.int32)
    next: int = inline(np.int32)  # of the same rank, or -1


class Beam(Record):
    width: int
    budget: int
    nodes: int
    length: int  # of the best line so far
    exhaustive: bool  # whether every dropped position was proved to be no better
    count: int  # of children
    first: Array[int] = inline(np.int32, _RANKS)  # child of each rank, or -1
    trial: State
    extent: Extent
    found: Steps
    scrap: Moves = inline(np.int32, _LONGEST + 256)


Children: TypeAlias = Array[Child]
Trail: TypeAlias = NDArray[np.int32]  # by depth and place: the parent's place, and the step


@entry_point
def run_beam(
    beam: Beam,
    start: State,
    deal: Cards,
    states: States,
    children: Children,
    trail: Trail,
    words: Words,
    line: Moves,
    stop: StopFlag,
) -> None:
    """Search with one beam width, and write to `line` any win shorter than `beam.length`.

    `states` must have room for two layers.
    """
    start_empty(words, beam.extent)
    states[0], kept, beam.exhaustive = start, 1, True
    for depth in range(BEAM_DEPTH):
        layer = (depth & 1) * beam.width
        beam.count = 0
        for rank in range(_RANKS):
            beam.first[rank] = -1
        for place in range(kept):
            if beam.nodes >= beam.budget or stop[0]:
                beam.exhaustive = False
                return
            winning = _add_children(beam, states[layer + place], deal, children, place)
            if winning:
                _write_line(beam, start, deal, trail, line, depth, place, winning)
        kept = _keep_the_best(beam, deal, states, children, trail, words, depth)
        if kept == 0:
            return
    beam.exhaustive = False


@kernel
def _add_children(beam: Beam, state: State, deal: Cards, children: Children, place: int) -> int:
    """Rank a position's children. Return a step that wins sooner than the best line, or 0."""
    list_steps(state, beam.found)
    _force_a_safe_card(state, beam.found)
    winning = 0
    for index in range(beam.found.count):
        step, child = beam.found.steps[index], beam.trial
        beam.trial = state
        beam.nodes += 1
        take_step(child, deal, beam.scrap, step)
        least = child.moves + _least_moves_left(child)
        if least >= beam.length:
            continue
        if is_won(child):
            beam.length, winning = child.moves, step
        elif beam.count == len(children) or least > _LONGEST:
            beam.exhaustive = False
        else:
            rank = min(_rank(child, least), _RANKS - 1)
            entry = children[beam.count]
            entry.parent, entry.step, entry.next = place, step, beam.first[rank]
            beam.first[rank] = beam.count
            beam.count += 1
    return winning


@hot_kernel
def _force_a_safe_card(state: State, found: Steps) -> None:
    """Keep only the step that puts a safe column card up, if there is one.

    The card must go up some time, and whatever would have come to lie on it can go up instead.
    """
    for index in range(found.count):
        move = move_in(found.steps[index])
        card = only(card_of(move))
        if source_of(move) < WASTE < target_of(move) and card & settled_cards(
            state, state.home, False
        ):
            found.steps[0], found.count = found.steps[index], 1
            return


@kernel
def _least_moves_left(state: State) -> int:
    """Return a lower bound on the moves that a win still needs.

    Each card must go up, the stock must be turned, and a card that lies above a lower one of its
    suit must move first.
    """
    moves = state.rules.cards_to_win - state.cards_home
    if state.rules.jokers:  # which need never be turned to
        return moves
    moves += (size(state.stock) + state.rules.draw - 1) // state.rules.draw
    for column in range(state.rules.columns if state.rules.decks == 1 else 0):
        blocking = run_blocks = 0
        for depth in range(state.height[column]):
            card = card_at(state, column, depth)
            blocks = blocking >> card & 1
            moves += blocks if depth < state.face_down[column] else 0
            run_blocks |= blocks if depth >= state.face_down[column] else 0  # a run moves as one
            blocking |= _SUIT << card
        moves += run_blocks
    return moves


@hot_kernel
def _rank(state: State, least: int) -> int:
    """Return a position's heuristic cost: the lower bound, plus a guess at the other moves."""
    blocking = blockers = 0
    slots = state.waste
    while slots:
        card = state.talon[lowest(slots)]
        blockers += blocking >> card & 1
        blocking |= _SUIT << card
        slots = without_lowest(slots)
    to_come = state.cards_face_down + size(state.waste)
    to_go_up = state.rules.cards_to_win - state.cards_home
    return 4 * least + 3 * to_come + 2 * (size(state.stock) + blockers) - to_go_up


@kernel
def _keep_the_best(
    beam: Beam,
    deal: Cards,
    states: States,
    children: Children,
    trail: Trail,
    words: Words,
    depth: int,
) -> int:
    """Fill the next layer with the best-ranked new children, and return how many there are."""
    parents, layer, kept = (depth & 1) * beam.width, (~depth & 1) * beam.width, 0
    for rank in range(_RANKS):
        index = beam.first[rank]
        while index >= 0:
            if kept == beam.width:
                beam.exhaustive = False
                return kept
            child = children[index]
            states[layer + kept] = states[parents + child.parent]
            take_step(states[layer + kept], deal, beam.scrap, child.step)
            if _is_soonest(beam, words, states[layer + kept]):
                trail[depth, kept, 0], trail[depth, kept, 1] = child.parent, child.step
                kept += 1
            index = child.next
    return kept


@hot_kernel
def _is_soonest(beam: Beam, words: Words, state: State) -> bool:
    """Record a position, and return whether no line has reached it in as few moves."""
    recycles = 0 if state.rules.max_recycles == UNLIMITED else state.recycles
    first, second = position_key(state, size(state.waste), recycles)
    key = first, second & DECK | _LONGEST - state.moves << 52
    if contains(words, beam.extent, key, True):
        return False
    insert(words, beam.extent, key)
    return True


@kernel
def _write_line(
    beam: Beam,
    start: State,
    deal: Cards,
    trail: Trail,
    line: Moves,
    depth: int,
    place: int,
    last: int,
) -> None:
    steps = beam.found.steps
    steps[depth] = last
    for earlier in range(depth - 1, -1, -1):
        place, steps[earlier] = trail[earlier, place, 0], trail[earlier, place, 1]
    beam.trial = start
    for index in range(depth + 1):
        take_step(beam.trial, deal, line, steps[index])
