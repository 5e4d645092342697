"""Depth-first search over sets of cards, which asks relaxations whether to go on.

Level 0 is the real game, and level 1 the game with ghosts, which has far fewer positions. That in
turn has two relaxations: a free stock, and the roomy game. When a search has worked for a while, it
hands its earliest unchecked position to its relaxations. If the target is out of reach in one, all
the work below that position is dropped.

Relaxations have no move that can be undone, so a position that they have finished with is known
to fail, and they record it then. The real game has cycles, so it records a position on arrival.
"""

from collections.abc import Collection
from copy import copy
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import (
    Array,
    Grid,
    Record,
    entry_point,
    hot_kernel,
    inline,
    kernel,
)
from klondike_stats.engine.bits import only, size
from klondike_stats.engine.cards import DECK
from klondike_stats.engine.rng import scramble
from klondike_stats.engine.state import State
from klondike_stats.game.rules import Rules
from klondike_stats.solver.move_order import Options, drop_options, list_options, take_best
from klondike_stats.solver.node import (
    PLENTY,
    UP,
    Node,
    Problem,
    fresh_pass_cards,
    make_move,
    set_up,
)
from klondike_stats.solver.pruning import commuting_with, settle, users_of
from klondike_stats.solver.relaxation import spare_now
from klondike_stats.solver.transpositions import (
    Extent,
    Words,
    at_a_fresh_pass,
    contains,
    insert,
    key_of,
    start_empty,
)

MAX_LEVELS = 4
_GHOSTS, _FREE_STOCK, _ROOMY = 1, 2, 3
MAX_DEPTH = 20_000  # of the real game; a relaxation ends within 104 moves
_RELAXED_DEPTH = 128

FRAMES = MAX_DEPTH + _RELAXED_DEPTH * MAX_LEVELS


class Frame(Record):
    node: Node
    move: int  # that led here
    options: Options
    # Cards whose moves, to a column and up, are known to fail from here.
    failed_down: int
    failed_up: int


Frames: TypeAlias = Array[Frame]
StopFlag: TypeAlias = NDArray[np.int8]  # of one flag, which another thread may set


class _Level(Record):
    problem: Problem
    top: int  # the frame being searched
    unchecked: int  # the earliest frame that the next level has not passed
    work: int  # nodes since it last asked a relaxation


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
    restarts: int
    cards: int  # these are the results
    cards_upper: int
    steps: int
    path: Grid[int] = inline(np.int64, MAX_DEPTH, 2)  # each move, and the cards home after it


_REACHED, _FAILED, _ASKING, _CUT_OFF = range(4)
_REAL_PATIENCE, _PATIENCE = 3, 100  # nodes between two questions to a relaxation
_RESTARTS, _FIRST_START, _MAX_JITTER = 10, 20_000, 60


@entry_point
def run_search(search: Search, state: State, frames: Frames, words: Words, stop: StopFlag) -> None:
    """Search, and fill in the results in `search`. Setting `stop` ends it early."""
    _set_up_levels(search, state)
    for_cards, budget = search.levels[0].problem.for_cards, search.budget
    start_empty(words, search.extent)
    search.budget -= budget // 8 if for_cards else 0  # the rest is kept to find a bound
    search.target = 1 if for_cards else search.all_cards
    search.cards_upper = search.all_cards
    frames[0].node = search.start
    _begin(search, frames, 0)
    while True:
        if not for_cards:
            quota = _FIRST_START + search.nodes // 4 if search.restarts < _RESTARTS else budget
            search.budget = min(budget, search.nodes + quota)
        outcome = _decide(search, frames, words, stop, 0)
        if outcome == _CUT_OFF and not for_cards and search.nodes < budget and not stop[0]:
            _restart(search, frames)
            continue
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
def _set_up_levels(search: Search, state: State) -> None:
    """Set up the real game and its relaxations, all of which have ghosts."""
    real = search.levels[0].problem
    set_up(search.start, real, state)
    search.all_cards = state.rules.cards_to_win
    for level in range(1, search.level_count):
        search.levels[level].problem = real
        relaxed = search.levels[level].problem
        relaxed.ghosts, relaxed.take_backs = True, False
        relaxed.free_stock |= level == _FREE_STOCK
        relaxed.roomy = level == _ROOMY


