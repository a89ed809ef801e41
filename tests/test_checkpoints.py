import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from factories import INCREMENTAL, tagged

import streamseg as ss

FIXTURES = Path(__file__).parent / "fixtures"
EVERY = [word for text in [*INCREMENTAL, "online-ag"] for word in ("-l", text)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("a.txt", tagged(60))
    write("b.txt", tagged(40, seed=1))


def rows(path):
    return ss.read_results(path).table.to_pylist()


@pytest.mark.parametrize(
    "options", [[], ["--each", "--unit", "syllable"], ["--shuffle", "--seed", 3]]
)
def test_stopped_and_resumed_equals_unbroken(cli, options):
    start = ["run", "a.txt", "b.txt", *EVERY, *options, "--window", 9, "--json"]
    unbroken = cli(*start, "-o", "whole.arrow")
    cli(*start, "--take", 33, "--checkpoint", "c.ckpt")
    cli("run", "--resume", "c.ckpt", "--take", 71, "--checkpoint", "c.ckpt")
    resumed = cli("run", "--resume", "c.ckpt", "-o", "resumed.arrow", "--json")
    assert rows("resumed.arrow") == rows("whole.arrow")
    assert resumed.stdout == unbroken.stdout


@pytest.mark.parametrize("inputs", [["b.txt"], ["a.txt", "b.txt"], ["moved.txt", "b.txt"]])
def test_going_on_with_more_input(cli, inputs):
    cli("run", "a.txt", "b.txt", "-l", "puddle", "-o", "whole.arrow")
    cli("run", "a.txt", "-l", "puddle", "--checkpoint", "c.ckpt")
    if "moved.txt" in inputs:
        shutil.copy("a.txt", "moved.txt")
    cli("run", *inputs, "--resume", "c.ckpt", "-o", "resumed.arrow")
    assert rows("resumed.arrow") == rows("whole.arrow")


def test_a_file_that_grew_is_read_from_where_it_ended(cli, write):
    cli("run", "a.txt", "-l", "tp", "--checkpoint", "c.ckpt")
    write("a.txt", tagged(90))
    elsewhere = cli("run", write("copy/a.txt", tagged(90)), "--resume", "c.ckpt", "--json")
    assert json.loads(elsewhere.stdout)[0]["utterances"] == 90
    assert (
        cli("run", "--resume", "c.ckpt", "--json").stdout
        == cli("run", "a.txt", "-l", "tp", "--json").stdout
    )


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (None, ["--unit", "syllable"], "made with unit 'phone', not 'syllable'"),
        (None, ["-l", "puddle"], "made with learners"),
        (None, ["-o", "c.ckpt"], "overwrite an input"),
        (tagged(60, seed=5), [], "have changed"),
        (tagged(20), [], "shorter"),
    ],
    ids=range(5),
)
def test_a_resume_that_would_mislead_is_refused(cli, write, change, arguments, message):
    cli("run", "a.txt", "-l", "tp", "--checkpoint", "c.ckpt")
    if change:
        write("a.txt", change)
    assert message in cli("run", "--resume", "c.ckpt", *arguments, code=1).stderr


def test_only_online_learners_are_checkpointed(cli):
    assert (
        "online protocol"
        in cli("run", "a.txt", "-l", "tp@whole", "--checkpoint", "c", code=1).stderr
    )


def rewritten(name, **members):
    with zipfile.ZipFile(name) as old, zipfile.ZipFile("new.ckpt", "w") as new:
        for member in {*old.namelist(), *members}:
            new.writestr(member, members.get(member) or old.read(member))
    return "new.ckpt"


def test_loading_runs_no_code_and_refuses_a_newer_format(cli, write):
    cli("run", "a.txt", "-l", "tp", "--checkpoint", "c.ckpt")
    newer = rewritten("c.ckpt", **{"header.json": json.dumps({"format": 2, "version": "9"})})
    assert "checkpoint format 2 (from streamseg 9)" in cli("run", "--resume", newer, code=1).stderr
    np.save("objects.npy", np.array([{}], dtype=object))
    members = {"state.json": '{"$array": "x.npy"}', "x.npy": Path("objects.npy").read_bytes()}
    for bad in (rewritten("c.ckpt", **members), write("p.ckpt", pickle.dumps({}))):
        assert "not a streamseg checkpoint" in cli("run", "--resume", bad, code=1).stderr


def test_a_checkpoint_alone_imports_no_module(cli, write):
    write("own_tp.py", "from streamseg.learners import TP\nclass Own(TP): pass\n")
    cli("run", "a.txt", "-l", "own_tp.Own", "--checkpoint", "c.ckpt")
    assert "repeat its -l" in cli("run", "--resume", "c.ckpt", code=1).stderr
    cli("run", "--resume", "c.ckpt", "-l", "own_tp.Own")


def test_format_1_resumes(cli):
    shutil.copy(FIXTURES / "synthetic.txt", ".")
    cli("run", "--resume", FIXTURES / "format-1.ckpt", "-o", "resumed.arrow")
    resumed = ss.read_results("resumed.arrow")
    stored = rows(FIXTURES / "format-1.arrow")
    assert rows("resumed.arrow")[: len(stored)] == stored
    ss.Run(ss.Settings.from_dict(resumed.config)).execute("whole.arrow")
    assert rows("resumed.arrow") == rows("whole.arrow")
