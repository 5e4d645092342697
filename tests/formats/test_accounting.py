"""A reader understands a line, knows it to be harmless, or refuses. It never gives another game."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.formats.game_log import read_log
from tests.helpers import DATA

pytestmark = pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")

MINE = """# mine.txt
Foundations: AH
Waste: 2 9c
1: -
2: 1 10d 9s
3: 2 Kh
4: 3 4s
5: 4 Qc
6: 5 7d
7: 6 2h
"""
STATED = "Rules: vegas3\nRecycles: 1\nStock: 20\n" + MINE
SAVED = DATA / "outside/saved-game.kpat"
LOGS = [
    "Date,Draw,Result\n3.1.2026,3,lost\n3.1.2026,1,won\n4.1.2026,3,won\n5.1.2026,1,lost\n",
    "Month,Played,Won\nJan,10,2\nFeb,10,3\nTotal,20,5\n",
    "Result,Games\nwon,22\nlost,132\n",
    "Date;Win;Loss\nMon;1;4\nTue;0;3\n",
    "Results\nlost\nlost\nwon\n",
    "Game,Mode,Status\nKlondike,Vegas,Won\nSpider,,Won\nKlondike,Standard,Lost\n",
    "Game,Played,Won,Lost\nFreeCell,9,4,5\nKlondike,8,5,3\nKlondike (Draw 3),7,2,5\n",
]


def with_marks(mark, gap):
    """`MINE` with the face-down cards of its columns written out."""
    return re.sub(r"(?m)^(\d: )(\d)", lambda m: m[1] + gap.join([mark] * int(m[2])), MINE)


POSITIONS = [MINE, STATED, "Draw: 1\n" + MINE, with_marks("??", " "), with_marks("#", "")]


def position(text):
    return ks.Position.parse(text)


def log(text):
    Path("log.csv").write_text(text, encoding="utf-8")
    return {way.rules: record[:2] for way, record in read_log("log.csv", "draw3").items()}


def assert_same_or_refused(read, good, garbled):
    right = read(good)
    try:
        found = read(garbled)
    except ks.InputError:
        found = right
    assert found == right, garbled


@st.composite
def with_a_typo(draw, samples, pattern):
    """A sample, and the same with a slip of the fingers in one match of the pattern."""
    text = draw(st.sampled_from(samples))
    start, end = draw(st.sampled_from([each.span() for each in re.finditer(pattern, text)]))
    word, letter = text[start:end], draw(st.sampled_from("aeinsxzї_-. "))
    at = draw(st.integers(0, len(word) - 1))
    slips = [
        word[:at] + word[at + 1 :],
        word[:at] + letter + word[at + 1 :],
        word[:at] + letter + word[at:],
        word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
        word[: at + 1],
        word.swapcase(),
        f"{word} {letter}",
    ]
    return text, text[:start] + draw(st.sampled_from(slips)) + text[end:]


@settings(max_examples=600)
@given(with_a_typo(POSITIONS, r"(?m)^\w+:"))
def test_a_garbled_label_never_gives_another_position(texts):
    assert_same_or_refused(position, *texts)


@settings(max_examples=300)
@given(
    st.sampled_from(["?", "??", "#", "##", "XX", "*"]),
    st.sampled_from(["?", "??", "#", "##", "x", "XX", "*", "-", "--", ".", "_", "[]", "()", "▒"]),
    st.integers(0, 20),
)
def test_a_garbled_mark_never_gives_another_position(mark, other, place):
    text = with_marks("@", " ")
    at = [each.start() for each in re.finditer("@", text)][place]
    assert_same_or_refused(position, MINE, (text[:at] + other + text[at + 1 :]).replace("@", mark))


@given(st.sampled_from(POSITIONS), st.integers(1, 7), st.booleans())
def test_a_dropped_column_never_gives_another_position(text, number, labelled):
    rest = re.sub(rf"(?m)^{number}: .*\n", "", text)
    assert_same_or_refused(position, text, rest if labelled else re.sub(r"(?m)^\d: ", "", rest))


@settings(max_examples=1000)
@given(with_a_typo(LOGS, r"[^\W\d]{3,}"))
@pytest.mark.slow
def test_a_garbled_heading_or_word_never_gives_other_counts(texts):
    assert_same_or_refused(log, *texts)


@pytest.mark.parametrize(
    "text",
    [
        *(with_marks(mark, " ") for mark in ("#", "##", "?", "??", "XX", "x", "*")),
        *(with_marks(mark, "") for mark in "#?"),
        MINE.replace("3: 2", "3: # #"),
        MINE.replace("4: 3", "4: ???"),
        MINE.replace("Waste:", "Waste pile:"),
        MINE.replace("Waste:", "Waste"),
        MINE.replace("3: 2", "3 2"),
        MINE.replace("# mine.txt", "My game of 3 January"),
    ],
)
def test_usual_spellings_are_the_same_position(text):
    assert position(text) == position(MINE)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("3: 2", "3: - -", "line 6: column 3 has '-'"),
        ("3: 2", "3: ##", "line 6: ## may be one card or two"),
        ("3: 2", "###", "line 6: .*names no pile"),
        ("3: 2 Kh", "", "no column 3"),
        ("Foundations: AH", "Hearts: A", "line 2: .*not understood"),
        ("Waste: 2 9c", "Discard: nine of clubs", "line 3: .*not understood"),
        ("# mine.txt", "Stock: 19", "have no place"),
        ("# mine.txt", "Time: 3:20 Score: 125", "seems to give the score"),
        ("# mine.txt", "Your points: 125", "seems to give the score"),
        ("# mine.txt", "Score: lots", "line 1: score"),
        ("Waste: 2 9c", "Waste: 9c\nStock: ?", "line 4: .*how many cards the stock has"),
        ("Waste: 2 9c", "Waste: 9c\nStock: ???", "line 4: .*how many cards the stock has"),
        ("# mine.txt", "Score: about 300", "score cannot be 'about 300'"),
        ("# mine.txt", "Score: 1,25", "score cannot be"),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(old, new, words):
    with pytest.raises(ks.InputError, match=words):
        position(MINE.replace(old, new))


@pytest.mark.parametrize(
    ("line", "rules", "recycles"),
    [("Draw: 1", "draw1", 0), ("Rules: vegas3", "vegas3", 0), ("Recycle: 2", "draw3", 2)],
)
def test_a_first_line_counts(line, rules, recycles):
    found = position(MINE.replace("# mine.txt", line))
    assert (found.rules.label, found.view.recycles) == (rules, recycles)


@pytest.mark.parametrize(
    ("line", "score"),
    [("Score: 1,250", 1250), ("Score 1 250", 1250), ("score=+35", 35), ("Score: −1.020", -1020)],
)
def test_a_score_is_read_as_screens_show_it(line, score):
    assert position(MINE.replace("# mine.txt", line)).view.score == score


def test_python_spells_cards_as_files_do():
    assert (ks.Card("7h"), ks.Card("10S")) == ("7H", "TS")
    start = position(MINE.replace("10d 9s", "10d").replace("Qc", "Jc"))
    assert start.after("10D:2>5", turns_up="7h") == start.after("TD:2>5=7H")


@pytest.mark.parametrize(
    "command",
    [
        *(f"deal --deals 2 --format {name}" for name in ("json", "text", "pysol", "digits")),
        *(f"{name} --json" for name in ("replay", "grade", "solve --budget 10")),
        "export --winnable 1",
        "deal --line draw",
    ],
)
def test_what_we_write_reads_back_under_its_rules(cli, command):
    Path("saved").write_text(cli(command, "--rules", "draw1 --passes 3").out, encoding="utf-8")
    assert {each.rules.label for each in ks.deal(file="saved")} == {"draw1 --passes 3"}
    found = cli("deal --file saved --deal 0 --no-take-backs").rows
    assert [row["rules"] for row in found] == ["draw1 --passes 3 --no-take-backs"]


def test_a_positions_text_keeps_its_score():
    after = position(MINE).after("2H:7>F=5S")
    assert position(str(after)).view.score == after.view.score == 15


def test_a_saved_game_goes_on_from_where_it_stands(cli):
    stands = ks.Position.start(file=SAVED)
    assert stands.rules.label == "draw3 --no-take-backs"
    assert position(cli("deal --line draw --file", SAVED).out) == stands.after("draw")
    (game,) = cli("replay --json --line draw --file", SAVED).rows
    assert game["moves"] == stands.moves_made > 0  # a last draw is not counted


def test_odds_takes_one_of_a_files_deals_and_shows_it(cli):
    Path("deals.txt").write_text(cli("deal --rules draw1 --deals 3").out)
    assert "--deal K" in cli("odds --file deals.txt").err
    said = cli("odds --file deals.txt --deal 2 --reshuffles 5 --solves 0 --policy classic").out
    assert said.startswith(f"Rules: draw1\n{ks.Position.start('draw1', 2).view}\n")


def test_a_line_names_the_cards_that_it_turns_up(cli):
    Path("mine.txt").write_text(MINE)
    (row,) = cli("deal --file mine.txt --line", "KH:3>1=5S draw=7H+2C+KD").rows
    assert (row["tableau"][2], row["waste"][-3:]) == (["??", "5S"], ["7H", "2C", "KD"])
    said = cli("deal --file mine.txt --line draw").err
    assert said.endswith("Write draw=CARD+CARD+CARD.\n")
    assert "cannot turn up '4s'" in cli("deal --file mine.txt --line KH:3>1=4s").err
