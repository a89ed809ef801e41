"""The paper's pipeline against what WordSeg 0.8 gave."""

import csv
import shlex

import pytest

SAME = {
    "baseline-p0": "baseline -P 0",
    "baseline-p1": "baseline -P 1",
    **{f"tp-{d}-absolute": f"tp -d {d} -t absolute" for d in ("ftp", "btp", "mi")},
    "puddle-w2-5folds": "puddle -w 2 -f 5",
    "puddle-w2-byfreq-5folds": "puddle -F",
    "puddle-w2-online": "puddle -f 1",
}
SAME_ON_PHONES = {f"dibs-{kind}": f"dibs -t {kind} -T tags" for kind in ("gold", "phrasal")}
# The corpus's first and last gap, and words compared as joined strings.
NEARLY_SAME = {
    **{f"tp-{d}-relative": f"tp -d {d}" for d in ("ftp", "btp", "mi")},
    "puddle-w1-5folds": "puddle -w 1",
}


def table(path, *key):
    with path.open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {tuple(row.pop(column) for column in key): row for row in rows}


def scores(printed):
    rows = (line.split("\t") for line in printed.splitlines())
    return {name: None if value == "None" else float(value) for name, value in rows}


def as_printed(row):
    """A row of six-digit scores, within the rounding of four digits."""
    return {k: pytest.approx(float(v), abs=5.1e-5) if v else None for k, v in row.items()}


@pytest.fixture(scope="module")
def reference(shared):
    return shared / "reference" / "wordseg-0.8"


@pytest.fixture(scope="module")
def their_scores(reference):
    return table(reference / "providence-scores.tsv", "transcript", "unit", "learner")


@pytest.fixture
def prepare(shared, wordseg, write):
    def prepare(transcript, unit):
        write("tags", (shared / f"data/providence/tags/{transcript}-tags.txt").read_bytes())
        wordseg(f"prep tags -u {unit} -o prepared --gold gold")

    return prepare


@pytest.mark.parametrize("unit", ["phone", "syllable"])
@pytest.mark.parametrize("transcript", ["eth01", "nai02", "wil06"])
def test_segmented_text_and_scores(transcript, unit, prepare, wordseg, reference, their_scores):
    prepare(transcript, unit)
    learners = SAME | NEARLY_SAME | (SAME_ON_PHONES if unit == "phone" else {})
    for name, line in learners.items():
        ours = wordseg(f"{line} prepared").stdout
        theirs = (reference / f"segmented/{transcript}/{unit}-{name}.txt").read_text("utf-8")
        if name in NEARLY_SAME:
            lines = zip(ours.split("\n"), theirs.split("\n"), strict=True)
            assert sum(one != other for one, other in lines) <= 2, name
        else:
            assert ours == theirs, name
        # Without -r a word is a string, as in WordSeg, so all twelve scores agree.
        expected = as_printed(their_scores[transcript, unit, name])
        del expected["adjusted_rand_index"]
        assert scores(wordseg("eval gold", theirs).stdout) == expected, name


@pytest.mark.parametrize("unit", ["phone", "syllable"])
@pytest.mark.parametrize("kind", ["gold", "phrasal", "lexical"])
def test_dibs_follows_the_definition_where_wordseg_does_not(kind, unit, prepare, wordseg, shared):
    prepare("eth01", unit)
    key = ("transcript", "unit", "learner", "protocol")
    expected = table(shared / "reference/providence-expected.tsv", *key)
    segmented = wordseg(f"dibs -t {kind} -u {unit} tags").stdout
    assert segmented == wordseg(f"dibs -t {kind} -u {unit} -T tags prepared").stdout
    assert scores(wordseg("eval gold", segmented).stdout)["token_fscore"] == pytest.approx(
        float(expected["eth01", unit, f"dibs-{kind}", "whole"]["token_f"]), abs=0.001
    )


def test_pipeline_through_real_pipes(shell, shared, their_scores):
    tags = shlex.quote(str(shared / "data/providence/tags/eth01-tags.txt"))
    # The gold is written by the first command of the pipeline, and read by the last.
    printed = shell(
        f"cat {tags} | ws prep -u phone --gold gold | ws puddle -j 5 -w 2"
        f" | ws eval gold -r <(ws prep {tags})"
    ).stdout
    assert scores(printed) == as_printed(their_scores["eth01", "phone", "puddle-w2-5folds"])


def test_stats_of_a_transcript(prepare, wordseg):
    prepare("eth01", "phone")
    figures = dict(line.rsplit(" ", 1) for line in wordseg("stats tags").stdout.splitlines())
    assert float(figures["corpus entropy"]) == pytest.approx(0.023474054557757, rel=1e-12)
    # One more window than WordSeg's 2,289 moves the mean by less than 1 / 2,289.
    assert float(figures["corpus mattr"]) == pytest.approx(0.71188, abs=1 / 2289)
    assert [figures[f"{level} types"] for level in ("words", "syllables", "phones")] == [
        "301",
        "339",
        "40",
    ]


def test_ag_beats_the_other_learners_on_phones(prepare, wordseg, their_scores):
    prepare("eth01", "phone")
    segmented = wordseg("ag prepared --nruns 2 -n 100 -x 5 -r 1").stdout
    rivals = [their_scores["eth01", "phone", name] for name in SAME | NEARLY_SAME]
    best = max(float(row["token_fscore"]) for row in rivals)
    assert scores(wordseg("eval gold", segmented).stdout)["token_fscore"] > best
