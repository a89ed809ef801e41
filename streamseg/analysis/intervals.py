"""95% confidence intervals."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 2000


def bootstrap(
    n: int, statistic: Callable[[NDArray[np.intp]], Floats], seed: int = 0
) -> tuple[float | None, float | None]:
    """The percentile interval of ``statistic`` over ``n`` cases; None where it is undefined.

    ``statistic`` gets one row of case numbers for each resample. The same ``n`` and ``seed`` give
    the same resamples, so intervals of related statistics are paired.
    """
    if n < 2:
        return None, None
    values = statistic(np.random.default_rng(seed).integers(n, size=(RESAMPLES, n)))
    values = values[np.isfinite(values)]
    if len(values) < RESAMPLES / 2:
        return None, None
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def mean_interval(values: list[float], seed: int = 0) -> dict[str, float | None]:
    """``mean``, and ``low`` and ``high`` by the bootstrap.

    >>> mean_interval([1.0, 1.0])
    {'mean': 1.0, 'low': 1.0, 'high': 1.0}
    """
    cases = np.array(values, dtype=float)
    low, high = bootstrap(len(cases), lambda picks: cases[picks].mean(axis=1), seed)
    return {"mean": float(cases.mean()) if values else None, "low": low, "high": high}


def t_margin(replicates: Floats) -> Floats:
    """Half the width of Student's interval for the mean of each column.

    Bands often rest on a handful of seeds or children, where the bootstrap is too narrow.
    """
    from scipy.special import stdtrit

    n = len(replicates)
    return stdtrit(n - 1, 0.975) * replicates.std(axis=0, ddof=1) / np.sqrt(n)
