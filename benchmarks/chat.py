"""Time whole commands on CHAT corpora, and compare word counts with the WordSeg paper's text.

STREAMSEG_SHARED=FOLDER python benchmarks/chat.py
"""

import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from streamseg.sources.reading import read

DATA = Path(os.environ["STREAMSEG_SHARED"]) / "data"
SECONDS, MEGABYTES = 60, 1000


def measure(name: str, *arguments: object) -> bool:
    """Run ``streamseg run``, and say whether it kept within the limits."""
    command = [Path(sys.executable).with_name("streamseg"), "run", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB, status {status}")
    return status == 0 and seconds < SECONDS and megabytes < MEGABYTES


def compare_counts(child: str, **options: object) -> None:
    """Print our word counts over the paper's, in the transcripts that both have."""
    theirs = {
        path.name.partition("-")[0]: len(path.read_text(encoding="utf-8").split())
        for path in (DATA / "providence/ortho").glob(f"{child[:3].lower()}*")
    }
    paths = [DATA / "providence/cha" / child / f"{name}.cha" for name in theirs]
    ours: Counter[str] = Counter()
    for utterance in read(paths, letters=True, **options):
        ours[Path(utterance.source).stem] += len(utterance.spelling or ())
    gaps = sorted(ours[name] / theirs[name] - 1 for name in theirs)
    total = sum(theirs.values())
    print(
        f"{child} {options}: {ours.total():,} words against {total:,}"
        f" ({ours.total() / total - 1:+.1%}); transcripts from {gaps[0]:+.1%} to {gaps[-1]:+.1%},"
        f" {sum(abs(gap) <= 0.03 for gap in gaps)} of {len(gaps)} within 3%"
    )


def main() -> int:
    naima = DATA / "providence/cha/Naima", "--language", "en-us", "-l", "puddle", "-l", "tp"
    ko = DATA / "korean-ko", "--language", "ko", "--speakers", "MOT", "-l", "tp"
    within = [
        measure("Naima, phones", *naima),
        measure("Naima, syllables", *naima, "--unit", "syllable"),
        measure("Ko, syllables", *ko, "--unit", "syllable"),
    ]
    start = time.process_time()
    count = sum(1 for _ in read(ko[0], language="ko", korean="phonetic", unit="syllable"))
    print(f"Ko, reading alone: {count:,} utterances in {time.process_time() - start:.1f} s of CPU")
    for child in ("Naima", "Ethan"):
        compare_counts(child)
        compare_counts(child, untranscribed="split")
    return not all(within)


if __name__ == "__main__":
    sys.exit(main())
