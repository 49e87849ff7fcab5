import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from pytest_maskbench.data.mask_files import read_mask
from pytest_maskbench.errors import DataError

MASK = np.array([[1, 0, 0], [1, 1, 0]], bool)
SAVERS = {
    "a.npy": np.save,
    "a.npz": np.savez_compressed,
    "named.npz": lambda path, mask: np.savez(path, rate=16_000, mask=mask),
    "a.mat": lambda path, mask: savemat(path, {"ibm": mask}, do_compression=True),
    "named.mat": lambda path, mask: savemat(path, {"fs": 16_000, "mask": mask}),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("stored", [MASK, MASK.T, MASK.T[None].astype(np.float32)])
def test_either_axis_order(tmp_path, name, stored):
    SAVERS[name](tmp_path / name, stored)
    np.testing.assert_array_equal(read_mask(tmp_path / name, (2, 3)), MASK)


def test_a_square_mask_is_channels_by_frames(tmp_path):
    np.save(tmp_path / "a.npy", MASK[:, :2])
    np.testing.assert_array_equal(read_mask(tmp_path / "a.npy", (2, 2)), MASK[:, :2])


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (np.ones(6), "has shape"),
        (np.full((2, 3), np.nan), "NaN"),
        (MASK.astype(object), "never unpickled|cell"),
    ],
)
def test_faults(tmp_path, name, stored, message):
    SAVERS[name](tmp_path / name, stored)
    with pytest.raises(DataError, match=f"{name}.*({message})"):
        read_mask(tmp_path / name, (2, 3))


def test_a_sparse_logical_matrix(tmp_path):
    savemat(tmp_path / "a.mat", {"mask": sparse.csc_matrix(MASK)})
    np.testing.assert_array_equal(read_mask(tmp_path / "a.mat", (2, 3)), MASK)


@pytest.mark.parametrize(
    ("stored", "sound", "damaged"),
    [
        (MASK * 1.0, (9, 48), (0, 48)),  # the type and size of the values
        (MASK * 1.0, (9, 48), (60_000, 48)),
        (sparse.csc_matrix(MASK), (5, 12, 0), (5, 12, 2**30)),  # the first row index
    ],
)
def test_a_mat_file_that_would_crash_scipy(tmp_path, stored, sound, damaged):
    good, bad = tmp_path / "good.mat", tmp_path / "bad.mat"
    savemat(good, {"mask": stored})
    bad.write_bytes(good.read_bytes().replace(np.int32(sound).tobytes(), np.int32(damaged).tobytes(), 1))
    with pytest.raises(DataError, match=r"bad\.mat cannot be read as a \.mat file"):
        read_mask(bad, (2, 3))
    np.testing.assert_array_equal(read_mask(good, (2, 3)), MASK)


def test_many_mat_files_share_one_reader(tmp_path, monkeypatch):
    savemat(tmp_path / "a.mat", {"mask": MASK})
    read_mask(tmp_path / "a.mat", (2, 3))
    monkeypatch.delattr("subprocess.Popen")
    monkeypatch.chdir(tmp_path)
    np.testing.assert_array_equal(read_mask("a.mat", (2, 3)), MASK)


def test_several_arrays(real_data):
    with pytest.raises(DataError, match=r"holds mask_\w+, mask_\w+.*call the mask `mask`"):
        read_mask(real_data / "listeners/example_masks.mat", (25, 100))


def test_matlab_7_3(write):
    with pytest.raises(DataError, match="'-v7'"):
        read_mask(write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(512), "a.mat"), (2, 3))


def test_a_huge_array_is_refused_from_its_header(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 2}
        )
    with pytest.raises(DataError, match=r"shape \(1000000, 1000000\)"):
        read_mask(tmp_path / "a.npy", (2, 3))
