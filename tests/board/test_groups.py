from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pytest_maskbench as mb
from benchmarks.group_flag_rate import flag_rate, simulated
from benchmarks.speaker_coverage import Shape
from pytest_maskbench.board.board import Board
from pytest_maskbench.board.differences import holm
from pytest_maskbench.cli import main
from pytest_maskbench.errors import DataError
from pytest_maskbench.pipelines.speaker.score_files import ScoreFiles
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.file import read_results
from pytest_maskbench.suites.groups import by_column, by_duration

RELEASED = Path(__file__).parents[1] / "results" / "release" / "speaker_entry.json"
NATIONS = ["India"] * 6 + ["USA"] * 6 + ["Norway"] * 3 + ["Tuvalu"]


def test_a_groups_mean_has_students_interval_over_its_speakers():
    results = simulated("mask", 6, seed=0)
    (table,) = Board(results).groups
    means = results.records[1].values["stoi"].reshape(10, 6, 4).mean(axis=2)
    for group, own in zip(table.groups, means, strict=True):
        cell, expected = group.cells["s1"]["stoi"], stats.ttest_1samp(own, 0).confidence_interval()
        assert (cell.value, cell.low, cell.high, cell.n) == pytest.approx((own.mean(), *expected, 24))


@pytest.mark.parametrize("task", ["mask", "speaker"])
def test_too_few_speakers_give_no_interval_and_no_flag(task):
    (table,) = Board(simulated(task, 4, seed=0, ahead=(2, -2))).groups
    assert not table.reversals
    for group in table.groups:
        assert "too few speakers" in group.note
        assert {cell.low for cell in group.cells["s0"].values()} == {None}


def test_a_real_reversal_is_flagged_and_told():
    board, screen = Board(simulated("mask", 10, seed=0, ahead=(1, -1))), Screen()
    found = {(r.group_a, r.group_b, r.preferred_in_a, r.preferred_in_b) for r in board.groups[0].reversals}
    assert found == {("0", "1", "s0", f"s{other}") for other in range(1, 5)}
    show_board(screen, board)
    assert "Overall, STOI prefers s0 by 0." in str(screen)
    assert "where group is 0, but s1 by 0." in str(screen)


def test_equal_systems_in_ten_groups_are_seldom_flagged():
    assert flag_rate("mask", 5, range(100)) <= 0.05


def test_holm_on_the_smallest_equals_holm_on_all():
    p = np.array([0.001, 0.004, 0.02, 0.5, 1, 1])
    assert holm(p[:3], 6) == pytest.approx([0.006, 0.02, 0.08])


def test_results_of_format_1_are_grouped_by_sex():
    board = Board(read_results(RELEASED).changed())
    for table in board.groups:
        (row,) = board.table("speaker", table.condition).rows
        for group in (group for group in table.groups if table.attribute == "sex"):
            cell, known = group.cells[row.system.name]["eer"], row.cells[f"eer_{group.name}"]
            assert (cell.value, cell.low, cell.high) == (known.value, known.low, known.high)
    assert [group.name for group in board.groups[0].groups] == ["female", "male"]


def test_durations_are_cut_where_their_labels_say():
    grouping = by_duration([1, 1.5, 2, 2, 3.04, 3.04, 9])
    assert grouping.groups == ["under 2 s", "2 to 3 s", "3 s or more"]
    assert grouping.test.tolist() == [0, 0, 1, 1, 2, 2, 2]
    assert by_duration([2, 2, 2]).groups == []


def test_names_are_withheld_even_where_two_speakers_share_one():
    names = list(enumerate(["Anna", "Anna", "Bo", "Cy", "Di"]))
    assert (by_column("name", names, []).groups, by_column("name", names, []).withheld) == ([], 4)


def test_an_attribute_that_varies_within_a_speaker_follows_the_test_recording():
    tests = [(speaker, device) for speaker in range(3) for device in ("phone", "tablet", "")]
    grouping = by_column("device", tests, [[(0, "phone")]])
    assert (grouping.test.tolist(), grouping.model) == ([0, 1, -1] * 3, None)


def test_an_empty_cell_does_not_make_a_speakers_attribute_a_recordings():
    tests = [(0, "Irish"), (0, ""), (1, "Irish"), (2, "Welsh"), (3, "Welsh")]
    grouping = by_column("accent", tests, [[(0, "")], [(2, "Welsh")], [(4, "")]])
    assert (grouping.test.tolist(), grouping.model.tolist()) == ([0, -1, 0, 1, 1], [0, 1, -1])


def test_a_value_is_one_group_however_it_is_typed():
    typed = ["usa.", "USA", "USA", "\uff35SA", "Côte d'Ivoire", "Côte d\u2019Ivoire"]
    grouping = by_column("nationality", list(enumerate(typed)), [[(0, "Usa")]])
    assert grouping.groups == ["Côte d'Ivoire", "USA"]
    assert (grouping.test.tolist(), grouping.model.tolist()) == ([1, 1, 1, 1, 0, 0], [1])


