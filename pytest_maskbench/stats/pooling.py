"""From counts that add over utterances to an estimate, with a jackknife over the units of sampling."""

from collections.abc import Callable, Mapping

import numpy as np

from pytest_maskbench.arrays import Array, Floats
from pytest_maskbench.stats.estimate import Estimate, from_jackknife


def fitted(
    fit: Callable[[Mapping[str, Array]], Mapping[str, Floats]], counts: Mapping[str, Array], n: int
) -> dict[str, Estimate | None]:
    """Each array of `counts` has a row for each unit. `n` counts the utterances behind them."""
    figures = fit({name: _with_each_left_out(rows) for name, rows in counts.items()})
    return {name: from_jackknife(float(values[0]), values[1:], n) for name, values in figures.items()}


def ratios(counts: Mapping[str, Array]) -> dict[str, Floats]:
    """The fit for counts of the form [part, whole]."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: np.divide(*sums.T) for name, sums in counts.items() if sums.shape[1:] == (2,)}


def _with_each_left_out(rows: Array) -> Array:
    """The sum of all rows, and then the sum without each in turn."""
    total = rows.sum(axis=0, keepdims=True, dtype=np.int64)
    return np.concatenate([total, total - rows])
