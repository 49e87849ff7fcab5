import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

from pytest_maskbench.cli import main
from pytest_maskbench.results.file import results_json
from tests.project import CEPSTRUM, FLOOR, LOG

BASELINE = "--maskbench-baseline=baseline.json"
# Drops a share of the ideal mask's units. Which ones depends on the seed.
THINNED = """
@mb.mask_estimator(oracle=True)
def thinned(mixture):
    return mixture.oracle.ideal & (mixture.rng.random(mixture.energy.shape) >= {share})
"""


def junit_failures(path):
    return {
        case.get("name"): case.find("failure").text
        for case in ElementTree.parse(path).iter("testcase")
        if case.find("failure") is not None
    }


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_a_failed_gate_is_a_failed_test(project, workers):
    project.bench(FLOOR)
    gates = ["--maskbench-gate=floor stoi >= 0.99", "--maskbench-gate=fl*[*5dB] hit_minus_fa > 0"]
    result = (project.run_apart if workers else project.run)(*gates, "--junitxml=junit.xml", *workers)
    assert result.ret == 1
    result.assert_outcomes(passed=3, failed=1)
    assert junit_failures(project.path / "junit.xml") == {
        "gate[floor stoi >= 0.99]": f"floor[all] stoi is {project.value('floor', 'stoi'):g}, wanted >= 0.99"
    }


def test_gates_from_the_ini_file_add_to_flags_and_pass_over_unprocessed(project):
    project.bench(FLOOR, CEPSTRUM)
    project.pytester.makeini("[pytest]\nmaskbench_gate =\n  * hit_minus_fa > 0\n  cepstrum[clean] eer <= 0.5")
    project.run("--maskbench-gate=floor stoi > 0").assert_outcomes(passed=4 + 3)


def test_an_undefined_value_does_not_pass(project):
    project.bench("@mb.enhancer\ndef same(mixture): return mixture.samples")
    result = project.run("--maskbench-gate=same hit_minus_fa >= -1")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*hit_minus_fa is undefined*"])


@pytest.mark.parametrize(
    ("option", "status", "message"),
    [
        ("--maskbench-gate=floor stoi => 0.5", 4, "Cannot read the gate"),
        ("--maskbench-gate=floor stoi >= nan", 4, "Cannot read the gate"),
        ("--maskbench-gate=floor stio >= 0.5", 4, "Did you mean 'stoi'?"),
        ("--maskbench-gate=floor eer <= 5", 4, "write 0.05 for 5%"),
        ("--maskbench-gate=flor stoi >= 0.5", 1, "matches no system"),
        ("--maskbench-gate=floor[cafe*] stoi >= 0.5", 1, "Conditions: babble_-5dB, ssn_-5dB"),
        ("--maskbench-tolerance=stoy=0.1", 4, "Did you mean 'stoi'?"),
        ("--maskbench-tolerance=eer=2", 4, "write 0.01 for 1%"),
        ("--maskbench-baseline=", 4, "--maskbench-baseline is empty"),
        ("--maskbench-shard=0/2", 4, "expected I/N"),
        (BASELINE, 1, "does not exist. Make it with --maskbench-update-baseline"),
        ("--maskbench-baseline=maskbench-results/results.json", 1, "compared with itself"),
    ],
)
def test_a_gate_that_cannot_pass_stops_the_run_before_any_work(project, option, status, message):
    project.bench(LOG, "@mb.mask_estimator\ndef floor(mixture): log('ran')")
    result = project.run(option)
    assert result.ret == status
    assert message in result.stdout.str() + result.stderr.str()
    assert project.calls() == []


def test_workers_refuse_a_mistyped_gate_too(project):
    project.bench(FLOOR)
    result = project.run_apart("-n", "2", "--maskbench-gate=floor stio >= 0.5")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*Did you mean 'stoi'?*"])


@pytest.fixture
def gated(project):
    project.bench(THINNED.format(share=0.2), CEPSTRUM)
    project.run(BASELINE, "--maskbench-update-baseline").assert_outcomes(passed=5)
    return project


