"""Lists of fresh deals, as PySol, Klondike-Solver and KSolve write them, in any mixture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.errors import InputError, located, shorten
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.digits import digit_deal
from klondike_stats.formats.game_numbers import numbered_game
from klondike_stats.formats.parsing import holds_digits, lines_of, parse_cards, words_of
from klondike_stats.game.deal import Deal
from klondike_stats.game.notation import parse_card
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules

_STOCK_LABEL = re.compile(r"(?:talon|stock|(n[ao]l[ao]t))\s*:", re.IGNORECASE)
_COLUMN_LABEL = re.compile(r"(?:column\s*)?([1-9])?\s*:", re.IGNORECASE)
_MICROSOFTS = re.compile(r"ms\d+$", re.IGNORECASE)  # a number of PySolFC's
_NUMBERED = re.compile(r"(game|ran)\s*:\s*(-?\d[\d\s.,]*)$", re.IGNORECASE)


def text_deals(text: str, context: ReadContext) -> Iterator[Position]:
    draft = None
    for number, line in lines_of(text):
        on_one_line = holds_digits(line) or _NUMBERED.match(line) or _MICROSOFTS.match(line)
        has_label = _STOCK_LABEL.match(line)
        if draft and (
            on_one_line or (has_label and draft.stock is not None) or draft.is_complete()
        ):
            yield draft.finish()
            draft = None
        with located(f"line {number}"):
            if on_one_line:
                yield _one_line_deal(line, context.at(number).rules)
            elif draft or has_label or _starts_a_column(line):
                draft = draft or _Draft(number, context.at(number).rules)
                draft.add(line)
            else:
                context.skip_line(line)
    if draft:
        yield draft.finish()


def _one_line_deal(line: str, rules: Rules) -> Position:
    if _MICROSOFTS.match(line):
        return numbered_game(f"pysol:{line}", rules)
    if not (numbered := _NUMBERED.match(line)):
        return digit_deal(line, rules).start(rules)
    if numbered[1].lower() == "ran":
        raise InputError(
            f"{shorten(line, 30)} cannot be dealt here: its cards depend on the C++ library that "
            "KSolve was built with. Write out the cards instead."
        )
    return numbered_game(f"klondike-solver:{numbered[2]}", rules)


@dataclass
class _Draft:
    """The lines of one deal so far."""

    first_line: int
    rules: Rules
    face_up_first: bool = False  # as under KSolve's `naloT:`
    stock: Pile | None = None
    columns: list[Pile] = field(default_factory=list)

    def is_complete(self) -> bool:
        columns = 9 if len(self.stock or ()) > 40 else 7 if self.stock else self.rules.columns
        return self.stock is not None and len(self.columns) == columns

    def add(self, line: str) -> None:
        if label := _STOCK_LABEL.match(line):
            self.face_up_first = bool(label[1])
            self.stock = parse_cards(_bare(words_of(line[label.end() :])), "the stock")
            return
        column = len(self.columns) + 1
        if label := _COLUMN_LABEL.match(line):
            if label[1] and int(label[1]) != column:
                raise InputError(f"column {label[1]} stands where {column} should. Sort them.")
            line = line[label.end() :]
        words = words_of(line.replace(">", "> "))
        self.columns.append(parse_cards(_bare(words), f"column {column}"))
        if self.face_up_first:
            words.reverse()
        marked = [word.startswith("<") for word in words]
        hidden = [word.startswith(("<", "?", "#")) for word in words]
        if any(marked) and hidden != [True] * (len(words) - 1) + [False]:
            raise InputError(
                f"column {column} must have only its last card face up. List the buried card "
                "first, and put all but the last in <>. In mid-game, add a line `Waste:`."
            )

    def finish(self) -> Position:
        with located(f"deal at line {self.first_line}"):
            if self.stock is None:
                raise InputError(
                    "it has no stock. Add a line that starts with `Talon:`, or remove these cards "
                    "if they belong to no deal."
                )
            tableau = tuple(cards[:: -1 if self.face_up_first else 1] for cards in self.columns)
            if UNKNOWN not in chain(*tableau, self.stock):
                return Deal(tableau, self.stock).start(self.rules)
            hidden = tuple(max(0, len(cards) - 1) for cards in tableau)
            return Position.of(self.rules, Piles(tableau, hidden, self.stock))


def _starts_a_column(line: str) -> bool:
    words = _bare(words_of(_COLUMN_LABEL.sub("", line, 1)))
    return bool(words) and all(map(parse_card, words))


def _bare(words: list[str]) -> list[str]:
    return [word.removeprefix("<").removesuffix(">") for word in words]


def format_pysol(deal: Deal) -> str:
    columns = [" ".join([*(f"<{card}>" for card in pile[:-1]), pile[-1]]) for pile in deal.tableau]
    return "\n".join([f"Talon: {' '.join(deal.stock)}", *columns])
