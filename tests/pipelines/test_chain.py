"""A speaker model behind a mask estimator or an enhancer."""

import numpy as np
import pytest

import pytest_maskbench as mb
from pytest_maskbench.cli import main
from tests.project import CEPSTRUM, DEMO, LOG
from tests.systems import denoised, values

CONDITIONS = ["clean", "babble_0dB", "telephone", "reverb"]


def cepstrum_of(samples):
    return np.fft.irfft(np.log(mb.STFT().energy(samples).mean(axis=1) + 1e-9))[2:30]


@mb.speaker_model
def cepstrum(audio):
    return cepstrum_of(audio.samples)


@mb.enhancer
def nothing(mixture):
    return mixture.samples


def suite_with(small_suite, name, text):
    path = small_suite.with_name(f"{name}.yaml")
    path.write_text(f"speech: test\nbackground: background\nutterances_per_speaker: 2\n{text}\n")
    return path


@pytest.fixture(scope="module")
def speakers_only(small_suite):
    return suite_with(small_suite, "speakers only", f"noises: []\nspeaker_conditions: {CONDITIONS}")


@pytest.fixture(scope="module")
def in_babble(small_suite):
    return suite_with(small_suite, "speakers in babble", "noises: []\nspeaker_conditions: [babble_0dB]")


def evaluate(systems, suite):
    result = mb.evaluate(systems, suite, progress=False)
    assert not result.failures
    return result


def scores(result, system, condition="babble_0dB"):
    return result._board.results.record(system, condition).scores


def test_a_front_end_that_does_nothing_leaves_the_models_own_scores_in_every_condition(speakers_only):
    model = mb.speaker_model(lambda audio: cepstrum(audio), name="model", norm="h", calibrate=True)
    late = mb.enhancer(lambda mixture: np.pad(-8 * mixture.samples, (100, 0)), name="late")
    ones = mb.mask_estimator(lambda mixture: np.ones_like(mixture.energy), name="ones", grid=mb.STFT())
    chains = [mb.chain(nothing, model, process_enrolment=True), mb.chain(late, model), mb.chain(ones, model)]
    result = evaluate(chains, speakers_only)
    for name in "nothing+model", "late+model", "ones+model":
        for condition in CONDITIONS:
            own = scores(result, "model", condition)
            np.testing.assert_allclose(scores(result, name, condition), own, atol=1e-3 * own.std())
        assert values(result, "eer")[name] == values(result, "eer")["model"]
    assert "late+model: 6.2 ms late" in repr(result)


def test_only_tests_are_processed_unless_enrolment_is_asked_for(in_babble):
    @mb.speaker_model
    def built_in(audio):
        return cepstrum_of(denoised(audio.samples))

    denoiser = mb.enhancer(lambda batch: [denoised(each.samples) for each in batch], name="denoiser", batch=5)
    heard = []
    listener = mb.speaker_model(lambda audio: heard.append(audio.samples) or [1, 2], name="listener")
    evaluate(listener, in_babble)
    plain, heard[:] = list(heard), []
    both = mb.chain(denoiser, cepstrum, name="both", process_enrolment=True)
    result = evaluate([mb.chain(denoiser, listener), both, built_in], in_babble)
    # The cepstrum leaves out the level, in which alone the two differ.
    np.testing.assert_allclose(scores(result, "both"), scores(result, "built_in"), atol=1e-3)
    enrolled = sum(len(model) for model in result._suite.roles.enrolments)
    unchanged = [np.array_equal(*pair) for pair in zip(plain, heard[: len(plain)], strict=True)]
    assert unchanged == [True] * enrolled + [False] * (len(plain) - enrolled)


def test_a_front_end_keeps_its_params_rate_fit_and_oracle(in_babble):
    fitted = []

    @mb.enhancer(rate=8000, oracle=True, params={"noise": [0, 1]})
    class Knows:
        def __init__(self, noise):
            self.noise = noise

        def fit(self, examples):
            fitted.append((examples[0].rate, bool(examples[0].oracle.noise.any())))

        def __call__(self, mixture):
            return mixture.oracle.speech + self.noise * mixture.oracle.noise

    model = mb.speaker_model(lambda audio: cepstrum(audio), name="model", rate=8000)
    result = evaluate(mb.chain(Knows, model), in_babble)
    assert fitted == [(8000, True)] * 2
    np.testing.assert_allclose(scores(result, "Knows(noise=1)+model"), scores(result, "model"), atol=0.01)
    rows = {row.system.name: row for row in result._board.table("speaker").rows}
    perfect, alone = rows["Knows(noise=0)+model"], rows["model"].cells["eer"]
    assert perfect.system.oracle
    assert perfect.cells["eer"].gain.value == pytest.approx(perfect.cells["eer"].value - alone.value)
    assert alone.gain is None


