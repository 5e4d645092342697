"""`replay`: games move by move, from a policy or from a given line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, starmap, zip_longest
from typing import Any

from klondike_stats.analysis.intervals import Row
from klondike_stats.api.deals import (
    DealLike,
    Line,
    PositionLike,
    Selection,
    parse_rule_sets,
    select,
)
from klondike_stats.api.idle import minds_options
from klondike_stats.api.tabular import tabular
from klondike_stats.engine.loop import COUNTERS, ENDS
from klondike_stats.engine.moves import move_name
from klondike_stats.errors import InputError
from klondike_stats.game.deal import start_keys
from klondike_stats.game.position import Position, after_line, outcome_of
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_SEED, whole_number
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.runs.identity import display_name
from klondike_stats.textfiles import PathLike


@dataclass(frozen=True)
class Replay:
    """One game, with its line and counters."""

    start: Position
    policy: str | None
    line: list[str]
    end: str
    counters: dict[str, int]
    more: Row = field(default_factory=dict)  # its attempts, or a rule list's reasons

    @classmethod
    def of_policy(cls, start: Position, policy: Policy, policy_seed: int) -> "Replay":
        policy_seed = whole_number("policy_seed", policy_seed, 0, MAX_SEED)
        rules, number = start.rules, start.source.number
        outcomes, lines, notes = policy.play(
            rules, start.codes()[None], number, policy_seed, True, start.state()
        )
        line = [
            move_name(code) for code in lines[0, start.moves_made : outcomes[0]["moves"]].tolist()
        ]
        name = display_name({"policy": policy.label, "behaviour": policy.identity(rules)})
        game = cls._of_outcome(start, name, outcomes[0], line)
        if rules.retries:
            tried = lines[1 : 2 + outcomes[0]["retries"], start.moves_made :].tolist()
            attempts = [[move_name(code) for code in each if code] for each in tried]
            game = replace(game, more={"attempts": attempts, "parts": _partings(attempts)})
        if notes is None or outcomes[0]["retries"]:  # the notes of its attempts overlap
            return game
        played = range(start.moves_made, start.moves_made + len(line))
        reasons = {
            "rule_list": [str(rule) for rule in policy.rule_list(rules).rules],
            "made_by": [int(notes.made_by[move]) for move in played],
            "struck_by": [int(notes.struck_by[move]) for move in played],
        }
        return replace(game, more=game.more | reasons)

    @classmethod
    def of_line(cls, start: Position) -> "Replay":
        line = start.source.line
        outcome = outcome_of(after_line(start, line))
        kept = max(0, outcome["moves"] - start.moves_made)
        return cls._of_outcome(start, None, outcome, list(line[:kept]))

    @classmethod
    def _of_outcome(
        cls, start: Position, policy: str | None, outcome: Any, line: list[str]
    ) -> "Replay":
        counters = {name: int(outcome[name]) for name in COUNTERS} | {"moves": len(line)}
        return cls(start, policy, line, ENDS[outcome["end"]], counters)

    def to_dict(self) -> dict[str, Any]:
        """The game as `replay --json` prints it."""
        cards = start_keys(self.start)
        if not self.start.is_deal:  # some of whose keys are also those of counters
            cards = {key: cards[key] for key in ("id", "deal", "tableau", "stock") if key in cards}
            cards["start"] = self.start.named(line=(), played=False).to_dict()
        return {
            **cards,
            "rules": self.start.rules.label,
            "policy": self.policy,
            "line": self.line,
            "won": self.end == "won",
            "end": self.end,
            "vegas": self.start.rules.vegas(self.counters["cards"]),
            **self.counters,
            **self.more,
        }


def parts_at(ours: list[str], theirs: list[str]) -> int | None:
    """The number of the first move at which two lines differ, or None if they never do."""
    pairs = enumerate(zip_longest(ours, theirs), 1)
    return next((number for number, (one, other) in pairs if one != other), None)


def _partings(attempts: list[list[str]]) -> list[int | None]:
    return [None, *starmap(parts_at, pairwise(attempts))]


@tabular
@minds_options
def replay(
    rules: Rules | str | Iterable[Rules | str] | None = None,
    policy: PolicyLike | Iterable[PolicyLike] | None = None,
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    pysol_game: int | str | None = None,
    game: str | None = None,
    position: PositionLike | None = None,
    line: Line | None = None,
    seed: int = 0,
    policy_seed: int = 0,
) -> Iterator[Row]:
    """Play single games, and give their lines.

    Args:
        rules: As for `deal`, or a list of them.
        policy: A built-in such as "search:budget=500", a policy file, a function, or a list of
            them. By default a saved game's own moves, or else `classic`.
        deals, deal, file, pysol_game, game: Which deals, as for `deal`.
        position: In their place, a `Position` or its text.
        line: Moves to play in place of a policy. They go on from where a saved game stands.
        seed: Names the sample of deals.
        policy_seed: Starts the policy's own random stream.

    Returns:
        One row a game: `deal`, `tableau`, `stock`, `rules`, `policy`, `line`, and the result and
        counters of `simulate`. With two players, `parts_at` is the first move that differs.
        With retries, `line` is the best of the `attempts`, and `parts` gives the move at which
        each leaves the one before. Where none was used, a rule list adds its `rule_list` and, for
        each move, the number of the rule that it was `made_by` and of one that another move was
        `struck_by`, or 0.
        From a position, `start` has its keys. `replay.rows(...)` gives the rows one at a time.

    Example:
        >>> ks.replay("draw3", line="draw draw")["end"].to_list()
        ['resigned']
    """
    if line is not None and policy is not None:
        raise InputError("Give either a policy or a line, not both.")
    stated = [*rules] if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    parse_rule_sets([each or "draw3" for each in stated])
    players = resolve_policies(policy or "classic")
    sides = [
        _replays(
            select(each, deals, deal, file, pysol_game, game, position, seed),
            line,
            players,
            bool(policy),
            policy_seed,
        )
        for each in stated
    ]
    for by_rules in zip(*sides, strict=True):
        games = [each for side in by_rules for each in side]
        parting = {"parts_at": parts_at(games[0].line, games[1].line)} if len(games) == 2 else {}
        yield from (each.to_dict() | parting for each in games)


def _replays(
    chosen: Selection, line: Line | None, players: list[Policy], takes_over: bool, policy_seed: int
) -> Iterator[list[Replay]]:
    """For each start, the game that its moves make, or else each player's."""
    if line is not None:
        start = chosen.game(line)
        yield [Replay.of_line(start if start.source.played else start.named(line=()))]
        return
    chosen = chosen.as_it_stands() if takes_over else chosen
    unplayed = [each for each in chosen.given or () if not each.source.played]
    replace(chosen, given=unplayed).require_every_card("a policy that plays on")
    for player in players:
        player.warn_under(chosen.rules)
    for start in chosen:
        if start.source.played:
            yield [Replay.of_line(start)]
        else:
            yield [Replay.of_policy(start, player, policy_seed) for player in players]
