"""Suites made from a user's recordings: real speech, rearranged."""

import shutil

import numpy as np
import pytest
import soundfile

from pytest_maskbench.cli import main
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from tests.project import CEPSTRUM, FLOOR, LOG

QUICK = "noises: babble\nsnrs_db: 0\nspeaker_conditions: clean\n"


@pytest.fixture(scope="module")
def speech(real_data):
    """(speaker, session, file): two sessions of two utterances, by eight speakers."""
    speakers = [
        s for s in sorted((real_data / "LibriSpeech/test-clean").iterdir()) if len(list(s.iterdir())) > 1
    ]
    return [
        (speaker.name, number, file)
        for speaker in speakers[:8]
        for number, session in enumerate(sorted(speaker.iterdir())[:2])
        for file in sorted(session.glob("*.flac"))[:2]
    ]


def lay_out(speech, folder, name):
    paths = [folder / name(speaker, session, index) for index, (speaker, session, _) in enumerate(speech)]
    for path, (_, _, file) in zip(paths, speech, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, *soundfile.read(file), format="NIST" if path.suffix == ".WAV" else None)
    return paths


def suite_file(folder, text):
    (folder / "suite.yaml").write_text(text, encoding="utf-8")
    return folder / "suite.yaml"


def tree(speech, folder):
    lay_out(
        speech,
        folder / "c",
        lambda speaker, session, i: f"{speaker}/{session}/{speaker}-{session}-{i:04}.flac",
    )
    return "c"


def voxceleb(speech, folder):
    lay_out(
        speech,
        folder / "mes données",
        lambda speaker, session, i: f"id{99999 - int(speaker)}/v{session}/{i:05}.wav",
    )
    return "mes données"


def manifest(speech, folder):
    paths = lay_out(speech, folder, lambda speaker, session, i: f"audio/take {i}.wav")
    rows = [
        f"audio\\{path.name};{speaker};{session}"
        for path, (speaker, session, _) in zip(paths, speech, strict=True)
    ]
    (folder / "list.csv").write_text("\r\n".join(["Path;Speaker;Session", *rows[::-1]]), encoding="utf-8-sig")
    return "list.csv"


def per_speaker(speech, folder):
    lay_out(speech, folder / "c", lambda speaker, _, i: f"reader {speaker}/{99 - i}.wav")
    return "c"


def vctk(speech, folder):
    for mic in (1, 2):
        lay_out(
            speech, folder / "c", lambda s, _, i, mic=mic: f"p{s[-3:]:0>3}/p{s[-3:]:0>3}_{i:03}_mic{mic}.flac"
        )
    return "c"


def timit(speech, folder):
    lay_out(speech, folder / "TEST", lambda s, _, i: f"DR{int(s) % 2 + 1}/M{s[-3:]:0>3}0/SI{i}.WAV")
    return "TEST"


def kaldi(speech, folder):
    paths = lay_out(speech, folder, lambda speaker, session, i: f"wav/{i}.wav")
    (folder / "data").mkdir()
    (folder / "data/wav.scp").write_text("".join(f"u{i} {path}\n" for i, path in enumerate(paths)))
    (folder / "data/utt2spk").write_text("".join(f"u{i} {s}\n" for i, (s, _, _) in enumerate(speech)))
    return "data"


@pytest.mark.parametrize("layouts", [(tree, voxceleb, manifest), (per_speaker, vctk, timit, kaldi)])
def test_the_same_recordings_in_any_layout_give_the_same_figures(project, speech, layouts):
    project.bench(FLOOR, CEPSTRUM)
    tables = []
    for layout in layouts:
        folder = project.path / layout.__name__
        folder.mkdir()
        project.suite = suite_file(folder, f"speech: {layout(speech, folder)}\n{QUICK}")
        result = project.run()
        result.assert_outcomes(passed=2)
        assert ("same-session" in result.stdout.str()) == (tree not in layouts)
        # Only some layouts state a speaker's sex.
        rows = [row for row in project.rows() if not row["metric"].endswith("male")]
        tables.append((project.results().suite.fingerprint, rows))
    assert all(table == tables[0] for table in tables)


