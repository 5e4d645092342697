"""Where a player's moves lead, when it is asked afresh at each of them.

Advice has no memory: whoever follows it asks again after each move. So a `Guide` picks its move
from the cards alone, and follows its own picks as far as the next **gain**: a card is seen for the
first time, a card leaves the waste, or the game is won. No gain can be undone, and before one
nothing hidden comes into play. The rest of a route is the route from where its first move leads, so
whoever follows routes comes to a gain or to a stop, and never to the same position twice.

Seeing a card is no gain to someone who types each screen anew, since the next screen has forgotten
it. A move that is put off on such a screen would be put off in every pass, so there the player is
asked what it would do after passes in which nothing moved.
"""

import zlib
from collections import deque
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from klondike_stats.engine.state import State
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules
from klondike_stats.game.view import View
from klondike_stats.policies.expert.prices import SPARE_RECYCLES
from klondike_stats.policies.policy import Policy

_MOST_SEARCHED = 3000  # positions, for a gain that the player does not see
_UNDER_THE_TOP = 2  # cards of the waste that a screen shows
_IDLE_PASSES = 2  # after which no built-in puts a move off any longer


class Route(NamedTuple):
    """Moves, and the position before each. Without a gain, also the one where they stop."""

    moves: list[Move]
    positions: list[Position]

    @property
    def gains(self) -> bool:
        return len(self.positions) == len(self.moves)

    @property
    def gains_by_card_moves(self) -> bool:
        return self.gains and all(move.card for move in self.moves)

    @property
    def plan(self) -> list[str]:
        """Its moves through the first card move, or a draw that shows a new card."""
        last = next((at for at, move in enumerate(self.moves) if move.card), None)
        if last is None and not self.gains:
            last = 0
        return [*map(str, self.moves if last is None else self.moves[: last + 1])]

    @property
    def starts_pointlessly(self) -> bool:
        """Whether its first move only changes a column's place, is undone, or can serve nothing.

        A higher card that is taken back may be for one that is still to turn up.
        """
        start, *later = (each.view for each in self.positions)
        if any(_alike(start, each) for each in later):
            return True
        card = self.moves[0].card
        return _in_vain(start, self.moves, unless_used=bool(card and card.rank <= 2))


class Options(NamedTuple):
    own: Move | None  # the player's own move; None if it would stop
    routes: dict[Move, Route]  # for each legal move
    pointless: set[Move]


