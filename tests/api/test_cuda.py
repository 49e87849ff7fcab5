"""Networks on a GPU score as they do on the processor. Without a GPU, these are skipped."""

import pytest

import pytest_maskbench as mb

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

ON = {"device": ["cpu", "cuda"]}


def on(device, array):
    return torch.tensor(array, device=device)


@mb.mask_estimator(grid=mb.STFT(), params=ON)
def half_precision(mixture, device):
    energy = on(device, mixture.spectrum).abs().square().requires_grad_()
    return (energy / (energy + 4 * energy.median(dim=1, keepdim=True).values)).bfloat16()[None]


@mb.enhancer(batch=5, params=ON)
def batched(mixtures, device):
    return [torch.tanh(20 * on(device, mixture.samples)) / 20 for mixture in mixtures]


@mb.speaker_model(params=ON)
def cepstrum(audio, device):
    spectrum = torch.stft(
        on(device, audio.samples), 512, window=torch.hann_window(512, device=device), return_complex=True
    )
    return torch.fft.irfft(spectrum.abs().square().mean(dim=1).log())[2:30]


@mb.enhancer
class Fitted:
    def fit(self, examples):
        self.network = torch.nn.Conv1d(1, 1, 9, padding="same").cuda()
        torch.nn.init.uniform_(self.network.weight)

    def __call__(self, mixture):
        return self.network(on("cuda", mixture.samples).float()[None])


@pytest.mark.parametrize(
    ("system", "metric"), [(half_precision, "stoi"), (batched, "stoi"), (cepstrum, "eer")]
)
def test_a_tensor_on_the_gpu_scores_as_one_on_the_processor(small_suite, system, metric):
    table = mb.evaluate([system], suite=small_suite, progress=False).table
    values = table.query("metric == @metric and condition == 'all'").set_index("system").value
    name = system.__name__
    assert values[f"{name}(device=cuda)"] == pytest.approx(values[f"{name}(device=cpu)"], abs=1e-3)


def test_workers_fit_the_same_network_and_the_gpus_generator_is_left_as_it_was(small_suite):
    torch.rand(1, device="cuda")
    before = torch.cuda.get_rng_state()
    serial, shared = (mb.evaluate([Fitted], suite=small_suite, jobs=n, progress=False).table for n in (1, 2))
    assert torch.equal(torch.cuda.get_rng_state(), before)
    assert serial.equals(shared)
