"""Playing along with `odds --follow`, as a person at a real table would."""

import io
import json
import shlex
from pathlib import Path

import pytest

import klondike_stats as ks

QUICK = "--policy classic --reshuffles 20 --solves 0"


def cards_in(position):
    view = position.view
    return [*view.waste, *(card for column in view.columns for card in column.cards), *view.stock]


class Person:
    """Reads each plan, plays it on a deal that the program cannot see, and types what turns up."""

    def __init__(self, capsys, position, plans):
        self.capsys, self.position, self.left, self.line = capsys, position, plans, []

    def readline(self):
        if not (printed := self.capsys.readouterr().out):  # the last line was refused
            return self.answer
        advised, self.left = json.loads(printed.splitlines()[0]), self.left - 1
        if self.left < 0:
            return "q\n"
        seen = cards_in(self.position)
        for move in advised["plan"]:
            self.position = self.position.after(move)
            self.line.append(move)
        self.answer = (
            " ".join(c.lower() for c in cards_in(self.position) if c and c not in seen) + "\n"
        )
        return self.answer if self.left % 3 else "7X KD\n"


def test_a_game_is_followed_from_what_shows_and_can_then_be_reviewed(cli, capsys, monkeypatch):
    start = ks.Position.start("draw3", 25)
    columns = (f"{c.number}: {'? ' * c.face_down}{c.top}" for c in start.view.columns)
    Path("my game.txt").write_text("\n".join(["Stock: " + "? " * 24, *columns]))
    monkeypatch.setattr("sys.stdin", person := Person(capsys, start, 20))
    ending = cli(f"odds --file 'my game.txt' --follow --json {QUICK}")
    command = shlex.split(ending.err.splitlines()[-1])
    assert (ending.code, command[:2], person.left) == (0, ["klondike-stats", "review"], -1)
    rows = cli("", *command[1:], "--json", "--reshuffles", "5").rows
    assert [row["move"] for row in rows] == person.line
    assert ks.Position.parse(rows[-1]["position"]).view.columns == person.position.view.columns


@pytest.mark.parametrize(
    "typed", ["6>2 3H\nd\n", "qd>2=3h draw\n", "zz\nQD:6>2 KS\nQD>2\nD\nquit\n\n"]
)
def test_another_move_may_be_short(cli, monkeypatch, typed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    said = cli(f"odds --deal 25 --line draw --follow {QUICK}").out.replace("=3H", "")
    assert said.endswith('review --deal 25 --policy classic --line "draw QD:6>2 draw"\n')


def test_the_cards_of_another_move_are_asked_for(cli, monkeypatch):
    Path("game.txt").write_text(
        "Stock: " + "? " * 24 + "\n1: 6D\n2: ? KC\n3: ? ? TD\n4: ? ? ? 6S\n5: ? ? ? ? 8D\n"
        "6: ? ? ? ? ? QD\n7: ? ? ? ? ? ? 2C"
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("d\n\nAS 2S\nAS 2S 6D\nAS, 2S, 10s\n"))
    ending = cli(f"odds --file game.txt --follow {QUICK}")
    assert ending.out.endswith("--line draw=AS+2S+TS\n")
    assert (ending.err.count("The 3 cards"), ending.out.count("Play:")) == (4, 2)


def test_the_review_keeps_the_rules_of_the_file(cli, monkeypatch):
    Path("game.txt").write_text(str(ks.Position.start("vegas1", 1, line="d")))
    monkeypatch.setattr("sys.stdin", io.StringIO("d\n"))
    said = cli(f"odds --file game.txt --no-take-backs --follow {QUICK}").out
    assert '--rules "vegas1 --no-take-backs"' in said.splitlines()[-1]


def test_a_short_move_that_fits_several_is_refused():
    position = ks.Position.start("draw3 --spaces any", 1, line="AD>F 5>6 6>3 3>5 1>5")
    assert position.move("6c>1") == "6C:5>1"
    with pytest.raises(ks.InputError, match=r"may be 8S:5>1 or 7D:5>1"):
        position.move("5>1")
