"""Moments, against the games' own lines and against shorter games."""

import random
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.lists.facts import POSITION_FACTS, READERS
from klondike_stats.policies.lists.reading import fact_of_move
from klondike_stats.runs.plan import RECENT_GAMES
from tests.helpers import snapshot, whole_games
from tests.reports.reading import texts_of

SECOND_PASS = "recycles == 1"
FIRST_MOVE = (
    "def play(view, moves):\n    return view.rng.choice(moves) if view.moves_made < 60 else None\n"
)
TIDY = 'base = "classic"\n[[rule]]\navoid = "to_foundation and rank in (5, 6)"'


def seen_in(view):
    return {
        "cards_turned": view.rules.columns * (view.rules.columns - 1) // 2
        - sum(column.face_down for column in view.columns),
        "spaces": sum(column.is_empty for column in view.columns),
        "cards_home": view.cards_home,
        "recycles": view.recycles,
        "moves_made": view.moves_made,
    }


def by_hand(label, policy, count, when):
    """Step through each first attempt, with its idle moves."""
    rules = ks.Rules.parse(label, retries=0)
    for deal, _, line in whole_games(rules, policy, shuffled(rules, 0, 0, count)):
        position = ks.Position.start(rules, deal)
        for move in line:
            if eval(when, seen_in(position.view)):
                break
            position = position.after(move)
        facts = seen_in(position.view)
        reached = eval(when, dict(facts))
        yield (reached, *(facts[name] if reached else None for name in ("cards_turned", "spaces")))


@pytest.mark.parametrize(
    ("rules", "policy", "when"),
    [
        ("draw3", "classic", SECOND_PASS),
        ("draw3", "classic", "moves_made == 0"),
        ("draw1 --spaces any", "classic", "cards_home == 52"),
        ("vegas3 --retries 3", "classic:slips=0.2", "recycles == 2 or spaces > 1"),
        ("double --move-cap 70", "classic", "cards_turned in (9, 12)"),
        ("jokers --retries 2", "mine.py:play", "moves_made > 10 and recycles > 0"),
        ("draw3", "tidy.toml", "recycles == 3"),
        pytest.param("draw3", "expert", "cards_turned == 15", marks=pytest.mark.slow),
    ],
)
def test_a_moment_is_the_first_position_that_meets_it(rules, policy, when):
    Path("mine.py").write_text(FIRST_MOVE)
    Path("tidy.toml").write_text(TIDY)
    options = {"when": when, "by": ["cards_turned", "spaces"], "chunk_size": 7, "jobs": 1}
    games = ks.simulate(rules, policy, 40, **options)
    expected = [*by_hand(rules, policy, 40, when)]
    assert games.select("reached", "cards_turned", "spaces").rows() == expected
    assert any(reached for reached, *_ in expected)
    plain = ks.load().collect()
    assert games.select(plain.columns).equals(plain)
    RECENT_GAMES.clear()  # as in another process
    some = ks.with_facts(plain.reverse()[::3].lazy(), "cards_turned", "spaces", when=when, jobs=1)
    assert some.select("reached", "cards_turned", "spaces").collect().rows() == expected[::-3]


def test_a_positions_facts_are_those_that_ignore_the_move():
    varying = set()
    for deal, line in enumerate(ks.replay("draw1", "classic", 12)["line"]):
        position = ks.Position.start("draw1", deal)
        for played in line:
            for name in READERS.keys() - varying:
                values = {fact_of_move(name, position.state(), m.code) for m in position.moves}
                varying |= {name} if len(values) > 1 else set()
            position = position.after(played)
    assert READERS.keys() - varying - {"is_joker"} == {*POSITION_FACTS}


def test_the_first_pass_is_the_game_of_one_pass_and_foretells_the_result():
    games = ks.simulate(deals=300_000, when=SECOND_PASS, by="cards_turned")
    short = ks.simulate("draw3 --passes 1", deals=300_000).filter(games["reached"])
    assert (21 - short["face_down"]).to_list() == games["cards_turned"].drop_nulls().to_list()
    table = ks.simulate(deals=300_000, when=SECOND_PASS, by="cards_turned", summary=True)
    rates = dict(table.select("cards_turned", "win_rate").rows())
    assert [rates[0], rates[5], rates[17]] == pytest.approx([0.055, 0.13, 0.5], abs=0.015)
    assert (table["deals"].sum(), table["reached"].to_list()) == (300_000, [True] * 22 + [False])
    assert table["wins"].to_list() == ks.summarize(games, by="cards_turned")["wins"].to_list()


def test_nothing_new_is_stored(cli):
    cli("simulate --deals 500")
    before = snapshot("klondike-results/games")
    assert len(cli("simulate --deals 500 --when 'recycles == 2' --json").rows) == 2
    assert snapshot("klondike-results/games") == before


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("cards_home > 2", (pl.col("cards_home") > 2).fill_null(True)),
        ("reached and cards_home > 2", pl.col("cards_home") > 2),
        (
            "aces_up and not cards_home",
            (pl.col("aces_up") > 0) & (pl.col("cards_home").fill_null(0) == 0),
        ),
        ("not reached", ~pl.col("reached")),
    ],
)
def test_a_condition_keeps_the_games_that_ended_sooner_unless_it_rules_them_out(where, kept):
    when = "recycles == 2"
    games = ks.with_facts(ks.simulate(deals=500), "aces_up", "cards_home", when=when)
    found = ks.simulate(deals=500, when=when, where=where)
    assert found["deal"].to_list() == games.filter(kept)["deal"].to_list() != []


