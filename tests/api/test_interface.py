"""The released interface keeps working, and every command is a shell over its function."""

import doctest
import inspect
import json
import re
from itertools import count

import pytest
import typer

import klondike_stats as ks
from klondike_stats.cli.app import app_for
from tests.helpers import DATA

FIRST, SECOND = RELEASES = [
    json.loads((DATA / f"interface_{name}.json").read_text("utf-8")) for name in ("1", "564dabe")
]
# These must tell a value that was given from their default. The changelog has the upgrade steps.
NOW_NONE = {("record", "rules"), ("tune", "out")}
FEWER_BOTS = ("record", "policy")  # for which it has an upgrade step too
FUNCTIONS = {"export": "winnable_deals", "policies": "list_policies", "rules": "list_rules"}


def released(part):
    return [item for release in RELEASES for item in release[part].items()]


@pytest.mark.parametrize(("name", "released"), released("functions"))
def test_arguments_keep_their_names_places_and_defaults(name, released):
    now = inspect.signature(getattr(ks, name)).parameters
    described = [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in now.values()
    ]
    for place, argument in enumerate(released):
        found = described[place:][:1] if "POSITIONAL" in argument[1] else described
        if (name, argument[0]) in NOW_NONE:
            argument = [*argument[:2], "None"]
        if (name, argument[0]) == FEWER_BOTS:
            argument = [*argument[:2], argument[2].replace("'random', 'greedy', ", "")]
        # One that was required may have got a default.
        assert argument in found or (argument[2] is None and argument[:2] == found[0][:2])
    added = [each for each in described if each not in released]
    assert all(default is not None for _, _, default in added)


def test_classes_charts_and_flags_are_all_there():
    for name, attributes in released("classes"):
        kind = getattr(ks, name)
        assert set(attributes) <= {*dir(kind), *inspect.get_annotations(kind)}
    assert all(hasattr(ks.charts, name) for name in FIRST["charts"] + SECOND["charts"])
    commands = typer.main.get_command(app_for([])).commands
    for name, flags in released("commands"):
        now = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        assert set(flags) <= now


@pytest.mark.parametrize(("command", "keys"), released("keys"))
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_a_command_calls_its_function_and_prints_its_keys(cli, monkeypatch, command, keys):
    name = FUNCTIONS.get(command.split()[0], command.split()[0])
    function, calls = getattr(ks, name), []

    def noting(call):
        return lambda *arguments, **named: calls.append(name) or call(*arguments, **named)

    spy = noting(function)
    spy.rows = noting(getattr(function, "rows", None))
    monkeypatch.setattr(ks, name, spy)
    assert set(keys) <= cli(command, "--json").rows[0].keys()
    assert calls
    ending = cli(command)
    assert (ending.code, ending.err.count("Traceback"), bool(ending.out)) == (0, 0, True)


@pytest.mark.parametrize(("call", "columns"), released("columns"), ids=count())
def test_columns_keep_their_names_and_types(call, columns):
    schema = eval(f"ks.{call}").schema
    assert {name: str(schema.get(name)) for name in columns} == columns


def test_compare_gives_the_leaderboard_that_the_command_prints(cli):
    board = ks.compare("draw1", ["random", "classic"], 300, leaderboard=True)
    assert board.equals(ks.summarize(ks.simulate("draw1", ["classic", "random"], 300)))
    said = cli("compare --rules draw1 --policy random --policy classic --deals 300 --no-plot").out
    assert [line.split()[0] for line in said.split("\n\n")[1].splitlines()[2:4]] == board[
        "policy"
    ].to_list()


@pytest.mark.parametrize(
    "name", [name for name in ks.__all__ if name.islower() and name != "charts"]
)
def test_a_function_documents_its_arguments_and_its_example_runs(name):
    function = getattr(ks, name)
    for argument in inspect.signature(function).parameters:
        assert re.search(rf"^ +(\w+, )*{argument}(, \w+)*: ", function.__doc__, re.MULTILINE)
    example = doctest.DocTestParser().get_doctest(function.__doc__, {"ks": ks}, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert (failed, tried > 0) == (0, True)
