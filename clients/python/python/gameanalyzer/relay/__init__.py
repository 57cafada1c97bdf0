"""Delivers the optimal play of a game to another service.

`python -m gameanalyzer.relay` does so for Redis and for a webhook. For another broker, write a
`Sink` and pass it to `deliver`.
"""

from ._delivery import Batch, Sink, deliver

__all__ = ["Batch", "Sink", "deliver"]
