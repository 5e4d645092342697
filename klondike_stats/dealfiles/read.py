"""Reading a deal file of any format, and dealing PySolFC's numbered games."""

from dataclasses import replace

from klondike_stats.dealfiles.json_deals import holds_json, json_deals
from klondike_stats.dealfiles.text_deals import text_deals
from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.game.deal import Deal
from klondike_stats.game.rules import Rules
from klondike_stats.limits import whole_number
from klondike_stats.textfiles import PathLike, read_text


def read_deals(path: PathLike, rules: Rules) -> list[Deal]:
    """Every deal in a file, numbered by position. One bad deal refuses the whole file."""
    text = read_text(path)
    deals: list[Deal] = []
    skipped: list[int] = []
    try:
        for place, deal in (
            json_deals(text, skipped) if holds_json(text) else text_deals(text, rules, skipped)
        ):
            try:
                deal.check(rules)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            deals.append(replace(deal, number=len(deals)))
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if not deals:
        raise InputError(f"{path} holds no deal. Give JSON, Solvitaire JSON, PySol text or digits.")
    if skipped:
        lines = text.split("\n")
        shown = [f"line {number}, {shorten(lines[number - 1], 30)}" for number in skipped[:3]]
        more = f"; and {len(skipped) - 3:,} more" * bool(skipped[3:])
        warn(f"{path}: skipped as titles: {'; '.join(shown)}{more}. Start comments with #.")
    return deals


def pysol_game(number: int, rules: Rules) -> Deal:
    """The Klondike deal that PySolFC gives this game number."""
    from pysol_cards.cards import CardRenderer
    from pysol_cards.deal_game import Game
    from pysol_cards.random_base import RandomBase

    number = whole_number("pysol_game", number, 1, 10**20 - 1)
    if rules.decks != 1 or rules.jokers:
        raise InputError("PySolFC's game numbers deal one deck without jokers. Use other rules.")
    if number == 32000:
        raise InputError(
            "pysol-cards and PySolFC deal game 32000 differently. Type it in and use --file."
        )
    layout = Game("klondike", number, RandomBase.DEALS_PYSOLFC).calc_layout_string(
        CardRenderer(True)
    )
    ((_, deal),) = text_deals(layout, rules, [])
    return replace(deal, id=f"pysol-{number}")
