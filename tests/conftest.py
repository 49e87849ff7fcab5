import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.project import DEMO, Project, forget_modules_in

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real speech, noise and scores that docs/development.md describes."""
    folder = Path(os.environ.get("MASKBENCH_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        reason = "no real data: set MASKBENCH_TEST_DATA (see docs/development.md)"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return folder.resolve()


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """A cache of our own, shared by xdist's workers, and no writing to the summary of a real CI job."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "MASKBENCH_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
        )
        patch.delenv("GITHUB_STEP_SUMMARY", raising=False)
        yield


@pytest.fixture(scope="session")
def small_suite(tmp_path_factory):
    """Six demo talkers in two mask conditions and two speaker conditions."""
    folder = tmp_path_factory.mktemp("small suite")
    for talker in sorted((DEMO / "test").iterdir())[::2]:
        shutil.copytree(talker, folder / "test" / talker.name)
    for talker in sorted((DEMO / "background").iterdir())[::3]:
        shutil.copytree(talker, folder / "background" / talker.name)
    (folder / "small.yaml").write_text(
        "speech: test\nbackground: background\nutterances_per_speaker: 2\n"
        "noises: [babble, ssn]\nsnrs_db: [-5]\nspeaker_conditions: [clean, babble_0dB]\n"
    )
    return folder / "small.yaml"


@pytest.fixture
def project(pytester, small_suite, monkeypatch):
    """An empty folder in which to write bench files and run them on the small suite."""
    # pytester unloads whatever a run imported, which compiled modules do not survive, and which is slow.
    monkeypatch.setattr(
        "_pytest.pytester.SysModulesSnapshot.restore", lambda _: forget_modules_in(pytester.path)
    )
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    return Project(pytester, small_suite)


@pytest.fixture(scope="session")
def one_condition(small_suite):
    """The same talkers in babble at -5 dB alone."""
    path = small_suite.with_name("one condition.yaml")
    path.write_text(small_suite.read_text().replace("[babble, ssn]", "[babble]").replace(", babble_0dB", ""))
    return path


@pytest.fixture(scope="session")
def real_speech(real_data, tmp_path_factory):
    """One utterance by each of 27 speakers, in speech-shaped noise at 0 dB."""
    path = tmp_path_factory.mktemp("real speech") / "real.yaml"
    path.write_text(
        f"speech: {real_data}/LibriSpeech/test-clean\nutterances_per_speaker: 1\nenrolment_utterances: 0\n"
        "noises: ssn\nsnrs_db: 0\n"
    )
    return path
