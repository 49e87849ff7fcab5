import numpy as np
import pytest

from pytest_maskbench.cli import main
from pytest_maskbench.data.cache import store as cache
from pytest_maskbench.data.cache.memo import recall, remember
from pytest_maskbench.data.cache.store import ArrayStore, store_sizes
from pytest_maskbench.data.corpora.librispeech import standard_subset
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from tests.project import CEPSTRUM


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MASKBENCH_CACHE", str(tmp_path))


def store(name, made):
    def make():
        made.append(name)
        return [{"a": np.arange(50_000.0)}, {"a": np.eye(2, dtype=bool).T, "b": 3}]

    return ArrayStore((name,), make)


def test_made_once_and_read_back():
    made = []
    store("x", made)
    again = store("x", made)
    assert made == ["x"]
    assert {name: array.tolist() for name, array in again.read(1).items()} == {
        "a": [[True, False], [False, True]],
        "b": 3,
    }


def test_the_least_recently_used_goes_when_the_bound_is_passed(monkeypatch):
    monkeypatch.setenv("MASKBENCH_CACHE_GB", "0.001")
    made = []
    for name in "xyxzxy":
        store(name, made)
    assert made == ["x", "y", "z", "y"]
    assert sum(store_sizes().values()) < 1e6
    assert main(["cache", "--clear"]) == 0
    assert store_sizes() == {}


def test_an_interrupted_or_damaged_shelf_is_never_used():
    def interrupted():
        yield {"a": 1}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ArrayStore(("x",), interrupted)
    made = []
    store("x", made)
    (path,) = store_sizes()
    path.write_bytes(path.read_bytes().replace(np.float64(777).tobytes(), bytes(8)))
    first, second = store("x", made), store("x", made)
    assert first.read(0)["a"][777] == second.read(0)["a"][777] == 777
    assert made == ["x", "x"]


def test_a_shelf_heals_whichever_byte_is_damaged():
    def contents():
        opened = ArrayStore(("x",), lambda: [{"a": np.float32([1.5])}, {"é": 3}])
        return [{name: a.tolist() for name, a in opened.read(n).items()} for n in range(len(opened))]

    contents()
    (path,) = store_sizes()
    sound = path.read_bytes()
    for place, byte in enumerate(sound):
        path.write_bytes(sound[:place] + bytes([byte ^ 0x0F]) + sound[place + 1 :])
        assert contents() == [{"a": [1.5]}, {"é": 3}]


def test_a_run_heals_damaged_directories(project):
    project.bench(CEPSTRUM)
    assert project.run("-k", "clean").ret == 0
    before = project.rows()
    for path in store_sizes():
        path.write_bytes(path.read_bytes().replace(b"PK\1\2", b"PK\0\0"))
    assert project.run("-k", "clean").ret == 0
    assert project.rows() == before


def test_a_damaged_fact_is_forgotten(tmp_path):
    memo = tmp_path / "memo"
    remember(memo, {"a": "sound", "b": "rate 16000"})
    memo.write_bytes(memo.read_bytes().replace(b"16000", b"16001"))
    assert recall(memo, "ab") == {"a": "sound"}


@pytest.mark.parametrize(
    "changed", ["audio/reading.py", "dsp/resampling.py", "arrays.py", "soxr", "libsndfile"]
)
def test_stimuli_do_not_outlive_what_decoded_them(small_suite, monkeypatch, changed):
    stimuli = Stimuli(load_suite(str(small_suite), None))

    def shelved(value):
        for name in ("source_digest", "_library_versions"):
            getattr(cache, name).cache_clear()
        return stimuli.cached(("x",), lambda: [{"a": value}]).read(0)["a"]

    assert (shelved(1), shelved(2)) == (1, 1)
    digest, version = cache.content_digest, cache.version
    with monkeypatch.context() as patch:
        patch.setattr(cache, "content_digest", lambda path: "new" if path.match(changed) else digest(path))
        patch.setattr(cache, "version", lambda name: "new" if name == changed else version(name))
        if changed == "libsndfile":
            patch.setattr("soundfile.__libsndfile_version__", "new")
        edited = shelved(3)
    assert (shelved(4), edited) == (1, 3)


@pytest.fixture(scope="module")
def selection(real_data):
    return [(s, r.path.name) for s in ("test-clean", "dev-clean") for r in standard_subset(real_data, s)]


@pytest.fixture
def downloaded(selection, tmp_path):
    """The files that a download leaves, by name only."""
    corpus = tmp_path / "downloads" / "LibriSpeech"
    for subset, name in selection:
        speaker, chapter, _ = name.split("-")
        put(corpus / subset / speaker / chapter / name)
        put(corpus / subset / speaker / chapter / f"{speaker}-{chapter}.trans.txt")
    put(corpus / "SPEAKERS.TXT")
    return corpus


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("kept")
    return path


def test_clearing_removes_only_what_was_made_or_downloaded(downloaded, tmp_path, capsys):
    put(tmp_path / "downloads/librispeech.partial/test-clean.tar.gz")
    theirs = [put(tmp_path / n) for n in ("downloads/thesis.pdf", "shelves/a.zip", "shelves/a.unfinished/b")]
    assert main(["cache", "--clear", "--clear-downloads"]) == 0
    assert {path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"} == {*theirs}
    assert not downloaded.exists()
    assert "thesis.pdf" in capsys.readouterr().out


@pytest.mark.parametrize("added", ["61/70968/61-70968-9999.flac", "notes.txt"])
def test_a_subset_that_holds_more_than_a_download_is_kept_whole(downloaded, added, capsys):
    put(downloaded / "test-clean" / added)
    before = {*(downloaded / "test-clean").rglob("*")}
    assert main(["cache", "--clear-downloads"]) == 0
    assert {*(downloaded / "test-clean").rglob("*")} == before
    assert {path.name for path in downloaded.iterdir()} == {"test-clean", "SPEAKERS.TXT"}
    assert "LibriSpeech/test-clean" in capsys.readouterr().out


def test_a_linked_corpus_is_not_a_download(downloaded, tmp_path):
    downloaded.symlink_to(downloaded.rename(tmp_path / "mine"))
    assert main(["cache", "--clear-downloads"]) == 0
    assert len(list(tmp_path.glob("mine/test-clean/*/*/*.flac"))) == 685
