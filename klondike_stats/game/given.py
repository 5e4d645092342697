"""What a user can give: a deal or a position. Everything that plays starts from a position."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from klondike_stats.compiled import entry_point
from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.engine.finish import all_seen, try_to_finish
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Outcome, Outcomes, record_outcome
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, States
from klondike_stats.game.deal import Deal
from klondike_stats.game.named import among
from klondike_stats.game.piles import Piles
from klondike_stats.game.position import Position, Source
from klondike_stats.game.rules import Rules

Given = Deal | Position


def start_of(given: Given, rules: Rules) -> Position:
    return Position.dealt(rules, given.codes()) if isinstance(given, Deal) else given.under(rules)


def source_in(given: Given) -> Source:
    return Source(given.number, given.id, given.line) if isinstance(given, Deal) else given.source


def numbered(given: Given, number: int) -> Given:
    if isinstance(given, Deal):
        return replace(given, number=number)
    return given.named(given.source._replace(number=number))


def described(given: Given) -> dict[str, Any]:
    """The keys with which its row starts."""
    row = replace(given, position=None).to_dict() if isinstance(given, Deal) else given.to_dict()
    named = {"id": row["id"]} if "id" in row else {}
    return named | {"deal": source_in(given).number} | row


def along(position: Position, line: Iterable[str]) -> Iterator[Position]:
    """The position, and those after each move. Auto-complete does not interrupt them."""
    yield position
    for number, move in enumerate(line, 1):
        position = position.after(among(position.moves, move, number))
        yield position


def at_the_end(position: Position, line: Iterable[str]) -> Position:
    return deque(along(position, line), 1)[0]


def saved(deal: Deal, rules: Rules, line: Iterable[str]) -> Deal:
    """A deal as a saved game, which has come to the end of this line."""
    deal.check(rules)
    moves = tuple(map(str, line))
    return replace(deal, line=moves, position=at_the_end(start_of(deal, rules), moves))


def from_piles(piles: Piles, rules: Rules, name: Any = None) -> Given:
    """A deal if all the cards are named and lie as dealt, and otherwise a position."""
    as_dealt = all(
        (len(column), hidden) == (index + 1, index)
        for index, (column, hidden) in enumerate(zip(piles.tableau, piles.face_down, strict=True))
    )
    untouched = as_dealt and not (piles.waste or piles.foundations or piles.recycles)
    if untouched and UNKNOWN not in chain(*piles.tableau, piles.stock):
        return Deal(piles.tableau, piles.stock, id=name)
    return Position.of(rules, piles, Source(id=name))


def outcome_of(position: Position, line: Moves | None = None) -> Any:
    """The game's `Outcome` if it ends here. Given the line so far, auto-complete has its say."""
    states, outcomes = State.array(2), np.zeros(1, Outcome.DTYPE)
    states[0] = position.state()
    _wrap_up(states, position.codes(), np.zeros(0, np.int32) if line is None else line, outcomes)
    return outcomes[0]


@entry_point
def _wrap_up(states: States, deal: Cards, line: Moves, outcomes: Outcomes) -> None:
    if len(line) and all_seen(states[0]):
        try_to_finish(states, deal, line)
    record_outcome(states[0], outcomes[0])


def pack_of(deal: Deal) -> Rules:
    has_jokers = any("X1" in pile for pile in (*deal.tableau, deal.stock))
    rules = Rules("jokers" if has_jokers else "double" if len(deal.tableau) == 9 else "draw3")
    deal.check(rules)
    return rules
