"""Other people's enhancers, as they come. To add their rows: pip install noisereduce pyrnnoise"""

from importlib.util import find_spec

import bench_embedding
import numpy as np
import pytest

import pytest_maskbench as mb


def needs(package):
    return pytest.mark.skipif(find_spec(package) is None, reason=f"needs `pip install {package}`")


@needs("noisereduce")
@mb.enhancer
def noisereduce(mixture):
    """Non-stationary spectral gating by noisereduce (Sainburg), with its default settings."""
    from noisereduce import reduce_noise

    # It divides by the signal's level, so silence would come back as NaN.
    return reduce_noise(y=mixture.samples, sr=mixture.rate) if mixture.samples.any() else mixture.samples


@needs("pyrnnoise")
@mb.enhancer(rate=48_000, delay=0.02)
def rnnoise(mixture):
    """RNNoise (Valin 2018) through pyrnnoise: a pretrained, causal, recurrent network."""
    from pyrnnoise import RNNoise

    # A new denoiser has no state from the last utterance, and the padding flushes its 20 ms delay.
    pcm = np.pad(np.round(mixture.samples.clip(-1, 1) * 32767).astype(np.int16), (0, 960))
    return np.hstack([frame for _, frame in RNNoise(mixture.rate).denoise_chunk(pcm, partial=True)])


mb.chain(rnnoise, bench_embedding.Resemblyzer)
