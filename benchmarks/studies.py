"""The demo, the report, and the two reproductions without adaptor grammars, as whole processes.

STREAMSEG_SHARED=FOLDER python benchmarks/studies.py
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import STREAMSEG, measure, shared, verdict

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def main() -> bool:
    data = shared() / "data"
    with TemporaryDirectory() as folder, chdir(folder):
        met = [verdict("demo, s", measure(STREAMSEG, "demo").seconds, most=15)]

        corpus = data / "providence/index.tsv", "--spelling", data / "providence/ortho"
        learners = "-l", "puddle", "-l", "tp", "-l", "dibs"
        measure(STREAMSEG, "run", *corpus, "--by", "child", *learners, "-o", "run.arrow")
        met.append(verdict("report, s", measure(STREAMSEG, "report", "run.arrow").seconds, most=20))
        met.append(verdict("report, MB", Path("report.html").stat().st_size / 1e6, most=5))

        paper = (EXAMPLES / "studies/wordseg-paper.toml").read_text()
        Path("paper.toml").write_text(paper.replace('"ag",', ""))
        grid = measure(
            STREAMSEG, "grid", "paper.toml", "--data", data, "-o", "paper", "--workers", 2
        )
        met.append(verdict("the paper's 1,036 cells without ag, s", grid.seconds, most=60))

        korean = measure(sys.executable, EXAMPLES / "korean_study.py", data, "korean")
        met.append(verdict("the Korean study, s", korean.seconds, most=300))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
