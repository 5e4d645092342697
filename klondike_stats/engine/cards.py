"""Cards as small integers, their names, and sets of them.

A card is `4 * rank + suit` with the ace as rank 0. The suits alternate in colour, so bit 0 is the
colour, and flipping bit 1 gives the twin: the other card of the same rank and colour.
"""

RANKS = "A23456789TJQK"
SUITS = "CDSH"

KING = 12
FIRST_JOKER = 56
UNSEEN = 63
UNKNOWN = "??"  # its name

NAMES = {4 * r + s: rank + suit for r, rank in enumerate(RANKS) for s, suit in enumerate(SUITS)}
NAMES |= {FIRST_JOKER: "X1", FIRST_JOKER + 1: "X2"}
CODES = {name: code for code, name in NAMES.items()}


def pack(decks: int, jokers: int) -> list[int]:
    """Return a game's cards in their order before the shuffle. Changing it changes every deal."""
    return list(range(52)) * decks + list(range(FIRST_JOKER, FIRST_JOKER + jokers))
