"""Keys and score files from any toolkit, joined on their ids."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_maskbench.arrays import Bools, Ints, in_use
from pytest_maskbench.data.audio.reading import without_suffix
from pytest_maskbench.data.delimited.columns import NumberColumn, TextColumn
from pytest_maskbench.data.delimited.reader import DelimitedFile
from pytest_maskbench.data.delimited.text import portable
from pytest_maskbench.data.layouts.kaldi import read_utt2spk
from pytest_maskbench.data.trials.ids import KnownIds, TrialIds, places_in
from pytest_maskbench.data.trials.layouts import KEY, SCORES, locate
from pytest_maskbench.data.trials.rows import LABELS, SPOOF
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

# Kaldi joins the names of a VoxCeleb path with hyphens.
_KALDI_VOXCELEB_ID = re.compile(r"^(id\d{5})-")


@dataclass(frozen=True, eq=False)
class Key:
    """Trials in order of enrolment id and then test id, whatever the order of the file's lines."""

    enrol_ids: list[str]  # sorted and distinct
    test_ids: list[str]
    enrol: NDArray[np.int32]  # each trial's place in `enrol_ids`
    test: NDArray[np.int32]
    target: Bools
    spoofs: frozenset[tuple[str, str]] = frozenset()  # left out; by their ids without a suffix
    vocabulary: TrialIds = field(default_factory=TrialIds, repr=False)

    def name(self, trial: int) -> str:
        """A trial's two ids, for a message."""
        return quoted(f"{self.enrol_ids[self.enrol[trial]]} {self.test_ids[self.test[trial]]}", 300)


@dataclass(frozen=True, eq=False)
class Scores:
    values: NDArray[np.float64]  # in the key's order
    extra: int  # trials that the file scores and the key does not list


def read_key(path: Path, layout: str | None = None, *, skip_spoofs: bool = False) -> Key:
    """A trial list. `layout`, such as "label,enrol,test", is needed only when several readings fit."""
    table, ids = locate(path, KEY, layout), TrialIds()
    enrol, test, labels = TextColumn(ids), TextColumn(ids), TextColumn()
    table.read({"enrol": enrol, "test": test, "label": labels})
    target, spoof = _targets(table, labels), _spoofs(labels)
    if spoof.any() and not skip_spoofs:
        raise table.error(int(spoof.argmax()), f"this is a spoof trial, one of {spoof.sum()}. Remove them.")
    order = _trial_order(table, enrol, test)
    order = order[~spoof[order]]
    if (target := target[order]).all() or not target.any():
        raise DataError(
            f"{path} has no {'non-target' if target.any() else 'target'} trials. A key needs both."
        )
    enrol_ids, enrol_codes = in_use(np.array(enrol.values, object), enrol.codes[order])
    test_ids, test_codes = in_use(np.array(test.values, object), test.codes[order])
    spoofs = frozenset(_bare_ids(enrol, test, np.flatnonzero(spoof)))
    return Key(enrol_ids, test_ids, enrol_codes, test_codes, target, spoofs, ids)


def read_scores(path: Path, key: Key, layout: str | None = None) -> Scores:
    """One finite score for every trial of the key. `layout` is as for `read_key`: "enrol,test,score"."""
    enrol_ids, test_ids = KnownIds(key.enrol_ids), KnownIds(key.test_ids)
    table = locate(path, SCORES, layout, (enrol_ids, test_ids))
    enrol, test = TextColumn(key.vocabulary), TextColumn(key.vocabulary)
    labels, scores = TextColumn(), table.numbers()
    columns: dict[str, TextColumn | NumberColumn] = {"enrol": enrol, "test": test, "score": scores}
    table.read(columns | ({"label": labels} if "label" in table.places else {}))

    order = _trial_order(table, enrol, test)
    enrol_in_key, test_in_key = enrol_ids.places_of(enrol)[order], test_ids.places_of(test)[order]
    known = (enrol_in_key >= 0) & (test_in_key >= 0)
    scored, wanted = _pairs(enrol_in_key[known], test_in_key[known]), _pairs(key.enrol, key.test)
    by_key = np.argsort(scored, kind="stable")  # already in order, unless a suffix changed it
    at = np.searchsorted(scored[by_key], wanted)
    missing = np.append(scored[by_key], -1)[at] != wanted
    if missing.any():
        raise _missing_error(table, key, missing, enrol, test, order[~known])
    rows = order[known][by_key[at]]
    if "label" in table.places:
        _check_labels(table, key, rows, labels)
    extra = len(order) - len(rows)
    if key.spoofs:
        extra = sum(ids not in key.spoofs for ids in _bare_ids(enrol, test, np.setdiff1d(order, rows)))
    return Scores(scores.values[rows], extra)


def key_speakers(key: Key, utt2spk: Path | None = None) -> tuple[NDArray[np.int32], NDArray[np.int32]] | None:
    """The speaker of each enrolment id and of each test id, numbered alike; None if they are unknown."""
    if (names := speaker_names(key, utt2spk)) is None:
        return None
    numbers = _numbered(names)
    return numbers[: len(key.enrol_ids)], numbers[len(key.enrol_ids) :]


