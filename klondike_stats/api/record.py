"""`record`: where a player's wins, or dollars, stand on the skill ladder."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

from klondike_stats.api.asking import checked_answerer, solve_for
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.errors import InputError, located
from klondike_stats.formats.game_log import SOME_UNDO, Record, Way, read_log
from klondike_stats.formats.vegas_log import amount_in, cards_for, check_possible
from klondike_stats.game.ranges import check_runs, expand_ranges
from klondike_stats.game.rules import Rules
from klondike_stats.limits import (
    DEFAULT_DEALS,
    DEFAULT_OUT,
    FACT_BUDGET,
    MAX_RECORD,
    confidence_level,
    switch,
    whole_number,
)
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.questions.answer import Answer, table_of
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.facts import WINNABLE, condition, facts_to_group_by, reads_verdicts
from klondike_stats.questions.measures import Tally
from klondike_stats.questions.published import is_published
from klondike_stats.questions.question import Case, Question
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner
from klondike_stats.stats.intervals import Estimate, Row, spanning
from klondike_stats.stats.streaks import placed, standing, standing_by
from klondike_stats.stats.vegas import chances_of_total
from klondike_stats.textfiles import PathLike

LADDER = ("classic", "cheatsheet", "expert:memory=false", "expert")
_SLOW_DEALS = 2000  # the most, where the solver or retries are needed
_DEALS_A_GAME = 10  # with so many, a bot's margin of error is under a third of the record's


@warn_unused_options
def record(
    wins: int | None = None,
    games: int | None = None,
    rules: Rules | str | Iterable[Rules | str] | None = None,
    policy: PolicyLike | Iterable[PolicyLike] = LADDER,
    deals: int | None = None,
    *,
    net: float | str | None = None,
    file: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    winnable_only: bool | None = None,
    where: str | None = None,
    by: str | Sequence[str] = (),
    budget: int = FACT_BUDGET,
    seed: int = 0,
    confidence: float = 0.95,
    out: PathLike | None = DEFAULT_OUT,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """Place a record above each bot, below it or level with it, for each way to play.

    What you do not say is not assumed: the ways are no undo or 10 retries, on any deal or on
    winnable ones.

    Args:
        wins, games: Your record.
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`; or ranges,
            as for `simulate`. "--retries 0" says that you play with no undo. The preset says all
            that a log does not, and the flags go on top of the log's rules. Wins and games are
            of draw 3 by default; a log with no column for its rules needs them.
        policy: The bots to measure it against.
        deals: How many each bot plays. By default ten for each of your games, in whole thousands,
            up to 100,000; or up to 2,000 where retries or the solver are needed.
        net: Under Vegas scoring, the dollars of all those games, after the stakes. The record is
            then placed by them, as is a log that has its dollars or cards.
        file: In place of `wins` and `games`, a log of your games as CSV, or PySolFC's.
        columns: What the log's columns hold, where their headings are your own, as in
            {"Undos": "notes"}.
        winnable_only: Whether your app deals only games that can be won.
        where, by, budget: Other kinds of deal, as for `simulate`.
        seed: Names the sample of deals.
        confidence: The level of the intervals.
        out: The results folder, or None to store nothing.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.

    Returns:
        The way: `rules`, which leaves out the `retries`, and `winnable_only`. `policy`, `seed`,
        `deals`, `undecided`, `your_wins`, `games`, `chance_as_good`, `chance_as_bad` and
        `standing`, which are about the `goal`: `wins` or `dollars`. `your_net`, a game. With their
        `_ci`: `win_rate`, `your_rate`, `usual_streak` and `unlucky_streak` of losses,
        `usual_win_streak`, and under Vegas scoring `vegas_ev`.
        `above_ceiling` is true if not even a player who knows every card could expect the record;
        `winnable_share` is what that player wins, where it was needed. It has its `source` if it
        is a published figure, or else the count of deals `solved`.

    Example:
        >>> ks.record(2, 154, "draw3 --retries 0", "classic", 100)["standing"].to_list()
        ['below', 'below']
    """
    confidence, where, by = confidence_level(confidence), condition(where), facts_to_group_by(by)
    if (file is None) == (wins is None and games is None):
        raise InputError("Give either your wins and games, as in `record 22 154`, or --file.")
    if file is not None and net is not None:
        raise InputError("--net goes with your wins and games. In a log, add a column `net`.")
    if file is None and columns:
        raise InputError("--column is for a log. Add --file.")
    if file is not None and Path(file).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{file} is a workbook. Save its sheet as CSV, and give that file.")
    only = None if winnable_only is None else switch("winnable_only", winnable_only)
    if where == WINNABLE:
        if only is False:
            raise InputError("Give either --any-deal or --where winnable, not both.")
        where, only = "", True
    if reads_verdicts(where, by):  # which then says how the deals are picked
        only = bool(only)
    ways = [
        (way, _checked(yours, way.rules))
        for label in expand_ranges(rules)
        for said, yours in _records(label, (wins, games, net), file, only, columns).items()
        for way in _each_way(said)
    ]
    players = resolve_policies(policy)
    check_runs(len(ways) * len(players))
    deals = _usual_deals(ways, where, by) if deals is None else deals
    plan = Plan(out, Runner(jobs, scheduler, chunk_size, progress), budget=budget)
    questions = []
    for way, _ in ways:
        played, kept = (
            Rules.parse(way.rules, retries=way.retries),
            condition(where, winnable_only=bool(way.winnable_only)),
        )
        runs = dict.fromkeys(plan.add_games(played, player, deals, seed) for player in players)
        cases = [Case(run, None, kept, by) for run in runs]
        questions.append(Question(cases, published=_needs_no_solver(way, where, by)))
    answerer, rows = checked_answerer(plan, questions, confidence), []
    for (way, yours), question in zip(ways, questions, strict=True):
        about = way._asdict() | {"rules": way.rules.label}
        rows += [about | row for row in _standings(question, yours, answerer, plan)]
    return Answer(table_of(rows), by, confidence=confidence, kind="record").to_frame()


def _needs_no_solver(way: Way, where: str, by: Sequence[str]) -> bool:
    """Return whether the published share of winnable deals gives all that is asked of a way."""
    return is_published(way.rules) and way.rules.goal != "dollars" and not (where or by)


def _usual_deals(ways: Sequence[tuple[Way, Record]], where: str, by: Sequence[str]) -> int:
    """Return as many deals as the longest of these records can tell apart."""
    is_slow = reads_verdicts(where, by) or any(
        way.retries or (way.winnable_only and not _needs_no_solver(way, where, by))
        for way, _ in ways
    )
    most = _SLOW_DEALS if is_slow else DEFAULT_DEALS
    wanted = _DEALS_A_GAME * max(yours.games for _, yours in ways)
    # A kind of deal may be a small part of the sample.
    return most if where or by else min(most, 1000 * math.ceil(wanted / 1000))


def _standings(question: Question, yours: Record, answerer: Answerer, plan: Plan) -> list[Row]:
    """Return the bots of one way to play, weakest first."""
    first, confidence = question.cases[0], answerer.confidence
    answer, counts = answerer.answer(question), (yours.wins, yours.games)
    more = answer.table.select("^winnable_share.*$", "^source$").columns
    more += answer.table.select("^vegas_ev.*$").columns if answer.goal.name == "dollars" else []
    rows = [
        {name: row[name] for name in ("policy", "seed", *question.axes, "deals", *more)}
        | placed(*counts, row, confidence)
        | {"goal": "wins", "your_net": None}
        for row in answer.rows
    ]
    if yours.net is not None:
        for row, tallies in zip(rows, answerer.tallies(question), strict=True):
            row |= _placed_by_dollars(yours.net, yours.games, tallies, confidence)
    ceiling: Row = {"above_ceiling": False}
    sorted_by_luck = first.by or reads_verdicts(first.where)
    if not sorted_by_luck and all(row["standing"] == "above" for row in rows):
        solved = Question([first], ceiling=_SLOW_DEALS, published=question.published)
        solve_for(solved, answerer, plan)
        best = answerer.answer(solved).rows[-1]
        share = Estimate.of(best, "win_rate")
        ceiling = {"above_ceiling": standing(*counts, share, confidence)["standing"] == "above"}
        ceiling |= share.named("winnable_share") | {
            "solved": best["deals"],
            "source": best.get("source"),
        }
        ceiling["winnable_share_upper"] = best.get("win_rate_upper")
    measure = "win_rate" if yours.net is None else "vegas_ev"
    rows.sort(key=lambda row: [row[name] for name in (*first.by, measure)])
    return [row | ceiling for row in rows]


def _placed_by_dollars(net: float, games: int, tallies: list[Tally], confidence: float) -> Row:
    """Return a total's standing beside a bot's games, however their undecided deals fall."""
    cards = cards_for(net, games, tallies[0].rules)
    ways = [chances_of_total(tally.by_cards(), games, cards, confidence) for tally in tallies]
    as_good, as_bad = (Estimate.of(spanning(ways), name) for name in ("as_good", "as_bad"))
    return standing_by(as_good, as_bad, confidence) | {"goal": "dollars", "your_net": net / games}


def _records(
    rules: Rules | str | None,
    typed: tuple[Any, Any, Any],
    file: PathLike | None,
    only: bool | None,
    columns: Mapping[str, str] | None,
) -> dict[Way, Record]:
    if file is not None:
        records = read_log(file, rules, only, columns)
        return dict(sorted(records.items(), key=lambda record: record[0].rules.label))
    rules = rules or "draw3"
    flags = "--retries 0" if "--retries" in str(rules) and not Rules.parse(rules).retries else None
    return {Way(Rules.parse(rules)).stated(flags, only): Record(*typed)}


def _checked(given: Record, rules: Rules) -> Record:
    games = whole_number("games", given.games, 1, MAX_RECORD)
    wins = whole_number("wins", given.wins, 0, games)
    if given.net is None:
        return Record(wins, games)
    with located("The net"):
        net = amount_in(f"{given.net:.2f}" if isinstance(given.net, float) else str(given.net))
        check_possible(cards_for(net, games, rules), wins, games, rules)
    return Record(wins, games, net)


def _each_way(said: Way) -> Iterator[Way]:
    undo = (0, SOME_UNDO) if said.retries is None else [said.retries]
    picked = (False, True) if said.winnable_only is None else [said.winnable_only]
    return (Way(said.rules, *each) for each in product(undo, picked))
