from statistics import fmean, stdev

import pytest
from factories import said

import streamseg as ss
from streamseg.batch import Holdout, Rotate, Trained, Whole, Window
from streamseg.learners import TP, DiBS, Learner, Puddle, Segmenter

TEXT = said(*(f"{letter} x" for letter in "abcdefg"))
asked = []


class Batch(Learner):
    """Records what it knew at each prediction."""

    def __init__(self):
        self.known = ""

    def learn_many(self, xs):
        self.known += "".join(x[0] for x in xs)

    def predict_many(self, xs):
        asked.extend(f"{self.known}>{x[0]}" for x in xs)
        return [()] * len(xs)


class Incremental(Segmenter):
    def __init__(self):
        self.known = ""

    def learn_one(self, x):
        self.known += x[0]

    def predict_one(self, x):
        asked.append(f"{self.known}>{x[0]}")
        return ()


@pytest.mark.parametrize(
    ("protocol", "knowledge", "lookahead"),
    [
        (Incremental(), ">a a>b ab>c abc>d abcd>e abcde>f abcdef>g", 0),
        (Batch(), " ".join(f"abcdefg>{x}" for x in "abcdefg"), None),
        (Rotate(Incremental(), 2), "defg>a defga>b defgab>c abc>d abcd>e abcde>f abcdef>g", None),
        (
            Rotate(Batch(), 2),
            "defgabc>a defgabc>b defgabc>c " + " ".join(f"abcdefg>{x}" for x in "defg"),
            None,
        ),
        (Window(Batch(), 3), "abc>a abc>b abc>c abcdef>d abcdef>e abcdef>f abcdefg>g", 2),
        (Window(Batch(), 3, causal=True), ">a >b >c abc>d abc>e abc>f abcdef>g", 0),
        (Window(Batch(), 3, history=2), "abc>a abc>b abc>c bcdef>d bcdef>e bcdef>f efg>g", 2),
        (Trained(Incremental(), said("y", "z")), " ".join(f"yz>{x}" for x in "abcdefg"), None),
        (Trained(Batch(), said("y", "z")), " ".join(f"yz>{x}" for x in "abcdefg"), None),
    ],
)
def test_what_each_prediction_knew(protocol, knowledge, lookahead):
    asked.clear()
    steps = list(ss.Segment(protocol)(TEXT))
    assert asked == knowledge.split()
    assert [(step.index, step.utterance) for step in steps] == list(enumerate(TEXT))
    assert (steps[0].track.lookahead, steps[0].track.causal) == (lookahead, lookahead == 0)
    if not getattr(protocol, "history", None):
        assert [step.seen for step in steps] == [entry.index(">") for entry in asked]


def test_holdout_tests_each_utterance_once_a_repeat_and_never_trains_on_it():
    asked.clear()
    steps = list(ss.Segment(Holdout(Incremental(), k=3, repeats=2))(TEXT))
    assert all(entry[-1] not in entry[:-1] and len(entry) in (6, 7) for entry in asked)
    orders = [[step.index for step in steps if step.repeat == repeat] for repeat in (0, 1)]
    assert orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1]) == list(range(7))
    assert all(step.utterance is TEXT[step.index] for step in steps)


def test_holdout_reports_the_mean_and_sd_over_folds():
    steps = list((ss.Segment(Holdout(TP(), k=4, repeats=2)) | ss.Score())(ss.synthetic(80)))
    folds = list({(s.repeat, s.fold): s.scores["token_fscore"] for s in steps}.values())
    (row,) = ss.Scoreboard(steps).rows()
    assert (len(folds), row["utterances"]) == (8, 80)
    assert (row["token_fscore"], row["token_fscore_sd"]) == (fmean(folds), stdev(folds))


@pytest.mark.parametrize(
    ("protocol", "mark"),
    [
        (DiBS(), "*"),
        (Whole(DiBS()), "**"),
        (Window(DiBS()), "**"),
        (Rotate(DiBS(), 2), "*"),
        (Whole(TP()), ""),
    ],
)
def test_gold_is_marked(protocol, mark):
    assert next(ss.Segment(protocol)(TEXT)).track.mark == mark


def test_each_group_starts_afresh():
    text = list(ss.synthetic(60))
    mixed = [u._replace(meta={"child": "AB"[n % 2]}) for n, u in enumerate(text)]
    steps = list((ss.Segment(Puddle(), by="child") | ss.Score())(mixed))
    alone = list((ss.Segment(Puddle()) | ss.Score())(text[1::2]))
    assert [(s.cuts, s.index, s.scores) for s in steps[1::2]] == [
        (s.cuts, s.index, s.scores) for s in alone
    ]


def test_unseen_gaps_are_counted():
    assert [s.unseen_gaps for s in ss.Segment(TP(), DiBS(), Puddle())(said("a b", "abc"))] == [
        1,
        1,
        None,
    ] * 2


def test_too_few_utterances_for_the_folds():
    with pytest.raises(ss.InputError, match="7 utterances cannot make k=10"):
        list(ss.Segment(Holdout(TP()))(TEXT))
