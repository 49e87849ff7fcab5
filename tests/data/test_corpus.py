"""Real speech, rearranged into each layout."""

import itertools

import numpy as np
import pytest
import soundfile

from pytest_maskbench.data.audio.reading import read_recording
from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.data.corpora.inspection import inspect_recordings
from pytest_maskbench.errors import DataError

# Speaker, session and take of each utterance.
PLAN = list(itertools.product((1, 2, 3), (1, 2), (1, 2)))


@pytest.fixture(scope="module")
def speech(real_data):
    paths = sorted((real_data / "LibriSpeech/test-clean").rglob("*.flac"))[::50][: len(PLAN)]
    return [soundfile.read(path, 16_000, dtype="int16")[0] for path in paths]


@pytest.fixture
def arrange(speech, save):
    def arrange(pattern, **options):
        names = [pattern.format(s=s, c=c, t=t) for s, c, t in PLAN]
        for name, samples in zip(names, speech, strict=True):
            save(name, samples, **options)
        return names

    return arrange


@pytest.fixture
def check(speech):
    """The corpus must hold the speech, in order, with the plan's speakers and perhaps its sessions."""

    def check(recordings, speaker, session=None):
        assert [r.speaker for r in recordings] == [speaker.format(s=s) for s, _, _ in PLAN]
        assert [r.session for r in recordings] == [session and session.format(s=s, c=c) for s, c, _ in PLAN]
        for recording, samples in zip(recordings, speech, strict=True):
            np.testing.assert_array_equal(read_recording(recording, 16_000) * 32768, samples)
        assert len({facts.digest for facts in inspect_recordings(recordings, None)}) == len(PLAN)
        return recordings

    return check


@pytest.mark.parametrize(
    ("pattern", "speaker", "session"),
    [
        ("{s}/{s}{c}/{s}-{s}{c}-000{t}.flac", "{s}", "{s}{c}"),
        ("id1000{s}/video{s}{c}/0000{t}.wav", "id1000{s}", "video{s}{c}"),
        ("Zoë {s}/visit {c}/{t}.WAV", "Zoë {s}", "visit {c}"),
        ("00{s}/{c}{t}.flac", "00{s}", None),
        ("p22{s}/p22{s}_0{c}{t}.wav", "p22{s}", None),
        ("p22{s}_0{c}{t}.wav", "p22{s}", None),
        ("{c}_talker{s}_{t}.wav", "talker{s}", None),
    ],
)
def test_trees(arrange, check, write, tmp_path, pattern, speaker, session):
    names = arrange(pattern)
    for litter in [".DS_Store", "._x.wav", "__MACOSX/a/b/c/x.wav", "README.txt"]:
        write("litter", litter)
    assert [r.id for r in check(read_corpus(tmp_path), speaker, session)] == names


def test_voxceleb_from_above_its_wav_folder(arrange, check, write, tmp_path):
    arrange("wav/id1000{s}/v{c}/0000{t}.wav")
    header = "VoxCeleb1 ID\tVGGFace1 ID\tGender\tNationality\tSet\n"
    write(header + "id10001\tA._B\tm\tNew Zealand\tdev\nid10002\tC\tf\tUK\ttest\n", "vox1_meta.csv")
    recordings = check(read_corpus(tmp_path), "id1000{s}", "v{c}")
    assert recordings[0].id == "id10001/v1/00001.wav"
    assert [r.sex for r in recordings[::4]] == ["male", "female", None]
    assert [r.attributes.get("nationality") for r in recordings[::4]] == ["New Zealand", "UK", None]
    assert len(set(recordings)) == len(PLAN)


