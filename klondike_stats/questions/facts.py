"""Facts about a fresh deal, hidden cards included. They sort deals, and no policy sees them.

A fact is a function of a batch of deals and the rules, and its docstring says what it means. At a
moment of a game, the facts of its position serve beside them.
"""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from klondike_stats.engine.cards import FIRST_JOKER
from klondike_stats.engine.state import Cards
from klondike_stats.errors import InputError, located, shorten, unknown
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import Rules
from klondike_stats.limits import as_list, switch
from klondike_stats.policies.lists.conditions import NUMBERS, Vocabulary, checked_condition, parsed
from klondike_stats.policies.lists.facts import POSITION_FACTS
from klondike_stats.runs.manifest import GAMES

Values = NDArray[Any]

RANKS = (
    *("aces", "twos", "threes", "fours", "fives", "sixes", "sevens"),
    *("eights", "nines", "tens", "jacks", "queens", "kings"),
)
# The cards that a fact can count. A joker has no rank and no colour.
CARD_GROUPS = {name: range(4 * rank, 4 * rank + 4) for rank, name in enumerate(RANKS)}
CARD_GROUPS |= {"red": range(1, FIRST_JOKER, 2), "black": range(0, FIRST_JOKER, 2)}
WINNABLE, REACHED = "winnable", "reached"
OF_MOMENTS = (*POSITION_FACTS, REACHED)

_BATCH, _MOST_TO_GROUP_BY = 50_000, 2
_LARGEST = 2**31  # so that no product of two overflows
_SIGNS: dict[type, Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod},
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: partial(operator.eq, 0),
    **{ast.And: operator.and_, ast.Or: operator.or_},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
}


def up(deals: Cards, rules: Rules) -> Cards:
    """face up in the columns"""
    return deals[:, _tops(rules)]


def down(deals: Cards, rules: Rules) -> Cards:
    """face down in the columns"""
    return np.delete(deals[:, : -rules.stock_size], _tops(rules), axis=1)


def in_stock(deals: Cards, rules: Rules) -> Cards:
    """in the stock"""
    return deals[:, -rules.stock_size :]


def in_reach(deals: Cards, rules: Rules) -> Cards:
    """of the stock that come to the top of the waste in a pass with no card move"""
    last = rules.stock_size - 1
    return in_stock(deals, rules)[:, [*range(rules.draw - 1, last, rules.draw), last]]


def opening_moves(deals: Cards, rules: Rules) -> Values:
    """Cards that can move in the deal as it lies"""
    return _playable(up(deals, rules), up(deals, rules))


def stock_moves(deals: Cards, rules: Rules) -> Values:
    """Stock cards in reach that can be played on the deal as it lies"""
    return _playable(in_reach(deals, rules), up(deals, rules))


def _tops(rules: Rules) -> Values:
    return np.cumsum(np.arange(1, rules.columns + 1)) - 1


def _playable(cards: Cards, hosts: Cards) -> Values:
    can_move = (cards < 4) | (cards >= FIRST_JOKER)
    for host in hosts.T[:, :, None]:
        can_move |= ((cards >> 2) + 1 == host >> 2) & ((cards ^ host) & 1 == 1)
        can_move |= host >= FIRST_JOKER
    return np.asarray(can_move.sum(axis=1))


def _count(
    cards: range, place: Callable[[Cards, Rules], Cards], deals: Cards, rules: Rules
) -> Values:
    return np.asarray(np.isin(place(deals, rules), cards).sum(axis=1))


class Fact(NamedTuple):
    meaning: str
    of: Callable[[Cards, Rules], Values] | None  # None if it takes the solver


FACTS = {
    f"{name}_{place.__name__}": Fact(
        f"{name.title()}{'' if name in RANKS else ' cards'} {place.__doc__}",
        partial(_count, cards, place),
    )
    for name, cards in CARD_GROUPS.items()
    for place in (up, down, in_stock, in_reach)
}
FACTS |= {each.__name__: Fact(str(each.__doc__), each) for each in (opening_moves, stock_moves)}
FACTS[WINNABLE] = Fact("It can be won with every card known, under these rules", None)

# For readers, the fact `spaces` has another name than the rule setting.
EMPTY_COLUMNS = "empty_columns"
GROUPINGS = {*FACTS, *OF_MOMENTS, EMPTY_COLUMNS} - {"spaces", "recycles"}

_KNOWN = (*FACTS, *OF_MOMENTS)
_LISTED = "`klondike-stats simulate --facts` lists the facts."


