"""Time the mask and waveform measures beside their peers: `python -m benchmarks.speed.measures --data DIR`.

The speech is LibriSpeech test-clean, one talker's utterances end to end, in the babble of eight others at
0 dB. The processed signal is that mixture under a binary mask with clustered errors, as an estimator's are.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pystoi
import soundfile
import soxr
from gammatone.filters import erb_filterbank, make_erb_filters

from benchmarks.speed.timing import Work, best_times, peak_megabytes, print_table
from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.dsp.delay import find_delay
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.metrics.mask.agreement import hit_and_false_alarm, ibm_ratio, ideal_mask
from pytest_maskbench.metrics.mask.clustering import fit_clustering, neighbour_counts
from pytest_maskbench.metrics.mask.error_patterns import error_counts
from pytest_maskbench.metrics.mask.mean_field import gamma_mean_field
from pytest_maskbench.metrics.mask.sampler import sample_mask
from pytest_maskbench.metrics.waveform.derived import derived_mask
from pytest_maskbench.metrics.waveform.intelligibility import ListenerReference
from pytest_maskbench.metrics.waveform.sdr import si_sdr
from pytest_maskbench.metrics.waveform.stoi import StoiReference, estoi, stoi
from pytest_maskbench.reference.gmm_ubm import GmmUbm

SECONDS = (1, 4, 60)
RATES = (8_000, 16_000, 48_000)
LIBRISPEECH_RATE = 16_000
CRITERION_DB = -5


@dataclass(frozen=True)
class Utterance:
    grid: Gammatone
    clean: Floats
    mixture: Floats
    ideal: Bools
    mask: Bools


def talk(speaker: Path, seconds: int, rate: int) -> Floats:
    """Speech at one level, from after the opening silence, repeated if there is too little."""
    speech = np.concatenate([soundfile.read(path)[0] for path in sorted(speaker.glob("*/*.flac"))[:20]])
    speech = np.resize(speech[LIBRISPEECH_RATE // 2 :], seconds * LIBRISPEECH_RATE)
    return soxr.resample(0.05 * speech / speech.std(), LIBRISPEECH_RATE, rate).astype(np.float32)


def utterance(data: Path, seconds: int, rate: int) -> Utterance:
    speakers = sorted((data / "LibriSpeech" / "test-clean").iterdir())[-9:]
    clean, *others = (talk(speaker, seconds, rate) for speaker in speakers)
    noise = np.sum(others, axis=0) / len(others) ** 0.5
    grid = Gammatone(rate=rate)
    ideal = ideal_mask(grid.energy(clean), grid.energy(noise), CRITERION_DB)
    mask = sample_mask(ideal, alpha=0.1, beta=0.3, gamma=2, seed=0)
    return Utterance(grid, clean, clean + noise, ideal, mask)


def contests(case: Utterance) -> dict[str, tuple[Work, Work]]:
    """Our call and the peer's, by name."""
    grid, clean, rate = case.grid, case.clean, case.grid.rate
    processed = grid.apply(case.mixture, case.mask)
    sparse = grid.apply(case.mixture, sample_mask(case.ideal, alpha=0, beta=0.8, gamma=2.5, seed=0))
    reference, mixture_energy = StoiReference.of(clean, rate), grid.energy(case.mixture)
    listeners = ListenerReference.of(clean, case.mixture, rate, stoi=reference)
    # As many models as the librispeech suite has. What they were trained on does not affect the time.
    speakers = GmmUbm()
    speakers.fit([Audio(clean, rate), Audio(case.mixture, rate)])
    models = speakers.ubm.changes(np.stack([speakers.enroll([Audio(clean, rate)])] * 27))
    coefficients = make_erb_filters(rate, grid.centres)

    def peer(output: Floats = processed, extended: bool = False) -> float:
        return pystoi.stoi(clean, output, rate, extended)

    def one_more_system() -> None:
        output = grid.apply(case.mixture, case.mask)
        listeners.from_envelopes(reference.scores_and_envelopes(output)[2])
        speakers.scores(models, Audio(output, rate))
        si_sdr(clean, output)
        for mask in (case.mask, derived_mask(grid.energy(output), mixture_energy, CRITERION_DB)):
            hit_and_false_alarm(case.ideal, mask)
            neighbour_counts(case.ideal, mask)
        ibm_ratio(case.ideal, case.mask)
        error_counts(case.ideal, case.mask)

    return {
        "STOI, one pair (pystoi)": (lambda: stoi(clean, processed, rate), peer),
        "STOI, reference analysed before (pystoi)": (lambda: reference.stoi(processed), peer),
        "STOI, one pair, sparse mask (pystoi)": (lambda: stoi(clean, sparse, rate), lambda: peer(sparse)),
        "ESTOI, one pair (pystoi)": (lambda: estoi(clean, processed, rate), lambda: peer(extended=True)),
        "Gammatone.energy (gammatone's filterbank)": (
            lambda: grid.energy(clean),
            lambda: erb_filterbank(clean, coefficients),
        ),
        "resynthesis and every default measure (pystoi's STOI and ESTOI)": (
            one_more_system,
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
    works: dict[str, Work] = {
        "Gammatone.apply, 4 s at 16 kHz": lambda: case.grid.apply(case.mixture, case.mask),
        "find_delay, 4 s at 16 kHz": lambda: find_delay(case.mixture, case.clean, 16_000),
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds LibriSpeech/")
    main(parser.parse_args().data)