def test_the_fingerprint_follows_content_and_settings(speech, tmp_path):
    def fingerprint(more=""):
        return load_suite(str(suite_file(tmp_path, f"speech: c\n{more}"))).fingerprint

    tree(speech, tmp_path)
    plain = fingerprint()
    assert fingerprint("name: other\nmetrics: [stoi]\nsnrs_db: [5, 0.0, -5]") == plain
    changes = [
        "seed: 1",
        "level_dbfs: -30",
        "criterion_db: 0",
        "grid: {channels: 32}",
        "snrs_db: 0",
        "rate: 8000",
    ]
    assert (
        len({plain, *map(fingerprint, changes), fingerprint("utterances_per_speaker: 1")}) == len(changes) + 2
    )
    file = next(tmp_path.rglob("*.flac"))
    soundfile.write(file, soundfile.read(file)[0][:-1], 16_000)
    assert fingerprint() != plain


def test_a_speaker_or_a_recording_on_both_sides_is_refused(speech, tmp_path, capsys):
    tree(speech[:16], tmp_path)
    lay_out(speech[12:], tmp_path / "b", lambda speaker, session, i: f"{speaker}/{session}/{i}.wav")
    suite = suite_file(tmp_path, "speech: c\nbackground: b")
    assert main(["suites", str(suite)]) == 1
    assert f"in both speech and background: {speech[12][0]}." in capsys.readouterr().err
    (tmp_path / "b" / speech[12][0]).rename(tmp_path / "b/1")
    with pytest.raises(SuiteError, match="hold the same audio"):
        load_suite(str(suite))
    shutil.rmtree(tmp_path / "b/1")
    assert main(["suites", str(suite)]) == 0
    assert "4 models, 8 target, 24 non-target" in capsys.readouterr().out


def test_too_little_speech_is_left_out_for_every_system_and_counted(project, speech):
    tree(speech, project.path / "test")
    for path in sorted(project.path.glob("test/c/*/1/*.flac"))[::2]:
        soundfile.write(path, soundfile.read(path)[0][16_000:20_000], 16_000)
    project.suite = suite_file(project.path, f"speech: test/c\n{QUICK}")
    project.bench(FLOOR, CEPSTRUM)
    result = project.run()
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["6 of 12 test utterances have too little speech*"])
    counts = {(r["system"], r["metric"]): r["n"] for r in project.rows() if r["condition"] == "all"}
    assert [
        counts[key]
        for key in [("floor", "stoi"), ("unprocessed", "stoi"), ("floor", "eer"), ("cepstrum", "eer")]
    ] == ["6", "6", "36", "72"]


def test_training_and_test_share_no_sample_of_a_noise_recording(speech, tmp_path):
    tree(speech, tmp_path)
    time = np.arange(44_100 * 72) / 44_100
    soundfile.write(
        tmp_path / "hum.wav",
        np.tile(np.sin(2 * np.pi * np.where(time < 36, 500, 2000) * time), (2, 1)).T / 2,
        44_100,
    )
    stimuli = Stimuli(load_suite(str(suite_file(tmp_path, "speech: c\nnoises: {name: hum, path: hum.wav}"))))
    condition = stimuli.suite.conditions["mask"][0]
    for simulator, utterances, hertz in (
        (stimuli.training_simulator, stimuli.suite.training, 500),
        (stimuli.test_simulator, stimuli.suite.roles.test, 2000),
    ):
        for utterance in utterances:
            power = (
                np.abs(
                    np.fft.rfft(
                        simulator.mix(utterance, condition, simulator.clean(utterance)).noise, 160_000
                    )
                )
                ** 2
            )
            assert power[10 * (hertz - 100) : 10 * (hertz + 100)].sum() > 0.99 * power.sum()


