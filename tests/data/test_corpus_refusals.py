"""Corpora that would be misread. No audio is opened, so the files are empty."""

import pytest

from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.errors import DataError


@pytest.fixture
def tree(write, tmp_path):
    def tree(names):
        for name in names.split():
            write("", name)
        return tmp_path

    return tree


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("train/ann/1.wav test/bob/1.wav", r"test, train would be taken for speakers.*test \(speakers\)"),
        ("clean_testset_wav/p232_001.wav noisy_testset_wav/p232_001.wav", "would be taken for speakers"),
        ("male/bob/1.wav female/ann/1.wav", "would be taken for speakers"),
        ("corpus/ann/1.wav corpus/bob/1.wav", "corpus would be the only speaker"),
        ("a/ann/1.wav a/bob/1.wav a/cy/1.wav b/di/1.wav b/ed/1.wav b/flo/1.wav", "may be groups"),
        ("a/spk1/1.wav a/spk2/1.wav b/spk3/1.wav", "may be groups"),
        ("70968/61-70968-0000.flac 70970/61-70970-0000.flac", "file names give other speakers"),
        ("0/0_ann_0.wav 0/0_bob_0.wav 1/1_ann_0.wav", "file names give other speakers"),
        ("red_1.wav blue_1.wav", "nothing shows that blue, red are speakers"),
        ("ann/red_1.wav ann/blue_1.wav", "nothing shows that blue, red are speakers"),
        ("ann/1.wav bob/day/1.wav", "mixed depths, such as .*bob/day/1.wav"),
        ("stray.wav id10001/v/1.wav id10002/v/1.wav", "mixed depths"),
        ("TRAIN/DR1/FABC0/SA1.WAV TEST/DR1/MABC0/SA1.WAV", r"TEST \(timit\), TRAIN \(timit\)"),
        ("1.wav 2.wav", "fits no `layout:`.*CSV manifest"),
        ("ann/1.wav bob/1.m4a", r"1\.m4a cannot be decoded"),
        ("notes.txt", "holds no audio"),
    ],
)
def test_a_doubtful_folder_is_explained(tree, names, message):
    with pytest.raises(DataError, match=message):
        read_corpus(tree(names))


def test_one_voxceleb_speaker_is_not_a_corpus(tree):
    with pytest.raises(DataError, match="folder of one speaker"):
        read_corpus(tree("id10001/a/1.wav id10001/b/1.wav") / "id10001")


@pytest.mark.parametrize(
    "names",
    [
        "devon/1.wav valerie/1.wav tess/1.wav",
        "test01/1.wav test02/1.wav test03/1.wav test04/1.wav test05/1.wav",
        "ann/a/1.wav ann/b/1.wav ann/c/1.wav bob/a/1.wav bob/b/1.wav bob/c/1.wav",
        "ann/ann1/1.wav ann/ann2/1.wav ann/ann3/1.wav bob/bob1/1.wav bob/bob2/1.wav",
        "ann/1.wav ann/1.m4a bob/1.wav",
    ],
)
def test_ordinary_speakers_raise_no_doubt(tree, names):
    assert {r.speaker for r in read_corpus(tree(names))} == {name.split("/")[0] for name in names.split()}


def test_naming_the_layout_settles_a_doubt_but_must_fit(tree):
    folder = tree("train/1.wav test/1.wav")
    assert [r.speaker for r in read_corpus(folder, "speakers")] == ["test", "train"]
    with pytest.raises(DataError, match=r"does not fit `layout: timit`.*It fits `layout: speakers`"):
        read_corpus(folder, "timit")
    with pytest.raises(DataError, match="no layout 'timmit'"):
        read_corpus(folder, "timmit")


def test_a_kaldi_pipeline_is_never_run(write, tmp_path):
    write("", "a.wav")
    write(f"u1 a.wav\nu2 touch {tmp_path / 'ran'} |\n", "wav.scp")
    write("u1 s\nu2 s\n", "utt2spk")
    with pytest.raises(DataError, match=r"wav\.scp, line 2: 'touch .* is a shell pipeline"):
        read_corpus(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("wav.scp", "u1 a.wav\nu1 a.wav", "line 2: 'u1' is on line 1 too"),
        ("wav.scp", "u1 b.wav", "line 1: 'b.wav' is not a file"),
        ("utt2spk", "u2 s", "only one of utt2spk and wav.scp lists u1, u2"),
        ("utt2spk", "u1 s t", "line 1.*one speaker"),
        ("segments", "u1 u1 2 1", "line 1.*a later end"),
        ("segments", "u1 u1 0 nan", "line 1.*a later end"),
        ("segments", "u1 r9 0 1", "line 1: found 'r9'"),
        ("spk2gender", "s x", "line 1: found 'x'"),
    ],
)
def test_kaldi_faults(write, tmp_path, name, text, message):
    for file, content in {"a.wav": "", "wav.scp": "u1 a.wav", "utt2spk": "u1 s", name: text}.items():
        write(content, file)
    with pytest.raises(DataError, match=message):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.wav,ann", "needs a header with the columns path, speaker"),
        ("path,speaker", "no rows"),
        ("path,speaker\na.wav,ann\n\n./a.wav,bob", "line 4: './a.wav' is on line 2 too"),
        ("path,speaker\nc.wav,ann", "line 2: 'c.wav' is not a file"),
        ("path,speaker\na.wav,ann\nb.wav,", "line 3: the speaker is empty"),
        ("path,speaker,session\na.wav,ann,1\nb.wav,ann,", "line 3: the session is empty"),
        ("path,speaker\na.wav,ann\nb.wav,Ann", "line 3: 'Ann' may be the speaker 'ann'"),
        ("path,speaker\na.wav,ann\nb.wav,ann.", "line 3: 'ann.' may be the speaker 'ann'"),
        ("file,wav,speaker\na.wav,b.wav,ann", "'file' and 'wav' could each be the path"),
        ("a.wav,ann\npath,speaker\nb.wav,bob", "line 1: this row looks like data"),
    ],
)
def test_manifest_faults(tree, write, text, message):
    tree("a.wav b.wav")
    with pytest.raises(DataError, match=message):
        read_corpus(write(text))
