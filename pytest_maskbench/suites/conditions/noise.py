"""A noise at an SNR. An utterance gets the same excerpt at every SNR, so that only the SNR differs."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pytest_maskbench.dsp.mixing import at_snr
from pytest_maskbench.suites.conditions.recorded_noise import needs_longer_stretches
from pytest_maskbench.suites.conditions.step import Signals, Step
from pytest_maskbench.suites.utterance import Utterance

if TYPE_CHECKING:
    from pytest_maskbench.suites.conditions.simulator import Simulator
    from pytest_maskbench.suites.suite import Suite


def noise_step(noise: str, snr_db: float) -> Step:
    """The SNR is against the speech as it is heard so far, with its reverberation."""

    def apply(signals: Signals, utterance: Utterance, simulator: "Simulator") -> Signals:
        source = simulator.recorded_noises.get(noise) or simulator.speech_noises
        excerpt = source.excerpt(
            noise, utterance, len(signals.speech), simulator.rng(utterance.digest, noise)
        )
        return replace(signals, noise=signals.noise + at_snr(signals.speech, excerpt, snr_db))

    def fingerprint(suite: "Suite") -> str | None:
        files = suite.noises.get(noise)
        return "longer stretches" if files and needs_longer_stretches(files, suite.longest_seconds) else None

    # Adding zero turns -0.0 into 0.0.
    return Step(f"{noise}_{snr_db + 0.0:g}dB", apply, noise=noise, fingerprint=fingerprint)
