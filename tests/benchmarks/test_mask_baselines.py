"""The mask and enhancer entries of benchmarks/, against closed forms and against signals of a known kind."""

import importlib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, signal, special, stats

import pytest_maskbench as mb
from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.systems.inputs import Oracle

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
RATE = 16_000
GAMMATONE = mb.Gammatone()
STFT = mb.STFT(n_fft=512, hop=256, window="sqrt_hann")

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(BENCHMARKS)
    oracles, classical, ams, network, third_party = (
        importlib.import_module(f"bench_{name}")
        for name in ("oracles", "classical", "ams_gmm", "network", "third_party")
    )


def white(seed, samples=2 * RATE):
    return 0.02 * np.random.default_rng(seed).standard_normal(samples, np.float32)


def syllables(seed):
    """Two seconds of a buzz that sounds a third of the time."""
    rng = np.random.default_rng(seed)
    time = np.arange(2 * RATE) / RATE
    pitch = rng.uniform(100, 200) * (1 + 0.2 * np.sin(2 * np.pi * time))
    envelope = np.maximum(np.sin(2 * np.pi * (rng.uniform(2, 4) * time + rng.random())) - 0.5, 0)
    return (0.3 * envelope * signal.sawtooth(2 * np.pi * np.cumsum(pitch) / RATE)).astype(np.float32)


def mixture_of(speech, noise, grid=GAMMATONE, rate=RATE):
    oracle = Oracle(speech, noise, grid, -5)
    return mb.Mixture(speech + noise, rate, grid, -5, np.random.default_rng(0), oracle=oracle)


def example(seed, grid=GAMMATONE):
    return mixture_of(syllables(seed), white(seed), grid)


def si_sdr_gain(mixture, mask):
    processed = mixture.grid.apply(mixture.samples, mask)
    return mb.si_sdr(mixture.oracle.speech, processed) - mb.si_sdr(mixture.oracle.speech, mixture.samples)


def test_oracles_at_a_known_snr():
    mixture = mixture_of(white(0), 2 * white(0))  # -6 dB in every unit
    np.testing.assert_allclose(oracles.ideal_ratio(mixture), np.sqrt(1 / 5), rtol=1e-4)
    assert oracles.ideal_at(mixture, criterion_db=-15).all()
    assert not oracles.ideal_at(mixture, criterion_db=5).any()
    assert not oracles.ideal_binary(mixture).any()


@pytest.mark.parametrize(
    ("name", "hit", "gamma"),
    [("random_misses", 0.6, 1), ("clustered_misses", 0.6, 2), ("many_random_misses", 0.5, 1)],
)
def test_oracles_with_errors_are_as_described(name, hit, gamma):
    mixture = example(0)
    mask = getattr(oracles, name)(mixture)
    assert mb.hit_and_false_alarm(mixture.oracle.ideal, mask) == pytest.approx((hit, 0), abs=0.01)
    assert mb.clustering(mixture.oracle.ideal, mask).gamma == pytest.approx(gamma, rel=0.15)


def test_the_tracker_finds_the_noise_under_speech():
    expected = 0.02**2 * 256  # the variance times the window's energy
    tracked = classical.track_noise(example(0, STFT).energy)
    assert 10 * np.log10(np.median(tracked) / expected) == pytest.approx(0, abs=1.5)


def test_the_tracker_follows_a_step_of_20_db():
    noise = np.r_[white(0, 5 * RATE), 10 * white(1, 4 * RATE)]
    tracked = classical.track_noise(STFT.energy(noise))
    assert 10 * np.log10(tracked[:, -10:].mean() / (0.2**2 * 256)) == pytest.approx(0, abs=2)


def test_subtraction_gain_in_closed_form():
    # At 20 dB the noise is taken once, at 10 dB 2.5 times, and at 0 dB only the floor is left.
    gains = classical.subtraction_gain(np.array([[100.0, 10.0, 1.0]]))
    np.testing.assert_allclose(gains**2, [[0.99, 0.75, 0.1]])


@pytest.mark.parametrize(("prior", "posterior"), [(0.1, 0.5), (1, 2), (10, 1), (5, 20)])
def test_log_mmse_gain_is_the_posterior_geometric_mean(prior, posterior):
    # In noise of unit power the speech's amplitude has a Rician posterior.
    variance, observed = prior / (1 + prior), np.sqrt(posterior)
    spread = np.sqrt(variance / 2)
    density = stats.rice(variance * observed / spread, scale=spread).pdf
    mean_log, _ = integrate.quad(lambda amplitude: np.log(amplitude) * density(amplitude), 0, 15)
    assert classical.log_mmse_gain(prior, posterior) == pytest.approx(np.exp(mean_log) / observed, rel=1e-5)


def test_decision_directed_wiener_settles_at_its_fixed_point():
    gain = classical.decision_directed(classical.wiener_gain, np.full((1, 200), 10.0))[0, -1]
    assert gain / (1 - gain) == pytest.approx(0.9 * gain**2 * 10 + 0.1 * 9)


