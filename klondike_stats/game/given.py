"""Games as users give them: a position, and the moves that go on from it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from klondike_stats.compiled import entry_point
from klondike_stats.engine.finish import all_seen, try_to_finish
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Outcome, Outcomes, record_outcome
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, States
from klondike_stats.game.deal import Deal
from klondike_stats.game.named import normalize_move
from klondike_stats.game.position import Position, Source


def positions_along(position: Position, line: Iterable[str]) -> Iterator[Position]:
    """Yield the position, and then the one after each move. Auto-complete does not interrupt."""
    return accumulate(line, Position.after, initial=position)


def after_line(position: Position, line: Iterable[str]) -> Position:
    """Return the position after these moves."""
    return reduce(Position.after, line, position)


def saved_game(start: Position, line: Iterable[str]) -> Position:
    """Return a saved game: its start, with the moves already played kept in its source.

    Unknown cards that the moves name, as in `draw=7H`, are filled in.
    """
    if not (moves := tuple(line)):
        return start
    end = after_line(start, moves)
    known = start.with_cards(end.codes()) if start.unknown else start
    plain = tuple(normalize_move(move.partition("=")[0]) for move in moves)
    return known.like(known, start.source._replace(line=plain, played=True))


def current_position(start: Position) -> Position:
    """Return the position after a saved game's moves, or the start itself if it is not saved."""
    end = after_line(start, start.source.line) if start.source.played else start
    return end.like(end, Source(start.source.number, start.source.id))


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


def outcome_of(position: Position, line: Moves | None = None) -> Any:
    """Return the game's `Outcome` if it ends here.

    If the line so far is given, auto-complete is tried first, and its moves are added to the line.
    """
    states, outcomes = State.array(2), np.zeros(1, Outcome.DTYPE)
    states[0] = position.state()
    _finish_and_record(
        states, position.codes(), np.zeros(0, np.int32) if line is None else line, outcomes
    )
    return outcomes[0]


@entry_point
def _finish_and_record(states: States, deal: Cards, line: Moves, outcomes: Outcomes) -> None:
    if len(line) and all_seen(states[0]):
        try_to_finish(states, deal, line)
    record_outcome(states[0], outcomes[0])
