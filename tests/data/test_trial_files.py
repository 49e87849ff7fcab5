import random

import pytest

from pytest_maskbench.data.trials.files import key_speakers, read_key, read_scores
from pytest_maskbench.errors import DataError

# A title or a header, and the form of a row: enrol, test, label as a digit or a word, and score.
KEYS = {
    "voxceleb": ("", "{l} {e} {t}"),
    "kaldi": ("", "{e}\t{t} {word}"),
    "wespeaker": ("", "{e} {t} {s} {word}"),
    "nist": ("modelid\tsegmentid\tside\ttargettype\tgender\n", "{e}\t{t}\ta\t{word}\tf"),
    "spreadsheet": ("\ufeffOur trials\r\n\r\nLeft;Right;Same\r\n", "{e};{t};{l}\r"),
    "column called target": ("enroll_utt,test_utt,target\n", "{e},{t},{word}"),
}
SCORES = {
    "voxsrc": ("", "{s} {e} {t}"),
    "kaldi": ("# made on a Monday\n", "{e} {t} {s}"),
    "wespeaker": ("", "{e} {t} {s} {word}"),
    "speechbrain": ("", "{e} {t} {l} {s}"),
    "nist": ("modelid\tsegmentid\tside\tLLR\n", "{e}\t{t}\ta\t{s}"),
    "spreadsheet": ("\ufeffOur scores;;\r\nCosine;Probe;Gallery\r\n", "{comma};{t};{e}\r"),
}
KEY = "1 a1 a2\n0 a1 b2\n0 b1 a2\n"


def lines(form, trials):
    header, row = form
    return header + "".join(
        row.format(e=e, t=t, l=label, word=["nontarget", "target"][label], s=s, comma=s.replace(".", ","))
        + "\n"
        for e, t, label, s in trials
    )


def listed(key, scores):
    columns = zip(key.enrol, key.test, key.target, scores.values, strict=True)
    return [(key.enrol_ids[e], key.test_ids[t], target, score) for e, t, target, score in columns]


def check_round_trip(write, key_form, score_form, trials):
    key = read_key(write(lines(key_form, trials)))
    scores = read_scores(write(lines(score_form, random.Random(0).sample(trials, len(trials)))), key)
    assert listed(key, scores) == sorted((e, t, label, float(s)) for e, t, label, s in trials)
    assert scores.extra == 0


@pytest.fixture(scope="module")
def voxsrc(real_data):
    key, scores = (
        (real_data / "voxsrc2021" / n).read_text().splitlines() for n in ("trials.txt", "scores.txt")
    )
    by_trial = {(e, t): score for score, e, t in map(str.split, scores)}
    return [(e, t, int(label), by_trial[e, t]) for label, e, t in map(str.split, key)]


@pytest.mark.parametrize(("key_form", "score_form"), list(zip(KEYS, SCORES, strict=True)))
def test_voxsrc_reads_the_same_in_every_layout_and_order(write, voxsrc, key_form, score_form):
    check_round_trip(write, KEYS[key_form], SCORES[score_form], voxsrc)


@pytest.mark.parametrize(("key_form", "score_form"), list(zip(KEYS, SCORES, strict=True)))
@pytest.mark.parametrize(
    ("enrol", "test"),
    [
        (["007", "07", "7"], ["1", "01", "2"]),
        (["NA", "ann", "null"], ["x", "Zoë", "y"]),
        (["utt1", "utt3"], ["utt2", "utt4"]),
    ],
)
def test_awkward_ids(write, key_form, score_form, enrol, test):
    trials = [(e, t, int(i == j), f"{i - j}.25") for i, e in enumerate(enrol) for j, t in enumerate(test)]
    check_round_trip(write, KEYS[key_form], SCORES[score_form], trials)


def test_a_sorted_key_whose_first_ids_look_like_labels(write):
    trials = [(str(e), str(t), int(t % 3 == e), "0.5") for e in range(3) for t in range(300)]
    check_round_trip(write, KEYS["voxceleb"], SCORES["voxsrc"], trials)


