import pytest

import klondike_stats as ks
from klondike_stats.engine.state import LONGEST_COLUMN
from tests.helpers import referee_for

DOWNWARD = "KQJT98765432A"


def test_the_longest_column_fits():
    """Six face-down cards, then three runs from king to ace with a joker at each join."""
    runs = [
        [rank + suits[index % 2] for index, rank in enumerate(DOWNWARD)]
        for suits in ("SH", "HS", "CD", "DC")
    ]
    first, *wanted = [*runs[0], "X1", *runs[1], "X2", *runs[2]]
    # The stock gives 26 of the cards, and the tops of the other columns give the last 14.
    supply, spare = wanted[26:], runs[3]
    filler = spare[6:]
    columns = [filler[:1], filler[1:3], [], [], [], [], [*spare[:6], first]]
    columns[2] = supply[:3][::-1]
    columns[3] = supply[3:7][::-1]
    columns[4] = supply[7:12][::-1]
    columns[5] = [*filler[3:], *supply[12:][::-1]]
    deal, rules = (
        ks.Deal(tuple(map(tuple, columns)), tuple(wanted[:26])),
        ks.Rules("jokers", draw=1),
    )
    game, referee = deal.start(rules), referee_for(deal, rules)
    for card in wanted:
        if "draw" in game.moves:
            game = game.after("draw")
            referee.play("draw")
        (move,) = [move for move in game.moves if move.card == card and move.target == 7]
        game = game.after(move)
        referee.play(move)
    column = game.view.column(7)
    assert column.face_down + len(column.cards) == LONGEST_COLUMN == 47
    assert list(column.cards) == referee.up[6]
    assert sorted(game.moves) == sorted(referee.legal_moves())


@pytest.mark.parametrize(("preset", "columns", "stock"), [("double", 9, 59), ("jokers", 7, 26)])
def test_layouts(preset, columns, stock):
    (deal,) = ks.deal(preset)
    assert list(map(len, deal.tableau)) == list(range(1, columns + 1))
    assert len(deal.stock) == stock


@pytest.mark.parametrize(
    "policy",
    ["greedy", "classic", "expert", "search:budget=8"],
)
def test_bots_spend_jokers_and_free_them_again(policy):
    rules, spent, freed = ks.Rules("jokers"), 0, 0
    for deal, line in zip(
        ks.deal(rules, deals=30), ks.replay(rules, policy, 30)["line"], strict=True
    ):
        referee = referee_for(deal, rules)
        for move in line:
            hidden, bare = sum(map(len, referee.down)), bare_jokers(referee)
            referee.play(move)
            spent += bare_jokers(referee) < bare and sum(map(len, referee.down)) < hidden
            freed += bare_jokers(referee) > bare and not move.startswith("X")
    assert spent > 10
    assert freed > 10


def bare_jokers(referee):
    return sum(pile[-1].startswith("X") for pile in referee.up if pile)
