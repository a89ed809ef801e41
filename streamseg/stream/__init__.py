"""Stages that work on any stream."""

from streamseg.stream.stage import Flow, Stage

__all__ = ["Flow", "Stage"]
