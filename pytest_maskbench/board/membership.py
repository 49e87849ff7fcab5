"""A group as a selection of one task's utterances and trials."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pytest_maskbench.arrays import Bools, Ints
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.metrics.speaker.trial_analysis import TrialAnalysis
from pytest_maskbench.stats.estimate import Estimate
from pytest_maskbench.suites.design import Design


@dataclass(frozen=True, eq=False)
class Group:
    attribute: str
    name: str
    tests: Bools
    """For each test recording, whether it is in the group."""
    speakers: int
    unit: str
    units: int
    """How many were sampled: speakers, or files where the speakers are unknown."""
    trials: Ints
    analysis: TrialAnalysis | None
    """Of `trials` alone, with the whole list's draws."""
    target_speakers: int

    def limited(self, estimate: Estimate, *, of_trials: bool) -> Estimate:
        """With no more certainty than the group's own speakers give, however many impostors they meet."""
        if (self.target_speakers if of_trials else self.units) < ENOUGH_SPEAKERS:
            return Estimate(estimate.value, estimate.n)
        return replace(estimate, df=min(estimate.df, self.units - 1))


def groups_in(design: Design, task: Task, analysis: TrialAnalysis | None) -> Iterator[Group]:
    """A group that has no test recording, or has them all, says nothing."""
    known = design.speakers or (design.trials.test_speaker if design.trials else None)
    speaker = np.array([] if known is None else known, int)
    for grouping in design.groupings:
        for index, name in enumerate(grouping.groups):
            tests = grouping.test == index
            if task == "mask":
                tests[design.excluded] = False
            if not tests.any() or (grouping.test == index).all():
                continue
            speakers = len(np.unique(speaker[tests]))
            unit, units = ("speaker", speakers) if design.speakers_known else ("file", int(tests.sum()))
            kept, within, with_targets = np.empty(0, int), None, 0
            if analysis:
                trials = analysis.trials
                models = (
                    np.ones(trials.model.max() + 1, bool)
                    if grouping.model is None
                    else grouping.model == index
                )
                kept = np.flatnonzero(trials.between(models, tests))
                within = analysis.within(kept)
                with_targets = len(np.unique(speaker[within.trials.test[within.trials.target]]))
            yield Group(grouping.attribute, name, tests, speakers, unit, units, kept, within, with_targets)