@pytest.mark.parametrize(
    ("key_row", "score_row"),
    [
        ("{l} {e}.wav {t}.wav", "{e} {t} {l} {s}"),
        ("{l} {e} {t}", "{e}.flac {t}.flac {s}"),
        ("{l} {e}.wav {t}.wav", "{e}.wav*{t}.wav {s} {l}"),
        ("{e}*{t} {l}", "{e}*{t} {s}"),
        ("{e} {t} {word}", "{e} {t} {s} {word} 9.1000 8.7000 0.2100 0.1900"),
        ("{e} {t} bonafide {word}", "{e} {t} {s} {word}"),
        ("{l} {e}*1 {t}", "{e}*1 {t} {s}"),
    ],
    ids=["speechbrain", "suffix added", "espnet", "espnet's key", "wespeaker", "asvspoof", "star in an id"],
)
def test_toolkits_own_spellings(write, key_row, score_row):
    # With a suffix, `a-1` sorts before `a`.
    trials = [("a", "a2", 1, "1.5"), ("a-1", "a2", 0, "2.5"), ("b", "b", 1, "3.5"), ("b", "b-1", 0, "4.5")]
    key = read_key(write(lines(("", key_row), trials)))
    scores = read_scores(write(lines(("", score_row), trials[::-1])), key)
    found = {
        (e.removesuffix(".wav").removesuffix("*1"), t.removesuffix(".wav"), target, str(score))
        for e, t, target, score in listed(key, scores)
    }
    assert (found, scores.extra) == (set(trials), 0)


def test_a_suffix_that_tells_ids_apart_is_kept(write):
    key = read_key(write("1 a.wav b.wav\n0 a.wav b.mp3\n0 a.wav c.wav"))
    with pytest.raises(DataError, match="missing for 3"):
        read_scores(write("a b 0.5\na c 0.5"), key)


def test_spoofs_are_counted_and_left_out(write):
    path = write("m1 t1 bonafide target\nm1 t2 bonafide nontarget\nm1 t3 A07 spoof\nm2 t4 A08 spoof\n", "key")
    key = read_key(path, skip_spoofs=True)
    scores = read_scores(write("m1 t3 .7\nm1 t2 .1\nm1 t1 .9\nm1 t5 .2\n"), key)
    assert listed(key, scores) == [("m1", "t1", True, 0.9), ("m1", "t2", False, 0.1)]
    assert (key.enrol_ids, key.test_ids, len(key.spoofs), scores.extra) == (["m1"], ["t1", "t2"], 2, 1)
    with pytest.raises(DataError, match="line 2: the label 'spoof' of 'm1 t2' contradicts"):
        read_scores(write("m1 t1 .9 target\nm1 t2 .1 spoof\n"), key)
    with pytest.raises(DataError, match="line 3: this is a spoof trial, one of 2"):
        read_key(path)


def test_extra_trials_are_counted(write):
    scores = read_scores(write("b1 b2 9\nb1 a2 3\nc1 a2 9\na1 a2 1\na1 b2 2\n", "s"), read_key(write(KEY)))
    assert (scores.values.tolist(), scores.extra) == ([1, 2, 3], 2)


