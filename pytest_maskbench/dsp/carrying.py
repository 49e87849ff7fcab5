"""Carrying a mask from its own grid onto a gammatone grid, where it can be set against the ideal mask.

At any threshold, a gammatone unit is kept if the mask leaves enough of the mixture's energy there. The gain
of the unit is the highest threshold at which that holds: a quantile of the gains, weighted by energy.
Unlike a mean, a quantile goes along with any increasing function of the gains.
"""

import math
from functools import lru_cache

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.gammatone_filters import bandwidths
from pytest_maskbench.dsp.grid import Grid

# A unit lasts two hops, and its filter rings on.
REACH_IN_HOPS = 1.5
# Of a filter's peak power. What it passes below this is left out.
SKIRT = 1e-3
SILENT = 1e-12
NEVER = 1e300


def carried(
    gains: Floats, energy: Floats, grid: Grid, rate: int, onto: Gammatone, frames: int, share: float
) -> Floats:
    """`gains` and the mixture's `energy` are on `grid`, at `rate`. `share` of it must be left."""
    from scipy.sparse import csc_array

    # Each frame counts towards the new frames near it, by how near.
    step = grid.hop / rate * onto.rate / onto.hop
    centres, reach = np.arange(gains.shape[1])[:, None] * step, max(REACH_IN_HOPS, 2 * step)
    near = np.floor(centres - reach).astype(int) + 1 + np.arange(math.ceil(2 * reach))
    nearness = np.maximum(0, 1 - abs(near - centres) / reach) * (near >= 0) * (near < frames)
    near = near.clip(0, frames - 1)

    responses = _responses(grid, rate, onto)
    passes = responses > 0
    bands = np.column_stack([passes.argmax(axis=1), onto.channels - passes[:, ::-1].argmax(axis=1)])
    energy = np.ascontiguousarray(energy.T / (energy.max() or 1) + SILENT, float)
    spread = csc_array(
        (nearness.ravel(), near.ravel(), np.arange(0, near.size + 1, near.shape[1])), (frames, len(near))
    )
    due = share * (spread @ (energy @ responses))

    gains = np.ascontiguousarray(gains.T, np.float32).ravel()
    units = _highest_first(gains)
    result = np.zeros(due.shape, np.float32)
    _sweep(units, gains[units], energy.ravel()[units], near, nearness, responses, bands, due, result)
    # Above half its rate, a system keeps nothing.
    result[:, onto.centres > rate / 2] = 0
    return result.T


@lru_cache(maxsize=16)
def _responses(grid: Grid, rate: int, onto: Gammatone) -> Floats:
    """The power that each gammatone passes at each of the grid's frequencies: (frequencies, channels)."""
    hertz = grid.centres if isinstance(grid, Gammatone) else np.fft.rfftfreq(grid.n_fft, 1 / rate)
    power = (1 + ((hertz[:, None] - onto.centres) / bandwidths(onto.centres)) ** 2) ** -4
    return np.where(power > SKIRT * power.max(axis=0), power, 0)


def _highest_first(gains: Floats) -> Ints:
    """As argsort would, in half the time: integers that sort as the gains do, above each one's place."""
    bits = gains.view(np.int32)
    keys = ~(bits ^ bits >> 31 & 0x7FFFFFFF)
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(gains))) & 0xFFFFFFFF


@kernel
def _sweep(
    units: Ints,
    gains: Floats,
    energy: Floats,
    near: Ints,
    nearness: Floats,
    responses: Floats,
    bands: Ints,
    due: Floats,
    out: Floats,
) -> None:
    """Lower the threshold past every gain. A new unit takes the gain at which its `due` energy is kept."""
    for place in range(len(units)):
        frame, row = divmod(np.uint64(units[place]), np.uint64(len(bands)))
        for side in range(near.shape[1]):
            new, own = np.uint64(near[frame, side]), energy[place] * nearness[frame, side]
            if own:
                for channel in range(np.uint64(bands[row, 0]), np.uint64(bands[row, 1])):
                    left = due[new, channel] - own * responses[row, channel]
                    if left < 0:
                        out[new, channel], left = gains[place], NEVER
                    due[new, channel] = left
