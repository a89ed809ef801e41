"""Token F against every row of the expected figures for the 74 Providence transcripts.

STREAMSEG_SHARED=FOLDER python benchmarks/reference.py
"""

import csv
import sys
from collections.abc import Collection
from pathlib import Path

from measure import shared, verdict

import streamseg as ss


def specification(learner: str, protocol: str) -> str:
    """Our text for a row such as ``tp-ftp-relative`` or ``puddle-w2-end``."""
    name, first, *rest = learner.split("-")
    settings = {
        "tp": f"measure={first},threshold={''.join(rest)}",
        "dibs": f"kind={first}",
        "puddle": f"window={first[1:]},match_at_end={bool(rest)}",
    }
    return f"{name}:{settings[name]}@{protocol}"


def gaps(folder: Path, transcripts: Collection[str] = ()) -> list[float]:
    """How far we are from each row: of these transcripts, or of all."""
    expected: dict[tuple[str, str], dict[str, float]] = {}
    with (folder / "reference/providence-expected.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["transcript"] in transcripts or not transcripts:
                cell = expected.setdefault((row["transcript"], row["unit"]), {})
                cell[specification(row["learner"], row["protocol"])] = float(row["token_f"])
    found = []
    for (transcript, unit), cell in expected.items():
        text = str(folder / f"data/providence/tags/{transcript}-tags.txt")
        board = ss.Run(ss.Settings([text], list(cell), ss.ReadOptions(unit=unit))).execute()
        found += [abs(row["token_fscore"] - cell[row["learner"]]) for row in board.rows()]
    return found


if __name__ == "__main__":
    every = gaps(shared())
    sys.exit(not verdict(f"largest gap in {len(every):,} rows", max(every), most=0.001))