def known_facts(names: Iterable[object]) -> list[str]:
    """Return each of these facts once, or refuse one that does not exist."""
    for name in (names := list(names)):
        if not isinstance(name, str) or name not in _KNOWN:
            fault = str(unknown("fact", name, _KNOWN)).partition("Choose from")[0]
            raise InputError(fault + _LISTED)
        if name in GAMES:
            raise InputError(
                f"Games have a column `{name}` of their own, so that fact cannot group them. Use "
                "it in --when or --where."
            )
    return list(dict.fromkeys(map(str, names)))


def facts_of(names: Iterable[str], rules: Rules, seed: int, deals: Values) -> dict[str, Values]:
    """Return the facts that take no solver for these deal numbers, which must be in order."""
    readers = {name: read for name in names if name in FACTS and (read := FACTS[name].of)}
    found, at = {name: np.empty(len(deals), np.int64) for name in readers}, 0
    while readers and at < len(deals):
        first = int(deals[at])
        batch = deals[at : at + _BATCH] - first
        batch = batch[batch < _BATCH]
        cards = shuffled(rules, seed, first, first + int(batch[-1]) + 1)[batch]
        for name, read in readers.items():
            found[name][at : at + len(batch)] = read(cards, rules)
        at += len(batch)
    return found


def condition(*parts: object, winnable_only: bool = False) -> str:
    """Return these conditions joined, in one spelling. An empty one keeps every deal."""
    words, texts = Vocabulary(_KNOWN, "aces_up", "aces_up == 0", _LISTED), []
    for part in (part for part in parts if part not in (None, "")):
        with located(f"In the condition {shorten(part)}"):
            texts.append(checked_condition(part, {}, words=words))
    if switch("winnable_only", winnable_only):
        texts.append(WINNABLE)
    joined = " and ".join(f"({text})" for text in dict.fromkeys(texts))
    return ast.unparse(ast.parse(joined))


def moment(when: object) -> str:
    """Return the condition that picks a moment of each game, in its standard spelling."""
    remedy = f"A moment takes the facts of a position: {', '.join(POSITION_FACTS)}."
    words = Vocabulary(POSITION_FACTS, "recycles", "recycles == 1", remedy)
    with located(f"In the moment {shorten(when)}"):
        return "" if when in (None, "") else checked_condition(when, {}, words=words)


def check_has_moment(when: str, facts: Iterable[str]) -> None:
    """Refuse a fact of a position if no moment says which."""
    for name in (name for name in facts if name in OF_MOMENTS and not when):
        raise InputError(
            f"`{name}` tells of a game in progress. Pick the moment, as in `simulate --when "
            '"recycles == 1"`. `compare` and `record` take only the facts of a deal.'
        )


def facts_in(where: str) -> list[str]:
    names = (node.id for node in ast.walk(ast.parse(where)) if isinstance(node, ast.Name))
    return list(dict.fromkeys(name for name in names if name in _KNOWN))


def reads_verdicts(where: str, by: Sequence[str] = ()) -> bool:
    """Return whether picking and grouping deals in this way needs the solver."""
    return WINNABLE in (*facts_in(where), *by)


def meets(where: str, facts: Mapping[str, Any]) -> Values:
    """Return whether each deal meets a checked condition, or may if some of its facts are null."""

    def value(node: ast.expr) -> pl.Series:
        match node:
            case ast.Name(id=name) if name not in NUMBERS:
                result = pl.Series(facts[name])
            case ast.UnaryOp(op=sign, operand=operand):
                result = _SIGNS[type(sign)](value(operand))
            case ast.BoolOp(op=sign, values=parts):
                result = reduce(_SIGNS[type(sign)], (value(part) != 0 for part in parts))
            case ast.Compare(left=left, ops=signs, comparators=rest):
                terms = [value(each) for each in (left, *rest)]
                links = (_SIGNS[type(sign)](*terms[at : at + 2]) for at, sign in enumerate(signs))
                result = reduce(operator.and_, links)
            case ast.BinOp(left=left, op=sign, right=right):
                second = value(right)
                if isinstance(sign, ast.Mod) and (second == 0).any():
                    raise InputError(f"`{ast.unparse(node)}` divides by zero. Add 1 to its right.")
                result = _SIGNS[type(sign)](value(left), second)
                if (abs(result) > _LARGEST).any():
                    raise InputError(f"{shorten(where)} counts past {_LARGEST:,}. Scale it down.")
            case _:
                word = ast.unparse(node)
                result = pl.Series([NUMBERS[word] if word in NUMBERS else int(word)])
        return result.cast(pl.Int64)

    return (value(parsed(where or "true")) != 0).fill_null(True).to_numpy()


def facts_to_group_by(by: object) -> list[str]:
    """Return the checked names of one fact or several."""
    names = known_facts(as_list(by))
    if len(names) > _MOST_TO_GROUP_BY:
        raise InputError(
            f"Deals can be grouped by up to {_MOST_TO_GROUP_BY} facts. Put others in `where`."
        )
    return names
