"""A position as a person types it from their screen: a line for each pile."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from klondike_stats.engine.cards import CODES, UNKNOWN
from klondike_stats.engine.state import MAX_STOCK
from klondike_stats.errors import InputError, located, shorten
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.parsing import (
    count_in,
    holds_cards,
    holds_digits,
    lines_of,
    parse_cards,
    read_line,
    top_cards,
    words_of,
)
from klondike_stats.game.notation import parse_card
from klondike_stats.game.piles import Pile, Piles
from klondike_stats.game.position import Position, saved_game
from klondike_stats.game.rules import Rules, read_number
from klondike_stats.limits import whole_number

EMPTY = ("-", "--", "–", "—", "[]", "empty", "none")

_MARK = re.compile(r"([?#*x▒■□🂠])\1*")
_COUNTED = re.compile(r"(?<=\d) (?:(?:hidden|unknown|face.?down|down|cards?)\b ?)+", re.IGNORECASE)

_NAMES = {name: name for name in ("stock", "talon", "waste", "recycles", "score", "moves")}
_NAMES |= dict.fromkeys(("foundations", "foundation", "home", "f"), "foundations")
_NAMES |= {"recycle": "recycles"} | dict.fromkeys(("column", "col", "pile", "tableau", "t"), "")
_LABEL = re.compile(
    rf"(?:({'|'.join(sorted(_NAMES, key=len, reverse=True))})(?: piles?)?(?![a-z]))?"
    r"(?: ?([1-9])(?=\s*[:=)]|\.(?!\d)))?(?: \([a-z]\))?\s*([:=).])?",
    re.IGNORECASE,
)
_MID_GAME = ("waste", "foundations", "recycles", "moves")
_ARROWS = re.compile(r"(.*)==>(.*)<==")  # Klondike-Solver: the waste, top card first; the stock
_PYSOL_FOUNDATION = re.compile(r"\b([CDHS])-(\w+)", re.IGNORECASE)


class TypedPile(NamedTuple):
    """A pile as it was typed."""

    cards: Pile
    unseen: tuple[bool, ...]  # whether each is named in <>

    def face_down(self, column: int) -> int:
        hidden = [unseen or card == UNKNOWN for card, unseen in zip(*self, strict=True)]
        if hidden != sorted(hidden, reverse=True):
            raise InputError(
                f"column {column} has a face-up card under a face-down one. List the buried card "
                "first, and put those that you can name but not see in <>."
            )
        return sum(hidden)


def is_cards(text: str) -> bool:
    """Return whether a text holds only cards, counts and marks, as a pile does."""
    words = [word.strip("<>").lower() for word in _words(text)]
    return bool(words) and all(
        parse_card(word) or word in EMPTY or _MARK.fullmatch(word) or re.fullmatch(r"\d\d?", word)
        for word in words
    )


def is_one_mark(text: str) -> bool:
    """Return whether a pile is a lone mark, which may also stand for an unknown number."""
    return bool(_MARK.fullmatch(text.lower()))


def mark_widths(piles: Sequence[str]) -> dict[str, int]:
    """Return how many of each sign stand for one card: two in `?? ??`, and one in `???`."""
    marks = [[word for word in _words(pile.lower()) if _MARK.fullmatch(word)] for pile in piles]
    widths = {}
    for sign in {mark[0] for pile in marks for mark in pile}:
        runs = [[len(mark) for mark in pile if mark[0] == sign] for pile in marks]
        lengths = {length for pile in runs for length in pile}
        odd = {length for length in lengths if length % 2}
        one_run_a_pile = all(len(pile) < 2 for pile in runs)
        if lengths == {2}:
            widths[sign] = 2
        elif lengths == {1} or (one_run_a_pile and (odd == lengths or len(odd) > 1)):
            widths[sign] = 1
        else:
            raise InputError(
                f"it is unclear how many cards {shorten(sign * max(lengths), 20)} stands for. "
                "Write their number, as in `4: 3 Kh`, or ?? for each, with spaces between."
            )
    return widths


def typed_pile(text: str, name: str, widths: Mapping[str, int]) -> TypedPile:
    """Return the pile that a text lists. A number stands for so many unknown cards."""
    words, cards = _words(text), list[str]()
    if len(words) == 1 and words[0].lower() in EMPTY:
        return TypedPile((), ())
    if text.count("|") == 1 and any(map(parse_card, words_of(text.partition("|")[0]))):
        raise InputError(f"{name} has a |. Leave it out, and put face-down cards in <>.")
    for word in words:
        if word.isdecimal():
            cards += [UNKNOWN] * whole_number(f"A count in {name}", read_number(word), 0, MAX_STOCK)
        elif word == "#" and any(card != UNKNOWN and card[0] != "<" for card in cards):
            raise InputError(f"{name} has a # after a card. Write ?? for a card, or // for a note.")
        elif _MARK.fullmatch(word.lower()):
            cards += [UNKNOWN] * min(len(word) // widths[word[0].lower()], 2 * MAX_STOCK)
        elif word.lower() in EMPTY:
            raise InputError(
                f"{name} has {shorten(word)} among its cards. Write ?? for a face-down card, and - "
                "only for an empty pile."
            )
        else:
            cards.append(word)
        if len(cards) > 2 * MAX_STOCK:
            raise InputError(f"{name} has more cards than a pack. Give one pile a line.")
    unseen = tuple(card[0] + card[-1] == "<>" for card in cards)
    bare = [card[1:-1] if marked else card for card, marked in zip(cards, unseen, strict=True)]
    return TypedPile(parse_cards(bare, name), unseen)


def _words(text: str) -> list[str]:
    text = re.sub(r"<(\?\??)>", r"\1", _COUNTED.sub(" ", text))
    return words_of(re.sub(r"([?#*]+|>)", r"\1 ", text))


class Line(NamedTuple):
    number: int
    name: str  # of the pile or the count; empty for a column
    place: str  # the number of a column or a foundation, if it is written as a label
    text: str


def is_typed(text: str) -> bool:
    """Return whether a text holds typed positions, and not a list of fresh deals.

    Such a list has only stocks and columns, and names or marks every card.
    """
    lines = [line for number, said in lines_of(text) if (line := _labelled(number, said))]
    if any(line.name in _MID_GAME or "==>" in line.text for line in lines):
        return True
    columns = [line for line in lines if not line.name]
    words = [
        word.strip("<>") for line in lines if line.name != "score" for word in words_of(line.text)
    ]
    counted = any(re.fullmatch(r"\d\d?", word) for word in words)
    marked = any(line.place for line in columns) and not all(parse_card(w) in CODES for w in words)
    has_stock = re.search(r"(?:talon|stock|n[ao]l[ao]t)\s*:", text, re.IGNORECASE)
    return len(columns) >= 4 and (counted or marked or not has_stock)


def typed_positions(text: str, context: ReadContext) -> Iterator[Position]:
    return positions_in(lines_of(text), context)


def positions_in(numbered: Iterable[tuple[int, str]], context: ReadContext) -> Iterator[Position]:
    """Yield the positions in numbered lines. A pile that is named again starts a new one."""
    lines: list[Line] = []
    for number, said in numbered:
        if not (line := _labelled(number, said)):
            with located(f"line {number}"):
                context.skip_line(said)
            continue
        if lines[32:] or ((line.name or line.place) and line[1:3] in (each[1:3] for each in lines)):
            end = _start_of_second([*lines, line])
            yield _position(lines[:end], context)
            lines = lines[end:]
        lines.append(line)
    if lines:
        yield _position(lines, context)


def _labelled(number: int, said: str) -> Line | None:
    """Return a line split into its label and its text, or None if it is no pile or count.

    A label needs no colon if cards follow it. A line of cards with no label is a column.
    """
    said = said.strip('"')
    label = _LABEL.match(said)
    if not label or holds_digits(said):
        return None
    word, place, colon = label.groups()
    name, text = _NAMES.get((word or "").lower(), ""), said[label.end() :].strip(" \t,;")
    if name == "score" and not place:
        return Line(number, name, "", text) if colon or re.search(r"\d", text) else None
    if name == "moves" and not place:  # a screen's count of moves says nothing
        return Line(number, name, "", text) if colon and count_in(text) is None else None
    if (name or place) and (colon or is_cards(text)) and (place or (word or "").lower() != "f"):
        return Line(number, name, place or "", text)
    if colon == ":" and not word:
        return Line(number, "", "", text)
    starts_with_cards = is_cards(" ".join(words_of(text)[:1])) and holds_cards(text)
    return (
        Line(number, "", "", text) if not colon and (is_cards(text) or starts_with_cards) else None
    )


def _start_of_second(lines: list[Line]) -> int:
    """Return the index of the line that starts the second position.

    Piles that come after the columns and a blank line belong to the second.
    """
    for index in range(len(lines) - 1, 0, -1):
        if lines[index].number > lines[index - 1].number + 1:
            return index
        if not lines[index - 1].name:
            break
    return len(lines) - 1


def _position(lines: list[Line], context: ReadContext) -> Position:
    with located(f"position at line {lines[0].number}"):
        rules, columns = context.at(lines[0].number).rules, _numbered_columns(lines)
        named = _named_lines(lines)
        widths = mark_widths([line.text for line in lines if line.name != "moves"])

        _refuse_unclear_pairs(columns, widths)

        def pile(line: Line | None, name: str) -> TypedPile:
            with located(f"line {line and line.number}"):
                return typed_pile(line.text if line else "", name, widths)

        last = max([rules.columns, *columns])
        tableau = [pile(columns.get(number), f"column {number}") for number in range(1, last + 1)]
        waste, stock = pile(named.get("waste"), "the waste"), pile(named.get("stock"), "the stock")
        home = [
            pile(_plain_foundations(each), "the foundations")
            for each in lines
            if each.name == "foundations"
        ]
        piles = Piles(
            tuple(column.cards for column in tableau),
            tuple(column.face_down(number) for number, column in enumerate(tableau, 1)),
            stock.cards,
            waste.cards,
            top_cards(tuple(card for each in home for card in each.cards), rules.decks),
            _count(named, "recycles", 0),
            counters={"score": _count(named, "score", -100_000)},
        )
        missing = [number for number in range(1, last + 1) if number not in columns]
        piles = _with_omitted_cards(piles, rules, named.get("stock"), missing)
        unseen = (False,) * (len(piles.waste) - len(waste.cards)) + waste.unseen + stock.unseen
        piles = replace(piles, unseen=frozenset(at for at, marked in enumerate(unseen) if marked))
        from_a_program = any(line.name == "talon" for line in lines)
        start = Position.of(rules, piles.unturned() if from_a_program else piles)
        return saved_game(start, read_line(named["moves"].text) if "moves" in named else ())


def _numbered_columns(lines: list[Line]) -> dict[int, Line]:
    """Return the columns by number. Either all are numbered, with a colon or not, or none is."""
    columns = [line for line in lines if not line.name]
    split = [re.split(r"[\s,;]+|$", line.text, maxsplit=1) for line in columns]
    in_order = [first == str(place) for place, (first, _) in enumerate(split, 1)]
    if not any(line.place for line in columns) and not all(in_order):
        return dict(enumerate(columns, 1))
    numbered = {int(line.place): line for line in columns if line.place}
    for line, (first, rest), fits in zip(columns, split, in_order, strict=True):
        if not line.place:
            if not fits or not rest or int(first) in numbered:
                raise InputError(
                    f"line {line.number}: {shorten(line.text, 30)} names no pile. Start it with "
                    "its label, as in `3:` or `Waste:`."
                )
            numbered[int(first)] = line._replace(text=rest)
    return numbered


def _refuse_unclear_pairs(columns: dict[int, Line], widths: dict[str, int]) -> None:
    """Refuse a `##` that may be one card, as programs print it, or two, as people type it."""
    piles = {number: words_of(line.text.replace("##", " ## ")) for number, line in columns.items()}
    paired = [number for number, words in piles.items() if "##" in words and number > 2]
    counted = any(words[0].isdecimal() for words in piles.values() if words)
    repeated = any(words.count("##") > 1 for words in piles.values())
    if widths.get("#") == 2 and paired and counted and not repeated:
        raise InputError(
            f"line {columns[paired[0]].number}: ## may be one card or two. Write their number."
        )


def _named_lines(lines: list[Line]) -> dict[str, Line]:
    named: list[Line] = []
    for line in lines:
        if line.name == "talon" and (arrows := _ARROWS.fullmatch(line.text)):
            waste = " ".join(words_of(arrows[1])[::-1])
            named += [
                line._replace(name="waste", text=waste),
                line._replace(name="stock", text=arrows[2]),
            ]
        elif line.name not in ("", "foundations"):
            named.append(line._replace(name=line.name.replace("talon", "stock")))
    for line in named:
        if line.place or sum(each.name == line.name for each in named) > 1:
            raise InputError(f"line {line.number}: there is only one {line.name}. Give it once.")
    return {line.name: line for line in named}


def _plain_foundations(line: Line) -> Line:
    """Return a foundations line as plain cards. It may have gaps, or be PySol's `H-0 C-A`."""
    words = words_of(_PYSOL_FOUNDATION.sub(r"\2\1", line.text))
    gaps = [word for word in words if word.lower() in EMPTY or re.fullmatch("0[A-Za-z]?", word)]
    return line._replace(text=" ".join(word for word in words if word not in gaps))


