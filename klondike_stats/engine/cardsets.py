"""Sets of cards.

A set has one bit a card, so that a rule is tested on all cards at once. Each rank takes four bits,
so a shift by four moves a set one rank up or down.
"""

from klondike_stats.compiled import hot_kernel
from klondike_stats.engine.cards import FIRST_JOKER, KING

ACES = 0xF
KINGS = 0xF << 4 * KING
DECK = (1 << 52) - 1
JOKERS = 0b11 << FIRST_JOKER

_CLUBS_AND_DIAMONDS = 0x3333333333333


@hot_kernel
def twins(cards: int) -> int:
    """Return the other card of the same rank and colour, for each of these."""
    return (cards & _CLUBS_AND_DIAMONDS) << 2 | (cards >> 2) & _CLUBS_AND_DIAMONDS


@hot_kernel
def _other_colour(cards: int) -> int:
    """Return both cards of the same rank and the other colour, for each of these."""
    colours = (
        cards | cards >> 2
    ) & _CLUBS_AND_DIAMONDS  # spades count as clubs, hearts as diamonds
    swapped = (colours << 1 | colours >> 1) & _CLUBS_AND_DIAMONDS
    return swapped | swapped << 2


@hot_kernel
def guests(cards: int) -> int:
    """Return the cards that build on one of these in a column, jokers aside."""
    return _other_colour(cards) >> 4


@hot_kernel
def hosts(cards: int) -> int:
    """Return the cards that one of these builds on in a column, jokers aside."""
    return _other_colour(cards) << 4 & DECK


@hot_kernel
def next_up(home: int) -> int:
    """Return the cards that one set of four foundations needs next."""
    return (home << 4 | ACES) & ~home & DECK


@hot_kernel
def foundation_tops(home: int) -> int:
    """Return the top cards of one set of four foundations."""
    return home & ~(home >> 4)
