"""The commands about players and rules: `tune`, `policies` and `rules`."""

from itertools import takewhile
from pathlib import Path

import klondike_stats as ks
from klondike_stats.cli.options import RuleOptions
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import harmless
from klondike_stats.shell import quote


def tune(
    *,
    policy: str = "expert",
    goal: str = "auto",
    deals: int = 250_000,
    out: Path | None = None,
    memory: bool = True,
    vary: str = "",
    start: Path | None = None,
    rule_options: RuleOptions,
    seed: int = 1000,
    jobs: int | None = None,
    progress: bool = True,
    json: bool = False,
) -> None:
    """Fit `expert` or improve a rule list, and write a policy file."""
    rules = rule_options.one()
    path = ks.tune(
        rules,
        goal,
        deals,
        out,
        policy=policy,
        memory=memory,
        vary=vary,
        start=start,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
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


def policies(*, facts: bool = False, json: bool = False) -> None:
    """List the built-in policies and their settings."""
    from klondike_stats.cli.output import print_table
    from klondike_stats.policies.builtin import format_setting

    if json:
        return print_rows(ks.list_facts() if facts else ks.list_policies())
    if facts:
        return print_table(ks.list_facts(), "fact", "meaning")
    for policy in ks.list_policies():
        print(f"{policy['name']:12}{policy['summary']}")
        for name, setting in policy["settings"].items():
            print(f"{'':14}{name}={format_setting(setting['default'])}: {setting['meaning']}")


def rules(*, json: bool = False) -> None:
    """List the presets, and the flags that match other programs."""
    from klondike_stats.cli.output import print_table

    if json:
        return print_rows(ks.list_rules())
    rows: list[Row] = [
        row | {"rules": row["name"], "passes": row["passes"] or "unlimited"}
        for row in ks.list_rules()
    ]
    print_table(rows, "rules", "passes", "draw", "decks", "jokers", "stake", "card_price")
    print("\nHouse rules, for any preset: --spaces any, --runs whole, --scoring windows|vegas\n")
    apps = [
        {"app": app, "flags": f"--rules {label}"}
        for row in rows
        for app, label in row["apps"].items()
    ]
    print_table(sorted(apps, key=lambda row: row["app"]), "app", "flags")
