"""Every speed benchmark: `python -m benchmarks.speed --data DIR [PART ...]`, on an idle machine."""

import argparse
import subprocess
import sys
from pathlib import Path

PARTS = ("stoi", "measures", "detection", "page", "commands", "growth", "embeddings", "optional")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="a folder that holds LibriSpeech/")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"unknown part {unknown.pop()!r}")
for part in arguments.parts or PARTS:
    # A process each, so that one part's memory is not counted in the next.
    call = f"import pathlib, sys; from benchmarks.speed.{part} import main; main(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", call, arguments.data], check=True)
