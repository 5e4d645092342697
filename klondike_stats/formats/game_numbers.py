"""The deals that other programs give their game numbers."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, count

import numpy as np

from klondike_stats.engine.cards import RANKS
from klondike_stats.errors import InputError, shorten, unknown
from klondike_stats.formats.digits import dealt_by_rows
from klondike_stats.game.deal import Deal
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.limits import whole_number

_WORD = 2**32


def numbered_game(game: str, rules: Rules) -> Position:
    """Return the deal of `PROGRAM:N`, such as `kpat:24`."""
    program, _, digits = str(game).strip().lower().partition(":")
    if not digits:
        raise InputError(f"The game {shorten(game)} needs a program and a number, as in kpat:24.")
    if (program := program.strip().replace("pysolfc", "pysol")) not in PROGRAMS:
        raise unknown("program", program, PROGRAMS)
    least, most, deal = PROGRAMS[program]
    typed = re.sub(r"[\s,_#]", "", digits)
    if program == "pysol":  # it groups long numbers with dashes, and marks Microsoft's with ms
        typed = re.sub(r"(?<=\d)[-.](?=\d{3})", "", typed)
        if typed.startswith("ms"):
            typed, most, deal = typed[2:], 2**33 - 1, partial(_pysol, microsofts=True)
    number = int(typed) if re.fullmatch(r"-?[0-9]{1,80}", typed) else digits
    if program == "windows" and not (isinstance(number, int) and least <= number):
        raise InputError(
            f"A windows game number cannot be {shorten(digits)}. Give the seed from Microsoft "
            "Solitaire Collection's solitaire.log, which has some 68 digits and never under 50."
        )
    number = whole_number(f"A {program} game number", number, least, most)
    if rules.decks != 1 or rules.jokers:
        raise InputError(f"{program}'s game numbers deal one deck without jokers. Use other rules.")
    marked = "ms" if deal is not PROGRAMS[program][2] and number >= 32000 else ""
    return replace(deal(number), id=f"{program}-{marked}{number}").start(rules)


def _by_suit(suits: str) -> list[str]:
    return [rank + suit for suit in suits for rank in RANKS]


def _by_rank(suits: str) -> list[str]:
    return [rank + suit for rank in RANKS for suit in suits]


def _swap(cards: list[str], here: int, there: int) -> None:
    cards[here], cards[there] = cards[there], cards[here]


def _greenfelt(number: int) -> Deal:
    cards = _by_suit("CDHS")
    for step in range(7 * 52):
        number = 16807 * number % (2**31 - 1)
        _swap(cards, step % 52, number % 52)
    return dealt_by_rows(cards[::-1])


def _kpat(number: int) -> Deal:
    cards = _by_rank("CDHS")
    for place in range(51, 0, -1):
        number = (214013 * number + 2531011) % 2**31
        _swap(cards, place, (number >> 16) % (place + 1))
    return dealt_by_rows(cards[::-1])


def _windows(number: int) -> Deal:
    cards = _by_suit("SHCD")
    for place in range(51, 0, -1):
        number, other = divmod(number, place + 1)
        _swap(cards, place, other)
    return dealt_by_rows(cards[::-1])


def _solvitaire(number: int) -> Deal:
    cards, twister = _by_rank("CHSD"), np.random.RandomState(number)  # which seeds as C++ does
    for place in range(51, 0, -1):
        other = place + 1
        while other > place:
            other = int(twister.randint(_WORD, dtype=np.uint32)) // (_WORD // (place + 1))
        _swap(cards, place, other)
    left = iter(cards[27::-1])
    rows = [[next(left) for _ in range(7 - depth)][::-1] for depth in range(7)]  # right to left
    return dealt_by_rows([*chain(*rows), *cards[28:]])


def _klondike_solver(number: int) -> Deal:
    cards, outputs = _by_suit("CDSH"), _klondike_solver_outputs(number)
    for _ in range(269):
        _swap(cards, next(outputs) % 52, next(outputs) % 52)
    return dealt_by_rows(cards)


def _klondike_solver_outputs(number: int) -> Iterator[int]:
    a, b, c = number, 51651237, 895213268
    for step in count():
        a = _signed(0x9417B3AF ^ number ^ number >> 15) if step == 50 else a
        t = (c - b) ^ a ^ b ^ c
        b = _signed(b ^ a ^ c)
        a ^= c - b
        c = _signed(c ^ a ^ t)
        a = _signed(a ^ c << 7 ^ b >> 16 ^ t << 8)
        if step >= 1000:
            yield a % 2**31


def _signed(word: int) -> int:
    return (word + 2**31) % _WORD - 2**31


def _pysol(number: int, microsofts: bool = False) -> Deal:
    from pysol_cards.cards import CardRenderer
    from pysol_cards.deal_game import Game
    from pysol_cards.random_base import RandomBase

    if number == 32000 and not microsofts:
        raise InputError(
            "pysol-cards and PySolFC deal game 32000 differently. Type it in and use --file."
        )
    game = Game("klondike", number, RandomBase.DEALS_MS if microsofts else RandomBase.DEALS_PYSOLFC)
    lines = game.calc_layout_string(CardRenderer(True)).strip().splitlines()
    stock, *columns = (tuple(re.findall(r"\b[2-9TJQKA][CDHS]\b", line)) for line in lines)
    return Deal(tuple(columns), stock)


# The least and the greatest number of each program, and its shuffle.
PROGRAMS: dict[str, tuple[int, int, Callable[[int], Deal]]] = {
    "greenfelt": (1, 2**31 - 2, _greenfelt),
    "kpat": (1, 2**31 - 1, _kpat),
    "windows": (10**49, math.factorial(52) - 1, _windows),
    "solvitaire": (0, 2**31 - 1, _solvitaire),
    "klondike-solver": (0, 2**31 - 1, _klondike_solver),
    "pysol": (1, 10**20 - 1, _pysol),
}
