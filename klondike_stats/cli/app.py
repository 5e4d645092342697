"""The program: how functions become its commands, and each ending a message and an exit code.

A command's keyword parameters are its options, and `help.toml` has their words. A parameter whose
type is a dataclass stands for a group of options, which are its fields.
"""

import gc
import inspect
import io
import os
import re
import sys
import tomllib
import warnings
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from klondike_stats.cli import (
    compare,
    deals,
    odds,
    players,
    record,
    reports,
    review,
    simulate,
    solving,
)
from klondike_stats.cli.options import WORDS
from klondike_stats.cli.rows import AS_CSV
from klondike_stats.errors import InputError, KlondikeError, KlondikeWarning, harmless
from klondike_stats.game.rules import flag
from klondike_stats.ownfiles import check_not_read
from klondike_stats.shell import unescape
from klondike_stats.version import __version__

_HELP = tomllib.loads(Path(__file__).with_name("help.toml").read_text("utf-8"))
_PANELS = {name: title for title, options in _HELP["panel"].items() for name in options}


def _as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Return the function as Typer takes it. One that prints JSON also gets `--csv`."""
    own = inspect.signature(function).parameters
    groups = {name: each.annotation for name, each in own.items() if each.default is each.empty}
    options: dict[str, inspect.Parameter] = {}
    for name, parameter in own.items():
        options |= (
            inspect.signature(groups[name]).parameters if name in groups else {name: parameter}
        )
    options["csv"] = own["json"].replace(name="csv")

    @wraps(function)
    def command(csv: bool, **given: Any) -> None:
        check_not_read(given.get("picture"), map(given.get, ("file", "which", "style")))
        for name, group in groups.items():
            given[name] = group(**{field.name: given[field.name] for field in fields(group)})
        if csv and given["json"]:
            raise InputError("Give either --csv or --json, not both.")
        AS_CSV.set(csv)
        given["json"] |= csv
        function(**{name: given[name] for name in own})

    described = [_described(each, function) for each in options.values()]
    vars(command)["__signature__"] = inspect.Signature(described)
    command.__annotations__ = {each.name: each.annotation for each in described}
    return command


def _described(parameter: inspect.Parameter, function: Callable[..., None]) -> inspect.Parameter:
    """Return a parameter with its help. Only a switch that is on by default gets a `--no-` form."""
    name = parameter.name
    text, *value = _HELP.get(function.__name__, {}).get(name) or _HELP["panel"][_PANELS[name]][name]
    names = [flag(name, True)] if parameter.default is False else []
    is_argument = name in inspect.getfullargspec(function).args
    kind = typer.Argument if is_argument else typer.Option
    option = kind(*names, help=text, metavar=next(iter(value), None))
    annotation = Annotated[parameter.annotation, option]  # type: ignore[name-defined]
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=annotation)


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List the options in panels. Typer's own panels would need Rich, which is slow to load."""
        panels: dict[str, list[Any]] = {title: [] for title in ("Arguments", *_HELP["panel"])}
        for each in self.get_params(ctx):
            title = _PANELS.get(str(each.name), "Options")
            panels[title if isinstance(each, TyperOption) else "Arguments"].append(each)
        for title, members in panels.items():
            if members:
                with formatter.section(title):
                    formatter.write_dl([each.get_help_record(ctx) for each in members])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeated option, of which only the last value would count."""
        _, _, typed = self.make_parser(ctx).parse_args(list(args))
        for each in typed:
            takes_one = isinstance(each, TyperOption) and not (each.multiple or each.is_flag)
            if takes_one and typed.count(each) > 1:
                joining = (
                    ", and join conditions with `and` or `or`"
                    if each.name in ("where", "when")
                    else ""
                )
                raise InputError(f"{each.opts[0]} is given twice. Give it once{joining}.")
        return super().parse_args(ctx, args)


_RESUMABLE = (
    reports.study,
    simulate.simulate,
    compare.compare,
    record.record,
    solving.solve,
    solving.export,
)
_OTHERS = (
    reports.report,
    deals.replay,
    odds.odds,
    review.review,
    deals.grade,
    deals.deal,
    players.tune,
    players.policies,
    players.rules,
)
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """Return the program, with only the command that is named, since each takes time to build."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_program)
    commands = (*_RESUMABLE, *_OTHERS)
    for command in [each for each in commands if each.__name__ in arguments[:1]] or commands:
        app.command(cls=_Command)(_as_command(command))
    return app


def _program(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Monte Carlo odds for Klondike solitaire. Start with `klondike-stats study`."""
    if version or context.invoked_subcommand is None:
        print(f"klondike-stats {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit code."""
    words = [unescape(argument) for argument in arguments]
    WORDS.set(words)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", KlondikeWarning)
            warnings.showwarning = partial(_show_warning, set())
            code = app_for(words)(words, prog_name="klondike-stats", standalone_mode=False) or 0
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except KlondikeError as error:
        return _failed(str(error), 2 if isinstance(error, InputError) else 1)
    except typer.TyperException as error:
        return _failed(f"{_usage_message(error)} See --help.", 2)
    except MemoryError:
        return _failed("Out of memory. Use fewer --jobs or --deals; finished chunks are kept.", 1)
    except OSError as error:
        return _failed(f"{error}. Put that right, then run the same command again.", 1)
    if code == _INTERRUPTED:
        resumable = any(command.__name__ in arguments[:1] for command in _RESUMABLE)
        advice = " Finished chunks are kept; run the same command again to resume."
        print(f"\nStopped.{advice if resumable else ''}", file=sys.stderr)
    return int(code)


def main() -> None:
    _start_quickly()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a file or pipe gets a code page
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    code = run(sys.argv[1:])
    if code == _INTERRUPTED:
        _leave_at_once(code)
    gc.freeze()  # or Python would search every library's objects for garbage on its way out
    sys.exit(code)


def _start_quickly() -> None:
    """Spare the needless work that loading the libraries sets off: a third of a short command."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin; ours do the work


def _leave_at_once(code: int) -> None:
    """All is saved by now, and a normal exit would wait for workers that are still in a kernel."""
    try:
        sys.stderr.flush()
        sys.stdout.flush()
    finally:
        os._exit(code)


def _usage_message(error: Any) -> str:
    return re.sub(r"(?<![.?)])$", ".", " ".join(error.format_message().split()))


def _failed(message: str, code: int) -> int:
    print(f"Error: {harmless(message)}", file=sys.stderr)
    return code


def _show_warning(shown: set[str], message: Warning | str, *where: Any, **more: Any) -> None:
    """Print a warning once. Python forgets that it gave one whenever a library sets a filter."""
    if str(message) not in shown:
        shown.add(str(message))
        print(f"Warning: {harmless(str(message))}", file=sys.stderr)
