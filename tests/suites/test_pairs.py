"""A paired corpus is scored as it is, and its outputs are found by its own names."""

import shutil

import numpy as np
import pystoi
import pytest
import soundfile
import soxr
from scipy.signal import fftconvolve

from pytest_maskbench.board.notes import notes_on_suite
from pytest_maskbench.errors import SystemFailure
from pytest_maskbench.pipelines.enhancement.output_files import OutputFiles
from pytest_maskbench.stats.estimate import from_utterances
from pytest_maskbench.suites.schema import SuiteFile
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import make_suite
from tests.project import CEPSTRUM, LOG

PAIRS = {"path": "clean", "noisy": "noisy"}
TRAINED = """
@mb.enhancer
class Trained:
    def fit(self, examples):
        assert examples[0].oracle.speech.any()
    def __call__(self, mixture):
        return mixture.samples
"""


@pytest.fixture(scope="module")
def speech(real_data):
    """Two seconds each, by file name: four by the first of eight speakers, and two by each other."""
    speakers = sorted((real_data / "LibriSpeech/dev-clean").iterdir())[:8]
    return {
        f"s{number}_{index}.wav": soundfile.read(file, 32_000)[0]
        for number, speaker in enumerate(speakers)
        for index, file in enumerate(sorted(speaker.glob("*/*.flac"))[: 2 if number else 4])
    }


def first(speech, count):
    return dict(list(speech.items())[:count])


def write_pairs(folder, speech, spoil=lambda noisy: noisy, rate=16_000):
    rng = np.random.default_rng(0)
    for name, samples in speech.items():
        clean = soxr.resample(samples, 16_000, rate)
        noisy = spoil(clean + 0.5 * clean.std() * rng.standard_normal(len(clean)))
        for side, written in (("clean", clean), ("noisy", noisy)):
            (folder / side / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / side / name, written, rate, "FLOAT")
    return folder


def stimuli_of(folder, **settings):
    return Stimuli(make_suite(SuiteFile(speech=PAIRS, **settings), folder))


def paired(stimuli):
    return list(stimuli.for_masks(stimuli.suite.conditions["mask"][0]))


def use(project, more=""):
    project.suite = project.path / "suite.yaml"
    project.suite.write_text("speech: {path: clean, noisy: noisy}\n" + more)


def test_voicebank_gives_the_figures_of_other_tools_and_so_does_a_copy(project, real_data):
    shutil.copytree(real_data / "voicebank", project.path, dirs_exist_ok=True)
    use(project)
    project.bench('mb.folder("noisy", name="copy")')
    project.run().assert_outcomes(passed=1)
    for system in ("unprocessed", "copy"):
        assert project.value(system, "stoi") == pytest.approx(0.8335, abs=5e-5)
        assert project.value(system, "estoi") == pytest.approx(0.6110, abs=5e-5)
        assert project.value(system, "si_sdr") == pytest.approx(8.201, abs=5e-4)


def test_48_khz_pairs_are_heard_whole_and_averaged_over_files(project, speech):
    speech = {name: samples[:-1] for name, samples in first(speech, 12).items()}
    write_pairs(project.path, speech, lambda noisy: noisy[:-1], rate=48_000)
    use(project)
    project.bench(LOG, """
        @mb.enhancer(rate=48000)
        def same(mixture):
            log(len(mixture.samples))
            log(np.abs(mixture.samples).sum(dtype=float))
            return mixture.samples
        mb.folder("noisy", name="copy")
    """)  # fmt: skip
    result = project.run()
    result.assert_outcomes(passed=2)
    assert "nothing above" not in result.stdout.str()
    files = [[soundfile.read(project.path / side / name)[0] for side in PAIRS.values()] for name in speech]
    assert set(project.calls()[::2]) == {str(3 * 31_999)}
    heard = sorted(set(map(float, project.calls()[1::2])))
    assert heard == pytest.approx(sorted(np.abs(noisy).sum() for _, noisy in files), rel=1e-6)
    stoi = np.mean([pystoi.stoi(clean[:-1], noisy, 48_000) for clean, noisy in files])
    for system in ("unprocessed", "same", "copy"):
        assert project.value(system, "stoi") == pytest.approx(stoi, abs=2e-4)
        assert project.value(system, "si_sdr") == pytest.approx(project.value("copy", "si_sdr"), abs=1e-3)
    assert project.results().suite.mask_units.max() + 1 == 5