def test_vctk_microphones_are_one_utterance(arrange, check, write, tmp_path):
    for microphone in "21":
        arrange("wav48_silence_trimmed/p22{s}/p22{s}_0{c}{t}_mic" + microphone + ".flac")
    (tmp_path / "wav48_silence_trimmed/p223/p223_022_mic1.flac").unlink()
    write(
        "ID  AGE  GENDER  ACCENTS\np221  23  F    English\n222  22  M    Irish  County  Down (no text)\n",
        "speaker-info.txt",
    )
    write("A first sentence.\n", "txt/p221/p221_011.txt")
    recordings = check(read_corpus(tmp_path), "p22{s}")
    assert [r.id[-9:-5] for r in recordings] == ["mic1"] * 11 + ["mic2"]
    assert [r.sex for r in recordings[::4]] == ["female", "male", None]
    assert recordings[4].attributes == {"age": "22", "accents": "Irish", "region": "County Down"}
    assert [r.text for r in recordings[:2]] == ["A first sentence.", None]


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_timit(arrange, check, write, tmp_path, case):
    pattern = case("TEST/DR") + "{s}" + case("/FABC") + "{s}" + case("/SI") + "{c}{t}" + case(".WAV")
    arrange(pattern, format="NIST")
    arrange(pattern + ".wav")
    write("0 16000 A first sentence.\n", case("TEST/DR1/FABC1/SI11.TXT"))
    first = check(read_corpus(tmp_path / case("TEST")), case("FABC") + "{s}")[0]
    assert (first.id, first.sex, first.text) == (case("DR1/FABC1/SI11.WAV"), "female", "A first sentence.")


def test_kaldi(arrange, check, write, tmp_path):
    names = arrange("my audio/{s}{c}{t}.wav")
    write("".join(f"u{n} {name}\r\n" for n, name in enumerate(names)), "data/test/wav.scp")
    write("".join(f"u{n}\t0{s}\n" for n, (s, _, _) in enumerate(PLAN)), "data/test/utt2spk")
    write("01 f\n02 m\n", "data/test/spk2gender")
    write("u0 two words\n", "data/test/text")
    first = check(read_corpus(tmp_path / "data/test"), "0{s}")[0]
    assert (first.id, first.sex, first.text) == ("u0", "female", "two words")


def test_kaldi_segments(speech, save, check, write, tmp_path):
    paths = {
        f"r{s}{c}": save(f"{s}{c}.flac", np.concatenate(speech[2 * n : 2 * n + 2]))
        for n, (s, c, _) in enumerate(PLAN[::2])
    }
    write("".join(f"{name} {path}\n" for name, path in paths.items()), "wav.scp")
    write("".join(f"u{s}{c}{t} r{s}{c} {['0 1.0', '1 -1'][t - 1]}\n" for s, c, t in PLAN), "segments")
    write("".join(f"u{s}{c}{t} s{s}\n" for s, c, t in PLAN), "utt2spk")
    check(read_corpus(tmp_path), "s{s}", "r{s}{c}")


def test_manifest(arrange, check, write):
    names = arrange("lab/the audio/é{s}{c}{t}.wav")
    rows = [
        f"F;{name[4:].replace('/', chr(92))};00{s};{c};NA;late;"
        for name, (s, c, _) in zip(names, PLAN, strict=True)
    ]
    lines = [
        "\ufeffOur corpus;;;",
        "",
        "Gender;File Name;Speaker ID;SESSION;Text;Notes",
        *reversed(rows),
        ";;;",
    ]
    first = check(read_corpus(write("\r\n".join(lines), "lab/list.csv")), "00{s}", "{c}")[0]
    assert (first.id, first.sex, first.text) == ("the audio/é111.wav", "female", "NA")
    assert first.attributes == {"notes": "late"}


def test_paired_folders(arrange, check, tmp_path):
    clean, noisy = tmp_path / "clean", tmp_path / "noisy"
    arrange("clean/p23{s}_0{c}{t}.wav")
    names = arrange("noisy/p23{s}_0{c}{t}.flac")
    recordings = check(read_corpus(clean, noisy=noisy), "p23{s}")
    assert [r.noisy_path for r in recordings] == [tmp_path / name for name in names]
    (noisy / "p231_011.flac").replace(noisy / "p239_011.flac")
    with pytest.raises(DataError, match=r"no partner: .*p231_011\.wav, .*p239_011\.flac"):
        read_corpus(clean, noisy=noisy)
    with pytest.raises(DataError, match="needs another folder"):
        read_corpus(clean, noisy=clean)


def test_the_real_spoken_digits(real_data):
    recordings = read_corpus(real_data / "fsdd")
    assert len(recordings) == 600
    assert len({r.speaker for r in recordings}) == 6
    assert {r.text for r in recordings} == set("0123456789")


def test_the_real_librispeech_subsets_are_not_speakers(real_data):
    with pytest.raises(DataError, match=r"dev-clean \(librispeech\), test-clean \(librispeech\)"):
        read_corpus(real_data / "LibriSpeech")
