"""A slow, obvious reading of rule lists, from the fair view. It shares no code with the kernels."""

import klondike_stats as ks

NUMBERS = {"true": 1, "false": 0, "ace": 1, "jack": 11, "queen": 12, "king": 13}
FLAGS = "is_draw is_recycle is_take_back from_waste from_column to_foundation to_column"


def is_twin(one, other):
    return (one.rank, one.is_red) == (other.rank, other.is_red) and one.suit != other.suit


def stock_plays(view):
    """Turn through this pass and the next, and count the seen cards that have a place."""
    on_top, recycles = {view.waste_top}, 0
    while "draw" in view.moves or ("recycle" in view.moves and not recycles):
        recycles += "recycle" in view.moves
        view = view.after("draw" if "draw" in view.moves else "recycle")
        on_top.add(view.waste_top)
    return sum(
        view.can_go_up(card)
        or any(
            card.fits_on(c.top) if c.top else c.is_empty and card.rank == 13 for c in view.columns
        )
        for card in on_top - {None}
    )


def facts(view, move, idle_passes, slow=False):
    """For one deck without jokers, and spaces that take kings."""
    card, after = move.card, view.after(move)
    source, target = (
        view.column(at) if isinstance(at, int) else None for at in (move.source, move.target)
    )
    heights = {suit: view.foundation_height(suit) for suit in "CDHS"}
    showing = [each for column in view.columns for each in column.cards]
    tops = [column.top for column in view.columns if column.top]
    leads = [c for c in view.columns if c.cards and (c.face_down or c.cards[0].rank < 13)]
    opened = after.column(move.source).top if source else card if target else None

    def welcome(other):
        return other.rank == 13 if move.empties_column else bool(opened) and other.fits_on(opened)

    freed = [column for column in leads if column != source and welcome(column.cards[0])]
    opposite = min(heights[suit] for suit in ("CS" if card and card.is_red else "DH"))
    under = view.waste[-2] if view.waste[1:] else None
    following = card and [
        each for each in showing if (each.suit, each.rank - 1) == (card.suit, card.rank)
    ]
    turning = [view.column(each.source).face_down for each in view.moves if each.turns_card]
    return {
        name: getattr(move, name) for name in [*FLAGS.split(), "turns_card", "empties_column"]
    } | {
        "splits_run": bool(source and target and move.cards_moved < len(source.cards)),
        "rank": card.rank if card else 0,
        "is_red": bool(card and card.is_red),
        "is_joker": False,
        "cards_moved": move.cards_moved,
        "source": source.number if source else 0,
        "target": target.number if target else 0,
        "face_down": source.face_down if source else 0,
        "target_face_down": target.face_down if target else 0,
        "target_height": target.face_down + len(target.cards) if target else 0,
        "to_space": bool(target and target.is_empty),
        "safe": move.to_foundation and card.rank <= max(2, opposite + 1),
        "frees_run": bool(freed),
        "freed_face_down": max((column.face_down for column in freed), default=0),
        "frees_waste": bool(view.waste_top and welcome(view.waste_top)),
        "frees_foundation": bool(
            (source and opened and view.can_go_up(opened))
            or (move.to_foundation and set(following) & set(tops))
        ),
        "next_showing": bool(following),
        "run_two_below": bool(card)
        and any(
            (c.cards[0].rank + 2, c.cards[0].is_red) == (card.rank, card.is_red) for c in leads
        ),
        "other_colour_wanted": bool(card)
        and any(
            (c.cards[0].rank + 1, c.cards[0].is_red) == (card.rank, card.is_red) for c in leads
        ),
        "twin_showing": bool(card) and any(is_twin(card, each) for each in showing),
        "twin_on_top": bool(card) and any(is_twin(card, each) for each in tops),
        "twin_waiting": bool(card) and any(is_twin(card, each.cards[0]) for each in leads),
        "twin_home": bool(card)
        and heights[dict(zip("CDHS", "SHDC", strict=True))[card.suit]] >= card.rank,
        "own_foundation": heights[card.suit] if card else 0,
        "opposite_foundation": opposite if card else 0,
        "lowest_foundation": min(heights.values()),
        "king_waiting": any(
            each and each.rank == 13 for each in [view.waste_top, *(c.cards[0] for c in leads)]
        ),
        "queen_waiting": any(
            each and each.rank == 12 for each in [view.waste_top, *(c.cards[0] for c in leads)]
        ),
        "stock_plays": slow and stock_plays(view),
        "stock_plays_after": slow and stock_plays(after),
        "spaces": sum(column.is_empty for column in view.columns),
        "all_face_down": sum(column.face_down for column in view.columns),
        "cards_turned": 21 - sum(column.face_down for column in view.columns),
        "deepest_to_turn": max(turning, default=0),
        "cards_home": view.cards_home,
        "under_rank": under.rank if under else 0,
        "under_plays": bool(
            move.from_waste and under and any(each.from_waste for each in after.moves)
        ),
        "stock_size": len(view.stock),
        "waste_size": len(view.waste),
        "moved_this_pass": view.moved_this_pass,
        "idle_passes": idle_passes + (not view.stock and not view.moved_this_pass),
        "stuck": not view.stock and not (view.moved_this_pass and "recycle" in view.moves),
        "recycles": view.recycles,
        "passes_left": 1000 if view.passes_left is None else view.passes_left,
        "moves_made": view.moves_made,
        "draw_count": view.rules.draw,
    }


def as_function(rules, base=None):
    """A policy that goes down these rules, and then lets `base` choose among what is left."""

    def play(view, moves):
        move = choose(view, moves)
        if move == "recycle":
            view.memo["idle"] = view.memo.get("idle", 0) + (not view.moved_this_pass)
        elif move != "draw":
            view.memo["idle"] = 0
        return move

    def choose(view, moves):
        known = {move: facts(view, move, view.memo.get("idle", 0)) | NUMBERS for move in moves}
        for rule in rules:
            matching = [m for m in moves if eval(rule.get("play") or rule["avoid"], known[m])]
            if "avoid" in rule:
                moves = [move for move in moves if move not in matching]
            elif matching:
                sign, keys = (-1, rule["least"]) if "least" in rule else (1, rule.get("most", "0"))
                keys = [keys] if isinstance(keys, str) else keys
                return max(matching, key=lambda m: [sign * eval(key, known[m]) for key in keys])
        if base:
            return base(view, moves) if moves else None
        return next(
            (m for m in moves if m.is_draw or (m.is_recycle and view.moved_this_pass)), None
        )

    return play


def lines(rules, policy, deals):
    return ks.replay(rules, policy, deals, seed=3)["line"].to_list()
