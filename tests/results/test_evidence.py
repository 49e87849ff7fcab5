import io

import numpy as np
import pytest
import soundfile

from pytest_maskbench.data.files import digest_of, write_files
from pytest_maskbench.results.clips import clip_of
from pytest_maskbench.results.evidence import evidence_files, example_utterances, read_evidence
from tests.report.boards import FLOOR, Mask, design, evidence_of, ideal_mask, results_of


def tone(rate):
    return (8192 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)).astype(np.int16)


def assert_is_the_tone_at_the_common_level(clip):
    samples, rate = soundfile.read(io.BytesIO(clip.tobytes()))
    assert np.abs(np.fft.rfft(samples, rate)).argmax() == 440
    assert 20 * np.log10(samples.std()) == pytest.approx(-26, abs=1)


@pytest.mark.parametrize("rate", [8_000, 16_000, 20_000, 96_000])
def test_a_clip_has_its_pitch_and_the_common_level_at_any_rate(rate):
    assert_is_the_tone_at_the_common_level(clip_of(tone(rate), rate))


def test_the_opening_condition_has_two_speakers_and_the_others_the_shorter_utterance():
    suite = design(2, 2).model_copy(update={"seconds": [5.0, 1.0, 3.0, 1.0]})
    assert example_utterances(suite, "babble_-5dB") == [0, 2]
    assert example_utterances(suite, "babble_5dB") == [2]


def test_conditions_with_equal_values_keep_their_own_examples(tmp_path):
    results = results_of([Mask("a", 0.7, 0.3)])
    values = results.records[0].values
    results = results.changed(records=[r.model_copy(update={"values": values}) for r in results.records])
    evidence = evidence_of(results)
    write_files(evidence_files(results, evidence, tmp_path))
    found = read_evidence(results, tmp_path)
    assert len(found) == 3
    for item, examples in evidence.items():
        assert [each.audio.tobytes() for each in found[item]] == [each.audio.tobytes() for each in examples]
    assert read_evidence(results_of([Mask("a", 0.8, 0.3)]), tmp_path) == {}


def test_evidence_of_format_1_opens(tmp_path):
    results, ideal = results_of([FLOOR]), ideal_mask(101)
    name = digest_of(results.suite.fingerprint, "unprocessed", results.records[0].values["stoi"].tobytes())
    (tmp_path / "evidence").mkdir()
    arrays = {"audio_0": tone(16_000), "clean_0": tone(16_000) // 4, "derived_0": ~ideal, "ideal_0": ideal}
    np.savez_compressed(tmp_path / "evidence" / f"{name[:16]}.npz", **arrays)
    (example,) = read_evidence(results, tmp_path)["unprocessed", "babble_-5dB"]
    assert_is_the_tone_at_the_common_level(example.audio)
    assert_is_the_tone_at_the_common_level(example.clean)
    assert (example.ideal == ideal).all()
