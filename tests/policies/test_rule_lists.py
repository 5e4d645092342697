"""Rule lists play as they read."""

import tomllib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import klondike_stats as ks
from experiments.examples.classic_by_hand import play as classic_by_hand
from klondike_stats.compiled.declare import entry_point
from klondike_stats.engine.loop import CAP
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.builtin import BUILT_INS
from klondike_stats.policies.lists.facts import FACTS, READERS
from klondike_stats.policies.lists.kinds import kind_of
from klondike_stats.policies.lists.overlay import read_fact
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.helpers import ROOT, WITH_HOUSE_RULES, affordable, quick, referee_games, whole_games
from tests.policies.list_reference import as_function, facts, lines
from tests.policies.test_fairness import peeks

SHOWN = [name for name in FACTS if name != "moves_since_gain"]
QUICK = [name for name in SHOWN if not name.startswith("stock_plays")]  # for the reference
TIPS = sorted((ROOT / "experiments/tips").glob("*.toml"))
SHEETS = sorted(ROOT.glob("klondike_stats/**/sheets/*.toml"))
TIDY = [
    {"avoid": "empties_column and not king_waiting"},
    {"avoid": "to_foundation and rank > lowest_foundation + 3"},
    {"avoid": "from_waste and to_column and rank == 5"},
    {"play": "turns_card and under_rank > 9", "most": "face_down"},
]
BASES = [pytest.param(name, marks=[pytest.mark.slow] * (name != "classic")) for name in BUILT_INS]


@entry_point
def read_all(state, move, values):
    for number in range(len(values)):
        values[number] = read_fact(number, state, move)
    return kind_of(state, move)


@pytest.mark.parametrize(
    "rules", [pytest.param("draw1", marks=pytest.mark.slow), "draw3 --sight top", "vegas3"]
)
def test_every_fact_is_what_the_view_shows(rules):
    seen, values = {name: set() for name in SHOWN}, np.zeros(len(READERS), np.int64)
    for deal, line in enumerate(lines(rules, "cheatsheet", 8)):
        position, idle = ks.Position.start(rules, deal, seed=3), 0
        for played in line:
            for move in position.moves:
                kind = read_all(position.state(), move.code, values)
                ours = {name: bool(each.kinds & kind) for name, each in FACTS.items()}
                for name, value in zip(READERS, values.tolist(), strict=True):
                    assert FACTS[name].is_read_for(kind) or ours[name] == value
                    ours[name] = value
                del ours["moves_since_gain"]  # which no view shows
                assert ours == facts(position.view, move, idle, slow=True)
                for name, value in ours.items():
                    seen[name].add(value)
            was_idle = played == "recycle" and not position.view.moved_this_pass
            position, idle = position.after(played), 0 if ":" in played else idle + was_idle
    constant = {name for name, each in seen.items() if len(each) == 1}
    assert constant <= {"is_joker", "draw_count", "passes_left", "idle_passes", "stuck"}


@pytest.mark.parametrize("rules", ["draw1", "draw3", "vegas3", "vegas1", "draw3 --runs whole"])
def test_classic_can_be_written_as_a_list(rules):
    assert lines(rules, ROOT / "experiments/examples/classic_as_list.toml", 300) == lines(
        rules, "classic", 300
    )


atoms = st.builds(
    "{} {} {} + {}".format,
    st.sampled_from(QUICK),
    st.sampled_from(["<", "<=", ">", ">=", "==", "!="]),
    st.sampled_from([*QUICK, "0", "- rank", "2 * (rank - 1) % 3", "face_down * (spaces - rank)"]),
    st.integers(0, 3),
) | st.sampled_from(QUICK)
conditions = st.recursive(
    atoms,
    lambda part: st.builds(
        "({} {} {})".format, part, st.sampled_from(["and", "or", "and not"]), part
    ),
    max_leaves=3,
)
PROGRESS = "(turns_card or from_waste or to_foundation)"
rules_of_a_list = st.builds(
    lambda text: {"avoid": f"cards_moved and {text}"}, conditions
) | st.builds(
    lambda text, order, key: {"play": f"{PROGRESS} and {text}", order: key},
    conditions,
    st.sampled_from(["most", "least"]),
    st.sampled_from(QUICK) | st.just(["turns_card", "rank - face_down"]),
)


