"""`view.ask`: one decision of a compiled policy, from the fair state."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, cast

import numpy as np

from klondike_stats.compiled.declare import Array, entry_point
from klondike_stats.engine.candidates import Memory, drop_plan, named_after
from klondike_stats.engine.circling import Trail, extend_trail, start_trail, would_circle
from klondike_stats.engine.rng import FOR_POLICY, start_stream
from klondike_stats.engine.state import State
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.notation import Move, legal_move
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import UNSEEN_DEAL, step
from klondike_stats.game.view import View, read_field
from klondike_stats.limits import MAX_SEED
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.policies.policy import Policy

_CIRCLES = -1  # in place of a move
_PUBLIC = ("moves", "score", "stock", "waste", "home", "cards_face_down")


class Adviser:
    """A compiled policy that advises in one game. It keeps its plan while its advice is taken."""

    def __init__(self, policy: CompiledPolicy, rules: Rules) -> None:
        kernels, *self._player, _ = policy.new_player(rules)
        self._policy, self._candidate = policy, _candidate_kernel(kernels.begin, kernels.candidate)
        self._expected: object = None
        self._refused: set[int] = set()  # card moves since the last gain, which no plan may lead to

    def advise(self, view: View, state: bytes, offers: list[Move]) -> Move | None:
        memory, fresh = self._player[1], _outline(view, state) != self._expected
        if self._policy.uses_chance:
            with np.errstate(over="ignore"):  # the generator counts on wrapping round
                start_stream(memory.stream, FOR_POLICY, view.rng.randrange(MAX_SEED), 0)
        states = cast("Array[State]", np.frombuffer(bytearray(state), State.DTYPE))
        move = self._first_of(states, {move.code: move for move in offers}, fresh)
        if move:
            _extend_trail(states, memory.trail, move.code)
            if move.from_waste or move.turns_card:
                self._refused.clear()
        after = move and step(state, UNSEEN_DEAL, move.code)[0]
        self._expected = after and _outline(View(view.rules, after, view.rng, {}), after)
        return move

    def _first_of(
        self, states: "Array[State]", offers: dict[int, Move], fresh: bool
    ) -> Move | None:
        plan, nth = self._player[1].plan, 0
        while code := self._candidate(states, *self._player, nth, fresh and nth == 0):
            if code in offers and plan.move not in self._refused:
                return offers[code]
            if code not in offers:
                self._refused.add(code)
            nth += 1
        return None


@cache
def _candidate_kernel(begin: Any, candidate: Any) -> Any:
    """Return an entry point that gives a player's nth candidate, or `_CIRCLES`."""

    def asked(
        states: Array[State], settings: Any, memory: Memory, scratch: Any, nth: int, fresh: bool
    ) -> int:
        if fresh:
            start_trail(memory.trail)
            drop_plan(memory.plan)
            begin(memory, scratch)
        move = candidate(states[0], settings, memory, scratch, nth)
        return _CIRCLES if would_circle(memory.trail, states[0], move) else int(move)

    return entry_point(named_after(candidate, asked))


@entry_point
def _extend_trail(states: Array[State], trail: Trail, move: int) -> None:
    extend_trail(trail, states[0], move)


def answer_ask(
    resolve: Callable[[Any], Policy],
    policy: object,
    view: View,
    state: bytes,
    moves: Iterable[str] | None,
    advisers: dict[Any, Any],
) -> Move | None:
    """Answer `View.ask`: return the move that a policy picks among these, or None to resign."""
    legal = view.moves
    given = legal if moves is None else [moves] if isinstance(moves, str) else moves
    offers = list(dict.fromkeys(legal_move(legal, move, view.moves_made + 1) for move in given))
    if any(None in each.cards for each in view.columns) or (view.waste and not view.waste_top):
        raise InputError(
            "A bot cannot be asked where a face-up card is unknown. Ask a move sooner."
        )
    if not offers:
        return None
    key = policy if isinstance(policy, str) else repr(policy)
    if key not in advisers:
        if not isinstance(player := resolve(policy), CompiledPolicy):
            raise InputError(f"{shorten(policy)} is a function. Call it, in place of `ask`.")
        advisers[key] = Adviser(player, Rules.parse(view.rules, retries=0))
    return cast(Adviser, advisers[key]).advise(view, state, offers)


def _outline(view: View, state: bytes) -> object:
    """Return enough of a state to tell which move was made, but not the cards it turned up."""
    heights = [each.face_down + len(each.cards) for each in view.columns]
    return heights, [read_field(state, field) for field in _PUBLIC]
