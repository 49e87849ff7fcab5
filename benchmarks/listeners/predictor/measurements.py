"""Every measure of every sentence, in the study's conditions and in those that check a model's behaviour."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.listeners.predictor.candidates import Feature
from benchmarks.listeners.studies.kressner2015 import (
    CLOSING_EXAMPLE,
    CRITERION_DB,
    GRID,
    IDEAL,
    RATE,
    SCORES,
    UNPROCESSED,
    Errors,
    Sentence,
)
from pytest_maskbench.arrays import Floats
from pytest_maskbench.metrics.mask.agreement import hit_minus_fa
from pytest_maskbench.metrics.mask.clustering import fit_clustering, neighbour_counts
from pytest_maskbench.metrics.waveform.derived import derived_mask
from pytest_maskbench.metrics.waveform.intelligibility import ListenerReference
from pytest_maskbench.metrics.waveform.intelligibility_features import Envelopes

# By condition and measure, a value for each sentence. A condition is a mask's errors, or a check's name.
Table = dict[Errors | str, dict[str, Floats]]

MASKS = list(dict.fromkeys([*(score.errors for score in SCORES), IDEAL, *CLOSING_EXAMPLE]))
SNRS = {f"{snr} dB": snr for snr in (-15, -10, -5, 0, 5, 10, 20)}
FITTED_FEATURES = Path(__file__).with_name("features.csv")


def measure_masks(
    sentences: Sequence[Sentence], features: Mapping[str, Feature], masks: Iterable[Errors] = MASKS
) -> Table:
    references = [ListenerReference.of(s.clean, s.mixture, RATE) for s in sentences]
    energies = [GRID.energy(s.mixture) for s in sentences]
    table: Table = {}
    for errors in masks:
        rows, counts = [], []
        for sentence, reference, energy in zip(sentences, references, energies, strict=True):
            mask = sentence.mask(errors)
            output = GRID.apply(sentence.mixture, mask)
            rows.append({"hit_minus_fa": hit_minus_fa(sentence.ideal, mask)})
            rows[-1] |= _measures(reference, output, features)
            derived = derived_mask(GRID.energy(output), energy, CRITERION_DB)
            counts.append(neighbour_counts(sentence.ideal, derived))
        derived_gamma = 1 if errors == UNPROCESSED else fit_clustering(sum(counts)).gamma
        pooled = {"log_gamma": np.log(errors.gamma), "log_gamma_derived": np.log(derived_gamma)}
        table[errors] = _columns([row | pooled for row in rows])
    return table


def measure_checks(sentences: Sequence[Sentence], features: Mapping[str, Feature]) -> Table:
    """Conditions that no listener heard, in which it is clear what a model should say."""
    rows = defaultdict(list)
    for sentence in sentences:
        reference = ListenerReference.of(sentence.clean, sentence.mixture, RATE)
        rows["clean"].append(_measures(reference, sentence.clean, features))
        rows["noise"].append(_measures(reference, sentence.noise, features))
        rows["tilted"].append(_measures(reference, np.diff(sentence.mixture, prepend=0), features))
        for name, snr in SNRS.items():
            mixture = sentence.mixture_at(snr)
            rows[name].append(
                _measures(ListenerReference.of(sentence.clean, mixture, RATE), mixture, features)
            )
    return {name: _columns(values) for name, values in rows.items()}


def percentages(table: Table, errors: Errors) -> dict[str, float]:
    """What each measure predicts as it stands, with no further fitting."""
    measures = table[errors]
    return {
        "H-FA": 100 * measures["hit_minus_fa"].mean(),
        # The mapping of Taal et al. (2011) for IEEE sentences.
        "Mapped STOI": 100 * expit(17.4906 * measures["stoi"] - 9.6921).mean(),
        "predicted_words": 100 * measures["predicted_words"].mean(),
    }


def save_features(table: Table, names: Sequence[str]) -> None:
    """Enough to fit the shipped constants again without audio: a row has a value for each sentence."""
    with FITTED_FEATURES.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [*errors, name, *(f"{value:.3f}" for value in table[errors][name])]
            for errors in dict.fromkeys(score.errors for score in SCORES)
            for name in names
        )


def load_features() -> Table:
    table: Table = defaultdict(dict)
    for row in csv.reader(FITTED_FEATURES.read_text(encoding="utf-8").splitlines()):
        table[Errors(*map(float, row[:3]))][row[3]] = np.array(row[4:], float)
    return dict(table)


def _measures(
    reference: ListenerReference, output: Floats, features: Mapping[str, Feature]
) -> dict[str, float]:
    bands = reference.envelopes_of(output)
    envelopes = Envelopes.of(reference.speech, reference.mixture, bands)
    values = {name: feature(envelopes) for name, feature in features.items()}
    return values | {"predicted_words": reference.from_envelopes(bands)}


def _columns(rows: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
