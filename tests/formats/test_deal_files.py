import json
import re
from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.limits import MAX_FILE_BYTES
from tests.helpers import DATA, as_deal

FORMATS = DATA / "formats"
CLEAN = ["deal0.json", "deal0.solvitaire.json", "deal0.pysol.txt", "deal0.digits.txt"]
DEAL = as_deal(json.loads((FORMATS / "deal0.json").read_text("utf-8")))
JSON, PYSOL, DIGITS = ((FORMATS / CLEAN[index]).read_text("utf-8") for index in (0, 2, 3))


def suit_symbols(text):
    return re.sub(r"(?<=[2-9TJQKA])[CDHS]\b", lambda suit: "♣♦♥♠"["CDHS".index(suit[0])], text)


AS_SAVED = {
    "clean": lambda text: text.encode(),
    "lower case": lambda text: text.lower().encode(),
    "tens": lambda text: re.sub(r"\bT([CDHS])", r"10\1", text).encode(),
    "suit symbols": lambda text: suit_symbols(text).encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "comment": lambda text: f"# AS is buried\n{text}\n// the end".encode(),
    "title": lambda text: f"Game 12, from Tuesday’s paper\n{text}".encode("cp1252"),
    "no final newline": lambda text: text.rstrip().encode(),
}


def read(content, rules="draw3"):
    Path("deals.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return ks.deal(rules, file="deals.txt")


@pytest.mark.parametrize("way", AS_SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_every_format_reads_however_it_was_saved(name, way):
    assert read(AS_SAVED[way]((FORMATS / name).read_text("utf-8"))) == [DEAL]


@pytest.mark.parametrize(
    "text",
    [
        PYSOL.replace(" ", ", "),
        PYSOL.replace(" ", "\t"),
        re.sub("[<>]", "", PYSOL),
        json.dumps(json.loads(JSON), indent=2),
        json.dumps([json.loads(JSON)], indent=2),
        " ".join(re.findall("...", DIGITS.strip())),
    ],
)
def test_other_spacings(text):
    assert read(text) == [DEAL]


@pytest.mark.parametrize("format", ["json", "solvitaire", "pysol", "digits"])
@pytest.mark.parametrize("rules", ["draw3", "double", "jokers"])
def test_many_deals_go_out_and_come_back(cli, rules, format):
    ending = cli(f"deal --rules {rules} --deals 5 --format {format}")
    if rules == "jokers" and format in ("solvitaire", "digits"):
        assert (ending.code, "has no jokers" in ending.err) == (2, True)
    else:
        assert read(ending.out, rules) == ks.deal(rules, deals=5)


def test_we_write_what_the_other_programs_do():
    assert ks.format_deal(DEAL, "pysol") == PYSOL.strip()
    assert ks.format_deal(DEAL, "digits") == DIGITS.strip()
    theirs = json.loads((FORMATS / "deal0.solvitaire.json").read_text("utf-8"))
    assert json.loads(ks.format_deal(DEAL, "solvitaire")) == theirs


def test_pysol_game_numbers():
    assert ks.deal(game="pysol:24") == ks.deal(file=FORMATS / "pysolfc-game-24.txt")


def test_an_id_is_passed_through(cli):
    read(json.dumps([json.loads(JSON) | {"id": name} for name in ("mine", 7)]))
    for command in ("deal", "replay", "solve"):
        assert [row["id"] for row in cli(command, "--json", "--file", "deals.txt").rows] == [
            "mine",
            7,
        ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            JSON.replace("9C", "KD"),
            ["missing 9C", "KD is there too often (column 1 card 1, stock card 24)"],
        ),
        (JSON.replace("6S", "1S"), ["line 1", "column 3, card 2", "unknown card '1S'"]),
        (JSON.replace('["JH","4C"]', '["4C"]'), ["column 2 has 1 cards, not 2", "missing JH"]),
        (JSON + JSON[:100], ["line 2", "broken JSON"]),
        (JSON + JSON.replace("stock", "stok"), ["line 2", "the stock is missing"]),
        (JSON.replace("{", '{"stock": [],'), ['"stock" is given twice']),
        (PYSOL + PYSOL.replace("<8D> ", ""), ["deal at line 9", "column 3 has 2 cards"]),
        (PYSOL + "AS KD", ["line 9", "no stock"]),
        (PYSOL.replace("<JH> 4C", "4C <JH>"), ["line 3", "buried card first"]),
        ((FORMATS / "too-short.digits.txt").read_text("utf-8"), ["line 1", "31 cards", "needs 52"]),
        (DIGITS.replace("091", "141", 1), ["card 1", "unknown card '141'"]),
        ("[" * 100_000, ["nested past the limit of 16"]),
        ("Nothing here\n", ["holds no deal"]),
        (b"\x89PNG\r\n\x1a\n\0\0\0\0\0\0", ["not a text file"]),
    ],
    ids=range(14),
)
def test_a_fault_names_the_file_the_place_and_the_cause(text, words):
    with pytest.raises(ks.InputError) as refusal:
        read(text)
    for word in ["deals.txt", *words]:
        assert word in str(refusal.value)


def test_a_deal_of_another_pack_names_the_cards_and_the_rules_that_fit():
    with pytest.raises(ks.InputError, match=r"missing X1 X2\. It fits `--rules draw1`"):
        read(JSON, "jokers")
    with pytest.raises(
        ks.InputError, match=r"X2 is not in the pack .* X1 is not .*It fits `--rules jokers`"
    ):
        read(ks.format_deal(ks.deal("jokers")[0]))


def test_a_file_over_the_limit_is_refused():
    with Path("huge.json").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ks.InputError, match="over the limit of 64 MiB"):
        ks.deal(file="huge.json")


@pytest.mark.parametrize("line", ["Game: 99999999999", "Ran: 5", "naloT: s9 hT", "s9 hT dA c2"])
def test_a_line_that_looks_like_a_deal_is_never_skipped(line):
    with pytest.raises(ks.InputError, match="line 2"):
        read(f"{DIGITS}{line}\n{DIGITS}")


@pytest.mark.parametrize("text", [JSON, PYSOL])
@pytest.mark.filterwarnings("error")
def test_a_title_is_harmless_unless_it_speaks_of_other_rules(text):
    assert read(f"From the paper, saved as text\nDate: 3.1.2026\n{text}", None) == [DEAL]
    assert read(f"My draw 3 game\n{text}", None) == [DEAL]
    for title in ("My draw 1 game", "Vegas, Tuesday", "Turn one card", "After two redeals"):
        with pytest.raises(ks.InputError, match=r"line 1: .* speak of the rules"):
            read(f"{title}\n{text}", None)


def test_solvitaire_may_number_its_ranks_and_reads_one_deal_a_file(cli):
    text = (FORMATS / CLEAN[1]).read_text("utf-8")
    numbered = re.sub('"([AJQK])', lambda rank: f'"{"_A_________JQK".index(rank[1])}', text)
    assert read(numbered) == [DEAL]
    assert "only one deal a file" in cli("deal --deals 2 --format solvitaire").err


def test_millions_of_carriage_returns_are_blank_lines():
    assert read("\r" * 2_000_000 + DIGITS) == [DEAL]
