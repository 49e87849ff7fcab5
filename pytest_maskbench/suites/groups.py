"""Which group each recording is in, by sex, by duration or by a column of a table."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import model_validator

from pytest_maskbench.arrays import Ints
from pytest_maskbench.data.delimited.text import plain_spelling
from pytest_maskbench.data.groups import attribute_name
from pytest_maskbench.data.layouts.speaker_facts import agreed_values
from pytest_maskbench.data.recording import natural_key
from pytest_maskbench.data.stored import Stored, StoredArray
from pytest_maskbench.data.trials.model import SEXES, Trials
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.suites.roles import Roles

SEX, DURATION = "sex", "duration"
# Each recording's speaker and its value, which is empty where it has none.
Labelled = Sequence[tuple[Hashable, str]]


class Grouping(Stored):
    attribute: str
    groups: list[str]
    test: StoredArray
    """For each test recording an index into `groups`, or -1."""
    model: StoredArray | None = None
    """The same for each model. None if the attribute is a recording's: then a trial follows its test."""
    withheld: int = 0
    """Values that are left out because they could name a speaker or a file."""

    @model_validator(mode="after")
    def _has_indices(self) -> Self:
        if any(a.ndim != 1 or a.dtype.kind != "i" for a in (self.test, self.model) if a is not None):
            raise ValueError("a grouping is not a list of whole numbers")
        return self

    def fits(self, tests: int, trials: Trials | None) -> bool:
        if trials is None:
            return len(self.test) == tests
        has_models = self.model is None or trials.model.max(initial=-1) < len(self.model)
        return has_models and trials.test.max(initial=-1) < len(self.test) and tests in (0, len(self.test))


def by_column(
    attribute: str, tests: Labelled, models: Sequence[Labelled], *, private: bool = True
) -> Grouping:
    """`models` holds each model's recordings.

    Results are published, so a `private` value must be shared by two speakers. If most recordings have one
    that is not, the column holds names, and the few that two speakers happen to share are left out too.
    """
    recordings = _spelled_alike([*tests, *(recording for model in models for recording in model)])
    tests = recordings[: len(tests)]
    speakers_of = defaultdict(set)
    for speaker, value in recordings:
        speakers_of[value].add(speaker)
    values = [value for _, value in tests if value]
    shared = [value for value in values if len(speakers_of[value]) > 1 or not private]
    groups = sorted(set(shared), key=natural_key) if 2 * len(shared) >= len(values) else []
    places = {group: place for place, group in enumerate(groups)}

    def indices(values: Iterable[str]) -> Ints:
        return np.array([places.get(value, -1) for value in values], np.int32)

    agreed = agreed_values(recordings)
    return Grouping(
        attribute=attribute,
        groups=groups,
        test=indices(value for _, value in tests),
        model=indices(agreed.get(model[0][0], "") for model in models) if all(agreed.values()) else None,
        withheld=len(set(values)) - len(groups),
    )


def _spelled_alike(recordings: Labelled) -> Labelled:
    """`USA` and `usa.` are one group, under the commoner spelling."""
    counts, commonest = Counter(value for _, value in recordings), {"": ""}
    spellings = {
        value: commonest.setdefault(plain_spelling(value), value)
        for value in sorted(counts, key=lambda value: (-counts[value], value))
    }
    return [(speaker, spellings[value]) for speaker, value in recordings]


def by_duration(seconds: Sequence[float]) -> Grouping:
    """Thirds, cut at two significant digits so that the labels are exact. NaN is in none."""
    cuts = {float(f"{cut:.2g}") for cut in np.nanquantile(seconds, [1 / 3, 2 / 3])}
    edges = sorted(cut for cut in cuts if np.nanmin(seconds) < cut <= np.nanmax(seconds))
    groups = [f"under {edge:g} s" for edge in edges[:1]]
    groups += [f"{low:g} to {high:g} s" for low, high in pairwise(edges)]
    groups += [f"{edge:g} s or more" for edge in edges[-1:]]
    test = np.where(np.isnan(seconds), -1, np.digitize(seconds, edges))
    return Grouping(attribute=DURATION, groups=groups, test=test.astype(np.int32))


def by_sex(trials: Trials | None) -> list[Grouping]:
    """For results that hold no groupings."""
    if (
        not trials
        or trials.speaker_sex is None
        or trials.test_speaker is None
        or trials.model_speaker is None
    ):
        return []
    sex = trials.speaker_sex - 1
    groups = list(filter(None, SEXES))
    return [
        Grouping(attribute=SEX, groups=groups, test=sex[trials.test_speaker], model=sex[trials.model_speaker])
    ]


def suite_groupings(roles: Roles, asked: Sequence[str] | None) -> list[Grouping]:
    columns = {name for utterance in roles.test for name in utterance.recording.attributes}
    known = {DURATION, *columns, *([SEX, "gender"] if any(u.recording.sex for u in roles.test) else [])}
    names = [name for name in (SEX, DURATION) if name in known] if asked is None else asked
    groupings = []
    for name in dict.fromkeys(map(attribute_name, names)):
        if name not in known:
            raise SuiteError(f"groups: the corpus gives no {name!r}. {suggestion(name, sorted(known))}")
        if name == DURATION:
            groupings.append(by_duration([utterance.seconds for utterance in roles.test]))
            continue
        # With one speaker or none named, no value is shared by two, and files stand in for them.
        values = {u.recording.attributes.get(name) for u in roles.test} - {None, ""}
        by_file = len({u.speaker for u in roles.test}) == 1 and len(values) > 1
        tests, *models = (
            [
                (
                    u.recording.path if by_file else u.speaker,
                    u.recording.attributes.get(name, "") if name in columns else u.recording.sex or "",
                )
                for u in utterances
            ]
            for utterances in (roles.test, *roles.enrolments)
        )
        groupings.append(by_column(name, tests, models, private=name in columns))
    return groupings
