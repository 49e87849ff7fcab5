import subprocess
import sys

import pytest
from threadpoolctl import threadpool_limits

from pytest_maskbench.pipelines.enhancement.measuring import Measuring
from tests.project import CEPSTRUM, FLOOR, LOG, blas_threads


def test_one_item_for_each_system_and_condition(project):
    project.bench(FLOOR, CEPSTRUM)
    result = project.run("--collect-only", "-q")
    assert [line for line in result.outlines if "::" in line] == [
        "bench_mine.py::floor[babble_-5dB]",
        "bench_mine.py::floor[ssn_-5dB]",
        "bench_mine.py::cepstrum[clean]",
        "bench_mine.py::cepstrum[babble_0dB]",
    ]
    assert not project.out.exists()


def test_functions_classes_instances_and_params(project):
    project.bench("""
        import dataclasses

        @dataclasses.dataclass(frozen=True, slots=True)
        class Above:
            level: float = 1
            def __call__(self, mixture):
                return mixture.energy > self.level

        quiet = mb.mask_estimator(Above(1e-3))
        mb.mask_estimator(Above, params={"level": [1, 2]})
        for level in (3, 4):
            mb.mask_estimator(Above(level), name=f"above {level}")

        @mb.mask_estimator(params={"a": [1], "b": ["x", np.mean]})
        def test_like(mixture, a, b): ...

        assert Above(2).level == 2 and test_like(0, 0, 0) is None
    """)
    result = project.run("--collect-only", "-q", "-k", "ssn")
    assert [line.split("::")[1].removesuffix("[ssn_-5dB]") for line in result.outlines if "::" in line] == [
        "quiet",
        "Above(level=1)",
        "Above(level=2)",
        "above 3",
        "above 4",
        "test_like(a=1, b=x)",
        "test_like(a=1, b=mean)",
    ]


def test_a_class_is_built_and_fitted_once_and_reset_for_each_utterance(project):
    project.bench(LOG, """
        @mb.mask_estimator(params={"floor": [2]})
        class Mine:
            def __init__(self, floor):
                log(f"built-{floor}")
            def fit(self, examples):
                assert len(examples) == len(list(examples[:1000])) == 3 * 8 * 2
                assert (examples[5].samples == examples[5].oracle.speech + examples[5].oracle.noise).all()
                assert examples[5].oracle.ideal.shape == examples[5].energy.shape
                log("fitted")
            def reset(self):
                log("reset")
            def __call__(self, mixture):
                log("called")
                return mixture.energy > 1e-3
    """)  # fmt: skip
    project.run().assert_outcomes(passed=2)
    # Five probes; then twelve utterances and the repeat, in two conditions.
    assert project.calls() == ["built-2", "fitted", *["reset", "called"] * (5 + 13 * 2)]


def test_a_frameworks_fit_is_not_called(project):
    project.bench("""
        class Model:
            __module__ = "keras.src.models"
            def fit(self, x=None):
                raise RuntimeError("not ours to call")

        @mb.mask_estimator
        class Mine(Model):
            def __call__(self, mixture):
                return mixture.energy > 1e-3
    """)
    project.run("-k", "ssn").assert_outcomes(passed=1, deselected=1)


def test_skip_marks_and_ordinary_tests(project):
    project.bench(FLOOR, """
        @pytest.mark.skipif(True, reason="needs a GPU")
        @mb.mask_estimator
        def big(mixture): ...

        def test_something_else():
            assert floor.__name__ == "floor"
    """)  # fmt: skip
    project.run().assert_outcomes(passed=3, skipped=2)
    record = project.results().record("big", "ssn_-5dB")
    assert (record.status, record.reason) == ("skipped", "needs a GPU")
    assert project.value("big", "stoi") is None


