"""A person's own log, as spreadsheets save it."""

import re
import shlex
from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.formats.game_log import LOG_WORDS, Way, normalized, read_log
from tests.helpers import DATA, ROOT, json_lines

pytestmark = pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")

PLAINLY = "--retries 0 --any-deal"
QUICKLY = f"record --file log.csv --policy classic --deals 20 --json {PLAINLY}"
DRAW1, DRAW3 = ks.Rules("draw1"), ks.Rules("draw3")
PYSOL_LOG = (DATA / "boards-and-logs/pysol-log.txt").read_text("utf-8")
PYSOL_STATISTICS = (DATA / "boards-and-logs/pysol-stats.txt").read_text("utf-8")


def save(text, encoding="utf-8"):
    Path("log.csv").write_bytes(text.replace(" / ", "\n").encode(encoding))


def read(text, encoding="utf-8", rules="draw3", columns=None):
    save(text, encoding)
    ways = read_log("log.csv", rules, None, columns)
    return {way.rules: record[:2] for way, record in ways.items()}


def labelled(text, **options):
    return {str(each): counts for each, counts in read(text, **options).items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "result\nwin\nloss\nloss\n",
        "W\nL\nl",
        "won\nlost\nlost",
        "no\nyes\nno",
        "0\n1\n0",
        "Won\nyes\nno\nno",
        "L W L",
        "W / L L",
        "Date,Result / Mon,L W / Tue,lost",
        'Date,Result / Mon,"won, lost, lost"',
        "sep=;\r\nDate;RESULT \r\n3.1.2026;Won\r\n;\r\n4 Jan;lost\r\n2026-01-05; LOST\r\n",
        "My games, 2026\n\nDate\tWon?\n1/3/26\tTRUE\n1/3/26\tFALSE\n1/4/26\tFALSE\n\t\n",
        'Notes,Win/Loss\n"close, then\nlucky",W\n,L\n,L\nTotal,1\n',
        "Дата;Результат\n3 січня;перемога\n4 січня;поразка\n5 січня;Поразка\n",
        "day,won\nMon,1.0\nTue,0\nWed,0.0\n",
        "Date,Won / a,won / b,not won / c,lost",
        "draw,result\n3.0,✅\n3.0,❌\n3,❌\n",
        "Week,Played,Won,Lost\n1,2,1,1\n2,1,0,1\n",
        "```csv\n№,Result\n1,won\n2,\uff4cost\n3,lost\n```\n",
        "| Date | Result |\n|---|---|\n| a | won |\n| b | lost |\n| c | lost |",
        ",,\n,Wins,Losses\n,1,2\n",
        "Won,Lost / 1, / -,2",
        "Date,Result / a,won / Date,Result / b,lost / c,lost",
        "Date,Result,Notes / a,1, / b,0,20 min total / c,0,",
        "Notes,Result / all,won / total,lost / sum,lost",
        "No.,Result / # 1,won / # 2,lost / # 3 was on the train / #3,lost",
        "Date,Result / a,виграла / b,quit / c,Defeat",
        "Date,Wins,Games / a,1,2 / b,0,1 / Всього,1,3 / Average,0.5,1.5",
    ],
)
def test_every_spelling_is_one_win_in_three(text, encoding):
    assert read(text, encoding) == {DRAW3: (1, 3)}


