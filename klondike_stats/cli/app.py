"""The program: its commands, and how each kind of ending becomes a message and an exit code."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from klondike_stats.cli import advice, compare, deals, players, record, reports, simulate, solving
from klondike_stats.cli.groups import with_groups_spread
from klondike_stats.errors import InputError, KlondikeError, KlondikeWarning, harmless
from klondike_stats.shell import unescape
from klondike_stats.version import __version__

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
    advice.odds,
    advice.review,
    deals.grade,
    deals.deal,
    players.tune,
    players.policies,
    players.rules,
)
_INTERRUPTED = 130


class _Command(TyperCommand):
    """A command that refuses a repeated option, of which only the last value would count."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, typed = self.make_parser(ctx).parse_args(list(args))
        for each in typed:
            takes_one = isinstance(each, TyperOption) and not (each.multiple or each.is_flag)
            if takes_one and typed.count(each) > 1:
                joining = ", and join conditions with `and` or `or`" if each.name == "where" else ""
                raise InputError(f"{each.opts[0]} is given twice. Give it once{joining}.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (*_RESUMABLE, *_OTHERS):
    app.command(cls=_Command)(with_groups_spread(command))


@app.callback(invoke_without_command=True)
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
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", KlondikeWarning)
            warnings.showwarning = _show_warning
            code = app(words, prog_name="klondike-stats", standalone_mode=False) or 0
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
        advice = " Finished chunks are kept; run the same command again to resume." * resumable
        print(f"\nStopped.{advice}", file=sys.stderr)
    return int(code)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a file or pipe gets a code page
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    code = run(sys.argv[1:])
    if code == _INTERRUPTED:
        _leave_at_once(code)
    sys.exit(code)


def _leave_at_once(code: int) -> None:
    """All is saved by now, and a normal exit would wait for workers that are still in a kernel."""
    try:
        sys.stderr.flush()
        sys.stdout.flush()
    finally:
        os._exit(code)


def _usage_message(error: Any) -> str:
    message = " ".join(error.format_message().split())
    return message if message.endswith((".", "?", ")")) else f"{message}."


def _failed(message: str, code: int) -> int:
    print(f"Error: {harmless(message)}", file=sys.stderr)
    return code


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"Warning: {harmless(str(message))}", file=sys.stderr)