def test_the_plain_mean_has_the_jackknife_error_over_speakers():
    values, units = np.array([1.0, 2, 3, 10, 20, 6]), np.array([0, 0, 0, 1, 2, 2])
    left_out = np.array([values[units != unit].mean() for unit in range(3)])
    estimate = from_utterances(values, units, plain=True)
    assert estimate.value == 7
    assert estimate.standard_error == pytest.approx(left_out.std() * np.sqrt(2))


@pytest.mark.parametrize(
    ("spoil", "offset"),
    [
        (lambda noisy: noisy[:-3], 0),
        (lambda noisy: 0.3 * noisy, 0),
        (lambda noisy: -noisy, 0),
        (lambda noisy: np.r_[np.zeros(480), noisy], 480),
        (lambda noisy: np.r_[0, noisy[:-1]], 1),
        (lambda noisy: 2 * noisy[160:], -160),
    ],
)
def test_length_gain_and_offset_are_not_taken_for_noise(speech, tmp_path, spoil, offset):
    plain = paired(stimuli_of(write_pairs(tmp_path / "plain", first(speech, 2))))
    stimuli = stimuli_of(write_pairs(tmp_path / "spoilt", first(speech, 2), spoil))
    for expected, stimulus, utterance in zip(plain, paired(stimuli), stimuli.suite.roles.test, strict=True):
        assert utterance.offset == offset
        np.testing.assert_allclose(
            stimulus.mix.mixture, soundfile.read(utterance.recording.noisy_path)[0], atol=1e-7
        )
        shift = round(offset / 160)
        assert (
            np.mean(stimulus.truth.ideal[:, 10 + shift : 190 + shift] != expected.truth.ideal[:, 10:190])
            < 0.005
        )
    assert any("2 of 2 noisy files are offset" in note for note in notes_on_suite(stimuli.design)) == bool(
        offset
    )


def test_a_loud_reflection_is_no_offset(speech, tmp_path):
    room = 0.02 * np.random.default_rng(0).standard_normal(4000) * np.exp(-np.arange(4000) / 800)
    room[0], room[12] = 1, 1.3
    write_pairs(tmp_path, first(speech, 6), lambda noisy: 0.4 * fftconvolve(noisy, room)[: len(noisy)])
    assert stimuli_of(tmp_path).design.paired.offset_pairs == 0


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x,
        lambda x: x * (np.arange(len(x)) % 1600 < 1200),
        lambda x: np.clip(x, -x.std(), x.std()),
        lambda x: 0.01 * x,
    ],
    ids=["noise", "lost packets", "clipping", "faint"],
)
def test_degraded_files_do_not_look_swapped(speech, tmp_path, spoil):
    write_pairs(tmp_path, first(speech, 6), spoil)
    assert not stimuli_of(tmp_path).design.paired.looks_swapped


def test_a_noise_of_our_own_beside_the_pairs_is_made_as_ever(speech, tmp_path, real_data):
    write_pairs(tmp_path, first(speech, 2))
    noises = [{"name": "cafe", "path": str(real_data / "noise/coffee-shop.ogg")}]
    stimuli = stimuli_of(tmp_path, noises=noises, snrs_db=[0])
    as_it_is, made = (next(stimuli.for_masks(c)).mix for c in stimuli.suite.conditions["mask"])
    assert np.array_equal(as_it_is.speech, soundfile.read(stimuli.suite.roles.test[0].recording.path)[0])
    assert 20 * np.log10([made.mixture.std(), made.speech.std() / made.noise.std()]) == pytest.approx(
        [-26, 0], abs=0.01
    )


def test_one_clean_recording_under_two_speakers_shows_that_they_are_none(speech, tmp_path):
    samples = speech["s0_0.wav"]
    design = stimuli_of(write_pairs(tmp_path, {"park/1.wav": samples, "river/1.wav": samples})).design
    assert (design.speakers_known, design.trials, len(design.speakers)) == (False, None, 2)