@kernel
def _restart(search: Search, frames: Frames) -> None:
    """Begin again with the moves in another order, since one poor early move can cost millions.

    Little is lost: most of the work is the relaxations', and what they have proved stays known.
    The last start has the usual order again, and the rest of the budget.
    """
    search.restarts += 1
    search.too_deep = False
    for move in range(2 * UP):
        jitter = scramble(search.restarts << 8 | move) % np.uint64(_MAX_JITTER)
        for level in range(search.level_count):
            search.levels[level].problem.jitter[move] = int(jitter) * (search.restarts < _RESTARTS)
    frames[0].node = search.start
    _begin(search, frames, 0)


@hot_kernel
def _key(search: Search, node: Node, level: int) -> tuple[int, int]:
    """Return a node's key in the transposition table.

    The real game's keys only mark what this restart has visited, so each restart has its own.
    """
    return key_of(node, search.levels[level].problem, level or MAX_LEVELS + search.restarts)


@kernel
def _find_bound(search: Search, frames: Frames, words: Words, stop: StopFlag) -> None:
    """Raise the target until the loosest relaxation fails it."""
    loosest = min(search.level_count - 1, _FREE_STOCK)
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
    """Run the search at level `first`, passing questions down and answers back up."""
    level = first
    while True:
        outcome = _explore(search, frames, words, stop, level)
        if outcome == _ASKING:
            frames[_base(level + 1)].node = frames[search.levels[level].unchecked].node
            level += 1
            _begin(search, frames, level)
        elif outcome == _CUT_OFF or level == first:
            return outcome
        elif level == _FREE_STOCK and outcome == _REACHED and search.level_count > _ROOMY:
            frames[_base(_ROOMY)].node = frames[search.levels[_GHOSTS].unchecked].node
            level = _ROOMY
            _begin(search, frames, level)
        else:
            level = min(level - 1, _GHOSTS)
            asker = search.levels[level]
            if outcome == _REACHED:
                asker.unchecked += 1
            else:
                for _ in range(asker.top - asker.unchecked + 1):
                    _step_back(search, frames, words, level)


@hot_kernel
def _base(level: int) -> int:
    """Return the index of a level's first frame."""
    return MAX_DEPTH + level * _RELAXED_DEPTH if level else 0


@kernel
def _begin(search: Search, frames: Frames, level: int) -> None:
    """Start a level from the position in its first frame."""
    stack, frame = search.levels[level], frames[_base(level)]
    stack.top = stack.unchecked = _base(level)
    stack.work = frame.failed_down = frame.failed_up = 0
    frame.node.awaited = DECK
    if stack.problem.free_stock:
        frame.node.turned, frame.node.recycles = 0, PLENTY
    settle(frame.node, stack.problem)
    list_options(frame.node, stack.problem, frame.options)