def test_backslashes_and_decomposed_accents_join(write):
    key = read_key(write("1 é/1 é/2\n0 é/1 b/2\n"))
    scores = read_scores(write("e\u0301\\1 é\\2 1.5\né\\1 b\\2 0.5\n"), key)
    assert scores.values.tolist() == [0.5, 1.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1 a2 1\na1 b2 2\n", "missing for 1 of the key's 3 trials, such as 'b1 a2'"),
        ("a1 a2 1\na1 b2 2\nb1.wav a2 3", "Line 3 has 'b1.wav a2', which the key lacks"),
        ("a2 a1 1\nb2 a1 2\na2 b1 3", "may be swapped"),
        ("a1 a2 1\na1 b2 2\nb1 a2 3\n\na1 b2 2", "line 5: the trial 'a1 b2' is repeated from line 2"),
        ("a1 a2 1\na1 b2 nan\nb1 a2 3", "line 2: the score 'nan' is not a finite number"),
        ("a1 a2 -inf\na1 b2 2\nb1 a2 3", "line 1: the score '-inf'"),
        ("a1 a2 None\na1 b2 2\nb1 a2 3", "line 1: the score 'None'"),
        ("a1 a2 1\na1 b2 2\nb1 a2", "line 3: 'b1 a2' has 2 cells"),
        ("a1 a2 1 .5\na1 b2 1 .2\nb1 a2 0 .3", "line 2: the label '1' of 'a1 b2' contradicts the key"),
        (
            "a1 a2 .1 nan\na1 b2 .2 .4\nb1 a2 .3 .5",
            "'enrol,test,score,-' or 'enrol,test,-,score'.*--score-columns",
        ),
        ("bonafide target 0.9\nbonafide nontarget 0.6\nA07 spoof 0.1\n", "has no ids"),
        ("0.9 1\n0.6 0\n0.1 0\n", "has no ids"),
        ("score\n0.9\n0.6\n0.1\n", "has no ids"),
        ("a1 a2\na1 b2\n", "Expected an enrolment id, a test id and a score"),
    ],
)
def test_score_faults(write, text, message):
    with pytest.raises(DataError, match=f"mine.txt.*{message}"):
        read_scores(write(text, "mine.txt"), read_key(write(KEY)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1 a2 tagret\na1 b2 nontarget\nb1 b2 target", "line 1: the label 'tagret'"),
        ("x9f3 77qe ?\nab12 c3d4 0\n5e6f 7g8h 1", "line 1: the label '[?]'"),
        ("a1 a2\n" + KEY, "line 1: 'a1 a2' has 2 cells"),
        (KEY + "2 b1 b2", "line 4: the label '2'"),
        (KEY + "-1 b1 b2", "line 4: the label is -1, but others are 0"),
        (KEY + "0 a1 a2", "line 4: the trial 'a1 a2' is repeated from line 1"),
        ("1 a1 a2\n1 b1 b2", "no non-target trials"),
        (
            "1 5 1\n0 6 1\n1 7 0",
            "'label,enrol,test' or 'enrol,test,label'|'enrol,test,label' or 'label,enrol,test'",
        ),
        ("1,a1,a2\nlabel,enrol,test\n0,a1,b2\n1,b1,b2", "line 1: this row looks like data"),
    ],
)
def test_key_faults(write, text, message):
    with pytest.raises(DataError, match=message):
        read_key(write(text))


@pytest.mark.parametrize("layout", ["test,enrol,-,score", "Right, left, S-Norm"])
def test_columns_can_be_chosen_by_place_or_by_name(write, layout):
    path = write("Left,Right,Score,S norm\na2,a1,.1,1.5\nb2,a1,.2,2.5\na2,b1,.3,3.5\n", "s")
    assert read_scores(path, read_key(write(KEY)), layout).values.tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("layout", ["", "enrol,test", "enrol,enrol,label", "-,enrol,test,label", "x,y,z"])
def test_a_choice_that_does_not_fit(write, layout):
    with pytest.raises(DataError, match="does not fit --key-columns"):
        read_key(write(KEY), layout)


def test_voxsrc_speakers_come_from_the_paths(real_data):
    key = read_key(real_data / "voxsrc2021/trials.txt")
    enrol, test = key_speakers(key, None)
    pairs = set(zip([name[:7] for name in key.enrol_ids + key.test_ids], [*enrol, *test], strict=True))
    assert len(pairs) == len(dict(pairs)) == len({number for _, number in pairs})


@pytest.mark.parametrize("form", ["/data/wav/id1000{0}/v{1}/1.wav", "id1000{0}-v-{1}-00001", "s{0}/{1}.wav"])
def test_speakers_from_other_forms_of_path(write, form):
    trials = [(form.format(e, 1), form.format(t, 2), int(e == t), "") for e in (1, 2) for t in (1, 2, 3)]
    enrol, test = key_speakers(read_key(write(lines(KEYS["voxceleb"], trials))), None)
    assert (enrol.tolist(), test.tolist()) == ([0, 1], [0, 1, 2])


@pytest.mark.parametrize("text", [KEY, "1 wav/a1 wav/a2\n0 wav/a1 wav/b2", "1 x/a1 y/a2\n0 x/a1 y/b2"])
def test_speakers_are_unknown_unless_the_labels_bear_them_out(write, text):
    assert key_speakers(read_key(write(text)), None) is None


@pytest.mark.parametrize("text", ["a1 A\na2 A\nb1 B\nb2 B", "a2 a1\nb2 b1", "a2 A\nb1 B\nb2 B"])
def test_speakers_from_utt2spk(write, text):
    enrol, test = key_speakers(read_key(write(KEY)), write(text, "utt2spk"))
    assert enrol.tolist() == test.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1 A\na2 A\nb1 B\nb2 A", "'a1 b2' is a non-target trial, but has one"),
        ("a2 A", "no speaker for 'b2'"),
    ],
)
def test_utt2spk_is_checked(write, text, message):
    with pytest.raises(DataError, match=message):
        key_speakers(read_key(write(KEY)), write(text, "utt2spk"))
