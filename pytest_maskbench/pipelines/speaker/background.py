"""The audio that a speaker model receives, at its own rate."""

from collections.abc import Sequence

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.dsp.resampling import resample
from pytest_maskbench.pipelines.speaker.cohort import hold_out
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.utterance import Utterance, by_speaker
from pytest_maskbench.systems.declaration import Options
from pytest_maskbench.systems.inputs import LabelledAudio, OnDemand


def as_audio(samples: Floats, suite_rate: int, rate: int) -> Audio:
    """The system's own copy."""
    return Audio(resample(samples, suite_rate, rate), rate)


class Background:
    """Shares the training speakers between a model's `fit` and the cohort of `norm=` and `calibrate=`."""

    def __init__(self, stimuli: Stimuli, options: Options) -> None:
        self._stimuli, self._options = stimuli, options
        self.unseen = stimuli.suite.training
        """What `fit` has not been given: everything, for a model that has none."""

    def for_fit(self) -> OnDemand[LabelledAudio]:
        suite, options = self._stimuli.suite, self._options
        seen, self.unseen = (
            hold_out(suite.training) if options.norm or options.calibrate else (suite.training, [])
        )
        return background_of(self._stimuli, options.rate or suite.signal.rate, seen)


def background_of(
    stimuli: Stimuli, rate: int, speech: Sequence[Utterance] | None = None
) -> OnDemand[LabelledAudio]:
    """Clean training speech, by default all of the suite's, with its speakers counted from 0."""
    speakers = by_speaker(stimuli.suite.training if speech is None else speech).values()
    labelled = [(number, utterance) for number, spoken in enumerate(speakers) for utterance in spoken]

    def make(index: int) -> LabelledAudio:
        speaker, utterance = labelled[index]
        audio = as_audio(stimuli.training_simulator.clean(utterance), stimuli.suite.signal.rate, rate)
        return LabelledAudio(audio.samples, rate, speaker, utterance.recording.text)

    return OnDemand(make, range(len(labelled)))
