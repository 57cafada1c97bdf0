"""What calls return. A margin is always player one's final score minus player two's.

The extension fills these by position, so the order of fields and members is fixed.
"""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum
from itertools import count, cycle, islice
from typing import TypeAlias

# An `int` if every number of the game is whole, and otherwise an exact `Decimal`.
Figure: TypeAlias = int | Decimal


def _short(member: Enum) -> str:
    return f"{type(member).__name__}.{member.name}"


class Player(IntEnum):
    """Player one moves first, and wins a tie."""

    ONE = 1
    TWO = 2

    def __repr__(self) -> str:
        return _short(self)


class _Word(StrEnum):
    def __repr__(self) -> str:
        return _short(self)


class Side(_Word):
    """An end of what is left of the array."""

    LEFT = "left"
    RIGHT = "right"


class Grade(_Word):
    """A best move loses nothing, a mistake loses points, and a blunder loses the game."""

    BEST = "best"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


class Stakes(_Word):
    """What depends on the choice between two moves: nothing, the margin or the winner."""

    NONE = "none"
    POINTS = "points"
    GAME = "game"


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The margin that each move leads to, if play is optimal after it."""

    margin_if_left: Figure
    margin_if_right: Figure


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game ends. On a tie, the winner is player one."""

    winner: Player
    tied: bool
    margin: Figure
    player_one_score: Figure
    player_two_score: Figure


@dataclass(frozen=True, slots=True)
class Prediction(Outcome):
    """How a game ends if play is optimal from a position on.

    The last three fields are about the next move, and are None once the game is over.
    `evaluation` is None too if the sums pass 64 bits.
    """

    next_player: Player | None
    best_side: Side | None
    evaluation: Evaluation | None


@dataclass(frozen=True, slots=True)
class Move:
    """A move, with the scores after it. `ply` counts from 1, and `index` from 0.

    `evaluation` is the choice that the player had. `trace` gives it only on request.
    """

    ply: int
    player: Player
    side: Side
    index: int
    value: Figure
    player_one_score: Figure
    player_two_score: Figure
    evaluation: Evaluation | None


@dataclass(frozen=True, slots=True)
class ReviewedMove(Move):
    """A graded move. `points_lost` is how far it lowered the score that its player could secure."""

    evaluation: Evaluation
    grade: Grade
    points_lost: Figure
    stakes: Stakes


@dataclass(frozen=True, slots=True)
class PlayerSummary:
    """One player's moves in all. `decision_count` counts those that had stakes."""

    points_lost: Figure
    best_count: int
    mistake_count: int
    blunder_count: int
    decision_count: int


@dataclass(frozen=True, slots=True)
class ReviewSummary:
    """The predictions before the first move and after the last, and how each player did."""

    before: Prediction
    after: Prediction
    player_one: PlayerSummary
    player_two: PlayerSummary


@dataclass(frozen=True, slots=True)
class Block:
    """Neighbouring numbers that act as one. Whoever opens it gains `worth` on the opponent."""

    start: int
    length: int
    worth: Figure


@dataclass(frozen=True, slots=True)
class Fusion:
    """A peak and its neighbours, which become one block that is worth left - peak + right."""

    left: Block
    peak: Block
    right: Block


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a line is best: `fusions` leave `blocks`, of which play takes the larger end.

    `rows[i][k]` is what the player to move gains on the opponent from `nums[i : i + k + 1]`.
    """

    prediction: Prediction
    rows: list[list[Figure]] = field(repr=False)
    blocks: list[Block]
    fusions: list[Fusion]


@dataclass(frozen=True, slots=True)
class SolvedMove:
    """A move of a solved game. `ply` counts from 1, and its number is `nums[index]`."""

    ply: int
    player: Player
    side: Side
    index: int


@dataclass(frozen=True, slots=True)
class Solution:
    """How a game of any numbers ends, and its optimal line as runs of moves from one side.

    The first run is from `first_side`, which is None in the empty game, and each
    later one from the other side than the run before it.
    """

    winner: Player
    tied: bool
    margin: Decimal
    player_one_score: Decimal
    player_two_score: Decimal
    number_count: int
    first_side: Side | None
    run_lengths: "array[int]" = field(repr=False)

    def moves(self) -> Iterator[SolvedMove]:
        """The optimal line, made as it is asked for."""
        ends = [(Side.LEFT, count()), (Side.RIGHT, count(self.number_count - 1, -1))]
        runs = cycle(ends if self.first_side == Side.LEFT else ends[::-1])
        plies, players = count(1), cycle(Player)
        for length, (side, indexes) in zip(self.run_lengths, runs, strict=False):
            for index in islice(indexes, length):
                yield SolvedMove(next(plies), next(players), side, index)


@dataclass(frozen=True, slots=True)
class ChosenMove:
    """An opponent's move, and the prediction for the position after it."""

    move: Move
    prediction: Prediction


@dataclass(frozen=True, slots=True)
class Deal:
    """A puzzle: an array that player one can win."""

    nums: list[int]
    prediction: Prediction
