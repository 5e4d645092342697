"""A deal's cards by name, as users give and get them. `Deal.start` gives its first position."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.engine.cards import CODES, NAMES
from klondike_stats.errors import harmless
from klondike_stats.game.piles import Piles, refuse_impossible
from klondike_stats.game.position import Position, Source
from klondike_stats.game.rules import Rules

_PACKS = [*map(Rules, ("draw3", "double", "jokers"))]


@dataclass(frozen=True)
class Deal:
    """A deal. Columns list the buried card first; the stock lists first the card turned first.

    `number` is the deal's number, or its place in a file. `id` and `line` are passed through from a
    file. A saved game also has the `position` that its line has come to.
    """

    tableau: tuple[tuple[str, ...], ...]
    stock: tuple[str, ...]
    number: int = field(default=0, compare=False)
    id: Any = field(default=None, compare=False)
    line: tuple[str, ...] = field(default=(), compare=False, repr=False)
    position: Position | None = field(default=None, compare=False, repr=False)
    rules: Rules | None = field(default=None, compare=False, repr=False)  # that it came with

    @classmethod
    def from_codes(cls, codes: NDArray[np.int8], rules: Rules, number: int = 0) -> "Deal":
        names = (NAMES[code] for code in codes.tolist())
        tableau = [[next(names) for _ in range(column + 1)] for column in range(rules.columns)]
        return cls(tuple(map(tuple, tableau)), tuple(names), number, rules=rules)

    def start(self, rules: Rules) -> Position:
        """Return the position before the first move."""
        refuse_impossible("deal", self._faults, rules)
        source = Source(self.number, self.id, self.line, self.position is not None)
        return Position.dealt(rules, self.codes(), source)

    @property
    def name(self) -> str:
        given = " ".join(harmless(str(self.id)).split("\n"))
        return f"Deal {self.number}" + ("" if self.id in (None, self.number) else f" ({given})")

    def codes(self) -> NDArray[np.int8]:
        return np.array([CODES[name] for name in chain(*self.tableau, self.stock)], np.int8)

    def to_dict(self) -> dict[str, Any]:
        """Return the deal as `deal --json` prints it."""
        named = {} if self.id is None else {"id": self.id}
        cards = {"tableau": [list(column) for column in self.tableau], "stock": list(self.stock)}
        line = {"line": list(self.line)} if self.line else {}
        saved = {"position": self.position.to_dict()} if self.position else {}
        rules = self.rules or next(
            (each for each in _PACKS if not any(self._faults(each))), _PACKS[0]
        )
        return named | {"deal": self.number} | cards | {"rules": rules.label} | line | saved

    def _faults(self, rules: Rules) -> Iterator[str]:
        if len(self.tableau) != rules.columns:
            yield f"it has {len(self.tableau)} columns, not {rules.columns}"
        for number, column in enumerate(self.tableau[: rules.columns], 1):
            if len(column) != number:
                yield f"column {number} has {len(column)} cards, not {number}"
        if len(self.stock) != rules.stock_size:
            yield f"the stock has {len(self.stock)} cards, not {rules.stock_size}"
        yield from Piles(self.tableau, (), self.stock).pack_faults(rules)


def deal_of(start: Position) -> Deal:
    """Return the `Deal` of a position for which `is_deal` is true."""
    deal = Deal.from_codes(start.codes(), start.rules, start.source.number)
    return replace(deal, id=start.source.id)


def start_keys(start: Position) -> dict[str, Any]:
    """Return the keys that describe a deal or a position at the start of a row of output."""
    if start.is_deal:
        return deal_of(start).to_dict()
    row = start.named(line=(), played=False).to_dict()
    return ({"id": row["id"]} if "id" in row else {}) | {"deal": start.source.number} | row
