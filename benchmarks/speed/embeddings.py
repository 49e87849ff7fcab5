"""`maskbench score --embeddings` at the size of VoxCeleb1-E, with AS-norm, on random vectors."""

import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from kaldi_python_io import ArchiveWriter

from benchmarks.speed.commands import MASKBENCH, timed
from benchmarks.speed.timing import print_table

SPEAKERS, EACH, SIZE, TRIALS, COHORT = 1250, 120, 256, 600_000, 6000
FORMS = ("matrix.npz", "by id.npz", "vectors.ark", "vectors.scp")


def write_files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    voices = rng.standard_normal((SPEAKERS, SIZE), np.float32).repeat(EACH, axis=0)
    vectors = voices + 2 * rng.standard_normal(voices.shape, np.float32)
    ids = [f"id{number // EACH}/video/{number}.wav" for number in range(len(vectors))]
    np.savez(folder / "matrix.npz", ids=ids, embeddings=vectors)
    np.savez(folder / "by id.npz", **dict(zip(ids, vectors, strict=True)))
    with ArchiveWriter(str(folder / "vectors.ark"), str(folder / "vectors.scp")) as archive:
        for name, vector in zip(ids, vectors, strict=True):
            archive.write(name, vector)
    members = [f"cohort{number}" for number in range(COHORT)]
    np.savez(folder / "cohort.npz", ids=members, embeddings=rng.standard_normal((COHORT, SIZE), np.float32))

    # Every recording is enrolled against two of its own speaker's, and two of other speakers'.
    enrol, turn = np.divmod(np.arange(TRIALS), 4)
    own = enrol - enrol % EACH + (enrol + turn + 1) % EACH
    other = (enrol + EACH * (2 * rng.integers(1, SPEAKERS // 2, TRIALS) + turn % 2)) % len(ids)
    trials = zip(turn < 2, enrol, np.where(turn < 2, own, other), strict=True)
    (folder / "key.txt").write_text("".join(f"{int(same)} {ids[a]} {ids[b]}\n" for same, a, b in trials))


def rows(folder: Path, forms: tuple[str, ...]) -> Iterator[list[str]]:
    for form in forms:
        options = f"--embeddings={form}", "--cohort=cohort.npz", "--norm=as", "--cohort-size=300"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        _, megabytes = timed((*MASKBENCH, "score", "--key=key.txt", *options), folder)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        yield [form, f"{seconds:.0f}", f"{megabytes:.0f}"]


def main(data: Path | None = None, forms: tuple[str, ...] = FORMS) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch))
        print_table(["150,000 embeddings in", "CPU seconds", "MB"], rows(Path(scratch), forms))


if __name__ == "__main__":
    main(forms=tuple(sys.argv[1:]) or FORMS)
