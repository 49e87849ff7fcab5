"""Regenerate the listener study, validate the predictor, fit its constants and draw the figures."""

import argparse
from pathlib import Path

from benchmarks.listeners.predictor import figures, report
from benchmarks.listeners.predictor.candidates import POOL
from benchmarks.listeners.predictor.measurements import measure_checks, measure_masks, save_features
from benchmarks.listeners.predictor.validation import BASELINES, DROPPED, SHIPPED, Procedure, Validation
from benchmarks.listeners.studies.kressner2015 import FITTED, OTHER, sentences
from pytest_maskbench.errors import MaskbenchError
from pytest_maskbench.threads import one_thread

IMAGES = Path(__file__).parents[3] / "docs" / "images"


def run(data: Path, other_sentences: bool) -> None:
    material = sentences(data, OTHER if other_sentences else FITTED)
    print(
        f"Measuring {len(material)} sentences in each condition. The study takes a few minutes.", flush=True
    )
    table = measure_masks(material, POOL) | measure_checks(material, POOL)
    _show(report.replication(table), report.behaviour(table))

    validation = Validation(table)
    model, folds = validation.choose(SHIPPED), validation.folds(SHIPPED)
    hindsight = Procedure("The form chosen on all three, refitted", [model.form])
    procedures = [*BASELINES, *DROPPED, SHIPPED, hindsight]
    _show(report.choices(folds, model), report.held_out(validation, procedures))
    _show(report.sides(table, validation.held_out(folds)))
    if other_sentences:
        return

    save_features(table, model.form.features)
    panels = figures.panels(table)
    figures.draw_rates(panels, IMAGES / "listeners-rates.png")
    figures.draw_contours(panels, IMAGES / "listeners-contours.png")
    predictions = {p.name: validation.held_out(validation.folds(p)) for p in BASELINES[:2]}
    predictions["predicted_words"] = validation.held_out(folds)
    figures.draw_held_out(predictions, IMAGES / "listeners-held-out.png")
    print(f"\nThe figures are in {IMAGES}.")


def _show(*tables: str) -> None:
    for table in tables:
        print(f"\n{table}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.listeners.predictor", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="holds LibriSpeech/")
    parser.add_argument(
        "--other-sentences", action="store_true", help="repeat it on other sentences, and write no file"
    )
    options = parser.parse_args()
    try:
        with one_thread():
            run(options.data, options.other_sentences)
    except MaskbenchError as error:
        parser.error(str(error).replace("--maskbench-data", "--data"))


if __name__ == "__main__":
    main()
