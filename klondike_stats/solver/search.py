"""Depth-first search of the real game, which asks relaxations whether to go on.

Level 0 is the real game, and each later level relaxes the one before and has far fewer
positions. When a search has worked for a while, it hands its earliest unchecked position to the
next level. If the target is out of reach there, all the work below that position is dropped.

Relaxations have no move that can be undone, so a position that they have finished with is known
to fail, and they record it then. The real game has cycles, so it records a position on arrival.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import Array, Grid, Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import only, size
from klondike_stats.engine.cardsets import DECK
from klondike_stats.engine.state import State
from klondike_stats.solver.hosting import spare_now
from klondike_stats.solver.node import PLENTY, UP, Node, Problem, make_move, set_up
from klondike_stats.solver.options import Options, list_options, take_best
from klondike_stats.solver.pruning import settle, users_of
from klondike_stats.solver.transpositions import (
    Extent,
    Words,
    contains,
    insert,
    key_of,
    start_empty,
)

MAX_LEVELS = 3
MAX_DEPTH = 20_000  # of the real game; a relaxation ends within 104 moves
_RELAXED_DEPTH = 128

FRAMES = MAX_DEPTH + _RELAXED_DEPTH * MAX_LEVELS


class Frame(Record):
    node: Node
    move: int  # that led here
    options: Options


Frames: TypeAlias = Array[Frame]
StopFlag: TypeAlias = NDArray[np.int8]  # of one flag, which another thread may set


class _Level(Record):
    problem: Problem
    top: int  # the frame being searched
    unchecked: int  # the earliest frame that the next level has not passed
    work: int  # nodes since the last question


class Search(Record):
    levels: Array[_Level] = inline(_Level, MAX_LEVELS)
    level_count: int
    start: Node
    extent: Extent
    all_cards: int
    budget: int
    nodes: int
    target: int  # the number of cards home that is sought
    too_deep: bool
    cards: int  # these are the results
    cards_upper: int
    steps: int
    path: Grid[int] = inline(np.int64, MAX_DEPTH, 2)  # each move, and the cards home after it


_REACHED, _FAILED, _ASKING, _CUT_OFF = range(4)
_PATIENCE = 100


@entry_point
def run_search(search: Search, state: State, frames: Frames, words: Words, stop: StopFlag) -> None:
    """Fill in the results. Setting `stop` ends the search early."""
    _pose(search, state)
    for_cards, budget = search.levels[0].problem.for_cards, search.budget
    start_empty(words, search.extent)
    search.budget -= budget // 8 if for_cards else 0  # the rest is kept to find a bound
    search.target = 1 if for_cards else search.all_cards
    search.cards_upper = search.all_cards
    frames[0].node = search.start
    _begin(search, frames, 0)
    while True:
        outcome = _decide(search, frames, words, stop, 0)
        if outcome != _REACHED:
            break
        _keep_path(search, frames)
        if search.cards == search.all_cards:
            return
        search.target = search.cards + 1  # what failed a lower target fails this one too
        search.levels[0].unchecked = 0
    if outcome == _FAILED and not search.too_deep:
        search.cards_upper = search.target - 1
    elif for_cards:
        search.budget = budget
        _find_bound(search, frames, words, stop)


@kernel
def _pose(search: Search, state: State) -> None:
    """Set up the real game and its relaxations: first ghosts, then a free stock as well."""
    real = search.levels[0].problem
    set_up(search.start, real, state)
    search.all_cards = state.rules.cards_to_win
    for level in range(1, search.level_count):
        search.levels[level].problem = real
        relaxed = search.levels[level].problem
        relaxed.ghosts, relaxed.take_backs = True, False
        relaxed.free_stock |= level == 2


@kernel
def _find_bound(search: Search, frames: Frames, words: Words, stop: StopFlag) -> None:
    """Raise the target until the loosest relaxation fails it."""
    loosest = search.level_count - 1
    while loosest and search.target <= search.all_cards:
        frames[_base(loosest)].node = search.start
        _begin(search, frames, loosest)
        outcome = _decide(search, frames, words, stop, loosest)
        if outcome != _REACHED:
            search.cards_upper = search.target - 1 if outcome == _FAILED else search.all_cards
            return
        search.target = size(frames[search.levels[loosest].top].node.home) + 1


@kernel
def _decide(search: Search, frames: Frames, words: Words, stop: StopFlag, first: int) -> int:
    """Go on with the search at level `first`, passing questions down and answers back up."""
    level = first
    while True:
        outcome = _explore(search, frames, words, stop, level)
        if outcome == _ASKING:
            frames[_base(level + 1)].node = frames[search.levels[level].unchecked].node
            level += 1
            _begin(search, frames, level)
        elif outcome == _CUT_OFF or level == first:
            return outcome
        else:
            level -= 1
            asker = search.levels[level]
            if outcome == _REACHED:
                asker.unchecked += 1
            else:
                for _ in range(asker.top - asker.unchecked + 1):
                    _step_back(search, frames, words, level)


@hot_kernel
def _base(level: int) -> int:
    return MAX_DEPTH + level * _RELAXED_DEPTH if level else 0


@kernel
def _begin(search: Search, frames: Frames, level: int) -> None:
    """Start a level from the position in its first frame."""
    stack, frame = search.levels[level], frames[_base(level)]
    stack.top = stack.unchecked = _base(level)
    stack.work = 0
    frame.node.awaited = DECK
    if stack.problem.free_stock:
        frame.node.turned, frame.node.recycles = 0, PLENTY
    settle(frame.node, stack.problem)
    list_options(frame.node, stack.problem, frame.options)


@kernel
def _explore(search: Search, frames: Frames, words: Words, stop: StopFlag, level: int) -> int:
    stack = search.levels[level]
    can_ask = level + 1 < search.level_count
    while stack.top >= _base(level):
        frame = frames[stack.top]
        if size(frame.node.home) >= search.target:
            return _REACHED
        if frame.options.count == 0:
            _step_back(search, frames, words, level)
        elif search.nodes >= search.budget or stop[0]:
            return _CUT_OFF
        elif can_ask and stack.work > _PATIENCE and stack.unchecked <= stack.top:
            stack.work = 0
            return _ASKING
        else:
            _step_forward(search, frames, words, level)
    return _FAILED


@hot_kernel
def _step_forward(search: Search, frames: Frames, words: Words, level: int) -> None:
    stack = search.levels[level]
    parent, child, problem = frames[stack.top], frames[stack.top + 1], stack.problem
    search.nodes += 1
    stack.work += 1
    child.move = take_best(parent.options)
    child.node = parent.node
    node = child.node
    make_move(node, problem, child.move)
    node.awaited = DECK
    if (
        problem.free_stock
        and problem.lazy_stock
        and child.move < UP
        and only(child.move) & parent.node.talon
    ):
        freed_a_space = problem.any_space and spare_now(node, problem) > spare_now(
            parent.node, problem
        )
        node.awaited = DECK if freed_a_space else users_of(node, problem, only(child.move))
    settle(node, problem)
    # A position in the middle of a chain is searched only in part, so it is never recorded.
    if node.awaited == DECK:
        if contains(words, search.extent, key_of(node, level), problem.same_reach):
            return
        if level == 0:
            insert(words, search.extent, key_of(node, level))
    if stack.top + 2 == MAX_DEPTH:
        search.too_deep = True
        return
    list_options(node, problem, child.options)
    stack.top += 1


@hot_kernel
def _step_back(search: Search, frames: Frames, words: Words, level: int) -> None:
    stack = search.levels[level]
    node = frames[stack.top].node
    if level and node.awaited == DECK:
        insert(words, search.extent, key_of(node, level))
    stack.unchecked = min(stack.unchecked, stack.top)
    stack.top -= 1


@kernel
def _keep_path(search: Search, frames: Frames) -> None:
    search.steps = search.levels[0].top + 1
    for step in range(search.steps):
        search.path[step, 0], search.path[step, 1] = frames[step].move, frames[step].node.home
    search.cards = size(frames[search.steps - 1].node.home)
