"""`compare`: paired differences between policies, or between rule sets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product, starmap
from pathlib import Path
from typing import Any

import polars as pl

from klondike_stats.api.asking import checked_answerer, with_rule_use
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.errors import InputError
from klondike_stats.game.ranges import MAX_RUNS, check_runs, check_same_pack, rule_sets_of
from klondike_stats.game.rules import GOALS, Rules, shared_goal
from klondike_stats.limits import DEFAULT_DEALS, DEFAULT_OUT, FACT_BUDGET
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.questions.answer import NAMING, Answer, table_of
from klondike_stats.questions.differences import OF_PAIRS
from klondike_stats.questions.facts import condition, facts_to_group_by
from klondike_stats.questions.question import Case, Question
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner
from klondike_stats.runs.samples import Samples
from klondike_stats.stats.intervals import Row
from klondike_stats.textfiles import PathLike

_MOST_SIDES = 100
_OF_EACH_SIDE = re.compile(r"(win_rate|vegas_ev|mean_score)(_ci|_upper)?|rule_use")
_NULLABLE: dict[str, pl.DataType] = {"deals_needed": pl.Int64(), "replay": pl.String()}
_NULLABLE |= dict.fromkeys(("only_a_deals", "only_b_deals"), pl.List(pl.Int64))


@warn_unused_options
def compare(
    rules: Rules | str | Iterable[Rules | str] = "draw3",
    policy: PolicyLike | Iterable[PolicyLike] = "classic",
    deals: int = DEFAULT_DEALS,
    *,
    where: str | None = None,
    by: str | Sequence[str] = (),
    winnable_only: bool = False,
    budget: int = FACT_BUDGET,
    goal: str = "auto",
    seed: int = 0,
    policy_seed: int | Iterable[int] = 0,
    confidence: float = 0.95,
    leaderboard: bool = False,
    report_to: PathLike | None = None,
    style: Any = None,
    out: PathLike | None = DEFAULT_OUT,
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """Play every policy, rule set and policy seed given on the same deals, and test each pair.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. Or a list of
            them. A flag takes a range or a list, as in "--draw 1..3".
        policy: A built-in such as "search:budget=500", a policy file, a function, or a list of
            them.
        deals: How many each side plays.
        where, by, winnable_only, budget: Which deals to keep and how to group them, as for
            `simulate`. A deal is of a kind only if it is so under every rule set given.
        goal: What is tested, what players that can choose play for, and which attempt retries keep:
            `wins`, `dollars` or `score`. `auto` is dollars for a Vegas pair, and else wins.
        seed: Names the sample of deals.
        policy_seed: Starts the policy's own random stream. Or a list of them.
        confidence: The level of the intervals.
        leaderboard: Return each side's summary, best first, in place of the pairs.
        report_to: A folder for a page with the leaderboard and the forest plot.
        style: A style file for that page, or a `ks.charts.Style`.
        out: The results folder, or None to store nothing.
        resume: Go on with the latest stored run of each Python function, which has not changed.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        One row for each pair, a minus b: `a` and `b`, with the `policy`, `rules` and `run` of each,
        as `rules_a` and so on; `seed`,
        `deals`, `goal`, `verdict`, `established`, `p_value`, `p_adjusted`, `deals_needed`,
        `only_a`, `only_b`, `only_a_deals`, `only_b_deals` and `replay`; `win_rate_diff`,
        `vegas_ev_diff` and `score_diff` with their `_ci`; and each side's own `rank`, `win_rate`,
        `vegas_ev` and `mean_score`, as `a_rank` and so on. A leaderboard has the columns of
        `summarize`. A setting that varies is in `a_draw` and `b_draw`, and in `draw` if they agree.

    Example:
        >>> ks.compare("draw1", ["random", "classic"], 1000, leaderboard=True)["policy"][0]
        'classic'
    """
    plan = Plan(out, Runner(jobs, scheduler, chunk_size, progress), resume, budget)
    rule_sets, players = rule_sets_of(rules), resolve_policies(policy)
    check_same_pack(rule_sets)
    where, by = condition(where, winnable_only=winnable_only), facts_to_group_by(by)
    streams = list(policy_seed) if isinstance(policy_seed, Iterable) else [policy_seed]
    needs_pairs = report_to is not None or not leaderboard
    _check_sides(len(rule_sets) * len(players) * len(streams), needs_pairs)
    runs = [
        plan.add_games(each, player, deals, seed, stream, goal)
        for each, player, stream in product(rule_sets, players, streams)
    ]
    sides = _sides(runs, plan.samples(), Case("", None, where, by, goal=goal))
    measures = [shared_goal(rule_sets, goal).measure, *(each.measure for each in GOALS.values())]
    board = Question.about(sides, plan.samples(), measures=measures, same_deals=True, ranked=True)
    if report_to is not None:
        from klondike_stats.api.study import comparison_writer  # which loads matplotlib

        asked = [
            ("goal", goal),
            ("where", where),
            *(("by", fact) for fact in by),
            ("budget", budget),
        ]
        flags = [each for each in asked if each[1] not in ("auto", "", FACT_BUDGET)]
        write_page = comparison_writer(plan, flags, confidence, Path(report_to), style)
    answerer = checked_answerer(plan, [board], confidence)
    cases = [*starmap(_pair, combinations(sides, 2))] if needs_pairs else []
    pairs = Question(cases, measures=OF_PAIRS, same_deals=True)
    if report_to is not None:
        write_page(answerer, board, pairs)
    ranking = with_rule_use(answerer.answer(board), plan)
    if leaderboard:
        return replace(ranking, table=ranking.table.drop("side")).to_frame()
    table = table_of(_with_sides(answerer.answer(pairs), ranking, plan)).cast(pl.Schema(_NULLABLE))
    return replace(ranking, table=table.drop(NAMING[:3]), kind="comparison").to_frame()


def _check_sides(count: int, needs_pairs: bool) -> None:
    check_runs(count)
    if count < 2:
        raise InputError("There is nothing to compare. Give --policy twice, or --rules twice.")
    if count > _MOST_SIDES and needs_pairs:
        raise InputError(
            f"{count} sides make too many pairs to test. Compare up to {_MOST_SIDES}, or use "
            f"`simulate`, which takes {MAX_RUNS:,}."
        )


def _sides(runs: Sequence[str], samples: Samples, shared: Case) -> list[Case]:
    """Return a case for each run. Its `side` is a name that says how it differs from the others."""
    several_rules = len({sample.rules for sample in samples.values()}) > 1
    sides, met = [], Counter[str]()
    for run in runs:
        met[run] += 1
        label, again = samples[run].player.label, f" ({met[run]})" if met[run] > 1 else ""
        side = f"{label} --rules {samples[run].rules}" if several_rules else label
        sides.append(
            replace(shared, run=run, labels={"policy": label + again, "side": side + again})
        )
    return sides


def _pair(a: Case, b: Case) -> Case:
    labels = {"a": a.labels["side"], "b": b.labels["side"]}
    labels |= {"policy_a": a.labels["policy"], "policy_b": b.labels["policy"]}
    return replace(a, against=b.run, labels=labels)


def _with_sides(pairs: Answer, ranking: Answer, plan: Plan) -> Iterator[Row]:
    """Yield each pair with its sides' own figures, and their ranks in its group of deals."""
    varies = [name for name in ranking.axes if name not in pairs.axes]
    groups: dict[tuple[Any, ...], dict[str, Row]] = defaultdict(dict)
    for row in ranking.rows:
        group = groups[tuple(map(row.get, pairs.axes))]
        group[row["side"]] = row | {"rank": len(group) + 1}
    own = [*varies, "rank", *filter(_OF_EACH_SIDE.fullmatch, ranking.table.columns)]
    for pair in pairs.rows:
        a, b = (groups[tuple(map(pair.get, pairs.axes))][pair[side]] for side in "ab")
        pair |= {name: a[name] if a[name] == b[name] else None for name in varies}
        pair["replay"] = _replay_command(plan.games_job(a["run"]), plan.games_job(b["run"]), pair)
        yield pair | {f"a_{name}": a[name] for name in own} | {f"b_{name}": b[name] for name in own}


def _replay_command(a: GamesJob, b: GamesJob, pair: Row) -> str | None:
    """Return the command that shows where the two part, in a deal that only one of them won."""
    numbers = pair["only_a_deals"] + pair["only_b_deals"]
    one_difference = a.policy_seed == b.policy_seed and (
        a.rules == b.rules or a.policy.argument == b.policy.argument
    )
    if numbers and one_difference and a.command() and b.command():
        return f"klondike-stats replay {a.flags_with(b)} --deal {numbers[0]}"
    return None
