"""A list of trials, by number."""

from typing import Self

from pydantic import model_validator

from pytest_maskbench.arrays import Bools, Ints
from pytest_maskbench.data.stored import Stored, StoredArray

# With fewer speakers than this, the unit of sampling is the utterance.
ENOUGH_SPEAKERS = 5
SEXES = (None, "female", "male")


class Trials(Stored):
    """Which test recording is scored against which enrolled model. Scores come in this order."""

    model: StoredArray
    test: StoredArray
    target: StoredArray
    wrong_phrase: StoredArray | None = None
    """The right speaker saying another phrase: neither a target nor an impostor."""
    model_speaker: StoredArray | None = None
    """The speaker of each model, and below of each test recording. None where unknown."""
    test_speaker: StoredArray | None = None
    speaker_sex: StoredArray | None = None
    """An index into SEXES for each speaker."""
    same_session: bool = False

    def __len__(self) -> int:
        return len(self.target)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        flags = [self.target] if self.wrong_phrase is None else [self.target, self.wrong_phrase]
        if any(a.ndim != 1 or a.shape != self.target.shape for a in (self.model, self.test, *flags)):
            raise ValueError("the trials' columns differ in length")
        if any(flag.dtype != bool for flag in flags):
            raise ValueError("the trials' labels are not true or false")
        for index, table in (
            (self.model, self.model_speaker),
            (self.test, self.test_speaker),
            (self.model_speaker, self.speaker_sex),
            (self.test_speaker, self.speaker_sex),
        ):
            if index is not None and not _indexes(index, table):
                raise ValueError("a trial names a model, recording or speaker that does not exist")
        return self

    def between(self, models: Bools, tests: Bools) -> Bools:
        """Which trials have one of these models and one of these test recordings."""
        return models[self.model] & tests[self.test]

    def select(self, keep: Bools | Ints | slice) -> "Trials":
        columns = {name: getattr(self, name) for name in ("model", "test", "target", "wrong_phrase")}
        return self.model_copy(update={name: a[keep] for name, a in columns.items() if a is not None})


def _indexes(index: Ints, table: Ints | None) -> bool:
    if index.ndim != 1 or index.dtype.kind != "i" or index.min(initial=0) < 0:
        return False
    return table is None or (table.ndim == 1 and index.max(initial=-1) < len(table))
