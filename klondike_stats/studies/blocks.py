"""A study file's blocks as cases, with the runs that they play."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from klondike_stats.errors import InputError, check_known, located
from klondike_stats.game.ranges import (
    SETTINGS,
    check_runs,
    check_same_pack,
    rule_sets_of,
    values_of,
)
from klondike_stats.game.rules import Rules
from klondike_stats.limits import DEFAULT_BUDGET, DEFAULT_DEALS, as_list, typed
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.resolve import following, parameter_choices, players_of
from klondike_stats.questions.facts import condition, facts_to_group_by, moment
from klondike_stats.questions.question import Case, Prose, Title, distinct, in_english
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.solving import SolveJob

Keys = dict[str, Any]
_Side = Annotated[str | Keys, 'A side is a player, as in "expert", or a table like { passes = 3 }.']
_Selector = Annotated[
    Keys | list[Keys] | None,
    'Give settings and their values: { policy = "expert", draw = [1, 3] }.',
]
_SIDE_KEYS = ["policy", "follow", *SETTINGS]
PICK_KEYS = ["pick", "unless", "along", "against", "goal"]
_CASE_KEYS = ["name", "where", "winnable_only", *_SIDE_KEYS, *PICK_KEYS]
_RULE_EXAMPLE, _POLICY_EXAMPLE = 'rules = ["draw3"]', 'policies = ["classic"]'


@dataclass(frozen=True)
class Block:
    """The keys of a block that say which runs it is about. A case or a side has some of them."""

    rules: Annotated[str | list[str], f"Write, for example: {_RULE_EXAMPLE}"] = ""
    settings: Keys = field(default_factory=dict)  # of the rules
    policies: Annotated[str | list[Any], f"Write, for example: {_POLICY_EXAMPLE}"] = ""
    parameters: Annotated[Keys, "Give a table, such as { slips = [0, 0.1] }."] = field(
        default_factory=dict
    )
    deals: Any = DEFAULT_DEALS
    where: Annotated[str | list[str], 'Give a condition, as in "aces_up == 0".'] = ""
    winnable_only: Any = None
    by: Any = ()
    when: Any = None
    goal: str = "auto"
    budget: Any = DEFAULT_BUDGET
    name: Title = ""
    text: Prose = ""
    policy: Any = None
    follow: Any = None
    a: _Side = field(default_factory=dict)
    b: _Side = field(default_factory=dict)
    already: Annotated[dict[str, list[str]], 'Write { classic = ["draw3"] }.'] = field(
        default_factory=dict
    )
    cases: Annotated[list[Keys], 'Give tables with names: [{ name = "Undo", retries = 10 }].'] = (
        field(default_factory=list)
    )
    claim: Annotated[list[Keys], "Start each with [[question.claim]]."] = field(
        default_factory=list
    )
    pick: _Selector = None
    unless: _Selector = None
    along: str = ""
    against: Keys | Literal["previous"] | None = None

    @classmethod
    def read(cls, given: Keys, keys: Collection[str]) -> Self:
        values = typed(cls, given, keys)
        settings = {name: values[name] for name in SETTINGS if name in values}
        return cls(settings=settings, **{k: values[k] for k in values.keys() & cls.__annotations__})

    def rule_sets(self) -> list[Rules]:
        if not self.rules:
            raise InputError(f"`rules` is missing. Write, for example: {_RULE_EXAMPLE}")
        with located("`rules`"):
            rule_sets = rule_sets_of(self.rules)
        return rule_sets_of(rule_sets, **self.settings)

    def conditions(self) -> list[tuple[str, bool | None]]:
        """Return each `where` with each value of `winnable_only`."""
        return list(
            product(as_list(self.where) or [""], values_of("winnable_only", self.winnable_only))
        )


@dataclass(frozen=True)
class BlockReader:
    """Turns blocks into cases, and adds to the plan whatever those play."""

    plan: Plan
    seed: int
    folder: Path  # from which the paths of policies start

    def plays(self, block: Block, side: Block | None = None) -> list[str]:
        """Return a run for each of a block's rules and players, as a side changes them."""
        rule_sets, side = block.rule_sets(), side or Block()
        players = self._players(block, side)
        check_runs(len(rule_sets) * len(players))
        return [
            self.plan.add_games(
                Rules.parse(rules, **side.settings), player, block.deals, self.seed, goal=block.goal
            )
            for rules, player in product(rule_sets, players)
        ]

    def solves(self, block: Block) -> list[Case]:
        if block.goal == "short":
            raise InputError("No report shows short lines. Use the goal `win` or `cards`.")
        goal = "win" if block.goal == "auto" else block.goal
        jobs = (SolveJob(rules, goal, block.budget, self.seed) for rules in block.rule_sets())
        return [Case(self.plan.add(job, block.deals)) for job in jobs]

    def contrasts(self, block: Block) -> list[Case]:
        """Return `a` against `b` for each of a block's rules and players."""
        if not (block.name and block.a):
            raise InputError('A contrast needs name = "..." and a = { passes = 3 }.')
        a, b = (
            Block.read({"policy": side} if isinstance(side, str) else side, _SIDE_KEYS)
            for side in (block.a, block.b)
        )
        if a.policy and b.policy:
            block = replace(block, policies="classic")  # which both sides replace
        (where, only), *others = block.conditions()
        if others:
            raise InputError("A contrast has one condition. Make a contrast of each.")
        cases = []
        for first, second in dict.fromkeys(
            zip(self.plays(block, a), self.plays(block, b), strict=True)
        ):
            one, other = (self.plan.orders[run].job.spec for run in (first, second))
            check_same_pack([one.rules, other.rules])
            if first == second:
                raise InputError(
                    f"Both sides are {one.player.label} under {one.rules}. Let `a` and `b` differ "
                    "in every case."
                )
            case = Case(first, against=second, goal=block.goal, name=block.name, text=block.text)
            cases.append(_of_a_kind(case, block, condition(where, winnable_only=only or False)))
        return cases

    def tips(self, block: Block, breaking: object) -> list[Case]:
        """Return each player with a tip against the same player without it."""
        if not (block.name and block.follow):
            raise InputError('A tip needs name = "..." and follow = "FILE.toml".')
        if bool(block.already) != bool(breaking):
            raise InputError("`already` and `break` go together. Give both, or neither.")
        players = self._players(block, Block())
        check_known("player", block.already, [each.argument for each in players], "`already`")
        cases = []
        for rules, player in product(block.rule_sets(), players):
            already = rules in map(Rules.parse, block.already.get(player.argument, []))
            one = replace(block, rules=rules.label, policies=[player])
            (plain,), (changed,) = (
                self.plays(one),
                self.plays(one, Block(follow=breaking if already else block.follow)),
            )
            labels = {"policy": self.plan.games_job(plain).name, "already": already}
            a, b = (plain, changed) if already else (changed, plain)
            cases.append(Case(a, against=b, name=block.name, labels=labels))
        return cases

    def _players(self, block: Block, side: Block) -> list[Policy]:
        """Return a player for each value of the block's parameters. A side's own gets them too."""
        if not block.policies:
            raise InputError(f"`policies` is missing. Write, for example: {_POLICY_EXAMPLE}")
        players = []
        for policy, values in product(as_list(block.policies), parameter_choices(block.parameters)):
            with located("`policies`"):
                own = players_of(policy, self.folder, {} if side.policy else values)
            if side.policy:
                own = [_only(players_of(side.policy, self.folder, values))] * len(own)
            players += own
        if side.follow:
            players = [_only(following(base, side.follow, self.folder)) for base in players]
        return players


