"""Small systems, and reading an evaluation's values."""

import numpy as np

import pytest_maskbench as mb


@mb.mask_estimator
def floor(mixture):
    return mixture.energy > 2 * np.median(mixture.energy, axis=1, keepdims=True)


def denoised(samples):
    grid = mb.STFT()
    energy = grid.energy(samples)
    return grid.apply(samples, energy / (energy + 2 * np.median(energy, axis=1, keepdims=True)))


@mb.enhancer
def denoiser(mixture):
    return denoised(mixture.samples)


def values(result, metric, condition="all"):
    """By system."""
    table = result.table
    return table[(table.metric == metric) & (table.condition == condition)].set_index("system").value
