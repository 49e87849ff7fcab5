import ml_dtypes
import numpy as np
import pytest

from pytest_maskbench.arrays import as_array, as_waveform
from pytest_maskbench.errors import InputError


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2])
def test_the_small_floats_of_jax(dtype):
    assert as_waveform(np.array([0.5, -0.25], dtype), "output").tolist() == [0.5, -0.25]
    with pytest.raises(InputError, match="NaN"):
        as_array(np.array([np.nan], dtype), "output")


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_tensors_that_numpy_cannot_take():
    torch = pytest.importorskip("torch")
    z, tracked = torch.tensor([1 + 2j]), torch.ones(2, requires_grad=True)
    assert as_array(z.chalf(), "mask").tolist() == [1 + 2j]
    assert as_array(z.conj(), "mask").tolist() == [1 - 2j]
    assert as_array(z.conj().imag, "mask").tolist() == [-2]
    assert as_array((tracked, tracked.bfloat16()), "mask").tolist() == [[1, 1], [1, 1]]
    for output in ((tracked, 16_000), (None, tracked), tracked.to_sparse(), tracked.to("meta")):
        with pytest.raises(InputError, match="output is not one array"):
            as_array(output, "output")
