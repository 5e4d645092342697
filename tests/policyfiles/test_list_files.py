"""Rule lists and parameters, as users give them and get them back."""

import re
import tomllib
from functools import partial
from pathlib import Path

import pytest

import klondike_stats as ks
from tests.helpers import ROOT

TIDY = """base = "classic"
parameters = { reach = 2 }

[[rule]]
play = "turns_card"
most = "face_down"

[[rule]]
avoid = "to_foundation and rank > lowest_foundation + reach"
"""


@pytest.fixture(autouse=True)
def _tidy(_own_folder):
    Path("tidy.toml").write_text(TIDY)


def wins(policy, deals=300):
    return ks.simulate("draw1", policy, deals, out=None, progress=False)["cards"].to_list()


def test_a_file_a_table_and_a_list_of_rules_are_the_same_player():
    table = tomllib.loads(TIDY)
    assert wins("tidy.toml") == wins(table) == wins([table])
    assert wins(table["rule"][:1]) == wins({"rule": table["rule"][:1]}) != wins(table)


@pytest.mark.parametrize(
    "text",
    [
        TIDY.upper(),
        TIDY.replace(" + ", "+").replace(" and ", "   And "),
        "\ufeff" + TIDY.replace("\n", "\r\n"),
        TIDY.replace('"to_foundation and', '"""to_foundation\n  and').replace('reach"', 'reach"""'),
    ],
)
def test_other_spellings_are_the_same_run(text):
    Path("other").mkdir()
    Path("other/tidy.toml").write_text(text, "utf-8", newline="")
    games = ks.simulate("draw1", ["tidy.toml", "other/tidy.toml"], 50, out=None, progress=False)
    assert games.height == 50


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"play": "turn_card"}, "Did you mean 'turns_card'"),
        ({"play": "rank = 3"}, "Write '=='"),
        ({"play": "rank > 2.5"}, "whole number"),
        ({"play": "turns_card to_column"}, "Join its parts"),
        ({"play": "(turns_card"}, "close every bracket"),
        ({"play": "turns_card # not really"}, "'#' cannot be used"),
        ({"play": "__import__('os').mkdir('ran')"}, "Unknown word"),
        ({"play": "rank(safe)"}, "cannot be read"),
        ({"play": "()"}, "cannot be read"),
        ({"play": "(safe or is_red) + 1"}, "where a number should"),
        ({"play": "(" * 190 + "safe" + ")" * 189}, "cannot be read"),
        ({"play": "safe or " * 100}, "longer than 400"),
        ({"avoid": "to_foundation and (rank == queen or king)"}, "as in `rank == king`"),
        ({"avoid": "face_down == 1 or 2"}, "as in `face_down == 2`"),
        ({"play": "not 3"}, "asks nothing"),
        ({"play": "-" * 390 + "rank"}, "nested more than 40 deep"),
        ({"play": "not " * 95 + "safe"}, "nested more than 40 deep"),
        ({"play": "rank * * 2 > 3"}, "cannot be read"),
        ({"play": "rank ** 2 > 3"}, "cannot be read"),
        ({"play": True}, "in quotes"),
        ({"plays": "safe"}, "Did you mean 'play'"),
        ({"play": "safe", "avoid": "safe"}, "either `play` or `avoid`"),
        ({"avoid": "safe", "most": "rank"}, "only a `play` rule"),
        ({"play": "safe", "most": "face_dwn"}, "Did you mean 'face_down'"),
    ],
)
def test_a_bad_rule_gets_its_number_and_the_cause(rule, words):
    with pytest.raises(ks.InputError, match="rule 2: ") as refusal:
        wins([{"play": "turns_card"}, rule])
    assert words in str(refusal.value)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ("tidy.toml:reech=3", "Did you mean 'reach'"),
        ("tidy.toml:reach=5..1", "range of `reach` is empty"),
        ("tidy.toml:reach=1..500", "Narrow them to 100"),
        ("tidy.toml:reach=x", "whole number"),
        ("tidy.toml:base=clasic", "Did you mean 'classic'"),
    ],
)
def test_a_bad_parameter_is_refused(cli, policy, words):
    ending = cli("simulate --policy", policy)
    assert (ending.code, words in ending.err) == (2, True)


@pytest.mark.usefixtures("svg_only")
def test_a_range_makes_players_and_a_line(cli):
    pairs = cli("compare --rules draw1 --policy tidy.toml:reach=1..3 --deals 500 --json").rows
    assert [(pair["a"], pair["b"]) for pair in pairs][::2] == [
        ("tidy:reach=1", "tidy:reach=2"),
        ("tidy:reach=2", "tidy:reach=3"),
    ]
    line = ks.tables("klondike-results/comparison")["parameters"]
    assert line["reach"].to_list() == [1, 2, 3]
    assert line["win_rate"][1] == wins("tidy.toml", 500).count(52) / 500
    assert "Klondike games won, by reach" in Path(
        "klondike-results/comparison/parameter_range-reach.svg"
    ).read_text("utf-8")
    assert cli(pairs[0]["replay"].removeprefix("klondike-stats")).code == 0


def test_functions_take_parameters(cli):
    source = "def play(view, moves, limit=0):\n"
    source += "    return moves[0] if view.moves_made < limit else None\n"
    Path("mine.py").write_text(source)
    rows = cli("replay --json --rules draw1 --policy mine.py:play:limit=40").rows
    assert 0 < rows[0]["moves"] <= 40
    assert "Did you mean 'limit'" in cli("simulate --policy mine.py:play:limt=3").err
    exec(source, space := {})
    games = ks.simulate(
        "draw1", ks.with_parameters(space["play"], limit=range(0, 41, 40)), 1, jobs=1
    )
    assert games.select("policy", "moves").rows() == [
        ("play:limit=0", 0),
        ("play:limit=40", rows[0]["moves"]),
    ]


