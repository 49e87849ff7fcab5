"""Joining a table of speakers or recordings to a key."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from pytest_maskbench.data.audio.reading import without_suffix
from pytest_maskbench.data.delimited.text import portable
from pytest_maskbench.data.groups import read_groups
from pytest_maskbench.data.layouts.kaldi import read_utt2spk
from pytest_maskbench.data.layouts.speaker_facts import SEXES as SEX_WORDS
from pytest_maskbench.data.trials.files import Key
from pytest_maskbench.data.trials.model import SEXES
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted
from pytest_maskbench.suites.design import Design
from pytest_maskbench.suites.groups import SEX, table_groupings


def with_groups(design: Design, key: Key, path: Path, utt2spk: Path | None) -> Design:
    trials, table = design.trials, read_groups(path)
    if not trials or trials.test_speaker is None or trials.model_speaker is None:
        raise DataError("--groups needs to know who speaks, and the key's ids do not say. Give --utt2spk.")
    rows = {row for column in table.values() for row in column}
    listed = {portable(name): portable(who) for name, who in read_utt2spk(utt2spk).items()} if utt2spk else {}
    tests = [
        (speaker, _row_of(name, rows, listed))
        for speaker, name in zip(trials.test_speaker.tolist(), key.test_ids, strict=True)
    ]
    if not any(row for _, row in tests):
        raise DataError(
            f"{path} names no speaker or test recording of the key. It has {quoted(min(rows, default=''))}, "
            f"and the key has {quoted(key.test_ids[0], 300)}."
        )
    # A model that the table does not name goes with its speaker's test recordings.
    spoken = dict(tests)
    models = [
        (speaker, _row_of(name, rows, listed) or spoken.get(speaker, ""))
        for speaker, name in zip(trials.model_speaker.tolist(), key.enrol_ids, strict=True)
    ]
    if column := table.get(SEX) or table.get("gender"):
        sex = np.zeros(max(trials.test_speaker.max(), trials.model_speaker.max()) + 1, np.int8)
        for speaker, row in (each for each in (*models, *tests) if each[1] in column):
            sex[speaker] = SEXES.index(SEX_WORDS.get(column[row].lower()))
        trials = trials.model_copy(update={"speaker_sex": sex})
    return design.model_copy(update={"trials": trials, "groups": table_groupings(table, tests, models)})


def _row_of(name: str, rows: Collection[str], speakers: Mapping[str, str]) -> str:
    """The recording's own row, or else its speaker's: from utt2spk, its folders, or the start of its name."""
    *folders, file = name.split("/")
    candidates = name, without_suffix(name), speakers.get(name), *folders, file.partition("-")[0]
    return next((candidate for candidate in candidates if candidate and candidate in rows), "")
