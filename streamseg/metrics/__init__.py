"""Running scores."""

from streamseg.metrics.counts import Counts
from streamseg.metrics.metric import Metric, pairs
from streamseg.metrics.scoreboard import Scoreboard
from streamseg.metrics.scores import SCORE_NAMES, Scores
from streamseg.metrics.tally import Score, Tally

__all__ = ["SCORE_NAMES", "Counts", "Metric", "Score", "Scoreboard", "Scores", "Tally", "pairs"]
