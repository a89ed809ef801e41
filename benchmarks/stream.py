"""Whole processes on all 74 Providence transcripts as one file, beside WordSeg 0.8's if on PATH.

STREAMSEG_SHARED=FOLDER python benchmarks/stream.py
"""

import shutil
import sys
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import STREAMSEG, measure, shared, verdict

ROUNDS = 3
THREE = "-l puddle -l tp -l dibs -o run.arrow"
OURS = {
    "three": f"run all.txt {THREE}",
    "puddle": "run all.txt -l puddle -o run.arrow",
    "stats": "stats all.txt",
    "segment": "segment -l puddle units.txt",
    "tenfold": f"run tenfold.txt {THREE}",
    "help": "--help",
}
THEIRS = {
    "prep": "wordseg-prep all.txt -g gold.txt -o prep.txt",
    "tp": "wordseg-tp prep.txt -o tp.txt",
    "dibs": "wordseg-dibs -t phrasal -T all.txt prep.txt -o dibs.txt",
    "puddle": "wordseg-puddle -f 1 prep.txt -o puddle.txt",
    **{f"eval {name}": f"wordseg-eval {name}.txt gold.txt" for name in ("tp", "dibs", "puddle")},
    "stats": "wordseg-stats all.txt",
}


def main() -> bool:
    text = b"".join(path.read_bytes() for path in sorted(shared().glob("data/providence/tags/*")))
    commands = {name: [STREAMSEG, *line.split()] for name, line in OURS.items()}
    has_peer = bool(shutil.which("wordseg-prep"))
    if has_peer:
        commands |= {f"wordseg {name}": line.split() for name, line in THEIRS.items()}
    with TemporaryDirectory() as folder, chdir(folder):
        Path("all.txt").write_bytes(text)
        # Not text * 10: a child's peak memory is never reported below its parent's.
        with Path("tenfold.txt").open("wb") as tenfold:
            tenfold.writelines([text] * 10)
        measure(STREAMSEG, "prep", "all.txt", "-o", "units.txt")
        rounds = [{name: measure(*line) for name, line in commands.items()} for _ in range(ROUNDS)]
    s = {name: median(costs[name].seconds for costs in rounds) for name in commands}
    mb = {name: median(costs[name].megabytes for costs in rounds) for name in commands}
    for name in commands:
        print(f"{name}: {s[name]:.2f} s, {mb[name]:.0f} MB (median of {ROUNDS})")
    met = [
        verdict("time for ten times the input, ×", s["tenfold"] / s["three"], most=12),
        verdict("memory for ten times the input, ×", mb["tenfold"] / mb["three"], most=1.5),
        verdict("--help, s", s["help"], most=0.3),
    ]
    if not has_peer:
        print("WordSeg's commands are not on PATH, so no speed-up is measured.")
        return all(met)
    three = sum(s[f"wordseg {name}"] for name in THEIRS if name != "stats")
    puddle = s["wordseg prep"] + s["wordseg puddle"] + s["wordseg eval puddle"]
    met += [
        verdict("three learners, speed-up", three / s["three"], least=10),
        verdict("PUDDLE with prep and scores, speed-up", puddle / s["puddle"], least=5),
        verdict("stats, speed-up", s["wordseg stats"] / s["stats"], least=5),
    ]
    print(f"PUDDLE as a bare filter, speed-up: {s['wordseg puddle'] / s['segment']:.2g}")
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
