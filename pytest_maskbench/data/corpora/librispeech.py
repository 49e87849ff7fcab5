"""The standard suite's part of LibriSpeech (Panayotov et al. 2015, CC BY 4.0)."""

import shutil
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Literal

from pytest_maskbench.data.audio.reading import open_audio
from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.data.corpora.download import Archive, download, unpack
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError

Subset = Literal["test-clean", "dev-clean"]

UTTERANCES_PER_CHAPTER: dict[Subset, int] = {"test-clean": 10, "dev-clean": 7}
MIN_SAMPLES, MAX_SAMPLES = 32_000, 96_000
ARCHIVES: dict[Subset, Archive] = {
    "test-clean": Archive(
        "https://www.openslr.org/resources/12/test-clean.tar.gz",
        "39fde525e59672dc6d1551919b1478f724438a95aa55f874b576be21967e6c23",
    ),
    "dev-clean": Archive(
        "https://www.openslr.org/resources/12/dev-clean.tar.gz",
        "76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3",
    ),
}
# Of the names of the audio files that a download keeps, which tell it from a user's own copy of the corpus.
SELECTION_DIGESTS: dict[Subset, str] = {"test-clean": "3e3beddc0adb009d", "dev-clean": "cb2e08f65bc69cb0"}
_LOCK, _WORK = "librispeech.lock", "librispeech.partial"
_WAY_OUT = "pass --maskbench-data=DIR, where DIR holds LibriSpeech/test-clean and LibriSpeech/dev-clean"


def standard_subset(root: Path, subset: Subset) -> list[Recording]:
    """The first utterances of 2 to 6 s in each chapter. `root` is `LibriSpeech/`, or holds it."""
    folders = [
        folder for folder in (Path(root, "LibriSpeech", subset), Path(root, subset)) if folder.is_dir()
    ]
    if not folders:
        raise DataError(f"{root} has no LibriSpeech/{subset}. Run `maskbench fetch`, or {_WAY_OUT}.")
    selected: list[Recording] = []
    for _, chapter in groupby(read_corpus(folders[0], "librispeech"), lambda r: (r.speaker, r.session)):
        originals = {r.path.stem: r for r in reversed(list(chapter))}  # x.flac, not a converted x.wav
        in_id_order = (originals[name] for name in sorted(originals))
        selected += islice(filter(_has_standard_length, in_id_order), UTTERANCES_PER_CHAPTER[subset])
    return selected


def fetch_librispeech(folder: Path) -> Path:
    """Download what is not yet in `folder`, and return it as the root for `standard_subset`."""
    from filelock import FileLock

    folder = Path(folder)
    try:
        for subset in ARCHIVES:
            if not (folder / "LibriSpeech" / subset).is_dir():
                (folder / "LibriSpeech").mkdir(parents=True, exist_ok=True)
                with FileLock(folder / _LOCK):
                    _fetch_subset(folder, subset)
    except (DataError, OSError) as error:
        raise DataError(
            f"LibriSpeech could not be fetched into {folder}: {str(error).rstrip('.')}. "
            f"Try again, or {_WAY_OUT}."
        ) from None
    return folder


def remove_librispeech(folder: Path) -> None:
    """Remove what `fetch_librispeech` put in `folder`. A subset that holds anything else stays whole."""
    from filelock import FileLock

    corpus, work = folder / "LibriSpeech", folder / _WORK
    downloaded = [corpus / subset for subset in ARCHIVES if _is_as_downloaded(corpus, subset)]
    if not downloaded and not work.exists():
        return
    with FileLock(folder / _LOCK):
        shutil.rmtree(work, ignore_errors=True)
        for subset in filter(Path.exists, downloaded):
            shutil.rmtree(subset.replace(work))  # moved first, since half a subset would pass for a whole one
        if downloaded and list(corpus.glob("*")) == [corpus / "SPEAKERS.TXT"]:
            (corpus / "SPEAKERS.TXT").unlink()
        with suppress(OSError):
            corpus.rmdir()


def _is_as_downloaded(corpus: Path, subset: Subset) -> bool:
    folder = corpus / subset
    files = {path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}
    transcripts = {path / f"{path.parent.name}-{path.name}.trans.txt" for path in folder.glob("*/*")}
    digest = digest_of(*sorted(path.name for path in files - transcripts))
    return digest.startswith(SELECTION_DIGESTS[subset]) and not (corpus.is_symlink() or folder.is_symlink())


def _has_standard_length(recording: Recording) -> bool:
    with open_audio(recording.path) as sound:
        return MIN_SAMPLES <= sound.frames <= MAX_SAMPLES


def _fetch_subset(folder: Path, subset: Subset) -> None:
    """The subset's folder appears last and whole, so its presence shows that it is complete."""
    corpus, work = folder / "LibriSpeech", folder / _WORK
    if (corpus / subset).is_dir():  # another process held the lock, and fetched it
        return
    archive, unpacked = download(ARCHIVES[subset], work), work / "LibriSpeech"
    shutil.rmtree(unpacked, ignore_errors=True)  # left by a process that was killed
    try:
        unpack(archive, work)
        selected = {recording.path for recording in standard_subset(work, subset)}
        for path in set((unpacked / subset).rglob("*.flac")) - selected:
            path.unlink()
        (unpacked / "SPEAKERS.TXT").replace(corpus / "SPEAKERS.TXT")
        (unpacked / subset).replace(corpus / subset)
    finally:
        shutil.rmtree(work, ignore_errors=True)
