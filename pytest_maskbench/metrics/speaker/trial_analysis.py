"""Every speaker measure of one set of scores, each with its sampling noise."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS, SEXES, Trials
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.speaker.catalog import (
    FIXED_FALSE_ALARM,
    MISS_AT_FIXED_FALSE_ALARM,
    PRIORS,
    SPEAKER_METRICS,
    WORST_SHARE,
)
from pytest_maskbench.metrics.speaker.details import SpeakerDetails, details_of
from pytest_maskbench.metrics.speaker.detection import Roc, bits_lost
from pytest_maskbench.metrics.speaker.identification import Lineups, Standings, is_complete
from pytest_maskbench.stats.bootstrap import Resampled, draw_counts
from pytest_maskbench.stats.error_curve import Costs, ErrorCurve
from pytest_maskbench.stats.estimate import Estimate

Named = Iterator[tuple[str, Estimate | None]]


class TrialAnalysis:
    """Holds the bootstrap's draws, so that all systems and conditions share them and can be paired."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._wrong_phrase = (
            np.zeros(len(trials), bool) if trials.wrong_phrase is None else trials.wrong_phrase
        )
        self._ordinary = ~self._wrong_phrase
        self.speakers = 0
        first: Ints = np.zeros(len(trials), np.int32)
        second = first
        units = 0
        if trials.model_speaker is not None and trials.test_speaker is not None:
            pairs = np.stack([trials.test_speaker[trials.test], trials.model_speaker[trials.model]])
            (first, second), self.speakers = _renumbered(pairs)
            units = self.speakers
            # A trial within one speaker weighs that speaker's count once.
            second[first == second] = units
            if not self.resamples_speakers:
                first, units = _renumbered(trials.test)
                second = np.full_like(first, units)
        self._all = Resampled(draw_counts(units), first, second, trials.target)
        self._main = self._all.select(self._ordinary) if self._wrong_phrase.any() else self._all

    @property
    def resamples_speakers(self) -> bool:
        return self.speakers >= ENOUGH_SPEAKERS

    def eer(self, scores: Floats) -> Estimate | None:
        """None where the trials lack targets or impostors."""
        return _eer(self._main, self._checked(scores)[self._ordinary])

    def estimates(self, scores: Floats, *, llr: bool, clean_scores: Floats | None) -> dict[str, Estimate]:
        """Each metric that is defined for these trials, in the order of the catalog."""
        scores = self._checked(scores)
        if not _has_both_classes(self._main):
            return {}
        ordinary, threshold = scores[self._ordinary], self._eer_threshold(scores)
        found = dict(self._from_curve(ordinary, llr=llr))
        found.update(self._identification(scores))
        found.update(self._by_sex(scores))
        found.update(self._wrong_phrases(scores, threshold))
        found["error_concentration"] = self._concentration(ordinary, threshold)
        if llr:
            found.update(self._calibration(ordinary))
        if clean_scores is not None:
            found.update(self._at_clean_threshold(ordinary, self._eer_threshold(self._checked(clean_scores))))
        return {metric.name: value for metric in SPEAKER_METRICS if (value := found.get(metric.name))}

    def details(self, scores: Floats, *, llr: bool) -> SpeakerDetails:
        scores = self._checked(scores)
        return details_of(*self._classes(scores), self._standings(scores), llr=llr)

    def _checked(self, scores: Floats) -> Floats:
        if scores.shape != (len(self._trials),) or not np.isfinite(scores).all():
            raise InputError(f"Expected one finite score for each of the {len(self._trials):,} trials.")
        return scores.astype(np.float64, copy=False)

    def _classes(self, scores: Floats) -> tuple[Floats, Floats]:
        return scores[self._trials.target], scores[self._ordinary & ~self._trials.target]

    def _eer_threshold(self, scores: Floats) -> float:
        return Roc(*self._classes(scores)).at_eer().threshold

    def _from_curve(self, scores: Floats, *, llr: bool) -> Named:
        minima = {f"min_dcf_{prior}": Costs(prior) for prior in PRIORS}

        def measures(curve: ErrorCurve) -> dict[str, Floats]:
            hull = curve.hull()
            return (
                {"eer": curve.eer(), "eer_rocch": hull.eer()}
                | {MISS_AT_FIXED_FALSE_ALARM: curve.miss_at(FIXED_FALSE_ALARM)}
                | {name: hull.min_dcf(costs) for name, costs in minima.items()}
                | ({"min_cllr": hull.cllr()} if llr else {})
            )

        main = self._main
        events = dict.fromkeys(["eer", "eer_rocch"], _events(main))
        for name, columns in main.measure(scores, measures).items():
            if name in minima:
                yield name, main.estimate_of_minimum(columns, events=_events(main, minima[name]))
            else:
                yield name, main.estimate(columns, events=events.get(name, _class_sizes(main)[0]))

    def _errors_at(self, scores: Floats, threshold: float) -> tuple[Floats, Floats]:
        return self._main.class_means((scores >= threshold) != self._main.target)

    def _calibration(self, scores: Floats) -> Named:
        main = self._main
        for costs in map(Costs, PRIORS):
            errors = self._errors_at(scores, costs.bayes_threshold)
            yield f"act_dcf_{costs.p_target}", main.estimate(costs.dcf(*errors))
        lost = main.class_means(bits_lost(np.where(main.target, scores, -scores)))
        yield "cllr", main.estimate(np.mean(lost, axis=0))

    def _at_clean_threshold(self, scores: Floats, threshold: float) -> Named:
        rates, sizes = self._errors_at(scores, threshold), _class_sizes(self._main)
        for name, rate, size in zip(("miss", "false_alarm"), rates, sizes, strict=True):
            yield f"{name}_at_clean_threshold", self._main.estimate(rate, events=size, n=size)

    def _concentration(self, scores: Floats, threshold: float) -> Estimate | None:
        """Both classes weigh the same, and a false alarm is shared between its two speakers."""
        main = self._main
        wrong = (scores >= threshold) != main.target
        if not (self.resamples_speakers and wrong.any()):
            return None
        errors = main.select(wrong)
        weights = 1 / np.where(errors.target, *_class_sizes(main))
        other = np.where(errors.second == self.speakers, errors.first, errors.second)
        blame = sum(np.bincount(side, weights, self.speakers) for side in (errors.first, other))
        worst = np.sort(blame)[::-1].cumsum()
        share = np.interp(WORST_SHARE * self.speakers, np.arange(self.speakers) + 1, worst / worst[-1])
        # Drawing a speaker twice would itself concentrate the errors, so this has no interval.
        return Estimate(float(share), len(errors))

    def _by_sex(self, scores: Floats) -> Named:
        trials = self._trials
        if trials.speaker_sex is None or trials.model_speaker is None or trials.test_speaker is None:
            return
        of_model = trials.speaker_sex[trials.model_speaker][trials.model]
        of_test = trials.speaker_sex[trials.test_speaker][trials.test]
        for code, sex in enumerate(SEXES):
            if sex:
                keep = self._ordinary & (of_model == code) & (of_test == code)
                yield f"eer_{sex}", _eer(self._all.select(keep), scores[keep])

    def _wrong_phrases(self, scores: Floats, threshold: float) -> Named:
        if self._wrong_phrase.any():
            keep = self._wrong_phrase | self._trials.target
            trials, count = self._all.select(keep), int(self._wrong_phrase.sum())
            yield "wrong_phrase_eer", _eer(trials, scores[keep])
            accepted = trials.class_means(scores[keep] >= threshold)[1]
            yield "wrong_phrase_accepted", trials.estimate(accepted, events=count, n=count)

    @cached_property
    def _lineups(self) -> Lineups | None:
        trials = self._trials.select(self._ordinary)
        if not is_complete(trials.model, trials.test, in_groups=trials.wrong_phrase is not None):
            return None
        if self.resamples_speakers:
            candidate = self._main.second
        else:
            candidate = trials.model if trials.model_speaker is None else trials.model_speaker[trials.model]
        return Lineups(trials.test, candidate, trials.target)

    def _standings(self, scores: Floats) -> Standings | None:
        standings = self._lineups.standings(scores[self._ordinary]) if self._lineups else None
        # With one candidate there is nothing to choose.
        return standings if standings and standings.rivals[standings.known].all() else None

    def _identification(self, scores: Floats) -> Named:
        standings = self._standings(scores)
        if standings is None or self._lineups is None:
            return
        counts, known = self._all.counts, standings.known
        unit_of_test = np.zeros(self._trials.test.max() + 1, np.int32)
        unit_of_test[self._trials.test] = self._all.first
        unit, count = unit_of_test[self._lineups.tests], int(known.sum())
        # Each recording is tried as its speaker, if enrolled, and again as a stranger to the others.
        first = np.concatenate([unit[known], unit])
        tries = Resampled(counts, first, np.full_like(first, len(counts) - 1), np.arange(len(first)) < count)
        own = np.where(standings.own > standings.best_rival, standings.own, -np.inf)
        yield "open_set_eer", _eer(tries, np.concatenate([own[known], standings.best_rival]))

        named = tries.select(tries.target)
        # An error that one rival alone causes depends, like a false alarm, on who else was enrolled.
        blamed = (standings.ahead == 1) & (standings.level == 0) & self.resamples_speakers
        rival = np.where(blamed, standings.best_rival_speaker, len(counts) - 1)[known].astype(np.int32)
        errors = replace(named, second=rival).class_sums(1 - standings.credit[known])[1]
        with np.errstate(invalid="ignore"):
            accuracy = 1 - errors / named.class_weights[1]
        yield "identification_accuracy", named.estimate(accuracy, events=count)


def _renumbered(labels: Ints) -> tuple[Ints, int]:
    """The labels counted from 0 without gaps, and how many there are."""
    present = np.bincount(labels.ravel()) > 0
    return (np.cumsum(present, dtype=np.int32) - 1)[labels], int(present.sum())


def _class_sizes(trials: Resampled) -> tuple[int, int]:
    targets = int(np.count_nonzero(trials.target))
    return targets, len(trials) - targets


def _has_both_classes(trials: Resampled) -> bool:
    return min(_class_sizes(trials)) > 0


def _events(trials: Resampled, costs: Costs | None = None) -> int:
    """The trials that a plain rate would need to move in steps as coarse as this cost's, or the EER's.

    A step is one more miss and one more false alarm.
    """
    miss, false_alarm = 1 / np.array(_class_sizes(trials))
    step = float(costs.dcf(miss, false_alarm) if costs else (miss + false_alarm) / 2)
    return max(1, round(1 / step))


def _eer(trials: Resampled, scores: Floats) -> Estimate | None:
    if not _has_both_classes(trials):
        return None
    columns = trials.measure(scores, lambda curve: {"eer": curve.eer()})["eer"]
    return trials.estimate(columns, events=_events(trials))
