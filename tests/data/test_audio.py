import struct

import numpy as np
import pytest
import soundfile

from pytest_maskbench.data.audio import reading as audio
from pytest_maskbench.data.audio.reading import audio_files, read_audio, read_recording
from pytest_maskbench.data.recording import Recording, natural_key
from pytest_maskbench.errors import DataError


def test_channels_are_averaged(save, pcm):
    samples, rate = read_audio(save("é b.wav", np.stack([pcm, pcm / 2], axis=1), subtype="PCM_24"))
    assert (samples.dtype, rate) == (np.float32, 16_000)
    np.testing.assert_array_equal(samples, 0.75 * pcm)


@pytest.mark.parametrize("rate", [8000, 44_100, 48_000])
def test_a_tone_keeps_its_pitch_and_phase_at_another_rate(save, rate):
    path = save("tone.wav", 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate), rate)
    expected = 0.5 * np.sin(2 * np.pi * 440 * np.arange(16_000) / 16_000)
    np.testing.assert_allclose(read_audio(path, 16_000)[0][500:-500], expected[500:-500], atol=1e-3)


def test_segments(save, pcm, monkeypatch):
    monkeypatch.setattr(audio, "_BLOCK_FRAMES", 7000)
    path = save("a.flac", pcm)
    segment = Recording("a", path, "s", start=0.5, end=2.0)
    np.testing.assert_array_equal(read_recording(segment, 16_000), pcm[8000:32_000])
    np.testing.assert_array_equal(read_audio(path, start=2.0, end=3.01)[0], pcm[32_000:])
    with pytest.raises(DataError, match=r"lasts 3\.00 s, so it has no segment from 2 to 9 s"):
        read_audio(path, start=2, end=9)


@pytest.mark.parametrize("kept", [0.7, 0.995])
@pytest.mark.parametrize(
    "kind", ["WAV", "WAVEX", "RF64", "W64", "AIFF", "AU", "CAF", "NIST", "FLAC", "OGG", "MP3"]
)
def test_a_cut_file_is_refused_and_a_whole_one_is_not(save, pcm, kind, kept):
    path = save("cut.audio", pcm, format=kind)
    assert len(read_audio(path)[0]) == len(pcm)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(DataError, match=r"cut\.audio is truncated"):
        read_audio(path)


def test_a_cut_wav_with_long_tags(tmp_path, pcm):
    path = tmp_path / "tagged.wav"
    with soundfile.SoundFile(path, "w", 16_000, 1) as sound:
        sound.title = sound.comment = sound.artist = "x" * 900
        sound.write(pcm)
    assert len(read_audio(path)[0]) == len(pcm)
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(DataError, match="truncated"):
        read_audio(path)


def test_an_ogg_file_cut_between_pages(save, pcm):
    path = save("cut.ogg", pcm)
    path.write_bytes(path.read_bytes().rpartition(b"OggS")[0])
    with pytest.raises(DataError, match="truncated"):
        read_audio(path)


@pytest.mark.parametrize("size", [0, 0x7FFF_F000, 0x7FFF_FFFF, 0xFFFF_FFFF])
def test_a_streamed_wav_is_read_whole(save, write, pcm, size):
    whole = save("a.wav", pcm).read_bytes()
    riff, data = struct.pack("<I", min(size + 36, 0xFFFF_FFFF)), struct.pack("<I", size)
    path = write(whole[:4] + riff + whole[8:40] + data + whole[44:], "streamed.wav")
    np.testing.assert_array_equal(read_audio(path)[0], pcm)


def test_unusable_files_are_named(save, write, tmp_path):
    for path, problem in [
        (write(b"", "nothing.wav"), "is empty"),
        (save("header.wav", np.zeros(0)), "is empty"),
        (save("nan.wav", np.array([0, np.nan]), subtype="FLOAT"), "non-finite"),
        (write("hello" * 20, "text.wav"), "not audio"),
        (write("hello" * 20, "a.raw"), "no header"),
        (save("slow.wav", np.ones(10), 1), "rate of 1 Hz"),
        (tmp_path / "absent.wav", "cannot be read"),
    ]:
        with pytest.raises(DataError, match=f"{path.name}.*{problem}"):
            read_audio(path)


def test_limits_are_applied_from_the_header(save, write, pcm, monkeypatch):
    flac = save("a.flac", pcm).read_bytes()
    promises_seven_hours = flac[:22] + struct.pack(">I", 7 * 3600 * 16_000) + flac[26:]
    with pytest.raises(DataError, match=r"7\.0 hours, over the limit"):
        read_audio(write(promises_seven_hours, "long.flac"))
    monkeypatch.setattr(audio, "MAX_FILE_BYTES", 1000)
    with pytest.raises(DataError, match="over the limit"):
        read_audio(save("a.wav", pcm))


def test_listing_passes_over_litter(write, tmp_path):
    wanted = [write("", name) for name in ["a/2.WAV", "a/10.flac", "b c/é.ogg"]]
    for name in [".DS_Store", "a/._2.WAV", "__MACOSX/a/x.wav", ".git/x.wav", "a/notes.txt"]:
        write("", name)
    assert audio_files(tmp_path) == wanted


def test_links_are_followed_but_not_in_circles(write, tmp_path):
    write("", "store/1.wav")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/ann").symlink_to(tmp_path / "store")
    (tmp_path / "corpus/again").symlink_to(tmp_path / "corpus")
    assert audio_files(tmp_path / "corpus") == [tmp_path / "corpus/ann/1.wav"]


def test_natural_order():
    ordered = ["01", "1", "9", "10", "9" * 5000, "s2", "s2_b", "s10", "²"]
    assert sorted(ordered[3:] + ordered[2::-1], key=natural_key) == ordered


def test_real_noise_recordings(real_data):
    rates = {path.name: read_audio(path)[1] for path in audio_files(real_data / "noise")}
    assert rates == {"boat.ogg": 44_100, "coffee-shop.ogg": 44_100, "doing_the_dishes.wav": 16_000}
