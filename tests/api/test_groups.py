import numpy as np
import pytest
import soundfile

import pytest_maskbench as mb
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.groups import suite_groupings
from pytest_maskbench.suites.suite import load_suite
from tests.systems import floor


def test_a_suite_is_grouped_by_a_column_and_by_duration(tmp_path):
    recordings = load_suite("demo").corpus
    speakers = sorted({recording.speaker for recording in recordings})[:8]
    accent = dict(zip(speakers, ["north", "south"] * 4, strict=True))
    rows = [f"{r.path},{r.speaker},{accent[r.speaker]}\n" for r in recordings if r.speaker in accent]
    (tmp_path / "list.csv").write_text("path,speaker,Accent\n" + "".join(rows))

    def suite(more):
        path = tmp_path / "lab.yaml"
        path.write_text(f"speech: list.csv\nnoises: ssn\nsnrs_db: 0\nmetrics: stoi\n{more}")
        return path

    plain = load_suite(str(suite(""))).fingerprint
    with pytest.raises(SuiteError, match="Did you mean 'accent'"):
        mb.evaluate(floor, suite("groups: acent"), progress=False)
    path = suite("groups: [Accent, duration]")
    assert load_suite(str(path)).fingerprint == plain

    result = mb.evaluate(floor, path, progress=False)
    groups = result.groups.query("system == 'floor' and condition == 'all'")
    assert set(groups.attribute) == {"accent", "duration"}
    by_speaker = result.utterances.query("system == 'floor'").groupby("speaker").stoi.mean()
    found = groups.query("attribute == 'accent'").set_index("group").value
    assert found.to_dict() == pytest.approx(by_speaker.groupby(accent).mean().to_dict(), abs=1e-6)


def test_pairs_without_speakers_are_grouped_by_a_column_that_names_no_file(real_data, tmp_path):
    clean = sorted((real_data / "voicebank/clean").iterdir())[:4]
    snrs = dict(zip(map(str, clean), ["low", "high"] * 2, strict=True))
    rows = [f"{p},{p.parents[1] / 'noisy' / p.name},{snrs[str(p)]},{p.stem},Ann\n" for p in clean]
    (tmp_path / "list.csv").write_text("path,noisy,snr,take,owner\n" + "".join(rows))
    (tmp_path / "lab.yaml").write_text("speech: list.csv\nmetrics: stoi\ngroups: [snr, take, owner]")

    result = mb.evaluate(floor, tmp_path / "lab.yaml", progress=False)
    found = result.groups.query("system == 'floor' and condition == 'all'").set_index("group").value
    stoi = result.utterances.query("system == 'floor'").set_index("utterance").stoi
    assert found.to_dict() == pytest.approx(stoi.groupby(snrs).mean().to_dict(), abs=1e-6)
    stored = result.write(tmp_path / "out").with_name("results.json").read_text()
    assert not [name for name in ("p287", '"Ann"') if name in stored]


def test_pairs_that_name_no_speaker_are_grouped_by_what_two_files_share(tmp_path):
    rows = []
    for number, recording in enumerate(load_suite("demo").corpus[:4]):
        clean, rate = soundfile.read(recording.path)
        soundfile.write(tmp_path / f"{number}.wav", clean + 0.01 * np.sin(np.arange(len(clean))), rate)
        rows.append(f"{recording.path},{number}.wav,{'car' if number < 2 else 'cafe'},take {number}\n")
    (tmp_path / "list.csv").write_text("clean,noisy,place,take\n" + "".join(rows))
    (tmp_path / "lab.yaml").write_text("speech: list.csv\ngroups: [place, take]")
    suite = load_suite(str(tmp_path / "lab.yaml"))
    place, take = suite_groupings(suite.roles, suite.settings.groups)
    assert (place.groups, take.groups, take.withheld) == (["cafe", "car"], [], 4)