def test_training_and_enrolment_come_only_when_asked_for(project, speech):
    write_pairs(project.path, first(speech, 12))
    write_pairs(project.path / "train", dict(list(speech.items())[12:]))
    project.bench(TRAINED, CEPSTRUM)
    use(project, "speaker_conditions: clean\n")
    result = project.run()
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*nothing to train on. Add 'background: {path: CLEAN, noisy: NOISY}'*"])
    result.stdout.fnmatch_lines(["*no speaker trials*'enrolment_utterances: 10'*"])

    use(project, "speaker_conditions: clean\nbackground: {path: train/clean, noisy: train/noisy}")
    project.run().assert_outcomes(passed=2)
    design = project.results().suite
    assert (len(design.speakers), len(set(design.trials.test)), design.trials.target.sum()) == (12, 6, 6)

    use(project, "speaker_conditions: clean\nenrolment_utterances: 10")
    result = project.run()
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["Only * of the corpus's 12 pairs are tested*"])


@pytest.fixture(scope="module")
def find(speech, tmp_path_factory, real_data):
    """For each of the corpus's files, the output that is found among files of these names."""
    named = dict(zip(["x/a_1.wav", "x/a_1_2.wav", "y/a_1.wav"], speech.values(), strict=False))
    folder = write_pairs(
        tmp_path_factory.mktemp("pairs"), named | {"y/short.wav": speech["s1_0.wav"][8000:11_000]}
    )
    for path in list(folder.glob("noisy/*/*")):
        path.rename(path.with_stem(f"mix-{path.stem}"))
    noises = [{"name": "cafe", "path": str(real_data / "noise/coffee-shop.ogg")}]
    stimuli = stimuli_of(folder, noises=noises, snrs_db=[0])

    def find(names, condition="paired"):
        outputs = tmp_path_factory.mktemp("outputs")
        for name in names.split():
            (outputs / name).parent.mkdir(parents=True, exist_ok=True)
            (outputs / name).touch()
        found = OutputFiles(stimuli).find(outputs, condition)
        by_id = {stimuli.suite.roles.test[index].recording.id: path for index, path in found.items()}
        return [by_id[name].relative_to(outputs).as_posix() for name in named]

    return find


@pytest.mark.parametrize(
    ("names", "condition"),
    [
        ("x/a_1.flac x/a_1_2.flac y/A_1.WAV y/short.flac", "paired"),
        ("x/mix-a_1.npy mix-a_1_2.npy y/mix-a_1.npy", "paired"),
        ("x/a_1_enhanced.wav x/a_1_2_enhanced.wav y/a_1_enhanced.wav", "paired"),
        ("x/out_a_1.wav.mat x/out_a_1_2.wav.mat y/out_a_1.wav.mat", "paired"),
        ("paired/x/a_1.wav paired/x/a_1_2.wav paired/y/a_1.wav cafe_0dB/x/a_1.wav", "paired"),
        ("cafe_0dB/x/a_1.wav cafe_0dB/x/a_1_2.wav cafe_0dB/y/a_1.wav x/a_1.wav", "cafe_0dB"),
    ],
)
def test_outputs_are_found_by_the_corpus_names(find, names, condition):
    assert find(names, condition) == names.split()[:3]


@pytest.mark.parametrize(
    ("names", "condition", "problem", "named"),
    [
        ("x/a_1_2.wav y/a_1.wav", "paired", "1 file is missing", "x/a_1.wav"),
        ("x/a_1_3.wav x/a_1_2.wav y/a_1.wav", "paired", "1 file is not from", "x/a_1_3.wav"),
        ("a_1.wav x/a_1_2.wav y/a_1.wav", "paired", "1 file is not from", " a_1.wav"),
        ("x/a_1.wav x/mix-a_1.wav x/a_1_2.wav y/a_1.wav", "paired", "1 file is there twice", "x/a_1.wav"),
        ("x/a_1.wav x/a_1_2.wav y/a_1.wav", "cafe_0dB", "3 files are missing", "cafe_0dB/x/a_1.wav"),
    ],
)
def test_no_output_is_guessed_and_no_name_is_published(find, names, condition, problem, named):
    with pytest.raises(SystemFailure, match=problem) as raised:
        find(names, condition)
    assert named in raised.value.__notes__[0]
    assert "a_1" not in str(raised.value)