def speaker_names(key: Key, utt2spk: Path | None) -> list[str] | None:
    """The speakers of the enrolment ids, followed by those of the test ids.

    They come from `utt2spk`, or else from ids of the form speaker/.../utterance if the labels bear that out.
    """
    ids = key.enrol_ids + key.test_ids
    if utt2spk is not None:
        listed = _listed_speakers(key, utt2spk)
        if (wrong := _contradicted(key, _numbered(listed))).any():
            trial = int(wrong.argmax())
            label, count = ("target", "two speakers") if key.target[trial] else ("non-target", "one speaker")
            raise DataError(
                f"{utt2spk} contradicts {wrong.sum()} of the key's labels: {key.name(trial)} is a {label} "
                f"trial, but has {count}. Check that the two files belong together."
            )
        return listed
    # Paths may begin with folders that all share. Counted from the end: speaker/video/utterance.
    paths = TextColumn()
    paths.add([name[: name.rfind("/") + 1] or name for name in ids])
    paths.finish()
    folders = [_KALDI_VOXCELEB_ID.sub(r"\1/", name).split("/")[:-1] for name in paths.values]
    for level in (-2, -1, 0):
        if all(len(names) >= max(1, -level) for names in folders):
            speakers = [names[level] for names in folders]
            if not _contradicted(key, _numbered(speakers)[paths.codes]).any():
                return [speakers[code] for code in paths.codes.tolist()]
    return None


def _targets(table: DelimitedFile, labels: TextColumn) -> Bools:
    understood = np.array([label.lower() in LABELS for label in labels.values])
    if not understood.all():
        row = int(understood[labels.codes].argmin())
        raise table.error(row, f"the label {quoted(labels[row])} is not 1 or 0, target or nontarget.")
    if {"0", "-1"} <= set(labels.values):
        row = int((labels.codes == labels.values.index("-1")).argmax())
        raise table.error(row, "the label is -1, but others are 0. Use one of them for non-targets.")
    return np.array([LABELS[label.lower()] for label in labels.values])[labels.codes]


def _spoofs(labels: TextColumn) -> Bools:
    return np.array([label.lower() == SPOOF for label in labels.values])[labels.codes]


def _pairs(enrol: Ints, test: Ints) -> Ints:
    """One number for each trial, which sorts as its two ids do."""
    return enrol.astype(np.int64) << 32 | test


def _trial_order(table: DelimitedFile, enrol: TextColumn, test: TextColumn) -> Ints:
    """The rows in order of their ids. A repeated trial is refused."""
    pairs = _pairs(enrol.codes, test.codes)
    order = np.argsort(pairs)
    in_order = pairs[order]
    if (repeated := in_order[1:] == in_order[:-1]).any():
        first, second = np.flatnonzero(pairs == in_order[repeated.argmax()])[:2].tolist()
        raise table.error(
            second,
            f"the trial {quoted(f'{enrol[first]} {test[first]}', 300)} is repeated from line "
            f"{table.lines[first]} ({repeated.sum()} repeated in all). Keep one line for each trial.",
        )
    return order


def _bare_ids(enrol: TextColumn, test: TextColumn, rows: Ints) -> Iterator[tuple[str, str]]:
    return ((without_suffix(enrol[row]), without_suffix(test[row])) for row in rows.tolist())


def _missing_error(
    table: DelimitedFile, key: Key, missing: Bools, enrol: TextColumn, test: TextColumn, unknown_rows: Ints
) -> DataError:
    advice = "Score every trial."
    if len(unknown_rows):
        row = int(unknown_rows.min())
        advice = (
            f"Line {table.lines[row]} has {quoted(f'{enrol[row]} {test[row]}', 300)}, which the key lacks. "
            "Score every trial, with its ids spelled as in the key."
        )
    if (
        set(enrol.values) == set(key.test_ids)
        and set(test.values) == set(key.enrol_ids)
        and missing.mean() > 0.5
    ):
        advice = f"Enrolment and test may be swapped: name the columns with {SCORES.option}."
    examples = ", ".join(key.name(trial) for trial in np.flatnonzero(missing)[:3])
    return DataError(
        f"{table.path}: scores are missing for {missing.sum()} of the key's {len(missing)} trials, "
        f"such as {examples}. {advice}"
    )


def _check_labels(table: DelimitedFile, key: Key, rows: Ints, labels: TextColumn) -> None:
    wrong = np.flatnonzero((_targets(table, labels)[rows] != key.target) | _spoofs(labels)[rows])
    if len(wrong):
        trial = int(wrong[rows[wrong].argmin()])
        raise table.error(
            rows[trial],
            f"the label {quoted(labels[rows[trial]])} of {key.name(trial)} contradicts the key ({len(wrong)} "
            f"in all). Use the key that was scored; or, if that column is no label, give {SCORES.option}.",
        )


def _listed_speakers(key: Key, utt2spk: Path) -> list[str]:
    speakers = {portable(name): portable(speaker) for name, speaker in read_utt2spk(utt2spk).items()}
    # Kaldi names a model that is enrolled from several utterances after its speaker.
    models = {speaker: speaker for speaker in speakers.values()} | speakers
    # A model of any other name belongs to the speaker of its target trials.
    for enrol, test in zip(key.enrol[key.target].tolist(), key.test[key.target].tolist(), strict=True):
        if key.test_ids[test] in speakers:
            models.setdefault(key.enrol_ids[enrol], speakers[key.test_ids[test]])
    unlisted = [name for name in key.test_ids if name not in speakers]
    if unlisted := unlisted or [name for name in key.enrol_ids if name not in models]:
        raise DataError(
            f"{utt2spk} gives no speaker for {first_few(map(quoted, unlisted))}. Add a line for each."
        )
    return [models[name] for name in key.enrol_ids] + [speakers[name] for name in key.test_ids]


def _numbered(speakers: list[str]) -> NDArray[np.int32]:
    places = places_in(sorted(set(speakers)))
    return np.array([places[speaker] for speaker in speakers], np.int32)


def _contradicted(key: Key, speakers: Ints) -> Bools:
    """`speakers` are those of the enrolment ids, followed by those of the test ids."""
    return (speakers[key.enrol] == speakers[len(key.enrol_ids) :][key.test]) != key.target
