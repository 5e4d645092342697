"""What games would have come to, had the player stopped in place of each recycle."""

from klondike_stats.compiled import entry_point
from klondike_stats.engine.legal import Moves
from klondike_stats.engine.loop import Outcomes, record_outcome
from klondike_stats.engine.moves import RECYCLE
from klondike_stats.engine.play import lay_out, play_move
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import States


@entry_point
def note_stops(
    states: States, deals: Cards, lines: Moves, outcomes: Outcomes, stops: Outcomes
) -> None:
    """`stops` has a column for each recycle. A game that never came to one keeps its outcome."""
    state = states[0]
    for row in range(len(deals)):
        lay_out(state, deals[row])
        for recycle in range(stops.shape[1]):
            stops[row, recycle] = outcomes[row]
        for move in lines[row, : outcomes[row].moves_played]:
            if move == RECYCLE and state.recycles < stops.shape[1]:
                record_outcome(state, stops[row, state.recycles])
            play_move(state, deals[row], move)
