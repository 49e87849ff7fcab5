"""The file that a decoding pipeline in Kaldi's wav.scp names. The command is only read, never run."""

import re
import shlex
from pathlib import PurePosixPath
from typing import NamedTuple

from pytest_maskbench.messages import quoted

_COUNT = r"[1-9][0-9]{0,8}"
# Each program's words that leave the audio as it is, with the pattern of the value that follows, if any.
_HARMLESS: dict[str, dict[str, str | None]] = {
    "cat": {},
    "flac": dict.fromkeys(["-c", "-d", "-s", "-f", "--stdout", "--decode", "--silent", "--totally-silent"]),
    "sph2pipe": {"-f": "wav|rif", "-p": None, "-c": "[12]"},
    "sox": {
        **dict.fromkeys(["-", "-q", "-R", "-D", "-V0", "-V1"]),
        **{"-t": "wav|flac|sph|nist|mp3|ogg|aiff", "-b": "16|24|32", "-e": "signed(-integer)?"},
        **{"-c": "1", "-r": _COUNT, "remix": _COUNT},
    },
    "ffmpeg": {
        **dict.fromkeys(["-", "pipe:", "pipe:1", "-i", "-y", "-vn", "-nostdin", "-hide_banner"]),
        **dict.fromkeys(["-v", "-loglevel", "-threads"], r"-?\w+"),
        **dict.fromkeys(["-acodec", "-c:a"], "pcm_(s16|s24|s32|f32)le"),
        **{"-f": "wav", "-ac": "1", "-ar": _COUNT},
    },
}
_CHANNEL_WORDS = {"sph2pipe": "-c", "sox": "remix"}  # both count from 1


class Decoded(NamedTuple):
    file: str
    channel: int | None = None
    rate: int | None = None  # that the command asks for, which changes nothing only if it is the file's own


def decoded_by(pipeline: str) -> Decoded:
    """Raises ValueError, with the reason, unless the pipeline only decodes one file."""
    lexer = shlex.shlex(pipeline.removesuffix("|"), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = iter(lexer)
    program = PurePosixPath(next(words, "")).name
    if program not in _HARMLESS:
        raise ValueError(f"only plain decoding by {', '.join(_HARMLESS)} is understood")
    harmless, files, values = _HARMLESS[program], list[str](), dict[str, str]()
    for word in words:
        if program == "flac" and re.fullmatch("-[cdsf]+", word):
            continue
        if word not in harmless:
            if files or word.startswith("-"):
                raise ValueError(f"{quoted(word)} may change the audio")
            files.append(word)
        elif pattern := harmless[word]:
            value = next(words, "")
            if not re.fullmatch(pattern, value) or (word != "-t" and values.setdefault(word, value) != value):
                raise ValueError(f"{quoted(f'{word} {value}')} may change the audio")
    if not files:
        raise ValueError("it names no file")
    channel, rate = values.get(_CHANNEL_WORDS.get(program, "")), values.get("-r") or values.get("-ar")
    return Decoded(files[0], int(channel) - 1 if channel else None, int(rate) if rate else None)
