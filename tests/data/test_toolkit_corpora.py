"""Corpora as Kaldi, NeMo, Common Voice and LibriMix list them."""

import json

import numpy as np
import pytest

from pytest_maskbench.cli import main
from pytest_maskbench.data.audio.reading import read_audio, read_recording
from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.data.corpora.inspection import inspect_recordings
from pytest_maskbench.errors import DataError
from pytest_maskbench.suites.suite import load_suite

LIBRISPEECH = ["61-70968-0000", "61-70970-0000", "121-121726-0000", "121-123852-0000"]


@pytest.fixture
def kaldi(write, save, pcm, tmp_path):
    """A folder with one stereo recording, whose second channel is the first reversed."""
    save("my a.flac", np.stack([pcm, pcm[::-1]], axis=1))

    def kaldi(entry, segment=None):
        write(f"u {entry}\n", "wav.scp")
        write("u s\n", "utt2spk")
        if segment:
            write(f"u u {segment}\n", "segments")
        (recording,) = read_corpus(tmp_path)
        return recording

    return kaldi


@pytest.mark.parametrize(
    ("entry", "segment", "channel"),
    [
        ("flac -c -d -s 'my a.flac' |", None, None),
        (r"/usr/bin/flac -cds my\ a.flac|", None, None),
        ("tools/sph2pipe_v2.5/sph2pipe -f wav -p -c 2 'my a.flac' |", None, 1),
        ("sox -t flac 'my a.flac' -r 16000 -b 16 -e signed -c 1 -t wav - |", None, None),
        ("sox 'my a.flac' -t wav - remix 1 |", None, 0),
        ("ffmpeg -v 8 -i 'my a.flac' -f wav -ar 16000 -acodec pcm_s16le -|", None, None),
        ("my a.flac", "0 -1 0", 0),
        ("my a.flac", "0 3 1", 1),
        ("sph2pipe -f wav -c 2 'my a.flac' |", "0 3 0", 1),
    ],
)
def test_kaldi_decoders_and_channels(kaldi, pcm, entry, segment, channel):
    expected = {0: pcm, 1: pcm[::-1], None: (pcm + pcm[::-1]) / 2}[channel]
    np.testing.assert_array_equal(read_recording(kaldi(entry, segment), 16_000), expected)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("sox -t flac 'my a.flac' -t wav - speed 0.9 |", "'speed' may change the audio"),
        ("sox -v 0.5 'my a.flac' -t wav - |", "'-v' may change"),
        ("sox 'my a.flac' -r 8000 -t wav - |", "resamples 16000 Hz to 8000 Hz"),
        ("sox 'my a.flac' -b 8 -t wav - |", "'-b 8' may change"),
        ("sox 'my a.flac' 'my a.flac' -t wav - |", "may change"),
        ("sph2pipe -f wav -t 1:2 'my a.flac' |", "'-t' may change"),
        ("flac -cd --skip=100 'my a.flac' |", "'--skip=100' may change"),
        ("flac -cd 'my a.flac'|wav-reverberate - - |", r"'\|' may change"),
        ("ffmpeg -i 'my a.flac' -af highpass -f wav - |", "'-af' may change"),
        ("flac -cd 'my a.flac |", "No closing quotation"),
        ("flac -cd b.flac |", "names a file that is not there"),
    ],
)
def test_a_pipeline_that_does_more_than_decode(kaldi, entry, message):
    with pytest.raises(DataError, match=f"line 1: .*{message}"):
        kaldi(entry)


@pytest.mark.parametrize("channel", ["2", "-1", "A", "0 0"])
def test_a_channel_that_is_not_there(kaldi, channel):
    with pytest.raises(DataError, match="channel"):
        inspect_recordings([kaldi("my a.flac", f"0 1 {channel}")], None)


@pytest.mark.parametrize("suffix", ["flac", "ogg"])
def test_channels_are_different_audio(kaldi, save, pcm, tmp_path, suffix):
    save(f"b.{suffix}", np.stack([pcm, pcm[::-1]], axis=1))
    recordings = [kaldi(f"b.{suffix}", f"0 1 {channel}") for channel in "01"]
    assert len({facts.digest for facts in inspect_recordings(recordings, tmp_path / "memo")}) == 2


