"""Results that the first release wrote, for the systems beside them on the small suite, meet today's."""

import json
import shutil
from pathlib import Path

import pytest

from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.cli import main
from pytest_maskbench.results.combine import latest_of_each, merge_shards
from pytest_maskbench.results.file import read_results

RELEASE = Path(__file__).with_name("release")
SOURCE = (RELEASE / "bench_mine.py.txt").read_text()
BASELINE = "--maskbench-baseline=baseline.json"


@pytest.fixture
def project(project):
    shutil.copy(RELEASE / "results.json", project.path / "baseline.json")
    return project


def test_the_same_systems_pass_and_share_a_board_with_their_old_runs(project):
    project.bench(SOURCE)
    result = project.run(BASELINE)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["The baseline has hit_minus_fa in version 1, now * not compared: soft."])
    assert main(["report", "baseline.json", "maskbench-results", "-o", "history"]) == 0

    old, new = Scoring(read_results(RELEASE)), Scoring(project.results())
    for name, system in old.systems.items():
        for metric, estimate in old.of(name, "all").items():
            declared = new.results.metrics[metric]
            if declared.reproducible and declared.edition in old.results.editions(system, metric):
                assert new.of(name, "all")[metric].value == pytest.approx(estimate.value, rel=2e-3, abs=1e-4)

    board = Scoring(latest_of_each({"old": old.results, "new": new.results}))
    assert "predicted_words" not in board.of("unprocessed", "ssn_-5dB")
    only_soft = new.results.changed(systems=[new.systems["soft"]], records=new.records("soft", "all"))
    board = Scoring(latest_of_each({"old": old.results, "new": only_soft}))
    assert {"hit_minus_fa", "stoi"} <= board.of("binary", "all").keys()
    assert "predicted_words" not in board.of("binary", "babble_-5dB")


def test_it_still_gates_what_it_holds(project):
    worse = SOURCE.replace("> 2", "> 20").replace("[1, 2, 1]", "np.ones(40)").replace("800", "1600")
    project.bench(worse.replace("[2:30]", "[2:4]"))
    result = project.run(BASELINE)
    for line in ("binary*hit_minus_fa", "smoothed*stoi", "late*output_delay_ms", "cepstrum*"):
        result.stdout.fnmatch_lines([f"FAIL  {line} went from*"])
    assert main(["compare", "baseline.json", "maskbench-results"]) == 1


def test_its_shards_merge_and_claim_no_more_than_the_whole_run(tmp_path):
    shards = {}
    for number, own in enumerate(({"binary", "cepstrum"}, {"soft", "smoothed", "late"}), 1):
        content = json.loads((RELEASE / "results.json").read_text()) | {"shard": [number, 2]}
        content["records"] = [
            record
            if record["system"] in own | {"unprocessed"}
            else {"system": record["system"], "condition": record["condition"], "status": "deselected"}
            for record in content["records"]
        ]
        (tmp_path / "shard.json").write_text(json.dumps(content))
        shards[str(number)] = read_results(tmp_path / "shard.json")
    whole, merged = read_results(RELEASE), merge_shards(shards)
    for one, other in zip(whole.systems, merged.systems, strict=True):
        assert [merged.editions(other, m) for m in whole.metrics] == [
            whole.editions(one, m) for m in whole.metrics
        ]