@pytest.mark.parametrize("when", ["recycles == 0", "stock_size > 12", "spaces == 0"])
def test_a_rule_that_draws_hides_no_rule_below_it(when):
    rules = [{"play": f"is_draw and {when}"}, {"play": PROGRESS}]
    assert lines("draw3", rules, 3) == lines("draw3", as_function(rules), 3)


@pytest.mark.parametrize("label", ["draw3", "draw1"])
@pytest.mark.parametrize(
    "rule",
    [
        "is_take_back and frees_waste",
        "splits_run and frees_waste",
        "empties_column and not to_space and king_waiting",
        "empties_column and not to_space and not queen_waiting",
        "to_foundation and waste_size == 7",
    ],
)
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_a_run_of_draws_stops_at_a_card_that_changes_a_verdict(rule, label):
    rules = [{"play": "turns_card or from_waste and to_column"}, {"play": rule}]
    assert lines(label, rules, 4) == lines(label, as_function(rules), 4)


@settings(max_examples=40)
@given(st.lists(rules_of_a_list, min_size=1, max_size=4), st.sampled_from(["draw3", "vegas3"]))
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
def test_any_list_plays_as_the_reference_does(rules, label):
    rules = [*rules, {"play": PROGRESS}]
    assert lines(label, rules, 2) == lines(label, as_function(rules), 2)


@pytest.mark.parametrize("label", ["draw1", "draw3", "vegas3", "vegas1"])
def test_no_cheat_sheet_goes_round_in_circles(label):
    assert "cap" not in ks.simulate(label, "cheatsheet", 20_000, seed=1, out=None)["end"].to_list()


@pytest.mark.parametrize("path", SHEETS, ids=lambda path: path.stem)
def test_a_cheat_sheet_is_ten_sentences_that_need_no_memory(path):
    rules = tomllib.loads(path.read_text("utf-8"))["rule"]
    label = {"vegas": "vegas3"}.get(path.stem, path.stem)
    assert lines(label, "cheatsheet", 5) == lines(label, as_function(rules), 5)
    assert len(rules) <= 10
    assert all(rule["says"].count(".") == 1 and "under_" not in str(rule) for rule in rules)


@pytest.mark.parametrize(
    "avoid",
    [
        "empties_column and to_column and not king_waiting",
        "from_waste and to_column and target == 3",
        "from_waste and to_foundation and rank > 3 and stock_size > 6",
        "turns_card and face_down < deepest_to_turn",
        "is_recycle and recycles == 2",
    ],
)
@pytest.mark.slow
def test_classic_chooses_among_the_moves_that_are_left(avoid):
    """Without take-backs, since only the built-in gives up one that leads nowhere."""
    rules, label = [{"avoid": avoid}], "draw3 --no-take-backs"
    expected = lines(label, as_function(rules, classic_by_hand), 15)
    assert (
        lines(label, {"base": "classic", "rule": rules}, 15)
        == expected
        != lines(label, "classic", 15)
    )


@pytest.mark.parametrize("name", BASES)
def test_no_base_plays_a_move_that_is_struck_out(name):
    policy, struck = {"base": quick(name), "rule": TIDY}, " or ".join(r["avoid"] for r in TIDY[:3])
    for label in ("draw3", "vegas3"):
        for deal, line in enumerate(lines(label, policy, 6)):
            position = ks.Position.start(label, deal, seed=3)
            for move in line:
                if position.finishes_itself:
                    break
                move = position.moves[position.moves.index(move)]
                assert not eval(struck, facts(position.view, move, 0))
                position = position.after(move)


@pytest.mark.parametrize("name", BASES)
def test_a_list_that_never_applies_changes_nothing(name):
    idle = {"base": quick(name), "rule": [{"avoid": "rank > 20"}, {"play": "face_down > 20"}]}
    for label in ("draw3", "vegas1", "jokers"):
        assert lines(label, idle, 6) == lines(label, quick(name), 6)


@pytest.mark.slow
def test_search_keeps_to_a_list_in_its_roll_outs():
    """The rule cannot apply in the first ten moves, so only roll-outs can change those."""
    late = {"base": "search:budget=64", "rule": [{"avoid": "to_foundation and all_face_down < 10"}]}
    listed, plain = (lines("draw3", policy, 20) for policy in (late, late["base"]))
    assert [line[:10] for line in listed] != [line[:10] for line in plain]


