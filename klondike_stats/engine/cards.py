"""Cards as small integers, their names, and sets of them.

A card is `4 * rank + suit` with the ace as rank 0. The suits alternate in colour, so bit 0 is the
colour, and flipping bit 1 gives the twin: the other card of the same rank and colour.

A set has one bit a card, so that a rule is tested on all cards at once. Each rank takes four bits,
so a shift by four moves a set one rank up or down.
"""

from klondike_stats.compiled.declare import hot_kernel

RANKS = "A23456789TJQK"
SUITS = "CDSH"

KING = 12
FIRST_JOKER = 56
UNSEEN = 63
UNKNOWN = "??"  # its name

NAMES = {4 * r + s: rank + suit for r, rank in enumerate(RANKS) for s, suit in enumerate(SUITS)}
NAMES |= {FIRST_JOKER: "X1", FIRST_JOKER + 1: "X2"}
CODES = {name: code for code, name in NAMES.items()}

ACES = 0xF
KINGS = 0xF << 4 * KING
DECK = (1 << 52) - 1
CLUBS = DECK // 0xF
JOKERS = 0b11 << FIRST_JOKER
ANY_CARD = DECK | JOKERS

_CLUBS_AND_DIAMONDS = 0x3333333333333


def pack(decks: int, jokers: int) -> list[int]:
    """Return a game's cards in their order before the shuffle. Changing it changes every deal."""
    return list(range(52)) * decks + list(range(FIRST_JOKER, FIRST_JOKER + jokers))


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
