import json

import numpy as np
import pytest
import soundfile

from pytest_maskbench.dsp.pieces import pieces
from pytest_maskbench.errors import DataError
from pytest_maskbench.metrics.waveform.transcriber import Transcriber, log_mel
from pytest_maskbench.metrics.waveform.whisper_model import find_model
from pytest_maskbench.metrics.waveform.words import word_errors

pytest.importorskip("ctranslate2")
transformers = pytest.importorskip("transformers")

RATE = 16000
# What every speaker of VCTK reads first.
SAID = ["Please call Stella.", "Ask her to bring these things with her from the store."]


@pytest.fixture(scope="module")
def transcribe():
    return Transcriber(find_model(), threads=1)


@pytest.fixture(scope="module")
def speech(real_data):
    return [soundfile.read(real_data / f"voicebank/clean/p287_00{n}.wav", dtype="float32")[0] for n in (1, 2)]


def test_it_hears_what_was_said(transcribe, speech):
    heard = map(transcribe.words, transcribe(speech, RATE))
    errors = [
        word_errors(transcribe.words(said), own)["wer"][0] for said, own in zip(SAID, heard, strict=True)
    ]
    assert sum(errors) <= 1
    assert transcribe([], RATE) == []


def test_a_gpu_that_cannot_run_it_leaves_the_work_to_the_processor(transcribe, speech, monkeypatch):
    import ctranslate2

    if ctranslate2.get_cuda_device_count():
        pytest.skip("needs a machine with no GPU")
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    with pytest.warns(UserWarning, match="runs on the processor, since the GPU failed: .*CUDA"):
        fallen_back = Transcriber(find_model())
    assert fallen_back(speech[:1], RATE) == transcribe(speech[:1], RATE) != [""]


def test_spelling_case_and_punctuation_are_no_errors(transcribe):
    assert transcribe.words("Mr. Gray's 21 colors!") == transcribe.words("MISTER GRAY'S TWENTY ONE COLOURS")


def test_the_spectrogram_is_that_of_transformers(speech):
    theirs = transformers.WhisperFeatureExtractor()
    expected = theirs(speech[0], sampling_rate=RATE, max_length=4 * RATE).input_features[0]
    padded = np.pad(speech[0], (0, 4 * RATE - len(speech[0])))
    np.testing.assert_allclose(log_mel(padded, theirs.mel_filters), expected, atol=1e-4)


def test_a_transcript_depends_on_neither_its_batch_nor_the_threads(transcribe, speech):
    # In this much noise the model is unsure, and the least change in its arithmetic shows.
    rng = np.random.default_rng(0)
    noisy = [x + 2 * x.std() * rng.standard_normal(len(x), np.float32) for x in 2 * speech]
    together = transcribe(noisy, RATE)
    assert len(set(together)) > 2
    assert [transcribe([x], RATE)[0] for x in noisy] == together
    assert Transcriber(find_model(), threads=3)(noisy[::-1], RATE) == together[::-1]


def test_speech_longer_than_whispers_window_is_heard_to_its_end(transcribe, real_data):
    table = sorted((real_data / "LibriSpeech/dev-clean").rglob("*.trans.txt"))[:2]
    lines = [(t.parent, *line.split(" ", 1)) for t in table for line in t.read_text().splitlines()]
    kept = [(f / f"{name}.flac", text) for f, name, text in lines if (f / f"{name}.flac").exists()][:9]
    samples = np.concatenate([soundfile.read(path, dtype="float32")[0] for path, _ in kept])
    assert len(samples) > 30 * RATE
    said, heard = " ".join(text for _, text in kept), transcribe([samples], RATE)[0]
    assert word_errors(transcribe.words(said), transcribe.words(heard))["words_recognised"] > 0.85


def test_a_lone_word_is_heard_once(transcribe, real_data):
    """With little silence after it, the model says "illustration" over and over."""
    lines = (
        (table, *line.split(" ", 1))
        for table in sorted((real_data / "LibriSpeech/dev-clean").rglob("*.trans.txt"))
        for line in table.read_text().splitlines()
    )
    paths = [t.with_name(f"{name}.flac") for t, name, text in lines if text.startswith("ILLUSTRATION")]
    cuts = [soundfile.read(p, int(1.4 * RATE), dtype="float32")[0] for p in paths if p.exists()][-3:]
    assert [transcribe.words(text).count("illustration") for text in transcribe(cuts, RATE)] == [1, 1, 1]


def test_another_rate_and_a_tenth_of_a_second(transcribe, real_data):
    digit, rate = soundfile.read(real_data / "fsdd/7_jackson_0.wav", dtype="float32")
    whole, scrap = transcribe([digit, digit[: rate // 10]], rate)
    assert transcribe.words(whole) == ["7"]
    assert len(scrap.split()) <= 49


def test_a_multilingual_model_needs_a_language_and_writes_in_it(speech):
    with pytest.raises(DataError, match="name one, as in words=openai/whisper-tiny:en"):
        find_model("openai/whisper-tiny")
    english, russian = (find_model(f"openai/whisper-tiny:{code}") for code in ("en", "ru"))
    assert english.identity != russian.identity
    assert "call" in Transcriber(english)(speech[:1], RATE)[0]
    transcribe = Transcriber(russian)
    assert not transcribe(speech[1:], RATE)[0].isascii()
    assert transcribe.words("Ещё, Grüße!") == ["ещё", "grüße"]


def test_a_folder_is_known_by_its_contents(tmp_path):
    hub = find_model()
    for file in hub.folder.iterdir():
        (tmp_path / file.name).symlink_to(file)
    assert find_model(str(tmp_path)).identity == f"a local model {hub.digest[:12]}"
    with pytest.raises(DataError, match="knows only English"):
        find_model(f"{tmp_path}:de")
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    damaged = find_model(str(tmp_path))
    assert damaged.digest != hub.digest
    with pytest.raises(DataError, match="Cannot load the Whisper model"):
        Transcriber(damaged)


def test_what_is_no_whisper_model_is_refused(tmp_path):
    with pytest.raises(DataError, match="is not a folder"):
        find_model(str(tmp_path / "missing"))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "wav2vec2"}))
    with pytest.raises(DataError, match="is not a Whisper model"):
        find_model(str(tmp_path))


@pytest.mark.parametrize(
    ("said", "heard", "recognised", "counts"),
    [("a b c d", "a x c", 0.5, [2, 4]), ("a", "x y z", 0, [3, 1]), ("", "", 1, [0, 0]), ("", "x", 0, [1, 0])],
)
def test_word_errors(said, heard, recognised, counts):
    assert word_errors(said.split(), heard.split()) == {"words_recognised": recognised, "wer": counts}


@pytest.mark.parametrize("seconds", [0.1, 15, 15.01, 31, 600])
def test_pieces_cover_a_recording_and_end_in_its_pauses(seconds):
    samples = (np.arange(round(seconds * 100)) % 400 < 370).astype(np.float32)
    cut = pieces(samples, 100, 15)
    assert np.array_equal(np.concatenate([samples[piece] for piece in cut]), samples)
    assert all(min(500, len(samples)) <= piece.stop - piece.start <= 1500 for piece in cut)
    if seconds == 600:
        assert not any(samples[piece.start] for piece in cut[1:-1])
