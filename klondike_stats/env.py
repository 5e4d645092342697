"""A Gymnasium environment: `gymnasium.make("klondike_stats.env:Klondike-v0", rules="draw3")`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from klondike_stats.api.deal import Position
from klondike_stats.engine.cards import NAMES, SUITS
from klondike_stats.engine.state import LONGEST_COLUMN
from klondike_stats.errors import InputError
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.notation import Move
from klondike_stats.game.rules import Rules
from klondike_stats.game.view import View
from klondike_stats.limits import MAX_DEAL_NUMBER, MAX_SEED, whole_number

Observation = dict[str, NDArray[np.int64]]

DRAW_ACTION, RECYCLE_ACTION, RESIGN_ACTION, _FIRST_CARD_ACTION = range(4)
EMPTY, HIDDEN = 0, 55  # in an observation; between them are the cards

_NUMBERS = {name: number for number, name in enumerate(NAMES.values(), 1)}


class KlondikeEnv(gymnasium.Env[Observation, np.int64]):
    """Klondike as a Gymnasium environment. `reset(seed=K)` deals deal K of `sample`.

    A card that goes up earns 1, and a take-back -1. An action outside `action_masks()` changes
    nothing but counts toward the move cap, since `check_env` and many learners try them. With
    `strict` it raises.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "draw3",
        sample: int = 0,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.rules, self.render_mode, self._strict = Rules.parse(rules), render_mode, strict
        self._sample = whole_number("sample", sample, 0, MAX_SEED)
        columns, talon, decks = self.rules.columns, self.rules.stock_size, self.rules.decks
        self._cards = 52 + self.rules.jokers
        self.action_space = spaces.Discrete(
            _FIRST_CARD_ACTION + decks * self._cards * (columns + 1)
        )
        piles: Any = spaces.Dict(
            columns=spaces.Box(0, HIDDEN, (columns, LONGEST_COLUMN), np.int64),
            stock=spaces.Box(0, HIDDEN, (talon,), np.int64),
            waste=spaces.Box(0, HIDDEN, (talon,), np.int64),
            foundations=spaces.Box(0, 13, (4 * decks,), np.int64),
            recycles=spaces.Box(0, self.rules.move_cap, (1,), np.int64),
        )
        self.observation_space = piles
        self._deal(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._deal(int(self.np_random.integers(2**62)) if seed is None else seed)
        return self._observation(), self._info()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        move, before = self.moves.get(int(action)), self._position.view.cards_home
        resigns = action == RESIGN_ACTION
        if move:
            self._set_position(self._position.after_code(move.code))
        elif self._strict and not resigns:
            raise InputError(
                f"Action {action} is illegal at deal {self._number}, move "
                f"{self._position.moves_made + 1}. Choose one that action_masks() allows."
            )
        self._steps += 1
        capped = self._steps >= self.rules.move_cap and not self._position.won
        ended = bool(resigns or (not self.moves and not capped))
        info = self._info() | {"illegal": not (move or resigns)}
        return (
            self._observation(),
            float(self._position.view.cards_home - before),
            ended,
            capped,
            info,
        )

    def action_masks(self) -> NDArray[np.int8]:
        mask = np.zeros(int(vars(self.action_space)["n"]), np.int8)
        mask[[RESIGN_ACTION, *self.moves]] = 1
        return mask

    @property
    def view(self) -> View:
        return self._position.view

    def render(self) -> Any:
        return str(self.view) if self.render_mode == "ansi" else None

    def _deal(self, number: int) -> None:
        self._number, self._steps = whole_number("seed", number, 0, MAX_DEAL_NUMBER), 0
        cards = shuffled(self.rules, self._sample, self._number, self._number + 1)[0]
        self._set_position(Position.dealt(self.rules, cards))

    def _set_position(self, position: Position) -> None:
        """Make this the current position, and map action numbers to its legal moves.

        An action is a card and its target. A card's second copy has actions of its own.
        """
        self._position, met = position, Counter[int]()
        self.moves: dict[int, Move] = {}
        for move in position.moves:
            if not move.card:
                self.moves[DRAW_ACTION if move.is_draw else RECYCLE_ACTION] = move
                continue
            places = self.rules.columns + 1
            first = (_NUMBERS[move.card] - 1) * places + (
                move.target if isinstance(move.target, int) else 0
            )
            self.moves[_FIRST_CARD_ACTION + first + met[first] * self._cards * places] = move
            met[first] += 1

    def _observation(self) -> Observation:
        view, size = self.view, self.rules.stock_size
        tops = sorted(view.foundations, key=lambda top: -top.rank)
        heights = [[*(top.rank for top in tops if top.suit == suit), 0, 0] for suit in SUITS]
        columns = [[None] * column.face_down + [*column.cards] for column in view.columns]
        return {
            "columns": np.array([_padded(cards, LONGEST_COLUMN) for cards in columns]),
            "stock": _padded(view.stock, size),
            "waste": _padded(view.waste[::-1], size),
            "foundations": np.array(
                [each[: self.rules.decks] for each in heights], np.int64
            ).ravel(),
            "recycles": np.array([view.recycles], np.int64),
        }

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks(), "won": self._position.won}


def _padded(cards: Sequence[str | None], size: int) -> NDArray[np.int64]:
    numbers = [_NUMBERS[card] if card else HIDDEN for card in cards]
    return np.array(numbers + [EMPTY] * (size - len(numbers)), np.int64)


gymnasium.register("Klondike-v0", "klondike_stats.env:KlondikeEnv")