def test_a_system_from_a_package_and_one_imported_twice(project):
    project.bench(FLOOR, CEPSTRUM, name="library")
    project.bench("from library import floor", name="bench_a")
    project.bench("from library import floor as again", name="bench_b")
    result = project.run("--collect-only", "-q", "--maskbench-system=library:cepstrum", "-k", "clean or ssn")
    assert [line for line in result.outlines if "::" in line] == [
        "bench_a.py::floor[ssn_-5dB]",
        "library::cepstrum[clean]",
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "*found no systems*"),
        (FLOOR + FLOOR, "*Two systems are called floor*"),
        (FLOOR.replace("floor", "unprocessed"), "*Two systems are called unprocessed*"),
        (FLOOR + "@mb.metric(direction='higher')\ndef stoi(c, p, r): ...", "*'stoi' is a built-in*"),
    ],
)
def test_mistakes_are_usage_errors(project, source, message):
    project.bench(source)
    result = project.run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_dormant_without_the_flag(project):
    project.bench("raise SystemExit('a bench file was loaded')")
    project.pytester.makepyfile("""
        import sys
        import pytest_maskbench as mb

        @mb.mask_estimator
        def floor(mixture): ...

        def test_nothing_heavy_is_loaded():
            assert not {"numpy", "scipy", "numba", "pandas", "pydantic", "rich", "yaml"} & set(sys.modules)
    """)
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error", "-p", "no:hypothesispytest"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "1 passed" in done.stdout
    assert "maskbench" not in done.stdout + done.stderr
    assert not project.out.exists()


def test_a_gate_without_the_flag_does_not_pass_in_silence(pytester):
    pytester.makepyfile("def test_ok(): pass")
    result = pytester.runpytest_subprocess("--maskbench-gate=floor stoi >= 0.9")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--maskbench-gate does nothing without --maskbench*"])


def test_doctests_and_conftest_files(project):
    project.bench(FLOOR)
    project.bench(CEPSTRUM, name="conftest")
    (project.path / "test_list.txt").write_text("speaker/utterance.wav")
    project.run("--doctest-modules").assert_outcomes(passed=4)


def test_a_decorator_above_ours_is_part_of_the_system(project):
    project.bench("""
        import functools

        def inverted(estimator):
            return functools.wraps(estimator)(lambda mixture: ~estimator(mixture))

        @inverted
        @mb.mask_estimator(oracle=True)
        def opposite(mixture):
            return mixture.oracle.ideal
    """)
    project.run()
    assert project.value("opposite", "hit_minus_fa") == -1


def test_a_rows_name_holds_no_path_and_selects_it(project):
    project.bench("""
        @mb.mask_estimator(params={"config": [{"weights": __file__}, [1, 2]]})
        def mine(mixture, config): ...
    """)
    for name in ("mine(config=#1)", "mine(config=(1, 2))"):
        assert (
            f"bench_mine.py::{name}[ssn_-5dB]" in project.run("--co", "-q", f"bench_mine.py::{name}").outlines
        )


def test_a_system_keeps_its_threads_while_ours_are_held_to_one(project, monkeypatch):
    seen = []
    measure = Measuring.add
    monkeypatch.setattr(Measuring, "add", lambda *given: seen.append(blas_threads()) or measure(*given))
    project.bench(
        LOG,
        "from tests.project import blas_threads\n",
        "@mb.mask_estimator\ndef mine(mixture):\n    log(blas_threads())\n    return mixture.energy > 0",
    )
    with threadpool_limits(3, "blas"):
        project.run("-k", "ssn").assert_outcomes(passed=1, deselected=1)
    assert (set(project.calls()), set(seen)) == ({"3"}, {1})


def test_fixtures_run_around_a_system(project):
    project.bench(LOG, """
        @pytest.fixture(autouse=True)
        def everywhere():
            log("before")
            yield
            log("after")

        @pytest.fixture
        def weights(monkeypatch):
            monkeypatch.setenv("FLOOR", "2")

        @pytest.mark.usefixtures("weights")
        @mb.mask_estimator
        class Mine:
            def __init__(self):
                log(__import__("os").environ["FLOOR"])
            def __call__(self, mixture):
                return mixture.energy > 1e-3
    """)  # fmt: skip
    project.run("-k", "ssn").assert_outcomes(passed=1, deselected=1)
    assert project.calls() == ["before", "2", "after"]


def test_a_model_is_let_go_when_its_items_are_done(project):
    project.bench(LOG, """
        @mb.mask_estimator(params={"size": [1, 2]})
        class Mine:
            def __init__(self, size):
                log("built")
            def __call__(self, mixture):
                return mixture.energy > 1e-3
            def __del__(self):
                log("released")
    """)  # fmt: skip
    project.run().assert_outcomes(passed=4)
    assert project.calls() == ["built", "released"] * 2
