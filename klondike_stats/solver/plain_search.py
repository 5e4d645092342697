"""Depth-first search on the engine itself, for the rules that the search over sets cannot take.

One early mistake can cost such a search its whole budget. So it first makes many short attempts
with only the moves that have a purpose, each time in another order. Those can find a line, but
prove nothing. The last attempt tries every move, and alone can prove that there is no better.
"""

from typing import TypeAlias

import numpy as np

from klondike_stats.compiled.declare import Array, Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.cards import JOKERS, hosts, twins
from klondike_stats.engine.moves import (
    FOUNDATION,
    WASTE,
    Moves,
    card_of,
    count_of,
    source_of,
    target_of,
)
from klondike_stats.engine.rng import FOR_POLICY, Stream, random_below, start_stream
from klondike_stats.engine.state import UNLIMITED, Cards, State, card_at, is_won
from klondike_stats.solver.set_search import StopFlag
from klondike_stats.solver.steps import (
    MAX_STEPS,
    Steps,
    list_steps,
    move_in,
    position_key,
    ranked,
    settled_cards,
    take_step,
)
from klondike_stats.solver.transpositions import Extent, Words, contains, insert, start_empty

PLAIN_DEPTH = 2500
_SHORTEST_ATTEMPT = 2000  # nodes
_AIMLESS = 0  # the priority of a move without a purpose


class PlainFrame(Record):
    state: State
    step: int  # that led here
    left: int  # how many of its steps are untried
    steps: Array[int] = inline(np.int64, MAX_STEPS)


class PlainSearch(Record):
    safe_cards: bool  # these two are prunings
    same_reach: bool
    budget: int
    nodes: int
    cards: int  # what `best` reaches
    cards_upper: int
    for_cards: bool
    length: int  # of `best`, or -1 if no better line than the one given was found
    best: Array[int] = inline(np.int64, PLAIN_DEPTH)
    extent: Extent
    stream: Stream
    found: Steps


PlainFrames: TypeAlias = Array[PlainFrame]


@entry_point
def run_plain_search(
    search: PlainSearch,
    start: State,
    deal: Cards,
    frames: PlainFrames,
    words: Words,
    line: Moves,
    stop: StopFlag,
) -> int:
    """Improve on `cards` and `cards_upper`. Write any better line, and return its length or -1."""
    frames[0].state, search.length = start, -1
    start_stream(search.stream, FOR_POLICY, 0, 0)
    budget, attempt, exhausted = search.budget, 0, False
    for_attempts = search.nodes + (budget - search.nodes) // 4
    while search.cards < search.cards_upper and search.nodes < budget and not stop[0]:
        attempt += 1
        complete = exhausted or search.nodes >= for_attempts
        # Attempts are mostly short, and each power of two longer is half as frequent.
        length = _SHORTEST_ATTEMPT * (attempt & -attempt)
        search.budget = budget if complete else min(for_attempts, search.nodes + length)
        exhausted = _attempt(search, deal, frames, words, line, stop, complete)
        if complete:
            most = search.cards if search.for_cards else start.rules.cards_to_win - 1
            search.cards_upper = most if exhausted else search.cards_upper
            break
    for index in range(search.length):
        take_step(frames[0].state, deal, line, search.best[index])
    return frames[0].state.moves if search.length >= 0 else -1


@kernel
def _attempt(
    search: PlainSearch,
    deal: Cards,
    frames: PlainFrames,
    words: Words,
    line: Moves,
    stop: StopFlag,
    complete: bool,
) -> bool:
    """Run one depth-first search, and return whether it followed every line to its end."""
    start_empty(words, search.extent)
    _is_new(search, words, frames[0].state)
    _rank_steps(search, frames[0], complete)
    top, exhaustive = 0, True
    while top >= 0:
        frame, child = frames[top], frames[top + 1]
        if frame.left == 0:
            top -= 1
            continue
        if search.nodes >= search.budget or search.cards == search.cards_upper or stop[0]:
            return False
        search.nodes += 1
        frame.left -= 1
        child.state, child.step = frame.state, frame.steps[frame.left]
        take_step(child.state, deal, line, child.step)
        if not _is_new(search, words, child.state):
            continue
        _keep_if_better(search, frames, top + 1)
        if top + 2 == PLAIN_DEPTH or child.state.moves > len(line) - 256:
            exhaustive = False
            continue
        top += 1
        _rank_steps(search, child, complete)
    return exhaustive and search.cards < search.cards_upper


