"""Every kind of system lands on one fair table."""

import numpy as np
import pystoi
import pytest
import soundfile
from scipy.io import loadmat, savemat

import pytest_maskbench as mb
from pytest_maskbench.cli import main
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from tests.project import FLOOR

WIENER = """
def wiener(samples):
    grid = mb.STFT()
    energy = grid.energy(samples)
    return grid.apply(samples, energy / (energy + 2 * np.median(energy, axis=1, keepdims=True)))
"""


@pytest.fixture
def on_real_speech(project, real_data):
    project.suite = project.path / "real.yaml"
    project.suite.write_text(
        f"speech: {real_data}/LibriSpeech/test-clean\nutterances_per_speaker: 1\nenrolment_utterances: 0\n"
        "noises: babble\nsnrs_db: -5\n"
    )
    return project


def test_the_papers_finding(on_real_speech):
    project = on_real_speech
    project.bench("""
        def sampled(name, alpha, beta, gamma, seed=0):
            def mask(mixture):
                rng = mixture.rng.spawn(seed + 1)[-1]
                return mb.sample_mask(mixture.oracle.ideal, alpha=alpha, beta=beta, gamma=gamma, seed=rng)
            mb.mask_estimator(mask, name=name, oracle=True)

        sampled("random", 0.05, 0.5, 1)
        sampled("reseeded", 0.05, 0.5, 1, seed=1)
        sampled("clustered", 0.05, 0.5, 2)
        sampled("fewer_but_clustered", 0.05, 0.45, 2)
    """)
    result = project.run("--maskbench-fail-on-disagreement")
    result.assert_outcomes(passed=4, failed=1)
    for system, gamma in (("random", 1), ("clustered", 2)):
        assert project.value(system, "hit_minus_fa") == pytest.approx(0.45, abs=0.01)
        assert project.value(system, "gamma") == pytest.approx(gamma, abs=0.1)
    assert project.value("random", "stoi") > project.value("clustered", "stoi") + 0.03
    flags = {
        (row["metric_a"], row["preferred_by_a"], row["metric_b"], row["preferred_by_b"])
        for row in project.rows("disagreements.csv")
    }
    assert ("hit_minus_fa", "fewer_but_clustered", "stoi", "random") in flags
    assert not [flag for flag in flags if {"random", "reseeded"} <= set(flag)]
    result.stdout.fnmatch_lines(
        ["- In babble_-5dB, H-FA prefers fewer_but_clustered by 0.0[45]* but * prefers r*"]
    )


def test_values_are_those_of_the_measures_called_alone(project):
    project.bench(FLOOR)
    project.run("--maskbench-mean-field")
    stimuli = Stimuli(load_suite(str(project.suite)))
    grid, stois, words, rates, ideals, masks = mb.Gammatone(), [], [], [], [], []
    for stimulus in stimuli.for_masks(stimuli.suite.conditions["mask"][0]):
        speech, noise = stimulus.mix.speech, stimulus.mix.noise
        energy = grid.energy(speech + noise)
        masks.append(energy > 2 * np.median(energy, axis=1, keepdims=True))
        ideals.append(10 * np.log10(grid.energy(speech) / grid.energy(noise)) > -5)
        rates.append(masks[-1][ideals[-1]].mean() - masks[-1][~ideals[-1]].mean())
        output = grid.apply(speech + noise, masks[-1])
        stois.append(pystoi.stoi(speech, output, 16_000))
        words.append(mb.predicted_words(speech, speech + noise, output, 16_000))
    table = mb.load_results(project.out).set_index(["system", "condition", "metric"]).value
    expected = {
        "stoi": np.mean(stois),
        "hit_minus_fa": np.mean(rates),
        "gamma": mb.clustering(ideals, masks).gamma,
    }
    expected["predicted_words"] = np.mean(words)
    expected["gamma_mean_field"] = mb.gamma_mean_field(ideals, masks)
    for metric, value in expected.items():
        assert table["floor", "babble_-5dB", metric] == pytest.approx(value, abs=1e-4)
    assert table["floor", "all", "stoi"] == pytest.approx(
        (table["floor", "babble_-5dB", "stoi"] + table["floor", "ssn_-5dB", "stoi"]) / 2, abs=1e-6
    )
    assert "real_time_factor" not in table.index.get_level_values("metric")


@pytest.fixture
def exported(project):
    assert main(["export", f"--suite={project.suite}", "--units", "--training=3", "-o", "export"]) == 0
    for folder in ("audio", "masks"):
        (project.path / folder).mkdir()
    return sorted(project.path.glob("export/test/*.wav"))


def test_exported_files_score_as_the_same_system_in_process(project, exported):
    scope = {"mb": mb, "np": np}
    exec(WIENER, scope)
    for number, path in enumerate(exported):
        samples, rate = soundfile.read(path)
        soundfile.write(
            f"audio/{path.stem}.{('wav', 'flac')[number % 2]}", scope["wiener"](samples), rate, "PCM_16"
        )
        energy = loadmat(f"export/test-units/{path.stem}.mat")["energy"]
        mask = energy > 2 * np.median(energy, axis=1, keepdims=True)
        save = [
            lambda p, m: np.save(p, m.T),
            lambda p, m: np.savez(p, m),
            lambda p, m: savemat(f"{p}.mat", {"M": m}),
        ]
        save[number % 3](f"masks/{path.stem}", mask)
    (project.path / "audio/.DS_Store").write_text("junk")
    project.bench(FLOOR, WIENER, """
        mb.enhancer(lambda mixture: wiener(mixture.samples), name="wiener")
        mb.folder("audio")
        mb.folder("masks", name="from MATLAB")
    """)  # fmt: skip
    project.run().assert_outcomes(passed=8)
    assert len(exported) == 24
    assert len(list(project.path.glob("export/train/*/*"))) == 3 * 3
    for metric in ("stoi", "estoi", "hit_minus_fa_derived", "eer"):
        assert project.value("audio", metric) == pytest.approx(project.value("wiener", metric), abs=1e-3)
    for metric in ("stoi", "hit_minus_fa", "gamma", "eer"):
        assert project.value("from MATLAB", metric) == pytest.approx(project.value("floor", metric), abs=1e-3)


def test_missing_and_extra_files_are_named(project, exported):
    for path in exported[1:]:
        path.rename(project.path / "audio" / path.name)
    project.bench('mb.folder("audio")')
    result = project.run()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*1 file is missing*", f"*Namely {exported[0].stem}*"])
    exported[0].rename(project.path / "audio/enhanced_1.wav")
    project.run().stdout.fnmatch_lines(
        ["*1 file is not from this suite's export*", "*Namely enhanced_1.wav*"]
    )
    assert "enhanced_1" not in (project.out / "results.json").read_text()
