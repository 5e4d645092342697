"""Our own table of a position, as commands print it, with its columns running down the page."""

import re
from collections.abc import Iterator

from klondike_stats.engine.cards import UNKNOWN
from klondike_stats.errors import located
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.parsing import lines_of, parse_cards, piles_down_the_page, top_cards
from klondike_stats.game.piles import Piles
from klondike_stats.game.position import Position

OUR_TABLE = re.compile(
    r"Stock (\d{1,2}) +Waste (\d{1,2}): (.*?) +Foundations: (.*?) +Score (-?\d{1,9})"
    r"(?: +Recycles (\d{1,6}))? *\n(?:\s*\n)?( *)(1   2 .*)\n((?:.*\S.*\n?)*)",
    re.IGNORECASE,
)
_A_PILE = re.compile(r"(stock|waste|foundations?|recycles?)\s*[:=]", re.IGNORECASE)


def our_tables(text: str, context: ReadContext) -> Iterator[Position]:
    """Yield each table's position. Prose below the first is a command's output, and is ignored."""
    line, counted, above = 1, 0, OUR_TABLE.split(text, 1)[0].count("\n")
    for number, said in lines_of(text):
        if number <= above or _A_PILE.match(said):
            with located(f"line {number}"):
                context.skip_line(said)
    for table in OUR_TABLE.finditer(text):
        line, counted = line + text.count("\n", counted, table.start()), table.start()
        stock, waste, fan, home, score, recycles, indent, numbers, body = table.groups()
        starts = range(len(indent), len(indent) + 4 * len(numbers.split()), 4)
        rows = [[row[start : start + 3] for start in starts] for row in body.splitlines()]
        with located(f"table at line {line}"):
            rules = context.at(line).rules
            shown, tops = (
                parse_cards(cards.strip("-").split(), "its first line") for cards in (fan, home)
            )
            tableau = piles_down_the_page(rows, len(starts))
            piles = Piles(
                tableau,
                tuple(column.count(UNKNOWN) for column in tableau),
                (UNKNOWN,) * int(stock),
                (UNKNOWN,) * (int(waste) - len(shown)) + shown,
                top_cards(tops, rules.decks),
                int(recycles or 0),
                counters={"score": int(score)},
            )
            yield Position.of(rules, piles)
