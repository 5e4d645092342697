"""The dollars in a log of Vegas games: each row's net, its cards home, or the running balance."""

import re
from collections.abc import Iterator, Mapping

from klondike_stats.errors import InputError, located, shorten
from klondike_stats.game.rules import Rules

MONEY = ("net", "cards", "balance")  # the meanings of the columns

_AMOUNT = re.compile(r"([-−–]|\((?=.*\))|\+?)(\d{1,3}(?:[,.'’]\d{3})+|\d{1,12})(?:[.,](\d\d?))?\)?")


def amount_in(text: str) -> float:
    """Return an amount as people write it, such as -32, −$1,250, 208.00 or ($47)."""
    if not (found := _AMOUNT.fullmatch(re.sub(r"[\s$€£₴]", "", text))):
        raise InputError(f"{shorten(text)} is no amount. Write a number, such as -32 or 208.")
    sign, whole, cents = found.groups("0")
    return float(re.sub(r"\D", "", whole) + "." + cents) * (1 if sign in "+" else -1)


def amounts_of(rows: Mapping[int, Mapping[str, str]]) -> Iterator[tuple[int, dict[str, float]]]:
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
            f"from {low:,g} to {high:,g} dollars after the stake. Correct the amount or the wins."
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
        raise InputError(
            f"its amounts disagree, or cannot come from a stake of {rules.stake:g} and "
            f"{rules.card_price:g} a card. A net has the stake taken off, and a balance runs from "
            "zero, the oldest game first. Correct them, or give --stake and --card-price."
        )
    return int(cards)
