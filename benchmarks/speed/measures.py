"""Time the mask and waveform measures beside their peers: `python -m benchmarks.speed measures`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pystoi
from gammatone.filters import erb_filterbank, make_erb_filters

from benchmarks.speed.speech import CRITERION_DB, RATES, SECONDS, Utterance, utterance
from benchmarks.speed.timing import Work, best_times, peak_megabytes, print_table
from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.cache.store import ArrayStore
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.dsp.alignment import system_delay
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.dsp.carrying import carried
from pytest_maskbench.dsp.stft import STFT
from pytest_maskbench.metrics.mask.clustering import fit_clustering, neighbour_counts
from pytest_maskbench.metrics.mask.mean_field import gamma_mean_field
from pytest_maskbench.metrics.mask.sampler import sample_mask
from pytest_maskbench.metrics.measure import Setting
from pytest_maskbench.metrics.observation import MaskObservation, Observation, Truth
from pytest_maskbench.metrics.selection import select
from pytest_maskbench.metrics.waveform.stoi import StoiReference


def one_more_system(case: Utterance) -> Work:
    """What a run does with one mask, in a condition without predicted words, as most are."""
    grid, rate, clean = case.grid, case.grid.rate, case.clean
    truth = Truth(
        index=0,
        speech=clean,
        mixture=case.mixture,
        target=clean,
        target_key=object(),
        text=None,
        noise="babble",
        snr_db=0,
        grid=grid,
        criterion_db=CRITERION_DB,
        energy=grid.energy(case.mixture),
        ideal=case.ideal,
    )
    # As many models as the librispeech suite has. What they were trained on does not affect the time.
    trials = Trials(model=np.arange(27), test=np.zeros(27, int), target=np.arange(27) == 0)
    heard = [Audio(clean, rate), Audio(case.mixture, rate)]
    setting = Setting(
        rate, trials, heard, [heard[:1]] * 27, lambda _, make: ArrayStore((len(clean), rate), make)
    )
    takes = [(measure.reads, measure.start(setting)) for measure in select(None, [], rate).measures]

    def work() -> None:
        output = grid.apply(case.mixture, case.mask)
        seen = {
            "waveform": Observation(truth, output, slice(0, len(output))),
            "mask": MaskObservation(0, case.ideal, case.mask),
        }
        for reads, take in takes:
            take([seen[reads]])

    return work


def contests(case: Utterance) -> dict[str, tuple[Work, Work]]:
    """Our call and the peer's, by name."""
    grid, clean, rate = case.grid, case.clean, case.grid.rate
    processed = grid.apply(case.mixture, case.mask)
    reference = StoiReference.of(clean, rate)
    coefficients = make_erb_filters(rate, grid.centres)

    def peer(output: Floats = processed, extended: bool = False) -> float:
        return pystoi.stoi(clean, output, rate, extended)

    return {
        "STOI, reference analysed before (pystoi)": (lambda: reference.stoi(processed), peer),
        "Gammatone.energy (gammatone's filterbank)": (
            lambda: grid.energy(clean),
            lambda: erb_filterbank(clean, coefficients),
        ),
        "resynthesis and every default measure (pystoi's STOI and ESTOI)": (
            one_more_system(case),
            lambda: (peer(), peer(extended=True)),
        ),
    }


def beside_peers(data: Path) -> Iterator[list[str]]:
    for seconds in SECONDS:
        for rate in RATES:
            for name, pair in contests(utterance(data, seconds, rate)).items():
                ours, theirs = best_times(*pair, rounds=2 if seconds > 10 else 7)
                times = [f"{1e3 * ours:.2f}", f"{1e3 * theirs:.1f}", f"{theirs / ours:.1f}x"]
                memory = [f"{peak_megabytes(work):.1f}" for work in pair]
                yield [name, f"{seconds} s, {rate // 1000} kHz", *times, *memory]


def without_peers(data: Path) -> Iterator[list[str]]:
    case, long = utterance(data, 4, 16_000), utterance(data, 120, 16_000)
    ideals, masks = (np.split(mask[:, :12_000], 60, axis=1) for mask in (long.ideal, long.mask))
    counts = np.array([neighbour_counts(*pair) for pair in zip(ideals, masks, strict=True)])
    jackknife = np.tile(counts.sum(axis=0) - counts, (600, 1, 1, 1, 1))
    energy = STFT().energy(case.mixture)
    gains = STFT().energy(case.clean) / energy
    works: dict[str, Work] = {
        "Gammatone.apply, 4 s at 16 kHz": lambda: case.grid.apply(case.mixture, case.mask),
        "a system's delay, from 9 probes of 4 s": lambda: system_delay(
            [(case.clean, case.mixture, case.clean)] * 9, 16_000
        ),
        "carrying a mask of 4 s from a 512-point STFT": lambda: carried(
            gains, energy, STFT(), 16_000, case.grid, 401, 0.24
        ),
        "sample_mask, 64 x 401, gamma 1": lambda: sample_mask(
            case.ideal, alpha=0.1, beta=0.2, gamma=1, seed=0
        ),
        "the same, gamma 2.5": lambda: sample_mask(case.ideal, alpha=0.1, beta=0.2, gamma=2.5, seed=0),
        "fit_clustering, 36,000 tables": lambda: fit_clustering(jackknife),
        "gamma_mean_field, 60 masks of 64 x 200": lambda: gamma_mean_field(ideals, masks),
    }
    for name, work in works.items():
        yield [name, f"{1e3 * best_times(work, rounds=2)[0]:.1f}", f"{peak_megabytes(work):.1f}"]


def main(data: Path) -> None:
    header = ["work (peer)", "input", "ours, ms", "peer, ms", "ratio", "ours, MB", "peer, MB"]
    print_table(header, beside_peers(data))
    print_table(["work", "ms", "MB"], without_peers(data))
