"""`tune`: fit `expert`'s weights or improve a rule list, and write a policy file."""

import hashlib
import math
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from klondike_stats.api.asking import answerer_for
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.atomic import replace_file
from klondike_stats.engine.loop import WON
from klondike_stats.errors import InputError, check_known, harmless
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.rules import Goal, Rules, goal_of
from klondike_stats.limits import MAX_DEALS, MAX_SEED, switch, whole_number
from klondike_stats.ownfiles import OwnFiles
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.policies.expert.fitting import VARIED, Fit
from klondike_stats.policies.expert.weights import (
    Matrix,
    Weights,
    as_matrix,
    as_toml,
    as_weights,
    checked_weights,
    is_narrow,
    shipped,
)
from klondike_stats.policies.lists.hill_climbing import Results, hill_climb
from klondike_stats.policies.lists.rulelist import RuleList
from klondike_stats.policies.policy import NO_BASE, Policy
from klondike_stats.policyfiles.resolve import PolicyLike, resolve_policy
from klondike_stats.questions.question import Case, Question
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner, progress_bar
from klondike_stats.textfiles import PathLike, portable, read_toml
from klondike_stats.texts.language import language
from klondike_stats.threads import map_in_threads, thread_count
from klondike_stats.version import __version__

_MARK = "# Written by: klondike-stats tune"
_MOST_DEALS_FOR_A_LIST = 5_000_000  # which stay in memory
_MOST_TEST_DEALS = 100_000
_STEPS_A_SAVE = 50


@warn_unused_options
def tune(
    rules: Rules | str = "draw3",
    goal: str = "auto",
    deals: int = 250_000,
    out: PathLike | None = None,
    *,
    policy: PolicyLike = "expert",
    memory: bool = True,
    vary: Iterable[str] | str = (),
    start: PathLike | None = None,
    seed: int = 1000,
    jobs: int | None = None,
    progress: bool = True,
) -> Path:
    """Fit `expert`'s weights on practice deals, or improve a rule list on them.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        goal: `wins`, `dollars` or `score`; `auto` is the goal of the rules.
        deals: How many to practise on.
        out: The policy file to write. It replaces only an unedited one that was tuned for the same
            player, rules and goal. By default the first such of tuned.toml, tuned-2.toml and so on.
        policy: `expert`, or a rule list, whose order, parameters and choice of rules are tuned.
        memory: Whether `expert` remembers the stock.
        vary: Settings that change from one of its practice deals to another, such as `draw`.
        start: A file of weights to go on from, or `expert` for the shipped ones. Without it, the
            first weights are random.
        seed: Of the practice deals; any but 0.
        jobs, progress: Neither changes the file.

    Returns:
        The path of the policy file. Its second line gives the result before and after, or with
        no `start` beside that of the shipped `expert`. For a list, the next lines say what changed.

    Example:
        >>> ks.tune("vegas3", deals=256).name
        'tuned.toml'
    """
    aim, player = goal_of(rules, goal), resolve_policy(policy)
    rules = Rules.parse(rules).played_for(goal)
    if seed == 0:
        raise InputError("Seed 0 is kept for reporting results. Tune on any other seed.")
    seed, memory = whole_number("seed", seed, 1, MAX_SEED), switch("memory", memory)
    jobs = thread_count(jobs)
    varied = (
        [*filter(None, vary.replace("-", "_").split(","))] if isinstance(vary, str) else [*vary]
    )
    goal = goal if varied else aim.name
    fitting = f" --vary {','.join(varied)}" if varied else ""
    fitting += "" if memory else " --no-memory"
    named = portable(player.argument or player.label)
    purpose = _one_line(f"tuning {named} under {rules} --goal {goal}{fitting}")
    own = OwnFiles(Path(out or ".").parent, purpose)
    path, partial = _destination(own, out), None
    flags = f"--rules {rules} --goal {goal} --deals {deals} --seed {seed}{fitting}"
    is_fit = player.argument == "expert"
    if is_fit:
        given = {} if start is None or os.fspath(start) == "expert" else _weights_in(Path(start))
        settings = {"goal": goal, "memory": memory, "weights": given}
        first = None if start is None else as_matrix(given) if given else shipped(rules)
        text, partial = _fitted(rules, settings, varied, first, deals, seed, jobs, progress, path)
        player = resolve_policy({"base": "expert", **settings})
        flags += f" --start {portable(start)}" if start else ""
    elif not isinstance(player, CompiledPolicy) or not player.rule_list(rules).rules:
        raise InputError(
            f"{player.label} has nothing to tune. Give `expert` or a rule list, or a file of "
            "weights as --start."
        )
    elif varied or start or not memory:
        raise InputError("--vary, --start and --no-memory are for `expert`. Leave them out.")
    else:
        text = _improved(player, rules, goal, deals, seed, jobs, progress)
        flags += f" --policy {named}"
    sides, fresh = [player, resolve_policy(tomllib.loads(text))], seed % MAX_SEED + 1
    before, after, sample = _figures(sides, rules, aim, deals, fresh, jobs)
    both = f"{before} before and {after} after"
    if is_fit and start is None:
        both = f"{before} for the shipped expert and {after} for this fit from random weights"
    figures = f"# In {aim.name}: {both}, on {sample}.\n"
    path = _destination(own, out)  # again, since the work may have taken hours
    own.write({path.name: f"{_MARK} {_one_line(flags)}\n{figures}{text}".encode()})
    if partial:
        partial.unlink(missing_ok=True)
    return path