def test_rows_may_name_their_rules():
    text = 'Draw,Wins,Games\nDraw 1,5,9\n3,"1,000",2 000\nVegas draw 3,0,4\n1,1,1\n'
    assert read(text) == {DRAW1: (6, 10), DRAW3: (1000, 2000), ks.Rules("vegas3"): (0, 4)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,score\n1,2\n", "needs a column `result`"),
        ("date,result\n1,win\n2,maybe\n", "line 3: 'maybe' is no result"),
        ("date,result\n1,win\n2,\n", "line 3: '' is no result.*result=ticks"),
        ("date,result\n1,no win\n", "'no win' is no result"),
        ("result,outcome\nwin,loss\n", "share a meaning.*add: --column outcome=notes$"),
        ("wins,games\n5,3\n", "do not add up"),
        ("wins,losses,games\n1,1,3\n", "do not add up"),
        ("wins,games\n,3\n", "'' is no number of wins"),
        ("result\n-1\n", "is no result"),
        ("draw,result\n1.5,win\n", "'1.5' does not tell of `rules`"),
        ("date,wins\na,1\nb,0\n", "`wins` with `games`"),
        ("result,mode\nwin,hard\n", "'hard' does not tell"),
        ("result,mode\nwin,not Vegas\n", "'not Vegas' does not tell"),
        ("draw,mode,result\n1,Vegas draw 3,win\n", "goes against another cell"),
        ("result\n", "no games"),
        ("", "no games"),
        ("a,won / b,lost", "line 1: .*under a header"),
        ("a,3,10 / Date,Wins,Games / b,2,9", "line 1: .*under a header"),
        ("Game played,Went / Solitaire,Won / Solitaire,Lost", "Went=notes"),
        ("Date,Result / a,won,nice", '"column 3=notes"'),
        ('Result,Note / won,"close one / lost, / lost,', "an open quote"),
        ("Month,Played,Won / Jan,10,2 / Feb,8,3 / Gesamt,18,5", "sum of others"),
        ("Month,Played,Won / Jan,10,2 / Feb,8,3 / ,18,5", "sum of others"),
        ("Month,Played,Won / Jan,10,2 / Feb,10,3 / Total 2026,20,5", "running totals"),
        ("Month,Played,Won / Jan,9,2 / Feb,9,3 / Q1,18,5 / Apr,3,1", "sum of others"),
        ("Month,Played,Won / Jan,10,2 / Feb,10,3 / Total,25,5", "line 4: this is not the total"),
        ("Month,Played,Won / Jan,10,2 / Feb,12,4 / Average,11,3", "line 4: this is not the total"),
        ("Date,Wins,Games / a,0,3 / b,1,7 / c,1,12", "running totals"),
        ("Date,Won $,Lost $ / a,10,0 / b,0,52", "unknown headings.*Won <U.0024>.*Lost <U.0024>"),
        ("Played,Won / 3,1 / 5,1 / 9,2 / 12,3 / 14,3 / 19,4", "running totals"),
        ("Date,Wins,Games / a,3,10 / b,5,20 / c,9,30", "running totals"),
        ("Date,Wins,Games / c,9,30 / b,5,20 / a,3,10", "running totals"),
        ("Date,Wins,Losses / c,9,21 / b,5,15 / a,3,7", "running totals"),
        ("Draw,Wins,Games / 1,5,9 / 3,1,8 / 1,9,17 / 3,2,12 / 1,11,22", "running totals"),
        ("Date,Total wins,Total games / a,3,10 / b,5,20 / c,9,30", "wins=notes.*games=notes"),
        ("Date,Result,Total / a,won,208 / b,lost,15 / c,lost,40", "Total=notes"),
        ("Games,Result / 1,W / 2,L / 4,W / 5,L", "numbered, not counted"),
        ("Games,Won / 1,1 / 2,0 / 3,1 / 4,0", "1 and 0 may stand for"),
        ("Date,Gave up / a,yes / b,no / c,no", '"Gave up=notes"'),
        ("Gave up / yes / no / no", '"Gave up=notes"'),
        ("Result,Cards at a time / won,1 / lost,3", '"Cards at a time=notes"'),
        ("Result,Score type / won,Vegas", '"Score type=notes"'),
        ("Result,Game / won,1 / lost,3", "'1' does not tell of `game`"),
        ("Game,Result / Canasta,won / Klondike,lost", "line 2: 'Canasta'"),
        ("Player,Result / Ann,won / Bob,lost", "Player=notes"),
        ("Result,Undos,Undo time / won,3,0:30", 'Undos=notes --column "Undo time=notes"'),
        ("Result,Winnable / won,x / lost,", "'x' does not tell of `winnable`"),
        ("Result,Undo / won,3 / lost,0", "'3' does not tell of `undo`"),
        ("Result,Undo,Retries / won,no,3", "goes against another cell"),
        ("Result,Retries / won,3 / lost,", "does not tell of `retries`"),
        ("Result,Deal / won,winnable / lost,random", "Deal=notes"),
        ("Result,Passes / won,unlimited", "Passes=notes"),
        ("Date,Ticks / a,TRUE / b,FALSE", "'FALSE' would count as a tick"),
        ("Date,Ticks / a,x / b,x / c, / Wins,2", "'2' would count as a tick"),
        ("Date,Ticks / a,x / b,-", "'-' would count as a tick"),
        ("Ticks / x /  / x", "`ticks` with dates"),
        ("Result / " + "won," * 201 + "won", "over 200 cells"),
        pytest.param('Result,Notes / won,"' + "x" * 200_000, "cell is too long", id="long"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(ks.InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("text", "place", "right"),
    [
        ("Date,Result,Total / a,won,208 / b,lost,15 / c,lost,40", 0, (1, 3)),
        ("Result,Undos,Player,,Deal / won,3,Ann,x,7 / lost,0,Bob,,8", slice(None), (1, 2)),
        ("Games,Result / 1,W / 2,L / 4,W / 5,L", 0, (2, 4)),
        ("Games,Result / 1,W / 2,L / 4,W / 5,L", 1, (5, 12)),
        ("Date,Wins,Games / a,3,10 / b,5,20 / c,9,30", 0, (17, 60)),
        ("Date,Won / a,✓ / b, / c,x / d,", 0, (2, 4)),
        ("Result,Won $ / won,208 / lost,15", 0, (1, 2)),
        ("Result,Outcome / won,easy / lost,hard", 0, (1, 2)),
        ("Mode,Result / relaxed,won / tired,lost", 0, (1, 2)),
    ],
)
def test_the_flags_that_a_refusal_names_settle_it(cli, text, place, right):
    save(text)
    refusal = cli(f"{QUICKLY} --rules draw3")
    flags = re.findall(r'--column (?:"[^"]+"|\w+=\w+)', refusal.err)[place]
    words = shlex.split(flags if isinstance(flags, str) else " ".join(flags))
    (row,) = cli(f"{QUICKLY} --rules draw3", *words).rows
    assert (refusal.code, row["your_wins"], row["games"]) == (2, *right)


def test_a_column_can_be_given_any_meaning():
    text = "Cards at a time,Score type,It went / 1,Vegas,W L / 3,standard,L"
    columns = {"cards at a time": "rules", "Score type": "scoring", "It went": "result"}
    assert labelled(text, rules=None, columns=columns) == {"vegas1": (1, 2), "draw3": (0, 1)}


def test_rows_that_only_rise_get_a_warning_once_their_columns_are_named():
    text = "Total wins,Total games / 3,10 / 5,20 / 9,30"
    with pytest.warns(ks.KlondikeWarning, match="running totals"):
        read(text, columns={"Total wins": "wins", "Total games": "games"})


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--column Nodes=notes", "Unknown column 'Nodes'"),
        ("--column Notes=nothing", "Unknown meaning 'nothing'"),
        ("--column Notes", "lacks a name"),
        ("--column Notes=notes --column Notes=ticks", "twice"),
    ],
)
def test_a_column_flag_that_fits_nothing_is_refused(cli, flags, words):
    save("Result,Notes / won,x")
    assert words in cli(f"{QUICKLY} --rules draw3 {flags}").err
    assert "--column is for a log" in cli("record 1 2 --column Notes=notes").err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Draw 3, not Vegas / Date,Result / a,won / b,lost", "utf-8"),
        ("Vegas, draw 1 / Date,Result / a,won / b,lost", "utf-8"),
        ("Results, January / Spider / With 3 passes / Date,Result / a,won / b,lost", "utf-8"),
        ("Date,Result / a,won / # some may be double, or draw 3 / b,lost", "utf-8"),
        ("Date,Result,Notes / a,won,Vegas draw 3 / b,lost,Spider", "utf-8"),
        ("Klondike (Draw 3) / Game,Played,Won,Lost / Klondike,2,1,1", "utf-8"),
        ("Вегас, добір 1 / Date,Result / a,won / b,lost", "cp1251"),
    ],
)
def test_prose_never_gives_the_rules(text, encoding):
    for label in ("draw1", "vegas3"):
        assert labelled(text, encoding=encoding, rules=label) == {label: (1, 2)}
    for flags in (None, "--retries 0"):
        with pytest.raises(ks.InputError, match="--rules draw3"):
            read(text, encoding, flags)


