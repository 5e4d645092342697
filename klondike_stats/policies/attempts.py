"""Undo: the positions of a game's attempts, as a tree, and where in it to go back to.

A node is the position after a card move. A retry goes back along the attempt that got furthest,
most likely to an early move that covered a card. From there, every move into a position of an
earlier attempt is refused, in whatever order its moves were made, so the player finds another way.

All of it is worked out from what was seen, so an attempt depends on no card that is still hidden.
"""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import only, size
from klondike_stats.engine.cards import ACES
from klondike_stats.engine.circling import change_of_layout
from klondike_stats.engine.moves import (
    FOUNDATION,
    WASTE,
    Moves,
    card_of,
    source_of,
    takes_whole_run,
    target_of,
    turn_stock,
)
from klondike_stats.engine.play import play_move
from klondike_stats.engine.rng import Stream, random_below, start_stream
from klondike_stats.engine.state import Cards, State
from klondike_stats.limits import MAX_MOVE_CAP

MAX_NODES = 1 << 18
START = 0  # the node that is the start of the game
_BUCKETS = 1 << 14
_LOW_CARDS = ACES | ACES << 4
_NO_PROGRESS = -(1 << 62)
_FOR_UNDO = 0x3C6EF372FE94F82B


class Node(Record):
    key: np.uint64 = inline(np.uint64)
    parent: int = inline(np.int32)
    move: int = inline(np.int32)  # the card move that led here
    moves: int = inline(np.int32)  # of the game, with the draws and recycles before it
    undo_weight: int = inline(np.int32)  # how likely a retry is to undo it
    next_in_bucket: int = inline(np.int32)


class Tree(Record):
    stream: Stream  # the same in every game, so that no seed has a say
    count: int
    earlier: int  # how many of the nodes belong to earlier attempts
    here: int
    offered: Node  # where the latest card move leads, if it is made
    furthest: int  # the end of the attempt to go back along
    progress: int  # of that attempt
    path: Array[int] = inline(np.int32, MAX_MOVE_CAP)
    buckets: Array[int] = inline(np.int32, _BUCKETS)
    nodes: Array[Node] = inline(Node, MAX_NODES)


@kernel
def reset_tree(tree: Tree, state: State) -> None:
    """Reset the tree to a single node, the start of a game."""
    for index in range(tree.count):
        tree.buckets[_bucket(tree.nodes[index].key)] = START
    tree.count = tree.earlier = 1
    tree.here = tree.furthest = START
    tree.nodes[START].moves, tree.progress = state.moves, _NO_PROGRESS
    start_stream(tree.stream, _FOR_UNDO, 0, 0)


@hot_kernel
def _bucket(key: np.uint64) -> int:
    return int(np.int64(key >> np.uint64(50)))


@hot_kernel
def is_untried(tree: Tree, state: State, move: int) -> bool:
    """Return whether a card move avoids every position of an earlier attempt.

    The move is kept in `tree.offered`, for `add_offered_node`.
    """
    node = tree.offered
    node.key = tree.nodes[tree.here].key + change_of_layout(state, move)
    node.move, node.undo_weight = move, _undo_weight(state, move)
    index = tree.buckets[_bucket(node.key)] if tree.earlier > 1 else START
    while index != START and not (index < tree.earlier and tree.nodes[index].key == node.key):
        index = tree.nodes[index].next_in_bucket
    return index == START


@hot_kernel
def _undo_weight(state: State, move: int) -> int:
    """Return how likely a retry is to undo this move, as a weight. It was fitted on seed 1.

    A move to a column weighs most, since it takes a place that another card may have needed.
    """
    source = source_of(move)
    if target_of(move) == FOUNDATION:
        weight = 0 if only(card_of(move)) & _LOW_CARDS else 4 if source == WASTE else 1
    else:
        weight = 10 if source >= WASTE or takes_whole_run(state, move) else 0
    return int(weight * (1 + 4 * state.cards_face_down) << 6)


@hot_kernel
def add_offered_node(tree: Tree, state: State) -> None:
    """Add the last offered card move to the tree, if it has been played since."""
    if state.kept_moves > tree.nodes[tree.here].moves and tree.count < MAX_NODES:
        tree.nodes[tree.count] = tree.offered
        node, bucket = tree.nodes[tree.count], _bucket(tree.offered.key)
        node.parent, node.moves = tree.here, state.kept_moves
        node.next_in_bucket, tree.buckets[bucket] = tree.buckets[bucket], tree.count
        tree.here = tree.count
        tree.count += 1


@kernel
def close_attempt(tree: Tree, state: State) -> None:
    """End an attempt, and make it the one to go back along if it got furthest."""
    progress = 3 * state.cards_home - 4 * state.cards_face_down - size(state.stock | state.waste)
    if progress >= tree.progress:
        tree.furthest, tree.progress = tree.here, progress
    tree.earlier = tree.count


@kernel
def move_to_undo(tree: Tree) -> int:
    """Return a node of the furthest attempt, drawn by its undo weight, or `START` to give up."""
    if tree.count == MAX_NODES:
        return START
    total, index = 0, tree.furthest
    while index != START:
        total, index = total + tree.nodes[index].undo_weight, tree.nodes[index].parent
    if total == 0:
        return _undo_elsewhere(tree)
    ticket, index = random_below(tree.stream, 1 << 30) * total >> 30, tree.furthest
    while ticket >= tree.nodes[index].undo_weight:
        ticket, index = ticket - tree.nodes[index].undo_weight, tree.nodes[index].parent
    tree.nodes[index].undo_weight >>= 2
    return index


@hot_kernel
def _undo_elsewhere(tree: Tree) -> int:
    """Return any node that still has undo weight, for when the furthest attempt has none."""
    first, tree.progress = random_below(tree.stream, tree.count), _NO_PROGRESS
    for step in range(tree.count):
        index = (first + step) % tree.count
        if tree.nodes[index].undo_weight:
            tree.nodes[index].undo_weight >>= 2
            return index
    return START


@kernel
def play_up_to(tree: Tree, index: int, state: State, deal: Cards, line: Moves) -> None:
    """Replay the moves from the start of the game to a node."""
    tree.here, steps = index, 0
    while index != START:
        tree.path[steps], steps, index = index, steps + 1, tree.nodes[index].parent
    for step in range(steps - 1, -1, -1):
        node = tree.nodes[tree.path[step]]
        while state.moves < node.moves:
            move = node.move if state.moves == node.moves - 1 else turn_stock(state)
            line[state.moves] = move
            play_move(state, deal, move)
