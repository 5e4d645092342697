"""`classic` as a user's function. With one deck it gives the same lines as the built-in.

klondike-stats simulate --policy experiments/examples/classic_by_hand.py:play --deals 1000
"""

import klondike_stats as ks


def play(view: ks.View, moves: list[ks.Move]) -> ks.Move | None:
    """`moves` lists sources and targets left to right, so the first that fits is the leftmost."""
    runs, from_waste, up, take_backs, splits = [], [], [], [], []
    for move in moves:
        if move.to_foundation:
            up.append(move)
        elif move.from_waste:
            from_waste.append(move)
        elif move.turns_card or (move.empties_column and move.card.rank < 13):
            runs.append(move)
        elif move.is_take_back and move.card.rank < 13:
            take_backs.append(move)
        elif move.from_column and not move.empties_column:
            splits.append(move)
    if runs:  # from the column with the most face-down cards, the rightmost on ties
        return max(runs, key=lambda move: (view.column(move.source).face_down, move.source))
    if from_waste or up:
        return (from_waste or up)[0]
    for move in take_backs:
        if takes_a_card(view, move.card):
            return move
    for move in splits:
        card = view.column(move.source).cards[-move.cards_moved - 1]
        if card.rank > 1 and view.can_go_up(card):  # a started foundation needs it next
            return move
    turn = moves[-1]
    return turn if turn.is_draw or (turn.is_recycle and view.moved_this_pass) else None


def takes_a_card(view: ks.View, host: ks.Card) -> bool:
    """Whether a whole run or the waste card could go on it."""
    for column in view.columns:
        if column.cards and column.cards[0].fits_on(host):
            return True
    return bool((top := view.waste_top) and top.fits_on(host))
