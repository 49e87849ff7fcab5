import random
import re
from pathlib import Path

import numpy as np
import pytest

import pytest_maskbench as mb
from pytest_maskbench.cli import main

WORDS = {"1": "target", "0": "nontarget"}
LAYOUTS = {
    "voxsrc": ("", "{label} {enrol} {test}", "", "{score} {enrol} {test}"),
    "kaldi": ("", "{enrol} {test} {word}", "", "{enrol} {test} {score}"),
    "wespeaker": ("", "{enrol} {test} {word}", "", "{enrol} {test} {score} {word}"),
    "speechbrain": ("", "{label} {enrol} {test}", "", "{enrol} {test} {label} {score}"),
    "nist": (
        "modelid\tsegmentid\tside\ttargettype\n", "{enrol}\t{test}\ta\t{word}",
        "modelid\tsegmentid\tside\tLLR\n", "{enrol}\t{test}\ta\t{score}",
    ),
    "spreadsheet": (
        "Enrol;Test;Label\n", "{enrol};{test};{label}", "Enrol;Test;Score\n", "{enrol};{test};{comma}",
    ),
}  # fmt: skip


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def value(metric, system):
    return mb.load_results("maskbench-results").set_index(["system", "metric"]).loc[system, metric]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_voxsrc_in_every_layout_and_any_order(real_data, layout):
    key, scores = (
        (real_data / "voxsrc2021" / name).read_text().splitlines() for name in ("trials.txt", "scores.txt")
    )
    labels = {(enrol, test): label for label, enrol, test in map(str.split, key)}
    trials = [
        {
            "enrol": e,
            "test": t,
            "score": s,
            "comma": s.replace(".", ","),
            "label": labels[e, t],
            "word": WORDS[labels[e, t]],
        }
        for s, e, t in map(str.split, scores)
    ]
    for name, header, line in (("key", *LAYOUTS[layout][:2]), ("mine.txt", *LAYOUTS[layout][2:])):
        random.Random(name + layout).shuffle(trials)
        Path(name).write_text(header + "\n".join(line.format(**trial) for trial in trials))
    assert main(["score", "--key", "key", "mine.txt"]) == 0
    table = mb.load_results("maskbench-results").set_index("metric")
    assert (table.value["eer"], table.value["min_dcf_0.05"]) == (0.051765, 0.292829)
    assert table.ci_low["eer"] < 0.051765 < table.ci_high["eer"]
    assert (set(table.condition), set(table.system), table.n["eer"]) == ({"all"}, {"mine"}, 60_000)


@pytest.fixture
def trials():
    """Forty speakers. `sharp` has the lower EER, but a tail of impostors that ruins its minDCF."""
    rng = np.random.default_rng(0)
    model, test = np.indices((40, 800)).reshape(2, -1)
    target = model == test // 20
    ids = [f"m{m} u{t}" for m, t in zip(model, test, strict=True)]
    Path("key").write_text("".join(f"{i} {WORDS[str(int(t))]}\n" for i, t in zip(ids, target, strict=True)))
    Path("utt2spk").write_text(
        "".join([*(f"m{m} s{m}\n" for m in range(40)), *(f"u{t} s{t // 20}\n" for t in range(800))])
    )
    noise = rng.standard_normal(len(ids))
    systems = {
        "sharp": noise + 7 * (target | (rng.random(len(ids)) < 0.04)),
        "even": noise + 2.6 * target,
        "distance": -noise - 2.6 * target,
    }
    for name, scores in systems.items():
        Path(f"{name}.txt").write_text("".join(f"{i} {s:.4f}\n" for i, s in zip(ids, scores, strict=True)))


def test_speaker_metrics_that_disagree_are_flagged_and_gated(trials, capsys):
    command = ["score", "--key=key", "--utt2spk=utt2spk", "sharp.txt", "even.txt"]
    assert main([*command, "--gate", "* eer < 0.2"]) == 0
    assert "EER prefers sharp" in capsys.readouterr().out
    assert (
        "speaker,all,eer,min_dcf_0.05,sharp,even," in Path("maskbench-results/disagreements.csv").read_text()
    )
    assert main([*command, "--fail-on-disagreement"]) == 1
    assert main([*command, "--gate", "even eer < 0.01"]) == 1
    assert main([*command, "--gate", "even eer << 0.01"]) == 2


def test_a_baseline_of_scores(trials):
    command = ["score", "--key=key", "--utt2spk=utt2spk", "even.txt", "--baseline=baseline.json"]
    assert [main(command), main([*command, "--update-baseline"]), main(command)] == [1, 0, 0]
    Path("distance.txt").replace("even.txt")
    assert main(command) == 1


def test_what_broke_is_named_by_the_keys_ids_in_the_terminal_alone(trials, capsys):
    command = ["score", "--key=key", "--utt2spk=utt2spk", "even.txt", "--baseline=baseline.json"]
    assert main([*command, "--update-baseline"]) == 0
    rows = map(str.split, Path("even.txt").read_text().splitlines())
    Path("even.txt").write_text("".join(f"{m} {u} {0 if m == 'm17' else s}\n" for m, u, s in rows))
    assert main(command) == 1
    assert re.search(r"Enrolment \d+ is m17\.", " ".join(capsys.readouterr().out.split()))
    assert " is m17" not in Path("maskbench-results/index.html").read_text(encoding="utf-8")


def test_without_speakers_there_are_values_and_a_reason(trials, capsys):
    with Path("distance.txt").open("a") as file:
        file.write("m0 stranger 1.0\nm0 fake 2.0\n")
    with Path("key").open("a") as file:
        file.write("m0 fake spoof\n")
    assert main(["score", "--key=key", "distance.txt"]) == 0
    out = capsys.readouterr().out
    for words in (
        "no intervals",
        "--utt2spk",
        "are its scores distances?",
        "1 spoof trials are left out",
        "1 scores are for trials that are not",
    ):
        assert words in out
    eer = value("eer", "distance")
    assert (eer.value > 0.85, np.isnan(eer.ci_low)) == (True, True)


def test_two_nearly_equal_keys_are_not_ranked_together(trials, capsys):
    Path("shorter").write_text(Path("key").read_text().partition("\n")[2])
    for key in ("key", "shorter"):
        assert main(["score", "--key", key, "even.txt", "-o", f"on-{key}"]) == 0
    assert main(["report", "on-key", "on-shorter"]) == 1
    assert "Different stimuli" in capsys.readouterr().err
