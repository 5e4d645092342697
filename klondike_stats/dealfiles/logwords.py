"""What the cells of a log say, by the words that `logwords.toml` lists."""

import re
import tomllib
import unicodedata
from pathlib import Path

LOG_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def normalized(cell: str) -> str:
    """Return a cell without case, spaces or punctuation. A number loses only zero decimals."""
    cell = unicodedata.normalize("NFKC", cell).casefold()
    return re.sub(r"(?<=\d)[.,]00?$|(?![-−.,]\d)[^\w✓✔✅✗✘❌%#$€£₴]|_", "", cell) or cell


def _by_word(table: str) -> dict[str, str]:
    return {each: meaning for meaning, words in LOG_WORDS[table].items() for each in words}


MEANINGS, ANSWERS, OUTCOMES = map(_by_word, ("headings", "answers", "outcomes"))
RESULTS = ANSWERS | OUTCOMES


def results_in(cell: str) -> list[bool]:
    """Return whether each game in a cell was won: one, or several as in `L L W L`; or none."""
    parts = [*map(normalized, cell.replace(",", " ").split())]
    # Yes and no do not join in, since "no win" is one game.
    parts = parts if OUTCOMES.keys() >= set(parts) else [normalized(cell)]
    return [RESULTS[part] == "yes" for part in parts if part in RESULTS]
