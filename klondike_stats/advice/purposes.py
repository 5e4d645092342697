"""What a plan is for, in the facts of rule lists, and what its recycles cost."""

from collections.abc import Collection

from klondike_stats.advice.routes import Route, has_score
from klondike_stats.game.notation import Move
from klondike_stats.policies.lists.reading import fact_of_move

_PURPOSES = (  # the most telling first
    *("turns_card", "frees_run", "frees_foundation", "empties_column", "frees_waste"),
    *("under_plays", "to_foundation", "from_waste"),
)


def purpose(route: Route, pointless: Collection[Move]) -> str:
    """Return a fact about the plan's card move, or what becomes of the others if it has none."""
    start, last = route.positions[0], len(route.plan) - 1
    if (move := route.moves[last]).card:
        state = route.positions[last].state()
        for name in _PURPOSES:
            if getattr(move, name) if hasattr(move, name) else fact_of_move(name, state, move.code):
                return name
        return "prepares"
    others = [move for move in start.moves if move.card and move not in pointless]
    if start.view.passes_left == 0 and any(move.from_waste for move in others):
        return "passes_over"
    return "waits" if others else "looks"


def recycle_cost(route: Route) -> int:
    """Return the points that the plan's recycles cost. Vegas charges none, and a floor less."""
    start = route.positions[0]
    rules, made = start.rules, start.view.recycles
    charged = made + route.plan.count("recycle") - max(made, rules.free_recycles)
    due = max(0, charged) * rules.charge_a_recycle if rules.scoring != "vegas" else 0
    return min(due, start.view.score) if rules.score_floor and has_score(start) else due
