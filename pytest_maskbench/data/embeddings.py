"""Speaker embeddings that another toolkit saved, by id. Nothing is ever unpickled or executed."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.data.delimited.text import portable
from pytest_maskbench.data.kaldi_vectors import read_ark, read_scp
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted

ONE_FOR_A_MODEL = "For a model that is enrolled on several recordings, save one vector, such as their mean"


def read_embeddings(path: Path) -> dict[str, Array]:
    """Vectors of one size, finite and not zero, from a .npz, a .scp, or else a Kaldi archive."""
    reader = {".npz": _read_npz, ".scp": read_scp}.get(path.suffix.lower(), read_ark)
    try:
        return _checked(path, reader(path))
    except OSError as error:
        raise DataError(f"{error.filename or path} cannot be read: {error.strerror or error}.") from None


def _checked(path: Path, entries: Iterable[tuple[str, Array]]) -> dict[str, Array]:
    vectors: dict[str, Array] = {}
    size = 0
    for written, array in entries:
        name, size = portable(written), size or array.size
        repeated = name in vectors and f"is there twice. Keep one. {ONE_FOR_A_MODEL}"
        if problem := repeated or _problem_with(array, size):
            raise DataError(f"{path}: the embedding of {quoted(name)} {problem}.")
        vectors[name] = array.reshape(-1)
    if not vectors:
        raise DataError(f"{path} has no embeddings.")
    return vectors


def _problem_with(array: Array, size: int) -> str | None:
    if array.dtype.kind not in "iuf":
        return f"is {array.dtype.name}, expected real numbers"
    if array.size < 2 or array.size != max(array.shape):
        return (
            f"has shape {array.shape}, expected one vector of two or more numbers. Pool over time; "
            "or, if each row has its own id, save a .npz with that matrix and one array of its ids. "
            + ONE_FOR_A_MODEL
        )
    if array.size != size:
        return f"has {array.size} values, but earlier ones have {size}"
    if not np.isfinite(array).all():
        return "has NaN or infinity"
    return None if array.any() else "is all zeros, so it has no cosine"


def _read_npz(path: Path) -> Iterable[tuple[str, Array]]:
    """An array for each id; or one array of ids and one matrix, under any names."""
    arrays = dict(_arrays_in(path))
    labels = [array for array in arrays.values() if array.dtype.kind in "US"]
    if not labels:
        return arrays.items()
    matrices = [array for array in arrays.values() if array.ndim > 1 and array.dtype.kind not in "US"]
    if len(labels) > 1 or len(matrices) != 1 or labels[0].shape != matrices[0].shape[:1]:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in list(arrays.items())[:5])
        raise DataError(f"{path} has {shapes}. Save one array of ids, and one matrix with a row for each.")
    ids = [name.decode(errors="replace") if isinstance(name, bytes) else name for name in labels[0].tolist()]
    return zip(ids, matrices[0], strict=True)


def _arrays_in(path: Path) -> Iterator[tuple[str, Array]]:
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                for name in archive.files:
                    yield name, np.asarray(archive[name])
        except Exception as error:  # given damaged bytes, NumPy and zipfile raise errors of many kinds
            raise DataError(
                f"{path} cannot be read as a .npz file ({error}). Python objects are never unpickled: save "
                "it with np.savez(path, ids=np.array(ids, str), embeddings=np.stack(vectors))."
            ) from None
