"""A faulty system fails its own items, clearly, and harms nothing else."""

import numpy as np
import pytest

import pytest_maskbench as mb
from tests.systems import floor, values

on_an_stft = mb.mask_estimator(grid=mb.STFT())
FAULTS = {
    "transposed": (mb.mask_estimator, lambda m: m.energy.T > 0, r"64\), expected \(64, \d+\). Transpose it"),
    "nan": (mb.mask_estimator, lambda m: m.energy * np.nan, "mask has NaN"),
    "nothing": (mb.mask_estimator, lambda m: None, "mask is None.*return statement"),
    "logits": (mb.mask_estimator, lambda m: np.log(m.energy), "mask has negative gains"),
    "waveform": (mb.mask_estimator, lambda m: m.samples, "use @mb.enhancer"),
    "peeks": (mb.mask_estimator, lambda m: m.oracle.ideal, "raised AttributeError: .*oracle=True"),
    "exits": (mb.mask_estimator, lambda m: __import__("sys").exit(0), "raised SystemExit"),
    "short": (mb.enhancer, lambda m: m.samples[::2], r"output has \d+ samples, expected about"),
    "stft_logits": (on_an_stft, lambda m: np.log(m.energy), "mask has negative gains"),
    "no_grid": (mb.mask_estimator, lambda m: np.ones((1, 257, 99)), r"declare grid=mb.STFT\(n_fft=512"),
    "tensor": (mb.mask_estimator, lambda m: m.dim(), "the waveform is its .samples"),
    "stereo": (mb.enhancer, lambda m: [m.samples] * 2, r"output has shape \(2, \d+\), expected one channel"),
    "infinite": (mb.enhancer, lambda m: m.samples + np.inf, "output has NaN or infinity"),
}  # fmt: skip


@pytest.mark.parametrize(("decorator", "system", "message"), FAULTS.values(), ids=FAULTS)
def test_each_fault_names_the_condition_and_the_utterance(one_condition, decorator, system, message):
    with pytest.raises(mb.MaskbenchError, match=f"failed on babble_-5dB, utterance 1: .*{message}"):
        mb.evaluate(decorator(system), one_condition)


@pytest.mark.parametrize(
    ("lag", "message"),
    [(lambda rng: 9600, "output is 0.60 s late"), (lambda rng: rng.integers(2000), "Only a constant delay")],
)
def test_a_long_or_wandering_delay_is_refused(one_condition, lag, message):
    with pytest.raises(mb.MaskbenchError, match=message):
        mb.evaluate(mb.enhancer(lambda mixture: np.roll(mixture.samples, lag(mixture.rng))), one_condition)


def test_a_crash_on_one_hard_file_is_not_dropped_from_the_mean(small_suite):
    heard = []

    @mb.mask_estimator
    def fragile(mixture):
        # The first mixture of all is a probe, and is met again in its own condition.
        heard.append(mixture.samples[:9].tolist())
        if heard[-1] == heard[0]:
            raise ValueError("too hard")
        return floor(mixture)

    with pytest.warns(
        RuntimeWarning, match=r'(?s)utterance 1: raised ValueError: too hard.*raise ValueError\("too'
    ):
        result = mb.evaluate(fragile, small_suite)
    lost = [np.isnan(values(result, "stoi", name)["fragile"]) for name in ("all", "babble_-5dB", "ssn_-5dB")]
    assert lost == [True, True, False]


def test_a_failed_fit_fails_every_item_and_is_not_tried_again(small_suite):
    @mb.mask_estimator
    class Mine:
        tries = 0

        def fit(self, examples):
            Mine.tries += 1
            raise MemoryError(f"try {Mine.tries}")

        def __call__(self, mixture): ...

    with pytest.warns(RuntimeWarning):
        failures = mb.evaluate([floor, Mine], small_suite).failures
    assert ["fit() raised MemoryError: try 1" in failure for failure in failures] == [True, True]


def test_state_carried_between_utterances_is_marked_unless_reset(one_condition):
    @mb.mask_estimator
    class Streaming:
        floor = 0

        def __call__(self, mixture):
            self.floor = self.floor + 0.1 * mixture.energy.mean(axis=1, keepdims=True)
            return mixture.energy > self.floor

    @mb.mask_estimator
    class Reset(Streaming):
        def reset(self):
            self.floor = 0

    summary = repr(mb.evaluate([Streaming, Reset], one_condition))
    assert ("Streaming: not repeatable" in summary, "Reset: not repeatable" in summary) == (True, False)


def test_no_system_or_metric_can_change_what_another_sees(one_condition):
    @mb.mask_estimator(oracle=True)
    def a_vandal(mixture):
        for array in (mixture.samples, mixture.energy, *vars(mixture.oracle).values()):
            if isinstance(array, np.ndarray):
                array[:] = 0
        return mixture.energy == 0

    @mb.metric(direction="none")
    def eraser(clean, processed, rate, mixture):
        clean[:] = processed[:] = mixture[:] = 0
        return 0

    together = mb.evaluate([a_vandal, floor, eraser], one_condition)
    others = together.table.query("system != 'a_vandal' and metric != 'eraser'")
    assert others.reset_index(drop=True).equals(mb.evaluate(floor, one_condition).table)
    assert values(together, "stoi")["a_vandal"] == pytest.approx(
        values(together, "stoi")["unprocessed"], abs=1e-4
    )
