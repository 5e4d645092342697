"""Players that differ only in one number."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from klondike_stats.analysis.intervals import Row
from klondike_stats.policies.builtin import BUILT_INS

_KEPT = ("run", "rules", "policy", "seed", "deals", "win_rate", "vegas_ev", "mean_score")


def parameter_rows(runs: Iterable[tuple[Mapping[str, Any], Row]]) -> Iterator[Row]:
    """From each run's spec and summary. `line` numbers the sets of runs that belong together."""
    lines: defaultdict[tuple[str, str], dict[float, Row]] = defaultdict(dict)
    for spec, summary in runs:
        for name, value, rest in _numbers(spec["behaviour"]):
            others = [rest, spec["rules"], spec["seed"], spec["policy_seed"]]
            lines[name, json.dumps(others, sort_keys=True)][value] = summary
    ranges = [(name, line) for (name, _), line in lines.items() if len(line) > 1]
    for number, (name, line) in enumerate(ranges):
        for value, summary in sorted(line.items()):
            row = {key: summary[key] for key in summary if key.removesuffix("_ci") in _KEPT}
            yield row | {"line": number, "parameter": name, "value": float(value)}


def _numbers(behaviour: Mapping[str, Any]) -> Iterator[tuple[str, float, object]]:
    """Each parameter or setting that is a number, with all the rest of the behaviour."""
    base = behaviour.get("base", behaviour)
    built_in = BUILT_INS.get(base.get("built_in"))
    usual = {name: each.default for name, each in built_in.settings.items()} if built_in else {}
    values = usual | base.get("settings", {}) | behaviour.get("parameters", {})
    rest = {key: behaviour[key] for key in behaviour.keys() - {"base", "settings", "parameters"}}
    for name, value in values.items():
        if type(value) in (int, float) and name != "without":  # which counts nothing
            yield (
                name,
                value,
                [rest, base.get("built_in"), base.get("version"), values | {name: None}],
            )