@pytest.mark.parametrize(
    ("name", "grid"),
    [("noise_floor", GAMMATONE), ("spectral_subtraction", STFT), ("wiener", STFT), ("log_mmse", STFT)],
)
def test_classical_systems_remove_stationary_noise_and_bear_silence(name, grid):
    system, mixture = getattr(classical, name), example(0, grid)
    assert si_sdr_gain(mixture, system(mixture)) > 4
    assert np.isfinite(system(mixture_of(0 * white(0), 0 * white(0), grid))).all()


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050])
def test_modulation_spectra_peak_at_the_modulation(rate):
    grid, time = mb.Gammatone(rate=rate), np.arange(rate) / rate
    tone = (1 + np.cos(2 * np.pi * 200 * time)) * np.sin(2 * np.pi * grid.centres[55] * time)
    spectra = ams.modulation_spectra(mixture_of(tone.astype(np.float32), 0, grid, rate))
    above_the_mean = ams.MODULATIONS > 80
    assert ams.MODULATIONS[above_the_mean][spectra[55, above_the_mean, 50].argmax()] == pytest.approx(200)


def test_modulation_frames_line_up_with_the_grid():
    click = 20 * signal.unit_impulse(2 * RATE, 70 * GAMMATONE.hop, np.float32)
    assert (ams.modulation_spectra(mixture_of(click, white(0)))[:, 0].argmax(axis=1) == 70).all()


def test_a_mixture_model_gives_the_density_of_its_data():
    units = np.random.default_rng(0).normal([1, -2], [0.5, 3], (5000, 2))
    terms = np.column_stack([units**2, units, np.ones(len(units))])
    densities = special.logsumexp(terms @ ams.fit_mixture(units).T, axis=1)
    assert densities.mean() == pytest.approx(-stats.norm(0, [0.5, 3]).entropy().sum(), abs=0.05)


def test_ams_classifiers_learn_and_integration_helps():
    grid = mb.Gammatone(channels=16)
    system, unseen = ams.AmsGmmIntegrated(), example(100, grid)
    system.fit([example(seed, grid) for seed in range(30)])
    alone = mb.hit_minus_fa(unseen.oracle.ideal, ams.AmsGmm.__call__(system, unseen))
    assert 0.6 < alone < mb.hit_minus_fa(unseen.oracle.ideal, system(unseen))


def test_envelope_correlation_is_pearsons():
    clean, processed = np.random.default_rng(0).random((2, network.SEGMENT_FRAMES, 3))
    expected = stats.pearsonr(clean, clean + processed).statistic.mean()
    assert network.envelope_correlation(clean, clean + processed)[0] == pytest.approx(expected, rel=0.01)


def test_the_gradient_matches_finite_differences():
    rng, bands = np.random.default_rng(0), len(network.BANDS)
    model = network.TemporalNetwork(5, 6, bands, (1, 4), rng)
    model.weights = [layer.astype(float) for layer in model.weights]
    inputs, mixture, clean, target = (rng.random((32, 2, size)) for size in (5, 257, 15, bands))

    def loss():
        gains, _ = model(inputs)
        envelopes = np.sqrt(((gains @ network.BANDS) ** 2 * mixture) @ network.THIRD_OCTAVES.T)
        correlation, _ = network.envelope_correlation(clean.reshape(32, -1), envelopes.reshape(32, -1))
        return network.MASK_ERROR_WEIGHT * np.mean((gains - target) ** 2) - correlation

    gains, backward = model(inputs)
    gradients = backward(network.loss_gradient(gains, mixture, clean, target))
    for layer, gradient in zip(model.weights, gradients, strict=True):
        nudge, before = 1e-8 * rng.standard_normal(layer.shape), loss()
        layer += nudge
        assert loss() - before == pytest.approx((gradient * nudge).sum(), rel=1e-3, abs=0)


def trained_network(examples):
    system = network.RatioNetwork()
    system.fit([example(seed, network.GRID) for seed in range(examples)])
    return system


def test_the_network_learns_and_ignores_the_level():
    system, unseen = trained_network(40), example(100, network.GRID)
    assert si_sdr_gain(unseen, system(unseen)) > 5
    np.testing.assert_allclose(
        system(mixture_of(unseen.samples / 100, 0, network.GRID)), system(unseen), atol=1e-3
    )


def test_training_is_repeatable():
    unseen = example(100, network.GRID)
    np.testing.assert_array_equal(trained_network(3)(unseen), trained_network(3)(unseen))


@pytest.mark.skipif(not find_spec("noisereduce"), reason="needs noisereduce")
def test_noisereduce_returns_silence_for_silence():
    assert (third_party.noisereduce(mixture_of(0 * white(0), 0)) == 0).all()


@pytest.mark.skipif(not find_spec("pyrnnoise"), reason="needs pyrnnoise")
def test_rnnoise_is_20_ms_late_and_keeps_no_state():
    recording = min((Path(mb.__file__).parent / "suites/demo/background").glob("*/*/*"))
    mixture = mixture_of(read_audio(recording, 48_000)[0], 0, rate=48_000)
    output = third_party.rnnoise(mixture)
    lags = signal.correlation_lags(output.size, len(mixture.samples))
    assert lags[signal.correlate(output[0].astype(float), mixture.samples).argmax()] == 960
    np.testing.assert_array_equal(third_party.rnnoise(mixture), output)
