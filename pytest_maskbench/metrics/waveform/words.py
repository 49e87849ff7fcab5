"""The words that Whisper gets right, and its word error rate."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_maskbench.data.cache.memo import recall, remember
from pytest_maskbench.data.cache.store import audio_memo
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import NOTE, Components, Measure, Setting, Take
from pytest_maskbench.metrics.observation import Observation, Truth
from pytest_maskbench.metrics.waveform.transcriber import Transcriber
from pytest_maskbench.metrics.waveform.whisper_model import WhisperModel, find_model

VERSION = 1
NO_TRANSCRIPT = "with no transcript, words are compared with what the recogniser hears in the clean speech"


def word_errors(said: Sequence[str], heard: Sequence[str]) -> dict[str, object]:
    """The floor keeps one runaway transcript from swamping the mean. `wer` has none, as in papers."""
    from rapidfuzz.distance import Levenshtein

    errors = Levenshtein.distance(said, heard)
    return {"words_recognised": max(0.0, 1 - errors / max(1, len(said))), "wer": [errors, len(said)]}


def _start(setting: Setting, model: WhisperModel | None = None) -> Take:
    model = model or find_model()
    transcribe = Transcriber(model)

    def heard_in_clean(truths: Sequence[Truth]) -> list[str]:
        """Kept on disk, for other systems, conditions and workers."""
        digests = (hashlib.sha256(truth.target.tobytes()).hexdigest() for truth in truths)
        keys = [digest_of("transcript", VERSION, model.identity, setting.rate, each) for each in digests]
        known = recall(audio_memo(), keys)
        new = {key: truth.target for key, truth in zip(keys, truths, strict=True) if key not in known}
        heard = dict(zip(new, transcribe(list(new.values()), setting.rate), strict=True))
        remember(audio_memo(), heard)
        return [(known | heard)[key] for key in keys]

    def take(batch: Sequence[Observation]) -> list[Components]:
        stand_ins = iter(heard_in_clean([seen.truth for seen in batch if not seen.truth.text]))
        texts = transcribe([seen.processed for seen in batch], setting.rate)
        return [
            word_errors(transcribe.words(seen.truth.text or next(stand_ins)), transcribe.words(text))
            | ({} if seen.truth.text else {NOTE: NO_TRANSCRIPT})
            for seen, text in zip(batch, texts, strict=True)
        ]

    return take


def _with_model(option: str) -> Measure:
    model = find_model(option)
    metrics = tuple(metric.model_copy(update={"model": model.identity}) for metric in WORDS.metrics)
    return replace(WORDS, metrics=metrics, start=partial(_start, model=model))


_RECOGNISED = Metric(
    name="words_recognised",
    label="Words recognised",
    direction="higher",
    meaning="One less Whisper's errors for each word, or zero if that is less, averaged over utterances.",
    role="headline",
    tolerance=0.01,
    resolution=0.005,
    version=VERSION,
)
_WER = Metric(
    name="wer",
    label="WER",
    direction="lower",
    meaning="Whisper's word error rate: all its errors over all words. Insertions can take it above 100%.",
    unit="rate",
    highest=None,
    tolerance=0.01,
    resolution=0.005,
    version=VERSION,
)
WORDS = Measure(
    "words",
    (_RECOGNISED, _WER),
    _start,
    batch=48,
    optional=True,
    packages=("ctranslate2", "rapidfuzz", "torch", "transformers"),
    heavy=True,
    with_option=_with_model,
)
