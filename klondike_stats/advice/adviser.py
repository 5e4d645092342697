"""Which move to advise: the player's own, unless another is clearly better.

Following the advice never circles. Along a route, the gain that it leads to stays the same and
comes nearer. Another move is advised only if its route leads to a gain that is worth strictly more,
on reshuffles that are the same until the next gain. So no route is taken up twice.
From a screen alone, such a route may not turn the stock, since what that shows will be forgotten.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from klondike_stats.advice.rollouts import RollOuts, Values, results_of, worth
from klondike_stats.advice.routes import (
    Guide,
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
    roll_outs: RollOuts
    goal: Goal
    reshuffles: int
    confidence: float

    def advise(
        self, position: Position, values: Mapping[Move, Values], solved: Sequence[Row]
    ) -> Advice:
        """Return the advice, given what each legal move came to and its `winnable_columns`."""
        screen_only = is_screen_only(position)
        # Whoever types no score is back at 0 each time, so routes that counted on one would circle.
        scored = self.goal.name == "score" and has_score(position)
        guide = Guide(self.roll_outs.policy, self.roll_outs.policy_seed, scored, screen_only)
        own, routes, pointless = guide.options(position)
        for_wins, pointless = self.goal.name == "wins", pointless - {own}
        # To win, only a gain counts. A player that has none in sight has as good as stopped.
        usual = own if own and (routes[own].gains or not for_wins) else None
        # Stopping is a rival too, since playing on can cost dollars or points.
        rivals: dict[Move | None, Values] = {
            None: np.full(self.reshuffles, self._worth_of_stopping(position))
        }
        judged = values
        if screen_only:  # the values are those of a player who remembers, and may leave the route
            judged = {
                move: self._results_at_end(route, scored)
                for move, route in routes.items()
                if move == own or route.gains_by_card_moves
            }
        rivals |= {move: each for move, each in judged.items() if move not in pointless}
        ends: dict[Move | None, Route] = {None: Route([], [position])}
        ends |= routes.items()
        while True:
            leader = max([usual, *rivals], key=lambda move: rivals[move].mean())
            worse = self._clearly_below(rivals[leader], judged)
            move = leader if usual is None or usual in worse else usual
            if move in (None, usual):
                break
            if self._worth_at_end(ends[move], scored) > self._worth_at_end(ends[usual], scored):
                break
            del rivals[move]
        can_win = any(row["winnable"] for row in solved)
        if for_wins and can_win and not move and (way := nearest_gain(position)):
            routes[move := way.moves[0]] = way
        if for_wins and not can_win and all(_refuted(row, position) for row in solved):
            move = None
        # The best figure may be that of a move which cannot be advised.
        worse = self._clearly_below(max([*values.values(), rivals[None]], key=np.mean), values)
        return Advice(move, own, routes, pointless - {move}, values.keys() - worse)

    def _clearly_below(self, leader: Values, values: Mapping[Move, Values]) -> set[Move]:
        return set(compress(values, clearly_below(leader, values.values(), self.confidence)))

    def _worth_of_stopping(self, position: Position) -> float:
        view = position.view
        return float(worth(view.cards_home, view.score, position.rules, self.goal))

    def _worth_at_end(self, route: Route, scored: bool) -> tuple[float, bool]:
        """Return what a route's end is worth, whichever way led there, and whether it gains."""
        return float(self._results_at_end(route, scored).mean()), route.gains

    def _results_at_end(self, route: Route, scored: bool) -> Values:
        last = route.positions[-1]
        if not route.gains:
            return np.full(self.reshuffles, self._worth_of_stopping(last))
        games = self.roll_outs.games_from(
            last.rules, afresh(last, scored), route.moves[-1:], range(self.reshuffles)
        )
        return results_of(games[0], last.rules, self.goal)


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