def question_cases(block: Block, runs_of: Callable[[Block, Block], list[Case]]) -> list[Case]:
    """Return a question's cases. A case's conditions hold together with those of its question."""
    with located("`cases`"):
        own = [Block.read(each, _CASE_KEYS) for each in block.cases]
    names = [in_english(case.name).strip() for case in own if case.pick is None]
    if not all(names) or len(set(names)) < len(names):
        raise InputError('`cases` must be tables with names, each its own: [{ name = "Undo" }].')
    cases = []
    for case in own or [Block()]:
        runs = runs_of(block, case)
        for (where, only), (own_where, own_only) in product(block.conditions(), case.conditions()):
            if only and own_only is False:
                raise InputError(
                    "A case cannot undo `winnable_only`. Give it to each case instead."
                )
            kept = condition(where, own_where, winnable_only=only or own_only or False)
            cases += [
                _of_a_kind(replace(run, name=case.name or run.name), block, kept) for run in runs
            ]
    check_runs(len(cases))
    return distinct(cases)


def _of_a_kind(case: Case, block: Block, where: str) -> Case:
    """Return the case on a kind of deal. On all deals it has its run's whole sample instead."""
    by, when = facts_to_group_by(block.by), moment(block.when)
    if not (where or by or when):
        return case
    return replace(case, where=where, by=by, when=when, deals=block.deals)


def _only(players: list[Policy]) -> Policy:
    if players[1:]:
        raise InputError(f"{players[0].label} is one of a range. Give each parameter one value.")
    return players[0]