def test_the_same_run_and_a_better_one_pass(gated):
    gated.run(BASELINE).assert_outcomes(passed=6)
    gated.bench(THINNED.format(share=0), CEPSTRUM)
    gated.run(BASELINE).assert_outcomes(passed=6)
    assert main(["compare", "baseline.json", "maskbench-results"]) == 0


def test_a_loss_fails_alike_in_the_run_in_compare_and_in_the_step_summary(gated, capsys, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    (gated.path / "summary.md").write_text("an earlier step\n")
    gated.bench(THINNED.format(share=0.5), CEPSTRUM)
    result = gated.run(BASELINE)
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(["FAIL  thinned[[]all[]] hit_minus_fa went from 0.[78]* to 0.[45]*"])
    capsys.readouterr()
    assert main(["compare", "baseline.json", "maskbench-results/results.json", "--markdown"]) == 1
    markdown = capsys.readouterr().out
    assert "| thinned | all | stoi | WORSE |" in markdown
    assert (gated.path / "summary.md").read_text() == f"an earlier step\n\n{markdown}"


def test_compare_uses_the_tolerances_that_the_run_had(gated):
    gated.bench(THINNED.format(share=0.5), CEPSTRUM)
    generous = [
        f"--maskbench-tolerance={name}=0.99" for name in ("hit_minus_fa", "stoi", "eer", "predicted_words")
    ]
    assert gated.run(BASELINE, *generous).ret == 0
    assert main(["compare", "baseline.json", "maskbench-results"]) == 0
    assert main(["compare", "baseline.json", "maskbench-results", "--tolerance", "stoi=0"]) == 1


def test_a_vanished_system_fails_but_a_deselected_one_narrows(gated):
    result = gated.run(BASELINE, "-k", "thinned and ssn")
    result.assert_outcomes(passed=2, deselected=3)
    result.stdout.fnmatch_lines(["The comparison was narrowed*cepstrum, thinned[[]babble_-5dB[]]."])
    assert main(["compare", "baseline.json", "maskbench-results"]) == 0
    gated.bench(CEPSTRUM)
    result = gated.run(BASELINE)
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["*thinned is in the baseline, but not in this run*"])
    assert main(["compare", "baseline.json", "maskbench-results"]) == 1


def test_a_system_that_is_now_skipped_does_not_pass(gated):
    gated.bench(THINNED.format(share=0.2), "@pytest.mark.skip", CEPSTRUM)
    gated.run(BASELINE).assert_outcomes(passed=3, skipped=2, failed=1)


def test_another_fingerprint_fails(gated):
    other = gated.suite.with_name("reseeded.yaml")
    other.write_text(gated.suite.read_text() + "seed: 1\n")
    result = gated.run(BASELINE, f"--maskbench-suite={other}")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*Different stimuli: the baseline used the suite small with fingerprint*"])


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("@mb.mask_estimator\ndef broken(mixture): 1 / 0", []),
        ("def test_other(): assert False", []),
        ("", ["--maskbench-gate=thinned stoi > 0.99"]),
        ("", ["-k", "ssn"]),
    ],
)
def test_no_update_after_a_failed_or_partial_run(project, source, options):
    (project.path / "baseline.json").write_text("the old baseline")
    project.bench(THINNED.format(share=0.5), source)
    result = project.run(BASELINE, "--maskbench-update-baseline", *options)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*The baseline was not updated, because*"])
    assert (project.path / "baseline.json").read_text() == "the old baseline"


def test_compare_refuses_a_file_against_itself(gated, capsys):
    assert main(["compare", "maskbench-results", "maskbench-results/results.json"]) == 1
    assert "compared with itself" in capsys.readouterr().err
    shutil.copy(gated.out / "results.json", "copy.json")
    assert main(["compare", "copy.json", "maskbench-results"]) == 0


