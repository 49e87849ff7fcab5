"""Every measure of one output, gathered over a condition."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array, Bools, Floats, Ints, as_array
from pytest_maskbench.errors import InputError, TooLittleSpeechError
from pytest_maskbench.metrics.mask.agreement import hit_and_false_alarm, ibm_ratio
from pytest_maskbench.metrics.mask.clustering import neighbour_counts
from pytest_maskbench.metrics.mask.error_patterns import error_counts
from pytest_maskbench.metrics.mask.mean_field import gamma_mean_field
from pytest_maskbench.metrics.waveform.derived import derived_mask
from pytest_maskbench.metrics.waveform.sdr import si_sdr
from pytest_maskbench.metrics.waveform.stoi import StoiReference
from pytest_maskbench.pipelines.enhancement.outputs import Output
from pytest_maskbench.pipelines.enhancement.thresholding import Thresholding
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.systems.instance import guarded
from pytest_maskbench.systems.user_metric import UserMetric

MEAN_FIELD_UTTERANCES = 60
# A cut shows in the units before it, through their window and their filter.
SMEARED_FRAMES = 3
LISTENED_TO = ("babble", -5.0)
# The reference speaker model's scores for a waveform against some enrolled models.
Scorer = Callable[[Floats, Ints], Floats]


class Measures:
    def __init__(
        self,
        stimuli: Stimuli,
        condition: Condition,
        threshold: float | None,
        scorer: Scorer | None,
        user_metrics: Sequence[UserMetric],
    ) -> None:
        self._suite, self._design = stimuli.suite, stimuli.design
        self._user_metrics = user_metrics
        self._values: dict[str, list[float]] = defaultdict(list)
        self._counts: dict[str, Array] = {}
        self._thresholding = Thresholding(threshold, len(self._design.mask_utterances))
        self._listened_to = (condition.noise, condition.snr_db) == LISTENED_TO
        self._has_masks: list[bool] = []
        self._levels: list[float] = []
        self._scorer, self._trials = scorer, self._design.mask_trials
        self._scores = np.zeros(len(self._trials or ()), np.float32)
        self.threshold: float | None = None

    def add(self, stimulus: Stimulus, output: Output) -> Bools:
        """Measure the next utterance. Returns its derived mask."""
        energy = self._suite.grid.energy(output.waveform)
        derived = derived_mask(energy, stimulus.energy, self._suite.signal.criterion_db)
        frames = _present_frames(output, self._suite.grid.hop)
        ideal, kept = stimulus.ideal[:, frames], derived[:, frames]
        self._listened_to &= output.binary
        values = self._waveform_measures(stimulus, output) | _rates(ideal, kept, "_derived")
        for metric in self._user_metrics:
            values[metric.name] = _user_value(metric, stimulus, output)
        self._keep(len(self._levels), values, {"gamma_derived": neighbour_counts(ideal, kept)})
        self._levels.append(output.level_db)
        self._has_masks.append(output.gains is not None)
        if self._has_masks[-1] != self._has_masks[0]:
            raise InputError("some outputs are masks and some are audio. Give one kind.")
        if output.gains is not None:
            self._thresholding.add(stimulus.ideal, output.gains)
        self._score(stimulus, output)
        return derived

    def _waveform_measures(self, stimulus: Stimulus, output: Output) -> dict[str, float]:
        clean, processed = stimulus.mix.speech[output.present], output.waveform[output.present]
        reference, heard = stimulus.stoi, output.waveform
        if len(processed) < len(heard):
            # If too little is left, the end counts as silence.
            with suppress(TooLittleSpeechError):
                reference, heard = StoiReference.of(clean, reference.rate), processed
        stoi, estoi, envelopes = reference.scores_and_envelopes(heard)
        words = {"predicted_words": stimulus.listeners.from_envelopes(envelopes)} if self._listened_to else {}
        return {"stoi": stoi, "estoi": estoi, **words, "si_sdr": si_sdr(clean, processed)}

    def _keep(self, position: int, values: dict[str, float], counts: dict[str, Array]) -> None:
        for name, value in values.items():
            self._values[name].append(value)
        units = self._design.mask_units
        for name, count in counts.items():
            if name not in self._counts:
                self._counts[name] = np.zeros((units.max() + 1, *count.shape), np.int64)
            self._counts[name][units[position]] += count

    def _score(self, stimulus: Stimulus, output: Output) -> None:
        if self._scorer and self._trials:
            # A suite's trials are sorted by test utterance.
            own = slice(*self._trials.test.searchsorted([stimulus.index, stimulus.index + 1]))
            self._scores[own] = self._scorer(output.waveform[output.present], self._trials.model[own])

    def fields(self) -> dict[str, Any]:
        """The measured parts of a Record."""
        self.threshold = self._thresholding.threshold
        totals = {"output_level_db": float(np.median(self._levels))}
        totals |= {} if self.threshold is None else {"mask_threshold": self.threshold}
        pooled = []
        for position, (ideal, mask) in enumerate(self._thresholding.masks(self.threshold)):
            values = _rates(ideal, mask) | {"ibm_ratio": ibm_ratio(ideal, mask)}
            self._keep(position, values, {"gamma": neighbour_counts(ideal, mask)} | error_counts(ideal, mask))
            if position < MEAN_FIELD_UTTERANCES and "gamma_mean_field" in (
                self._suite.settings.metrics or ()
            ):
                pooled.append((ideal, mask))
        if pooled:
            totals["gamma_mean_field"] = gamma_mean_field(*map(list, zip(*pooled, strict=True)))
        if not self._listened_to:
            self._values.pop("predicted_words", None)
        return {
            "values": {name: np.array(values, np.float32) for name, values in self._values.items()},
            "counts": {name: _narrow(counts) for name, counts in self._counts.items()},
            "totals": {name: value for name, value in totals.items() if np.isfinite(value)},
            "scores": self._scores if self._scorer and self._trials else None,
        }


def _narrow(counts: Array) -> Array:
    return counts.astype(np.int32) if counts.max() < 2**31 else counts


def _present_frames(output: Output, hop: int) -> slice:
    cut_off = output.present.start, len(output.waveform) - output.present.stop
    head, tail = (math.ceil(samples / hop) + SMEARED_FRAMES if samples else 0 for samples in cut_off)
    frames = 1 + len(output.waveform) // hop
    return slice(head, frames - tail) if head + tail < frames / 2 else slice(None)


def _rates(ideal: Bools, mask: Bools, suffix: str = "") -> dict[str, float]:
    hit, false_alarm = hit_and_false_alarm(ideal, mask)
    rates = {"hit_minus_fa": hit - false_alarm, "hit": hit, "false_alarm": false_alarm}
    return {name + suffix: rate for name, rate in rates.items()}


def _user_value(metric: UserMetric, stimulus: Stimulus, output: Output) -> float:
    mix, part = stimulus.mix, output.present
    wanted = {"mixture": mix.mixture[part].copy()} if metric.takes_mixture else {}
    what = f"the metric {metric.name}"
    arguments = mix.speech[part].copy(), output.waveform[part].copy(), stimulus.stoi.rate
    value = as_array(guarded(f"{what} ", metric.function, *arguments, **wanted), what)
    if value.size != 1 or value.dtype.kind == "c" or abs(value.item()) > np.finfo(np.float32).max:
        raise InputError(f"{what} gave {value.dtype.name} of shape {value.shape}, expected one real number.")
    return float(value.item())
