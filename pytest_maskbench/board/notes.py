"""What a reader should know before trusting a row or a board, in words."""

from collections.abc import Sequence

import numpy as np

from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS
from pytest_maskbench.messages import first_few
from pytest_maskbench.results.model import Record, Results, Status, SystemInfo
from pytest_maskbench.suites.conditions.naming import PAIRED
from pytest_maskbench.suites.design import Design, Signal
from pytest_maskbench.suites.groups import DURATION
from pytest_maskbench.systems.system import UNPROCESSED

_WORST_FIRST: tuple[Status, ...] = ("failed", "missing", "skipped", "deselected")
_REASONS = {"missing": "the run ended before this was done", "deselected": "not selected in this run"}


def status_of(records: Sequence[Record]) -> tuple[Status, str]:
    """A row's status and reason, from one record or from those of all conditions."""
    for status in _WORST_FIRST:
        if affected := [record for record in records if record.status == status]:
            reason = affected[0].reason or _REASONS.get(status, status)
            if len(records) == 1:
                return status, reason
            more = f" and {len(affected) - 1} more" if len(affected) > 1 else ""
            return status, f"{affected[0].condition}{more}: {reason}"
    return "ok", ""


def notes_on(results: Results, system: SystemInfo, records: Sequence[Record], *, inverted: bool) -> list[str]:
    done = [record for record in records if record.status == "ok"]
    notes = list(dict.fromkeys(record.note for record in done if record.note))
    if inverted:
        notes.append("EER is far above 50%: are its scores distances? Higher must mean the same speaker")
    if not all(record.repeatable for record in done):
        notes.append(
            "not repeatable: the same input gave another output. Is a seed, reset() or eval() missing?"
        )
    delay_ms = 1000 * float(np.median([record.delay_seconds for record in done] or [0]))
    if abs(delay_ms) >= 0.05:
        notes.append(f"{abs(delay_ms):.1f} ms {'late' if delay_ms > 0 else 'early'}; removed before scoring")
    rate = min((record.output_rate for record in done if record.output_rate), default=system.rate)
    signal = results.suite.signal if done else None
    if rate and signal and rate < signal.rate:
        notes.append(f"band-limited: works at {rate / 1000:g} kHz, so loses all above {rate / 2000:g} kHz")
    elif rate and signal and rate > (heard := _rate_heard(results.suite, signal, system, done)):
        notes.append(f"works at {rate / 1000:g} kHz, on speech with nothing above {heard / 2000:g} kHz")
    return notes


def _rate_heard(design: Design, signal: Signal, system: SystemInfo, records: Sequence[Record]) -> int:
    """A pair goes from its files to an enhancer's own rate. All else passes through the suite's."""
    if design.paired and system.task == "mask" and all(record.condition == PAIRED for record in records):
        return max(signal.rate, design.paired.rate)
    return signal.rate


def notes_on_run(results: Results) -> list[str]:
    notes = []
    if results.shard:
        notes.append(f"This is only shard {results.shard[0]} of {results.shard[1]}.")
    elif missing := len(results.with_status("missing")):
        notes.append(f"This run is incomplete: {missing} of its items never finished.")
    if left_out := sum(record.system != UNPROCESSED for record in results.with_status("deselected")):
        notes.append(f"These results are partial: {left_out} items were not selected.")
    if results.uncollected:
        notes.append(f"This run is incomplete: {', '.join(results.uncollected)} failed to load.")
    tasks = {system.task for system in results.systems if results.was_run(system)}
    return notes + notes_on_suite(results.suite, masks="mask" in tasks)


def notes_on_suite(design: Design, *, masks: bool = True) -> list[str]:
    notes = []
    if design.illustrative:
        notes.append(
            f"The {design.name} suite is synthetic speech. Its figures are illustrative, not for publishing."
        )
    if not design.standard:
        notes.append(f"This is not the standard {design.name} suite: its data has files missing or changed.")
    if design.excluded and masks:
        notes.append(
            f"{len(design.excluded)} of {len(design.speakers)} test utterances have too little speech "
            "for STOI, and are left out for every mask estimator and enhancer."
        )
    if design.not_rooms:
        notes.append(
            f"Left out of the suite's rooms, as not room responses: {design.not_rooms} of the files."
        )
    if masks:
        notes += _notes_on_pairs(design) + _notes_on_undefined(design)
    trials = design.trials
    speakers = len(set(design.speakers))
    if trials is None:
        notes.append(f"There is no EER: {design.why_no_trials}.")
    elif trials.test_speaker is None or trials.model_speaker is None:
        notes.append(
            "There are no intervals, ranks or flags: they resample speakers, and the ids do not say who "
            "speaks. Give --utt2spk."
        )
    else:
        speakers = len(np.union1d(trials.test_speaker, trials.model_speaker))
    if not design.speakers_known:
        notes.append("Intervals and flags are over files, and hold for these talkers only.")
    elif 0 < speakers < ENOUGH_SPEAKERS or (masks and design.excluded and not design.mask_units_are_speakers):
        notes.append(
            "With fewer than five speakers, intervals and flags are over utterances, and hold for these "
            "talkers only."
        )
    if masks and trials and design.signal and design.training_speakers < ENOUGH_SPEAKERS:
        notes.append(
            f"The background leaves {design.training_speakers} to train on, too few speakers for fit() "
            "or for a mask's EER to mean much. Give the suite a larger 'background:'."
        )
    notes += [
        f"Groups leave out {grouping.withheld:,} of the values of {grouping.attribute!r}, so as to name no "
        "speaker or file."
        for grouping in design.groupings
        if grouping.withheld
    ]
    notes += [
        f"A speaker has several values of {grouping.attribute!r}, so a trial is in the group of its test "
        "recording, whoever it is set against."
        for grouping in design.groupings
        if trials and grouping.groups and grouping.model is None and grouping.attribute != DURATION
    ]
    if trials and trials.same_session:
        notes.append(
            "EER is same-session, which flatters it: target trials may share a session with their enrolment."
        )
    return notes


def _notes_on_undefined(design: Design) -> list[str]:
    subjects = {"ideal_mask": "Measures of a mask", "degradation": "Measures that need degraded speech"}
    return [
        f"{subject} are undefined in {first_few(names)}. Their means are over the other conditions."
        for need, subject in subjects.items()
        if (names := [c.name for c in design.conditions.get("mask", []) if need in c.lacks])
    ]


def _notes_on_pairs(design: Design) -> list[str]:
    corpus, tested, notes = design.paired, len(design.speakers), []
    if corpus and corpus.looks_swapped:
        notes.append(
            "The clean files have more noise in their pauses than the noisy ones. If the two folders are "
            "swapped, every figure is wrong."
        )
    if corpus and tested < corpus.pairs:
        notes.append(
            f"Only {tested} of the corpus's {corpus.pairs} pairs are tested, so the figures are not those "
            "that papers report for it."
        )
    if corpus and corpus.offset_pairs:
        offset_ms = 1000 * corpus.largest_offset_seconds
        notes.append(
            f"{corpus.offset_pairs} of {tested} noisy files are offset from their clean files, by up to "
            f"{abs(offset_ms):.3g} ms ({'late' if offset_ms > 0 else 'early'}). The clean files were moved "
            "to match."
        )
    return notes
