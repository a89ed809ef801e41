"""What the benchmarks share: the data folder, and timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

STREAMSEG = Path(sys.executable).with_name("streamseg")


def shared() -> Path:
    if "STREAMSEG_SHARED" not in os.environ:
        sys.exit("Set STREAMSEG_SHARED to the folder that holds data/ and reference/.")
    return Path(os.environ["STREAMSEG_SHARED"]).resolve()


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    printed: str


def measure(*command: object, **environment: str) -> Cost:
    """The wall time, CPU time, peak memory and output of a command, which must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, output.read())


def verdict(name: str, value: float, *, least: float = 0, most: float = float("inf")) -> bool:
    """Print a figure beside its target, and say whether it meets it."""
    met = least <= value <= most
    target = f"at least {least}" if least else f"at most {most}"
    print(f"{'met   ' if met else 'MISSED'} {name}: {value:.4g} ({target})", flush=True)
    return met
