"""How far each metric moved from the baseline, how likely noise is to move it so far, and where it lost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.board.differences import RELATIVE_RESOLUTION, difference
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.gates.change import Change, Harmed
from pytest_maskbench.gates.reseeding import are_broken, p_of_loss
from pytest_maskbench.gates.score_gains import ScoreGains, mean_gains, score_gains
from pytest_maskbench.metrics.declaration import Metric

MOST_NAMED = 3
# In tolerances: the most that noise may move a mean over utterances, the least that a broken utterance loses,
# and the least that the error of a broken recording or enrolment rises, on its way to chance.
MOST_NOISE, BROKEN_VALUE, BROKEN_ORDERING = 10, 20, 10


class Changes:
    def __init__(self, baseline: Scoring, new: Scoring, tolerances: Mapping[str, float]) -> None:
        self._runs, self._suite, self._tolerances = (baseline, new), new.results.suite, tolerances
        self._systems = new.systems
        self._score_gains = cache(self._gains_in_scores)

    def of(self, system: str, condition: str, metrics: Sequence[Metric]) -> Iterator[Change]:
        """Both runs must have each of the metrics."""
        for metric in metrics:
            records = [run.records(system, condition, metric) for run in self._runs]
            name, tolerance = metric.name, self._tolerances.get(metric.name, metric.tolerance)
            before, after = (run.of(system, condition)[name] for run in self._runs)
            change = Change(system, condition, metric, before.value, after.value, tolerance)
            if all(name in record.values for own in records for record in own):
                old, new = (np.mean([r.values[name] for r in own], axis=0, dtype=float) for own in records)
                change = self._by_utterance(change, old, new)
            else:
                # Resampling speakers sees what is wrong with all of them alike, such as calibration.
                change = replace(change, p=(difference(metric, after, before).p or 0) / 2)
                if "speaker" in metric.tasks:
                    change = self._by_trial(change, leads=metric is metrics[0])
            rounding = max(metric.resolution, RELATIVE_RESOLUTION * abs(before.value))
            # With no better direction, the move was not foretold.
            p = change.p if metric.sign else 2 * change.p
            yield replace(change, p=1.0 if abs(change.loss) <= rounding else min(p, 1.0))

    def _by_utterance(self, change: Change, old: Floats, new: Floats) -> Change:
        defined = np.isfinite(old)
        if not defined.any():
            return change
        utterances, old, new = self._suite.mask_utterances[defined], old[defined], new[defined]
        sign, scale = change.metric.sign, _scale(change)
        gains = (new - old) * (sign or (-1 if change.after > change.before else 1))
        least = BROKEN_VALUE * scale
        broken = are_broken(gains, least) | (are_broken(-gains, least) & (sign == 0))
        too_far = abs(change.loss) > MOST_NOISE * scale > 0
        return replace(
            change,
            p=0.0 if too_far else p_of_loss(gains if change.loss > 0 else -gains),
            broken_utterances=int(broken.sum()),
            worst=tuple(Harmed(int(utterances[i]), (old[i], new[i])) for i in _worst(gains, broken)),
        )

    def _by_trial(self, change: Change, *, leads: bool) -> Change:
        """What broke is told once, under the first metric."""
        system = change.system
        conditions = [record.condition for record in self._runs[0].records(system, change.condition)]
        gains = mean_gains([self._score_gains(system, condition) for condition in conditions])
        recordings, models = gains.recordings, gains.models
        # A mask's utterances have measures of their own, and the model that hears them is not the user's.
        least = BROKEN_ORDERING * _scale(change) if leads and self._systems[system].task == "speaker" else 0
        broken = recordings.broken(least)
        return replace(
            change,
            p=2 * min(change.p, gains.p_of_loss(1 if change.loss > 0 else -1)),
            broken_utterances=int(broken.sum()),
            broken_enrolments=tuple(models.units[models.broken(least)].tolist()),
            worst=tuple(Harmed(int(recordings.units[i])) for i in _worst(recordings.ordering, broken)),
        )

    def _gains_in_scores(self, system: str, condition: str) -> ScoreGains:
        trials = self._suite.trials_of(self._systems[system].task)
        before, after = (run.results.record(system, condition).scores for run in self._runs)
        assert trials is not None
        assert before is not None
        assert after is not None
        return score_gains(trials, before, after)


def _scale(change: Change) -> float:
    """A wider tolerance widens every limit. A narrower one is meant for the mean, not for each utterance."""
    return max(change.tolerance, change.metric.tolerance)


def _worst(gains: Floats, broken: Bools) -> Ints:
    """The broken ones first, and then the largest losses."""
    order = np.lexsort((gains, ~broken))[:MOST_NAMED]
    return order[(gains[order] < 0) | broken[order]]
