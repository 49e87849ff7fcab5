"""The picture of a mixture, its ideal mask and two masks' errors: `python scripts/mask_picture.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import soundfile
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

import pytest_maskbench as mb

ROOT = Path(__file__).parents[1]
SPEECH = ROOT / "pytest_maskbench/suites/demo/test/t07/2/t07-2-1.ogg"
UNITS = {"dropped": "#ffffff", "false alarm": "#e69f00", "miss": "#0072b2", "kept": "#bbbbbb"}


def draw(image: Path) -> None:
    clean, rate = soundfile.read(SPEECH)
    spectrum = np.fft.rfft(clean)
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, len(spectrum))
    noise = 10 ** (5 / 20) * np.fft.irfft(abs(spectrum) * np.exp(1j * phases), len(clean))
    grid = mb.Gammatone(rate=rate)
    ideal = mb.ideal_mask(grid.energy(clean), grid.energy(noise), criterion_db=-5)

    figure, axes = plt.subplots(2, 2, figsize=(10, 5), sharex=True, sharey=True, layout="constrained")
    placed = {
        "origin": "lower",
        "aspect": "auto",
        "extent": (0, len(clean) / rate, -0.5, grid.channels - 0.5),
    }
    axes[0, 0].imshow(10 * np.log10(grid.energy(clean + noise)), cmap="gray_r", **placed)
    axes[0, 0].set_title(f"Speech in noise at -5 dB: STOI {mb.stoi(clean, clean + noise, rate):.2f}")
    masks = {"Ideal mask": ideal}
    for title, gamma in (("Scattered errors", 1), ("Clustered errors", 2)):
        masks[title] = mb.sample_mask(ideal, alpha=0.2, beta=0.2, gamma=gamma, seed=0)
    colours = ListedColormap(list(UNITS.values()))
    for panel, (title, mask) in zip(axes.flat[1:], masks.items(), strict=True):
        panel.imshow(2 * ideal + mask, cmap=colours, vmin=0, vmax=3, interpolation="nearest", **placed)
        stoi = mb.stoi(clean, grid.apply(clean + noise, mask), rate)
        panel.set_title(f"{title}: H-FA {mb.hit_minus_fa(ideal, mask):.2f}, STOI {stoi:.2f}")

    ticks = [250, 1000, 4000]
    axes[0, 0].set_yticks(np.interp(ticks, grid.centres, range(grid.channels)), map(str, ticks))
    plt.setp(axes[:, 0], ylabel="Frequency (Hz)")
    plt.setp(axes[1], xlabel="Time (s)")
    keys = [Patch(facecolor=colour, edgecolor="black", label=unit) for unit, colour in UNITS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    figure.savefig(image, dpi=110)


if __name__ == "__main__":
    draw(ROOT / "docs/images/masks.png")
