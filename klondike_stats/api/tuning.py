"""`tune`: fit `expert`'s weights and write them as a policy file."""

import math
import os
from pathlib import Path

import tomli_w
from joblib import cpu_count
from tqdm import tqdm

from klondike_stats.errors import InputError, unknown
from klondike_stats.game.idle import SCORE_SETTINGS, VEGAS_SETTINGS, warn_of_idle_rules
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_DEALS, MAX_JOBS, MAX_SEED, switch, whole_number
from klondike_stats.policies.expert.fitting import DEALS_A_STEP, Fit
from klondike_stats.policies.expert.player import goal_for
from klondike_stats.policies.expert.records import GOALS
from klondike_stats.textfiles import PathLike

_MARK = "# Written by: klondike-stats tune"


def tune(
    rules: Rules | str = "draw3",
    goal: str = "auto",
    deals: int = 250_000,
    out: PathLike = "tuned.toml",
    *,
    memory: bool = True,
    seed: int = 1000,
    jobs: int | None = None,
    progress: bool = True,
) -> Path:
    """Fit `expert`'s weights on practice deals.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        goal: `wins`, `dollars` or `score`; `auto` is dollars with limited passes.
        deals: How many to practise on.
        out: The policy file to write.
        memory: Whether the player remembers the stock.
        seed: Of the practice deals; any but 0.
        jobs, progress: Neither changes the file.

    Returns:
        The path of the policy file.

    Example:
        >>> ks.tune("vegas3", deals=256).name
        'tuned.toml'
    """
    rules, path = Rules.parse(rules), Path(out)
    if (goal := goal_for(rules, goal)) not in GOALS:
        raise unknown("goal", goal, GOALS)
    if seed == 0:
        raise InputError("Seed 0 is kept for reporting results. Tune on any other seed.")
    steps = math.ceil(whole_number("deals", deals, 1, MAX_DEALS) / DEALS_A_STEP)
    jobs = cpu_count() if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)
    fit = Fit(rules, goal, switch("memory", memory), whole_number("seed", seed, 1, MAX_SEED))
    _check_destination(path)
    warn_of_idle_rules(rules, "`tune`", (*VEGAS_SETTINGS, *SCORE_SETTINGS * (goal != "score")))
    for _ in tqdm(
        fit.improve(steps, jobs), total=steps, disable=not progress, delay=1, mininterval=1
    ):
        pass
    flags = f"--rules {rules} --goal {goal} --deals {deals} --seed {seed}"
    policy = {"base": "expert", "goal": goal} | ({} if memory else {"memory": False})
    made_by = f"{_MARK} {flags}{'' if memory else ' --no-memory'}"
    text = f"{made_by}\n{tomli_w.dumps(policy | {'weights': fit.weights()}, indent=1)}"
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return path


def _check_destination(path: Path) -> None:
    """Refuse before the work, not after it."""
    if path.suffix != ".toml":
        raise InputError(f"{path} would not be taken for a policy file. End its name with .toml.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write to {path.parent}. Choose a file in a writable folder.")
    if path.is_dir() or (path.exists() and not path.read_bytes().startswith(_MARK.encode())):
        raise InputError(f"{path} exists and was not written by `tune`. Choose another --out.")
