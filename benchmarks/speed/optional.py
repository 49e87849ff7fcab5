"""Time `maskbench evaluate` with `pesq` and `words` against the loop that people write today."""

import os
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.recogniser import RATE, read_speakers, standard_decoder
from benchmarks.speed.commands import MASKBENCH, timed
from benchmarks.speed.timing import print_table
from pytest_maskbench.dsp.mixing import at_snr
from pytest_maskbench.dsp.noise import babble, talker_stream

PAIRS = 200
# Stand-ins for enhancers, as the share of the noise that each leaves.
SYSTEMS = {"light": 0.7, "medium": 0.4, "strong": 0.2}


def write_files(data: Path, folder: Path, pairs: int) -> None:
    rng = np.random.default_rng(0)
    speakers = read_speakers(data / "LibriSpeech" / "dev-clean")
    streams = [talker_stream((x for x, _ in own), 60 * RATE) for own in speakers.values()]
    utterances = [(speaker, *each) for speaker, own in speakers.items() for each in own]
    for number, index in enumerate(rng.permutation(len(utterances))[:pairs]):
        speaker, clean, text = utterances[index]
        noise = at_snr(clean, babble(streams, len(clean), rng), 5)
        for name, share in {"clean": 0, "noisy": 1, **SYSTEMS}.items():
            (folder / name).mkdir(exist_ok=True)
            soundfile.write(folder / name / f"p{speaker}_{number}.wav", clean + share * noise, RATE, "FLOAT")
        (folder / "clean" / f"p{speaker}_{number}.txt").write_text(text)


def usual_loop() -> None:
    """Over the noisy files too, since a paper has that row and `maskbench evaluate` always makes it."""
    from pesq import pesq
    from pystoi import stoi

    decode = standard_decoder()
    for path in Path("clean").glob("*.wav"):
        clean = soundfile.read(path)[0]
        for system in ("noisy", *SYSTEMS):
            output = soundfile.read(Path(system, path.name))[0]
            print(stoi(clean, output, RATE), pesq(RATE, clean, output, "wb"), decode(output))


def cpu_seconds(command: list[str], folder: Path) -> float:
    root = str(Path(__file__).parents[2])
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timed(command, folder, OMP_NUM_THREADS="1", PYTHONPATH=root, MASKBENCH_CACHE=str(folder / "cache"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(data: Path) -> None:
    pairs = int(os.environ.get("PAIRS", PAIRS))
    evaluate = [*MASKBENCH, "evaluate", "--clean=clean", "--noisy=noisy", "--text=clean", *SYSTEMS]
    evaluate += ["--metric=pesq", "--metric=words", "-o", "results"]
    commands = {
        "`maskbench evaluate`, empty cache": evaluate,
        "the same again": evaluate,
        "a loop over pystoi, pesq and transformers": [
            sys.executable,
            "-c",
            "from benchmarks.speed.optional import usual_loop; usual_loop()",
        ],
    }
    with tempfile.TemporaryDirectory() as scratch:
        write_files(data, Path(scratch), pairs)
        print_table(
            [f"{pairs} pairs and three systems, on one thread", "CPU seconds"],
            ([name, f"{cpu_seconds(command, Path(scratch)):.1f}"] for name, command in commands.items()),
        )
