"""A learner of your own. Check and try it with `python own_learner.py`; from this folder, run it
anywhere a built-in one goes: `streamseg run corpus.txt -l own_learner.Subtractive:min_count=3`.
"""

from collections import Counter

import streamseg as ss
from streamseg.learners import Segmenter


class Subtractive(Segmenter):
    """Peel off the longest familiar word from the left, again and again."""

    def __init__(self, min_count: int = 2, longest: int = 12):
        self.min_count = min_count
        self.longest = longest
        self.heard = Counter()

    def predict_one(self, x):
        cuts, start = [], 0
        while True:
            ends = range(min(start + self.longest, len(x)), start, -1)
            start = next(
                (end for end in ends if self.heard[x[start:end]] >= self.min_count), len(x)
            )
            if start == len(x):
                return ss.Cuts(cuts, x)
            cuts.append(start)

    def learn_one(self, x):
        self.heard.update(self.predict_one(x).words)


if __name__ == "__main__":
    ss.check_learner(Subtractive())
    *_, last = (ss.Segment(Subtractive()) | ss.Score())(ss.synthetic(2000))
    print(f"Token F on a synthetic language: {last.scores['token_fscore']:.3f}")
