"""SciPy's .mat reader in a process of its own, since a damaged file can crash it.

One process serves every file. It runs this file as a script, which therefore imports nothing of ours.
A request is a line of JSON. So is a reply, and an array's bytes follow it.
"""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np


class MatReader:
    """Raises ValueError for a file that cannot be read."""

    def __init__(self) -> None:
        self._process: Any = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def variables(self, path: Path) -> dict[str, tuple[tuple[int, ...], str]] | None:
        """Each variable's shape and MATLAB class. None for a v7.3 file, which SciPy does not read."""
        listed, _ = self._ask(path, None)
        return None if listed is None else {name: (tuple(shape), kind) for name, shape, kind in listed}

    def load(self, path: Path, name: str) -> Any:
        (dtype, shape), content = self._ask(path, name)
        return np.frombuffer(content, dtype).reshape(shape).copy()

    def _ask(self, path: Path, name: str | None) -> tuple[Any, bytes]:
        with self._lock:
            try:
                self._process = process = self._process or subprocess.Popen(
                    [sys.executable, "-P", __file__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
                process.stdin.write(json.dumps([str(path.absolute()), name]).encode() + b"\n")
                process.stdin.flush()
                if not (line := process.stdout.readline()):
                    raise ValueError("SciPy's reader crashed on it")
                error, answer, size = json.loads(line)
                if error:
                    raise ValueError(error)
                return answer, process.stdout.read(size)
            except BaseException:
                self._stop()  # its memory may be corrupt, or half a reply unread
                raise

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


MAT_READER = MatReader()


def _answer(path: str, name: str | None) -> tuple[Any, bytes]:
    from scipy.io import loadmat, matlab, whosmat

    with Path(path).open("rb") as file:
        if name is None:
            return None if matlab.matfile_version(file)[0] == 2 else whosmat(file), b""
        array = loadmat(file, variable_names=[name])[name]
    if hasattr(array, "toarray"):  # a sparse logical is listed as a logical
        array = array.tocsc()
        array.check_format()
        array = array.toarray()
    if array.dtype.kind not in "biufc":
        raise ValueError(f"{name} does not hold numbers")
    return (array.dtype.str, array.shape), array.tobytes()


def _serve() -> None:
    for line in sys.stdin.buffer:
        try:
            answer, content = _answer(*json.loads(line))
            reply = json.dumps([None, answer, len(content)], default=int)
        except Exception as error:  # given damaged bytes, SciPy raises errors of many kinds
            reply, content = json.dumps([str(error) or type(error).__name__, None, 0]), b""
        sys.stdout.buffer.write(reply.encode() + b"\n" + content)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
