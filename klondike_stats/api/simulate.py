"""`simulate` and `load`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal

import polars as pl

from klondike_stats.api.asking import checked_answerer, with_rule_use
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.errors import InputError, check_known, shorten
from klondike_stats.game.ranges import check_runs, rule_sets_of
from klondike_stats.game.rules import Rules
from klondike_stats.limits import (
    DEFAULT_DEALS,
    DEFAULT_OUT,
    FACT_BUDGET,
    MAX_DEALS,
    confidence_level,
    real_number,
)
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.questions.facts import condition, facts_to_group_by, moment
from klondike_stats.questions.question import Case, Question
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.manifest import SCHEMAS
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Order, Runner
from klondike_stats.runs.samples import stored_samples
from klondike_stats.runs.spec import RunSpec
from klondike_stats.runs.store import Store
from klondike_stats.stats.intervals import deals_for_margin
from klondike_stats.textfiles import PathLike

_FIRST_PILOT_DEAL = 2**62  # far beyond any deal that a run can reach


@warn_unused_options
def simulate(
    rules: Rules | str | Iterable[Rules | str] = "draw3",
    policy: PolicyLike | Iterable[PolicyLike] = "classic",
    deals: int | None = None,
    *,
    where: str | None = None,
    by: str | Sequence[str] = (),
    when: str | None = None,
    winnable_only: bool = False,
    budget: int = FACT_BUDGET,
    seed: int = 0,
    policy_seed: int = 0,
    precision: float | str | None = None,
    confidence: float = 0.95,
    summary: bool = False,
    out: PathLike | None = DEFAULT_OUT,
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """Play deals 0 to `deals` - 1 with each policy, and return one row a game.

    The games are stored in `out`, and those already there are not played again. A Python function
    is played afresh, unless `resume` is given.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. Or a list of
            them. A flag takes a range or a list, as in "--draw 1..3 --passes 1,unlimited".
        policy: A built-in such as "search:budget=500", a policy file, a rule list, a function,
            or a list of them.
        deals: By default 100,000.
        where: Keep the deals that meet this condition on their facts, such as "aces_up == 0".
        by: One fact or two. The games get them as columns, and a summary a row for each value.
        when: A moment of each game: its first position that meets this condition, such as
            "recycles == 1". That position's facts then serve in `where` and `by`. Rows get
            `reached`, which is false for games that ended sooner; their facts are null.
        winnable_only: Keep the deals that can be won with every card known.
        budget: For the fact `winnable`, the most positions to search in a deal.
        seed: Names the sample of deals.
        policy_seed: Starts the policy's own random stream.
        precision: In place of `deals`, the half-width wanted for the win rate, such as "0.1%".
        confidence: The level of the intervals.
        summary: Return what `summarize` gives for the games, without holding them in memory. A
            rule list's row adds `rule_use`: how often each rule decided a move.
        out: The results folder, or None to store nothing.
        resume: Go on with the latest stored run of each Python function, which has not changed.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        `run`, `rules`, `policy`, `seed`, `deal`, `won`, `end`, `cards`, `vegas`, `score`, `moves`,
        `recycles`, `idle_recycles`, `face_down` and `retries`. With `where` or `by`, also
        `undecided`: true if the deal is kept only because the solver left it open. A summary then
        adds `share`.

    Example:
        >>> ks.simulate("vegas3", ["classic", "random"], 1000).height
        2000
    """
    plan = Plan(out, Runner(jobs, scheduler, chunk_size, progress), resume, budget)
    where, by = condition(where, winnable_only=winnable_only), facts_to_group_by(by)
    kind = Case("", None, where, by, when=moment(when))
    rule_sets, players = rule_sets_of(rules), resolve_policies(policy)
    check_runs(len(set(rule_sets)) * len(players))
    sides = list(product(rule_sets, players))
    if precision is not None:
        if deals is not None:
            raise InputError("Give either --deals or --precision, not both.")
        if where or kind.groups:
            raise InputError("--precision is for all deals, not for a kind of them. Give --deals.")
        pilots = [GamesJob(RunSpec.of_games(*side, seed, policy_seed), side[1]) for side in sides]
        deals = _deals_for(_read_precision(precision), pilots, confidence, plan.runner)
    for side in sides:
        plan.add_games(*side, DEFAULT_DEALS if deals is None else deals, seed, policy_seed)
    if not summary:
        plan.check_fits_memory()
    question = Question.about([replace(kind, run=run) for run in plan.orders], plan.samples())
    answerer = checked_answerer(plan, [question], confidence)
    if summary:
        return with_rule_use(answerer.answer(question), plan).to_frame()
    return answerer.games(question)


def load(
    folder: PathLike = DEFAULT_OUT,
    table: Literal["games", "solved", "short", "recycling"] = "games",
) -> pl.LazyFrame:
    """Return every seeded run in a results folder, each as far as it is complete from deal 0.

    A function that was played several times with the same games is there once.

    Args:
        folder: The results folder.
        table: `games`, `solved`, `short` for the solver's short lines, or 0.1's `recycling`.

    Returns:
        A LazyFrame with the columns of `simulate`, or with those of `solve` less the cards dealt.

    Example:
        >>> games = ks.simulate("draw1", "classic", 100, out="mine")
        >>> ks.load("mine").collect().equals(games)
        True
    """
    check_known("table", [table], SCHEMAS)
    runs = [sample.rows() for sample in stored_samples(Store.open(folder), [table]).values()]
    return pl.concat(runs or [pl.LazyFrame(schema=SCHEMAS[table])])


def _deals_for(margin: float, jobs: Sequence[GamesJob], confidence: float, runner: Runner) -> int:
    """Return the deals for this margin. A pilot on other deals keeps the interval honest."""
    at_worst = deals_for_margin(1, 2, margin, confidence := confidence_level(confidence))
    pilots = {}
    for job in jobs:
        size = min(math.ceil(at_worst / 10), 20_000, max(100, int(10 * job.pace)))
        pilots[job.spec.id] = Order(job, _FIRST_PILOT_DEAL, _FIRST_PILOT_DEAL + size)
    count = max(
        deals_for_margin(int(pilot["won"].sum()), pilot.height, margin, confidence)
        for pilot in runner.in_memory([*pilots.values()])
    )
    if count > MAX_DEALS:
        raise InputError(
            f"That precision needs {count:,} deals, past the limit of {MAX_DEALS:,}. Ask for less."
        )
    return count


def _read_precision(precision: float | str) -> float:
    try:
        text = str(precision).strip()
        margin = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        return real_number("precision", margin, 1e-6, 0.25)
    except ValueError:
        raise InputError(
            f"precision cannot be {shorten(precision)}. Give a half-width from 0.0001% to 25%, "
            "such as 0.1% or 0.001."
        ) from None
