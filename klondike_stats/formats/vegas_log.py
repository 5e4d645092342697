"""The dollars in a log of Vegas games: each row's net, its cards home, or the running balance."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from klondike_stats.errors import InputError, located, shorten
from klondike_stats.game.rules import Rules

MONEY = ("net", "cards", "balance")  # the meanings of the columns
Rows = Mapping[int, Mapping[str, str]]  # by their lines, with their cells by meaning
Amounts = dict[str, float]  # of one row, by meaning

_AMOUNT = re.compile(r"([-−–]|\((?=.*\))|\+?)(\d{1,3}(?:[,.'’]\d{3})+|\d{1,12})(?:[.,](\d\d?))?\)?")


def amount_in(text: str) -> float:
    """Return an amount as people write it, such as -32, −$1,250, 208.00 or ($47)."""
    if not (found := _AMOUNT.fullmatch(re.sub(r"[\s$€£₴]", "", text))):
        raise InputError(f"{shorten(text)} is no amount. Write a number, such as -32 or 208.")
    sign, whole, cents = found.groups("0")
    return float(re.sub(r"\D", "", whole) + "." + cents) * (1 if sign in "+" else -1)


def checked_amounts(rows: Rows, games: Mapping[int, int]) -> dict[int, Amounts]:
    """Return the amounts of the rows that have `games`. The others are totals, and are checked."""
    amounts = dict(_amounts_of({line: rows[line] for line in games}))
    for line in (line for line in games if any(amounts[line].values()) and not games[line]):
        raise InputError(f"line {line}: it has dollars or cards, but no game. Correct it.")
    totals = {name: sum(each.get(name, 0) for each in amounts.values()) for name in MONEY}
    for line, meaning in product(rows.keys() - games.keys(), MONEY):
        fitting = totals[meaning], totals[meaning] / max(1, len(games))  # or it is their mean
        with located(f"line {line}"):
            if (cell := rows[line].get(meaning)) and all(
                abs(amount_in(cell) - each) > 0.5 for each in fitting
            ):
                raise InputError("this is not the total of all the rows. Delete it.")
    return amounts


def _amounts_of(rows: Rows) -> Iterator[tuple[int, Amounts]]:
    """Yield each line with the amounts that its row gives. A balance becomes its change."""
    balance = 0.0
    for line, row in rows.items():
        with located(f"line {line}"):
            amounts = {meaning: amount_in(row[meaning]) for meaning in MONEY if row.get(meaning)}
        if "balance" in amounts:
            amounts["balance"], balance = amounts["balance"] - balance, amounts["balance"]
        yield line, amounts


def cards_for(net: float, games: int, rules: Rules) -> float:
    """Return the cards home that leave this net after so many games."""
    if rules.goal != "dollars" or not rules.card_price:
        raise InputError(
            f"Dollars are of Vegas games that pay for a card, and these are of {rules}. Give your "
            "rules, as in --rules vegas3."
        )
    return round((net + games * rules.stake) / rules.card_price, 6)


def check_possible(cards: float, wins: int, games: int, rules: Rules) -> None:
    """Refuse a total of cards that so many wins and games cannot bring home."""
    least, most = wins * rules.cards_to_win, games * rules.cards_to_win - (games - wins)
    if not least <= cards <= most:
        low, high = (rules.card_price * each - games * rules.stake for each in (least, most))
        raise InputError(
            f"{wins:,} won of {games:,} played bring {least:,} to {most:,} cards home, which nets "
            f"from {low:,.10g} to {high:,.10g} dollars after the stake. Correct the amount "
            "or the wins."
        )


def cards_home(amounts: Mapping[str, float], games: int, rules: Rules) -> int:
    """Return the cards that a row's games brought home, on which all its amounts must agree."""
    cards, *others = {
        amount if meaning == "cards" else cards_for(amount, games, rules)
        for meaning, amount in amounts.items()
    } or [None]
    if cards is None:
        raise InputError("its dollars are missing. Fill them in, or make that column notes.")
    if others or cards % 1:
        named = {"balance": "change of balance"}
        given = " and ".join(f"{named.get(n, n)} {amounts[n]:,.10g}" for n in amounts)
        raise InputError(
            f"{given} cannot come from {games:,} played at a stake of {rules.stake:g} and "
            f"{rules.card_price:g} a card. A net has the stake taken off and a loss its minus. A "
            "balance runs from zero, oldest first. Correct it, or give --stake and --card-price."
        )
    return int(cards)


def doubt_about(
    amounts: Sequence[Mapping[str, float]], games: Sequence[int], rules: Rules
) -> tuple[str, str] | None:
    """Return a column whose sound amounts can be read in another way too, and that way."""
    meaning, *others = {name for row in amounts for name in row} or ["balance"]
    values = [row.get(meaning, 0) for row in amounts]
    if others or not any(values[1:]):
        return None
    if meaning != "balance":
        is_total = values[3:] and sum(values) in (2 * values[0], 2 * values[-1])
        return (
            (meaning, "its first or last row may be a total. If so, delete it")
            if is_total
            else None
        )
    # Read backwards, each change has the other sign. That mostly gives no whole number of cards.
    if all(
        cards_for(-change, count, rules) % 1 == 0
        for change, count in zip(values, games, strict=True)
    ):
        return meaning, "its rows may run newest first. If so, turn them round"
    return None
