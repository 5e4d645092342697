"""Groups of options that several commands share.

A command names a group as one parameter, whose type is a dataclass. Typer sees its fields.
A command that takes `json` also gets `--csv`, and prints the same rows for both.
"""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Option

from klondike_stats.cli.rows import AS_CSV
from klondike_stats.errors import InputError
from klondike_stats.ownfiles import check_not_read

_CSV = inspect.Parameter(
    "csv",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, Option("--csv", help="Print one table as CSV.")],
)


def with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """The command with each group replaced by that group's options."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        group = parameter.annotation
        if isinstance(group, type) and is_dataclass(group):
            members = inspect.signature(group).parameters
            groups[name] = group, list(members)
            parameters += members.values()
        else:
            parameters += [parameter, *[_CSV] * (name == "json")]

    @wraps(command)
    def spread(**given: Any) -> None:
        check_not_read(given.get("picture"), map(given.get, ("file", "which", "style")))
        for name, (group, members) in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members})
        if (as_csv := given.pop("csv", False)) and given["json"]:
            raise InputError("Give either --csv or --json, not both.")
        AS_CSV.set(as_csv)
        command(**given | ({"json": True} if as_csv else {}))

    named = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    spread.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
    return spread
