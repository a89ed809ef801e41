import random

import pytest

WORDS = ["mama", "dog", "sit", "bal", "up", "red", "kitten", "no", "stop", "banana"]


@pytest.fixture
def speech():
    """Utterances of a small language, and their word boundaries."""

    def speech(n, seed=0):
        rng = random.Random(seed)
        sentences = [rng.choices(WORDS, k=rng.randint(1, 4)) for _ in range(n)]
        xs = [tuple("".join(words)) for words in sentences]
        golds = [tuple(len("".join(ws[:i])) for i in range(1, len(ws))) for ws in sentences]
        return xs, golds

    return speech


@pytest.fixture
def unigram_rules():
    return [
        "1 1 S --> Ws",
        "1 1 Ws --> W",
        "1 1 Ws --> W Ws",
        "W --> Ps",
        "1 1 Ps --> P",
        "1 1 Ps --> P Ps",
        "1 1 P --> a",
        "1 1 P --> b",
    ]


@pytest.fixture
def grammar_file(write):
    return lambda rules: str(write("g.lt", "".join(f"{rule}\n" for rule in rules)))
