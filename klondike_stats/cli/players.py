"""The commands about players and rules: `tune`, `policies` and `rules`."""

from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import klondike_stats as ks
from klondike_stats.cli.options import Jobs, Json, Progress, RuleOptions, option
from klondike_stats.cli.rows import print_rows
from klondike_stats.errors import harmless
from klondike_stats.shell import quote


def tune(
    *,
    policy: Annotated[str, option("expert, or a rule list to improve.", "FILE.toml")] = "expert",
    goal: Annotated[
        str, option("auto is dollars in Vegas, else wins.", "auto|wins|dollars|score")
    ] = "auto",
    deals: Annotated[int, option("Practice deals.", "N")] = 250_000,
    out: Annotated[
        Path | None,
        option("The policy file to write. [default: tuned.toml, or a free name]", "FILE.toml"),
    ] = None,
    memory: Annotated[bool, option("Whether the player remembers the stock.")] = True,
    vary: Annotated[
        str, option("Settings that change from deal to deal, as in draw,passes.", "NAMES")
    ] = "",
    start: Annotated[
        Path | None, option("Go on from these weights, or the shipped ones.", "FILE.toml|expert")
    ] = None,
    rule_options: RuleOptions,
    seed: Annotated[int, option("The practice deals' seed; any but 0.", "N")] = 1000,
    jobs: Jobs = None,
    progress: Progress = True,
    json: Json = False,
) -> None:
    """Fit the weights of `expert` or improve a rule list, and write a policy file."""
    rules = rule_options.one()
    fitting: dict[str, Any] = {"policy": policy, "memory": memory, "vary": vary, "start": start}
    path = ks.tune(rules, goal, deals, out, seed=seed, jobs=jobs, progress=progress, **fitting)
    comments = takewhile(lambda line: line.startswith("# "), path.read_text("utf-8").splitlines())
    _, result, *changes = (line.removeprefix("# ") for line in comments)
    if json:
        row = {"policy": str(path), "rules": rules.label, "result": result, "changes": changes}
        return print_rows([row])
    print(result, *changes, sep="\n")
    print(harmless(f"Wrote {path}. To test the difference, run:"))
    rival = quote(start) if start and start.resolve() != path.resolve() else quote(policy)
    sides = f"--policy {quote(path)} --policy {rival}"
    sides += "" if goal == "auto" else f" --goal {goal}"
    print(harmless(f"klondike-stats compare --rules {quote(rules.label)} {sides}"))


def policies(
    *,
    facts: Annotated[
        bool, option("List what a rule list can ask, instead.", None, "--facts")
    ] = False,
    json: Json = False,
) -> None:
    """List the built-in policies and their settings."""
    from klondike_stats.cli.output import print_table
    from klondike_stats.policies.builtin import format_setting

    if json:
        return print_rows(ks.list_facts() if facts else ks.list_policies())
    if facts:
        return print_table(ks.list_facts(), fact="text", meaning="text")
    for policy in ks.list_policies():
        print(f"{policy['name']:12}{policy['summary']}")
        for name, setting in policy["settings"].items():
            print(f"{'':14}{name}={format_setting(setting['default'])}: {setting['meaning']}")


def rules(*, json: Json = False) -> None:
    """List the presets, and the flags that match other programs."""
    from klondike_stats.cli.output import print_table

    if json:
        return print_rows(ks.list_rules())
    rows: list[dict[str, Any]] = [
        row | {"rules": row["name"], "passes": row["passes"] or "unlimited"}
        for row in ks.list_rules()
    ]
    counts = dict.fromkeys(("draw", "decks", "jokers"), "count")
    print_table(rows, rules="text", passes="text", **counts, stake="price", card_price="price")
    print("\nHouse rules, for any preset: --spaces any, --runs whole, --scoring windows|vegas\n")
    apps = [
        {"app": app, "flags": f"--rules {label}"}
        for row in rows
        for app, label in row["apps"].items()
    ]
    print_table(sorted(apps, key=lambda row: row["app"]), app="text", flags="text")