def test_a_log_is_placed_as_its_counts_are_and_charted(cli):
    Path("log.csv").write_text("Date,Result\n" + "Mon,win\n" * 22 + "Tue,loss\n" * 132)
    assert "--rules draw3" in cli("record --file log.csv").err
    ending = cli(f"record --file log.csv --rules draw3 --deals 500 --json {PLAINLY}")
    assert ending.rows == cli(f"record 22 154 --deals 500 --json {PLAINLY}").rows
    assert "Warning" not in ending.err
    assert "You: 22 of 154" in Path("klondike-results/record.svg").read_text("utf-8")
    assert cli("record 1 2 --file log.csv").code == cli("record").code == 2


@pytest.mark.parametrize("label", ["Grand Total", "Total:", "All", "Загальний підсумок"])
@pytest.mark.parametrize("more", ["", ",25%"])
def test_a_total_is_not_counted_again(label, more):
    rows = ["Month,Played,Won" + ",Win %" * bool(more), "Jan,10,2", "Feb,10,3", f"{label},20,5"]
    assert read("\n".join([rows[0], *(row + more for row in rows[1:])])) == {DRAW3: (5, 20)}


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Results / lost / lost / won / lost / won / won / lost", {"draw3": (3, 7)}),
        ("lost / lost / won / lost / won / won / lost", {"draw3": (3, 7)}),
        ("Result,Games / won,22 / lost,132 / Total,154", {"draw3": (22, 154)}),
        ("Date,Win,Loss / a,1,4 / b,0,3", {"draw3": (1, 8)}),
        ("Date,Win,Loss / a,1,0 / b,0,1 / c,0,1", {"draw3": (1, 3)}),
        ("Date,Wins,Games / a,1,5 / b,0,3 / c,1,4", {"draw3": (2, 12)}),
        ("Game,Result / KLONDIKE,won / klondike (draw 3),lost", {"draw1": (1, 1), "draw3": (0, 1)}),
        ("Game,Draw,Result / Klondike,3,won / Klondike (Draw 3),3,lost", {"draw3": (1, 2)}),
        ("Played,Wins,Win % / 154,22,14%", {"draw3": (22, 154)}),
        ("Week,Played,Won / 1,5,2 / 2,9,1 / 3,6,3", {"draw3": (6, 20)}),
        ("Draw mode,Result / 1,won / 3,lost", {"draw1": (1, 1), "draw3": (0, 1)}),
        ("Game,Result / Double Klondike,won", {"double": (1, 1)}),
        (
            "Game,Mode,Result / FreeCell,,won / Klondike,Draw 1,lost / Spider,2 suits,won"
            " / Klondike,Draw 3,won",
            {"draw1": (0, 1), "draw3": (1, 1)},
        ),
    ],
)
def test_each_layout_has_its_reading(text, right):
    assert labelled(text) == right


