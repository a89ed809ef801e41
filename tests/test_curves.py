import numpy as np
import pytest
from factories import tagged

import streamseg as ss
from streamseg.analysis.curves import learning_curves
from streamseg.learners import Baseline, Puddle
from streamseg.metrics import SCORE_NAMES


@pytest.fixture
def run(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("abcd"):
        write(f"{name}.txt", tagged(30 + 10 * seed, seed // 2))
    rows = [
        "file,child,age_months,room",
        "a.txt,Al,10,$x^$",
        "b.txt,Al,14,bath",
        "c.txt,Bo,11,$x^$",
        "d.txt,Bo,15,bath",
    ]
    write("m.csv", "\n".join(rows))

    def run(line):
        cli("run", *line.split(), "-o", "r.arrow")
        return ss.read_results("r.arrow")

    return run


@pytest.mark.parametrize("window", [None, 7])
def test_curves_are_the_running_scores(run, window):
    results = run("a.txt -l puddle")
    learners = Puddle(), Baseline(p=0), Baseline(p=1)
    steps = list((ss.Segment(*learners) | ss.Score(window))(ss.read("a.txt")))
    for score in SCORE_NAMES:
        curves = learning_curves(results, score, "words", window)
        assert [curve.label for curve in curves] == [
            "puddle",
            "cut nowhere (p=0)",
            "cut everywhere (p=1)",
        ]
        for at, curve in enumerate(curves):
            expected = [(step.window_scores or step.scores)[score] for step in steps[at::3]]
            np.testing.assert_allclose(curve.y, np.array(expected, dtype=float), atol=1e-12)
            assert curve.x[-1] == tagged(30).count(";eword")


def test_only_causal_runs_and_windows_are_curves(run):
    results = run("a.txt -l dibs -l dibs@whole -l tp@window:size=10 -l tp@holdout:k=3,repeats=2")
    finals = {row["learner"]: row["token_fscore"] for row in results.scores()}
    curves = {curve.label: curve for curve in learning_curves(results) if curve.track}
    assert {label: curve.x is None for label, curve in curves.items()} == {
        "dibs*": False,
        "tp@window:size=10 (sees 9 ahead)": False,
        "dibs@whole** (final score)": True,
        "tp@holdout:k=3,repeats=2 (final score)": True,
    }
    assert {c.track.learner: c.y[-1] for c in curves.values()} == pytest.approx(finals)


def test_an_age_axis_needs_one_child_growing_older(run):
    curves = learning_curves(run("m.csv --by child -l tp"), x="age")
    assert [(c.panel, c.x.tolist()) for c in curves if c.track] == [
        ("Al", [10, 14]),
        ("Bo", [11, 15]),
    ]
    with pytest.raises(ss.InputError, match=r"c.txt, line 1 makes age run backwards.*--by child"):
        learning_curves(run("m.csv -l tp"), x="age")
    with pytest.raises(ss.InputError, match=r"no ages.*age_months"):
        learning_curves(run("a.txt -l tp"), x="age")


def test_bands_over_seeds_and_children(run):
    results = run("a.txt -l puddle --shuffle --repeats 3")
    finals = [row["token_fscore"] for row in results.scores()]
    curve = learning_curves(results)[0]
    assert (curve.replicates, curve.y[-1]) == ("3 seeds", pytest.approx(np.mean(finals)))
    assert curve.margin[-1] == pytest.approx(4.3027 * np.std(finals, ddof=1) / 3**0.5, rel=1e-4)
    pooled = learning_curves(run("m.csv --by child -l tp --repeats 2"), pool=True)[0]
    assert (pooled.replicates, pooled.x[-1]) == ("2 groups by child", 70)


def test_panels_by_any_column(run):
    results = run("m.csv --by child --only Al -l tp")
    bath = next(curve for curve in learning_curves(results, by="room") if curve.panel == "bath")
    assert (bath.x[0], bath.x[-1]) == (31, 70)
    assert bath.y[-1] == learning_curves(results, window=40)[0].y[-1]
    with pytest.raises(ss.InputError, match="no column 'colour'"):
        learning_curves(results, by="colour")


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF"), ("a.csv", b"panel,line")],
)
def test_plot_formats(run, cli, tmp_path, name, start):
    run("m.csv --by child -l dibs -l tp@whole")
    cli("plot", "r.arrow", "-o", name, "--by", "room", "--score", "lexicon_size")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_figure_explains_its_marks(run):
    figure = ss.plot_curves(run("m.csv --by child -l dibs"), window=20)
    assert [axes.get_title() for axes in figure.axes] == ["Al", "Bo"]
    assert figure.legends[0].texts[0].get_text() == "dibs*"
    assert (
        "learned from gold" in figure.get_supxlabel() and "last 20" in figure.axes[0].get_ylabel()
    )
