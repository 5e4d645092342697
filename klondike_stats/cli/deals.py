"""The commands that look at single deals: `replay`, `grade` and `deal`."""

from collections.abc import Iterator
from itertools import islice

import klondike_stats as ks
from klondike_stats.cli.options import DealOptions, PictureOptions, Repeated, RuleOptions
from klondike_stats.cli.rows import AS_CSV, Row, print_rows
from klondike_stats.errors import InputError, harmless


def replay(
    *,
    policy: Repeated = None,
    line: str | None = None,
    chosen: DealOptions,
    rule_options: RuleOptions,
    policy_seed: int = 0,
    json: bool = False,
) -> None:
    """Show games move by move.

    With two policies or two rule sets, show the first move where they part.
    """
    rule_sets = rule_options.stated()
    players = [each for name in policy or [] for each in ks.with_parameters(name)]
    if (sides := len(rule_sets or [None]) * len(players or [None])) > 2:
        raise InputError("`replay` takes at most two policies, or two rule sets. Give fewer.")
    rows = ks.replay.rows(
        rule_sets or None, players or None, line=line, policy_seed=policy_seed, **vars(chosen)
    )
    if json:
        return print_rows(rows)
    for row in rows:
        if sides == 2:
            _print_parting(row, next(rows))
        else:
            _print_game(row)


def _views(game: Row) -> Iterator["ks.View"]:
    """Yield the table before the first move, and after each."""
    from klondike_stats.game.position import positions_along

    start = ks.Position.parse(game)
    return (position.view for position in positions_along(start, game["line"]))


def print_start(row: Row) -> None:
    """Print the rules and the table as they were understood, in a form that reads back."""
    start = ks.Position.parse(row)
    print(f"Rules: {start.rules}\n{start.view}\n")


def _print_game(game: Row) -> None:
    from klondike_stats.cli.output import deal_name

    views = _views(game)
    print(f"{deal_name(game)}: {_player(game)}\nRules: {game['rules']}\n\n{next(views)}\n")
    for number, (move, view) in enumerate(zip(game["line"], views, strict=True), 1):
        if move in ("draw", "recycle"):  # the columns stay as they were
            print(f"{number}. {move:9} {str(view).splitlines()[0]}{_reason(game, number)}")
        else:
            print(f"{number}. {move}{_reason(game, number)}\n{view}\n")
    print(f"{_result(game)}\n")
    if len(game.get("attempts", ())) > 1:
        _print_attempts(game)


def _print_attempts(game: Row) -> None:
    best = game["attempts"].index(game["line"]) + 1
    print(f"That was attempt {best}, the best of {len(game['attempts'])}. Their card moves:")
    for number, (line, parts) in enumerate(zip(game["attempts"], game["parts"], strict=True), 1):
        *_, end = _views(game | {"line": line})
        start = f"leaves attempt {number - 1} at move {parts} and " if parts else ""
        plays = _goes_on(line, parts or 1, draws=False)
        print(f"{number}. It {start}{plays}: {end.cards_home} cards home in {len(line)} moves")
    print()


def _goes_on(line: list[str], number: int, draws: bool = True) -> str:
    rest = [move for move in line[number - 1 :] if draws or ":" in move]
    return f"plays {' '.join(rest[:6])}{' ...' if rest[6:] else ''}" if rest else "stops"


def _reason(game: Row, number: int) -> str:
    """Return what a rule list had to do with this move."""
    if "made_by" not in game or number > len(game["line"]):
        return ""
    made, struck = game["made_by"][number - 1], game["struck_by"][number - 1]
    parts = [f"rule {made}: {game['rule_list'][made - 1]}"] if made else []
    if struck:
        parts.append(f"rule {struck} struck out a move: {game['rule_list'][struck - 1]}")
    if not made and game["line"][number - 1] not in ("draw", "recycle"):
        parts.append("no rule: the base or auto-complete")
    return harmless(f"   ({'; '.join(parts)})") if parts else ""


def _print_parting(first: Row, second: Row) -> None:
    from klondike_stats.cli.output import deal_name

    if (number := first["parts_at"]) is None:
        print(f"{deal_name(first)}: both play the same line.")
    else:
        print(f"{deal_name(first)}: they part at move {number}.\n")
        print(next(islice(_views(first), number - 1, None)), end="\n\n")
    for game in (first, second):
        if number is not None:
            print(f"{_player(game)} {_goes_on(game['line'], number)}{_reason(game, number)}")
        print(f"  {_result(game)}")
    print()


def _player(game: Row) -> str:
    return harmless(f"{game['policy'] or 'the given line'} ({game['rules']})")


def _result(game: Row) -> str:
    from klondike_stats.texts.language import language

    say = language("en")
    end = say(f"terminal.end_{game['end']}")
    return say("terminal.result", **game | {"end": end}).replace("\xa0", " ")


def grade(
    *, chosen: DealOptions, rule_options: RuleOptions, jobs: int | None = None, json: bool = False
) -> None:
    """Grade deals from easy to very hard.

    The grade comes from the share of a panel of fair bots' attempts that win the deal.
    """
    from klondike_stats.cli.output import deal_name, print_table

    graded = ks.grade.rows(rule_options.if_any(), jobs=jobs, **vars(chosen))
    if json:
        return print_rows(graded)
    rows = list(graded)
    if len(rows) == 1:
        print_start(rows[0])
    named = [row | {"deal": deal_name(row)} for row in rows]
    print_table(named, "deal", "rules", "grade", "share_won", "attempts")


def deal(
    *,
    format: str = "json",
    line: str | None = None,
    chosen: DealOptions,
    rule_options: RuleOptions,
    look: PictureOptions,
    move: str | None = None,
    reveal: bool = False,
    json: bool = False,
) -> None:
    """Print or draw deals and positions, or convert a file of them.

    With --line, it is the position after those moves.
    """
    from klondike_stats.formats.any_format import formatted

    look.check()
    if json and format in ("text", "pysol", "digits"):
        raise InputError(f"The {format} format is not JSON. Leave out --json or --format.")
    if (move or reveal) and not look.picture:
        raise InputError("--move and --reveal are for a picture. Add --picture.")
    found = ks.deal.rows(rule_options.if_any(), line=line, **vars(chosen))
    if look.picture:
        first, *others = islice(found, 2)
        if others:
            raise InputError("A picture shows one deal. Use --deal K, or a file with one.")
        look.draw(first, move=move, reveal=reveal)
        found = iter([first])
    if AS_CSV.get():
        if format != "json":
            raise InputError("--csv prints a table of its own. Leave out --format.")
        return print_rows(each.to_dict() for each in found)
    for text in formatted(found, format):
        print(text)
