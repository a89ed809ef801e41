"""Five million synthetic utterances through TP, DiBS and PUDDLE, scored and written.

python benchmarks/endurance.py [UTTERANCES]

It compares the growth of the process with that of what must grow: the three models, and the
distinct words that exact type scores need. Linux only.
"""

import gc
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import verdict

import streamseg as ss
from streamseg.learners import TP, DiBS, Puddle
from streamseg.metrics import Tally
from streamseg.settings import GC_THRESHOLD


def resident() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def weight(roots: Iterable[object]) -> float:
    """The megabytes that can be reached from ``roots``."""
    waiting, seen, total = list(roots), set(), 0
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type):
            seen.add(id(thing))
            total += sys.getsizeof(thing)
            waiting += gc.get_referents(thing)
    return total / 1e6


def weigh(learners: Iterable[object]) -> tuple[float, float]:
    """The models and the scores' words. A fork weighs them, so as not to add to our memory."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        tallies = [thing for thing in gc.get_objects() if type(thing) is Tally]
        os.write(writing, f"{weight(learners)} {weight(tallies)}".encode())
        os._exit(0)
    os.waitpid(child, 0)
    models, words = map(float, os.read(reading, 100).split())
    return models, words


def main(total: int) -> bool:
    gc.set_threshold(*GC_THRESHOLD)
    learners = TP(), DiBS(), Puddle()
    marks, start = [], time.perf_counter()
    with TemporaryDirectory() as folder:
        flow = ss.Segment(*learners) | ss.Score() | ss.WriteArrow(Path(folder, "run.arrow"))
        for step in flow(ss.synthetic(total, vocabulary=5000)):
            if step.learner == "Puddle" and (step.index + 1) % (total // 10) == 0:
                process, (models, words) = resident(), weigh(learners)
                marks.append((process, models + words))
                print(
                    f"{step.index + 1:>9,} utterances, {time.perf_counter() - start:4.0f} s:"
                    f" process {process:.0f} MB, models {models:.0f} MB, words {words:.0f} MB",
                    flush=True,
                )
    grown, needed = (last - first for first, last in zip(marks[0], marks[-1]))
    return verdict(
        "growth of the process over that of models and words, ×", grown / needed, most=1.5
    )


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000))
