"""The speaker entries of benchmarks/, against other libraries, sums done by hand and real digits."""

import gc
import importlib
import itertools
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy import signal, stats
from sklearn.svm import SVC

import pytest_maskbench as mb

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
RATE = 16_000

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(BENCHMARKS)
    features = importlib.import_module("speaker_features")
    mixtures, distances, hmms, long_term = (
        importlib.import_module(f"bench_speakers{part}") for part in ("", "_distances", "_hmms", "_long_term")
    )


class GivenFrames(features.FrontEnd):
    """A front end whose recordings already are frames."""

    def __init__(self, background, step=1, range_db=None):
        self.background = [audio.samples for audio in background]
        self.frames = lambda audio: audio.samples


@pytest.fixture
def given_frames(monkeypatch):
    for module in (mixtures, distances, hmms):
        monkeypatch.setattr(module, "FrontEnd", GivenFrames)


def frames(*values):
    return mb.Audio(np.array(values, float)[:, None], RATE)


def noise(seed, seconds=0.5):
    return mb.Audio(np.random.default_rng(seed).standard_normal(int(seconds * RATE), np.float32), RATE)


def fitted(model, background=()):
    model.fit(background)
    return model


def test_a_recording_is_analysed_once_and_then_let_go():
    calls = itertools.count()
    analyse = features.once_per_recording(lambda audio: next(calls))
    first, second = noise(0), noise(0)
    assert [analyse(first), analyse(second), analyse(first)] == [0, 1, 0]
    gone = weakref.ref(first)
    del first
    gc.collect()
    assert gone() is None


def path_costs(costs, row=-1, column=-1):
    """Of every way to the last cell: a diagonal step, which counts twice, then at most one straight step."""
    rows, columns = costs.shape
    if (row, column) == (rows - 1, columns - 1):
        yield 0
    for down, across in (1, 1), (1, 2), (2, 1):
        if row + down < rows and column + across < columns:
            move = 2 * costs[row + 1, column + 1] + (down != across) * costs[row + down, column + across]
            yield from (move + rest for rest in path_costs(costs, row + down, column + across))


@pytest.mark.parametrize("shape", [(1, 1), (2, 7), (8, 8), (6, 9), (9, 6)])
def test_warping_finds_the_best_of_all_paths(shape):
    costs = np.random.default_rng(0).random(shape)
    # Paths begin on the first cell alone.
    expected = 2 * costs[0, 0] + min(path_costs(costs, 0, 0), default=np.inf)
    assert distances.warped_cost(costs) == pytest.approx(expected / sum(shape))


def test_a_template_forgives_speed_but_not_order(given_frames):
    model = fitted(distances.Templates(), [frames(1)])
    templates = model.enroll([frames(1, -1), frames(1, 1)])
    # The cosine distance is 0 or 2. Only the negative frames are far from the background.
    assert model.score(templates, frames(1, 1, 1, -1, -1)) == pytest.approx(2 * 2 / 5)
    assert model.score(templates, frames(-1, -1, 1, 1, 1)) < 0.4


def test_higgins_measure_by_hand(given_frames):
    model = fitted(distances.Higgins())
    enrolled, test = [frames(0, 1), frames(5)], frames(2, 9)
    between = (1 + 16) / 2 + (4 + 1 + 9) / 3
    within = (49 + 49) / 2 + (1 + 1 + 16) / 3
    assert model.score(model.enroll(enrolled), test) == pytest.approx(within - between)


def test_lbg_finds_four_clusters():
    points = frames(-1, 1, 9, 11, 99, 101, 119, 121).samples
    codebook = distances.lbg(points, 4)
    assert sorted(codebook.ravel()) == pytest.approx([0, 10, 100, 120])
    assert distances.distortion(codebook, frames(2, 14).samples) == pytest.approx((4 + 16) / 2)


def test_a_gmm_of_one_component_gives_the_ratio_of_two_normal_densities(given_frames):
    model = fitted(mixtures.Gmm(components=1, added_variance=0), [frames(-2, 2)])
    expected = stats.norm(4, 1).logpdf([3, 6]) - stats.norm(0, 2).logpdf([3, 6])
    assert model.score(model.enroll([frames(3, 5)]), frames(3, 6)) == pytest.approx(expected.mean())


@pytest.mark.parametrize("shape", [(1, 1), (4, 4), (9, 1), (9, 4)])
def test_the_forced_path_is_the_best_that_visits_every_state(shape):
    densities, (length, states) = np.random.default_rng(0).standard_normal(shape), shape
    moves = itertools.combinations(range(1, length), states - 1)
    paths = [np.searchsorted(times, range(length), side="right") for times in moves]
    best = max(paths, key=lambda path: densities[range(length), path].sum())
    total, path = hmms.forced_path(densities)
    assert (total, list(path)) == (pytest.approx(densities[range(length), best].sum()), list(best))