@pytest.fixture
def scored_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials = Shape(16, 16, 3).trials()
    scores = np.random.default_rng(0).normal(size=len(trials)) + 2 * trials.target
    ids = [f"id{m}/a/0.wav id{t // 3}/b/{t}.wav" for m, t in zip(trials.model, trials.test, strict=True)]
    Path("key.txt").write_text("".join(f"{y:d} {pair}\n" for y, pair in zip(trials.target, ids, strict=True)))
    Path("a.txt").write_text("".join(f"{x} {pair}\n" for x, pair in zip(scores, ids, strict=True)))
    rows = (f"id{n}\tSecret_{n}\t{'fm'[n % 2]}\t{nation}\ttest\n" for n, nation in enumerate(NATIONS))
    Path("meta.csv").write_text("VoxCeleb1 ID\tVGGFace1 ID\tGender\tNationality\tSet\n" + "".join(rows))
    return trials, scores


def test_a_groups_eer_is_that_of_its_trials_alone(scored_key):
    trials, scores = scored_key
    assert main(["score", "--key=key.txt", "a.txt", "--groups=meta.csv", "-o", "out"]) == 0
    table = pd.read_csv("out/groups.csv").query("metric == 'eer'").set_index("group")
    assert list(table.index) == ["female", "male", "India", "Norway", "USA"]
    nation = np.array(NATIONS)
    for name in "India", "Norway", "USA":
        keep = (nation[trials.model] == name) & (nation[trials.test // 3] == name)
        expected = mb.eer(scores[keep & trials.target], scores[keep & ~trials.target])
        assert (table.value[name], table.n[name]) == pytest.approx((expected, keep.sum()), abs=1e-6)
        assert np.isnan(table.ci_low[name]) == (name == "Norway")
    assert mb.load_results("out").set_index("metric").value["eer_female"] == table.value["female"]
    for path in Path("out").glob("[!.]*.*"):
        assert not any(name in path.read_text("utf-8") for name in ("Secret_", "Tuvalu"))

    assert main(["report", "out", "-o", "again"]) == 0
    assert Path("again/groups.csv").read_bytes() == Path("out/groups.csv").read_bytes()
    assert main(["score", "--key=key.txt", "a.txt", "-o", "plain"]) == 0
    assert read_results(Path("plain")).suite.fingerprint == read_results(Path("out")).suite.fingerprint


def test_a_table_of_other_speakers_is_refused(scored_key, capsys):
    Path("meta.csv").write_text("speaker,age\np1,old\np2,young\n")
    assert main(["score", "--key=key.txt", "a.txt", "--groups=meta.csv"]) != 0
    assert "names no speaker or test recording of the key" in capsys.readouterr().err


def grouped_by(text):
    Path("meta.csv").write_text(text)
    results = ScoreFiles(Path("key.txt"), [Path("a.txt")], groups=Path("meta.csv")).results()
    return results, *results.suite.groups


def test_a_speaker_without_a_row_is_counted_and_takes_nobody_elses(scored_key):
    for file in Path("key.txt"), Path("a.txt"):
        file.write_text(file.read_text().replace("id", "").replace("/b/", "/7/"))
    results, age = grouped_by("speaker,age\n" + "".join(f"{n},{n // 8}\n" for n in range(1, 16)))
    assert np.bincount(age.test + 1).tolist() == [3, 21, 24]
    assert results.records[0].note == "3 test recordings are not in the table of groups"


def test_a_table_of_recordings_gives_sex_however_spelled_and_durations_with_gaps(scored_key):
    words = (("F", "female", ""), ("", "m", "Male"))
    rows = (f"id{t // 3}/b/{t}.flac;{words[t // 24][t % 3]};{f'{t},5' * (t > 0)}\n" for t in range(48))
    results, sex, duration = grouped_by("path;Sex;Duration\n" + "".join(rows))
    speakers = np.array(sorted(range(16), key=lambda n: f"id{n}/"))
    assert sex.groups == ["female", "male"]
    assert (sex.model.tolist(), sex.test.tolist()) == (list(speakers // 8), list(speakers.repeat(3) // 8))
    assert results.suite.trials.speaker_sex[results.suite.trials.model_speaker].tolist() == list(
        sex.model + 1
    )
    assert duration.groups == ["under 17 s", "17 to 32 s", "32 s or more"]
    assert np.bincount(duration.test + 1).tolist() == [1, 16, 15, 16]
    with pytest.raises(DataError, match="the duration 'NA' is not a number"):
        grouped_by("speaker,duration\nid1,2.5\nid2,NA\n")


@pytest.mark.parametrize("age", ["0", "1"])
def test_a_note_says_when_trials_follow_their_test_recording(scored_key, age):
    rows = "".join(f"id{t // 3}/b/{t}.wav,{t // 24 if t else age}\n" for t in range(48))
    results, _ = grouped_by("path,age\n" + rows)
    assert any("several values of 'age'" in note for note in Board(results).notes) == (age == "1")
