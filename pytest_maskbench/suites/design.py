"""What a suite tests, without its audio: all that is needed to analyse stored results."""

from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Ints
from pytest_maskbench.data.stored import Stored
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS, Trials
from pytest_maskbench.metrics.declaration import Metric, Need, Task
from pytest_maskbench.suites.conditions.noise import noise_step
from pytest_maskbench.suites.conditions.step import Step
from pytest_maskbench.suites.conditions.steps import step_named, words_of
from pytest_maskbench.suites.groups import Grouping, by_sex

TASKS: tuple[Task, ...] = ("mask", "speaker")
ALL = "all"


class Condition(Stored):
    """What is done to the speech. Results keep only these fields, so a reader need not know the steps."""

    name: str
    noise: str | None = None
    """This and the SNR are given only where the condition is that noise and nothing else."""
    snr_db: float | None = None
    lacks: tuple[Need, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        """In the order that they are applied. `clean` and `paired` have none."""
        if self.noise is not None and self.snr_db is not None:
            return (noise_step(self.noise, self.snr_db),)
        return tuple(filter(None, map(step_named, words_of(self.name))))

    def defines(self, metric: Metric) -> bool:
        return metric.needs not in self.lacks


class Signal(Stored):
    """The rate, level and grid of the stimuli."""

    rate: int
    level_dbfs: float
    criterion_db: float
    channels: int
    low: float
    high: float


class PairedCorpus(Stored):
    pairs: int
    """In the corpus, tested or not."""
    rate: int
    """The lowest among the tested files."""
    offset_pairs: int = 0
    """Tested pairs whose two files had to be aligned."""
    largest_offset_seconds: float = 0
    looks_swapped: bool = False
    """The clean files are the noisier ones."""


class Design(Stored):
    name: str
    fingerprint: str
    conditions: dict[Task, list[Condition]]
    trials: Trials | None = None
    signal: Signal | None = None
    """None for score files, which come without audio."""
    seed: int = 0
    stimulus_version: int = 0
    illustrative: bool = False
    """Synthetic speech: not for publishing."""
    standard: bool = True
    """False for a built-in suite whose data is not the whole of the standard data."""
    speakers: list[int] = []
    """The speaker of each test utterance."""
    seconds: list[float] = []
    """The length of each test utterance. Results of format 1 lack it."""
    names: list[tuple[str, str]] = []
    """Each test utterance's name and its speaker's, for a built-in suite. A user's own are private."""
    speakers_known: bool = True
    """If not, `speakers` holds one number throughout, and the file is the unit of sampling."""
    paired: PairedCorpus | None = None
    """With it, a mean is the plain mean over files, as in papers. Without, each speaker weighs the same."""
    training_speakers: int = 0
    not_rooms: int = 0
    """Files among the room responses that were left out, being something else."""
    excluded: list[int] = []
    """Test utterances with too little speech for STOI. They are left out of the mask task."""
    groups: list[Grouping] | None = None
    """None in results of format 1, which know only the speakers' sex."""

    @property
    def groupings(self) -> list[Grouping]:
        return by_sex(self.trials) if self.groups is None else self.groups

    @cached_property
    def mask_utterances(self) -> Ints:
        """The test utterances of the mask task, in the order of a record's values."""
        return np.setdiff1d(np.arange(len(self.speakers)), self.excluded)

    @cached_property
    def mask_units_are_speakers(self) -> bool:
        return len({self.speakers[index] for index in self.mask_utterances}) >= ENOUGH_SPEAKERS

    @cached_property
    def mask_units(self) -> Ints:
        """The unit of sampling, counted from 0, that each of `mask_utterances` belongs to."""
        if not self.mask_units_are_speakers:
            return np.arange(len(self.mask_utterances))
        return np.unique(np.array(self.speakers)[self.mask_utterances], return_inverse=True)[1]

    @cached_property
    def mask_trials(self) -> Trials | None:
        if self.trials is None or not self.excluded:
            return self.trials
        return self.trials.select(np.isin(self.trials.test, self.mask_utterances))

    @property
    def why_no_trials(self) -> str:
        need = "an enrolled speaker with other recordings, and an impostor"
        if not self.speakers_known:
            return "the file names do not show who speaks. If they do, give the corpus a 'layout:'"
        if self.paired and len(set(self.speakers)) > 1:
            return (
                f"that needs {need}. A paired corpus enrols nobody unless the suite has "
                "'enrolment_utterances: 10', or a 'background:' with named speakers"
            )
        return f"that needs {need}"

    def trials_of(self, task: Task) -> Trials | None:
        return self.mask_trials if task == "mask" else self.trials

    def condition_names(self, task: Task, metric: Metric | None = None) -> list[str]:
        """With a metric, those in which it has a meaning."""
        return [c.name for c in self.conditions.get(task, []) if metric is None or c.defines(metric)]
