import hashlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from pytest_maskbench.data.corpora import inspection
from pytest_maskbench.data.corpora.inspection import AudioFacts, inspect_file, inspect_recordings
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError


def recording(path, **fields):
    return Recording(path.name, path, "ann", **fields)


@pytest.fixture
def decoded(monkeypatch):
    """The files that were opened."""
    opened, open_audio = [], inspection.open_audio
    monkeypatch.setattr(inspection, "open_audio", lambda path: opened.append(path) or open_audio(path))
    return opened


def test_the_digest_is_that_of_the_samples_in_any_lossless_file(save, pcm):
    as_integers = (pcm * 32768).astype(np.int16)
    recordings = [recording(save(f"{s}.wav", as_integers, subtype=s)) for s in ["PCM_16", "PCM_24", "PCM_32"]]
    recordings += [
        recording(save("float.wav", pcm, subtype="FLOAT")),
        recording(save("a.flac", as_integers)),
        recording(save("a.sph", as_integers, format="NIST")),
        recording(save("stereo.wav", np.stack([as_integers] * 2, axis=1))),
        recording(save("long.flac", np.tile(as_integers, 3)), start=3.0, end=6.0),
    ]
    digest = hashlib.sha256(b"16000 Hz\n" + pcm.astype("<f4").tobytes()).hexdigest()
    assert set(inspect_recordings(recordings, None)) == {AudioFacts(digest, 3.0, 16_000)}


def test_a_lossy_file_is_known_by_its_bytes_and_segment(save, write, pcm):
    path = save("a.ogg", pcm)
    same_samples_other_serial_number = save("b.ogg", pcm)
    recordings = [
        recording(path),
        recording(write(path.read_bytes(), "copy.ogg")),
        recording(same_samples_other_serial_number),
        recording(path, start=1.0),
    ]
    first, copy, *others = (facts.digest for facts in inspect_recordings(recordings, None))
    assert first == copy
    assert first not in others


def test_one_error_names_every_bad_recording(save, write, pcm):
    bad = {
        "is empty": write(b"", "1.wav"),
        "is truncated": write(save("whole.wav", pcm).read_bytes()[:50_000], "2.wav"),
        "is silent": save("3.wav", np.resize(np.int16([0, 1, -1]), 8000)),
        "has non-finite": save("4.wav", np.append(pcm, np.inf), subtype="FLOAT"),
        "is very short": save("5.wav", pcm[:1500]),
        "is too long": save("6.wav", np.resize(pcm, 601_000), 1000),
    }
    with pytest.raises(DataError, match="6 of 7 recordings") as caught:
        inspect_recordings(map(recording, [save("good.wav", pcm), *bad.values()]), None)
    for problem, path in bad.items():
        assert f"{path} {problem}" in str(caught.value)


def test_only_twenty_are_listed(write):
    with pytest.raises(DataError, match=r"19\.wav is empty.*\n  and 5 more$"):
        inspect_recordings([recording(write(b"", f"{n}.wav")) for n in range(25)], None)


def test_pairs(save, pcm):
    clean, noisy = save("clean.wav", pcm), save("noisy.wav", pcm[::-1])
    [facts] = inspect_recordings([recording(clean, noisy_path=noisy)], None)
    assert facts.digest != facts.noisy_digest == inspect_file(noisy, None).digest
    for other in [save("short.wav", pcm[2000:]), save("slow.wav", pcm[::2], 8000)]:
        with pytest.raises(DataError, match=f"48000 samples at 16000 Hz, but .*{other.name} has"):
            inspect_recordings([recording(clean, noisy_path=other)], None)


def test_a_room_response_may_be_short_and_faint_but_not_silent(save, tmp_path):
    path, memo = save("room.wav", np.array([1e-5, 0, 1e-6]), subtype="FLOAT"), tmp_path / "memo"
    assert inspect_file(path, memo).seconds == 3 / 16_000
    with pytest.raises(DataError, match="very short"):
        inspect_recordings([recording(path)], memo)
    with pytest.raises(DataError, match="silent"):
        inspect_file(save("zeros.wav", np.zeros(100)), memo)


def test_the_memo_serves_until_the_file_changes(save, pcm, tmp_path, decoded):
    path, memo = save("a.wav", pcm), tmp_path / "new/memo"
    first = inspect_recordings([recording(path), recording(path, end=1.0)], memo)
    assert inspect_recordings([recording(path), recording(path, end=1.0)], memo) == first
    assert len(decoded) == 2
    save("a.wav", -pcm)
    assert inspect_recordings([recording(path)], memo)[0].digest != first[0].digest


def test_a_damaged_memo_changes_nothing(save, write, pcm):
    path = save("a.wav", pcm)
    assert inspect_file(path, write("not a database" * 100)) == inspect_file(path, None)


def test_processes_share_a_memo(save, pcm, tmp_path, decoded):
    paths, memo = [save(f"{n}.wav", pcm[n:4000]) for n in range(24)], tmp_path / "memo"
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        facts = list(pool.map(inspect_file, paths, [memo] * len(paths)))
    assert [inspect_file(path, memo) for path in paths] == facts
    assert not decoded