def test_the_left_to_right_hmm_must_reach_its_last_state(given_frames):
    model = fitted(hmms.LeftToRight(frames_a_state=2, relevance=1, components=1), [frames(-2, 2)])
    chain = model.enroll([frames(-3, -3, 3, 3)])
    # Two frames and a prior worth one: the means are 2/3 of the frames', and the variances (1 + 1 + 1) / 3.
    ratios = stats.norm.logpdf([-2, -3, -1], [-2, -2, 2]) - stats.norm(0, 2).logpdf([-2, -3, -1])
    assert model.score(chain, frames(-2, -3, -1)) == pytest.approx(ratios.mean(), abs=1e-3)


def labelled_noises():
    return [mb.LabelledAudio(noise(seed).samples, RATE, speaker=seed // 2) for seed in range(6)]


def test_projection_removes_what_varies_within_background_speakers():
    background = labelled_noises()
    model = fitted(mixtures.ProjectedSupervectors(components=2, nuisances=3), background)
    enrolled = model.enroll(background[:1])
    assert model.score(enrolled, background[1]) == pytest.approx(1, abs=1e-4)
    assert model.score(enrolled, background[2]) < 0.5


def test_fusion_gives_each_system_the_same_spread_on_impostors():
    background = labelled_noises()
    model = fitted(mixtures.Fusion(), background)
    pairs = [(a, b) for a, b in itertools.permutations(background, 2) if a.speaker != b.speaker]
    parts = [[system.score(system.enroll([a]), b) for a, b in pairs] for system in model.systems]
    fused = [model.score(model.enroll([a]), b) for a, b in pairs]
    assert fused == pytest.approx(sum(part / np.std(part) for part in parts), abs=1e-4)
    with pytest.raises(ValueError, match="two or more background speakers"):
        fitted(mixtures.Fusion(), background[:2])


def test_the_ergodic_hmm_moves_a_mean_by_its_share_of_frames(given_frames):
    model = fitted(hmms.Ergodic(states=2, relevance=6), [frames(*[-1, 1, 99, 101] * 10)])
    hmm = model.enroll([frames(2, 2)])
    assert sorted(hmm.means_.ravel()) == pytest.approx([2 * 2 / (2 + 6), 100])
    assert sorted(model.anyone.means_.ravel()) == pytest.approx([0, 100], abs=1e-9)


def test_the_svm_scores_as_a_linear_svc_does():
    model = fitted(mixtures.SupervectorSvm(components=2), [noise(seed) for seed in range(8)])
    enrolled, test = [noise(10), noise(11)], noise(12)
    vectors = [*map(model.supervector, enrolled), *model.impostors]
    svm = SVC(kernel="linear", C=100, tol=1e-6).fit(vectors, [1] * 2 + [0] * 8)
    expected = svm.decision_function([model.supervector(test)])[0]
    assert model.score(model.enroll(enrolled), test) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("rate", [8000, 16_000])
@pytest.mark.parametrize("pitch", [80, 125, 210, 320])
def test_pitch_of_a_sawtooth_between_silences(pitch, rate):
    tone = signal.sawtooth(2 * np.pi * pitch * np.arange(rate) / rate)
    assert long_term.median_pitch(np.pad(tone, rate // 2), rate) == pytest.approx(pitch, rel=0.02)


@pytest.mark.parametrize("entry", [mixtures.Gmm, distances.Templates, distances.Higgins, hmms.LeftToRight])
def test_silence_and_a_click_get_finite_scores(entry):
    model = fitted(entry(), [noise(seed) for seed in range(4)])
    speaker = model.enroll([noise(5), noise(6)])
    for audio in (mb.Audio(np.zeros(RATE, np.float32), RATE), noise(7, seconds=0.001)):
        assert np.isfinite(model.score(speaker, audio))


@pytest.fixture(scope="module")
def wrong_digits_accepted(real_data, tmp_path_factory):
    """By system, how often the right speaker passes with another digit, at the threshold of the EER."""
    folder = tmp_path_factory.mktemp("fsdd")
    suite = yaml.safe_load((BENCHMARKS / "fsdd.yaml").read_text())
    suite["speech"] = str(real_data / "fsdd")
    suite["background"]["path"] = str(real_data / "LibriSpeech" / "dev-clean")
    (folder / "fsdd.yaml").write_text(yaml.safe_dump(suite))
    rows = {
        "bench_speakers_distances.py": "dtw",
        "bench_speakers_hmms.py": "hmm_left_to_right",
        "bench_speakers_long_term.py": "spectrum_and_pitch",
    }
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--maskbench"]
    command += [f"--maskbench-suite={folder / 'fsdd.yaml'}", f"--maskbench-out={folder / 'out'}"]
    command += [f"{BENCHMARKS / file}::{name}[clean]" for file, name in rows.items()]
    if subprocess.run(command, cwd=folder, check=False).returncode:
        pytest.fail("the fsdd suite did not run")
    table = mb.load_results(folder / "out" / "results.json")
    return table.query("condition == 'clean' and metric == 'wrong_phrase_accepted'").set_index("system").value


@pytest.mark.parametrize("system", ["dtw", "hmm_left_to_right"])
def test_a_phrase_model_rejects_more_wrong_digits_than_long_term_averages(wrong_digits_accepted, system):
    assert wrong_digits_accepted[system] < wrong_digits_accepted["spectrum_and_pitch"]
