"""The speed of play and of solving, on one core."""

import json
import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import klondike_stats as ks
from experiments.benchmark.timing import ROOT, Figures, median_seconds, seconds
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.json_deals import from_dict
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import PRESETS
from klondike_stats.limits import DEFAULT_BUDGET, MAX_BUDGET
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.solver.solver import Solver
from tests.referee import House, after

_ONE_DECK = ("draw1", "draw3", "vegas3", "vegas1")
_BY_HAND = f"{ROOT}/experiments/examples/classic_by_hand.py:play"
_AS_LIST = f"{ROOT}/experiments/examples/classic_as_list.toml"
_ON_EXPERT = f"{ROOT}/experiments/tips/07-level-foundations.toml:base=expert"
_TEN_ON_EXPERT = f"{ROOT}/klondike_stats/policies/lists/sheets/draw3.toml:base=expert"
_BATCH = 10_000


class Trial(NamedTuple):
    work: Callable[[], int]
    games: int
    moves: int


def play() -> Figures:
    """one core, shuffle included; all take turns, median of 9"""
    trials = {"OpenSpiel": _open_spiel(), "the referee": _referee()}
    trials |= {f"classic, {each}": _games("classic", each, 100_000) for each in PRESETS}
    trials |= {f"{name}, draw3": _games(name, "draw3", 50_000) for name in ("random", "greedy")}
    trials |= {f"expert, {each}": _games("expert", each, 4_000) for each in _ONE_DECK}
    trials["expert with no foresight, draw3"] = _games("expert:foresight=0", "draw3", 10_000)
    for each in ("draw1", "draw3"):
        trials[f"cheatsheet, a list of ten rules, {each}"] = _games("cheatsheet", each, 30_000)
    trials["classic as a list, draw3"] = _games(_AS_LIST, "draw3", 30_000)
    trials["a tip on top of expert, draw3"] = _games(_ON_EXPERT, "draw3", 4_000)
    trials["ten rules on top of expert, draw3"] = _games(_TEN_ON_EXPERT, "draw3", 4_000)
    trials["classic as a user's function, draw3"] = _games(_BY_HAND, "draw3", 400)
    times = median_seconds(*(trial.work for trial in trials.values()), rounds=9)
    took = dict(zip(trials, times, strict=True))
    for what, (_, games, moves) in trials.items():
        yield what, f"{games / took[what]:9,.0f} games/s {moves / took[what]:11,.0f} moves/s"
    paces = [trials[what].games / took[what] for what in ("classic, draw3", "OpenSpiel")]
    yield "classic, draw3, against OpenSpiel", f"{paces[0] / paces[1]:9.0f} times"
    for preset in _ONE_DECK:
        work = partial(resolve_policy("search").play, ks.Rules(preset), start=0, policy_seed=0)
        work(shuffled(ks.Rules(preset), 0, 0, 0))
        game = seconds(partial(work, shuffled(ks.Rules(preset), 0, 0, 100))) / 100
        yield f"search, {preset}, 100 deals once", f"{game:9.3f} s a game"


def retries() -> Figures:
    """the time of a draw3 game as a multiple of that with none; all take turns, median of 5"""
    counts = (0, 1, 3, 10, 100)
    for name, deals in (("classic", 10_000), ("expert", 1_000)):
        works = (_games(name, f"draw3 --retries {count}", deals).work for count in counts)
        none, *times = median_seconds(*works)
        for count, took in zip(counts[1:], times, strict=True):
            yield f"{name}, {count} retries", f"{took / none:5.1f} times"


def _trial(games: int, work: Callable[[], int]) -> Trial:
    """The first run counts the moves, and compiles."""
    return Trial(work, games, work())


def _games(name: str, label: str, deals: int) -> Trial:
    policy, rules = resolve_policy(name), ks.Rules.parse(label)

    def batch(start: int) -> int:
        cards = shuffled(rules, 0, start, min(start + _BATCH, deals))
        return int(policy.play(rules, cards, start, 0)[0]["moves_played"].sum())

    return _trial(deals, lambda: sum(map(batch, range(0, deals, _BATCH))))


def _open_spiel(games: int = 400) -> Trial:
    """Random games, which OpenSpiel ends after 150 steps."""
    import pyspiel

    solitaire = pyspiel.load_game("solitaire")

    def work() -> int:
        rng, steps = random.Random(0), 0
        for _ in range(games):
            state = solitaire.new_initial_state()
            while not state.is_terminal():
                state.apply_action(rng.choice(state.legal_actions()))
            steps += state.move_number()
        return steps

    return _trial(games, work)


def _referee(games: int = 1000) -> Trial:
    """Replaying the lines of `classic` in draw3."""
    rows = ks.replay("draw3", "classic", games).select("tableau", "stock", "line").rows()
    return _trial(games, lambda: sum(after(*row[:2], House(), row[2]).moves for row in rows))


def solve() -> Figures:
    """the 1,000 deals of tests/data/verdicts.jsonl, one core, lines included"""
    lines = (ROOT / "tests/data/verdicts.jsonl").read_text().splitlines()
    deals = [from_dict(json.loads(line), ReadContext("", None)).codes() for line in lines]
    budgets = [(preset, DEFAULT_BUDGET) for preset in _ONE_DECK]
    for preset, budget in [*budgets, ("draw1", MAX_BUDGET), ("draw3", MAX_BUDGET)]:
        solver, verdicts = Solver(ks.Rules(preset)), []
        solver.solve(deals[0], 1)

        def decide(deal, solver=solver, budget=budget, verdicts=verdicts):
            verdicts.append(solver.solve(deal, budget).verdict != "undecided")

        times = [seconds(partial(decide, deal)) for deal in deals]
        quickly = sum(decided and took <= 1 for decided, took in zip(verdicts, times, strict=True))
        yield (
            f"{preset}, budget {budget:,}",
            f"{sum(verdicts)} decided, {quickly} within 1 s each; {sum(times):.1f} s in all, "
            f"{max(times):.2f} s at most",
        )
