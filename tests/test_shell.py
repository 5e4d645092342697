"""Printed commands mean the same in sh, cmd and PowerShell, and run nothing else."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from klondike_stats.shell import quote, unescape

AWKWARD = [
    *("$(touch ran)", "`touch ran`", '"; touch ran; "', "'; touch ran; '", "a\ntouch ran"),
    *("%PATH%", "43% of $5!", "“x”", "\\\\host\\a b\\", "\\$x", "<U+0024>", "~", "*", "a,b", "#"),
    *("@a", "=a", "-a.b", "a&b|c^d", "\x1b[2J", "Мій хід"),
]
TEXTS = st.lists(st.sampled_from([*"".join(AWKWARD), *AWKWARD]), max_size=6).map("".join)


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("search:budget=2000", "search:budget=2000"),
        ("draw1 --passes 3", '"draw1 --passes 3"'),
        ("10D:2>5", '"10D:2>5"'),
        ("C:\\Users\\Me\\Bob's games", '"C:\\Users\\Me\\Bob\'s games"'),
        ("43% win $5", '"43% win <U+0024>5"'),
    ],
)
def test_usual_words_stay_legible(word, printed):
    assert quote(word) == printed


@given(TEXTS)
def test_nothing_is_left_that_cmd_or_powershell_acts_on(text):
    printed = quote(text)
    if not re.fullmatch(r"[\w./:=+-]+", printed):
        assert printed[0] == printed[-1] == '"'
        printed = printed[1:-1]
    assert not re.search(r'["“”„$`!\x00-\x1f]|%\S|\\$', printed)
    assert unescape(printed) == text


@pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")
def test_sh_hands_over_each_word():
    command = "printf '%s\\0' " + " ".join(map(quote, AWKWARD))
    words = subprocess.check_output(["sh"], input=command, encoding="utf-8").split("\0")
    assert [unescape(word) for word in words[:-1]] == AWKWARD
    assert not Path("ran").exists()


def test_the_command_line_reads_what_is_spelled_out(cli):
    Path("$5.txt").write_text(cli("deal --format pysol").out, encoding="utf-8")
    (found,) = cli(f"deal --json --file {quote('$5.txt')}").rows
    assert found["tableau"] == cli("deal --json").rows[0]["tableau"]
