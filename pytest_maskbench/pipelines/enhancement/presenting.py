"""From our stimuli to the mixtures that a system receives, at its own rate and on its own grid."""

from dataclasses import replace

import numpy as np

from pytest_maskbench.dsp.grid import Grid
from pytest_maskbench.dsp.resampling import resample, resampled_length, to_length
from pytest_maskbench.errors import SystemFailure
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.metrics.observation import Truth
from pytest_maskbench.suites.conditions.pairs import read_pair
from pytest_maskbench.suites.conditions.simulator import Mix
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.systems.declaration import Options
from pytest_maskbench.systems.inputs import Mixture, OnDemand, Oracle


class Presenter:
    def __init__(self, suite: Suite, options: Options) -> None:
        self._signal = suite.signal
        self._oracle = options.oracle
        self.rate = options.rate or suite.signal.rate
        self.grid: Grid = options.grid or replace(
            suite.grid, rate=self.rate, high=min(suite.signal.high, self.rate / 2)
        )
        self.on_suite_grid = self.grid == suite.grid

    def for_test(self, stimulus: Stimulus) -> Mixture:
        return self._mixture(stimulus.mix, self._oracle, stimulus.truth if self.on_suite_grid else None)

    def for_chain(self, mix: Mix) -> Mixture:
        return self._mixture(mix, self._oracle, None)

    def for_training(self, mix: Mix) -> Mixture:
        return self._mixture(mix, True, None)

    def _mixture(self, mix: Mix, with_oracle: bool, analysed: Truth | None) -> Mixture:
        rates = self._signal.rate, self.rate
        length = resampled_length(len(mix.speech), *rates)
        if mix.pair and self.rate != self._signal.rate:
            # Straight from the files, which may hold more of the spectrum than the suite's rate does.
            pair = read_pair(mix.pair, self.rate)
            mix = replace(mix, speech=to_length(pair.speech, length), noise=to_length(pair.noise, length))
            rates = self.rate, self.rate
        criterion_db = self._signal.criterion_db
        oracle = None
        if with_oracle:
            speech, noise = resample(mix.speech, *rates), resample(mix.noise, *rates)
            oracle = Oracle(
                speech, noise, self.grid, criterion_db, analysed.ideal.copy() if analysed else None
            )
        return Mixture(
            mix.resampled_mixture(*rates).copy(),
            self.rate,
            self.grid,
            criterion_db,
            np.random.default_rng(mix.seed),
            oracle=oracle,
            energy=analysed.energy.copy() if analysed else None,
        )


def training_mixes(stimuli: Stimuli, task: Task = "mask") -> OnDemand[Mix]:
    """Every training utterance in a task's every condition, shuffled so that any slice is a fair sample."""
    suite, simulator = stimuli.suite, stimuli.training_simulator
    pairs = [
        (utterance, condition)
        for utterance in suite.training
        for condition in sorted(suite.conditions[task], key=lambda condition: condition.name)
        if simulator.can_make(utterance, condition)
    ]
    pairs.sort(key=lambda pair: simulator.seed(*pair))

    return OnDemand(lambda index: simulator.mix(*pairs[index]), range(len(pairs)))


def training_examples(stimuli: Stimuli, presenter: Presenter) -> OnDemand[Mixture]:
    # A suite without mask conditions can still have a chain, whose front end is fitted.
    mixes = training_mixes(stimuli, "mask" if stimuli.suite.conditions["mask"] else "speaker")
    if not mixes:
        advice = (
            "Add 'background: {path: CLEAN, noisy: NOISY}' to it, with other pairs. If it names four or more "
            "speakers, 'enrolment_utterances: 10' sets a third of them aside instead."
            if stimuli.suite.paired
            else "Add 'background:' to it."
        )
        raise SystemFailure(f"it has fit(), but the suite has nothing to train on. {advice}")
    return OnDemand(lambda index: presenter.for_training(mixes[index]), range(len(mixes)))
