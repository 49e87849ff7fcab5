"""Finding a Whisper model, telling it from others, and converting it once for CTranslate2."""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.data.cache.store import ArrayStore
from pytest_maskbench.data.files import content_digest, digest_of
from pytest_maskbench.errors import DataError

DEFAULT_MODEL = "openai/whisper-base.en"

_SETTINGS = ["*.json", "merges.txt"]
# In the order that transformers prefers them. A repository often has its weights in several formats.
_WEIGHTS = (["model.safetensors", "model-*.safetensors"], ["pytorch_model.bin", "pytorch_model-*.bin"])
_ENGLISH_ONLY_VOCABULARY = 51864


@dataclass(frozen=True)
class WhisperModel:
    folder: Path
    name: str
    """For results, so never a path."""
    digest: str
    language: str | None
    """None for a model that knows only English."""

    @property
    def identity(self) -> str:
        return f"{self.name} {self.digest[:12]}" + (f" in {self.language}" if self.language else "")

    @property
    def english(self) -> bool:
        return self.language in (None, "en")

    def converted(self) -> dict[str, Array]:
        """CTranslate2's files as bytes, with `tokenizer`, `spellings` and `mel_filters`."""
        key = ("whisper", self.digest, version("ctranslate2"), content_digest(Path(__file__)))
        return ArrayStore(key, self._convert).read(0)

    def _convert(self) -> Iterator[dict[str, Array]]:
        from ctranslate2.converters import TransformersConverter
        from transformers import WhisperFeatureExtractor, WhisperTokenizerFast

        with tempfile.TemporaryDirectory() as scratch:
            try:
                tokenizer = WhisperTokenizerFast.from_pretrained(self.folder)
                filters = WhisperFeatureExtractor.from_pretrained(self.folder).mel_filters
                TransformersConverter(str(self.folder)).convert(scratch, quantization="int8", force=True)
            except Exception as error:  # of many kinds, from four libraries
                raise DataError(f"Cannot load the Whisper model in {self.folder}: {error}") from error
            files = {file.name: file.read_bytes() for file in Path(scratch).iterdir()}
        files["tokenizer"] = tokenizer.backend_tokenizer.to_str().encode()
        files["spellings"] = json.dumps(tokenizer.english_spelling_normalizer or {}).encode()
        arrays = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
        yield {**arrays, "mel_filters": filters.astype(np.float32)}


def find_model(option: str = "") -> WhisperModel:
    """The model that `NAME`, `FOLDER` or either with `:LANGUAGE` means. A name is downloaded."""
    source, language, local = _parsed(option)
    folder = Path(source).expanduser() if local else _download(source)
    language = _checked_language(folder, source, language)
    digest = digest_of(*map(content_digest, [*_matching(folder, _SETTINGS), *_weights(folder)]))
    return WhisperModel(folder, "a local model" if local else source, digest, language)


def without_folder(asked: str) -> str:
    """A measure as it was asked for, such as `words=FOLDER:de`, for a command that results record."""
    name, _, option = asked.partition("=")
    source, _, local = _parsed(option.strip())
    return f"{name}={option.replace(source, 'FOLDER', 1)}" if option and local else asked


def _parsed(option: str) -> tuple[str, str | None, bool]:
    """The source, the language, and whether the source is a folder."""
    ending = re.fullmatch(r"(.*):([a-z]{2,3})", option)
    source = (ending[1] if ending else option) or DEFAULT_MODEL
    return source, ending[2] if ending else None, Path(source).expanduser().is_dir()


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted(file for pattern in patterns for file in folder.glob(pattern))


def _weights(folder: Path) -> list[Path]:
    return next((files for patterns in _WEIGHTS if (files := _matching(folder, patterns))), [])


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    for patterns in _WEIGHTS:
        try:
            folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS, *patterns]))
        except Exception as error:  # the client passes on its transport's errors
            raise DataError(
                f"{name} is not a folder, and cannot be fetched from the Hugging Face Hub: {error}"
            ) from error
        if _weights(folder):
            break
    return folder


def _checked_language(folder: Path, source: str, language: str | None) -> str | None:
    from transformers.models.whisper.tokenization_whisper import LANGUAGES

    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError):
        config = {}
    if config.get("model_type") != "whisper" or not _weights(folder):
        raise DataError(
            f"{source} is not a Whisper model as transformers saves one, with config.json and its weights."
        )
    if config["vocab_size"] == _ENGLISH_ONLY_VOCABULARY:
        if language not in (None, "en"):
            raise DataError(f"{source} knows only English. Try words=openai/whisper-small:{language}.")
        return None
    # Left to guess, the model would take noisy speech for another language now and then.
    if language not in LANGUAGES:
        raise DataError(
            f"{source} knows many languages, so name one, as in words={source}:en. "
            f"The codes are {', '.join(sorted(LANGUAGES))}."
        )
    return language
