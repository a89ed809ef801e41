import os
import shlex
import subprocess
import sys

import pytest


@pytest.fixture
def wordseg(cli, tmp_path, monkeypatch):
    """Run a tool, as typed after ``wordseg-``, in the scratch folder."""
    monkeypatch.chdir(tmp_path)
    return lambda line, input=None, code=0: cli(
        "wordseg", *shlex.split(line), input=input, code=code
    )


@pytest.fixture
def shell(tmp_path):
    """Run a bash script in the scratch folder, with ``ws`` for ``streamseg wordseg``."""
    if os.name != "posix":
        pytest.skip("needs bash")
    start = f'set -eo pipefail; ws() {{ {shlex.quote(sys.executable)} -m streamseg wordseg "$@"; }}'

    def run(script, code=0):
        done = subprocess.run(
            ["bash", "-c", f"{start}; {script}"],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == code, done.stderr
        return done

    return run
