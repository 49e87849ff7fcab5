"""What the speaker measures share: the bootstrap's draws for a list of trials, and one system's scores."""

from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS, Trials
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.speaker.detection import Roc
from pytest_maskbench.metrics.speaker.lineups import Lineups, Standings, is_complete
from pytest_maskbench.stats.bootstrap import Resampled, draw_counts


class TrialAnalysis:
    """Holds the bootstrap's draws, so that all systems and conditions share them and can be paired."""

    def __init__(self, trials: Trials) -> None:
        self.speakers = units = 0
        first: Ints = np.zeros(len(trials), np.int32)
        second = first
        if trials.model_speaker is not None and trials.test_speaker is not None:
            pairs = np.stack([trials.test_speaker[trials.test], trials.model_speaker[trials.model]])
            (first, second), self.speakers = _renumbered(pairs)
            units = self.speakers
            # A trial within one speaker weighs that speaker's count once.
            second[first == second] = units
            if not self.resamples_speakers:
                first, units = _renumbered(trials.test)
                second = np.full_like(first, units)
        self.trials = trials
        self.all = Resampled(draw_counts(units), first, second, trials.target)

    def within(self, keep: Ints) -> "TrialAnalysis":
        """Some of the trials, with the same draws."""
        part = object.__new__(TrialAnalysis)
        part.speakers, part.trials, part.all = self.speakers, self.trials.select(keep), self.all.select(keep)
        return part

    @property
    def resamples_speakers(self) -> bool:
        return self.speakers >= ENOUGH_SPEAKERS

    @cached_property
    def ordinary(self) -> Bools | slice:
        """Picks the targets and impostors, without the right speaker saying a wrong phrase."""
        return slice(None) if self.trials.wrong_phrase is None else ~self.trials.wrong_phrase

    @cached_property
    def main(self) -> Resampled:
        return self.all.select(self.ordinary)

    @cached_property
    def lineups(self) -> Lineups | None:
        trials = self.trials.select(self.ordinary)
        if not is_complete(trials.model, trials.test, in_groups=trials.wrong_phrase is not None):
            return None
        if self.resamples_speakers:
            candidate = self.main.second
        else:
            candidate = trials.model if trials.model_speaker is None else trials.model_speaker[trials.model]
        return Lineups(trials.test, candidate, trials.target)


class Scored:
    """One system's scores in one condition. Each part is worked out when a measure first needs it."""

    def __init__(
        self, analysis: TrialAnalysis, scores: Floats, *, llr: bool = False, clean: "Scored | None" = None
    ) -> None:
        """`clean` is the same system on clean speech."""
        if scores.shape != (len(analysis.trials),) or not np.isfinite(scores).all():
            raise InputError(f"Expected one finite score for each of the {len(analysis.trials):,} trials.")
        self.analysis, self.llr, self.clean = analysis, llr, clean
        self.all_scores = scores.astype(np.float64, copy=False)
        self.trials, self.scores = analysis.main, self.all_scores[analysis.ordinary]

    @cached_property
    def classes(self) -> tuple[Floats, Floats]:
        """The scores of the targets, and of the impostors."""
        return self.scores.compress(self.trials.target), self.scores.compress(~self.trials.target)

    @cached_property
    def roc(self) -> Roc:
        return Roc(*self.classes)

    @cached_property
    def eer_threshold(self) -> float:
        return self.roc.at_eer().threshold

    @cached_property
    def standings(self) -> Standings | None:
        standings = self.analysis.lineups.standings(self.scores) if self.analysis.lineups else None
        # With one candidate there is nothing to choose.
        return standings if standings and standings.rivals[standings.known].all() else None

    def errors_at(self, threshold: float) -> tuple[Floats, Floats]:
        """The miss and false-alarm rates, in the sample and in each draw."""
        return self.trials.class_means((self.scores >= threshold) != self.trials.target)


def _renumbered(labels: Ints) -> tuple[Ints, int]:
    """The labels counted from 0 without gaps, and how many there are."""
    present = np.bincount(labels.ravel()) > 0
    return (np.cumsum(present, dtype=np.int32) - 1)[labels], int(present.sum())
