"""DNSMOS P.835 (Reddy, Gopal and Cutler 2022), by Microsoft's speechmos. It hears the output alone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

import numpy as np

from pytest_maskbench.dsp.resampling import resample
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Components, Measure, Setting, Take
from pytest_maskbench.metrics.observation import Observation
from pytest_maskbench.threads import MOST_THREADS, spare_threads

RATE = 16000


def _start(_setting: Setting) -> Take:
    model = _model()

    def take_one(seen: Observation) -> Components:
        if not seen.processed.any():
            raise InputError("DNSMOS is undefined for an output that is silent, which it would rate 1.8")
        # DNSMOS depends on the level, so it hears the system's own. It refuses what is over full scale.
        samples = resample(seen.processed * seen.gain, seen.rate, RATE)
        scores = model(samples / max(1, np.abs(samples).max()), RATE, is_personalized_MOS=False)
        return {f"dnsmos_{scale}": float(scores[f"{scale}_mos"]) for scale in ("ovrl", "sig", "bak")}

    def take(batch: Sequence[Observation]) -> list[Components]:
        with ThreadPoolExecutor(spare_threads()) as pool:
            return list(pool.map(take_one, batch))

    return take


def _model() -> Any:
    """Each network runs on one thread, so that its rounding does not depend on the core count."""
    from onnxruntime import InferenceSession, SessionOptions
    from speechmos.dnsmos import DNSMOS

    options = SessionOptions()
    options.intra_op_num_threads = 1
    paths = [
        str(files("speechmos") / "dnsmos_models" / f"{name}.onnx") for name in ("sig_bak_ovr", "model_v8")
    ]
    # Its constructor only opens these two sessions, and takes no options for them.
    model = DNSMOS.__new__(DNSMOS)
    model.onnx_sess, model.p808_onnx_sess = (
        InferenceSession(path, options, providers=["CPUExecutionProvider"]) for path in paths
    )
    return model


def _metric(scale: str, rated: str, **rest: Any) -> Metric:
    return Metric(
        name=f"dnsmos_{scale}",
        label=f"DNSMOS {scale.upper()}",
        direction="higher",
        meaning=f"A network's prediction of how listeners would rate {rated}, from the output alone.",
        unit="MOS",
        lowest=None,
        highest=5.0,
        tolerance=0.02,
        resolution=0.005,
        **rest,
    )


DNSMOS = Measure(
    "dnsmos",
    (
        _metric("ovrl", "the overall quality", role="headline"),
        _metric("sig", "the speech"),
        _metric("bak", "the background"),
    ),
    _start,
    batch=MOST_THREADS,
    optional=True,
    packages=("speechmos", "onnxruntime", "librosa"),
    heavy=True,
)