def test_a_users_metric_is_in_the_tables_and_the_gates(project):
    project.bench(FLOOR, """
        @mb.metric(direction="lower")
        def seconds(clean, processed, rate, mixture):
            assert len(clean) == len(processed) == len(mixture)
            return np.float32(len(clean) / rate)
    """)  # fmt: skip
    project.run("--maskbench-gate=floor seconds < 2", "--maskbench-gate=floor seconds < 3").assert_outcomes(
        passed=3, failed=1
    )
    assert 2 < project.value("floor", "seconds") == project.value("unprocessed", "seconds") < 3


def test_last_failed_does_not_turn_a_failed_gate_green(gated):
    gated.bench(THINNED.format(share=0.6), "@mb.mask_estimator\ndef new(mixture): 1 / 0")
    gated.run(BASELINE).assert_outcomes(passed=2, failed=4)
    gated.bench(THINNED.format(share=0.6), "@mb.mask_estimator\ndef new(mixture): return mixture.energy > 0")
    gated.run(BASELINE, "--lf").assert_outcomes(passed=4, failed=2)


def test_last_failed_reruns_only_a_failed_system_and_names_the_rest(project):
    project.bench("@mb.mask_estimator\ndef a(mixture): 1 / 0", name="bench_a")
    project.bench(FLOOR, name="bench_b")
    project.bench("pytest.importorskip('no_such_package')", name="bench_c")
    project.run().assert_outcomes(passed=2, failed=2, skipped=1)
    project.bench("@mb.mask_estimator\ndef a(mixture): return mixture.energy > 0", name="bench_a")
    result = project.run("--lf", "--maskbench-gate=* stoi > 0", "--ignore=bench_c.py")
    assert result.parseoutcomes()["passed"] == 3
    result.stdout.fnmatch_lines(["*Not selected, so not judged: floor."])


def test_gates_on_nothing_fail_in_the_run_and_in_merge(project, capsys):
    project.bench(FLOOR)
    project.bench("pytest.importorskip('no_such_package')", name="bench_other")
    gates = (
        "--maskbench-gate=* stoi > 0",
        "--maskbench-gate=floor stoi > 0",
        "--maskbench-fail-on-disagreement",
    )
    project.run(*gates, "--junitxml=junit.xml")
    failures = junit_failures(project.path / "junit.xml")
    assert failures.keys() == {"gate[* stoi > 0]", "disagreement"}
    assert "bench_other.py did not load" in failures["gate[* stoi > 0]"]
    project.run(*gates, "--maskbench-shard=1/1", "--maskbench-out=shard")
    capsys.readouterr()
    assert main(["merge", "shard"]) == 1
    shown = capsys.readouterr().out
    assert "FAIL  bench_other.py did not load" in shown
    assert "FAIL  Disagreement cannot be tested" in shown


def test_a_nan_in_the_stored_baseline_fails(gated):
    baseline = gated.results(gated.path / "baseline.json")
    values = baseline.record("thinned", "ssn_-5dB").values
    values["stoi"] = np.append(values["stoi"][:-1], np.float32("nan"))
    (gated.path / "baseline.json").write_text(results_json(baseline))
    result = gated.run(BASELINE)
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(["FAIL  thinned*stoi has values that are not numbers in the baseline*"])
    assert main(["compare", "baseline.json", "maskbench-results"]) == 1


def test_an_update_drops_a_system_only_if_it_was_removed(gated):
    update = BASELINE, "--maskbench-update-baseline"
    gated.bench(FLOOR, name="bench_other")
    assert gated.run(*update, "bench_other.py").ret == 1
    gated.bench(THINNED.format(share=0.2), "@pytest.mark.skip", CEPSTRUM)
    gated.run(*update).stdout.fnmatch_lines(
        ["*not updated, because it has cepstrum, which this run skipped*"]
    )
    gated.bench(THINNED.format(share=0.2))
    gated.run(*update).stdout.fnmatch_lines(
        ["*Updated the baseline baseline.json. It no longer has cepstrum."]
    )


def test_a_system_that_stops_or_starts_being_an_oracle_does_not_pass(gated):
    gated.bench(FLOOR.replace("floor", "thinned"), CEPSTRUM)
    gated.run(BASELINE).stdout.fnmatch_lines(["FAIL  thinned is an oracle in only one*"])
