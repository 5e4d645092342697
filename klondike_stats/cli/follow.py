"""`odds --follow`: advice for one move after another, while a person plays."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from klondike_stats.errors import InputError, harmless
from klondike_stats.formats.parsing import words_of
from klondike_stats.game.notation import parse_card
from klondike_stats.game.position import Position

Step = list[str]  # a move, and the cards that it turned up

_HOW = (
    "Play the plan. Then type the cards that turned up, or just Enter if none did. Or type the "
    "move that you made instead, such as 4S>3, 7>3 or d. Type q to leave."
)


def play_along(position: Position, advise: Callable[[Any], Sequence[str]], line: list[str]) -> None:
    """Give advice until the game ends or the player leaves. Each move is added to `line`."""
    print(_HOW, file=sys.stderr)
    while position.moves and not position.finishes_itself:
        if not (answer := _ask(position, [[move] for move in advise(position)])):
            return
        position, moves = answer
        line += moves
    is_won = position.won or position.finishes_itself
    print("The game is won: every card goes up." if is_won else "No move is left.", file=sys.stderr)


def _ask(position: Position, plan: list[Step]) -> tuple[Position, list[str]] | None:
    """Read lines until one fits. Return the position that it leads to and its moves, or None."""
    while True:
        cards = _cards_to_name(position, plan)
        sys.stdout.flush()
        prompt = {0: "Enter", 1: "The card"}.get(cards, f"The {cards} cards, as they were turned")
        print(
            f"\n{prompt if plan else 'q'}, or another move: ", end="", file=sys.stderr, flush=True
        )
        typed = sys.stdin.readline()
        words = words_of(typed.replace("=", " ").replace("+", " "))
        if not typed or not (words or plan) or typed.strip().lower() in ("q", "quit", "exit"):
            print(file=sys.stderr)
            return None
        try:
            steps = _steps(words, plan)
            if words and not parse_card(words[-1]) and _cards_to_name(position, steps):
                plan = steps
            elif len(steps[-1]) - 1 < (needed := _cards_to_name(position, steps)):
                print(f"That turns up {needed} of the unknown cards. Type each.", file=sys.stderr)
            else:
                return _played(position, steps)
        except InputError as error:
            print(
                f"{harmless(str(error))} Type a card as 7H or 10S, or q to leave.", file=sys.stderr
            )


def _steps(words: list[str], plan: list[Step]) -> list[Step]:
    """Return the moves that a line types, or else the plan. A card belongs to the move before."""
    steps = [] if words and not parse_card(words[0]) else [[*step] for step in plan]
    for word in words:
        if steps and parse_card(word):
            steps[-1].append(word)
        else:
            steps.append([word])
    return steps


def _cards_to_name(position: Position, steps: list[Step]) -> int:
    """Return how many unknown cards the last of these moves turns up."""
    if not steps:
        return 0
    before, _ = _played(position, steps[:-1])
    return before.unknown - before.after_code(before.move(steps[-1][0]).code).unknown


def _played(position: Position, steps: list[Step]) -> tuple[Position, list[str]]:
    """Return the position after these moves, and the moves as `--line` takes them."""
    line = []
    for move, *cards in steps:
        named = "+".join(str(parse_card(card)) for card in cards)
        line.append(position.move(move) + (named and f"={named}"))
        position = position.after(line[-1])
    return position, line
