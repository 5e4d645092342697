"""From rules to the engine's deals and records."""

from functools import lru_cache

import numpy as np

from klondike_stats.engine.cards import DECK, KINGS, pack
from klondike_stats.engine.rng import Stream
from klondike_stats.engine.shuffle import Determinization, determinize, shuffle
from klondike_stats.engine.state import UNLIMITED, Cards, Rulebook, State, States, deal_size
from klondike_stats.game.rules import Rules
from klondike_stats.game.stepping import as_bytes


def shuffled(rules: Rules, seed: int, start: int, stop: int) -> Cards:
    """Return the deals numbered from `start` up to `stop`."""
    ordered = np.array(pack(rules.decks, rules.jokers), np.int8)
    deals = np.empty((stop - start, len(ordered)), np.int8)
    shuffle(ordered, seed, start, deals, Stream.new())
    return deals


def reshuffled(state: State, policy_seed: int, start: int, stop: int) -> Cards:
    """Return deals that would all have led to this state. Only their unseen places are filled."""
    deals = np.empty((stop - start, deal_size(state)), np.int8)
    determinize(state, policy_seed, start, deals, Determinization.new(), Stream.new())
    return deals


def rulebook(rules: Rules) -> Rulebook:
    derived = {
        "max_recycles": UNLIMITED if rules.passes is None else rules.passes - 1,
        "sees_packet": rules.sight == "packet",
        "fills_space": DECK if rules.spaces == "any" else KINGS,
        "whole_runs": rules.runs == "whole",
        "lowest_score": 0 if rules.score_floor else -UNLIMITED,
    }
    names = Rulebook.DTYPE.names or ()
    return Rulebook.new(**{name: getattr(rules, name) for name in names - derived.keys()} | derived)


@lru_cache(64)
def blank_state(rules: Rules) -> bytes:
    return as_bytes(new_states(rules)[0])


def new_states(rules: Rules) -> States:
    states = State.array(2)
    states[0].rules = rulebook(rules)
    return states
