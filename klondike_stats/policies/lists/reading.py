"""Reading the facts of rule lists outside a list's own play: of a move, or at a moment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled.declare import Pair, entry_point
from klondike_stats.engine.loop import Outcomes
from klondike_stats.engine.moves import NO_MOVE, Moves
from klondike_stats.engine.play import lay_out, play_move
from klondike_stats.engine.state import Cards, State
from klondike_stats.game.dealing import new_states
from klondike_stats.game.rules import Rules
from klondike_stats.policies.lists.compiler import Program, compile_rules
from klondike_stats.policies.lists.facts import READERS
from klondike_stats.policies.lists.overlay import matches, read_fact
from klondike_stats.policies.lists.rulelist import Rule, RuleList


def fact_of_move(name: str, state: State, move: int) -> int:
    """Return one fact about a legal move."""
    return _read([*READERS].index(name), state, move)


def facts_at(
    when: str, names: Sequence[str], rules: Rules, deals: Cards, outcomes: Outcomes, lines: Moves
) -> NDArray[np.int32]:
    """Return a row for each game: whether `when` ever held, and these facts where it first did."""
    program = compile_rules(RuleList((Rule("play", when),)))
    numbers = np.array([[*READERS].index(name) for name in names], np.int64)
    found = np.zeros((len(deals), 1 + len(names)), np.int32)
    _replay(Pair.of(program, new_states(rules)[0]), numbers, deals, outcomes, lines, found)
    return found


@entry_point
def _read(fact: int, state: State, move: int) -> int:
    return read_fact(fact, state, move)


@entry_point
def _replay(
    scratch: Pair[Program, State],
    facts: NDArray[Any],
    deals: Cards,
    outcomes: Outcomes,
    lines: Moves,
    found: NDArray[Any],
) -> None:
    """Play each line up to the first position that meets the program's one rule."""
    program, state = scratch.first, scratch.second
    for row in range(len(deals)):
        deal = deals[row]
        lay_out(state, deal)
        while True:
            guard, rest = program.guards[0], program.starts[0, 0]
            found[row, 0] = matches(state, program, guard, NO_MOVE) and matches(
                state, program, rest, NO_MOVE
            )
            if found[row, 0] or state.moves == outcomes[row].moves_played:
                break
            play_move(state, deal, lines[row, state.moves])
        for index in range(len(facts)):
            found[row, 1 + index] = read_fact(facts[index], state, NO_MOVE)
