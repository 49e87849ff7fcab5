"""Joining a table of speakers or recordings to a key."""

from collections.abc import Sequence
from math import isfinite
from pathlib import Path

import numpy as np

from pytest_maskbench.arrays import Ints
from pytest_maskbench.data.delimited.columns import number
from pytest_maskbench.data.delimited.text import plain_spelling
from pytest_maskbench.data.groups import read_groups
from pytest_maskbench.data.layouts.speaker_facts import SEXES as SEX_WORDS
from pytest_maskbench.data.layouts.speaker_facts import agreed_values
from pytest_maskbench.data.trials.files import Key, speaker_names
from pytest_maskbench.data.trials.ids import spelled_as
from pytest_maskbench.data.trials.model import SEXES
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted
from pytest_maskbench.suites.design import Design
from pytest_maskbench.suites.groups import DURATION, SEX, by_column, by_duration


def with_groups(design: Design, key: Key, path: Path, utt2spk: Path | None) -> tuple[Design, int]:
    """The design with the table's groups, and how many test recordings the table says nothing about."""
    trials, table, names = design.trials, read_groups(path), speaker_names(key, utt2spk)
    if not (trials and names) or trials.test_speaker is None or trials.model_speaker is None:
        raise DataError("--groups needs to know who speaks, and the key's ids do not say. Give --utt2spk.")
    # In each list below, the models come first and the test recordings after them.
    models, speakers = len(key.enrol_ids), [*trials.model_speaker.tolist(), *trials.test_speaker.tolist()]
    ids = {row for column in table.values() for row in column}
    rows = _rows_of(key, names, ids)
    if not any(rows[models:]):
        raise DataError(
            f"{path} names no speaker or test recording of the key. It has {quoted(min(ids, default=''))}, "
            f"and the key has {quoted(key.test_ids[0], 300)}, by {quoted(names[models])}."
        )
    groupings = []
    for name, column in table.items():
        values = [column.get(row, "") for row in rows]
        if name in (SEX, "gender"):
            words = (SEX_WORDS.get(plain_spelling(value), value) for value in values)
            stated = agreed_values(zip(speakers, words, strict=True))
            values = [stated.get(speaker, "") for speaker in speakers]
            if name == SEX or SEX not in table:
                trials = trials.model_copy(update={"speaker_sex": _sexes(speakers, values)})
        if name == DURATION and (seconds := _seconds(path, values[models:])):
            groupings.append(by_duration(seconds))
        else:
            labelled = list(zip(speakers, values, strict=True))
            groupings.append(by_column(name, labelled[models:], [[each] for each in labelled[:models]]))
    return design.model_copy(update={"trials": trials, "groups": groupings}), rows[models:].count("")


def _rows_of(key: Key, speakers: Sequence[str], ids: set[str]) -> list[str]:
    """The table is of recordings or of speakers, whichever covers more tests: numbered ids could be both."""
    recordings = key.enrol_ids + key.test_ids
    respelled = spelled_as(list(ids), list(dict.fromkeys(recordings)))
    readings = (
        [name if name in ids else respelled.get(name, "") for name in recordings],
        [name if name in ids else "" for name in speakers],
    )
    return min(readings, key=lambda rows: rows[len(key.enrol_ids) :].count(""))


def _sexes(speakers: Sequence[int], words: Sequence[str]) -> Ints:
    sex = np.zeros(max(speakers) + 1, np.int8)
    sex[speakers] = [SEXES.index(word) if word in SEXES else 0 for word in words]
    return sex


def _seconds(path: Path, cells: Sequence[str]) -> list[float] | None:
    """None for a column of words, such as `short` and `long`."""
    numbers = {cell: x for cell in cells if (x := number(cell)) is not None and isfinite(x)}
    if not numbers:
        return None
    if other := next((cell for cell in cells if cell and cell not in numbers), None):
        raise DataError(
            f"{path}: the duration {quoted(other)} is not a number of seconds. Correct or empty it."
        )
    return [numbers.get(cell, np.nan) for cell in cells]
