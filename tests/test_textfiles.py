"""Text as editors save it."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.textfiles import read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("Мій хід", "cp1251"),
        ("Косинка", "cp1251"),
        ("Обережний гравець", "cp1251"),
        ("Stratégie prudente", "cp1252"),
        ("Tuesday’s way", "cp1252"),
        ("Größe", "cp1252"),
    ],
)
def test_a_name_reads_the_same_in_every_encoding(name, code_page):
    def label(encoding):
        Path("mine.toml").write_text(f'base = "classic"\nname = "{name}"\n', encoding=encoding)
        return resolve_policy("mine.toml").label

    assert {label(encoding) for encoding in UNICODE} == {name}
    with pytest.warns(ks.KlondikeWarning, match="save it as UTF-8"):
        assert label(code_page) == name


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["", "result\n✅\n❌\n", "1: K♥\n2: ## 3♣\n", "a\n\nb\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_symbols_and_line_ends_survive(text, encoding, end):
    text = "# A line that is long enough to tell by\n" + text if text else ""
    Path("file.txt").write_bytes(text.replace("\n", end).encode(encoding))
    assert read_text("file.txt") == text


def test_a_picture_is_not_text():
    Path("file.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(ks.InputError, match="not a text file"):
        read_text("file.txt")


def test_colour_codes_do_not_make_text_a_mainframes():
    text = "\x1b[32m" + ks.format_deal(ks.deal()[0], "pysol").replace("\n", "\x1b[0m\n", 1)
    Path("file.txt").write_text(text, encoding="ascii")
    assert read_text("file.txt") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\x85\u2028\u2029\ufeff")))
@example('title = "Can you finish +100 at Vegas?"')
@example("UP = +100\n")
@example("~{ won ~}")
@example("BM won")
@example("✓")
@example("−5")
@example("won\n" * 100_000 + "✓")
@settings(max_examples=1000, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_valid_utf_8_is_read_as_utf_8(text):
    Path("file.txt").write_bytes(text.encode())
    assert read_text("file.txt") == text
