import json

import numpy as np
import pytest
from factories import said

import streamseg as ss
from streamseg.analysis.cdi import compare_with_children, read_cdi
from streamseg.analysis.vocabulary import (
    Criterion,
    common_errors,
    proto_lexicon,
    word_histories,
    word_timeline,
)
from streamseg.batch import Whole
from streamseg.learners import Segmenter


class Scripted(Segmenter):
    def __init__(self, script):
        self.script = script
        self.heard = 0

    def learn_one(self, x):
        self.heard += 1

    def predict_one(self, x):
        return self.script[self.heard % len(self.script)]


@pytest.fixture
def result(tmp_path):
    """A result file in which these gold lines were segmented as given."""

    def result(*lines, protocol=ss.Online, spelled=True, dated=True):
        gold, found = (said(*(line.split("|")[side] for line in lines)) for side in (0, 1))
        text = [
            u._replace(
                spelling=tuple("".join(w).upper() for w in u.gold_words) if spelled else None,
                meta={"age_months": 7.0 + u.line} if dated else {},
            )
            for u in gold
        ]
        learner = protocol(Scripted([u.gold for u in found]))
        list((ss.Segment(learner) | ss.WriteArrow(tmp_path / "r.arrow"))(text))
        return ss.read_results(tmp_path / "r.arrow")

    return result


STORY = ("hi|hi", "hi mum|himum", "mum|mu m", "mum hi|mum hi", "mum hi|mu mhi", "mum|mum")


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_word_histories(result):
    results = result(*STORY)
    mum = word_histories(results, Criterion(2, 3))[0]
    assert pick([mum], "spelling", "heard", "correct", "over", "under", "mis") == [
        ("MUM", 5, 2, 1, 1, 1)
    ]
    assert pick([mum], "first_heard", "first_correct", "acquired", "acquired_age") == [
        (2, 4, 6, 13)
    ]
    assert word_histories(results, Criterion(2, 2))[0]["acquired"] is None
    assert (
        word_histories(results, at=3)
        == word_histories(results, age=10.5)
        != word_histories(results)
    )


def test_timeline_proto_lexicon_and_errors(result):
    results = result(*STORY)
    timeline = [row for row in word_timeline(results, every=4) if row["spelling"] == "MUM"]
    assert pick(timeline, "utterances", "correct", "over", "under", "mis") == [
        (4, 1, 1, 1, 0),
        (6, 1, 0, 0, 1),
    ]
    assert pick(proto_lexicon(results, at=2), "word", "is_word", "first_found") == [
        ("h i", True, 1),
        ("h i m u m", False, 2),
    ]
    assert pick(common_errors(results)[:1], "error", "gold", "found") == [
        ("under", "h i | m u m", "h i m u m")
    ]


def test_the_lexicon_command(result, cli, tmp_path):
    path = result(*STORY).path
    assert pick(
        json.loads(cli("lexicon", path, "--word", "mum", "--acquired", "1/1", "--json").stdout),
        "acquired",
    ) == [(4,)]
    assert "h i m u m" in cli("lexicon", path, "--proto").stdout
    cli("lexicon", path, "--timeline", 3, "-o", tmp_path / "t.csv")
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 5


def test_what_is_missing_is_named_with_its_cure(result, cli, write, tmp_path):
    path, cdi = result(*STORY, spelled=False, dated=False).path, write("c.csv", CDI)
    message = cli("lexicon", path, "--cdi", cdi, "--before-month", code=1).stderr
    assert all(part in message for part in ("no spellings", "--spelling", "no ages", "age_months"))
    assert "no spellings" in cli("lexicon", path).stderr
    result(*STORY, protocol=Whole)
    assert "--protocol online" in cli("lexicon", path, code=1).stderr
    cli("run", "-", "--format", "units", "-l", "tp", "-o", path, input="a b\n")
    for command in (
        ["lexicon"],
        ["plot", "-o", tmp_path / "a.png"],
        ["report", "-o", tmp_path / "a.html"],
    ):
        assert "no gold: run again" in cli(*command, path, code=1).stderr


CDI = """word,age_months,proportion
hen (food),10,0.2
hen (animal),10,0.4
dad*,10,0.9
ow/boo boo,10,0.5
cat,10,0.1
zebra,10,0.0
"""


@pytest.mark.parametrize("before_month", [False, True])
def test_comparison_with_children(result, write, before_month):
    results = result(
        "dad dad hen cat|dad dad hencat", "ow booboo|ow booboo", "dad hen|dad hen", "cat|c at"
    )
    (row,) = compare_with_children(results, read_cdi(write("c.csv", CDI)), before_month)
    right, heard = ([0, 2, 2, 0], [1, 2, 2, 1]) if before_month else ([1, 3, 2, 0], [2, 3, 2, 2])
    r2, plain = (np.corrcoef(np.log1p(x), [0.3, 0.9, 0.5, 0.1])[0, 1] ** 2 for x in (right, heard))
    assert pick([row], "words", "unmatched") == [(4, 1)]
    assert (row["r2"], row["r2_frequency"], row["gain"]) == pytest.approx((r2, plain, r2 - plain))
    assert row["r2_low"] < row["r2_high"]


def test_cdi_tables_as_spreadsheets_save_them(write):
    saved = "\ufeffWordbank\r\n\r\n" + CDI.title().replace("Cat", "Ｃat!").replace(
        ",", ";"
    ).replace("0.9", "90%").replace(".", ",")
    assert read_cdi(write("a.csv", saved)) == read_cdi(write("b.csv", CDI))
    for row, message in [("cow,10,35", "from 0 to 1"), ("cat,10,0.7", "second proportion")]:
        with pytest.raises(ss.InputError, match=f"line 8: .*{message}"):
            read_cdi(write("c.csv", CDI + row))
