"""PySol text and digit strings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from klondike_stats.dealfiles.spelling import card_named, cards_named, words_of
from klondike_stats.engine.cards import RANKS
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.deal import Deal
from klondike_stats.game.rules import Rules

DIGIT_CARDS = {
    f"{r:02}{s}": rank + suit for r, rank in enumerate(RANKS, 1) for s, suit in enumerate("CDHS", 1)
}

_STOCK_LABEL = re.compile(r"\s*(?:talon|stock)\s*:", re.IGNORECASE)
_COLUMN_LABEL = re.compile(r"\s*(?:column\s*)?([1-9])?\s*:", re.IGNORECASE)
_OTHER_FORMAT = re.compile(r"\s*(?:(?:game|ran)\s*:\s*\d+\s*$|n[ao]l[ao]t\s*:)", re.IGNORECASE)
_SUIT_FIRST = re.compile("[CDHS](?:[2-9TJQKA]|10)", re.IGNORECASE)
_REMARK = re.compile(r"\s(?:#|//).*")


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//"))


def is_title(line: str) -> bool:
    """Whether a line is prose. What might be part of a deal is not, so that none is skipped."""
    words = [word.strip("<>[]\"'") for word in words_of(line)]
    cards = sum(bool(card_named(word) or _SUIT_FIRST.fullmatch(word)) for word in words)
    mostly_cards = cards >= 4 or (cards > 0 and 2 * cards >= len(words))
    labelled = _STOCK_LABEL.match(line) or _OTHER_FORMAT.match(line)
    return not (mostly_cards or _holds_digits(line) or labelled)


def row_by_row(columns: int) -> list[tuple[int, int]]:
    """The column and depth of each tableau card, in the order of a digit string."""
    return [(column, depth) for depth in range(columns) for column in range(depth, columns)]


def text_deals(text: str, rules: Rules, skipped: list[int]) -> Iterator[tuple[str, Deal]]:
    """Each deal with its place in the file. The numbers of title lines go to `skipped`."""
    draft = _Draft()
    for number, whole_line in enumerate(text.split("\n"), 1):
        line = _REMARK.sub("", whole_line).strip()
        if not line or is_comment(line):
            continue
        starts_another = _holds_digits(line) or (
            _STOCK_LABEL.match(line) and draft.stock is not None
        )
        if draft.first_line and (starts_another or draft.is_complete(rules)):
            yield draft.finish()
            draft = _Draft()
        try:
            if _holds_digits(line):
                yield f"line {number}", _digit_deal(line, rules)
            elif _OTHER_FORMAT.match(line):
                raise InputError(
                    f"{shorten(line, 30)} is a deal in a format that is not read. Write out its "
                    "cards as PySol text."
                )
            elif draft.first_line or not is_title(line):
                draft.add(number, line)
            else:
                skipped.append(number)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if draft.first_line:
        yield draft.finish()


@dataclass
class _Draft:
    """The lines of one PySol deal so far."""

    first_line: int = 0
    stock: tuple[str, ...] | None = None
    columns: list[tuple[str, ...]] = field(default_factory=list)

    def is_complete(self, rules: Rules) -> bool:
        columns = 9 if len(self.stock or ()) > 40 else 7 if self.stock else rules.columns
        return self.stock is not None and len(self.columns) == columns

    def add(self, number: int, line: str) -> None:
        self.first_line = self.first_line or number
        if label := _STOCK_LABEL.match(line):
            self.stock = cards_named(_bare(words_of(line[label.end() :])), "the stock")
            return
        column = len(self.columns) + 1
        if label := _COLUMN_LABEL.match(line):
            if label[1] and int(label[1]) != column:
                raise InputError(f"column {label[1]} stands where {column} should. Sort them.")
            line = line[label.end() :]
        words = words_of(line.replace(">", "> "))
        self.columns.append(cards_named(_bare(words), f"column {column}"))
        face_down = [word.startswith("<") for word in words]
        if any(face_down) and face_down != [True] * (len(words) - 1) + [False]:
            raise InputError(
                f"column {column} must have only its last card face up. List the buried card "
                "first, and put all but the last in <>."
            )

    def finish(self) -> tuple[str, Deal]:
        place = f"deal at line {self.first_line}"
        if self.stock is None:
            raise InputError(
                f"{place}: it has no stock. Add a line that starts with `Talon:`, or remove "
                "these cards if they belong to no deal."
            )
        return place, Deal(tuple(self.columns), self.stock)


def _bare(words: list[str]) -> list[str]:
    return [word.removeprefix("<").removesuffix(">") for word in words]


def _holds_digits(line: str) -> bool:
    packed = "".join(words_of(line))
    digits = len(packed) - len(re.sub("[0-9]", "", packed))
    return digits == len(packed) >= 9 or digits >= max(24, 0.7 * len(packed))


def _digit_deal(line: str, rules: Rules) -> Deal:
    digits = "".join(words_of(line)).strip("\"'")
    cards = []
    for start in range(0, min(len(digits) - 2, 3 * 105), 3):
        if (code := digits[start : start + 3]) not in DIGIT_CARDS:
            raise InputError(
                f"card {start // 3 + 1}: unknown card {shorten(code)}. "
                "Write a rank from 01 to 13, then a suit from 1 to 4."
            )
        cards.append(DIGIT_CARDS[code])
    if len(digits) != 3 * rules.cards_to_win:
        missing = [card for card in DIGIT_CARDS.values() if card not in cards]
        raise InputError(
            f"{len(digits) // 3} cards ({len(digits)} digits), where {rules.preset} needs "
            f"{rules.cards_to_win}{'; missing ' if missing else ''}{' '.join(missing)}. "
            "Put each whole deal on one line."
        )
    places = row_by_row(rules.columns)
    held = dict(zip(places, cards, strict=False))
    tableau = [
        [held[column, depth] for depth in range(column + 1)] for column in range(rules.columns)
    ]
    return Deal(tuple(map(tuple, tableau)), tuple(cards[len(places) :]))
