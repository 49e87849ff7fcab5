"""Reading a corpus in whichever layout it has."""

from pathlib import Path
from typing import Protocol

from pytest_maskbench.data.corpora.pairing import with_noisy
from pytest_maskbench.data.corpora.transcripts import with_transcripts
from pytest_maskbench.data.layouts import (
    fsdd,
    kaldi,
    librispeech,
    manifest,
    nemo,
    paired,
    sessions,
    speakers,
    timit,
    vctk,
    voxceleb,
)
from pytest_maskbench.data.layouts.doubts import contradiction, doubt, doubtful_in_pairs
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.layouts.speaker_facts import with_one_sex_each
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER, Recording, in_order
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few


class Layout(Protocol):
    SHAPE: str

    def fits(self, source: Source) -> bool: ...
    def read(self, source: Source) -> list[Recording]: ...


# Layouts that a corpus shows by its own files or names.
_RECOGNISED: dict[str, Layout] = {
    "kaldi": kaldi,
    "nemo": nemo,
    "manifest": manifest,
    "librispeech": librispeech,
    "voxceleb": voxceleb,
    "vctk": vctk,
    "timit": timit,
    "fsdd": fsdd,
}
# Layouts that any folder of the right depth fits. They are taken only if nothing speaks against them.
_PLAIN: dict[str, Layout] = {"paired": paired, "speakers": speakers, "sessions": sessions}
_ALL = _RECOGNISED | _PLAIN
LAYOUTS = tuple(_ALL)


def read_corpus(
    path: Path, layout: str | None = None, *, noisy: Path | None = None, text: Path | None = None
) -> list[Recording]:
    """A corpus's recordings, by speaker, session and id. No audio is decoded.

    `layout` is one of LAYOUTS, and is needed only when the corpus could be read in several ways.
    `noisy` is a folder with a noisy file for each clean one. Such a corpus need not say who speaks.
    `text` is a folder or a file with a transcript for each recording.
    """
    source = Source(Path(path))
    if not source.path.exists():
        raise DataError(f"{path} does not exist. Name a corpus's folder, or its CSV manifest.")
    if layout is not None:
        recordings = _read_as(source, layout)
    else:
        recordings = _detect_clean_half(source) if noisy and source.path.is_dir() else _detect(source)
    if not recordings:
        raise DataError(f"{path} lists no recordings.")
    if noisy is not None:
        recordings = with_noisy(recordings, source, Path(noisy))
    if text is not None:
        recordings = with_transcripts(recordings, Path(text))
    return in_order(with_one_sex_each(recordings))


def _read(source: Source, name: str) -> list[Recording]:
    recordings = _ALL[name].read(source)
    return list(map(librispeech.with_reader_as_speaker, recordings)) if name in _RECOGNISED else recordings


def _read_as(source: Source, name: str) -> list[Recording]:
    if name not in _ALL:
        raise DataError(f"{source.path}: there is no layout {name!r}. Choose from {', '.join(LAYOUTS)}.")
    if not _ALL[name].fits(source):
        fitting = [other for other, layout in _ALL.items() if layout.fits(source)]
        advice = f"It fits `layout: {fitting[0]}`." if fitting else _advice(source)
        raise DataError(f"{source.path} does not fit `layout: {name}` ({_ALL[name].SHAPE}). {advice}")
    return _read(source, name)


def _detect(source: Source) -> list[Recording]:
    for name, layout in _ALL.items():
        if layout.fits(source):
            recordings = _read(source, name)
            if reason := doubt(source, recordings) if name in _PLAIN else contradiction(recordings):
                advice = _advice(source) if name in _PLAIN else "Otherwise, correct the speakers."
                raise DataError(
                    f"{source.path} fits `layout: {name}` ({layout.SHAPE}), but {reason}. If that reading "
                    f"is right, write `{{path: ..., layout: {name}}}` in the suite file. {advice}"
                )
            return recordings
    raise DataError(f"{source.path} fits no `layout:` ({', '.join(LAYOUTS)}). {_advice(source)}")


def _detect_clean_half(source: Source) -> list[Recording]:
    name = next((name for name, layout in _ALL.items() if layout.fits(source)), None)
    if name:
        if name in _RECOGNISED:
            return _detect(source)
        recordings = _read(source, name)
        if not doubtful_in_pairs(source, recordings):
            return recordings
    return [Recording(entry.id, entry.path, UNKNOWN_SPEAKER) for entry in source.entries]


def _advice(source: Source) -> str:
    """What the folder holds, and which of its subfolders could be read instead."""
    if not source.path.is_dir():
        return "Name a folder, or a CSV manifest."
    by_depth = {len(entry.parts): entry.id for entry in reversed(source.entries)}
    holds = "audio at mixed depths" if len(by_depth) > 1 else "audio"
    inner = []
    for folder in dict.fromkeys(entry.parts[0] for entry in source.entries if len(entry.parts) > 1):
        below = Source(source.path / folder)
        inner += [f"{folder} ({name})" for name, layout in _ALL.items() if layout.fits(below)][:1]
    choice = (
        f"Name the folder that holds the speakers, such as {first_few(inner, 4)}, or" if inner else "You can"
    )
    return (
        f"It holds {holds}, such as {first_few(by_depth.values(), 3, ' and ')}. "
        f"{choice} list the files in a CSV manifest with the columns path and speaker."
    )
