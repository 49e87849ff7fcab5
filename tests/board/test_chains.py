import pytest

from benchmarks.chain_flag_rate import BOTH, HARMS_ONLY, HELPS_ONLY, flag_rate
from benchmarks.speaker_coverage import SHAPES


@pytest.mark.parametrize("truth", [HELPS_ONLY, HARMS_ONLY])
def test_a_front_end_with_only_one_of_the_two_changes_is_seldom_flagged(truth):
    assert flag_rate(SHAPES["demo"], 3, truth, range(60)) <= 0.05


def test_a_front_end_with_both_is_flagged():
    assert flag_rate(SHAPES["librispeech"], 1, BOTH, range(5)) == 1