def _count(named: dict[str, Line], name: str, least: int) -> int:
    if name not in named or (text := named[name].text).lower() in EMPTY:
        return 0
    digits = text.removeprefix("+").replace("−", "-")
    if (count := count_in(digits.removeprefix("-"))) is not None and digits.startswith("-"):
        count = -count
    with located(f"line {named[name].number}"):
        return whole_number(name, text if count is None else count, least, 100_000)


def _with_omitted_cards(
    piles: Piles, rules: Rules, stock: Line | None, missing: list[int]
) -> Piles:
    """Return the piles with the cards that were left out added, if only one place has room."""
    counted = sum(pile.count(UNKNOWN) for pile in (*piles.tableau, piles.stock, piles.waste))
    if not (rest := (UNKNOWN,) * (len(piles.unnamed(rules)) - counted)):
        return piles
    if missing:
        raise InputError(
            f"it has no column {missing[0]}, of the {rules.columns} that {rules} deals. If that is "
            f"empty, write `{missing[0]}: -`."
        )
    if stock is None:
        return replace(piles, stock=rest)
    if is_one_mark(stock.text):
        raise InputError(
            f"line {stock.number}: {shorten(stock.text, 20)} does not tell how many cards the "
            "stock has. Write their number, as in `Stock: 12`; or leave the line out, and count "
            "the waste."
        )
    if set(piles.stock) <= {UNKNOWN} and piles.waste and UNKNOWN not in piles.waste:
        return replace(piles, waste=rest + piles.waste)
    raise InputError(
        f"some cards have no place, {len(rest)} in all. Count the face-down cards again, or write "
        f"their number where they lie, as in `Stock: 7H KD {len(rest)}`."
    )
