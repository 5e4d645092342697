"""From a plan and its questions to answers: the one way in which every command plays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from klondike_stats.errors import warn
from klondike_stats.limits import confidence_level
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.questions.answer import Answer, table_of
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.measures import Tally
from klondike_stats.questions.question import Question
from klondike_stats.runs.games import GamesJob, rule_use
from klondike_stats.runs.moments import MomentsJob, moments_of
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.samples import Sample


def answerer_for(plan: Plan, questions: Iterable[Question], **levels: Any) -> Answerer:
    """Play and solve all that the questions need, and return what answers them."""
    samples, verdicts = plan.carry_out()
    answerer = Answerer(samples, verdicts, replay=partial(_replay, plan), **levels)
    for question in questions:
        solve_for(question, answerer, plan)
    for run, sample in samples.items():
        if isinstance(job := plan.orders[run].job, GamesJob):
            warn_of_caps(sample, answerer, job.suspect)
            _warn_of_unused(job, answerer.tally(sample))
    return answerer


def _replay(plan: Plan, sample: Sample, when: str, facts: Sequence[str]) -> Iterator[pl.DataFrame]:
    job = MomentsJob(plan.games_job(sample.spec.id), when, facts)
    return moments_of(job, sample.deals, sample.rows, plan.runner)


def checked_answerer(plan: Plan, questions: Sequence[Question], confidence: float) -> Answerer:
    """Refuse a question whose condition keeps no deal, then play and return their answerer."""
    unplayed = Answerer(plan.samples())
    for question in (each for each in questions if each.sorts_deals):
        unplayed.check(question)
    return answerer_for(plan, questions, confidence=confidence_level(confidence))


def solve_for(question: Question, answerer: Answerer, plan: Plan) -> None:
    for rules, seed, wanted in answerer.wanted_verdicts(question):
        answerer.verdicts.solve(rules, seed, wanted, plan.runner, plan.budget)


def with_rule_use(answer: Answer, plan: Plan) -> Answer:
    """Return the answer with how often each rule of a list decided a move."""
    uses = {run: rule_use(plan.games_job(run), plan.orders[run].stop) for run in plan.orders}
    rows = (row | {"rule_use": uses[row["run"]] or None} for row in answer.rows)
    return replace(answer, table=table_of(rows)) if any(uses.values()) else answer


def warn_of_caps(sample: Sample, answerer: Answerer, suspect: Callable[[int], str]) -> None:
    """Warn of games that ended at the move cap. `suspect` words the first such deal."""
    if count := answerer.tally(sample).total("capped"):
        first = sample.rows().filter(end="cap").select(pl.min("deal")).collect().item()
        warn(
            f"{count:,} of {sample.deals:,} games of {sample.player.label} ended at the cap of "
            f"{sample.rules.move_cap:,} moves, and count as lost. The policy may be moving cards "
            f"back and forth; if it is not, raise --move-cap. The first is {suspect(first)}"
        )


def _warn_of_unused(job: GamesJob, tally: Tally) -> None:
    """Warn of a user's rules that decide nothing, and of a function that wastes its retries."""
    if isinstance(job.policy, CompiledPolicy):
        if job.policy.listed.rules:
            rule_use(job, tally.deals)
    elif job.rules.retries and not tally.total("retries") and tally.only(~pl.col("won")).deals:
        warn(
            f"--retries has no effect on {job.name}: each time that it started again, it played "
            "the same game. Let it try another way, with view.memo or view.rng."
        )
