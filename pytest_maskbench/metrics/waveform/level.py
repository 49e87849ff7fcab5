"""The level of an output, apart from the noise that it has removed."""

import numpy as np

from pytest_maskbench.arrays import Floats

FRAME_SECONDS = 0.02
LOUDEST_SHARE = 0.1
SILENCE_DB = -200.0


def speech_level_db(clean: Floats, mixture: Floats, output: Floats, rate: int) -> float:
    """The output's level over the mixture's, in the tenth of the frames where the speech is loudest."""
    size = round(FRAME_SECONDS * rate)
    speech, before, after = (x[: len(x) // size * size].reshape(-1, size) for x in (clean, mixture, output))
    loudest = np.argsort(np.einsum("ij,ij->i", speech, speech))[-max(1, round(LOUDEST_SHARE * len(speech))) :]
    kept, given = (np.square(frames[loudest], dtype=float).sum() for frames in (after, before))
    return float(10 * np.log10(kept / given)) if kept and given else SILENCE_DB
