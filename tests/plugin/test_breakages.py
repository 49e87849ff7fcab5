"""Each way of breaking fails the gate, alike in the run and in `maskbench compare`.

One baseline holds every system whole, and one run holds each broken in its own way.
"""

import re

import pytest

from pytest_maskbench.cli import main

BASELINE = "--maskbench-baseline=baseline.json"
# The suite's twelve test utterances come in order, two for each speaker. The probes call some of them first.
ENHANCER = """
import time

@mb.enhancer(oracle=True, params={{"fault": {faults}}})
class Mine:
    def __init__(self, fault):
        self.fault = fault if {broken} else "none"

    def __call__(self, mixture):
        speech, noise = mixture.oracle.speech, mixture.oracle.noise
        output, length = speech + 0.3 * noise, len(speech)
        return {{
            "none": lambda: output,
            "better": lambda: speech + 0.1 * noise,
            "silent": lambda: output * (length not in {speaker}),
            "hiss": lambda: 0.02 * mixture.rng.normal(size=length) if length in {two} else output,
            "late": lambda: np.pad(output, (round(0.45 * mixture.rate), 0)),
            "faint": lambda: output * 1e-6,
            "muted": lambda: output * (1e-4 if length == {two}[0] else 1),
            "loud": lambda: output * 32768,
            "slow": lambda: time.sleep(0.1) or output,
        }}[self.fault]()
"""
SPEAKER_MODEL = """
@mb.speaker_model(llr=True, params={{"fault": {faults}}})
class Mine:
    def __init__(self, fault):
        self.fault, self.enrolled = fault if {broken} else "none", 0

    def embed(self, samples):
        embedding = np.fft.irfft(np.log(mb.STFT().energy(samples).mean(axis=1) + 1e-12))[2:30]
        return embedding[:2] if self.fault == "worse" else embedding

    def enroll(self, recordings):
        self.enrolled += 1
        heard = not (self.fault == "enrolment" and self.enrolled == 2)
        return np.mean([self.embed(audio.samples * heard) for audio in recordings], axis=0)

    def score(self, model, audio):
        length = len(audio.samples)
        if self.fault == "constant" and length in {two}:
            return -9.0
        heard = not (self.fault == "silent" and length in {speaker})
        distance = np.linalg.norm(self.embed(audio.samples * heard) - model)
        return 2 - 4 * distance + 50 * (self.fault == "shifted")
"""
LENGTHS = """
@mb.enhancer
def lengths(mixture):
    print("length", len(mixture.samples))
    return mixture.samples
"""


@pytest.fixture
def verdicts(project, capsys):
    """Each fault's lines, which must be the same from the run as from the two files."""
    project.bench(LENGTHS)
    # The last call repeats the first utterance.
    lengths = list(map(int, re.findall(r"length (\d+)", project.run("-s", "-k", "ssn").stdout.str())))[-13:-1]
    assert len(set(lengths)) == 12
    hit = {"speaker": lengths[2:4], "two": [lengths[4], lengths[9]]}

    def judge(source, faults, *options):
        project.bench(source.format(faults=faults, broken=False, **hit))
        assert project.run(BASELINE, "--maskbench-update-baseline").ret == 0
        project.bench(source.format(faults=faults, broken=True, **hit))
        failed = re.findall(
            r"^FAILED .*baseline\[Mine\(fault=(\w+)", project.run(BASELINE, *options).stdout.str(), re.M
        )
        capsys.readouterr()
        assert main(["compare", "baseline.json", "maskbench-results", "--markdown"]) == 1
        lines = re.findall(
            r"^- \*\*Failed\*\*: Mine\(fault=(\w+)\)(.*)", capsys.readouterr().out.replace("\\", ""), re.M
        )
        assert {fault for fault, _ in lines} == set(failed)
        return {fault: "\n".join(text for own, text in lines if own == fault) for fault in failed}

    return judge


def assert_only_these_fail(found, expected):
    assert found.keys() == expected.keys()
    for fault, pattern in expected.items():
        assert re.search(pattern, found[fault]), found[fault]


def test_enhancers(verdicts):
    faults = ["none", "better", "silent", "hiss", "late", "faint", "muted", "loud", "slow"]
    found = verdicts(ENHANCER, faults, "--maskbench-tolerance=real_time_factor=0.02")
    expected = {
        "silent": r"stoi went .* 2 of the utterances broke. Worst: utterance [34] .* utterance [34] ",
        "hiss": r"stoi went .* 2 of the utterances broke. Worst: utterance (5|10) .* utterance (5|10) ",
        "late": r"output_delay_ms went from 0.0+ to 450",
        "faint": r"output_level_db went .*\(-120.0",
        "muted": r"output_level_range_db went .*\(\+(7[5-9]|80)\.",
        "loud": r"output_level_db went .*\(\+90.3",
        "slow": r"real_time_factor went",
    }
    assert_only_these_fail(found, expected)


def test_speaker_models(verdicts):
    found = verdicts(SPEAKER_MODEL, ["none", "silent", "constant", "enrolment", "worse", "shifted"])
    expected = {
        "silent": r"Worst: utterance [34]",
        "constant": r"Worst: utterance (5|10)",
        "enrolment": r"Enrolment 2 broke",
        "worse": r"went from",
        "shifted": r"cllr went from \d\.\d+ to 3\d",
    }
    assert_only_these_fail(found, expected)