@pytest.mark.parametrize(
    ("stated", "right"),
    [
        ("", "draw1"),
        ("--passes 3", "draw1 --passes 3"),
        ("--no-take-backs", "draw1 --no-take-backs"),
        ("--rules vegas3", "vegas1"),
        ("--rules vegas3 --passes 3", "vegas1 --passes 3"),
        ("--draw 3", "draw3"),
    ],
)
def test_only_what_is_stated_overrides_a_log(cli, stated, right):
    Path("log.csv").write_text("Draw,Result\n1,won\n1,lost\n")
    ending = cli(f"record --file log.csv --policy classic --deals 20 {stated}")
    assert ending.out.startswith(f"In {right} you won 1 of 2 games")
    assert ("other rules" in ending.err) == (not right.startswith("draw1"))


@pytest.mark.parametrize("label", ["vegas3 --draw 1", "double --draw 1", "jokers", "--draw 2"])
def test_a_log_with_no_rules_has_exactly_those_given(label):
    assert read("W / L", rules=label) == {ks.Rules.parse(label): (1, 2)}


def test_a_stated_draw_chooses_among_the_vegas_games():
    assert read("Mode,Result / Vegas,won", rules="--draw 1") == {ks.Rules("vegas1"): (1, 1)}


def test_a_flag_never_merges_two_kinds_of_game():
    with pytest.raises(ks.InputError, match="as one kind"):
        read("Draw,Result / 1,won / 3,lost", rules="--draw 1")


@pytest.mark.parametrize(
    "case",
    [case for case in json_lines("boards-and-logs/cases.jsonl") if "records" in case],
    ids=lambda case: case["file"],
)
def test_pysols_log_and_statistics(case):
    with pytest.warns(ks.KlondikeWarning, match="left out: 'FreeCell'"):
        ways = read_log(DATA / "boards-and-logs" / case["file"])
        found = {way.rules: record[:2] for way, record in ways.items()}
    records = {str(each): {"wins": won, "games": count} for each, (won, count) in found.items()}
    assert records == case["records"]


@pytest.mark.parametrize("earlier", [PYSOL_LOG, PYSOL_STATISTICS], ids=["log", "statistics"])
@pytest.mark.parametrize("last", [PYSOL_LOG, PYSOL_STATISTICS], ids=["log", "statistics"])
def test_of_pysols_exports_the_last_is_read(earlier, last):
    with pytest.warns(ks.KlondikeWarning, match="only the last"):
        assert read(earlier + last, rules=None) == read(last, rules=None)


def test_pysols_always_solvable_is_draw_1_on_winnable_deals():
    save(PYSOL_STATISTICS.replace("Spider", "Klondike (Always Solvable)"))
    ways = read_log("log.csv")
    assert (ways[Way(DRAW1, None, True)], ways[Way(DRAW1)]) == ((5, 38, None), (58, 141, None))


def test_a_damaged_export_is_refused_with_its_line():
    with pytest.raises(ks.InputError, match=r"line 7: .*not PySolFC's"):
        read(PYSOL_STATISTICS.replace("141", "14l"))


def test_a_huge_log_is_refused_before_a_row_is_read():
    with pytest.raises(ks.InputError, match="over 250,000 lines"):
        read("result\nmaybe\n" + "won\n" * 2_000_000)


def test_the_manual_lists_every_word_that_means_something():
    manual = (ROOT / "docs/record.md").read_text("utf-8")
    shown = {normalized(each) for each in re.findall(r"`([^`\n]+)`", manual)}
    tables = (LOG_WORDS[name].values() for name in ("headings", "answers", "outcomes"))
    words = {each for table in tables for listed in table for each in listed}
    assert {
        *words,
        *LOG_WORDS["totals"],
        *LOG_WORDS["other_games"],
        *LOG_WORDS["rules"],
    } - shown == set()
