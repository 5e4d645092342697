"""`view.ask`: one decision of a compiled policy, from the fair state."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, cast

import numpy as np

from klondike_stats.compiled import Array
from klondike_stats.engine.state import State
from klondike_stats.engine.stream import FOR_POLICY, start_stream
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.named import Move, among
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import NOTHING_KNOWN, step
from klondike_stats.game.view import View, number_in
from klondike_stats.limits import MAX_SEED
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.policies.lists.overlay import overlay
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policy

_PUBLIC = ("moves", "score", "stock", "waste", "home", "cards_face_down")


class Adviser:
    """It keeps its plan for as long as its advice is taken."""

    def __init__(self, policy: CompiledPolicy, rules: Rules) -> None:
        self._policy, self._player = policy, policy.with_list(rules)
        self._decide, self._expected = overlay(policy.base).decide, cast(object, None)

    def advise(self, view: View, state: bytes, offers: list[Move]) -> Move | None:
        _, memory, scratch = self._player
        desk, legal = scratch.first, view.moves
        desk.offered = len(offers) if len(offers) < len(legal) else 0
        desk.offers[: len(offers)] = [move.code for move in offers]
        if self._policy.uses_chance:
            with np.errstate(over="ignore"):  # the generator counts on wrapping round
                start_stream(memory.stream, FOR_POLICY, view.rng.randrange(MAX_SEED), 0)
        states = cast("Array[State]", np.frombuffer(bytearray(state), State.DTYPE))
        code = self._decide(states, *self._player, _outline(view, state) != self._expected)
        move = next((move for move in legal if move.code == code), None)
        after = move and step(state, NOTHING_KNOWN, code)[0]
        self._expected = after and _outline(View(view.rules, after, view.rng, {}), after)
        return move


def ask(
    policy: PolicyLike,
    view: View,
    state: bytes,
    moves: Iterable[str] | None,
    advisers: dict[Any, Any],
) -> Move | None:
    legal = view.moves
    given = legal if moves is None else [moves] if isinstance(moves, str) else moves
    offers = list(dict.fromkeys(among(legal, move, view.moves_made + 1) for move in given))
    if any(None in each.cards for each in view.columns) or (view.waste and not view.waste_top):
        raise InputError(
            "A bot cannot be asked where a face-up card is unknown. Ask a move sooner."
        )
    if not offers:
        return None
    key = policy if isinstance(policy, str) else repr(policy)
    if key not in advisers:
        player = (
            _built_in(policy)
            if isinstance(policy, str) and "." not in policy
            else resolve_policy(policy)
        )
        if not isinstance(player, CompiledPolicy):
            raise InputError(f"{shorten(policy)} is a function. Call it, in place of `ask`.")
        advisers[key] = Adviser(player, view.rules)
    return cast(Adviser, advisers[key]).advise(view, state, offers)


_built_in = lru_cache(64)(resolve_policy)


def _outline(view: View, state: bytes) -> object:
    """Enough to tell which move was made, without the cards that it turned up."""
    heights = [each.face_down + len(each.cards) for each in view.columns]
    return heights, [number_in(state, field) for field in _PUBLIC]
