"""The faults of Ukrainian that a pattern can see, in the catalogue and in the study files."""

import re
import tomllib

import pytest

from klondike_stats.studies.studyfile import BUILT_IN
from klondike_stats.texts.language import language
from tests.helpers import ROOT

CATALOGUE = ROOT / "klondike_stats/texts/uk.toml"
NAME = r"\{(who|policy|other|worse|a|b|better:first)(:first)?\}"  # which a user may have given
PAST = r"\w+([аиіяу]в|ла|ло|вся|лася|[еа]ний|[еа]на)\b"  # or a participle: these have a gender
# Each with a sentence that has it.
FAULTS = {
    "a calque for a draw": (r"(?i)\bдоб[іо]р", "Вегас із добором 3"),
    "a calque for a foundation": (r"(?i)фундамент", "Покладіть туза на фундамент"),
    "a second word for a foundation": (r"\b(дім|домі)\b", "карта в домі"),
    "a second word for a retry": (r"(?i)\bповтор(и|ів|ом|ами)?\b", "з одним повтором"),
    "a letter that reads as a 3": (r"(?i)\bз\s+[\d{+−]", "З {bankroll} усе інакше"),
    "a name that needs a gender": (rf"{NAME} (не |вже )?{PAST}", "{who:first} виграла"),
    "a name that needs a case": (rf"\b(для|від|до|проти|із|над|за) {NAME}", "шанс для {who}"),
    "a number with no unit": (r"(\d|:number(_ci)?\}) за партію", "на {x:number_ci} за партію"),
    "a noun that fits only some numbers": (
        r":(number|count)\} (карт|парті|очок)",
        "{n:count} карт",
    ),
    "a dollar before its number": (r"\$\d", "коштує $52"),
    "a decimal point": (r"(?<!версії )\b\d+\.\d(?![^{]*\})", "частка 0.1"),
    "a typewriter's apostrophe": (r"\w'\w", "пам'ять"),
    "two alphabets in a word": (r"(?i)[a-z][\u0400-\u04ff]|[\u0400-\u04ff][a-z]", "x\u0456д"),
}


def texts_in(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
    elif re.search("[\u0400-\u04ff]", str(value)):
        yield value


@pytest.fixture(scope="module")
def texts():
    files = [CATALOGUE, BUILT_IN, *(ROOT / "experiments").glob("*.toml")]
    return [text for file in files for text in texts_in(tomllib.loads(file.read_text("utf-8")))]


@pytest.mark.parametrize(("pattern", "example"), FAULTS.values(), ids=FAULTS)
def test_no_text_has_the_fault(texts, pattern, example):
    assert re.search(pattern, example)
    assert len(texts) > 600
    assert [text for text in texts if re.search(pattern, text)] == []


def test_what_is_said_of_a_player_fits_any_name():
    players = tomllib.loads(CATALOGUE.read_text("utf-8"))["player"]
    said = [each["plays"] for each in players.values()]
    assert [text for text in said if re.match(PAST, text)] == []


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("draw1", "По одній карті"),
        ("draw3 --retries 10", "По три карти, 10 повторних спроб"),
        ("draw3 --draw 2 --retries 1", "По 2 карти, 1 повторна спроба"),
        ("draw3 --draw 21", "По 21 карті"),
        ("vegas1", "Вегас по одній карті"),
        ("vegas3 --draw 5", "Вегас по 5 карт"),
        ("double", "Дві колоди, по три карти"),
    ],
)
def test_a_draw_is_named_as_players_name_it(rules, words):
    assert language("uk").rules(rules).replace("\xa0", " ") == words


def test_an_abbreviation_ends_a_sentence_with_one_full_stop():
    say = language("uk")
    assert say("page.alt", title="Різниця", readings=say.estimate(0.04, "points")).endswith("п.")
