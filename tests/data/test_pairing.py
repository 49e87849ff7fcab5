"""Which files make a pair, and whether their names give speakers. No audio is opened."""

import pytest

from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.errors import DataError


@pytest.fixture
def read(tmp_path):
    def read(clean, noisy=None, layout=None):
        for side, names in (("clean", clean), ("noisy", noisy or clean)):
            for name in names.split():
                (path := tmp_path / side / f"{name}.wav").parent.mkdir(parents=True, exist_ok=True)
                path.touch()
        return read_corpus(tmp_path / "clean", layout, noisy=tmp_path / "noisy")

    return read


@pytest.mark.parametrize(
    ("clean", "noisy"),
    [
        ("clean_fileid_1 clean_fileid_11", "b_snr5_fileid_1 a_snr0_fileid_11"),
        ("1_clean 2_clean", "1_noisy 2_noisy"),
        ("clean-1 clean-2", "mix_1 mix_2"),
        ("sp1 sp1 sp10", "sp1_babble sp1_car_sn5 sp10_car"),
    ],
)
def test_names_that_share_an_id(read, clean, noisy):
    recordings = read(clean, noisy)
    pairs = {(r.path.stem, r.noisy_path.stem) for r in recordings}
    assert pairs == set(zip(clean.split(), noisy.split(), strict=True))
    assert len({r.id for r in recordings}) == len(pairs)


@pytest.mark.parametrize(
    ("clean", "noisy", "named"),
    [
        ("p1_1 p1_2", "p2_1 p2_2", "p1_1"),
        ("a_1 b_1", "a_1 b_1 a_1_2", "a_1_2"),
        ("clean_fileid_1 clean_fileid_2", "x_fileid_1 x_fileid_3", "clean_fileid_2.wav, .*x_fileid_3"),
    ],
)
def test_no_partner_is_guessed(read, clean, noisy, named):
    with pytest.raises(DataError, match=f"no partner: .*{named}"):
        read(clean, noisy)


@pytest.mark.parametrize(
    ("names", "speakers"),
    [
        ("p287_001 p287_002", {"p287"}),
        ("p232_001 p232_002 p257_001", {"p232", "p257"}),
        ("ann/1 bob/1", {"ann", "bob"}),
        ("1 2", {""}),
        ("a b/c", {""}),
        ("clean_fileid_1 clean_fileid_2", {""}),
        ("snr0_1 snr0_2 snr5_1", {""}),
        ("babble/1 cafe/1", {""}),
        ("0dB/1 5dB/1", {""}),
        ("sp01_a sp02_a", {""}),
    ],
)
def test_speakers_are_never_invented(read, names, speakers):
    assert {r.speaker for r in read(names)} == speakers


def test_a_stated_layout_is_believed(read):
    assert {r.speaker for r in read("car_1 bus_1", layout="paired")} == {"car", "bus"}
