"""A small random generator that gives the same numbers on every machine and in every release.

It is xoroshiro128++ (Blackman and Vigna), started from SplitMix64's mixing function. NumPy's
generators promise no such stability.
"""

import numpy as np

from klondike_stats.compiled.declare import Record, hot_kernel, inline


class Stream(Record):
    low: np.uint64 = inline(np.uint64)
    high: np.uint64 = inline(np.uint64)


# Each purpose has its own streams, so that a policy seed equal to the seed tells nothing of cards.
FOR_CARDS = 0x2545F4914F6CDD1D
FOR_POLICY = 0x5851F42D4C957F2D


@hot_kernel
def scramble(word: int | np.uint64) -> np.uint64:
    """Return a one-to-one mix of 64 bits, in which every input bit affects every output bit."""
    mixed = np.uint64(word)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)


@hot_kernel
def start_stream(stream: Stream, purpose: int, seed: int, number: int) -> None:
    """Seed a stream. Every step is invertible, so no two (seed, number) pairs start alike."""
    key = scramble(np.uint64(seed) + np.uint64(purpose))
    stream.high = scramble(key + np.uint64(number))
    stream.low = scramble(key + stream.high + np.uint64(purpose))


@hot_kernel
def _rotate(word: np.uint64, places: int) -> np.uint64:
    return word << np.uint64(places) | word >> np.uint64(64 - places)


@hot_kernel
def next_word(stream: Stream) -> np.uint64:
    low, high = stream.low, stream.high
    word = _rotate(low + high, 17) + low
    high ^= low
    stream.low = _rotate(low, 49) ^ high ^ high << np.uint64(21)
    stream.high = _rotate(high, 28)
    return word


@hot_kernel
def random_below(stream: Stream, bound: int) -> int:
    """Return a uniform integer from 0 to bound - 1, by Lemire's multiply-and-reject method."""
    while True:
        product = np.int64(next_word(stream) >> np.uint64(32)) * bound
        fraction = product & 0xFFFFFFFF
        if fraction >= bound or fraction >= (1 << 32) % bound:
            return int(product >> 32)
