"""A study's points on disk: a row for each system and condition, with the listeners' score and each metric.

A column is headed by its metric, or by METRIC=MODEL where there is a choice of what to measure it with.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from pytest_maskbench.board.listening import Point

FOLDER = Path(__file__).with_name("studies")
KEYS = ["system", "condition", "listeners"]


@dataclass(frozen=True)
class Points:
    scores: dict[Point, float]
    values: dict[str, dict[Point, float]]
    """By metric. For all of them, higher is better."""
    models: dict[str, str]

    def updated(self, fresh: "Points") -> "Points":
        return Points(fresh.scores, self.values | fresh.values, self.models | fresh.models)


def load_points(study: str) -> Points:
    header, *rows = csv.reader((FOLDER / f"{study}.csv").read_text(encoding="utf-8").splitlines())
    scores, *columns = ({(row[0], row[1]): float(row[i]) for row in rows} for i in range(2, len(header)))
    models = {name: model for name, _, model in (title.partition("=") for title in header[len(KEYS) :])}
    return Points(scores, dict(zip(models, columns, strict=True)), models)


def save_points(study: str, points: Points) -> None:
    titles = [f"{name}={model}" if model else name for name, model in points.models.items()]
    columns = [points.scores, *(points.values[name] for name in points.models)]
    with (FOLDER / f"{study}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [[*KEYS, *titles], *([*point, *(f"{c[point]:zg}" for c in columns)] for point in points.scores)]
        )