def test_a_fault_is_laid_on_the_front_end(in_babble):
    short = mb.enhancer(lambda mixture: mixture.samples[:100], name="short", delay=0)
    with pytest.warns(RuntimeWarning, match="utterance 1: the front end short: output has 100 samples"):
        mb.evaluate(mb.chain(short, cepstrum), in_babble, progress=False)


def test_what_cannot_be_chained_is_refused():
    for front, model, message in [
        (cepstrum, nothing, "first argument .* mb.mask_estimator or mb.enhancer, and cepstrum is not"),
        (nothing, cepstrum_of, "second argument .* mb.speaker_model, and cepstrum_of is not"),
        (nothing, mb.chain(nothing, cepstrum), "second argument"),
        (mb.folder("enhanced"), cepstrum, "A folder has no outputs"),
    ]:
        with pytest.raises(mb.MaskbenchError, match=message):
            mb.chain(front, model)


def test_another_system_of_the_same_name_is_not_taken_for_the_front_end(in_babble):
    namesake = mb.enhancer(lambda mixture: mixture.samples, name="nothing")
    for others, expected in ([], "nothing"), ([nothing], "nothing"), ([namesake], None):
        result = evaluate([mb.chain(nothing, cepstrum), cepstrum, *others], in_babble)
        chain = result._board.results.systems[0]
        assert (chain.front_end, chain.speaker_model) == (expected, "cepstrum")


def test_a_front_end_that_raises_stoi_and_ruins_the_model_is_flagged(tmp_path):
    suite = tmp_path / "suite.yaml"
    suite.write_text(
        f"speech: {DEMO / 'test'}\nbackground: {DEMO / 'background'}\nutterances_per_speaker: 2\n"
        "noises: ssn\nsnrs_db: 0\nspeaker_conditions: [clean]\nmetrics: [stoi, eer]\n"
    )

    def coloured(samples, rng):
        """A filter costs STOI little, and hides a speaker's long-term spectrum."""
        spectrum = np.fft.rfft(samples)
        gains = np.exp(np.interp(np.linspace(0, 19, len(spectrum)), range(20), rng.uniform(-3, 3, 20)))
        return np.fft.irfft(spectrum * gains, len(samples))

    harms = mb.enhancer(lambda m: coloured(m.oracle.speech, m.rng), name="harms", oracle=True, delay=0)
    helps = mb.enhancer(lambda m: m.oracle.speech, name="helps", oracle=True)
    useless = mb.enhancer(lambda m: coloured(m.samples, m.rng), name="useless", delay=0)
    fronts = [harms, helps, useless]
    result = evaluate([*fronts, *(mb.chain(front, cepstrum) for front in fronts)], suite)
    (flag,) = result._board.harmful_front_ends
    eer, stoi = values(result, "eer"), values(result, "stoi")
    assert (flag.chain.name, flag.conditions) == ("harms+cepstrum", ["clean"])
    assert flag.helps.difference.value == pytest.approx(stoi["harms"] - stoi["unprocessed"], abs=1e-4)
    assert flag.harms.difference.value == pytest.approx(eer["harms+cepstrum"] - eer["cepstrum"], abs=1e-4)
    assert flag.p == pytest.approx(3 * max(flag.helps.p, flag.harms.p))
    assert "harms improves STOI in ssn_0dB by" in repr(result)


HALVES = """
import os

@mb.enhancer
def front(mixture):
    log("front")
    return mixture.samples + float(os.environ.get("ECHO", 0)) * np.roll(mixture.samples, 9)
"""


def test_pytest_finds_resumes_and_shards_a_chain(project, monkeypatch):
    project.bench(LOG.replace('"bench_"', '"halves"'), HALVES, CEPSTRUM, name="halves")
    project.bench("import halves\nmb.chain(halves.front, halves.cepstrum)")
    project.run().assert_outcomes(passed=4)
    whole, first = project.rows(), len(project.calls())
    assert {row["system"] for row in whole} == {"front+cepstrum", "cepstrum"}

    project.run("--maskbench-resume").assert_outcomes(passed=4)
    assert len(project.calls()) - first == 10, "only the probes of its two halves"
    for shard in "123":
        project.run(f"--maskbench-shard={shard}/3", f"--maskbench-out=shard{shard}")
    assert main(["merge", "shard1", "shard2", "shard3", "-o", "merged"]) == 0
    assert project.rows(folder=project.path / "merged") == whole

    project.run_apart("-n", "2", "--maskbench-out=workers").assert_outcomes(passed=4)
    assert project.rows(folder=project.path / "workers") == whole

    monkeypatch.setenv("ECHO", "0.5")
    project.run("--maskbench-resume").assert_outcomes(passed=4)
    assert project.rows() != whole


def test_a_chain_is_skipped_with_either_half(project):
    project.bench(
        CEPSTRUM, "@pytest.mark.skip\n@mb.enhancer\ndef front(mixture): ...\nmb.chain(front, cepstrum)"
    )
    project.run("-k", "cepstrum").assert_outcomes(passed=2, skipped=2, deselected=2)
