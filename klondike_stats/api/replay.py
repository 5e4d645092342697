"""`replay`: games move by move, from a policy or from a given line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, starmap, zip_longest
from typing import Any

from klondike_stats.api.selection import DealLike, Line, PositionLike, select
from klondike_stats.api.streaming import tabular
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.engine.loop import COUNTERS, ENDS
from klondike_stats.engine.moves import move_name
from klondike_stats.errors import InputError
from klondike_stats.game.deal import start_keys
from klondike_stats.game.position import Position, after_line, outcome_of
from klondike_stats.game.ranges import check_same_pack, rule_sets_of
from klondike_stats.game.rules import Rules
from klondike_stats.policies.policy import Policy
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policies
from klondike_stats.runs.spec import RunSpec
from klondike_stats.stats.intervals import Row
from klondike_stats.textfiles import PathLike


def _played_by(policy: Policy, start: Position, policy_seed: int) -> Row:
    """Return a policy's game, with its attempts or with a rule list's reasons."""
    rules, first = start.rules, start.moves_made
    name = RunSpec.of_games(rules, policy, 0, policy_seed).player.label
    (outcome,), lines, notes = policy.play(
        rules, start.codes()[None], start.source.number, policy_seed, True, start.state()
    )
    played = slice(first, outcome["moves"])
    game = _game(start, name, outcome, [*map(move_name, lines[0, played].tolist())])
    if rules.retries:
        tried = lines[1 : 2 + outcome["retries"], first:].tolist()
        attempts = game["attempts"] = [[move_name(code) for code in each if code] for each in tried]
        game["parts"] = [None, *starmap(parts_at, pairwise(attempts))]
    if notes is not None and not outcome["retries"]:  # the notes of several attempts overlap
        game["rule_list"] = [*map(str, policy.rule_list(rules).rules)]
        for key in ("made_by", "struck_by"):
            game[key] = getattr(notes, key)[played].tolist()
    return game


def _as_given(start: Position) -> Row:
    """Return the game that a start's own line makes."""
    line = start.source.line
    outcome = outcome_of(after_line(start, line))
    return _game(start, None, outcome, [*line[: max(0, outcome["moves"] - start.moves_made)]])


def _game(start: Position, policy: str | None, outcome: Any, line: list[str]) -> Row:
    """Return a game as `replay --json` prints it."""
    row, end = start_keys(start), ENDS[outcome["end"]]
    if not start.is_deal:  # some of whose keys are also those of counters
        row = {key: row[key] for key in ("id", "deal", "tableau", "stock") if key in row}
        row["start"] = start.named(line=(), played=False).to_dict()
    row |= {"rules": start.rules.label, "policy": policy, "line": line, "won": end == "won"}
    row |= {"end": end, "vegas": start.rules.vegas(int(outcome["cards"]))}
    return row | {name: int(outcome[name]) for name in COUNTERS} | {"moves": len(line)}


def parts_at(ours: list[str], theirs: list[str]) -> int | None:
    """Return the number of the first move at which two lines differ, or None if they never do."""
    pairs = enumerate(zip_longest(ours, theirs), 1)
    return next((number for number, (one, other) in pairs if one != other), None)


@tabular
@warn_unused_options
def replay(
    rules: Rules | str | Iterable[Rules | str] | None = None,
    policy: PolicyLike | Iterable[PolicyLike] | None = None,
    deals: int | None = None,
    *,
    deal: DealLike | None = None,
    file: PathLike | None = None,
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
        deals, deal, file, game: Which deals, as for `deal`.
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
    check_same_pack(rule_sets_of([each or "draw3" for each in stated]))
    players = resolve_policies(policy or "classic")

    def games_under(label: Rules | str | None) -> Iterator[list[Row]]:
        """Yield for each start the game that its moves make, or else each player's."""
        chosen = select(label, deals, deal, file, game, position, seed)
        if line is not None:
            start = chosen.game(line)
            yield [_as_given(start if start.source.played else start.named(line=()))]
            return
        chosen = chosen.as_it_stands() if policy else chosen
        unplayed = [each for each in chosen.given or () if not each.source.played]
        replace(chosen, given=unplayed).require_every_card("a policy that plays on")
        for player in players:
            player.warn_under(chosen.rules)
        for start in chosen:
            if start.source.played:
                yield [_as_given(start)]
            else:
                yield [_played_by(player, start, policy_seed) for player in players]

    for by_rules in zip(*map(games_under, stated), strict=True):
        games = [*chain(*by_rules)]
        parting = {"parts_at": parts_at(*(g["line"] for g in games))} if len(games) == 2 else {}
        yield from (each | parting for each in games)
