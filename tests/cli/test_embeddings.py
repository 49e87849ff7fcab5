"""maskbench score --embeddings"""

import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile
from sklearn.preprocessing import normalize

import pytest_maskbench as mb
from pytest_maskbench.cli import main
from pytest_maskbench.data.embeddings import read_embeddings
from pytest_maskbench.data.trials.files import read_key
from pytest_maskbench.errors import DataError
from pytest_maskbench.pipelines.speaker import embedding_files
from pytest_maskbench.pipelines.speaker.embedding_files import EmbeddingFile
from tests.systems import values

IDS = [f"{speaker}/{number}" for speaker in ("ann", "bob", "zoë") for number in range(3)]
RNG = np.random.default_rng(0)
VECTORS = dict(zip(IDS, RNG.normal(size=(len(IDS), 6)).astype(np.float32), strict=True))
COHORT = RNG.normal(size=(20, 6))


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = [(a, b) for a in IDS[::2] for b in IDS[1:] if a != b]
    Path("key.txt").write_text("".join(f"{int(a[0] == b[0])} {a} {b}\n" for a, b in pairs), encoding="utf-8")
    np.savez("mine.npz", **VECTORS)
    np.savez("cohort.npz", ids=list(map(str, range(len(COHORT)))), vectors=COHORT)


def sized(count):
    return struct.pack("<bi", 4, count)


def spelled(vector):
    return " ".join(map(str, vector.tolist()))


ENTRIES = {
    "floats": lambda v: b"\0BFV " + sized(len(v)) + v.tobytes(),
    "doubles": lambda v: b"\0BDV " + sized(len(v)) + v.astype("<f8").tobytes(),
    "one row": lambda v: b"\0BFM " + sized(1) + sized(len(v)) + v.tobytes(),
    "text": lambda v: f" [ {spelled(v)} ]\n".encode(),
    "one row of text": lambda v: f" [\n  {spelled(v)} ]\n".encode(),
}


def write_kaldi(entry, folder=Path()):
    archive, lines = b"", []
    for name, vector in VECTORS.items():
        archive += f"{name} ".encode()
        lines.append(f"{name} mine.ark:{len(archive)}\n")
        archive += entry(vector)
    folder.mkdir(exist_ok=True)
    (folder / "mine.ark").write_bytes(archive)
    (folder / "mine.scp").write_text("".join(reversed(lines)), encoding="utf-8")


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
@pytest.mark.parametrize("file", ["mine.ark", "mine.scp"])
def test_kaldi_files_give_the_vectors_that_were_saved(entry, file):
    write_kaldi(entry, Path("elsewhere"))
    np.testing.assert_equal(read_embeddings(Path("elsewhere", file)), VECTORS)


def test_both_forms_of_npz_give_the_vectors_that_were_saved():
    np.savez("matrix.npz", np.array(list(VECTORS.values()))[:, None], [name.encode() for name in IDS])
    for file in "mine.npz", "matrix.npz":
        np.testing.assert_equal(read_embeddings(Path(file)), VECTORS)


@pytest.mark.parametrize("norm", [None, "z", "t", "s", "as"])
def test_scores_follow_their_definition(norm, monkeypatch):
    monkeypatch.setattr(embedding_files, "ROWS", 4)
    key, expected = read_key(Path("key.txt")), []
    for enrol, test in zip(key.enrol, key.test, strict=True):
        pair = normalize(np.array([VECTORS[key.enrol_ids[enrol]], VECTORS[key.test_ids[test]]], float))
        cosine, rivals = pair[0] @ pair[1], np.sort(pair @ normalize(COHORT).T)[:, -5 * (norm == "as") :]
        z, t = (cosine - rivals.mean(axis=1)) / rivals.std(axis=1)
        expected.append({None: cosine, "z": z, "t": t}.get(norm, (z + t) / 2))
    file = EmbeddingFile(Path("mine.npz"), norm and Path("cohort.npz"), norm, 5)
    np.testing.assert_allclose(file.scores(key).values, expected, atol=1e-12)


def test_a_file_gives_the_eer_that_the_same_vectors_give_in_a_run(small_suite):
    def cepstrum(samples):
        return np.fft.irfft(np.log(mb.STFT().energy(samples).mean(axis=1) + 1e-9))[2:6]

    speech = small_suite.parent / "test"
    files = {path.relative_to(speech).as_posix(): path for path in sorted(speech.rglob("*-[12].ogg"))}
    pairs = [(a, b) for a in files for b in files if a < b]
    Path("key.txt").write_text("".join(f"{int(a[:3] == b[:3])} {a} {b}\n" for a, b in pairs))
    Path("suite.yaml").write_text(f"speech: {speech}\ntrials: key.txt\nspeaker_conditions: [clean]\n")
    run = mb.evaluate(mb.speaker_model(lambda audio: cepstrum(audio.samples), name="mine"), "suite.yaml")
    np.savez(
        "mine.npz", **{name: cepstrum(soundfile.read(path, dtype="f4")[0]) for name, path in files.items()}
    )
    assert main(["score", "--key", "key.txt", "--embeddings", "mine.npz"]) == 0
    eer = mb.load_results("maskbench-results").set_index("metric").value["eer"]
    assert 0 < eer == values(run, "eer")["mine"]


