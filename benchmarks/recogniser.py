"""Does `words` hear what transformers' standard decoding hears, and how much faster?

    python benchmarks/recogniser.py LibriSpeech/test-clean transcripts.jsonl

The protocol. 300 items are drawn from the utterances of 2 to 6 s: 250 whole, 20 cut to between 1 and 2 s,
and 30 of one speaker's joined to between 7 and 60 s. They are in turn clean, and in babble at 10, 5, 0 and
-5 dB. A cut has no transcript, so its text is what standard decoding hears in the clean cut. Standard
decoding is `generate` on one item at a time, greedy and in single precision, and sequential beyond 30 s.
Ours takes each condition's items 24 at a time. Both run on one thread, and loading is not timed.
The aims, over all 300: `words_recognised` within 0.02, in at most an eighth of the CPU time.
Settings are chosen on dev-clean only.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile
from rapidfuzz.distance import Levenshtein

from pytest_maskbench.dsp.mixing import at_snr
from pytest_maskbench.dsp.noise import babble, talker_stream

MODEL = "openai/whisper-base.en"
RATE = 16000
SNRS_DB = (None, 10, 5, 0, -5)
BATCH = 24


class Item(NamedTuple):
    kind: str
    condition: str
    clean: np.ndarray
    mixture: np.ndarray
    text: str | None


def read_speakers(subset):
    """Each speaker's (samples, text), in the order of their names."""
    speakers = defaultdict(list)
    for table in sorted(subset.rglob("*.trans.txt")):
        for line in table.read_text().splitlines():
            name, text = line.split(" ", 1)
            path = table.with_name(f"{name}.flac")
            if path.exists() and 2 <= soundfile.info(path).duration <= 6:
                speakers[name.split("-")[0]].append((soundfile.read(path, dtype="float32")[0], text))
    return speakers


def joined(utterances, seconds):
    ends = np.cumsum([len(samples) for samples, _ in utterances])
    samples, texts = zip(*utterances[: np.searchsorted(ends, seconds * RATE, "right")], strict=True)
    return np.concatenate(samples), " ".join(texts)


def draw_items(subset, count):
    rng = np.random.default_rng(0)
    speakers = read_speakers(subset)
    singles = [(speaker, *utterance) for speaker, own in speakers.items() for utterance in own]
    singles = [singles[index] for index in rng.permutation(len(singles))]
    cuts, joins = count // 15, count // 10
    drawn = [("2 to 6 s", *singles.pop()) for _ in range(count - cuts - joins)]
    for seconds in np.linspace(1, 2, cuts):
        speaker, samples, _ = singles.pop()
        drawn.append(("1 to 2 s", speaker, samples[: round(seconds * RATE)], None))
    for seconds in np.geomspace(7, 60, joins):
        able = [name for name, own in speakers.items() if sum(len(x) for x, _ in own) >= seconds * RATE]
        speaker = rng.choice(able)
        drawn.append(("7 to 60 s", speaker, *joined(speakers[speaker], seconds)))
    streams = {name: talker_stream((x for x, _ in own), 60 * RATE) for name, own in speakers.items()}
    items = []
    for index, (kind, speaker, clean, text) in enumerate(drawn):
        snr = SNRS_DB[index % len(SNRS_DB)]
        noise = babble([stream for name, stream in streams.items() if name != speaker], len(clean), rng)
        mixture = clean if snr is None else clean + at_snr(clean, noise, snr)
        items.append(Item(kind, "clean" if snr is None else f"{snr} dB", clean, mixture, text))
    return items


def standard_decoder():
    """transformers' own recipe, as a function from samples to text."""
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

    logging.set_verbosity_error()
    torch.set_num_threads(1)
    processor = WhisperProcessor.from_pretrained(MODEL)
    model = WhisperForConditionalGeneration.from_pretrained(MODEL)

    def decode(samples):
        long = len(samples) > 30 * RATE
        whole = {"truncation": False, "padding": "longest"} if long else {}
        inputs = processor(
            samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True, **whole
        )
        tokens = model.generate(**inputs, return_timestamps=long)
        return processor.batch_decode(tokens, skip_special_tokens=True)[0]

    return decode


def standard(items, kept):
    """Each item's text, transcript and CPU time. They are slow to make, so `kept` holds those made."""
    kept.touch()
    if left := items[len(kept.read_text().splitlines()) :]:
        decode = standard_decoder()
        for item in left:
            text = item.text or decode(item.clean)
            start = time.process_time()
            row = {"text": text, "standard": decode(item.mixture), "standard_s": time.process_time() - start}
            with kept.open("a") as file:
                print(json.dumps(row), file=file)
    return pd.DataFrame(map(json.loads, kept.read_text().splitlines()))


def ours(items):
    """Each item's transcript, and its share of its batch's CPU time."""
    from pytest_maskbench.metrics.waveform.transcriber import Transcriber
    from pytest_maskbench.metrics.waveform.whisper_model import find_model

    transcribe = Transcriber(find_model(MODEL), threads=1)
    groups, rows = defaultdict(list), {}
    for index, item in enumerate(items):
        groups[item.condition, item.kind].append(index)
    for group in groups.values():
        for first in range(0, len(group), BATCH):
            batch = group[first : first + BATCH]
            start = time.process_time()
            texts = transcribe([items[index].mixture for index in batch], RATE)
            share = (time.process_time() - start) / len(batch)
            rows |= {index: {"ours": text, "ours_s": share} for index, text in zip(batch, texts, strict=True)}
    return pd.DataFrame.from_dict(rows, orient="index").sort_index()


def report(items, rows):
    from transformers import WhisperTokenizer

    normalise = WhisperTokenizer.from_pretrained(MODEL).normalize

    def recognised(text, heard):
        words = normalise(text).split()
        return max(0, 1 - Levenshtein.distance(words, normalise(heard).split()) / max(1, len(words)))

    scores = rows[["standard_s", "ours_s"]].assign(
        standard=list(map(recognised, rows.text, rows.standard)),
        ours=list(map(recognised, rows.text, rows.ours)),
    )
    scores["difference"] = scores.ours - scores.standard
    tables = []
    for labels in (["all"] * len(items), [x.condition for x in items], [x.kind for x in items]):
        groups = scores.groupby(np.array(labels), sort=False)
        tables.append(groups.mean().assign(standard_error=groups.difference.sem(), n=groups.size()))
    table = pd.concat(tables)
    print(table.assign(times_as_fast=table.standard_s / table.ours_s).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("subset", type=Path, help="a subset of LibriSpeech")
    parser.add_argument("kept", type=Path, help="where standard decoding's transcripts are kept")
    parser.add_argument("--items", type=int, default=300)
    arguments = parser.parse_args()
    items = draw_items(arguments.subset, arguments.items)
    report(items, standard(items, arguments.kept).join(ours(items)))
