"""Array types, and the one place where anything array-like becomes a NumPy array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_maskbench.errors import InputError

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# NumPy's mark for a type that another library adds, such as JAX's bfloat16.
_EXTENSION_TYPE = 2


def as_array(values: Any, what: str) -> Array:
    """Finite numbers from a list, an array or a tensor. `what` names them in errors."""
    if values is None:
        raise InputError(f"{what} is None, expected numbers. Is a return statement missing?")
    try:
        array = np.asarray(_without_tensors(values))
    except (TypeError, ValueError, RuntimeError) as error:
        refusal = InputError(f"{what} is not one array of numbers.")
        refusal.add_note(str(error))
        raise refusal from None
    if array.dtype.isbuiltin == _EXTENSION_TYPE and np.can_cast(array.dtype, np.float32):
        array = array.astype(np.float32)
    if array.dtype.kind not in "biufc":
        raise InputError(f"{what} is a {type(values).__name__} of {array.dtype.name}, expected numbers.")
    if array.dtype.kind in "fc" and (bad := array.size - np.count_nonzero(np.isfinite(array))):
        raise InputError(
            f"{what} has NaN or infinity in {bad} of {array.size} values. "
            "Look for a division by zero or the logarithm of zero."
        )
    return array


def _without_tensors(values: Any) -> Any:
    """A PyTorch tensor may track gradients, be on a GPU, be a lazy view, or have a type that NumPy lacks."""
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return [_without_tensors(each) for each in values]
    if not hasattr(values, "detach"):
        return values
    tensor = values.detach().cpu().resolve_conj().resolve_neg()
    if tensor.is_complex() and tensor.element_size() < 8:
        tensor = tensor.cfloat()
    elif tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()
    return tensor.numpy()


def as_waveform(samples: Any, what: str) -> Floats:
    """One channel of floating-point samples. Integer PCM is scaled to the range -1 to 1."""
    array = as_array(samples, what)
    if array.size == 0:
        raise InputError(f"{what} is empty.")
    if array.ndim == 0 or array.size != max(array.shape):
        raise InputError(f"{what} has shape {array.shape}, expected one channel of samples.")
    if array.dtype.kind in "bc":
        raise InputError(f"{what} is {array.dtype.name}, expected real samples.")
    array = array.reshape(-1)
    if array.dtype.kind == "f":
        return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)
    full_scale = 2.0 ** (8 * array.itemsize - 1)
    return array / full_scale - (array.dtype.kind == "u")


def in_use(values: Array, codes: Ints) -> tuple[list[Any], NDArray[np.int32]]:
    """Only the values that `codes` point to, and codes that point into those."""
    used = np.bincount(codes, minlength=len(values)) > 0
    return values[used].tolist(), (np.cumsum(used, dtype=np.int32) - 1)[codes]


def read_only(array: Array) -> Array:
    """The same array, protected so that no system can change what another sees."""
    array.flags.writeable = False
    return array