class Touches:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_nothing_is_unpickled_or_executed():
    np.savez("objects.npz", ann=np.array([Touches()]))
    Path("pickle.npz").write_bytes(pickle.dumps(Touches()))
    write_kaldi(lambda _: b"PKL" + pickle.dumps(Touches()))
    Path("later.ark").write_bytes(b"a " + ENTRIES["floats"](np.ones(2, "f4")) + Path("mine.ark").read_bytes())
    Path("command.scp").write_text("ann touch ran |\n")
    Path("hidden.scp").write_text("ann touch ran |:0\n")
    for file, message in {
        "objects.npz": "never unpickled",
        "pickle.npz": "never unpickled",
        "mine.ark": "not a Kaldi archive",
        "mine.scp": "not the start of a Kaldi vector",
        "later.ark": "not a Kaldi vector",
        "command.scp": "line 1: .* commands are never run",
        "hidden.scp": "does not exist",
        "touch ran |": "cannot be read",
    }.items():
        with pytest.raises(DataError, match=message):
            read_embeddings(Path(file))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no embeddings"),
        (b"\x93NUMPY\x01\0v\0{'descr': '<f4'", "not a Kaldi archive.* np.savez"),
        (b"a [ 1 2 ]\na [ 1 3 ]", "'a' is there twice"),
        (b"a [ 1 2 ]\nb [ 1 2 3 ]", "'b' has 3 values, but earlier ones have 2"),
        (b"a [ 1 nan ]", "'a' has NaN"),
        (b"a [ 0 0 ]", "'a' is all zeros"),
        (b"a [ 1 2 ]\nb [ 1 2", "line 2: expected an id and one vector"),
        (b"a [ 1,5 2,5 ]", "line 1: expected an id and one vector"),
        (b"a " + ENTRIES["floats"](np.ones(4, "f4"))[:-4], "'a' is cut short"),
        (b"a \0BFM " + sized(2) + sized(2) + np.ones(4, "f4").tobytes(), r"'a' has shape \(2, 2\)"),
    ],
)
def test_an_unusable_archive_says_where_and_what(content, message):
    Path("bad.ark").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_embeddings(Path("bad.ark"))


def test_an_archive_that_could_be_either_of_two_files_is_refused():
    for folder in Path(), Path("other"):
        write_kaldi(ENTRIES["floats"], folder)
    with pytest.raises(DataError, match="both in the current folder and beside the scp"):
        read_embeddings(Path("other/mine.scp"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cohort.npz", "no embedding for 9 of the key's 9 ids: 'ann/0'"),
        ("mine.npz --norm s --cohort mine.npz", "holds recordings of the key's own trials"),
        ("mine.npz --norm t --cohort renamed.npz", "holds recordings of the key's own trials: 'other'"),
        ("mine.npz --norm t --cohort rounded.npz", "holds recordings of the key's own trials: 'bob/0'"),
        ("mine.npz --norm as --cohort cohort.npz", "needs 50 embeddings, and has 20"),
        ("mine.npz --norm s --cohort narrow.npz", "embeddings of 2 numbers"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(arguments, message, capsys):
    np.savez("narrow.npz", a=[1, 2], b=[2, 1])
    np.savez("renamed.npz", *COHORT, other=VECTORS["bob/0"])
    np.savez("rounded.npz", *COHORT, **{"bob/0": VECTORS["bob/0"].astype(np.float16)})
    assert main(["score", "--key", "key.txt", "--embeddings", *arguments.split()]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "arguments",
    ["", "--embeddings a --norm s", "--embeddings a b --cohort c --norm s", "--embeddings a --llr"],
)
def test_options_that_do_not_go_together_are_a_mistyped_command(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(["score", "--key", "key.txt", *arguments.split()])


def test_a_model_of_several_recordings_needs_one_vector_of_its_own(capsys):
    pairs = [(model, test) for model in ("ann", "bob") for test in ("ann/2", "bob/2")]
    Path("key.txt").write_text("".join(f"{int(a[0] == b[0])} {a} {b}\n" for a, b in pairs))
    own = {model: np.array([VECTORS[f"{model}/0"], VECTORS[f"{model}/1"]]) for model in ("ann", "bob")}
    np.savez("stacked.npz", **VECTORS, **own)
    np.savez(
        "repeated.npz", ["ann", "ann", "bob", "bob", *IDS], np.vstack([*own.values(), *VECTORS.values()])
    )
    for file in "mine.npz", "stacked.npz", "repeated.npz":
        assert main(["score", "--key", "key.txt", "--embeddings", file]) == 1
        assert "enrolled on several recordings, save one vector" in capsys.readouterr().err
    np.savez("means.npz", **VECTORS, **{model: rows.mean(axis=0) for model, rows in own.items()})
    expected = [np.prod(normalize([own[a].mean(axis=0), VECTORS[b]]), axis=0).sum() for a, b in pairs]
    scores = EmbeddingFile(Path("means.npz")).scores(read_key(Path("key.txt")))
    np.testing.assert_allclose(scores.values, expected, atol=1e-6)


def test_a_recording_is_not_taken_for_the_model_of_the_same_number():
    Path("key.txt").write_text("1 2 target\n1 3 nontarget\n2 2 nontarget\n2 3 target\n")
    np.savez("tests.npz", list("123"), COHORT[:3])
    with pytest.raises(DataError, match=r"'2 2' is a non-target trial.* ids of their own"):
        EmbeddingFile(Path("tests.npz")).scores(read_key(Path("key.txt")))


def test_ids_may_have_an_audio_suffix_in_one_file_only():
    key = read_key(Path("key.txt"))
    np.savez("suffixed.npz", **{f"{name}.wav": vector for name, vector in VECTORS.items()})
    plain, suffixed = (EmbeddingFile(Path(file)).scores(key).values for file in ("mine.npz", "suffixed.npz"))
    np.testing.assert_equal(suffixed, plain)
