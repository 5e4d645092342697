"""`compare`: paired differences between policies, or between rule sets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, cycle
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from klondike_stats.analysis.facts import condition
from klondike_stats.analysis.intervals import Row
from klondike_stats.analysis.kinds import Sieve
from klondike_stats.analysis.paired import Contrast, compared, shared_goal
from klondike_stats.analysis.parameters import parameter_rows
from klondike_stats.analysis.questions import (
    Case,
    Question,
    check_kinds,
    facts_to_group_by,
    what_varies,
)
from klondike_stats.analysis.ranges import MAX_RUNS, check_runs, spelled_out
from klondike_stats.analysis.summary import table_of
from klondike_stats.api.deals import parse_rule_sets
from klondike_stats.api.idle import minds_options
from klondike_stats.api.playing import Games, play
from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.limits import (
    DEFAULT_DEALS,
    DEFAULT_OUT,
    FACT_BUDGET,
    MAX_DEALS,
    confidence_level,
    switch,
    whole_number,
)
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.runner import Runner
from klondike_stats.shell import quote
from klondike_stats.textfiles import PathLike

if TYPE_CHECKING:
    from klondike_stats.charts.style import StyleLike

_MOST_SIDES = 100
_OF_EACH_SIDE = ("win_rate", "vegas_ev", "mean_score", "rule_use")
_NULLABLE: dict[str, pl.DataType] = {"deals_needed": pl.Int64(), "replay": pl.String()}
_NULLABLE |= dict.fromkeys(("only_a_deals", "only_b_deals"), pl.List(pl.Int64))


@minds_options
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
    style: "StyleLike" = None,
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
        One row for each pair, a minus b: `a`, `b`, `rules_a`, `rules_b`, `run_a`, `run_b`, `seed`,
        `deals`, `goal`, `verdict`, `established`, `p_value`, `p_adjusted`, `deals_needed`,
        `only_a`, `only_b`, `only_a_deals`, `only_b_deals` and `replay`; `win_rate_diff`,
        `vegas_ev_diff` and `score_diff` with their `_ci`; and each side's own `rank`, `win_rate`,
        `vegas_ev` and `mean_score`, as `a_rank` and so on. A leaderboard has the columns of
        `summarize`. A setting that varies is in `a_draw` and `b_draw`, and in `draw` if they agree.

    Example:
        >>> ks.compare("draw1", ["random", "classic"], 1000, leaderboard=True)["policy"][0]
        'classic'
    """
    if style is not None:
        from klondike_stats.charts.style import style_of  # which loads matplotlib

        style = style_of(style)
    rule_sets, players = parse_rule_sets(spelled_out(rules)), resolve_policies(policy)
    aim, confidence = shared_goal(rule_sets, goal), confidence_level(confidence)
    where, by = condition(where, switch("winnable_only", winnable_only)), facts_to_group_by(by)
    streams = list(policy_seed) if isinstance(policy_seed, Iterable) else [policy_seed]
    check_runs(count := len(rule_sets) * len(players) * len(streams))
    if count < 2:
        raise InputError("There is nothing to compare. Give --policy twice, or --rules twice.")
    if count > _MOST_SIDES and not (leaderboard and report_to is None):
        raise InputError(
            f"{count} sides make too many pairs to test. Compare up to {_MOST_SIDES}, or use "
            f"`simulate`, which takes {MAX_RUNS:,}."
        )
    work = [
        GamesJob(each.played_for(goal), player.for_goal(goal, each), seed, stream)
        for each in rule_sets
        for player in players
        for stream in streams
    ]
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    check_kinds(rule_sets, seed, deals, where, by)
    if report_to is not None:
        from klondike_stats.reporting.folder import check_free  # which loads matplotlib

        check_free(Path(report_to))
    played = play(work, deals, out, Runner(jobs, scheduler, chunk_size, progress, resume), budget)
    sides = {name: played.games[job.run] for name, job in _named(work).items()}
    question = Question([Case(games, where) for games in sides.values()], by, same_deals=True)
    rows = played.answer(question, confidence)
    groups = len(rows) // len(sides)  # which all sides have alike
    rows = [row | {"policy": [*sides][at // groups]} for at, row in enumerate(rows)]
    boards = [sorted(rows[at::groups], key=lambda row: -row[aim.measure]) for at in range(groups)]
    board = [row for each in boards for row in each]
    if leaderboard and report_to is None:
        return table_of(board)
    among = next(question.sieves(played.verdicts))[1] if question.sorts_deals else None
    pairs = _pairs(sides, boards, among, goal, confidence)
    if report_to is not None:
        from klondike_stats.api.reports import comparison_report  # which loads matplotlib

        runs = zip(sides.values(), (each.spec for each in sides.values()), rows, strict=True)
        ranges = [] if among else list(parameter_rows(runs, pairs, confidence, goal))
        content = {"games": board, "pairs": pairs, "parameters": ranges}
        flags = [f"--goal {goal}"] * (goal != "auto") + [f"--where {quote(where)}"] * bool(where)
        flags += [f"--by {fact}" for fact in by] + [f"--budget {budget}"] * (budget != FACT_BUDGET)
        comparison_report(played, content, flags, confidence, Path(report_to), style)
    return table_of(board) if leaderboard else table_of(pairs).cast(pl.Schema(_NULLABLE))


def _pairs(
    sides: dict[str, Games],
    boards: list[list[Row]],
    among: Sieve | None,
    goal: str,
    confidence: float,
) -> list[Row]:
    """Each carries its sides' own figures, from the leaderboard of its group of deals."""
    family = (
        Contrast(sides[a], sides[b], _naming(a, b, sides), goal, among=among)
        for a, b in combinations(sides, 2)
    )
    places = [
        {row["policy"]: row | {"rank": at} for at, row in enumerate(each, 1)} for each in boards
    ]
    shared = {"where", *(among.by if among else ())}
    settings = [name for name in what_varies(boards[0][0]) if name not in shared]
    rows = compared(family, confidence)
    for row, place in zip(rows, cycle(places)):
        a, b = place[row["a"]], place[row["b"]]
        row |= {name: a[name] for name in settings if a[name] == b[name]}
        row["replay"] = _replay_command(sides[row["a"]].job, sides[row["b"]].job, row)
        for letter, side in (("a", a), ("b", b)):
            own = (key for key in side if re.sub("_(ci|upper)$", "", key) in _OF_EACH_SIDE)
            row |= {f"{letter}_{key}": side[key] for key in (*settings, "rank", *own)}
    return rows


def _naming(a: str, b: str, sides: dict[str, Games]) -> Row:
    return {"a": a, "b": b, "seed": sides[a].seed} | {
        f"{key}_{letter}": sides[name].naming[key]
        for key in ("rules", "run")
        for letter, name in (("a", a), ("b", b))
    }


def _replay_command(a: GamesJob, b: GamesJob, pair: Row) -> str | None:
    """The command that shows where the two part, in a deal that only one of them won."""
    numbers = pair["only_a_deals"] + pair["only_b_deals"]
    one_difference = a.policy_seed == b.policy_seed and (
        a.rules == b.rules or a.policy.argument == b.policy.argument
    )
    if numbers and one_difference and a.command() and b.command():
        return f"klondike-stats replay {a.flags_with(b)} --deal {numbers[0]}"
    return None


def _named(work: Sequence[GamesJob]) -> dict[str, GamesJob]:
    """Names that say what differs between the sides."""
    several_rules = len({job.rules for job in work}) > 1
    several_streams = len({job.policy_seed for job in work}) > 1
    named, met = {}, Counter[str]()
    for job in work:
        name = job.name + f" --rules {job.rules}" * several_rules
        name += f" --policy-seed {job.policy_seed}" * several_streams
        met[name] += 1
        named[name if met[name] == 1 else f"{name} ({met[name]})"] = job
    return named
