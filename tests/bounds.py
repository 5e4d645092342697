"""Work for every kernel, which `test_no_kernel_leaves_its_arrays` runs with bounds checks on."""

import numba

import klondike_stats as ks
from klondike_stats.game.rules import PRESETS
from klondike_stats.policies.builtin import BUILT_INS
from klondike_stats.policies.expert.fitting import VARIED, Fit
from klondike_stats.policies.lists.facts import READERS
from tests.engine.test_variants import test_the_longest_column_fits
from tests.helpers import WITH_HOUSE_RULES, affordable, quick, referee_games

EVERY_FACT = [{"avoid": f"to_column and {name} % (3 * rank * rank) == 2"} for name in READERS]

if __name__ == "__main__":
    assert numba.config.BOUNDSCHECK
    for name in BUILT_INS:
        for label in [
            *PRESETS,
            "double --draw 1",
            "jokers --draw 1",
            "double --draw 24",
            *WITH_HOUSE_RULES,
        ]:
            many = label in ("double", "jokers")
            referee_games(label, quick(name), affordable(name, label, 200 if many else 30), seed=6)
    for label in WITH_HOUSE_RULES:
        referee_games(label, {"base": "expert:memory=3", "rule": EVERY_FACT}, 10)
        referee_games(f"{label} --retries 30", "classic:slips=0.1", 10)
    test_the_longest_column_fits()
    for preset in PRESETS:
        list(Fit(ks.Rules(preset), {"goal": "wins", "memory": True}, VARIED, 512, 1).improve(1))
    for label in ("draw1", "draw3", "vegas1", "draw3 --draw 24 --no-take-backs", *WITH_HOUSE_RULES):
        for goal in ("win", "cards", "short"):
            ks.solve(label, 20, goal=goal, budget=50_000, out=None, progress=False)
