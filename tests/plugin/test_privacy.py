"""What a run leaves may be published, so it holds no secret, no local name and no private audio."""

import getpass
import json

from pytest_maskbench.results.journal import Journal
from tests.project import FLOOR

ADDRESS = "https://ann:hunter2@models.example/x.pt?token=s3cr3t"


def assert_nowhere(project, *words):
    published = [path.read_bytes() for path in project.out.rglob("*") if path.is_file()]
    everything = b"".join([*published, project.page_data()])
    assert [word for word in words if word.encode() in everything] == []


def test_an_exceptions_text_reaches_the_terminal_alone(project, monkeypatch):
    monkeypatch.setenv("ADDRESS", ADDRESS)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project.out / "step.md"))
    project.bench(FLOOR, """
        import os

        def fetch(*_):
            raise OSError(os.environ["ADDRESS"])

        @mb.enhancer
        def called(mixture): fetch()

        @mb.enhancer
        def skips(mixture): pytest.skip(os.environ["ADDRESS"])

        @mb.enhancer
        def fails(mixture): pytest.fail(os.environ["ADDRESS"])

        @mb.mask_estimator
        class Built:
            def __init__(self): fetch()
            def __call__(self, mixture): ...

        @mb.speaker_model
        class Enrolled:
            def enroll(self, recordings): fetch()
            def score(self, model, audio): ...
    """)  # fmt: skip
    result = project.run("-k", "ssn or clean", "--maskbench-gate=* stoi > 0")
    assert ADDRESS in result.stdout.str()
    assert project.results().record("called", "ssn_-5dB").reason == "utterance 1: raised OSError"
    assert_nowhere(project, "hunter2", "s3cr3t", "models.example")


def test_no_file_holds_a_local_path_a_name_or_the_users_audio(project, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: "jbloggs")
    project.bench(FLOOR, """
        @mb.mask_estimator(params={"weights": [__file__]})
        def loads(mixture, weights):
            "Trained by jbloggs in /home/jbloggs/My Models/run 3/best.pt"
            open(weights + ".missing")
    """)  # fmt: skip
    project.run(f"--maskbench-baseline={project.path}/baseline.json", "--maskbench-update-baseline")
    assert "FileNotFoundError" in project.results().record("loads(weights=bench_mine.py)", "ssn_-5dB").reason
    assert_nowhere(
        project, project.path.name, str(project.path.parent), "small suite", "jbloggs", "My Models"
    )
    assert not (project.out / "evidence").exists()


def test_own_recordings_are_kept_only_while_asked_for_whatever_is_renamed(project):
    def saved_with_audio():
        return {e.part.record.system for e in Journal(project.out).entries().values() if e.part.examples}

    project.bench(FLOOR)
    project.run("--maskbench-evidence")
    assert len(list(project.out.glob("evidence/*.npz"))) == len(project.results().records)
    assert json.loads(project.page_data())["examples"]["clips"]
    assert "floor" in saved_with_audio()
    project.bench(FLOOR.replace("floor", "renamed"))
    project.run("--maskbench-evidence")
    assert "floor" not in saved_with_audio()
    project.bench(FLOOR)
    project.run()
    assert not list(project.out.glob("evidence/*"))
    assert json.loads(project.page_data())["examples"] is None
    assert not saved_with_audio()
