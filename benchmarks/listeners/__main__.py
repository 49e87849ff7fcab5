"""Hold the metrics against listening studies, and write the package's table and docs/which-metric.md."""

import argparse
from pathlib import Path

from benchmarks.listeners.judging import judge
from benchmarks.listeners.page import PAGE, with_current_tables
from benchmarks.listeners.points import load_points, save_points
from benchmarks.listeners.studies import REMAKES, STUDIES
from pytest_maskbench.errors import MaskbenchError
from pytest_maskbench.metrics.listeners.studies import OUTCOMES, TABLE
from pytest_maskbench.threads import one_thread


def remake(data: Path, studies: list[str], measures: list[str]) -> None:
    for study in studies:
        if names := [name for name in REMAKES[study].sentences if name in measures]:
            fresh = REMAKES[study].measure(data, names)
            save_points(study, load_points(study).updated(fresh))


def publish() -> None:
    outcomes = [judge(study, load_points(study.name)) for study in STUDIES]
    TABLE.write_bytes(OUTCOMES.dump_json(outcomes, indent=1, exclude_defaults=True) + b"\n")
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8"), outcomes), encoding="utf-8")
    print(f"Wrote {TABLE} and {PAGE}.")


def main() -> None:
    measures = list(dict.fromkeys(name for each in REMAKES.values() for name in each.sentences))
    parser = argparse.ArgumentParser(prog="python -m benchmarks.listeners", description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="holds LibriSpeech/; with it, the remade studies are measured again",
    )
    parser.add_argument("--studies", nargs="+", choices=list(REMAKES), default=list(REMAKES))
    parser.add_argument("--measures", nargs="+", choices=measures, default=measures)
    options = parser.parse_args()
    try:
        with one_thread():
            if options.data:
                remake(options.data, options.studies, options.measures)
            publish()
    except MaskbenchError as error:
        parser.error(str(error).replace("--maskbench-data", "--data"))


if __name__ == "__main__":
    main()