def test_a_suite_hears_only_the_channel_that_is_picked(write, save, pcm, tmp_path, monkeypatch):
    speech = {f"s{n}u{take}": np.roll(pcm, 1000 * n + take)[:16_000] for n in (1, 2) for take in (1, 2)}
    save("noise.wav", pcm[::-1])
    exported = []
    for channel in (0, 1):
        for name, samples in speech.items():
            save(f"{channel}/{name}.wav", np.stack([pcm[-16_000:]] * channel + [samples], axis=1))
        write("".join(f"{name} {name}.wav\n" for name in speech), f"{channel}/wav.scp")
        write("".join(f"{name} {name} 0 1 {channel}\n" for name in speech), f"{channel}/segments")
        write("".join(f"{name} {name[:2]}\n" for name in speech), f"{channel}/utt2spk")
        suite = write(f"speech: {channel}\nnoises: {{name: n, path: noise.wav}}\nsnrs_db: 0", "suite.yaml")
        out = tmp_path / f"out{channel}"
        assert main(["export", f"--suite={suite}", "-o", str(out)]) == 0
        exported.append([read_audio(path)[0] for path in sorted(out.rglob("*.wav"))])
        monkeypatch.setenv("MASKBENCH_CACHE", str(tmp_path / "empty"))  # the two share a fingerprint
    assert exported[0]
    np.testing.assert_array_equal(*exported)


@pytest.mark.parametrize("prefix", ["", "lbi-"])
def test_a_readers_chapters_are_one_speaker(write, tmp_path, prefix):
    for name in LIBRISPEECH:
        write("", f"{name}.flac")
    write("".join(f"{prefix}{name} flac -c -d -s {name}.flac |\n" for name in LIBRISPEECH), "wav.scp")
    write("".join(f"{prefix}{name} {prefix}{name[:-5]}\n" for name in LIBRISPEECH), "utt2spk")
    table = write("wav,spk_id\n" + "".join(f"{name}.flac,{prefix}{name[:-5]}\n" for name in LIBRISPEECH))
    expected = [(prefix + name.split("-")[0], name.split("-")[1]) for name in LIBRISPEECH]
    for corpus in ((tmp_path,), (tmp_path, "kaldi"), (table,)):
        assert [(r.speaker, r.session) for r in read_corpus(*corpus)] == expected


def test_stated_speakers_are_checked_too(write, tmp_path):
    for name in LIBRISPEECH:
        write("", f"{name}.flac")
    table = write("path,speaker\n" + "".join(f"{n}.flac,{n.split('-')[1]}\n" for n in LIBRISPEECH))
    with pytest.raises(DataError, match=r"file names give other speakers.*layout: manifest"):
        read_corpus(table)
    assert len(read_corpus(table, "manifest")) == 4
    write("", "a.wav")
    write("u1 a.wav\nu2 a.wav\n", "wav.scp")
    write("u1 u1\nu2 u2\n", "utt2spk")
    with pytest.raises(DataError, match="each utterance is its own speaker"):
        read_corpus(tmp_path)


def test_common_voice(write):
    sentences = ['"It was late, and', "nobody came.", '"Go," he said.', 'That was all."']
    rows = ["client_id\tpath\tsentence\tup_votes\tage\tgender\taccents"]
    for n, (text, gender) in enumerate(
        zip(sentences, ["female_feminine", "male_masculine", "male", ""], strict=True)
    ):
        write("", f"clips/{n}.mp3")
        rows.append(f"c{n}\t{n}.mp3\t{text}\t2\tteens\t{gender}\t{'Scots,Welsh' * n}")
    recordings = read_corpus(write("\n".join(rows), "test.tsv"))
    assert [r.text for r in recordings] == sentences
    assert [r.sex for r in recordings] == ["female", "male", "male", None]
    assert recordings[1].attributes == {"up_votes": "2", "age": "teens", "accents": "Scots,Welsh"}


