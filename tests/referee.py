"""A slow, plain second reading of the rules. It shares no code with the package.

Cards are their names, piles are lists, and every move is checked from first principles.
"""

import copy
from dataclasses import dataclass

RANKS = "A23456789TJQK"


class IllegalMoveError(AssertionError):
    pass


@dataclass(frozen=True)
class House:
    """The rules of the house."""

    draw: int = 3
    passes: int | None = None
    take_backs: bool = True
    sight: str = "packet"
    decks: int = 1
    foundation_points: int = 10
    waste_points: int = 5
    turn_points: int = 5
    take_back_penalty: int = 15
    recycle_penalty: int = 20
    free_recycles: int = 0
    score_floor: bool = False
    spaces: str = "king"
    runs: str = "part"
    scoring: str = "standard"

    @classmethod
    def like(cls, rules):
        return cls(**{name: getattr(rules, name) for name in cls.__dataclass_fields__})


def is_joker(card):
    return card[0] == "X"


def rank(card):
    return RANKS.index(card[0]) + 1


def builds_on(card, host):
    if is_joker(card) or is_joker(host):
        return True
    return rank(card) + 1 == rank(host) and (card[1] in "DH") != (host[1] in "DH")


class Referee:
    def __init__(self, tableau, stock, house):
        self.house = house
        self.down = [list(column[:-1]) for column in tableau]
        self.up = [list(column[-1:]) for column in tableau]
        # Stock cards carry their place in the deal, since with two decks a name is not enough.
        self.stock = list(enumerate(stock))
        self.waste = []
        self.unseen = set(range(len(stock)))
        self.foundations = {suit: [0] * house.decks for suit in "CDHS"}
        self.goal = sum(not is_joker(card) for pile in (*tableau, stock) for card in pile)
        self.score = self.moves = self.recycles = 0

    @property
    def cards(self):
        return sum(map(sum, self.foundations.values()))

    @property
    def won(self):
        return self.cards == self.goal

    def copy(self):
        twin = copy.copy(self)
        twin.down, twin.up = [list(pile) for pile in self.down], [list(pile) for pile in self.up]
        twin.stock, twin.waste, twin.unseen = list(self.stock), list(self.waste), set(self.unseen)
        twin.foundations = {suit: list(heights) for suit, heights in self.foundations.items()}
        return twin

    def goes_up(self, card):
        return not is_joker(card) and rank(card) - 1 in self.foundations[card[1]]

    def takes(self, column, card):
        if self.up[column]:
            return builds_on(card, self.up[column][-1])
        highest_rank = self.goal // (4 * self.house.decks)  # the king, in a full pack
        return is_joker(card) or self.house.spaces == "any" or rank(card) == highest_rank

    def may_move(self, source, count):
        """Whether so many cards may go from there to a column."""
        whole_only = self.house.runs == "whole" and source not in ("W", "F")
        return not whole_only or count == len(self.up[int(source) - 1])

    def may_recycle(self):
        within_limit = self.house.passes is None or self.recycles + 1 < self.house.passes
        return not self.stock and bool(self.waste) and within_limit

    def liftable(self):
        """Each card that could be picked up, where from, and how many cards would go."""
        for column, pile in enumerate(self.up):
            for depth, card in enumerate(pile):
                yield card, str(column + 1), len(pile) - depth
        if self.waste:
            yield self.waste[-1][1], "W", 1
        for suit, heights in self.foundations.items() if self.house.take_backs else ():
            for height in set(heights) - {0}:
                yield RANKS[height - 1] + suit, "F", 1

    def legal_moves(self):
        moves = ["draw"] if self.stock else ["recycle"] if self.may_recycle() else []
        for card, source, count in self.liftable():
            if count == 1 and source != "F" and self.goes_up(card):
                moves.append(f"{card}:{source}>F")
            for column in range(len(self.up)):
                if (
                    str(column + 1) != source
                    and self.takes(column, card)
                    and self.may_move(source, count)
                ):
                    moves.append(f"{card}:{source}>{column + 1}")
        return moves

    def play(self, move):
        require(not self.won, move, "the game is over")
        if move == "draw":
            self._draw()
        elif move == "recycle":
            self._recycle()
        else:
            self._move_cards(move)
        if self.waste:
            self.unseen.discard(self.waste[-1][0])
        if self.house.score_floor:
            self.score = max(0, self.score)
        self.moves += 1

    def _draw(self):
        require(self.stock, "draw", "the stock is empty")
        packet, self.stock = self.stock[: self.house.draw], self.stock[self.house.draw :]
        self.waste += packet
        if self.house.sight == "packet":
            self.unseen -= {place for place, _ in packet}

    def _recycle(self):
        require(self.may_recycle(), "recycle", "no recycle is allowed now")
        self.stock, self.waste = self.waste, []
        self.recycles += 1
        charged = (1, 3) if self.house.scoring == "windows" else (3,)
        if self.house.draw in charged and self.recycles > self.house.free_recycles:
            self.score -= self.house.recycle_penalty

    def _move_cards(self, move):
        card, places = move.split(":")
        source, target = places.split(">")
        require(source != target, move, "it goes nowhere")
        if self.house.runs == "whole" and target != "F" and source not in ("W", "F"):
            require(self.up[int(source) - 1][:1] == [card], move, "only whole runs move")
        lifted = self._lift(move, card, source)
        if target == "F":
            require(len(lifted) == 1 and self.goes_up(card), move, "no foundation takes it")
            heights = self.foundations[card[1]]
            heights[heights.index(rank(card) - 1)] += 1
            self.score += self.house.foundation_points
        else:
            require(self.takes(int(target) - 1, card), move, "the column does not take it")
            self.up[int(target) - 1] += lifted
            points = {"W": self.house.waste_points, "F": -self.house.take_back_penalty}
            self.score += points.get(source, 0)

    def _lift(self, move, card, source):
        if source == "W":
            require(self.waste and self.waste[-1][1] == card, move, "it is not on the waste")
            return [self.waste.pop()[1]]
        if source == "F":
            require(self.house.take_backs and not is_joker(card), move, "no take-backs")
            heights = self.foundations[card[1]]
            require(rank(card) in heights, move, "it is not on top of a foundation")
            heights[heights.index(rank(card))] -= 1
            return [card]
        column = int(source) - 1
        pile = self.up[column]
        require(card in pile, move, "it is not face up there")
        lifted, self.up[column] = pile[pile.index(card) :], pile[: pile.index(card)]
        if not self.up[column] and self.down[column]:
            self.up[column] = [self.down[column].pop()]
            self.score += self.house.turn_points
        return lifted

    def auto_complete(self):
        """The moves with which auto-complete would win from here, or None if it does not apply."""
        if any(self.down) or self.unseen:
            return None
        trial, line, idle_recycles = self.copy(), [], 0
        while not trial.won and idle_recycles < 2:
            tops = [(pile[-1], number) for number, pile in enumerate(trial.up, 1) if pile]
            tops += [(card, "W") for _, card in trial.waste[-1:]]
            moves = [f"{card}:{place}>F" for card, place in tops if trial.goes_up(card)]
            moves += ["draw"] * bool(trial.stock) + ["recycle"] * trial.may_recycle()
            if not moves:
                return None
            trial.play(moves[0])
            line.append(moves[0])
            idle_recycles = 0 if ":" in moves[0] else idle_recycles + (moves[0] == "recycle")
        return line if trial.won else None

    def counters(self):
        return {name: getattr(self, name) for name in ("cards", "score", "moves", "recycles")}


def require(condition, move, reason):
    if not condition:
        raise IllegalMoveError(f"{move} is illegal: {reason}")


def after(tableau, stock, house, line):
    """The referee once it has played a whole line."""
    referee = Referee(tableau, stock, house)
    for move in line:
        referee.play(move)
    return referee
