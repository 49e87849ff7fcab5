"""Masks that other programs saved. Nothing is ever unpickled."""

import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

import numpy as np

from pytest_maskbench.arrays import Array, as_array
from pytest_maskbench.data.mat_reader import MAT_READER
from pytest_maskbench.errors import DataError, InputError
from pytest_maskbench.messages import first_few

MAX_MASK_BYTES = 2**30

_PLAIN_MATLAB_CLASSES = {"double", "single", "logical"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def read_mask(path: Path, shape: tuple[int, int]) -> Array:
    """A finite array of `shape`, (channels, frames), from a .npy, .npz or .mat file.

    A mask saved as (frames, channels) is transposed. A square one is taken as (channels, frames).
    Axes of length 1, such as a batch axis, are dropped.
    """
    path = Path(path)
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise DataError(f"{path} is not a mask file. Save the mask as .npy, .npz or .mat.")
    try:
        if path.stat().st_size > MAX_MASK_BYTES:
            raise DataError(f"{path} is over the limit of {MAX_MASK_BYTES >> 30} GiB for a mask file.")
        with path.open("rb") as file:
            mask = as_array(reader(file, path, shape), str(path))
    except DataError:
        raise
    except InputError as error:
        raise DataError(str(error)) from None
    except Exception as error:  # given damaged bytes, NumPy, SciPy and zipfile raise errors of many kinds
        raise DataError(f"{path} cannot be read as a {path.suffix} file ({error}). Save it again.") from None
    return mask.reshape(shape) if _long_axes(mask.shape) == _long_axes(shape) else mask.squeeze().T


def _read_npy(file: IO[bytes], path: Path, shape: tuple[int, int]) -> Any:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    stored_shape, _, dtype = read_header(file)
    if dtype.kind not in "biufc":
        raise DataError(f"{path} holds {dtype.name}, not numbers, and is never unpickled. Save one array.")
    _check_shape(path, stored_shape, shape)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _read_npz(file: IO[bytes], path: Path, shape: tuple[int, int]) -> Any:
    with zipfile.ZipFile(file) as archive:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        with archive.open(members[_mask_name(path, members)]) as member:
            return _read_npy(member, path, shape)


def _read_mat(file: IO[bytes], path: Path, shape: tuple[int, int]) -> Any:
    variables = MAT_READER.variables(path)
    if variables is None:
        raise DataError(f"{path} is a MATLAB v7.3 file. Save it with save(..., 'mask', '-v7').")
    name = _mask_name(path, variables)
    stored_shape, kind = variables[name]
    if kind not in _PLAIN_MATLAB_CLASSES:
        raise DataError(f"{path}: {name} is a MATLAB {kind}. Save one full matrix of numbers.")
    _check_shape(path, stored_shape, shape)
    return MAT_READER.load(path, name)


_READERS = {".npy": _read_npy, ".npz": _read_npz, ".mat": _read_mat}
MASK_SUFFIXES = frozenset(_READERS)


def _mask_name(path: Path, names: Collection[str]) -> str:
    if "mask" in names or len(names) == 1:
        return "mask" if "mask" in names else next(iter(names))
    raise DataError(
        f"{path} holds {first_few(names) or 'no arrays'}. Save one array, or call the mask `mask`."
    )


def _check_shape(path: Path, stored: tuple[int, ...], shape: tuple[int, int]) -> None:
    """Checked from the header, so that a wrong or huge array is never loaded."""
    if sorted(_long_axes(stored)) != sorted(_long_axes(shape)):
        raise DataError(
            f"{path} has shape {tuple(map(int, stored))}, expected {tuple(shape)} (channels, frames) or its "
            "transpose. Compute the mask on the suite's grid."
        )


def _long_axes(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]
