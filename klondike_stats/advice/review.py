"""Judging the moves of a game that was played."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import Any

import numpy as np

from klondike_stats.advice.looks import games_at, is_precise, least_mistake, looks_up_to
from klondike_stats.advice.rollouts import (
    Endings,
    RollOuts,
    Values,
    figures,
    lead_of,
    results_of,
    worth,
)
from klondike_stats.advice.routes import Guide, cards_to_see, hides_nothing
from klondike_stats.game.notation import Move
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Goal
from klondike_stats.solver.solver import Solver
from klondike_stats.stats.intervals import Estimate, Row, sum_of
from klondike_stats.stats.paired import paired_p_value

_MOST_SOLVES, _LONGEST_FOLLOW_UP = 16, 20
_CLOSER_LOOK = 4  # times the reshuffles, for the move that lost the game


def verdicts(positions: Sequence[Position], budget: int) -> list[str | None]:
    """Return the solver's verdict on each position of a game, found by bisection.

    All before a winnable position are winnable, and none after a lost one.
    """
    if positions[0].unknown:
        return [None] * len(positions)
    solver, left = Solver(positions[0].rules), [*range(len(positions))]
    winnable, lost = -1, len(positions)
    for tries in range(_MOST_SOLVES):
        if not (left := [at for at in left if winnable < at < lost]):
            break
        at = left.pop(len(left) // 2 if tries else -1)
        verdict = solver.solve(positions[at].codes(), budget, None, positions[at].state()).verdict
        winnable = at if verdict == "winnable" else winnable
        lost = at if verdict == "unwinnable" else lost
    return [
        "winnable" if at <= winnable else "unwinnable" if at >= lost else "undecided"
        for at in range(len(positions))
    ]


@dataclass(frozen=True)
class Reviewer:
    roll_outs: RollOuts
    goal: Goal
    reshuffles: int
    may_stop: bool  # sooner, for a move that is surely no mistake
    confidence: float
    budget: int
    moves: int  # of the whole game, among which the level is shared

    def judge(self, steps: Sequence[tuple[Position, Move]], fatal: bool) -> Row:
        """Judge the first of these moves. The solver found a fatal one, so it is tested alone."""
        position, played = steps[0]
        rules, count = position.rules, self.reshuffles * (_CLOSER_LOOK if fatal else 1)
        tried = [played, *self._rivals(position, played, count)]
        games = self._games_until_cleared(position, tried, count, self.may_stop and not fatal)
        count = games.shape[1]
        values = dict(zip(tried, results_of(games, rules, self.goal), strict=True))
        rival = tried[-1]
        if len(tried) == 3 and not self._beats(values[rival], values[tried[1]], 1):
            rival = tried[1]
        if not fatal and self._beats(values[rival], values[played], self.moves):
            games[0] = self._as_followed_up(steps, games[0])
            values[played] = results_of(games[0], rules, self.goal)
        clear = self._beats(values[rival], values[played], 1 if fatal else self.moves)
        if fatal and not clear and hides_nothing(position) and self.goal.name != "score":
            rival, clear = self._winning_move(position), True  # which the policy did not find
            values[rival] = np.full(count, worth(rules.cards_to_win, 0, rules, self.goal))
        lost, least = (
            lead_of(values[rival], values[played], self.goal, self.confidence),
            least_mistake(rules, self.goal),
        )
        judgement = None
        if clear and (fatal or lost.value >= least):
            judgement = "mistake"
        elif fatal:
            harmless = rival == played or lost.bounds[1] < least
            judgement = "bad luck" if harmless and not hides_nothing(position) else "unclear"
        row = figures(games[0], rules, self.goal, self.confidence)
        unseen = Estimate.of(row, self.goal.measure)
        row |= {"odds": row.pop("win_rate"), "odds_ci": row.pop("win_rate_ci")}
        lost = lost.scaled(rival != played)._replace(value=max(0.0, lost.value)).clipped(0)
        kept = {key: row[key] for key in row if key.startswith(("odds", self.goal.measure))}
        row = {"reshuffles": count} | kept | lost.named("odds_lost")
        row |= {"unseen": unseen} | self._once_seen(position, played, count)
        row |= dict.fromkeys(("better", "better_plan", "position_before")) | {
            "judgement": judgement
        }
        if judgement == "mistake":
            plan = self._guide.options(position).routes[rival].plan
            row |= {"better": str(rival), "better_plan": plan, "position_before": str(position)}
        return row

    def _games_until_cleared(
        self, position: Position, tried: Sequence[Move], most: int, may_stop: bool
    ) -> Endings:
        """Return the games of these moves, stopping early if the first is surely no mistake.

        A mistake is only ever found in the whole sample, so the early looks cost its test nothing.
        """
        rules, looks = position.rules, looks_up_to(most, self.confidence, may_stop)
        for look, games in games_at(looks, self.roll_outs, position, tried):
            played, *rivals = results_of(games, rules, self.goal)
            cleared = look.rules_out(least_mistake(rules, self.goal), rivals, played, self.goal)
            if cleared and is_precise(games[0], rules, self.goal, self.confidence):
                break
        return games

    def _once_seen(self, position: Position, played: Move, count: int) -> Row:
        """Return the cards that a move showed, and what the game is worth with them `seen`."""
        after, rules = position.after_code(played.code), position.rules
        if cards_to_see(after) == cards_to_see(position):
            return {"shows": None, "seen": None}
        (games,) = self.roll_outs.games_from(rules, after.state(), [None], range(count))
        seen = Estimate.of(figures(games, rules, self.goal, self.confidence), self.goal.measure)
        shown = _seen_cards(after) + Counter([played.card] * played.to_foundation)
        return {
            "shows": " ".join(map(str, (shown - _seen_cards(position)).elements())),
            "seen": seen,
        }

    def _as_followed_up(self, steps: Sequence[tuple[Position, Move]], games: Endings) -> Endings:
        """Return the best endings after a move, or after the moves that its player made next.

        A move is no worse than what was made of it, even if the policy overlooks that.
        The later moves count until one shows a card, so all meet the same reshuffles.
        """
        (start, _), *later = steps[:_LONGEST_FOLLOW_UP]
        known = takewhile(lambda step: cards_to_see(step[0]) == cards_to_see(start), later)
        tried = [self.roll_outs.games(there, [move], range(len(games)))[0] for there, move in known]
        return max(
            [games, *tried], key=lambda each: results_of(each, start.rules, self.goal).mean()
        )

    @cached_property
    def _guide(self) -> Guide:
        return Guide(self.roll_outs.policy, self.roll_outs.policy_seed, self.goal.name == "score")

    def _rivals(self, position: Position, played: Move, count: int) -> list[Move]:
        """Return the policy's own move and the best of the others, less the move played.

        That is picked on other reshuffles than it is measured on, so luck cannot flatter it.
        """
        own, _, pointless = self._guide.options(position)
        sound = [move for move in position.moves if move != played and move not in pointless]
        others = [move for move in sound if move != own]
        if len(others) > 1:
            heats = self.roll_outs.games(
                position, others, range(count, count + max(10, count // 4))
            )
            others = [others[results_of(heats, position.rules, self.goal).sum(axis=1).argmax()]]
        return [move for move in sound if move == own] + others

    def _beats(self, a: Values, b: Values, tests: int) -> bool:
        """Return whether `a` is clearly better, allowing for the choice between two rivals."""
        return bool(a.mean() > b.mean() and 2 * tests * paired_p_value(a, b) < 1 - self.confidence)

    def _winning_move(self, position: Position) -> Move:
        line = (
            Solver(position.rules).solve(position.codes(), self.budget, None, position.state()).line
        )
        return position.moves[position.moves.index(line[0])]


def _seen_cards(position: Position) -> Counter[Any]:
    """Count the cards that have been seen, but for those on the foundations."""
    view = position.view
    return Counter(filter(None, chain(view.waste, view.stock, *(c.cards for c in view.columns))))


def with_luck(rows: Sequence[Row]) -> list[Row]:
    """Return judged moves with their `luck`, in place of their worth with cards seen and unseen.

    Cards are no worse than what was made of them before the next showed, even if the policy
    overlooks that.
    """
    found, later = [], list[Estimate]()
    for row in map(dict, reversed(rows)):
        unseen, seen, luck = row.pop("unseen"), row.pop("seen"), Estimate(0.0, 0.0, 0.0)
        if seen is not None:
            better = (each for each in later if each.bounds[0] > seen.bounds[1])
            luck, later = sum_of([max(better, default=seen), unseen.scaled(-1)]), []
        later.append(unseen)
        found.append(row | luck.named("luck"))
    return found[::-1]


def mistakes(rows: Iterable[Row]) -> list[Row]:
    """Return a reviewed game's mistakes, the costliest first."""
    return sorted((row for row in rows if row["better"]), key=lambda row: -row["odds_lost"])


def ending(rows: Sequence[Row]) -> tuple[str, Row]:
    """Return what became of a reviewed game, and the row of the move that says so."""
    if rows[-1]["won"]:
        return "won", rows[-1]
    for row in rows:
        if row["fatal"]:
            keys = {"mistake": "lost_by_mistake", "bad luck": "lost_by_luck"}
            return keys.get(row["judgement"], "lost_unclear"), row
    if rows[0]["verdict_before"] == "unwinnable":
        return "never_winnable", rows[0]
    if rows[-1]["verdict"] is None and not rows[-1]["odds"]:
        return "lost" if rows[-1]["over"] else "looks_lost", rows[-1]
    if rows[-1]["verdict"] in (None, "winnable"):
        return "given_up" if rows[-1]["verdict"] else "cards_unknown", rows[-1]
    won = [row["number"] for row in rows if row["verdict_before"] == "winnable"]
    lost = [row["number"] for row in rows if row["verdict"] == "unwinnable"]
    bounds = {"first": max(won, default=1), "last": min(lost, default=len(rows))}
    return "lost_somewhere" if won and lost else "undecided", rows[-1] | bounds
