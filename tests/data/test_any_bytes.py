"""Whatever a file holds, a parser gives a sound result or one of our errors."""

import io
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.data.listening import read_listening_scores
from pytest_maskbench.data.mask_files import read_mask
from pytest_maskbench.data.trials.files import key_speakers, read_key, read_scores
from pytest_maskbench.errors import DataError

KEY = b"1 a/1 a/2\n0 a/1 b/2\n0 b/1 a/2\n"
KALDI = {
    "wav.scp": b"r sox a.wav -t wav - remix 1 |\n",
    "segments": b"u r 0 1 0\n",
    "utt2spk": b"u s\n",
    "spk2gender": b"s f\n",
}
PIECES = [*(bytes([byte]) for byte in b'\0\t\n\r ",;|.-01/\\%\xff'), b"nan", b"target", b"score", b"9" * 5000]


@st.composite
def damaged(draw, sound):
    """A sound file with a few stretches replaced, or else any bytes at all."""
    content = bytearray(draw(st.sampled_from(sound)))
    for _ in range(draw(st.integers(1, 4))):
        start, piece = (
            draw(st.integers(0, len(content))),
            draw(st.sampled_from(PIECES) | st.binary(max_size=4)),
        )
        content[start : start + draw(st.sampled_from([0, 1, len(piece), len(content)]))] = piece
    return draw(st.one_of(st.just(bytes(content)), st.just(bytes(content)), st.binary()))


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture(scope="module")
def put(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any")

    def put(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    put("a.wav", b"")
    return put


@given(
    damaged([KEY, b"x;y;target\n1;2;1\n1;3;0\n"]),
    st.sampled_from([None, None, "label,enrol,test", "x,y,target"]),
)
def test_keys(put, content, layout):
    with suppress(DataError):
        key = read_key(put("key", content), layout)
        assert 0 < key.target.sum() < len(key.enrol) == len(key.test)
        key_speakers(key, None)


@given(
    damaged(
        [b"a/1 a/2 1 0.5\na/1 b/2 0 -1\nb/1 a/2 0 2\n", b"enrol,test,score\na/1,a/2,1\na/1,b/2,2\nb/1,a/2,3"]
    )
)
def test_scores(put, content):
    key = read_key(put("key", KEY))
    with suppress(DataError):
        assert np.isfinite(read_scores(put("scores", content), key).values).tolist() == [True] * 3


@given(damaged([b"system;condition;score\na;b;1,5\na;c;2\n"]))
def test_listening_scores(put, content):
    with suppress(DataError):
        assert all(a and b and np.isfinite(x) for a, b, x in read_listening_scores(put("listening", content)))


@given(damaged([b"path,speaker,session\na.wav,ann,1\n"]))
def test_manifests(put, content):
    with suppress(DataError):
        assert all(r.path.is_file() and r.speaker for r in read_corpus(put("list.csv", content), "manifest"))


@given(damaged([b'{"audio_filepath": "a.wav", "label": 1, "offset": 0.5, "duration": 1}\n']))
def test_nemo_manifests(put, content):
    with suppress(DataError):
        assert all(r.path.is_file() and r.speaker for r in read_corpus(put("list.json", content)))


@given(st.sampled_from(list(KALDI)), st.data())
def test_kaldi_folders(put, name, data):
    for file, content in (KALDI | {name: data.draw(damaged([KALDI[name]]))}).items():
        folder = put(file, content).parent
    with suppress(DataError):
        assert all(r.path.is_file() and r.speaker for r in read_corpus(folder))


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "NIST", "OGG", "AIFF"])
@given(st.data())
def test_audio(put, kind, data):
    sound = saved(lambda file: soundfile.write(file, np.sin(np.arange(40)), 8000, format=kind))
    with suppress(DataError):
        assert np.isfinite(read_audio(put("b.wav", data.draw(damaged([sound]))))[0]).all()


# Compressed, as MATLAB saves it.
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", np.save),
        ("a.npz", np.savez),
        ("a.mat", lambda f, x: savemat(f, {"x": x}, do_compression=True)),
    ],
)
@given(st.data())
def test_masks(put, name, save, data):
    content = data.draw(damaged([saved(lambda file: save(file, np.ones((3, 2))))]))
    with suppress(DataError):
        assert read_mask(put(name, content), (2, 3)).shape == (2, 3)
