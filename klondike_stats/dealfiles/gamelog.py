"""A person's own log of games, summed into a record for each way to play.

A log is a spreadsheet or an export of PySolFC. Its cells take their meaning only from the words
that `game_log.toml` lists.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from klondike_stats.dealfiles.logcounts import Count, check_unambiguous, counts_of, summed
from klondike_stats.dealfiles.logwords import ANSWERS, LOG_WORDS, normalized
from klondike_stats.dealfiles.pysol_log import last_pysol_export
from klondike_stats.dealfiles.sheet import Row, column_flag, read_sheet
from klondike_stats.dealfiles.spelling import count_in, errors_at
from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.game.rules import Rules
from klondike_stats.textfiles import PathLike, read_text

SOME_UNDO: int = LOG_WORDS["undo"]["yes"]["retries"]

_MOST_LINES, _MOST_WAYS = 250_000, 24
_OTHER_GAMES = tuple(LOG_WORDS["other_games"])
_WAY_COLUMNS = ("game", "rules", "scoring", "undo", "retries", "winnable")


class Way(NamedTuple):
    """How some games were played. A field is None if the player has not said."""

    rules: Rules  # with no retries
    retries: int | None = None
    winnable_only: bool | None = None

    def stated(self, flags: str | None, winnable_only: bool | None) -> "Way":
        """Return this way to play, with the user's flags and answer on top."""
        rules = self.rules.overridden(flags)
        return Way(
            Rules.parse(rules, retries=0),
            rules.retries if rules.retries or "--retries" in (flags or "") else self.retries,
            self.winnable_only if winnable_only is None else winnable_only,
        )


def read_log(
    path: PathLike,
    rules: Rules | str | None = None,
    winnable_only: bool | None = None,
    columns: Mapping[str, str] | None = None,
) -> dict[Way, Count]:
    """Return the wins and games of each way to play.

    The preset of `rules` says all that the log does not, and its flags go on top of the log's.
    """
    text = read_text(path)
    preset, flags = re.split(r"\s*(?=--|$)", str(rules or ""), maxsplit=1)
    with errors_at(str(path)):
        ways = _counts_by_way(text, preset, flags, columns or {})
        records = {way.stated(flags or None, winnable_only): summed(ways[way]) for way in ways}
        if len(records) < len(ways):
            raise InputError(
                "it has several kinds of game, which your flags would count as one kind. Leave "
                "those out, or split the log."
            )
        if not 0 < len(ways) <= _MOST_WAYS:
            raise InputError(f"it has no games of Klondike, or over {_MOST_WAYS} kinds of them.")
    return records


def _counts_by_way(
    text: str, preset: str, flags: str, columns: Mapping[str, str]
) -> dict[Way, list[Count]]:
    """Return the counts of a log's rows, for each way in which they played Klondike."""
    if text.count("\n") > _MOST_LINES:
        raise InputError(f"it has over {_MOST_LINES:,} lines. Sum them into `wins` and `games`.")
    export = last_pysol_export(text)
    header, rows = export or read_sheet(text, columns)
    counts, kinds = counts_of(header, rows), defaultdict(list)
    for line in filter(lambda line: counts[line][1], counts):
        kinds[*(rows[line][each] for each in _WAY_COLUMNS if each in header)].append(line)
    # Among PySolFC's names, even retyped ones, plain `Klondike` is draw 1.
    retyped = {("klondike",), ("klondikedraw3",)} <= {(*map(normalized, kind),) for kind in kinds}
    pysols = LOG_WORDS["pysol"] if export or retyped else {}
    ways, left_out = defaultdict[Way, list[Count]](list), []
    for lines in kinds.values():
        name, own = rows[lines[0]].get("game", ""), [counts[line] for line in lines]
        if (export and normalized(name) not in pysols) or normalized(name).startswith(_OTHER_GAMES):
            left_out.append(f"{shorten(name)} {summed(own)[1]:,}")
            continue
        check_unambiguous(header, own, columns)
        with errors_at(f"line {lines[0]}"):
            said = pysols.get(normalized(name)) or _settings_in(rows[lines[0]], header)
            ways[_way(dict(said), preset, flags)] += own
    if ways and not pysols:
        check_unambiguous(header, [*counts.values()], columns)
    if left_out:
        warn(f"These games of the log are left out: {', '.join(left_out)}.")
    return ways


def _settings_in(row: Row, header: Row) -> dict[str, Any]:
    """Return what a row says of how its games were played. Every word must be a listed one."""
    said: dict[str, Any] = {}
    for meaning in row.keys() & _WAY_COLUMNS:
        for settings in _settings_of(meaning, row[meaning]):
            if settings is None or said | settings != settings | said:
                raise InputError(
                    f"{shorten(row[meaning])} does not tell of `{meaning}` in words that we know, "
                    "or goes against another cell. Correct it, or delete the row. If the whole "
                    f"column is just notes, add {column_flag(header[meaning], 'notes')}."
                )
            said |= settings
    return said


def _settings_of(meaning: str, cell: str) -> list[dict[str, Any] | None]:
    """Return the settings that each word of a cell gives, or None where it is not understood."""
    if meaning == "retries":
        return [None if (count := count_in(cell)) is None else {meaning: count}]
    if meaning in ("undo", "winnable"):
        return [LOG_WORDS[meaning].get(ANSWERS.get(normalized(cell)))]
    if meaning == "game" and not cell[:1].isalpha():  # which numbers a game, and is no draw
        return [None]
    parts = re.findall(r"[^\W\d_]+|\d[\d.,]*", cell) or [cell]
    return [LOG_WORDS["rules"].get(normalized(part)) for part in parts]


def _way(said: dict[str, Any], preset: str, flags: str) -> Way:
    """Return how some games were played, with the user's preset for all that the log leaves out."""
    if not ("draw" in said or preset or "--draw" in flags):
        raise InputError(
            "no column says how many cards a draw turns, and titles and notes are not read. Give "
            "the rules, as in --rules draw3."
        )
    retries, winnable = said.pop("retries", None), said.pop("winnable", None)
    usual = Rules.parse(f"{preset} {flags}".strip() or "draw3")
    # Vegas allows one pass in draw 1 and three in draw 3, so the preset follows the settings.
    settings = {"draw": Rules(preset or usual.preset).draw} | said
    rules = Rules(Rules.parse(preset or "draw3", **settings | {"passes": 1}).preset, **settings)
    yours = rules.overridden(flags or None)
    if (preset and yours != usual) or not said.items() <= vars(yours).items():
        warn(f"The log gives other rules than yours, and those games count as {yours}.")
    return Way(rules, retries, winnable)