class Guide:
    """A player's routes, none of which depends on an unseen card."""

    def __init__(
        self, policy: Policy, policy_seed: int, scored: bool, screen_only: bool = False
    ) -> None:
        forgetful = policy.with_short_memory(_UNDER_THE_TOP) if screen_only else None
        self._policy, self._policy_seed = forgetful or policy, policy_seed
        self._scored, self._screen_only = scored, screen_only
        self._forgets = forgetful is not None
        self._lines: dict[Hashable, list[int]] = {}
        self._thoughts: dict[Hashable, Move | None] = {}

    def options(self, position: Position) -> Options:
        position = position.reshuffled()  # so that every card has a name
        routes = {move: self._route(position, move) for move in position.moves}
        pointless = {move for move, route in routes.items() if route.starts_pointlessly}
        return Options(next(iter(self._route(position).moves), None), routes, pointless)

    def _route(self, position: Position, first: Move | None = None) -> Route:
        """Return the player's route. With no gain, it stops once it has its most cards home."""
        if first is not None:
            after = position.after_code(first.code)
            rest = Route([], []) if _has_gained(position, after) else self._route(after)
            return Route([first, *rest.moves], [position, *rest.positions])
        route = _walk(position, self._pick)
        if route.gains:
            return route
        homes = [each.view.cards_home for each in route.positions]
        stop = homes.index(max(homes))
        return Route(route.moves[:stop], route.positions[: stop + 1])

    def _pick(self, position: Position) -> Move | None:
        """Return the player's move, unless from a screen alone that would forgo a gain for ever."""
        move = self._kept_to(position)
        if self._must_move_a_card(position, move):
            return next(each for each in position.moves if each.from_waste or each.turns_card)
        return move

    def _kept_to(self, position: Position) -> Move | None:
        """Return the player's move, less any take-back for a plan that it would then drop."""
        move = self._second_thought(position)
        if not (move and move.is_take_back):
            return move
        moves = _walk(position, self._second_thought).moves
        while moves and moves[0].is_take_back and _in_vain(position.view, moves, True):
            moves = moves[1:]
        return next(iter(moves), None)

    def _second_thought(self, position: Position) -> Move | None:
        """Return the player's first move, unless it would keep changing its mind for no gain.

        Then the position lies on a plan that it made elsewhere on that circle, and has forgotten.
        """
        if (key := self._key(position)) not in self._thoughts:
            circle = _walk(position, self._first_thought)
            if circle.gains:
                self._thoughts |= zip(map(self._key, circle.positions), circle.moves, strict=True)
            else:
                here = _cards(position.view)
                rests = [
                    route.moves[at:]
                    for route in map(self._remembered, circle.positions if circle.moves else ())
                    for at, each in enumerate(route.positions)
                    if route.gains and _cards(each.view) == here
                ]
                shortest: list[Move] = min(rests, key=len, default=circle.moves)
                self._thoughts[key] = next(iter(shortest), None)
        return self._thoughts[key]

    def _first_thought(self, position: Position) -> Move | None:
        move = self._first_move(position)
        if self._must_move_a_card(position, move):
            return self._first_move(position, _IDLE_PASSES) or move
        return move

    def _must_move_a_card(self, position: Position, move: Move | None) -> bool:
        return self._screen_only and not (move and move.card) and _is_last_chance(position)

    def _first_move(self, position: Position, idle_passes: int = 0) -> Move | None:
        line = self._line(position, 1, idle_passes)
        return next((move for move in position.moves if [move.code] == line), None)

    def _remembered(self, position: Position) -> Route:
        """Return the player's way if nobody makes it forget. It may pass a position twice."""
        route, rules = Route([], [position]), position.rules
        for code in self._line(position, 3 * (rules.stock_size // rules.draw + 6)):  # three passes
            before = route.positions[-1]
            if not before.moves:
                break
            route.moves.append(next(move for move in before.moves if move.code == code))
            if _has_gained(before, after := before.after_code(code)):
                break
            route.positions.append(after)
        return route

    def _line(self, position: Position, most: int, idle_passes: int = 0) -> list[int]:
        """Return the player's next moves. A move cap ends its game after the most wanted."""
        if (key := (self._key(position), most, idle_passes)) not in self._lines:
            capped, start = _capped(position.rules, most), afresh(position, self._scored)
            start.rules.move_cap = most
            if self._screen_only:  # no first look through the stock, which would be forgotten
                start.recycles = max(1, start.recycles)
            if self._forgets:  # it practised with cards that it had seen and forgotten
                start.unseen = 0
            start.kept_recycles = start.recycles - idle_passes
            start.moved_this_pass = not idle_passes
            # A player that uses chance must not meet the same chance in every position.
            number = zlib.crc32(repr(_cards_and_passes(position.view)).encode()) % 1000
            outcomes, lines, *_ = self._policy.play(
                capped, position.codes()[None], number, self._policy_seed, True, start
            )
            self._lines[key] = lines[0, : outcomes[0]["moves_played"]].tolist()
        return self._lines[key]

    def _key(self, position: Position) -> Hashable:
        """Return all that `afresh` keeps."""
        view = position.view
        return _cards_and_passes(view), self._scored and (view.score, view.recycles)


def is_screen_only(position: Position) -> bool:
    """Return whether a game in progress was typed with no moves, and with stock cards left out.

    With few passes left it does not matter, since the count of recycles tells the passes apart.
    """
    view = position.view
    if view.moves_made or len(view.stock) == position.rules.stock_size:
        return False
    has_passes_to_spare = view.passes_left is None or view.passes_left >= SPARE_RECYCLES
    return has_passes_to_spare and None in view.stock + view.waste


def _is_last_chance(position: Position) -> bool:
    """Return whether a gain that is put off here could be put off in every pass.

    Before the stock is empty, the next pass is sure to differ if a card can still be turned up, or
    if the waste does not end with a whole draw: then a card has left it in this pass.
    """
    view = position.view
    waste_plays = any(move.from_waste for move in position.moves)
    can_turn = any(move.turns_card for move in position.moves)
    if not view.stock:
        return waste_plays or can_turn
    return waste_plays and not can_turn and len(view.waste) % position.rules.draw == 0


def has_score(position: Position) -> bool:
    """Return whether the score is the game's own, and not 0 for want of being typed."""
    return bool(position.view.moves_made or position.view.score)


def afresh(position: Position, scored: bool) -> State:
    """The cards alone, with no trace of the way to them, which a typed position may not give.

    With unlimited passes, it is the first pass while the whole stock is unseen. If `scored`,
    the score and the recycles stay, since they decide what the next recycle costs.
    """
    state, stock = position.state(), position.view.stock
    if position.rules.passes is None:
        state.recycles = max(int(any(stock) or not stock), state.recycles if scored else 0)
    state.score = state.kept_score = state.score if scored else 0
    state.moves = state.kept_moves = state.stalled = 0
    state.kept_recycles, state.most_home, state.moved_this_pass = (
        state.recycles,
        state.cards_home,
        1,
    )
    return state


@lru_cache(8)
def _capped(rules: Rules, moves: int) -> Rules:
    return Rules.parse(rules, move_cap=moves, retries=0)


def nearest_gain(position: Position) -> Route | None:
    """A shortest way to any gain, by breadth-first search."""
    position = position.reshuffled()
    routes, met = deque([Route([], [position])]), {_cards(position.view)}
    while routes and len(met) < _MOST_SEARCHED:
        moves, positions = routes.popleft()
        for move in positions[-1].moves:
            if _has_gained(position, after := positions[-1].after_code(move.code)):
                return Route([*moves, move], positions)
            if (cards := _cards(after.view)) not in met:
                met.add(cards)
                routes.append(Route([*moves, move], [*positions, after]))
    return None


def _walk(position: Position, pick: Callable[[Position], Move | None]) -> Route:
    """Until a gain, or until there is no move that leads anywhere new."""
    route, met = Route([], [position]), {_cards(position.view)}
    while position.moves and (move := pick(position)):
        after = position.after_code(move.code)
        if _has_gained(position, after):
            return Route([*route.moves, move], route.positions)
        if (cards := _cards(after.view)) in met:
            break
        met.add(cards)
        route.moves.append(move)
        route.positions.append(position := after)
    return route


def _has_gained(before: Position, after: Position) -> bool:
    return after.won or _still_to_do(after) != _still_to_do(before)


def _still_to_do(position: Position) -> tuple[int, int]:
    """The cards to be seen, and those to be played from the stock."""
    state = position.state()
    unseen, talon = int(state.unseen), int(state.stock | state.waste)
    return int(state.cards_face_down) + unseen.bit_count(), talon.bit_count()


def cards_to_see(position: Position) -> int:
    return _still_to_do(position)[0]


def hides_nothing(position: Position) -> bool:
    """Whether a fair player can tell where every card is."""
    return cards_to_see(position) <= 1


def _cards(view: View) -> Hashable:
    return view.columns, view.foundations, view.stock, view.waste


def _cards_and_passes(view: View) -> Hashable:
    return _cards(view), view.passes_left


def _alike(a: View, b: View) -> bool:
    """The same cards, but for the order of the columns that hide none."""

    def columns(view: View) -> list[tuple[int, tuple[str, ...]]]:
        return sorted((each.face_down and each.number, each.cards) for each in view.columns)

    return (a.stock, a.waste) == (b.stock, b.waste) and columns(a) == columns(b)


def _in_vain(view: View, moves: list[Move], unless_used: bool) -> bool:
    """Whether the first is undone before another needs it; or is a take-back that none has used."""
    if not (first := moves[0]).card:
        return False
    for move in moves[1:]:
        if (move.card, move.target, move.source) == (first.card, first.source, first.target):
            return True
        if move not in view.moves:
            return False
        view = view.after(move)
    return first.is_take_back and unless_used
