"""Each test recording's own score against those of the other enrolled speakers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from pytest_maskbench.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Standings:
    """One entry for each test recording."""

    trial: Ints
    """One of its trials."""
    own: Floats
    """Its own speaker's score; minus infinity if that speaker is not enrolled."""
    best_rival: Floats
    best_rival_speaker: Ints
    rivals: Ints
    ahead: Ints
    level: Ints
    """How many rivals score above it, and the same."""

    @property
    def known(self) -> Bools:
        return np.isfinite(self.own)

    @property
    def credit(self) -> Floats:
        """The chance of naming the right speaker, with ties drawn by lot."""
        return (self.ahead == 0) / (1 + self.level)

    def accuracy_among(self, enrolled: Ints) -> Floats:
        """For each number enrolled, the mean accuracy over every choice of the other speakers."""
        cases, counts = np.unique(
            np.column_stack([self.rivals + 1, self.ahead, self.level + 1])[self.known],
            axis=0,
            return_counts=True,
        )
        speakers, ahead, tied = cases.T[..., None]
        # The winner of a random gallery comes from the tie, each member of which is as likely to be it.
        tie_wins = _none_drawn(ahead, speakers, enrolled) - _none_drawn(ahead + tied, speakers, enrolled)
        return np.average(tie_wins / tied * speakers / enrolled, axis=0, weights=counts).clip(0, 1)


def _none_drawn(marked: Ints, total: Ints, drawn: Ints) -> Floats:
    """The chance that none of `marked` is among `drawn` of `total`."""
    rest = total - marked
    ways = gammaln(rest + 1) - gammaln(np.maximum(rest - drawn + 1, 0))
    return np.exp(ways - gammaln(total + 1) + gammaln(total - drawn + 1))


class Lineups:
    """Groups trials by test recording and by candidate. A candidate with several models takes their best."""

    def __init__(self, test: Ints, candidate: Ints, target: Bools) -> None:
        candidate = np.where(target, -1, candidate)
        self._order = np.lexsort((candidate, test))
        test, candidate = test[self._order], candidate[self._order]
        new_test = np.diff(test, prepend=-1) != 0
        self._candidates = np.flatnonzero(new_test | (np.diff(candidate, prepend=-2) != 0))
        self._speakers = candidate[self._candidates]
        self._own = self._speakers == -1
        self._starts = np.flatnonzero(new_test[self._candidates])
        self._sizes = np.diff(self._starts, append=len(self._candidates))
        self._trial = self._order[new_test]

    def standings(self, scores: Floats) -> Standings:
        best = np.maximum.reduceat(scores[self._order], self._candidates)
        own = np.where(self._own[self._starts], best[self._starts], -np.inf)
        best[self._own] = -np.inf
        to_beat = np.repeat(own, self._sizes)
        rivals, ahead, level = (
            np.add.reduceat(which, self._starts, dtype=np.intp)
            for which in (~self._own, best > to_beat, best == to_beat)
        )
        top = np.maximum.reduceat(best, self._starts)
        at_top = np.where(best == np.repeat(top, self._sizes), self._speakers, -1)
        return Standings(
            self._trial, own, top, np.maximum.reduceat(at_top, self._starts), rivals, ahead, level
        )


def is_complete(model: Ints, test: Ints, *, in_groups: bool) -> bool:
    """Whether every test meets every model or, with `in_groups`, every model of its own group."""
    group_of_test = np.full(test.max() + 1, model.max())
    np.minimum.at(group_of_test, test, model)
    group = group_of_test[test]
    group_of_model = np.full(model.max() + 1, -1)
    group_of_model[model] = group
    sizes = np.bincount(group_of_model[group_of_model >= 0], minlength=len(group_of_model))
    complete = (group_of_model[model] == group).all() and (np.bincount(test)[test] == sizes[group]).all()
    return bool(complete and (in_groups or np.count_nonzero(sizes) == 1))