@kernel
def _is_new(search: PlainSearch, words: Words, state: State) -> bool:
    """Record a position, and return whether it was not yet in the transposition table.

    Stocks that reach the same cards count as one, as under `same_reach` in the search over sets.
    """
    turned, recycles = size(state.waste), state.recycles
    if search.same_reach and state.rules.max_recycles - recycles > size(state.stock | state.waste):
        turned, recycles = turned if state.stock and turned % state.rules.draw else 0, 0
    elif state.rules.max_recycles == UNLIMITED:
        recycles = 0
    key = position_key(state, turned, recycles)
    if contains(words, search.extent, key, False):
        return False
    insert(words, search.extent, key)
    return True


@kernel
def _keep_if_better(search: PlainSearch, frames: PlainFrames, top: int) -> None:
    state = frames[top].state
    if state.cards_home > search.cards and (search.for_cards or is_won(state)):
        search.cards, search.length = state.cards_home, top
        for index in range(top):
            search.best[index] = frames[index + 1].step


@kernel
def _rank_steps(search: PlainSearch, frame: PlainFrame, complete: bool) -> None:
    """Sort the steps to try, the most promising last."""
    state, found = frame.state, search.found
    list_steps(state, found)
    talon, frame.left = _talon_cards(state), 0
    for index in range(found.count):
        step = found.steps[index]
        move = move_in(step)
        card = only(card_of(move))
        settled = (
            card & settled_cards(state, state.home & ~card, search.for_cards) * search.safe_cards
        )
        if settled and source_of(move) < WASTE < target_of(move):
            frame.steps[0], frame.left = step, 1
            return
        if settled and source_of(move) == FOUNDATION:
            continue
        priority = _priority(state, move, talon)
        if complete or priority != _AIMLESS:
            _insert(
                frame, ranked(step, priority + random_below(search.stream, 8 if complete else 48))
            )


@hot_kernel
def _insert(frame: PlainFrame, step: int) -> None:
    place = frame.left
    while place and frame.steps[place - 1] > step:
        frame.steps[place] = frame.steps[place - 1]
        place -= 1
    frame.steps[place] = step
    frame.left += 1


@kernel
def _priority(state: State, move: int, talon: int) -> int:
    """Return a move's priority in the search order, or `_AIMLESS` if it has no purpose."""
    card, source, target = only(card_of(move)), source_of(move), target_of(move)
    waiting = hosts(state.leads)
    covers_a_joker = target < WASTE and state.top[target] & JOKERS != 0
    cost = 25 * covers_a_joker
    if source == FOUNDATION:
        return (
            30 if card & (waiting | hosts(talon) & ~state.tops) and not covers_a_joker else _AIMLESS
        )
    if source == WASTE:
        return 130 if target == FOUNDATION else (120 if card & waiting else 80) - cost
    depth = state.height[source] - count_of(move)
    if depth and depth == state.face_down[source]:
        return 160 + 2 * depth - cost
    if target == FOUNDATION:
        return 125
    if depth == 0:
        return 100 - 2 * cost
    uncovered = only(card_at(state, source, depth - 1))
    if uncovered & (state.wanted | JOKERS):
        return 110 - cost
    return (
        60 - cost if uncovered & (waiting | hosts(talon)) & ~twins(state.top[target]) else _AIMLESS
    )


@hot_kernel
def _talon_cards(state: State) -> int:
    cards, slots = 0, state.stock | state.waste
    while slots:
        cards |= only(state.talon[lowest(slots)])
        slots = without_lowest(slots)
    return cards
