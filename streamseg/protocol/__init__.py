"""Protocols decide what a learner sees and when. `Segment` runs them on a stream."""

from streamseg.protocol.base import Online, Protocol
from streamseg.protocol.buffered import Whole
from streamseg.protocol.segment import Segment, default_protocol

__all__ = ["Online", "Protocol", "Segment", "Whole", "default_protocol"]
