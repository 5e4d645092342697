"""What each house rule is worth: one player on the same deals, with the rule and without."""

from collections.abc import Iterator

from klondike_stats.analysis.brackets import bracket_row, effect_row
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.measuring import difference, on_common_deals, tally_of
from klondike_stats.analysis.summary import summary_row
from klondike_stats.game.rules import CHOICES, HOUSE_RULES, Rules
from klondike_stats.runs.cells import Cell


def house_pairs(cells: list[Cell]) -> Iterator[tuple[Cell, Cell, str]]:
    """Each cell that differs from another by one house rule, that other, and the rule."""

    def key(cell: Cell, rules: Rules) -> object:
        return rules, cell.behaviour, cell.seed, cell.run.spec.get("goal")

    known = {key(cell, cell.rules): cell for cell in cells}
    for cell in cells:
        for name in (name for name in HOUSE_RULES if name in cell.rules.overrides):
            if usual := known.get(key(cell, Rules.parse(cell.rules, **{name: CHOICES[name][0]}))):
                yield cell, usual, name


def house_rule_rows(cells: list[Cell], confidence: float) -> Iterator[Row]:
    """With the rule, less without. `rules` names the game without it."""
    for changed, usual, name in house_pairs(cells):
        cell, usual = on_common_deals([changed, usual])
        row = cell.naming | {"rules": usual.rules.label, "house_rule": name, "deals": cell.deals}
        if cell.run.kind == "games":
            pair, own = difference(cell, usual, confidence), summary_row(tally_of(cell), confidence)
            for measure in ("win_rate_diff", "vegas_ev_diff", "score_diff"):
                row |= Estimate.of(pair, measure).named(measure)
            yield row | Estimate.of(own, "win_rate").named("win_rate")
        elif name != "scoring":
            yield row | _solver_columns(cell, usual, name == "spaces", confidence)


def _solver_columns(cell: Cell, usual: Cell, is_freer: bool, confidence: float) -> Row:
    """Brackets, whose `_upper` ends allow for the undecided deals."""
    freer, stricter = (cell, usual) if is_freer else (usual, cell)
    effect = effect_row(freer.scan(), stricter.scan(), confidence)
    gain, ends = Estimate.of(effect, "share"), [effect["share"], effect["share_upper"]]
    if not is_freer:
        gain, ends = gain.scaled(-1), [-end for end in ends]
    own = bracket_row(cell.scan(), cell.rules, confidence)
    return {
        **gain._replace(value=min(ends)).named("win_rate_diff"),
        "win_rate_diff_upper": max(ends),
        **Estimate.of(own, "share").named("win_rate"),
        "win_rate_upper": own["share_upper"],
    }
