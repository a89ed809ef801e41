"""Stages that work on any stream."""

from streamseg.stream.general import Mix, Sample, Shuffle, Take, Tee, Where
from streamseg.stream.stage import Flow, Stage

__all__ = ["Flow", "Mix", "Sample", "Shuffle", "Stage", "Take", "Tee", "Where"]
