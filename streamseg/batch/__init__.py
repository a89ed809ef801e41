"""Batch learners, and the protocols that buffer."""

from streamseg.batch.adaptor_grammar import AdaptorGrammar
from streamseg.batch.folds import Holdout, Rotate
from streamseg.batch.trained import Trained
from streamseg.batch.window import Window
from streamseg.protocol import Whole

__all__ = ["AdaptorGrammar", "Holdout", "Rotate", "Trained", "Whole", "Window"]