@kernel
def _explore(search: Search, frames: Frames, words: Words, stop: StopFlag, level: int) -> int:
    """Search one level until it reaches the target, fails, is cut off, or asks a relaxation."""
    stack = search.levels[level]
    can_ask = level + 1 < search.level_count and level <= _GHOSTS
    while stack.top >= _base(level):
        frame = frames[stack.top]
        if size(frame.node.home) >= search.target:
            return _REACHED
        if frame.options.count == 0:
            _step_back(search, frames, words, level)
        elif search.nodes >= search.budget or stop[0]:
            return _CUT_OFF
        elif (
            can_ask
            and stack.work > (_PATIENCE if level else _REAL_PATIENCE)
            and stack.unchecked <= stack.top
        ):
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
    # By the time that another move is tried from the parent, this one has failed.
    parent.failed_up |= only(child.move & ~UP) if child.move & UP else 0
    parent.failed_down |= 0 if child.move & UP else only(child.move)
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
    home = node.home
    settle(node, problem)
    # A position in the middle of a chain is searched only in part, so it is never recorded.
    if node.awaited == DECK:
        if contains(words, search.extent, _key(search, node, level), problem.same_reach):
            return
        if level == 0:
            insert(words, search.extent, _key(search, node, level))
    if stack.top + 2 == MAX_DEPTH:
        search.too_deep = True
        return
    list_options(node, problem, child.options)
    if level and problem.same_reach and not problem.free_stock:
        _drop_known_failures(search, words, level, parent, child, node.home == home)
    stack.top += 1


@hot_kernel
def _drop_known_failures(
    search: Search, words: Words, level: int, parent: Frame, child: Frame, only_that_move: bool
) -> None:
    """Drop the moves that lead where a relaxation has already failed.

    A move that failed one step earlier fails now too, if the two moves commute. And the cards that
    a fresh pass reaches are the same from any place in the stock.
    """
    node, problem = child.node, search.levels[level].problem
    down, up = commuting_with(parent.node, problem, child.move) if only_that_move else (0, 0)
    child.failed_down, child.failed_up = down & parent.failed_down, up & parent.failed_up
    fresh, tried = at_a_fresh_pass(_key(search, node, level)), 0
    if node.recycles == PLENTY and node.turned and contains(words, search.extent, fresh, True):
        tried = fresh_pass_cards(node, problem)  # not handed on: some have no move yet
    drop_options(child.options, child.failed_down | tried, child.failed_up | tried)


@hot_kernel
def _step_back(search: Search, frames: Frames, words: Words, level: int) -> None:
    stack = search.levels[level]
    node = frames[stack.top].node
    if level and node.awaited == DECK:
        key = _key(search, node, level)
        insert(words, search.extent, key)
        fresh = at_a_fresh_pass(key)
        if node.recycles == PLENTY and not contains(words, search.extent, fresh, True):
            insert(words, search.extent, fresh)  # which reaches no card that this did not
    stack.unchecked = min(stack.unchecked, stack.top)
    stack.top -= 1


@kernel
def _keep_path(search: Search, frames: Frames) -> None:
    search.steps = search.levels[0].top + 1
    for step in range(search.steps):
        search.path[step, 0], search.path[step, 1] = frames[step].move, frames[step].node.home
    search.cards = size(frames[search.steps - 1].node.home)


class SetSearch:
    """The search over sets of cards, as Python calls it. It takes one deck without jokers.

    It moves parts of runs whatever the rules say, so under whole runs it is a relaxation.
    """

    def __init__(self, rules: Rules, goal: str, without: Collection[str], words: Words) -> None:
        self._blank = _blank_search(rules, goal, without)
        self._frames, self._words = Frame.array(FRAMES), words

    def search(self, revealed: State, budget: int, stop: StopFlag) -> Search:
        """Search any layout of the cards up to some rank, and return the search's record."""
        search = copy(self._blank)
        search.budget = budget
        run_search(search, revealed, self._frames, self._words, stop)
        return search


def _blank_search(rules: Rules, goal: str, without: Collection[str]) -> Search:
    free_stock = rules.draw == 1 and rules.passes is None
    search = Search.new(level_count=1 if "easier_games" in without else 2 if free_stock else 4)
    search.levels[0].problem = Problem.new(
        draw=rules.draw,
        beat=sum(1 << index for index in range(rules.draw - 1, 24, rules.draw)),
        take_backs=rules.take_backs,
        free_stock=free_stock,
        for_cards=goal == "cards",
        **{name: name not in without for name in ("safe_cards", "lazy_stock", "same_reach")},
    )
    return search
