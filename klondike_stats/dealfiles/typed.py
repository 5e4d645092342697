"""A position as a person types it from their screen: a line for each pile."""

import re
from collections.abc import Iterator
from dataclasses import replace

from klondike_stats.dealfiles.spelling import (
    at,
    card_named,
    cards_named,
    is_title,
    lines_of,
    top_cards,
    words_of,
)
from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.engine.state import MAX_STOCK
from klondike_stats.errors import InputError, unknown, warn
from klondike_stats.game.given import Given, from_piles
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules, read_number
from klondike_stats.limits import whole_number

_LABEL = re.compile(r"(?:(?:column|col|pile)\s*)?([1-9])\s*[:.)]|([a-z]+)\s*[:=]", re.IGNORECASE)
_PILES = {"stock": "stock", "talon": "stock", "waste": "waste", "recycles": "recycles"}
_PILES |= dict.fromkeys(("foundations", "foundation", "home"), "foundations")
_EMPTY = ("-", "--", "–", "—", "[]", "empty", "none")
_SURE_SIGN = re.compile(
    r"^[^\S\n]*(?:waste|foundations?|recycles)\s*[:=]", re.IGNORECASE | re.MULTILINE
)
_PYSOL_FOUNDATION = re.compile(r"\b([CDHS])-(\w+)", re.IGNORECASE)

Lines = dict[str, tuple[int, list[str]]]  # by pile: the line's number and its words


def is_typed(text: str) -> bool:
    """A list of fresh deals may also number its columns, but it names every card."""
    labelled = [(label, line) for _, line in lines_of(text) if (label := _LABEL.match(line))]
    piles = [(label, line) for label, line in labelled if label[1] or label[2].lower() in _PILES]
    columns = sum(bool(label[1]) for label, _ in piles)
    words = [word for label, line in piles for word in words_of(line[label.end() :])]
    left_out = any(word.isdecimal() or card_named(word) == UNKNOWN for word in words)
    return bool(_SURE_SIGN.search(text)) or (columns >= 4 and (left_out or columns == len(piles)))


def typed_positions(text: str, rules: Rules, skipped: list[int]) -> Iterator[tuple[str, Given]]:
    """A pile that is named again starts another position."""
    lines: Lines = {}
    for number, line in lines_of(text):
        label = _LABEL.match(line)
        pile = label and (label[1] or _PILES.get(label[2].lower()))
        if not pile and not lines and is_title(line):
            skipped.append(number)
            continue
        with at(f"line {number}"):
            if label and not pile:
                raise unknown("pile", label[2], _PILES)
            if not pile and is_title(line) and line.lower() not in _EMPTY:
                skipped.append(number)
                continue
        pile = pile or str(sum(name.isdecimal() for name in lines) + 1)
        if pile in lines:
            yield _position(lines, rules)
            lines = {}
        said = _PYSOL_FOUNDATION.sub(r"\2\1", line[label.end() if label else 0 :])
        words = words_of(re.sub(r"(\?\?|##|>)", r"\1 ", said))
        lines[pile] = number, [word for word in words if word.lower() not in _EMPTY]
    yield _position(lines, rules)


def _position(lines: Lines, rules: Rules) -> tuple[str, Given]:
    place = f"position at line {min((number for number, _ in lines.values()), default=1)}"
    last = max([rules.columns, *(int(pile) for pile in lines if pile.isdecimal())])
    columns = [_column(lines, number) for number in range(1, last + 1)]
    (waste, unseen_waste), (stock, unseen_stock) = _cards(lines, "waste"), _cards(lines, "stock")
    with at(place):
        piles = Piles(
            tuple(cards for cards, _ in columns),
            tuple(hidden for _, hidden in columns),
            stock,
            waste,
            top_cards(_cards(lines, "foundations")[0], rules.decks),
            whole_number(
                "recycles", read_number(" ".join(lines.get("recycles", (0, ["0"]))[1])), 0, 100_000
            ),
        )
        piles = _with_the_rest(piles, rules, "stock" in lines)
        unseen = [False] * (len(piles.waste) - len(waste)) + unseen_waste + unseen_stock
        piles = replace(piles, unseen=frozenset(at for at, marked in enumerate(unseen) if marked))
        if len(piles.unseen) == rules.stock_size:
            return place, from_piles(piles, rules)
        return place, Position.of(rules, piles)


def _cards(lines: Lines, pile: str) -> tuple[Pile, list[bool]]:
    """A pile's cards, and whether each is in <>. A number stands for so many unknown ones."""
    number, words = lines.get(pile, (0, []))
    name, cards = f"column {pile}" if pile.isdecimal() else f"the {pile}", []
    with at(f"line {number}"):
        for word in words:
            if not word.isdecimal():
                cards += [] if pile == "foundations" and re.fullmatch("0[A-Z]", word) else [word]
            else:
                cards += [UNKNOWN] * whole_number(
                    f"A count in {name}", read_number(word), 0, MAX_STOCK
                )
        named = cards_named([card.strip("<>") for card in cards], name)
    return named, [
        word[0] == "<" and card != UNKNOWN for word, card in zip(cards, named, strict=True)
    ]


def _column(lines: Lines, number: int) -> tuple[Pile, int]:
    """All that lies under a face-down card is face down too."""
    cards, marked = _cards(lines, str(number))
    hidden = [depth + 1 for depth, card in enumerate(cards) if marked[depth] or card == UNKNOWN]
    return cards, max(hidden, default=0)


def _with_the_rest(piles: Piles, rules: Rules, has_stock: bool) -> Piles:
    """The cards that are left out go where there is room for doubt, if that is one place."""
    counted = sum(pile.count(UNKNOWN) for pile in (*piles.tableau, piles.stock, piles.waste))
    rest = (UNKNOWN,) * (len(piles.unnamed(rules)) - counted)
    only_counted = set(piles.stock) <= {UNKNOWN}
    if not has_stock:
        return replace(piles, stock=rest)
    if only_counted and piles.waste:
        return replace(piles, waste=rest + piles.waste)
    if rest and not only_counted and not piles.waste:
        warn(f"{len(rest)} cards are left out, and are taken to lie at the end of the stock.")
        return replace(piles, stock=piles.stock + rest)
    if rest:
        raise InputError(
            f"{len(rest)} cards have no place. Count the face-down cards again, or write their "
            "number where they lie, as in `Stock: 7H 5 KD`."
        )
    return piles
