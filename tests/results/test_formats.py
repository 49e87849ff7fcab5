"""Results that a release wrote must open, whole, in every later one. Never rewrite these files."""

from pathlib import Path

import pandas as pd
import pytest

import pytest_maskbench as mb
from pytest_maskbench.results.model import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_file_of_each_format_gives_the_values_and_intervals_that_it_gave(version):
    stored = Path(__file__).parent / "formats" / f"{version}.json"
    keys = ["system", "task", "condition", "metric"]
    then = pd.read_csv(stored.with_suffix(".csv")).set_index(keys)
    now = mb.load_results(stored).set_index(keys).loc[then.index]
    assert then.ci_low.notna().sum() > 50
    if version == 1:
        # The upper end of minDCF's interval has since been raised, to allow for its low bias.
        raised = then.index.get_level_values("metric").str.startswith("min_dcf")
        assert (now.ci_high[raised] >= then.ci_high[raised]).all()
        then.loc[raised, "ci_high"] = now.ci_high[raised]
    pd.testing.assert_frame_equal(now, then, atol=2e-6, check_index_type=False)
