"""Running totals, and the stage that keeps them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from operator import add, sub

from streamseg.errors import check_number
from streamseg.metrics.counts import Counts, count
from streamseg.metrics.scores import Scores
from streamseg.prediction import Segmented
from streamseg.stream import Stage
from streamseg.utterance import Units, split

Positions = Sequence[int]


class Tally:
    """The scores of the predictions added so far, or of the last ``window`` of them.

    >>> tally = Tally()
    >>> _ = tally.add(("a", "b", "c"), gold=(1,), cuts=(1, 2))
    >>> tally.scores()["token_fscore"]
    0.4
    """

    def __init__(self, window: int | None = None) -> None:
        self._window = window
        self._recent: deque[tuple[Units, Positions, Positions]] = deque()
        self._totals = Counts()
        self._gold: dict[Units, int] = {}
        self._predicted: dict[Units, int] = {}
        self._shared = 0

    def add(self, units: Units, gold: Positions, cuts: Positions) -> Counts:
        """Add a prediction, and give its own counts."""
        counts = count(len(units), gold, cuts)
        self._totals = Counts._make(map(add, self._totals, counts))
        for own, other, ends in (
            (self._gold, self._predicted, gold),
            (self._predicted, self._gold, cuts),
        ):
            start = 0
            for end in (*ends, None):
                word = units[start:end]
                tokens = own.get(word, 0)
                own[word] = tokens + 1
                if not tokens and word in other:
                    self._shared += 1
                start = end  # type: ignore[assignment]
        if self._window:
            self._recent.append((units, gold, cuts))
            if len(self._recent) > self._window:
                self.remove(*self._recent.popleft())
        return counts

    def remove(self, units: Units, gold: Positions, cuts: Positions) -> None:
        """Take back a prediction that was added."""
        self._totals = Counts._make(map(sub, self._totals, count(len(units), gold, cuts)))
        for own, other, ends in (
            (self._gold, self._predicted, gold),
            (self._predicted, self._gold, cuts),
        ):
            for word in split(units, ends):
                own[word] -= 1
                if not own[word]:
                    del own[word]
                    self._shared -= word in other

    def scores(self) -> Scores:
        return Scores(self._totals, (self._shared, len(self._predicted), len(self._gold)))


class Score(Stage):
    """Give each prediction its ``counts``, the ``scores`` so far and any ``window_scores``.

    Each learner and group is scored apart, from the start of each stream that the stage is called
    on. An utterance with no gold adds nothing.
    """

    def __init__(self, window: int | None = None) -> None:
        if window is not None:
            check_number("window", window, 1, whole=True)
        self.window = window

    def __call__(self, stream: Iterable[Segmented]) -> Iterator[Segmented]:
        tallies: dict[object, tuple[Tally, Tally | None]] = {}
        for step in stream:
            series = step.series
            if series not in tallies:
                tallies[series] = Tally(), Tally(self.window) if self.window else None
            whole, recent = tallies[series]
            units, gold = step.utterance[:2]
            counts = None
            if gold is not None:
                counts = whole.add(units, gold, step.cuts)
                if recent:
                    recent.add(units, gold, step.cuts)
            yield Segmented(*step[:8], counts, whole.scores(), recent.scores() if recent else None)
