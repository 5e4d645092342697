from pathlib import Path

import pytest

import klondike_stats as ks
from tests.helpers import DATA, json_lines

OUTSIDE = DATA / "outside"
CASES = json_lines("outside/cases.jsonl")
BOARDS = [case for case in json_lines("boards-and-logs/cases.jsonl") if "tableau" in case]


def cases_with(key):
    return pytest.mark.parametrize(
        "case", [case for case in CASES if key in case], ids=lambda case: case["file"]
    )


def piles(row):
    return [list(column) for column in row["tableau"]], list(row["stock"])


@cases_with("deals")
def test_deals_are_read_in_order(case):
    read = ks.deal(case["rules"], file=OUTSIDE / case["file"])
    assert [piles(each.to_dict()) for each in read] == [*map(piles, case["deals"])]
    assert list(read[0].line) == case.get("line", [])


@cases_with("position")
def test_positions_are_read_with_their_unknown_cards(case):
    position = ks.Position.start(case["rules"], file=OUTSIDE / case["file"])
    read = position.to_dict()
    assert {key: read[key] for key in case["position"]} == case["position"]
    assert ks.Position.parse(str(position), case["rules"]) == position


@cases_with("winning_line")
def test_a_position_that_can_be_won_is_solved(case):
    position = ks.Position.start(case["rules"], file=OUTSIDE / case["file"])
    (line,) = ks.solve(position=position)["line"].to_list()
    assert ks.Position.start(case["rules"], position, line=line).won


def test_a_number_that_depends_on_a_compiler_is_refused(cli):
    ending = cli("deal --file", OUTSIDE / "ran-number.txt")
    assert ending.code == 2
    assert "Ran:" in ending.err


@pytest.mark.parametrize(
    "row", json_lines("outside/deal-numbers.jsonl"), ids=lambda row: row["program"]
)
def test_game_numbers(row, cli):
    (dealt,) = cli(f"deal --json --game {row['program']}:{row['number']}").rows
    assert piles(dealt) == piles(row)


@pytest.mark.parametrize("game", ["kpat", "kpat:x", "kpat:-1", "kpatt:1", "kpat:99999999999999"])
def test_a_bad_game_number_is_refused(game):
    with pytest.raises(ks.InputError):
        ks.deal(game=game)


def test_a_stated_draw_count_is_never_passed_over(cli):
    board = OUTSIDE / "board-start.txt"
    assert "draw" in cli("solve --rules draw3 --budget 10 --file", board).err
    assert cli("solve --json --budget 10 --file", board).rows[0]["rules"] == "draw1"
    assert cli("solve --rules draw1 --budget 10 --file", board).err == ""


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_file_saved_on_windows_reads_the_same(case, cli):
    text = (OUTSIDE / case["file"]).read_text(encoding="utf-8")
    Path("saved").write_text(text + "\n\n", encoding="utf-16", newline="\r\n")
    command = f"deal --json --rules {case['rules']} --file"
    assert cli(command, "saved")[:2] == cli(command, OUTSIDE / case["file"])[:2]


@pytest.mark.parametrize("case", BOARDS, ids=lambda case: case["file"])
def test_printed_boards_are_read_or_refused_with_our_form(case, cli, monkeypatch):
    monkeypatch.chdir(DATA / "boards-and-logs")
    ending = cli(case["command"], "--json")
    if case["file"] in ("deck-in-words.txt", "barred-board.txt"):
        assert (ending.code, "Our form is" in ending.err) == (2, True)
        return
    (row,) = ending.rows
    row["line"] = " ".join(row.get("line", ()))
    for key in case.keys() & {"tableau", "face_down", "stock", "waste", "foundations", "line"}:
        assert row[key] == case[key]


def test_pysols_numbers_are_read_as_it_shows_them():
    assert ks.deal(game="pysol:ms24") == ks.deal(game="pysol:24")
    assert ks.deal(game="pysol:1234-5678-9012") == ks.deal(game="pysol:123456789012")