def test_each_rule_is_counted_and_shown_in_a_replay(cli):
    Path("tidy.toml").write_text(TIDY + '[[rule]]\nplay = "turns_card and is_red"\n')
    ending = cli("simulate --rules draw1 --policy tidy.toml --deals 40 --json")
    games = cli("replay --rules draw1 --policy tidy.toml --deals 40 --json").rows
    first, second, third = (rule["decided"] for rule in ending.rows[0]["rule_use"])
    assert first == sum(game["made_by"].count(1) for game in games) > 0
    assert (second > 0, third) == (True, 0)
    assert (
        "Rule 3 of tidy (play turns_card and is_red) never decided a move in 40 deals" in ending.err
    )
    assert "(rule 1: play turns_card, most face_down)" in cli("replay --policy tidy.toml").out
    assert "Moves decided" in cli("simulate --policy tidy.toml --deals 40").out


@pytest.mark.parametrize(
    "circle",
    ["to_column or to_foundation", "is_draw or is_recycle", "is_take_back or safe", "true"],
)
@pytest.mark.parametrize("base", ["", "base = 'classic'"])
def test_a_list_cannot_go_round_in_circles(cli, circle, base):
    Path("circle.toml").write_text(f'{base}\n[[rule]]\nplay = "{circle}"')
    ending = cli("simulate --policy circle.toml --deals 500 --json")
    assert (ending.rows[0]["capped"], ending.err) == (0, "")


def test_a_list_is_never_taken_for_its_base():
    Path("classic.toml").write_text(TIDY)
    assert ks.replay("draw3", "classic.toml")["policy"][0] == "custom classic"


def test_the_manual_lists_the_facts(cli):
    table = "".join(
        f"| `{row['fact']}` | {row['meaning']} |\n" for row in cli("policies --facts --json").rows
    )
    assert table in (ROOT / "docs/own-policies.md").read_text("utf-8")


def test_tuning_a_list_mends_its_order_its_parameter_and_a_harmful_rule(cli):
    rules = [
        "from_waste and rank > 8",
        "to_foundation and rank <= reach",
        "turns_card",
        "from_waste and to_column",
    ]
    text = "parameters = { reach = 9 }\n[[rule]]\navoid = 'from_waste and rank == 7'\n"
    Path("poor.toml").write_text(text + "".join(f"[[rule]]\nplay = '{rule}'\n" for rule in rules))
    for jobs in (1, 2):
        ending = cli(
            f"tune --rules draw1 --goal dollars --policy poor.toml --deals 3000 --jobs {jobs}",
            f"--out={jobs}.toml",
        )
    assert "--policy 2.toml --policy poor.toml" in ending.out
    tuned = Path("1.toml").read_text("utf-8")
    assert tuned == Path("2.toml").read_text("utf-8")
    assert all(f"# {change}" in tuned for change in ("Set reach", "Dropped: avoid", "Moved"))
    assert sum(wins("1.toml", 1000)) > 1.2 * sum(wins("poor.toml", 1000))
    assert "Seed 0 is kept" in cli("tune --policy poor.toml --seed 0").err


@pytest.mark.parametrize("name", ["classic", "expert", "cheatsheet", "tidy.toml"])
@pytest.mark.slow
def test_a_function_that_only_asks_plays_as_the_bot(name):
    for rules in ("draw3", "vegas3"):
        asked = ks.replay(rules, lambda view, moves: view.ask(name, moves), 10)
        assert asked["line"].equals(ks.replay(rules, name, 10)["line"])


@pytest.mark.slow
def test_a_bot_that_is_asked_keeps_to_the_moves_offered():
    def no_red_up(view, moves, name):
        allowed = [move for move in moves if not (move.to_foundation and move.card.is_red)]
        move = view.ask(name, allowed)
        assert move is None or move in allowed
        return move

    classic, expert = (
        ks.replay("draw3", partial(no_red_up, name=name), 10) for name in ("classic", "expert")
    )
    listed = {"base": "classic", "rule": [{"avoid": "to_foundation and is_red"}]}
    assert classic["line"].equals(ks.replay("draw3", listed, 10)["line"])
    # A list can strike out a whole plan before its draws, which `ask` learns of only at its end.
    assert set(expert["end"]) == {"resigned"}
    assert expert["cards"].sum() > classic["cards"].sum()


def test_a_product_that_could_overflow_is_refused():
    with pytest.raises(ks.InputError, match="Multiply smaller"):
        wins([{"play": "rank * 1000000 * 1000000 * 1000000 > 1"}])


def test_tuning_drops_a_lists_only_rule_and_gives_the_figures(cli):
    Path("hasty.toml").write_text(
        "base = 'classic'\n[[rule]]\nplay = 'is_recycle and idle_passes < 1'"
    )
    said = cli("tune --policy hasty.toml --deals 20000").out
    assert "rule" not in tomllib.loads(Path("tuned.toml").read_text("utf-8"))
    figures = re.search(r"In wins: ([\d.]+)%.* before and ([\d.]+)%.* 20,000 fresh deals", said)
    assert float(figures[2]) > float(figures[1]) + 1


def test_looking_ahead_shows_no_hidden_card():
    position = ks.Position.start("draw3", 7)
    assert position.view.after("draw").waste_top is None
    assert position.reshuffled(1).view.after("draw") == position.view.after("draw")
    with pytest.raises(ks.InputError, match="face-up card is unknown"):
        position.view.after("draw").ask("expert")
