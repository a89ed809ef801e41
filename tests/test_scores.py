import json
from collections import Counter
from itertools import pairwise
from math import comb, log2

import pytest
from factories import corpora, said
from hypothesis import given
from hypothesis import strategies as st

import streamseg as ss
from streamseg.analysis.corpus import corpus_statistics
from streamseg.analysis.evaluate import evaluate
from streamseg.analysis.vocabulary import tokens
from streamseg.learners import TP, Baseline, DiBS, Puddle
from streamseg.metrics import word_set


@pytest.mark.parametrize(
    ("gold", "found", "expected"),
    [
        (
            "to to day is today",
            "to today is to day",
            {
                "token": (0.4, 0.4, 0.4),
                "type": (1, 1, 1),
                "boundary_noedge": (0.75,) * 3,
                "boundary_all": (5 / 6,) * 3,
            },
        ),
        ("a b\na c", "a b\nac", {"token": (2 / 3, 1 / 2, 4 / 7), "type": (2 / 3,) * 3}),
        (
            "up",
            "up",
            {"token": (1, 1, 1), "boundary_all": (1, 1, 1), "boundary_noedge": (None,) * 3},
        ),
        (
            "moon",
            "mo on",
            {"token": (0, 0, 0), "boundary_all": (2 / 3, 1, 0.8), "boundary_noedge": (0, None, 0)},
        ),
        (
            "the dog bites the dog",
            "the dog bites thedog",
            {
                "token": (0.75, 0.6, 2 / 3),
                "type": (0.75, 1, 6 / 7),
                "boundary_noedge": (1, 0.75, 6 / 7),
            },
        ),
    ],
)
def test_eval(cli, write, gold, found, expected):
    scores = json.loads(cli("eval", write("f", found), write("g", gold), "--json").stdout)
    for level, values in expected.items():
        got = tuple(scores[f"{level}_{measure}"] for measure in ("precision", "recall", "fscore"))
        assert got == pytest.approx(values)
    assert scores["adjusted_rand_index"] is None


@pytest.mark.parametrize(
    ("gold", "found", "message"),
    [
        ("a b\nc", "a b", "f, line 1: 1 lines against 2"),
        ("a b", "\na d", "f, line 2: different units"),
    ],
)
def test_eval_refuses_texts_that_differ(cli, write, gold, found, message):
    assert message in cli("eval", write("f", found), write("g", gold), code=1).stderr


def test_eval_counts_in_the_units_of_tagged_gold(cli, write):
    gold = write("g", "aa b ;eword c ;eword")
    assert (
        json.loads(cli("eval", write("f", "aab c"), gold, "--json").stdout)["adjusted_rand_index"]
        == 1
    )
    assert "inside a unit" in cli("eval", write("f", "a abc"), gold, code=1).stderr


def test_words_are_sequences_of_units_not_strings():
    gold = [ss.Utterance(("ab", "a", "b"), (1,))]
    assert evaluate([gold[0]._replace(gold=(1, 2))], gold)["type_recall"] == 0.5


def from_scratch(steps):
    """The scores by their definitions, with no running sums."""

    def spans(cuts):
        return {
            (n, *span)
            for n, s in enumerate(steps)
            for span in pairwise((0, *cuts(s), len(s.utterance.units)))
        }

    def share(a, b):
        return a / b if b else None

    gold, found = spans(lambda s: s.utterance.gold), spans(lambda s: s.cuts)
    levels = {
        "token": lambda side: side,
        "type": lambda side: {steps[n].utterance.units[a:b] for n, a, b in side},
        "boundary_all": lambda side: {(n, end) for n, *ends in side for end in ends},
        "boundary_noedge": lambda side: {(n, a) for n, a, _ in side if a},
    }
    scores = {}
    for level, items in levels.items():
        right, got = items(gold), items(found)
        scores[f"{level}_precision"] = share(len(right & got), len(got))
        scores[f"{level}_recall"] = share(len(right & got), len(right))
        scores[f"{level}_fscore"] = share(2 * len(right & got), len(right) + len(got))
    labels = [[span for span in sorted(side) for _ in range(*span[1:])] for side in (gold, found)]
    a, b, both = (sum(comb(n, 2) for n in Counter(x).values()) for x in (*labels, zip(*labels)))
    chance = share(a * b, comb(len(labels[0]), 2)) or 0
    scores["adjusted_rand_index"] = share(both - chance, (a + b) / 2 - chance)
    outcomes = Counter(outcome for step in steps for _, _, outcome in tokens(step))
    scores |= {
        f"{name}_rate": outcomes[name] / len(gold) for name in ("correct", "over", "under", "mis")
    }
    return scores | {"lexicon_size": len(levels["type"](found))}