def test_own_noise_room_and_trial_list(speech, tmp_path, real_data):
    paths = lay_out(
        speech, tmp_path / "c", lambda speaker, session, i: f"id1{speaker:0>4}/v{session}/{i:05}.wav"
    )
    ids = [path.relative_to(tmp_path / "c").as_posix() for path in paths]
    listed = [(1, 0, 2), (0, 0, 6), (1, 4, 6), (0, 4, 3), (0, 8, 2)]
    (tmp_path / "key.txt").write_text("".join(f"{label} {ids[a]} {ids[b]}\n" for label, a, b in listed))
    soundfile.write(tmp_path / "room.wav", np.r_[np.zeros(30), 0.5, np.zeros(300)], 16_000)
    cafe = real_data / "noise/coffee-shop.ogg"
    text = f"speech: c\ntrials: key.txt\nrooms: room.wav\nnoises: {{name: cafe, path: {cafe}}}"
    stimuli = Stimuli(load_suite(str(suite_file(tmp_path, text))))
    roles, trials = stimuli.suite.roles, stimuli.suite.trials
    found = zip(trials.target, trials.model, trials.test, strict=True)
    assert {
        (int(t), roles.enrolments[m][0].recording.id, roles.test[u].recording.id) for t, m, u in found
    } == {(label, ids[a], ids[b]) for label, a, b in listed}
    clean, *_, reverb = (next(stimuli.for_speakers(c)) for c in stimuli.suite.conditions["speaker"])
    assert np.array_equal(clean, soundfile.read(roles.test[0].recording.path)[0])
    assert reverb == pytest.approx(stimuli.test_simulator.prepared(roles.test[0]), abs=1e-5)
    assert len(list(stimuli.for_masks(stimuli.suite.conditions["mask"][0]))) == 3

    (tmp_path / "key.txt").write_text(f"1 {ids[0]} {ids[6]}\n0 {ids[0]} {ids[7]}\n")
    with pytest.raises(SuiteError, match="one speaker, but the corpus does not"):
        load_suite(str(tmp_path / "suite.yaml"))


def test_a_trial_list_gives_a_model_the_files_unchanged(project, speech):
    paths = lay_out(speech[:12], project.path / "c", lambda s, session, i: f"id1{s:0>4}/v{session}/{i}.wav")
    ids = [path.relative_to(project.path / "c").as_posix() for path in paths]
    listed = [(1, 0, 2), (0, 0, 6), (1, 4, 6), (0, 4, 3)]
    (project.path / "key.txt").write_text("".join(f"{label} {ids[a]} {ids[b]}\n" for label, a, b in listed))
    project.suite = suite_file(project.path, "speech: c\ntrials: key.txt\nspeaker_conditions: clean")
    project.bench(LOG, """
        @mb.speaker_model
        def spy(audio):
            log(np.abs(audio.samples).sum(dtype=float))
            return np.sort(audio.samples)[-10:]
    """)  # fmt: skip
    project.run().assert_outcomes(passed=1)
    files = {np.abs(soundfile.read(paths[index])[0]).sum() for index in (0, 2, 3, 4, 6)}
    assert set(map(float, project.calls())) == files


def test_a_trial_list_does_not_leak_in_silence(speech, tmp_path):
    paths = lay_out(
        speech, tmp_path / "c", lambda speaker, session, i: f"id1{speaker:0>4}/v{session}/{i:05}.wav"
    )
    ids = [path.relative_to(tmp_path / "c").as_posix() for path in paths]

    def suite(enrol, test):
        (tmp_path / "key.txt").write_text(f"1 {enrol} {test}\n0 {enrol} {ids[9]}\n")
        return load_suite(str(suite_file(tmp_path, "speech: c\ntrials: key.txt")))

    assert [suite(ids[0], ids[n]).trials.same_session for n in (1, 2)] == [True, False]
    assert not suite(ids[0].partition("/")[0], ids[2]).trials.same_session
    with pytest.raises(SuiteError, match="against its own audio"):
        suite(ids[0], ids[0])
