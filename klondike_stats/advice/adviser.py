"""Which move to advise: the player's own, unless another is clearly better.

Following the advice never circles. Along a route, the gain that it leads to stays the same and
comes nearer. Another move is advised only if its route leads to a gain that is worth strictly more,
on reshuffles that are the same until the next gain. So no route is taken up twice.
From a screen alone, such a route may not turn the stock, since what that shows will be forgotten.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from klondike_stats.advice.looks import Look, least_mistake
from klondike_stats.advice.rollouts import RollOuts, Values, results_of, worth
from klondike_stats.advice.routes import (
    Guide,
    Options,
    Route,
    afresh,
    has_score,
    hides_nothing,
    is_screen_only,
    nearest_gain,
)
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Goal
from klondike_stats.stats.intervals import Row
from klondike_stats.stats.paired import clearly_below

_ENOUGH_REFUTED = 30  # reshuffles a move, to call a game hopeless that the player would go on with


class Advice(NamedTuple):
    move: Move | None  # None is to stop
    own: Move | None
    routes: dict[Move, Route]
    pointless: set[Move]
    best: set[Move]


@dataclass(frozen=True)
class Adviser:
    position: Position
    roll_outs: RollOuts
    goal: Goal
    reshuffles: int  # on which routes are judged: the same number at every position
    confidence: float

    def is_settled(self, values: Mapping[Move, Values], look: Look) -> bool:
        """Return whether the move that these results favour has no rival worth a closer look.

        None is ahead of it so far, and none could be ahead by as much as a mistake.
        """
        if is_screen_only(self.position):  # its advice does not rest on them
            return True
        rivals, usual = self._rivals(values), self._usual
        leader = max([usual, *rivals], key=lambda move: rivals[move].mean())
        if usual is None or usual in _clearly_below(rivals[leader], values, look.confidence):
            usual = leader
        mistake = least_mistake(self.position.rules, self.goal)
        is_safe = look.rules_out(mistake, rivals.values(), rivals[usual], self.goal)
        return usual == leader and is_safe

    def advise(self, values: Mapping[Move, Values], solved: Sequence[Row], look: Look) -> Advice:
        """Return the advice, given what each legal move came to and its `winnable_columns`."""
        position, (own, routes, pointless) = self.position, self._options
        move = self._choice(values, look.confidence)
        for_wins, can_win = self.goal.name == "wins", any(row["winnable"] for row in solved)
        if for_wins and can_win and not move and (way := nearest_gain(position)):
            routes[move := way.moves[0]] = way
        if for_wins and not can_win and all(_refuted(row, position) for row in solved):
            move = None
        # The best figure may be that of a move which cannot be advised.
        best = max([*values.values(), self._rivals(values)[None]], key=np.mean)
        worse = _clearly_below(best, values, look.confidence)
        return Advice(move, own, routes, pointless - {own, move}, values.keys() - worse)

    def _choice(self, values: Mapping[Move, Values], confidence: float) -> Move | None:
        """Return the player's own move, or a clearly better one whose route ends better too."""
        (own, routes, _), usual = self._options, self._usual
        if is_screen_only(self.position):  # the values are those of a player who remembers
            confidence = self.confidence  # these others get a single look
            values = {
                move: self._results_at_end(route)
                for move, route in routes.items()
                if move == own or route.gains_by_card_moves
            }
        rivals = self._rivals(values)
        ends: dict[Move | None, Route] = {None: Route([], [self.position])}
        ends |= routes.items()
        while True:
            leader = max([usual, *rivals], key=lambda move: rivals[move].mean())
            worse = _clearly_below(rivals[leader], values, confidence)
            move = leader if usual is None or usual in worse else usual
            if move in (None, usual):
                return move
            if self._worth_at_end(ends[move]) > self._worth_at_end(ends[usual]):
                return move
            del rivals[move]

    @cached_property
    def _scored(self) -> bool:
        # Whoever types no score is back at 0 each time, so routes that counted on one would circle.
        return self.goal.name == "score" and has_score(self.position)

    @cached_property
    def _options(self) -> Options:
        policy, seed = self.roll_outs.policy, self.roll_outs.policy_seed
        guide = Guide(policy, seed, self._scored, is_screen_only(self.position))
        return guide.options(self.position)

    @property
    def _usual(self) -> Move | None:
        """The player's own move. To win, only a gain counts: with none in sight it has stopped."""
        own, routes, _ = self._options
        return own if own and (routes[own].gains or self.goal.name != "wins") else None

    def _rivals(self, values: Mapping[Move, Values]) -> dict[Move | None, Values]:
        """Return the moves that may be advised. Stopping is one, since playing on can cost."""
        own, _, pointless = self._options
        count = max(map(len, values.values()), default=self.reshuffles)
        rivals: dict[Move | None, Values] = {
            None: np.full(count, self._worth_of_stopping(self.position))
        }
        return rivals | {
            move: each for move, each in values.items() if move == own or move not in pointless
        }

    def _worth_of_stopping(self, position: Position) -> float:
        view = position.view
        return float(worth(view.cards_home, view.score, position.rules, self.goal))

    def _worth_at_end(self, route: Route) -> tuple[float, bool]:
        """Return what a route's end is worth, whichever way led there, and whether it gains."""
        return float(self._results_at_end(route).mean()), route.gains

    def _results_at_end(self, route: Route) -> Values:
        last = route.positions[-1]
        if not route.gains:
            return np.full(self.reshuffles, self._worth_of_stopping(last))
        games = self.roll_outs.games_from(
            last.rules, afresh(last, self._scored), route.moves[-1:], range(self.reshuffles)
        )
        return results_of(games[0], last.rules, self.goal)


def _clearly_below(leader: Values, values: Mapping[Move, Values], confidence: float) -> set[Move]:
    return set(compress(values, clearly_below(leader, values.values(), confidence)))


def _refuted(row: Row, position: Position) -> bool:
    enough = 1 if hides_nothing(position) else _ENOUGH_REFUTED
    return bool(row["solved"] >= enough and not row["undecided"])


def reason(rows: Sequence[Row]) -> str:
    """Return the key of the reason why a table of `odds` advises its first row, or no move."""
    if rows[0]["advice"] and rows[0]["screen_only"]:
        return "play_screen"
    if rows[0]["advice"] and not rows[0]["best"]:
        return "play_plan"
    if rows[0]["advice"]:
        overruled = any(row["own"] and not row["best"] for row in rows)
        return "play_own" if rows[0]["own"] else "play_better" if overruled else "play_on"
    if rows[0]["goal"] != "wins":
        return "stop"
    if any(row["winnable"] for row in rows):
        return "no_way_found"
    proved = all(row["solved"] and not row["undecided"] for row in rows)
    return "hopeless" if proved else "no_win_found"