@given(corpora, st.integers(1, 5))
def test_running_scores_equal_scores_from_scratch(lines, window):
    steps = list((ss.Segment(Baseline()) | ss.Score(window))(said(*lines)))
    for n, step in enumerate(steps, 1):
        assert dict(step.scores) == pytest.approx(from_scratch(steps[:n]))
        assert dict(step.window_scores) == pytest.approx(from_scratch(steps[:n][-window:]))


def test_type_scores_stay_exact_when_words_move_to_disk(monkeypatch):
    monkeypatch.setattr(word_set, "IN_MEMORY", 5)
    steps = list((ss.Segment(Baseline(p=0.3)) | ss.Score(window=50))(ss.synthetic(200)))
    assert dict(steps[-1].scores) == pytest.approx(from_scratch(steps))
    assert dict(steps[-1].window_scores) == pytest.approx(from_scratch(steps[-50:]))
    words = word_set.WordSet()
    assert [words.add(chr(0xD800 + n % 20)) for n in range(40)] == [True] * 20 + [False] * 20
    assert words.size == 20 and len(words.recent) <= 5


def test_errors_are_sorted_by_gold_word():
    scores = evaluate(said("a b c de f gh i"), said("a bc d e fg hi"))
    assert [scores[f"{name}_rate"] * 6 for name in ("correct", "over", "under", "mis")] == [
        1,
        1,
        2,
        2,
    ]


@given(corpora)
def test_references_are_the_baselines(lines):
    board = ss.Scoreboard(
        (ss.Segment(TP(), Baseline(p=0), Baseline(p=1)) | ss.Score())(said(*lines))
    )
    for reference, row in zip(
        board.references(board.tracks[0]).values(), board.rows()[1:], strict=True
    ):
        derived = {k: v for k, v in reference.items() if not k.startswith(("type", "lexicon"))}
        assert derived == {name: row[name] for name in derived}


@pytest.mark.parametrize("learner", [Puddle(), TP(), DiBS()], ids=str)
@pytest.mark.parametrize("score", ["token_fscore", "type_recall"])
def test_river_evaluates_our_learners(learner, score):
    from river import evaluate, utils

    text = list(ss.synthetic(150))
    *_, last = (ss.Segment(learner.clone()) | ss.Score(40))(text)
    whole = evaluate.progressive_val_score(ss.pairs(text), learner.clone(), ss.Metric(score))
    rolling = utils.Rolling(ss.Metric, window_size=40, score=score)
    evaluate.progressive_val_score(ss.pairs(text), learner.clone(), rolling)
    assert (whole.get(), rolling.get()) == (last.scores[score], last.window_scores[score])


def test_corpus_statistics():
    (row,) = corpus_statistics(said("a b", "ab", "ab ab", "c"))
    assert (row["utterances"], row["single_word_utterances"]) == (4, 2)
    assert (row["word_tokens"], row["word_types"], row["word_hapaxes"]) == (6, 4, 3)
    assert (row["phone_tokens"], row["syllable_tokens"], row["mattr"]) == (9, None, None)
    assert (row["words_per_utterance_mean"], row["units_per_word_sd"]) == pytest.approx(
        (1.5, 0.3**0.5)
    )
    # "ab" is one word with probability 1/2, or two with 1/36.
    one = -sum(p * log2(p) for p in (18 / 19, 1 / 19))
    assert row["segmentation_entropy"] == pytest.approx((one + one + 2 * one / 3) / 3)


def test_mattr_uses_every_window_and_entropy_survives_long_utterances():
    assert corpus_statistics(said("a a b c d", "e f g h i j"))[0]["mattr"] == 0.95
    assert 0 < corpus_statistics(said("a aa b " * 2000))[0]["segmentation_entropy"] < 1
