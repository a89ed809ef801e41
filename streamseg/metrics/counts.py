"""What one prediction adds to the scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple


class Counts(NamedTuple):
    """Counts that add up over utterances. All scores but the type scores follow from them.

    ``over_words``, ``under_words`` and ``mis_words`` sort the gold words that were not found. The
    ``pairs`` are pairs of units within one word. The last three let the scores of cutting nowhere
    and everywhere be derived.
    """

    utterances: int = 0
    length: int = 0
    gold_words: int = 0
    predicted_words: int = 0
    correct_words: int = 0
    correct_cuts: int = 0
    over_words: int = 0
    under_words: int = 0
    mis_words: int = 0
    gold_pairs: int = 0
    predicted_pairs: int = 0
    shared_pairs: int = 0
    utterance_pairs: int = 0
    one_word_utterances: int = 0
    one_unit_words: int = 0

    def cutting_nowhere(self) -> "Counts":
        """The counts of the p=0 baseline on the same text."""
        return self._replace(
            predicted_words=self.utterances,
            correct_words=self.one_word_utterances,
            correct_cuts=0,
            over_words=0,
            under_words=self.gold_words - self.one_word_utterances,
            mis_words=0,
            predicted_pairs=self.utterance_pairs,
            shared_pairs=self.gold_pairs,
        )

    def cutting_everywhere(self) -> "Counts":
        """The counts of the p=1 baseline on the same text."""
        return self._replace(
            predicted_words=self.length,
            correct_words=self.one_unit_words,
            correct_cuts=self.gold_words - self.utterances,
            over_words=self.gold_words - self.one_unit_words,
            under_words=0,
            mis_words=0,
            predicted_pairs=0,
            shared_pairs=0,
        )


as_counts: Callable[[Iterable[int]], Counts] = partial(tuple.__new__, Counts)
"""`Counts._make` without a Python call, for the paths that every prediction takes."""


class Reference(NamedTuple):
    """A baseline: its counts given any learner's, and its cuts given an utterance's length."""

    counts: Callable[[Counts], Counts]
    cuts: Callable[[int], Sequence[int]]


REFERENCES = {
    "cut nowhere (p=0)": Reference(Counts.cutting_nowhere, lambda _: ()),
    "cut everywhere (p=1)": Reference(Counts.cutting_everywhere, lambda n: range(1, n)),
}

OUTCOMES = ("correct", "over", "under", "mis")


def count(length: int, gold: Sequence[int], cuts: Sequence[int]) -> Counts:
    """Compare the cuts of an utterance of ``length`` units with its gold, in one walk.

    >>> counts = count(4, gold=(1, 2), cuts=(1,))
    >>> counts.correct_words, counts.under_words
    (1, 2)
    """
    # A stretch runs from one shared cut to the next. Sums of squared lengths give the pairs.
    predicted_ends = iter(cuts)
    predicted_end = next(predicted_ends, length)
    gold_start = predicted_start = stretch_start = stretch_words = 0
    gold_squares = predicted_squares = shared_squares = 0
    correct = over = under = mis = shared_cuts = one_unit_words = 0
    for gold_end in (*gold, length):
        size = gold_end - gold_start
        gold_squares += size * size
        if size == 1:
            one_unit_words += 1
        while predicted_end < gold_end:
            size = predicted_end - predicted_start
            predicted_squares += size * size
            size = predicted_end - gold_start
            shared_squares += size * size
            gold_start = predicted_start = predicted_end
            predicted_end = next(predicted_ends, length)
        size = gold_end - gold_start
        shared_squares += size * size
        gold_start = gold_end
        stretch_words += 1
        if predicted_end == gold_end:
            size = predicted_end - predicted_start
            predicted_squares += size * size
            if stretch_words == 1:
                if predicted_start == stretch_start:
                    correct += 1
                else:
                    over += 1
            elif predicted_start == stretch_start:
                under += stretch_words
            else:
                mis += stretch_words
            predicted_start = stretch_start = gold_end
            predicted_end = next(predicted_ends, length)
            stretch_words = 0
            shared_cuts += 1
    fields = (
        1,
        length,
        len(gold) + 1,
        len(cuts) + 1,
        correct,
        shared_cuts - 1,
        over,
        under,
        mis,
        (gold_squares - length) // 2,
        (predicted_squares - length) // 2,
        (shared_squares - length) // 2,
        length * (length - 1) // 2,
        0 if gold else 1,
        one_unit_words,
    )
    return as_counts(fields)


def stretches(
    length: int, gold: Sequence[int], cuts: Sequence[int]
) -> Iterator[tuple[str, range, range]]:
    """Each stretch between shared cuts: its outcome, its gold words and its predicted words.

    >>> list(stretches(4, gold=(1, 2), cuts=(1,)))
    [('correct', range(0, 1), range(0, 1)), ('under', range(1, 3), range(1, 2))]
    """
    predicted_before = {end: n for n, end in enumerate((*cuts, length), 1)}
    first_gold = first_predicted = 0
    for n, end in enumerate((*gold, length), 1):
        if m := predicted_before.get(end):
            outcome = OUTCOMES[2 * (n - first_gold > 1) + (m - first_predicted > 1)]
            yield outcome, range(first_gold, n), range(first_predicted, m)
            first_gold, first_predicted = n, m
