"""A study's tips: rule lists that are tried on top of each of its players."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from klondike_stats.errors import InputError, shorten, unknown
from klondike_stats.game.rules import Rules
from klondike_stats.policyfiles.resolve import players_of
from klondike_stats.reporting.layout import Layout, worded
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.job import Job


def with_tip(
    block: dict[str, Any], plain: list[Job], layout: Layout, folder: Path
) -> tuple[list[Job], Layout]:
    """Each player's job and its job with the tip, and a layout that pairs them."""
    if not isinstance(wording := block.get("name"), str | Mapping) or "follow" not in block:
        raise InputError('A tip needs name = "..." and follow = "FILE.toml".')
    layout = replace(layout, names={worded(wording, "en"): wording, **layout.names})
    jobs, tips = [job for job in plain if isinstance(job, GamesJob)], list(layout.tips)
    followed = _followed(block, jobs)
    for job in list(jobs):
        already = (job.policy.argument, job.rules) in followed
        file = block["break" if already else "follow"]
        listed, *others = players_of(file, folder, {"base": job.policy.argument})
        if others:
            raise InputError(f"{file} has a range. Give each of a tip's parameters one value.")
        jobs.append(changed := GamesJob(job.rules, listed, job.seed, 0))
        runs = (job.run, changed.run) if already else (changed.run, job.run)
        tips.append([worded(wording, "en"), *runs, already])
    return [*jobs], replace(layout, tips=tips)


def _followed(block: dict[str, Any], jobs: list[GamesJob]) -> set[tuple[str, Rules]]:
    """The players that follow the tip by themselves, each with the rules under which it does."""
    already, players = block.get("already", {}), dict.fromkeys(job.policy.argument for job in jobs)
    if not isinstance(already, dict) or not all(
        isinstance(each, list) for each in already.values()
    ):
        raise InputError(
            f'`already` cannot be {shorten(already)}. Write {{ classic = ["draw3"] }}.'
        )
    if bool(already) != ("break" in block):
        raise InputError("`already` and `break` go together. Give both, or neither.")
    for name in already.keys() - players.keys():
        raise unknown("player", name, players, "`already`")
    return {(name, Rules.parse(label)) for name, labels in already.items() for label in labels}