def test_nemo(write, save, pcm):
    path = save("audio/a.wav", pcm)
    save("audio/b.wav", pcm)
    lines = [
        {"audio_filepath": str(path), "offset": 0, "duration": 1.0, "label": 7, "text": "One", "Room": 1.5},
        {"audio_filepath": str(path), "offset": 1.5, "duration": 0.5, "label": "7", "tags": []},
        {"audio_filepath": "audio/b.wav", "duration": None, "speaker": "007", "gender": "F", "label": "x"},
    ]
    recordings = read_corpus(write("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), "test.json"))
    assert [(r.speaker, r.text, r.sex, r.attributes) for r in recordings] == [
        ("007", None, "female", {"label": "x"}),
        ("7", "One", None, {"room": "1.5"}),
        ("7", None, None, {}),
    ]
    assert len({r.id for r in recordings}) == 3
    assert recordings[1].session == recordings[2].session != recordings[0].session
    for recording, samples in zip(recordings, [pcm, pcm[:16_000], pcm[24_000:32_000]], strict=True):
        np.testing.assert_array_equal(read_recording(recording, 16_000), samples)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"audio_filepath": "b.wav", "label": "s"', "is not a JSON object"),
        ('{"audio_filepath": "b.wav", "label": null}', "no label or speaker"),
        ('{"audio_filepath": ["b.wav"], "label": "s"}', "no audio_filepath"),
        ('{"audio_filepath": "b.wav", "label": "s", "offset": NaN}', "offset 'NaN' is not a number"),
        ('{"audio_filepath": "a.wav", "label": "s", "offset": 0}', "is on line 1 too"),
    ],
)
def test_nemo_faults(write, line, message):
    write("", "a.wav"), write("", "b.wav")
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        read_corpus(write('{"audio_filepath": "a.wav", "label": "s"}\n' + line, "test.json"))


def test_a_manifest_of_pairs_may_use_a_file_twice(write):
    for name in ("s1/m", "s2/m", "mix/m", "mix/n"):
        write("", f"{name}.wav")
    rows = "s1/m.wav,mix/m.wav,ann\ns1/m.wav,mix/n.wav,ann\ns2/m.wav,mix/m.wav,bob\n"
    recordings = read_corpus(write("path,mixture_path,speaker\n" + rows))
    assert [(r.id, r.noisy_path.name, r.speaker) for r in recordings] == [
        ("s1/m.wav+mix/m.wav", "m.wav", "ann"),
        ("s1/m.wav+mix/n.wav", "n.wav", "ann"),
        ("s2/m.wav", "m.wav", "bob"),
    ]
    with pytest.raises(DataError, match="line 2: the noisy is empty"):
        read_corpus(write("path,noisy\ns1/m.wav,\n"))


def test_a_manifest_of_pairs_makes_the_suite_that_its_folders_do(real_data, write):
    folder = real_data / "voicebank"
    clean = sorted((folder / "clean").iterdir())
    write("clean,noisy\n" + "".join(f"{path},{folder / 'noisy' / path.name}\n" for path in clean), "list.csv")
    write("".join(f"{path.stem} Words of {path.stem}\n" for path in clean), "text")
    listed = load_suite(str(write("speech: {path: list.csv, text: text}", "a.yaml")))
    folders = load_suite(str(write(f"speech:\n  path: {folder}/clean\n  noisy: {folder}/noisy", "b.yaml")))
    assert listed.paired
    assert [c.name for c in listed.conditions["mask"]] == ["paired"]
    assert [(u.digest, u.noisy_digest) for u in listed.roles.test] == [
        (u.digest, u.noisy_digest) for u in folders.roles.test
    ]
    assert {u.recording.text for u in listed.roles.test} == {f"Words of {path.stem}" for path in clean}


def test_shorten_is_named(write):
    header = b"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i 8000\nsample_rate -i 8000\n"
    header += (
        b"sample_n_bytes -i 2\nsample_byte_format -s2 01\nsample_coding -s26 pcm,embedded-shorten-v2.00\n"
    )
    with pytest.raises(DataError, match=r"Shorten.*sph2pipe"):
        read_audio(write((header + b"end_head\n").ljust(1024) + b"ajkg\2" + bytes(4000), "a.sph"))
