"""`replay`: games move by move, from a policy or from a given line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product, zip_longest
from typing import Any

from klondike_stats.analysis.intervals import Row
from klondike_stats.api.deals import DealLike, Selection, parse_rule_sets, select
from klondike_stats.api.playing import warn_of_idle_stream
from klondike_stats.api.tabular import tabular
from klondike_stats.dealfiles.spelling import read_line
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import COUNTERS, ENDS
from klondike_stats.engine.moves import move_name
from klondike_stats.errors import InputError
from klondike_stats.game.deal import Deal
from klondike_stats.game.game import Game
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_SEED, whole_number
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.runs.identity import display_name
from klondike_stats.textfiles import PathLike

Line = str | Iterable[str]


@dataclass(frozen=True)
class Replay:
    """One game, with its line and counters."""

    deal: Deal
    rules: Rules
    policy: str | None
    line: list[str]
    end: str
    counters: dict[str, int]

    @classmethod
    def of_policy(cls, deal: Deal, rules: Rules, policy: Policy, policy_seed: int) -> "Replay":
        policy_seed = whole_number("policy_seed", policy_seed, 0, MAX_SEED)
        outcomes, lines = policy.play(rules, deal.codes()[None], deal.number, policy_seed, True)
        return cls._of_outcome(
            deal,
            rules,
            display_name({"policy": policy.label, "behaviour": policy.identity(rules)}),
            outcomes[0],
            lines[0],
        )

    @classmethod
    def of_line(cls, deal: Deal, rules: Rules, line: Line) -> "Replay":
        game = game_after(deal, rules, line)
        return cls._of_outcome(deal, rules, None, game.outcomes[0], game.line)

    @classmethod
    def _of_outcome(
        cls, deal: Deal, rules: Rules, policy: str | None, outcome: Any, codes: Moves
    ) -> "Replay":
        line = [move_name(code) for code in codes[: outcome["moves"]].tolist()]
        counters = {name: int(outcome[name]) for name in COUNTERS}
        return cls(deal, rules, policy, line, ENDS[outcome["end"]], counters)

    def to_dict(self) -> dict[str, Any]:
        """The game as `replay --json` prints it."""
        return {
            **self.deal.to_dict(),
            "rules": self.rules.label,
            "policy": self.policy,
            "line": self.line,
            "won": self.end == "won",
            "end": self.end,
            "vegas": self.rules.vegas(self.counters["cards"]),
            **self.counters,
        }

    def parts_from(self, other: "Replay") -> int | None:
        """The number of the first move at which two games differ, or None if they never do."""
        pairs = enumerate(zip_longest(self.line, other.line), 1)
        return next((number for number, (ours, theirs) in pairs if ours != theirs), None)


def game_after(deal: Deal, rules: Rules, line: Line) -> Game:
    """The game once these moves are played. Auto-complete does not interrupt them."""
    game = Game(rules, deal.codes())
    for move in read_line(line):
        game.play(move)
    return game


@tabular
def replay(
    rules: Rules | str | Iterable[Rules | str] = "draw3",
    policy: PolicyLike | Iterable[PolicyLike] | None = None,
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    pysol_game: int | None = None,
    line: Line | None = None,
    seed: int = 0,
    policy_seed: int = 0,
) -> Iterator[Row]:
    """Play single games, and give their lines.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. Or a list of
            them.
        policy: A built-in such as "search:budget=500", a policy file, a function, or a list of
            them. By default `classic`.
        deals, deal, file, pysol_game: At most one of: the first so many deals of the seed; one
            deal, by its number or its cards; those of a file; a PySolFC game. By default, deal 0.
        line: Moves to play in place of a policy.
        seed: Names the sample of deals.
        policy_seed: Starts the policy's own random stream.

    Returns:
        One row a game: `deal`, `tableau`, `stock`, `rules`, `policy`, `line`, and the result and
        counters of `simulate`. With two players, `parts_at` is the first move that differs.
        `replay.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.replay("draw3", line="draw draw")["end"].to_list()
        ['resigned']
    """
    rule_sets = parse_rule_sets(rules)
    chosen = select(rule_sets[0], deals, deal, file, pysol_game, seed)
    for games in _replays(chosen, rule_sets, policy, line, policy_seed):
        parting = {"parts_at": games[0].parts_from(games[1])} if len(games) == 2 else {}
        yield from (game.to_dict() | parting for game in games)


def _replays(
    chosen: Selection,
    rule_sets: list[Rules],
    policy: PolicyLike | Iterable[PolicyLike] | None,
    line: Line | None,
    policy_seed: int,
) -> Iterator[list[Replay]]:
    """For each deal, its game under each rule set and policy."""
    if line is None:
        players = resolve_policies(policy or "classic")
        warn_of_idle_stream(players, policy_seed)
        sides = list(product(rule_sets, players))
        for deal in chosen:
            yield [Replay.of_policy(deal, rules, player, policy_seed) for rules, player in sides]
    elif policy is None:
        moves = read_line(line)
        warn_of_idle_stream([], policy_seed)
        yield [Replay.of_line(chosen.single(), rules, moves) for rules in rule_sets]
    else:
        raise InputError("Give either a policy or a line, not both.")