def test_a_moment_goes_with_the_solver():
    options = {"deals": 60, "summary": True, "budget": 20_000}
    whole = ks.simulate(winnable_only=True, **options)
    parts = ks.simulate(where="winnable and cards_home >= 0", when="recycles == 3", **options)
    assert parts.height == 2
    assert [parts[name].sum() for name in ("deals", "undecided")] == [
        whole["deals"][0],
        whole["undecided"][0],
    ]


def test_a_function_is_followed_only_if_it_repeats_its_games():
    def steady(view, moves):
        return view.rng.choice(moves) if view.moves_made < 30 else None

    def fickle(view, moves, chance=random.Random(0)):  # noqa: B008
        return chance.choice(moves) if view.moves_made < 30 else None

    games = ks.simulate(policy=steady, deals=9, jobs=1, out=None)
    found = ks.with_facts(games, "moves_made", when="moves_made > 3", jobs=1, out=None)
    assert set(found["moves_made"]) == {4}
    with pytest.raises(ks.InputError, match="does not repeat its game of deal"):
        ks.simulate(policy=fickle, deals=9, when="stuck", jobs=1)
    RECENT_GAMES.clear()
    with pytest.raises(ks.InputError, match="resume=True"):
        ks.with_facts(games, when="stuck", out=None)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("simulate --by cards_turned", "Pick the moment"),
        ("compare --rules draw1,draw3 --where 'spaces > 0'", "Pick the moment"),
        ("simulate --when turns_card", "facts of a position"),
        ("simulate --when 'aces_up == 0'", "facts of a position"),
        ("simulate --when stuck --by recycles", "cannot group"),
        ("simulate --when stuck --by spaces --spaces king,any", "both a rule and a fact"),
        ("simulate --when stuck --precision 1%", "Give --deals"),
    ],
)
def test_what_cannot_be_asked_is_refused_before_any_play(cli, command, words):
    ending = cli(command)
    assert (ending.code, words in ending.err, Path("klondike-results").exists()) == (2, True, False)


def test_the_fact_spaces_is_not_worded_as_the_rule(cli):
    said = cli(
        "simulate --spaces any --deals 999 --when 'recycles == 2' --by spaces --picture a.svg"
    ).out
    assert ("draw3 --spaces any:" in said, "Empty columns" in said) == (True, True)
    words = Path("a.txt").read_text("utf-8")
    assert ("by empty columns" in words, "any card in a space" in words) == (True, True)
    assert "ended sooner are not shown" in words


def test_a_chart_shows_no_game_that_may_not_meet_its_condition(cli):
    cli("simulate --deals 999 --when 'recycles == 2' --where 'cards_home > 5' --picture a.svg")
    assert len(Path("a.csv").read_text("utf-8").splitlines()) == 2
    assert "ended sooner are not shown" in Path("a.txt").read_text("utf-8")


STUDY = """sections = ["questions"]
[[question]]
rules = "draw3"
policies = "classic"
when = "recycles == 1"
by = "cards_turned"
mark = "lines"
chart_title = "From {cards_turned=0} to {cards_turned=12}"
holds = "{cards_turned=12} > {cards_turned=0}"
"""


@pytest.mark.usefixtures("svg_only")
def test_a_study_asks_about_a_moment():
    Path("first.toml").write_text(STUDY)
    tables = ks.tables(ks.study("first.toml", 20_000).parent)
    rates = dict(tables["question-1"].select("cards_turned", "win_rate").rows())
    figure = tables.chart("question-1")
    assert f" to {rates[12]:.0%}" in texts_of(figure)[0]
    assert figure.axes[0].lines[0].get_ydata().tolist() == [rates[n] for n in range(22)]


@pytest.mark.usefixtures("svg_only")
def test_a_moment_that_never_comes_has_a_table_and_no_chart():
    Path("never.toml").write_text(STUDY.replace("recycles == 1", "recycles == 900"))
    with pytest.warns(ks.KlondikeWarning, match="a figure that it quotes is missing"):
        folder = ks.study("never.toml", 20).parent
    assert ks.tables(folder)["question-1"].select("reached", "deals").rows() == [(False, 20)]
    assert not [*folder.glob("*.svg")]


@pytest.mark.parametrize(
    "keys",
    [
        'when = "stuck"\nceiling = true',
        'when = "stuck"\ntable = "cards"',
        'by = "aces_up"\ntable = "cards"',
    ],
)
def test_a_question_is_refused_if_its_rows_would_be_of_all_deals(keys):
    Path("bad.toml").write_text(f'[[question]]\nrules = "vegas3"\npolicies = "classic"\n{keys}')
    with pytest.raises(ks.InputError, match="another question"):
        ks.study("bad.toml", 5)
