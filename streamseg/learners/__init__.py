"""Incremental learners, and the classes that your own derive from."""

from streamseg.learners.base import Learner, Segmenter
from streamseg.learners.baseline import Baseline
from streamseg.learners.dibs import DiBS
from streamseg.learners.multicue import Dymulti, Multicue
from streamseg.learners.online_ag import OnlineAdaptorGrammar
from streamseg.learners.puddle import Puddle
from streamseg.learners.tp import TP
from streamseg.learners.venkataraman import Phocus, Venkataraman

__all__ = [
    "TP",
    "Baseline",
    "DiBS",
    "Dymulti",
    "Learner",
    "Multicue",
    "OnlineAdaptorGrammar",
    "Phocus",
    "Puddle",
    "Segmenter",
    "Venkataraman",
]
