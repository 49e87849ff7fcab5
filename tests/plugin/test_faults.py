"""How a fault shows under pytest, and what a results folder keeps."""

from tests.project import FLOOR


def test_a_fault_shows_the_users_own_line_and_fails_only_its_items(project):
    project.bench(FLOOR, "@mb.mask_estimator\ndef fragile(mixture):\n    raise ValueError('too hard')")
    result = project.run()
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(
        ["*raise ValueError('too hard')", "*fragile on babble_-5dB, utterance 1: raised ValueError: too hard"]
    )
    assert (project.value("fragile", "stoi"), project.value("floor", "stoi") > 0.3) == (None, True)


def test_audio_is_kept_on_request_but_never_in_the_results(project):
    project.bench(FLOOR)
    project.run("-k", "ssn", "--maskbench-keep-audio=audio").assert_outcomes(passed=1, deselected=1)
    for system in ("floor", "unprocessed"):
        assert len(list(project.path.glob(f"audio/{system}/ssn_-5dB/*/*/*.wav"))) == 12
    project.run("--maskbench-keep-audio=maskbench-results/audio").stderr.fnmatch_lines(["*may be published*"])


def test_a_removed_systems_badge_goes_and_a_users_own_file_stays(project):
    project.bench(FLOOR)
    project.run()
    (project.out / "badges/mine.svg").write_text("<svg/>")
    project.bench(FLOOR.replace("floor", "renamed"))
    project.run()
    assert sorted(path.name for path in project.out.glob("badges/*")) == ["mine.svg", "renamed.svg"]
