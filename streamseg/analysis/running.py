"""Any score at any point of a track, from its stored rows."""

from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from streamseg.analysis.intervals import Floats
from streamseg.metrics import Counts
from streamseg.metrics.counts import REFERENCES
from streamseg.metrics.scores import FRACTIONS, TYPE_SCORES
from streamseg.metrics.tally import SlidingTally, Tally


def running_score(
    rows: pa.Table,
    score: str,
    ends: NDArray[np.intp],
    window: int | None = None,
    reference: str | None = None,
) -> Floats:
    """``score`` over the first ``end`` rows, or the last ``window`` of those, for each of ``ends``.

    With the name of a ``reference`` baseline, its cuts stand in for the rows' own.
    """
    if score in TYPE_SCORES:
        return _replayed(rows, score, ends, window, reference)
    starts = np.maximum(ends - window, 0) if window else np.zeros_like(ends)
    sums = (
        np.concatenate([[0], rows[name].to_numpy().cumsum(dtype=float)]) for name in Counts._fields
    )
    totals = Counts._make(running[ends] - running[starts] for running in sums)
    if reference:
        totals = REFERENCES[reference].counts(totals)
    numerator, denominator = FRACTIONS[score](totals, (0, 0, 0))
    return numerator / np.where(denominator == 0, np.nan, denominator)


def _replayed(
    rows: pa.Table, score: str, ends: NDArray[np.intp], window: int | None, reference: str | None
) -> Floats:
    tally = SlidingTally(window) if window else Tally()
    predictions: Any = zip(*(rows[name].to_pylist() for name in ("units", "gold_cuts", "cuts")))
    values = []
    for stretch in np.diff(ends, prepend=0).tolist():
        for units, gold, cuts in islice(predictions, stretch):
            tally.add(
                tuple(units), gold, REFERENCES[reference].cuts(len(units)) if reference else cuts
            )
        values.append(tally.scores()[score])
    return np.array(values, dtype=float)


def final_score(rows: pa.Table, score: str, reference: str | None = None) -> float:
    """``score`` over all the rows; under holdout, its mean over the folds."""
    folds = [rows]
    if rows["repeat"].null_count < len(rows):
        keys = rows.group_by(["repeat", "fold"], use_threads=False).aggregate([]).to_pylist()
        folds = [
            rows.filter((pc.field("repeat") == key["repeat"]) & (pc.field("fold") == key["fold"]))
            for key in keys
        ]
    values = [
        running_score(fold, score, np.array([len(fold)]), None, reference)[0] for fold in folds
    ]
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan
