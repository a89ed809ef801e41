"""Transitional probabilities."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, repeat
from math import inf, isfinite, log2
from statistics import fmean

from streamseg.errors import StreamsegError, check_choice
from streamseg.learners.base import Golds, Segmenter, State
from streamseg.learners.forgetting import FLOOR, Forgetting
from streamseg.learners.pair_counts import Pair, PairCounts, Symbol, WeightedMean
from streamseg.learners.state import pack, unpack
from streamseg.utterance import Cuts, Units

# A running mean carries rounding error, which must not decide a score that equals it.
_TIE = 1e-10


class TP(Segmenter):
    """Cut where the transition from one unit to the next is weak.

    Its familiarity with an item is the mean score of the pairs inside it. An unseen pair counts as
    0, or under ``mi`` as lower than any seen pair can score.

    Parameters
    ----------
    measure
        ``ftp`` (forward), ``btp`` (backward) or ``mi`` (mutual information).
    threshold
        ``relative`` cuts where the score is below both its neighbours. ``absolute`` cuts at or
        below the mean over the distinct pairs seen. ``gold-mean`` cuts below the mean at gold
        boundaries, and so uses gold. A number cuts at or below itself.
    unseen
        ``cut`` scores a pair never seen below every other; ``join`` never cuts it.
    decay
        The share of every count that is lost with each utterance.

    Examples
    --------
    >>> model = TP(threshold="absolute")
    >>> model.learn_many([tuple("abcd"), tuple("cdab"), tuple("abab")])
    >>> model.predict_one(tuple("abzab"))
    (2, 3)

    References
    ----------
    .. [1] Saksida, Langus & Nespor (2017). Co-occurrence statistics as a language-dependent cue
       for speech segmentation. Developmental Science 20(3).
    """

    without_gold = "choose another threshold than gold-mean"

    def __init__(
        self,
        measure: str = "ftp",
        threshold: float | str = "relative",
        unseen: str = "cut",
        decay: float = 0.0,
    ) -> None:
        check_choice("measure", measure, ("ftp", "btp", "mi"))
        check_choice("unseen", unseen, ("cut", "join"))
        if isinstance(threshold, str) or not isfinite(threshold):
            check_choice(
                "threshold, if not a number,", threshold, ("relative", "absolute", "gold-mean")
            )
        self.measure = measure
        self.threshold = threshold
        self.unseen = unseen
        self.decay = decay
        self._forgetting = Forgetting(decay)
        self._heard = 0
        self._clear()

    def _clear(self) -> None:
        self._counts = PairCounts(self.measure)
        weighted = self.uses_gold or (self.threshold, self.measure) == ("absolute", "mi")
        self._mean = WeightedMean(self._counts) if weighted else None

    @property
    def uses_gold(self) -> bool:
        return self.threshold == "gold-mean"

    def learn_one(self, x: Units, y: Sequence[int] | None = None) -> None:
        pairs: Iterable[Pair] = pairwise((None, *x, None))
        if self._mean is None:
            self._counts.add(zip(pairs, repeat(1)))
        else:
            self._add(Counter(pairs), self._at_boundaries([x], [y]))
        self._heard += 1
        if self._forgetting.due(self._heard):
            counts = self._forgetting.fade(self._counts.pairs)
            boundaries = self._mean.weights if self._mean else {}
            self._clear()
            self._add(counts, {pair: self._forgetting.scale(n) for pair, n in boundaries.items()})

    def learn_many(self, xs: Sequence[Units], ys: Golds = None) -> None:
        if self.decay or not xs:
            return super().learn_many(xs, ys)
        symbols: list[Symbol] = [None]
        for x in xs:
            symbols += x
            symbols.append(None)
        self._add(Counter(pairwise(symbols)), self._at_boundaries(xs, ys or repeat(None)))
        self._heard += len(xs)

    def _at_boundaries(
        self, xs: Iterable[Units], ys: Iterable[Sequence[int] | None]
    ) -> Mapping[Pair, float]:
        if not self.uses_gold:
            return {}
        return Counter([(x[cut - 1], x[cut]) for x, y in zip(xs, ys) for cut in self._need(y)])

    def _add(self, counts: Mapping[Pair, float], boundaries: Mapping[Pair, float]) -> None:
        if self._mean is None:
            self._counts.add(counts.items())
        elif self.uses_gold:
            self._mean.add(counts, boundaries)
        else:
            self._mean.add(counts, {pair: 1 for pair in counts if pair not in self._counts.pairs})

    def _ceiling(self) -> float:
        """The highest score that is cut."""
        if not self._counts.pairs:
            return inf
        if not isinstance(self.threshold, str):
            return self.threshold
        mean = self._mean.get() if self._mean else self._counts.mean_over_pairs()
        if mean is None:
            return -inf
        return mean - _TIE if self.uses_gold else mean + _TIE

    def predict_one(self, x: Units) -> Cuts:
        scores = self._counts.scores(pairwise((None, *x, None)))
        gaps = range(1, len(x))
        if self.threshold == "relative":
            cuts = [gap for gap in gaps if scores[gap - 1] > scores[gap] < scores[gap + 1]]
        else:
            ceiling = self._ceiling()
            cuts = [gap for gap in gaps if scores[gap] <= ceiling]
        if self.unseen == "join":
            cuts = [gap for gap in cuts if scores[gap] > -inf]
        return Cuts(cuts, x)

    def untrained_because(self) -> str | None:
        if self._mean and self._mean.get() is None and not self.decay:
            return "the training text has no word boundaries, so gold-mean has nothing to average"
        return None

    def unseen_gaps(self, x: Units) -> int:
        return len(x) - 1 - sum(map(self._counts.pairs.__contains__, pairwise(x)))

    def familiarity(self, x: Units) -> float:
        if len(x) < 2:
            raise StreamsegError("TP judges an item by its transitions, so it needs two units")
        floor = 0.0
        if self.measure == "mi":
            floor = log2(FLOOR) - 2 * log2(1 + sum(self._counts.firsts.values()))
        return fmean(max(score, floor) for score in self._counts.scores(pairwise(x)))

    def get_state(self) -> State:
        return {
            "heard": self._heard,
            "pairs": pack(self._counts.pairs),
            "firsts": pack(self._counts.firsts),
            "seconds": pack(self._counts.seconds),
            "mean": self._mean.get_state() if self._mean else None,
        }

    def set_state(self, state: State) -> None:
        self._heard = state["heard"]
        self._counts.pairs = unpack(state["pairs"])
        self._counts.firsts = unpack(state["firsts"])
        self._counts.seconds = unpack(state["seconds"])
        if self._mean:
            self._mean.set_state(state["mean"])