def _figures(
    sides: list[Policy], rules: Rules, goal: Goal, practised: int, seed: int, jobs: int
) -> tuple[str, str, str]:
    """Return both sides' results and their sample. Tuning flatters itself on its own seed."""
    words, deals = language("en"), min(practised, _MOST_TEST_DEALS, math.ceil(10 * sides[0].pace))
    plan = Plan(None, Runner(jobs, progress=False))
    cases = [Case(plan.add_games(rules, side, deals, seed, goal=goal.name)) for side in sides]
    rows = answerer_for(plan, []).answer(Question(cases)).rows
    before, after = (words.figure(row, goal.measure, goal.kind) for row in rows)
    return before, after, f"{deals:,} fresh deals of seed {seed}, with 95% intervals"


def _weights_in(path: Path) -> Weights:
    weights = checked_weights(f"`weights` in {path}", read_toml(path).get("weights"))
    if not weights:
        raise InputError(f"{path} has no weights. Start from a file that `tune` wrote.")
    return weights


def _fitted(
    rules: Rules,
    player: dict[str, Any],
    vary: list[str],
    first: Matrix | None,
    deals: int,
    seed: int,
    jobs: int,
    progress: bool,
    out: Path,
) -> tuple[str, Path]:
    """Return the policy file's text, and the file that holds the fit until that is written."""
    check_known("setting", vary, VARIED, "--vary")
    fit = Fit(rules, player, vary, whole_number("deals", deals, 1, MAX_DEALS), seed, first)
    # Named for all that decides the fit, so that only the same fit goes on from it.
    task = repr((__version__, rules, player, sorted(vary), deals, seed)).encode()
    digest = hashlib.sha256(task + fit.weights().tobytes()).hexdigest()[:12]
    partial = out.with_suffix(f".{digest}.partial")
    if partial.exists():
        fit.restore(partial.read_bytes())
    with progress_bar(fit.steps - fit.step, " steps", progress) as bar:
        for _ in fit.improve(jobs):
            bar.update()
            if fit.step % _STEPS_A_SAVE == 0 or fit.step == fit.steps:
                replace_file(partial, fit.saved())
    settings = {key: value for key, value in player.items() if value is not True}
    weights = as_weights(fit.weights(), is_narrow(settings.pop("weights")))
    return f"{tomli_w.dumps({'base': 'expert'} | settings)}\n{as_toml(weights)}", partial


def _improved(
    player: CompiledPolicy,
    rules: Rules,
    goal: str,
    deals: int,
    seed: int,
    jobs: int,
    progress: bool,
) -> str:
    cards = shuffled(rules, seed, 0, whole_number("deals", deals, 1, _MOST_DEALS_FOR_A_LIST))
    listed, changes = player.rule_list(rules), list[str]()
    name, settings = player.name, player.changed_settings()
    if listed != player.listed:  # a built-in's own rules are among those to tune, so it is no base
        name, settings = None, {key: settings[key] for key in settings if key in NO_BASE.settings}
    block = max(1, int(player.pace / 50))

    def results(rival: RuleList, start: int, stop: int) -> Results:
        policy = CompiledPolicy(name, settings, where=player.label, listed=rival).for_goal(
            goal, rules
        )

        def play_block(first: int) -> Any:
            games = policy.play(rules, cards[first : min(first + block, stop)], first, 0).outcomes
            return (
                games["end"] == WON
                if goal == "wins"
                else games["score" if goal == "score" else "cards"]
            )

        return np.concatenate(
            [[], *map_in_threads(play_block, range(start, stop, block), jobs)], dtype=np.float32
        )

    with progress_bar(None, " lists", progress) as bar:
        for change in hill_climb(listed, results, deals, has_base=name is not None):
            bar.update()
            if change:
                listed, changes = change.listed, [*changes, change.what]
    used = {key: value for key, value in listed.parameters if key in listed.words()}
    head = ({"base": name} if name else {}) | settings | ({"parameters": used} if used else {})
    notes = "".join(f"# {_one_line(each)}\n" for each in changes or ["No change was a clear gain."])
    blocks = [f"\n[[rule]]\n{tomli_w.dumps(rule.to_dict())}" for rule in listed.rules]
    return "".join([notes, tomli_w.dumps(head), *blocks])


def _one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def _destination(own: OwnFiles, out: PathLike | None) -> Path:
    """Return the file to write, or refuse one that cannot be written or would be lost."""
    path = Path(out or own.free_name("tuned.toml"))
    if path.suffix != ".toml":
        raise InputError(f"{path} would not be taken for a policy file. End its name with .toml.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write to {path.parent}. Choose a file in a writable folder.")
    own.check([path.name], "choose another --out")
    return path
