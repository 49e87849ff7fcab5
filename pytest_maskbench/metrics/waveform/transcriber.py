"""Whisper's greedy transcripts, by CTranslate2 with 8-bit weights.

Whisper pads all speech to 30 s, and most of its time goes on that silence. Here the encoder hears only a
little of it. That can make the decoder miss the end and say it again, so a transcript that ends in a repeat
is made anew from the whole 30 s. Every size follows from the piece's own length, and CTranslate2 quantises
row by row, so a transcript depends neither on its batch nor on the number of threads.
"""

import json
import math
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.pieces import pieces
from pytest_maskbench.dsp.resampling import resample, to_length
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.waveform.whisper_model import WhisperModel
from pytest_maskbench.threads import spare_threads

RATE = 16000
FRAME, HOP = 400, 160
STATES_PER_SECOND = 50
# With less silence after the speech, or a shorter window, Whisper stops early or repeats itself.
SILENCE_SECONDS = 1
SHORTEST_WINDOW_SECONDS = 4
WHOLE_WINDOW_SECONDS = 30
# What the decoder attends to has one of these lengths, so that pieces can share a batch.
SPANS_SECONDS = (7, 16)
# The cap on a runaway transcript, for each second of the span. Other scripts can need all that Whisper has.
ENGLISH_TOKENS_PER_SECOND = 7
MOST_TOKENS = 224
BATCH = 12
# Unspaced scripts are scored by character, as in Whisper's paper.
UNSPACED = ("ja", "lo", "my", "th", "yue", "zh")


class Transcriber:
    def __init__(self, model: WhisperModel, threads: int | None = None) -> None:
        import ctranslate2
        from tokenizers import Tokenizer
        from transformers.models.whisper import english_normalizer as normalisers

        files = model.converted()
        self._filters = files["mel_filters"]
        self._tokenizer = Tokenizer.from_buffer(files["tokenizer"].tobytes())
        self._english = model.english
        self._normalise = (
            normalisers.EnglishTextNormalizer(json.loads(files["spellings"].tobytes()))
            if model.english
            else normalisers.BasicTextNormalizer(split_letters=model.language in UNSPACED)
        )
        task = [f"<|{model.language}|>", "<|transcribe|>"] if model.language else []
        self._prompt = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
        if unknown := [token for token in self._prompt if self._tokenizer.token_to_id(token) is None]:
            raise InputError(f"The tokenizer of {model.name} lacks {', '.join(unknown)}.")
        contents = {name: content.tobytes() for name, content in files.items()}
        if ctranslate2.get_cuda_device_count():
            # Its libraries load on first use, and may be for another version of CUDA than the machine has.
            try:
                self._load(model.name, contents, "cuda", threads=1)
                self._hear([np.zeros(RATE)])
                return
            except RuntimeError as error:
                warnings.warn(f"Whisper runs on the processor, since the GPU failed: {error}", stacklevel=1)
        self._load(model.name, contents, "cpu", threads or spare_threads())

    def _load(self, name: str, files: dict[str, bytes], device: str, threads: int) -> None:
        from ctranslate2.models import Whisper

        self._threads = threads
        # Pieces run side by side. OpenMP's threads would spin while they wait on a busy machine.
        self._whisper = Whisper(name, device, inter_threads=threads, intra_threads=1, files=dict(files))

    def __call__(self, waveforms: Sequence[Floats], rate: int) -> list[str]:
        resampled = [resample(samples, rate, RATE) for samples in waveforms]
        longest = SPANS_SECONDS[-1] - SILENCE_SECONDS
        cut = [[samples[piece] for piece in pieces(samples, RATE, longest)] for samples in resampled]
        texts = iter(self._transcribe([piece for own in cut for piece in own]))
        return [" ".join(islice(texts, len(own))).strip() for own in cut]

    def words(self, text: str) -> list[str]:
        """By Whisper's own normaliser, so that spelling, case and punctuation are no errors."""
        return self._normalise(text).split()

    def _transcribe(self, waveforms: Sequence[Floats]) -> list[str]:
        batches = []
        for span in SPANS_SECONDS:
            if alike := [index for index, samples in enumerate(waveforms) if _span(samples) == span]:
                count = min(len(alike), max(self._threads, math.ceil(len(alike) / BATCH)))
                batches += np.array_split(alike, count)
        texts: dict[int, str] = {}
        with ThreadPoolExecutor(self._threads) as pool:
            decoded = pool.map(lambda batch: self._hear([waveforms[index] for index in batch]), batches)
            for batch, own in zip(batches, decoded, strict=True):
                texts.update(zip(batch, own, strict=True))
        return [texts[index] for index in range(len(waveforms))]

    def _hear(self, waveforms: Sequence[Floats]) -> list[str]:
        """Pieces of one span."""
        span = _span(waveforms[0])
        cap = ENGLISH_TOKENS_PER_SECOND * span if self._english else MOST_TOKENS
        texts = self._decode([_filled(self._encode(x, _window(x)), span) for x in waveforms], cap)
        if again := [index for index, text in enumerate(texts) if _ends_in_a_repeat(text)]:
            whole = [self._encode(waveforms[index], WHOLE_WINDOW_SECONDS) for index in again]
            for index, text in zip(again, self._decode(whole, cap), strict=True):
                texts[index] = text
        return texts

    def _encode(self, samples: Floats, seconds: float) -> Floats:
        from ctranslate2 import StorageView

        spectrogram = log_mel(to_length(samples, round(seconds * RATE)), self._filters)
        return np.array(self._whisper.encode(StorageView.from_array(spectrogram[None]), to_cpu=True))[0]

    def _decode(self, states: Sequence[Floats], cap: int) -> list[str]:
        from ctranslate2 import StorageView

        stacked = np.stack(states)
        results = self._whisper.generate(
            StorageView.from_array(stacked),
            [self._prompt] * len(states),
            beam_size=1,
            max_length=2 * cap,  # half is set aside for a prompt
        )
        return [self._tokenizer.decode(result.sequences_ids[0]).strip() for result in results]


def _filled(states: Floats, span: int) -> Floats:
    """The encoder's states, brought to the span by repeating their last half second of silence."""
    missing = span * STATES_PER_SECOND - len(states)
    return np.concatenate([states, np.resize(states[-STATES_PER_SECOND // 2 :], (missing, states.shape[1]))])


def _ends_in_a_repeat(text: str) -> bool:
    """Whether the last letters are the same as those just before them, as also where the cap cut a loop."""
    letters = "".join(filter(str.isalnum, text.lower()))
    return any(letters.endswith(letters[-size:] * 2) for size in range(3, len(letters) // 2 + 1))


def log_mel(samples: Floats, filters: Floats) -> Floats:
    """Whisper's input, bands by frames. transformers' own takes longer to import than a small run lasts."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, FRAME // 2, "reflect"), FRAME)
    power = np.abs(np.fft.rfft(frames[:-1:HOP] * np.hanning(FRAME + 1)[:-1])) ** 2
    # In double precision, so that the order in which BLAS adds is lost in the rounding.
    logs = np.log10(np.maximum(power @ filters, 1e-10))
    return np.ascontiguousarray((np.maximum(logs, logs.max() - 8).T + 4) / 4, np.float32)


def _window(samples: Floats) -> float:
    """Seconds that the encoder hears, in steps of a half."""
    return max(SHORTEST_WINDOW_SECONDS, math.ceil(2 * len(samples) / RATE) / 2 + SILENCE_SECONDS)


def _span(samples: Floats) -> int:
    return next(span for span in SPANS_SECONDS if span >= _window(samples))
