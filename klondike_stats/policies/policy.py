"""The interface that every policy has, and how a built-in one is declared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple

import numpy as np

from klondike_stats.compiled.declare import Nothing, hot_kernel
from klondike_stats.engine.candidates import (
    Begin,
    Memory,
    Offer,
    Remembered,
    Scratch,
    Settings,
    in_turn,
    nth_candidate,
)
from klondike_stats.engine.loop import Batch, Kernels, Outcome, Outcomes, game_loop, game_player
from klondike_stats.engine.moves import NO_MOVE, Moves
from klondike_stats.engine.state import Cards, State
from klondike_stats.errors import check_known
from klondike_stats.game.dealing import rulebook
from klondike_stats.game.rules import Rules
from klondike_stats.limits import real_number
from klondike_stats.policies.lists.overlay import RuleScratch
from klondike_stats.policies.lists.rulelist import RuleList
from klondike_stats.policies.tactics import turn_unless_idle


class Games(NamedTuple):
    outcomes: Outcomes
    lines: Moves
    notes: RuleScratch | None  # of a rule list


class Policy(ABC):
    """A player with its settings fixed. It can be pickled and sent to a worker."""

    label: str  # its name in results
    argument: str  # what follows `--policy` to get it; empty if only Python can give it
    pace: float  # roughly its games a second, which sizes its first chunks and its pilot runs
    uses_chance = True  # whether the policy seed can change its play
    compiled: bool  # compiled policies run in threads, the others in processes

    @abstractmethod
    def identity(self, rules: Rules) -> dict[str, Any]:
        """Return all that decides how it plays, as JSON values."""

    @abstractmethod
    def warm_up(self, rules: Rules) -> None:
        """Compile or load the kernels that it needs."""

    @abstractmethod
    def play_into(
        self, rules: Rules, batch: Batch, deals: Cards, outcomes: Outcomes, lines: Moves
    ) -> RuleScratch | None:
        """Fill `outcomes`, and `lines` if it has a row for each deal.

        Return a rule list's counts of what each rule did, or None if there is no list.
        """

    def warn_under(self, rules: Rules) -> None:  # noqa: B027
        """Warn if the player may be weak under these rules."""

    def for_goal(self, goal: str, rules: Rules) -> "Policy":
        """Return the player set to play for this goal, unless it cannot be, or has a goal."""
        return self

    def with_short_memory(self, cards: int) -> "Policy | None":
        """Return the same player, recalling at most so many stock cards, if it can forget."""
        return None

    def rule_list(self, rules: Rules) -> RuleList:
        """Return the rule list that it plays by, which may be empty."""
        return RuleList()

    def play(
        self,
        rules: Rules,
        deals: Cards,
        start: int,
        policy_seed: int,
        keep_lines: bool | Moves = False,
        origin: State | None = None,
        first_move: int = NO_MOVE,
    ) -> Games:
        """Play deals that are numbered from `start`, or go on from `origin` in each.

        With retries, a single deal's line is followed by a row for each attempt. `keep_lines` may
        be an array to keep them in, which is quicker over many batches than a new one.
        """
        batch = Batch.new(policy_seed=policy_seed, first_number=start, first_move=first_move)
        batch.table.states[0].rules = rulebook(rules)
        if origin is not None:
            batch.origin, batch.takes_over = origin, True
        outcomes = np.zeros(len(deals), Outcome.DTYPE)
        attempts = rules.retries + 1 if rules.retries and len(deals) == 1 else 0
        if isinstance(lines := keep_lines, bool):
            lines = np.zeros((len(deals) + attempts if keep_lines else 1, rules.move_cap), np.int32)
        else:
            lines = lines[: len(deals)]
        return Games(outcomes, lines, self.play_into(rules, batch, deals, outcomes, lines))


class Player(NamedTuple):
    """A compiled player's kernels, with the records that they take."""

    kernels: Kernels
    settings: Any
    scratch: Any


@dataclass(frozen=True)
class Setting:
    """One named setting of a built-in policy."""

    default: Any
    meaning: str
    check: Callable[[str, Any], Any]  # takes the name and a value; returns it clean, or raises
    version: int = 0  # in place of the policy's, if play has changed only away from the default


_SLIPS = Setting(
    0.0,
    "the chance that it overlooks a card move",
    lambda name, value: real_number(name, value, 0, 1),
)


@hot_kernel
def _remember_nothing(memory: Memory, scratch: Any) -> None:
    """Do nothing at the start of a game."""


def _no_records(settings: Mapping[str, Any], rules: Rules) -> Any:
    return Nothing.new(), Memory.new(), Nothing.new()


@dataclass(frozen=True)
class BuiltIn(Generic[Settings, Remembered, Scratch]):
    """A compiled policy, before its settings are chosen."""

    name: str
    summary: str
    version: int  # raise it whenever the play changes, so that old and new results stay apart
    pace: float  # roughly its games a second
    offer: Offer[Settings, Remembered, Scratch]
    begin: Begin[Remembered, Scratch] = _remember_nothing  # resets its memory before each game
    # Makes the records that its kernels take: settings, memory and scratch.
    new_player: Callable[[Mapping[str, Any], Rules], tuple[Settings, Remembered, Scratch]] = (
        _no_records
    )
    settings: Mapping[str, Setting] = field(default_factory=dict)
    uses_chance: bool = False  # must be true if it draws from `memory.stream`
    skips: bool = False  # see `game_player`
    own_list: Callable[[Mapping[str, Any], Rules], RuleList] = lambda settings, rules: RuleList()
    # Builds the real player, if `begin` and `offer` only play its roll-outs.
    searcher: Callable[[Mapping[str, Any], Rules, Player], Player] | None = None
    # What decides its play besides its version and settings, for a run's identity.
    depends_on: Callable[[Mapping[str, Any], Rules], Mapping[str, str]] = lambda settings, rules: {}
    # What a user should be told before it plays under these rules, if anything.
    caution: Callable[[Mapping[str, Any], Rules], str] = lambda settings, rules: ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", {**self.settings, "slips": _SLIPS})

    @cached_property
    def kernels(self) -> Kernels:
        candidate = nth_candidate(self.offer)
        play = game_loop(self.begin, game_player(candidate, self.skips))
        return Kernels(self.begin, candidate, play, self.skips)

    def checked(self, given: Mapping[str, Any], where: str) -> dict[str, Any]:
        """Return every setting, with defaults filled in, or raise `InputError` for a bad one."""
        check_known("setting", given, self.settings, where)
        return {
            name: setting.check(f"`{name}` in {where}", given.get(name, setting.default))
            for name, setting in self.settings.items()
        }


@hot_kernel
def _turn_the_stock(state: State, settings: Nothing, memory: Memory, scratch: Nothing) -> int:
    memory.awaited = 0
    return in_turn(memory.queue, turn_unless_idle(state))


# What a rule list with no `base` plays on top of.
NO_BASE = BuiltIn(
    name="",
    summary="Draws, or recycles if a card moved in this pass, or resigns.",
    version=1,
    pace=200_000,
    offer=_turn_the_stock,
    skips=True,
)
