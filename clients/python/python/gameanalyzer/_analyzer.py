"""The methods that the module's functions and `Client` share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from . import _requests
from ._arguments import Algorithm, Content, Difficulty, Level, Numbers, Played, Shape, Strategy
from ._calls import Call, Solve
from ._errors import GameAnalyzerError
from ._many_games import BatchPredict, Export
from ._results import ChosenMove, Deal, Explanation, Prediction, Solution
from ._streams import Exchange, Review, Trace, VariantTrace

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")


class Analyzer(ABC):
    @abstractmethod
    def _exchange(self, call: Call[T], timeout: float | None) -> Exchange: ...

    def _finish(self, call: Call[T], timeout: float | None) -> T:
        exchange = self._exchange(call, timeout)
        while not call.is_done:
            exchange.advance()
        return call.result()

    def predict(
        self,
        nums: Numbers,
        played: Played = (),
        *,
        algorithm: Algorithm = "linear",
        timeout: float | None = None,
    ) -> Prediction:
        """Tells who wins under optimal play, by how much, and with which move.

        Args:
            nums: The whole array: a list, an iterator, a NumPy array or a column.
            played: The moves made so far, as in "RRLL" or ["right", Side.LEFT].
            algorithm: All give the same answer. The others are slower, and take fewer numbers.
            timeout: Seconds for the whole call, retries included. Every call takes it.
        """
        return self._finish(_requests.predict(nums, played, algorithm), timeout)

    def batch_predict(
        self,
        games: Iterable[Numbers],
        played: Iterable[Played] | None = None,
        *,
        timeout: float | None = None,
    ) -> list[Prediction | GameAnalyzerError]:
        """Predicts many games. One that cannot be played has its error in its place.

        Args:
            games: A list of arrays, a 2-D array or a column of lists.
            played: The moves made so far, with an entry for each game.
        """
        return self._finish(BatchPredict(games, played), timeout)

    def trace(
        self,
        nums: Numbers,
        played: Played = (),
        *,
        evaluate: bool = False,
        resume_after_ply: int = 0,
        timeout: float | None = None,
    ) -> Trace:
        """Streams optimal play, from the position after `played` to the end.

        Args:
            evaluate: Sets `evaluation` on every move.
            resume_after_ply: Skips the moves up to and including this ply.
        """
        call = _requests.trace(nums, played, evaluate=evaluate, resume_after_ply=resume_after_ply)
        return Trace(call, self._exchange(call, timeout))

    def review(
        self,
        nums: Numbers,
        played: Played,
        *,
        summary_only: bool = False,
        resume_after_ply: int = 0,
        timeout: float | None = None,
    ) -> Review:
        """Streams the moves in `played`, each graded against optimal play.

        Args:
            summary_only: Gives the summary and no moves.
            resume_after_ply: Skips the moves up to and including this ply.
        """
        call = _requests.review(
            nums, played, summary_only=summary_only, resume_after_ply=resume_after_ply
        )
        return Review(call, self._exchange(call, timeout))

    def explain(self, nums: Numbers, *, timeout: float | None = None) -> Explanation:
        """Tells why the line of a game of at most 500 numbers is best."""
        return self._finish(_requests.explain(nums), timeout)

    def solve(self, nums: Numbers, *, timeout: float | None = None) -> Solution:
        """Solves a game of any length while it reads it.

        Integers of any size, `Decimal`s and strings are exact, and a float counts as it
        prints. If `nums` raises an error, so does this.
        """
        return self._finish(Solve(nums), timeout)

    def export(
        self,
        games: Iterable[Numbers],
        played: Iterable[Played] | None = None,
        *,
        content: Content = "line",
        timeout: float | None = None,
    ) -> "pyarrow.Table":
        """Gives the moves or the results of many games as one table. Needs pyarrow.

        Args:
            games: A list of arrays, a 2-D array or a column of lists. A bad one fails the call.
            played: The moves made so far, with an entry for each game.
            content: "result" has a row for each game, and the others one for each move.
        """
        return self._finish(Export(games, played, content), timeout)

    def choose_move(
        self,
        nums: Numbers,
        played: Played = (),
        *,
        level: Level = "perfect",
        seed: int = 0,
        timeout: float | None = None,
    ) -> ChosenMove:
        """Makes the next move, as an opponent of this level would. One seed serves a game."""
        return self._finish(_requests.choose_move(nums, played, level, seed), timeout)

    def deal(
        self,
        *,
        length: int = 12,
        max_value: int = 99,
        difficulty: Difficulty = "medium",
        seed: int = 0,
        timeout: float | None = None,
    ) -> Deal:
        """Makes a puzzle of 8 to 64 numbers. The same arguments always give the same one."""
        return self._finish(_requests.deal(length, max_value, difficulty, seed), timeout)

    def trace_variant(
        self,
        nums: Numbers,
        *,
        shape: Shape = "row",
        player_one: Strategy = "best",
        player_two: Strategy = "best",
        outcome_only: bool = False,
        resume_after_ply: int = 0,
        timeout: float | None = None,
    ) -> VariantTrace:
        """Streams a game in which the numbers form a circle, or a player is greedy.

        Args:
            outcome_only: Gives the outcome and no moves.
            resume_after_ply: Skips the moves up to and including this ply.
        """
        call = _requests.trace_variant(
            nums,
            shape,
            player_one,
            player_two,
            outcome_only=outcome_only,
            resume_after_ply=resume_after_ply,
        )
        return VariantTrace(call, self._exchange(call, timeout))
