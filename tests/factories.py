"""Small inputs for tests."""

from hypothesis import strategies as st

import streamseg as ss
from streamseg.sources.text import format_tagged, format_words

INCREMENTAL = [
    "baseline",
    "baseline:oracle=true",
    "tp",
    "tp:measure=btp,threshold=absolute,unseen=join",
    "tp:measure=mi,threshold=absolute,decay=0.05",
    "tp:threshold=gold-mean,decay=0.02",
    "tp:measure=mi,threshold=gold-mean",
    "tp:threshold=0.2",
    "dibs",
    "dibs:kind=gold,decay=0.1",
    "dibs:kind=lexical,decay=0.1",
    "dibs:boundary_prior=0.3,decay=0.01",
    "puddle",
    "puddle:window=1,by_frequency=true,match_at_end=true,decay=0.1",
    "venkataraman",
    "phocus:decay=0.05",
    "multicue",
    "dymulti:decay=0.05",
]


def said(*lines):
    """Utterances from words between spaces, a character a unit."""
    return [ss.Utterance.from_words(line.split(), line=n) for n, line in enumerate(lines, 1)]


def spoken(steps):
    return [format_words(step.words) for step in steps]


def tagged(n=200, seed=0):
    return "".join(f"{format_tagged(one)}\n" for one in ss.synthetic(n, seed, vocabulary=30))


words = st.text("abti", min_size=1, max_size=4)
corpora = st.lists(st.lists(words, min_size=1, max_size=5).map(" ".join), min_size=1, max_size=12)
