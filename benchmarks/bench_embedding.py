"""A pretrained neural embedding. It needs: pip install resemblyzer "setuptools<81"."""

from importlib.util import find_spec

import numpy as np
import pytest

import pytest_maskbench as mb


@pytest.mark.skipif(not find_spec("resemblyzer"), reason='needs: pip install resemblyzer "setuptools<81"')
@mb.speaker_model(name="resemblyzer", rate=16_000)
class Resemblyzer:
    """Resemblyzer's pretrained GE2E voice encoder."""

    def __init__(self) -> None:
        from resemblyzer import VoiceEncoder, preprocess_wav

        self.encoder, self.preprocess = VoiceEncoder("cpu", verbose=False), preprocess_wav

    def __call__(self, audio: mb.Audio) -> np.ndarray:
        return self.encoder.embed_utterance(self.preprocess(audio.samples))
