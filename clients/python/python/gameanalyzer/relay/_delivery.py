"""Cuts a replay into batches, and hands them to a sink in order."""

import hashlib
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Protocol, TypeAlias

from .. import _native
from .._arguments import Numbers
from .._client import Client
from .._local import Local
from .._results import Figure, Move, Outcome

MOVES_IN_A_BATCH = 1000

Fields: TypeAlias = dict[str, int | str]


@dataclass(frozen=True, slots=True)
class Batch:
    """The next moves of a replay, ready for JSON. Figures are strings, so that they stay exact.

    Attributes:
        digest: The SHA-256 of the game's numbers, in hexadecimal. "0.10" and 0.1 have the same.
        outcome: `winner`, `margin`, `player_one_score`, `player_two_score` and `move_count`.
        moves: Each has `ply`, `player`, `side`, `index`, `value` and the two scores. They end at
            a ply that 1,000 divides, or at the last. There are none if all were delivered before.
        remaining: How many moves later batches have.
    """

    digest: str
    outcome: Fields
    moves: list[Fields]
    remaining: int


class Sink(Protocol):
    """Where a replay goes. An error from either method ends the delivery."""

    def last_ply(self, digest: str, /) -> int:
        """The last ply that has arrived of the game with this digest, or 0."""

    def send(self, batch: Batch, /) -> None:
        """Returns once the batch has arrived."""


def deliver(nums: Numbers, sink: Sink, client: Client | None = None) -> None:
    """Sends `sink` the moves of optimal play that it lacks. After any failure, call it again.

    Args:
        nums: Any numbers that `trace` takes.
        client: Asks a server for the moves. Without it, they are made in this process.
    """
    spelled = _native.spell(nums)
    digest = hashlib.sha256(spelled).hexdigest()
    texts = spelled.decode().split(",") if spelled else []
    ply = sink.last_ply(digest)
    with (client or Local()).trace(texts, resume_after_ply=ply) as trace:
        outcome, moves = _outcome(trace.prediction, len(texts)), map(_move, trace)
        while True:
            batch = list(islice(moves, MOVES_IN_A_BATCH - ply % MOVES_IN_A_BATCH))
            ply += len(batch)
            sink.send(Batch(digest, outcome, batch, len(texts) - ply))
            if ply == len(texts) or not batch:
                return


def _text(figure: Figure) -> str:
    """With no exponent, as the API writes it."""
    return f"{figure:f}" if isinstance(figure, Decimal) else str(figure)


def _outcome(it: Outcome, move_count: int) -> Fields:
    return {
        "winner": it.winner.value,
        "margin": _text(it.margin),
        "player_one_score": _text(it.player_one_score),
        "player_two_score": _text(it.player_two_score),
        "move_count": move_count,
    }


def _move(it: Move) -> Fields:
    return {
        "ply": it.ply,
        "player": it.player.value,
        "side": it.side.value,
        "index": it.index,
        "value": _text(it.value),
        "player_one_score": _text(it.player_one_score),
        "player_two_score": _text(it.player_two_score),
    }


class DeliveryError(Exception):
    """One of the package's own sinks cannot go on."""