@pytest.mark.parametrize("name", BASES)
def test_lists_on_every_base_keep_the_contract(name):
    policy = resolve_policy({"base": quick(name), "rule": TIDY})
    for label in ["draw1", "draw3", "vegas3", *WITH_HOUSE_RULES]:
        referee_games(label, policy, affordable(name, label, 10))
        rules = ks.Rules.parse(label)
        deals = shuffled(rules, 4, 0, affordable(name, label, 10 if name == "search" else 200))
        together = policy.play(rules, deals, 0, 0).outcomes
        assert not (together["end"] == CAP).any(), label
        assert together[-1] == policy.play(rules, deals[-1:], len(deals) - 1, 0).outcomes[0]


@pytest.mark.parametrize("name", BASES)
def test_lists_do_not_peek(name):
    rules = ks.Rules(sight="top")
    policy = resolve_policy({"base": quick(name), "rule": [{"play": "under_plays"}, *TIDY]})
    assert not peeks(
        lambda deal: next(whole_games(rules, policy, deal.codes()[None]))[2],
        rules,
        shuffled(rules, 2, 0, 5),
    )


@pytest.mark.parametrize("path", TIPS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_each_tip_decides_moves_and_never_circles(path):
    for base in ("classic", "expert"):
        for label in ("draw1", "draw3", "vegas3"):
            rules, policy = ks.Rules(label), resolve_policy(f"{path}:base={base}")
            games = policy.play(rules, shuffled(rules, 1, 0, 500), 0, 0)
            assert not (games.outcomes["end"] == CAP).any()
            assert games.notes.decided.any()


@pytest.mark.parametrize(
    "key",
    [
        "rank % 3",
        "-(rank * face_down) % (1 + spaces) - 3 * (target_height % 4) * cards_moved",
        ["rank % 2", "1000 * rank * source", "target"],
    ],
)
def test_products_and_remainders_rank_as_in_python(key):
    rules = [{"play": PROGRESS, "most": key}]
    assert lines("draw1", rules, 4) == lines("draw1", as_function(rules), 4)


def test_a_remainder_of_nothing_is_zero():
    rules = [{"play": f"{PROGRESS} and rank % (spaces - spaces) == 0"}]
    assert lines("draw1", rules, 4) == lines("draw1", [{"play": PROGRESS}], 4)


def test_a_move_that_is_held_back_gets_its_chance():
    """The base would resign after the idle pass for which the list waits."""
    hold = {"avoid": "from_waste and to_column and not (frees_run or under_plays or idle_passes)"}
    look_again = {"play": "is_recycle and stuck and idle_passes == 1"}
    players = [{"base": "classic", "rule": rules} for rules in ([hold], [hold, look_again])]
    alone, told = ks.summarize(ks.simulate("draw3", players, 20_000, out=None))["win_rate"]
    assert alone > told - 0.003 > 0.14


def test_in_is_any_of_its_values():
    short, long = ("rank not in (5, queen)", "rank != 5 and rank != 12")
    played = [
        lines(
            "draw3", {"base": "classic", "rule": [{"avoid": f"to_foundation and not ({each})"}]}, 50
        )
        for each in (short, long, "true")
    ]
    assert played[0] == played[1] != played[2]


def test_the_manuals_way_to_say_unless_stuck_gives_no_game_up_early():
    page = (ROOT / "docs/own-policies.md").read_text("utf-8")
    unless = page.partition("+ reach and ")[2].partition('"')[0]
    player = {"base": "classic", "rule": [{"avoid": f"(from_waste or to_foundation) and {unless}"}]}
    for deal, line in enumerate(lines("draw3", player, 30)):
        position = ks.Position.start("draw3", deal, seed=3, line=line)
        recycles = position.view.recycles
        for _ in range(20):
            aces = [move for move in position.moves if move.to_foundation and move.card.rank == 1]
            turns = [move for move in position.moves if not move.card]
            assert not aces or (turns and position.view.recycles == recycles)
            position = position.after(turns[0]) if turns else position
