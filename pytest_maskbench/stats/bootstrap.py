"""Resampling the speakers behind a set of trials.

A draw says how often each unit (a speaker, or a test recording) was picked. A trial weighs the product
of its two units' counts. The first column of every result is the sample itself, where each counts once.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.stats.error_curve import Costs, ErrorCurve
from pytest_maskbench.stats.estimate import Estimate

COLUMNS = 512
SEED = 0
# A long curve takes its columns in blocks: wide enough to vectorise, narrow enough to bound the memory.
BLOCK = 64
CELLS_IN_ONE_BLOCK = 2**22
# The dip of a noisy curve's minimum grows as its variance to the power 2/3. A draw has twice the sample's
# variance about the truth, so it dips below the sample by only this share of the sample's own dip.
SHARE_OF_DIP_IN_DRAWS = 2 ** (2 / 3) - 1


def draw_counts(units: int) -> Ints:
    """(units + 1, columns). The last row is all ones: the second unit of a trial that has only one."""
    counts = np.ones((units + 1, COLUMNS if units else 1), np.uint8)
    rng = np.random.default_rng(SEED)
    for column in range(1, counts.shape[1]):
        counts[:-1, column] = np.bincount(rng.integers(units, size=units), minlength=units)
    return counts


@dataclass(frozen=True)
class Resampled:
    """Trials of two classes, each with its two rows of `counts`."""

    counts: Ints
    first: Ints
    second: Ints
    target: Bools

    def __len__(self) -> int:
        return len(self.target)

    def select(self, keep: Bools | Ints | slice) -> "Resampled":
        return Resampled(self.counts, self.first[keep], self.second[keep], self.target[keep])

    @cached_property
    def class_sizes(self) -> tuple[int, int]:
        """How many targets there are, and how many non-targets."""
        targets = int(np.count_nonzero(self.target))
        return targets, len(self) - targets

    @cached_property
    def units(self) -> int:
        """How many units take part."""
        rows = len(self.counts)
        present = np.bincount(self.first, minlength=rows) + np.bincount(self.second, minlength=rows)
        return int(np.count_nonzero(present[:-1]))

    def measure(self, scores: Floats, of: Mapping[str, Callable[[ErrorCurve], Floats]]) -> dict[str, Floats]:
        """Take measures of each column's error curve, a block of columns at a time."""
        order = np.argsort(scores)
        first, second, target = self.first[order], self.second[order], self.target[order]
        ends = _ends_of_runs(scores[order], target)
        columns = self.counts.shape[1]
        width = columns if len(ends) * columns <= CELLS_IN_ONE_BLOCK else min(columns, BLOCK)
        errors, blocks = np.empty((2, len(ends) + 1, width), np.int32), []
        for counts in np.hsplit(self.counts, columns // width):
            _accumulate(np.ascontiguousarray(counts), first, second, target.view(np.uint8), ends, errors)
            curve = ErrorCurve(errors[1], errors[0])
            blocks.append({name: measure(curve) for name, measure in of.items()})
        return {name: np.concatenate([block[name] for block in blocks]) for name in of}

    def class_means(self, values: Floats | Bools) -> tuple[Floats, Floats]:
        """Each column's mean of `values` over the targets, and over the non-targets."""
        with np.errstate(invalid="ignore"):
            nontargets, targets = self.class_sums(values) / self.class_weights
        return targets, nontargets

    @cached_property
    def class_weights(self) -> Floats:
        return self.class_sums(np.ones(len(self)))

    def class_sums(self, values: Floats | Bools) -> Floats:
        """(2, columns): over the non-targets, and over the targets."""
        sums = np.zeros((2, self.counts.shape[1]))
        _add(self.counts, self.first, self.second, self.target.view(np.uint8), values.astype(float), sums)
        return sums

    def estimate(self, columns: Floats, *, events: int | None = None, n: int | None = None) -> Estimate:
        """A draw that left out a whole class has no value, and is passed over."""
        value, draws, n = float(columns[0]), columns[1:], n or len(self)
        defined = np.isfinite(draws)
        if self.units < 2 or defined.sum() <= len(draws) / 2:
            return Estimate(value, n)
        deviations = np.where(defined, draws - draws[defined].mean(), 0) / np.sqrt(defined.sum() - 1)
        return Estimate(value, n, deviations, self.units - 1, events)

    def estimate_of_rate(self, columns: Floats, costs: Costs | None = None) -> Estimate:
        """For the EER, or a cost. It moves in steps of one more miss and one more false alarm."""
        miss, false_alarm = 1 / np.array(self.class_sizes)
        step = float(costs.dcf(miss, false_alarm) if costs else (miss + false_alarm) / 2)
        return self.estimate(columns, events=max(1, round(1 / step)))

    def estimate_of_minimum(self, columns: Floats, costs: Costs) -> Estimate:
        """For the least cost over all thresholds, which reads low because it picks the luckiest."""
        dip = columns[0] - np.nanmean(columns)
        optimism = max(0.0, float(dip)) / SHARE_OF_DIP_IN_DRAWS
        return replace(self.estimate_of_rate(columns, costs), optimism=optimism)


def _ends_of_runs(scores: Floats, target: Bools) -> Ints:
    """Where the curve of sorted trials can turn: not inside a tie, nor within a run of one class."""
    ends = np.append(np.flatnonzero(scores[1:] != scores[:-1]) + 1, len(scores))
    targets = np.diff(np.cumsum(target)[ends - 1], prepend=0)
    nontargets = np.diff(ends, prepend=0) - targets
    alike = ((targets[1:] + targets[:-1]) == 0) | ((nontargets[1:] + nontargets[:-1]) == 0)
    return ends[np.append(~alike, True)]


@kernel
def _accumulate(counts: Ints, first: Ints, second: Ints, kind: Ints, ends: Ints, errors: Ints) -> None:
    """The weight of the false alarms, and of the misses, at the end of each run. Integers keep it exact."""
    columns = counts.shape[1]
    rejected = np.zeros((2, columns), np.int32)
    errors[:, 0] = trial = 0
    for run in range(len(ends)):
        while trial < ends[run]:
            sums, one, other = rejected[kind[trial]], counts[first[trial]], counts[second[trial]]
            for column in range(columns):
                sums[column] += one[column] * other[column]
            trial += 1
        for k in range(2):
            for column in range(columns):
                errors[k, run + 1, column] = rejected[k, column]
    for point in range(len(ends) + 1):
        for column in range(columns):
            errors[0, point, column] = rejected[0, column] - errors[0, point, column]


@kernel
def _add(counts: Ints, first: Ints, second: Ints, kind: Ints, values: Floats, sums: Floats) -> None:
    for trial in range(len(values)):
        value, k, a, b = values[trial], kind[trial], first[trial], second[trial]
        if value != 0:
            for column in range(counts.shape[1]):
                sums[k, column] += value * (counts[a, column] * counts[b, column])
