"""The transposition table: the positions already searched. It grows to a limit, then forgets.

Keys are whole, so no position is ever mistaken for another, and forgetting only repeats work. The
table starts small because most deals need little, and clearing a large one would cost more than
solving them. Each size has its own stretch of one array, and untouched stretches take no memory.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Record, hot_kernel, kernel
from klondike_stats.engine.cards import DECK
from klondike_stats.engine.rng import scramble
from klondike_stats.solver.node import Node, Problem

_BUCKET = 8  # words: four keys of two words, which is one cache line
_FIRST_WORDS, _GROWTH, _MOST_WORDS = 2**11, 4, 2**25
_ALL_WORDS = _MOST_WORDS * _GROWTH // (_GROWTH - 1)

Words: TypeAlias = NDArray[np.int64]


class Extent(Record):
    """The stretch of the array that the table has now."""

    start: int
    words: int
    keys: int


def new_words() -> Words:
    words = np.empty(_ALL_WORDS + _BUCKET, np.int64)
    return words[-words.ctypes.data // 8 % _BUCKET :][:_ALL_WORDS]


@kernel
def clear(words: Words, extent: Extent, start: int, count: int) -> None:
    extent.start, extent.words, extent.keys = start, count, 0
    for word in range(start, start + count):
        words[word] = 0


@hot_kernel
def start_empty(words: Words, extent: Extent) -> None:
    clear(words, extent, 0, _FIRST_WORDS)


@hot_kernel
def key_of(node: Node, problem: Problem, tag: int) -> tuple[int, int]:
    """Return a node's exact key, as two words.

    The placed cards are left out, since they are all the others. The tag, from 1 to 63, keeps the
    first word from being zero. In draw 1 a player can turn from any place in the stock to a later
    one, so an earlier place counts like more recycles.
    """
    turned = 0 if problem.draw == 1 else node.turned
    to_turn = node.recycles << 5 | 31 - node.turned + turned
    return node.dealt | node.talon | turned << 52 | tag << 57, node.home | to_turn << 52


@hot_kernel
def at_a_fresh_pass(key: tuple[int, int]) -> tuple[int, int]:
    """Return the key of the same cards with none turned, in a draw of more than one."""
    return key[0] & ~(31 << 52), key[1]


@hot_kernel
def contains(words: Words, extent: Extent, key: tuple[int, int], more_counts: bool) -> bool:
    """Return whether a key is in the table.

    With `more_counts`, the same node with more recycles left counts too: it can do all that this
    one can.
    """
    bucket, found = _bucket(extent, key), False
    for word in range(0, _BUCKET, 2):
        first, second = words[np.uint64(bucket + word)], words[np.uint64(bucket + word + 1)]
        covers = (
            (second ^ key[1]) & DECK == 0 and second >= key[1] if more_counts else second == key[1]
        )
        found |= (first == key[0]) & covers
    return found


@kernel
def insert(words: Words, extent: Extent, key: tuple[int, int]) -> None:
    if extent.keys * 6 > extent.words and extent.words < _MOST_WORDS:
        _grow(words, extent)
    _put_first(words, extent, key)


@hot_kernel
def _put_first(words: Words, extent: Extent, key: tuple[int, int]) -> None:
    """Put a key first in its bucket. The oldest key of a full bucket drops out."""
    bucket = _bucket(extent, key)
    for word in range(_BUCKET - 1, 1, -1):
        words[np.uint64(bucket + word)] = words[np.uint64(bucket + word - 2)]
    words[bucket], words[bucket + 1] = key
    extent.keys += 1


@kernel
def _grow(words: Words, extent: Extent) -> None:
    start, stop = extent.start, extent.start + extent.words
    clear(words, extent, stop, extent.words * _GROWTH)
    for word in range(stop - 2, start - 2, -2):
        if words[word]:
            _put_first(words, extent, (words[word], words[word + 1]))


@hot_kernel
def _bucket(extent: Extent, key: tuple[int, int]) -> int:
    mixed = scramble(key[0] + (key[1] & DECK) * 0x2545F4914F6CDD1D)
    return int(extent.start + (np.int64(mixed) & extent.words - _BUCKET))
