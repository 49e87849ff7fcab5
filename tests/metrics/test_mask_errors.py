import numpy as np
from hypothesis import given

from pytest_maskbench.metrics.mask.error_patterns import error_counts
from tests.mask_material import draw, mask_pairs


def test_errors_of_a_drawn_mask():
    # fmt: off
    ideal = draw("....#####.##",
                 "##...##.....")
    mask  = draw("...#..###...",
                 "##.##.#.##..")
    # fmt: on
    assert {name: counts.tolist() for name, counts in error_counts(ideal, mask).items()} == {
        "miss_region_size": [5, 2],
        "false_alarm_region_size": [5, 2],
        "miss_at_onsets": [3, 5],
        "false_alarm_at_onsets": [3, 6],
        "miss_by_channel": [[4, 1], [7, 4]],
        "false_alarm_by_channel": [[1, 4], [5, 8]],
    }


def test_diagonal_neighbours_are_separate_regions():
    assert error_counts(draw("##", "##"), draw(".#", "#."))["miss_region_size"].tolist() == [2, 2]


@given(mask_pairs)
def test_complementing_both_masks_swaps_the_two_kinds_of_error(pair):
    ideal, mask = pair
    counts, swapped = error_counts(ideal, mask), error_counts(~ideal, ~mask)
    for statistic in ("region_size", "by_channel"):
        np.testing.assert_array_equal(counts[f"miss_{statistic}"], swapped[f"false_alarm_{statistic}"])


@given(mask_pairs)
def test_the_opposite_mask_takes_every_opportunity(pair):
    for name, (errors, opportunities) in error_counts(pair[0], ~pair[0]).items():
        assert name.endswith("region_size") or np.array_equal(errors, opportunities)
