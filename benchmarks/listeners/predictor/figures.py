"""The paper's two figures, with a panel for the listeners and one for each measure, and the validation."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from benchmarks.listeners.predictor.measurements import Table, percentages
from benchmarks.listeners.predictor.validation import EXPERIMENTS
from benchmarks.listeners.studies.kressner2015 import (
    BOTH,
    CLOSING_EXAMPLE,
    MISSES,
    RATES,
    SCORES,
    UNPROCESSED,
    Errors,
    Score,
)

Panels = dict[str, dict[Errors, float]]

COLOURS = colormaps["viridis"](np.linspace(0, 0.85, 4))
MARKERS = "os^D"
WORDS = "Words right (%)"
ALPHA, BETA, GAMMA = (rf"$\{name}$" for name in Errors._fields)


def panels(table: Table) -> Panels:
    """Percentages by panel title and condition."""
    listeners = {score.errors: score.words for score in SCORES} | CLOSING_EXAMPLE
    listeners[UNPROCESSED] = float(np.mean([score.words for score in SCORES if score.errors == UNPROCESSED]))
    found: Panels = {"Listeners": listeners}
    for errors in listeners:
        for title, value in percentages(table, errors).items():
            found.setdefault(title, {})[errors] = value
    return found


def draw_rates(found: Panels, path: Path) -> None:
    figure = Figure(figsize=(11, 5.6), layout="constrained")
    for column, (title, words) in zip(figure.subplots(2, 4, sharey=True).T, found.items(), strict=True):
        column[0].set_title(title)
        kinds = {"alpha": f"False-alarm rate {ALPHA}", "beta": f"Miss rate {BETA}"}
        for axes, (kind, label) in zip(column, kinds.items(), strict=True):
            for gamma, colour, marker in zip(MISSES, COLOURS, MARKERS, strict=True):
                values = [words[Errors(0, 0, gamma)._replace(**{kind: rate})] for rate in RATES]
                axes.plot(
                    RATES, values, color=colour, marker=marker, markersize=4, label=f"{GAMMA} = {gamma:g}"
                )
            axes.axhline(words[UNPROCESSED], color="grey", linestyle="dotted", label="unprocessed")
            axes.set(xlabel=label, ylabel=WORDS if title == "Listeners" else "", xticks=RATES, ylim=(-3, 100))
            axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    _save(figure, path)


def draw_contours(found: Panels, path: Path) -> None:
    """A row for each gamma. A circle holds the score of a mask in the closing example."""
    figure = Figure(figsize=(11, 5.6), layout="constrained")
    rates, levels = RATES[:3], range(0, 101, 10)
    columns = figure.subplots(2, 4, sharex=True, sharey=True).T
    for column, (title, words) in zip(columns, found.items(), strict=True):
        for axes, gamma in zip(column, BOTH, strict=True):
            grid = [[words[Errors(alpha, beta, gamma)] for beta in rates] for alpha in rates]
            filled = axes.contourf(rates, rates, grid, levels, cmap="viridis")
            axes.clabel(axes.contour(rates, rates, grid, [50], colors="white"))
            example = next(errors for errors in CLOSING_EXAMPLE if errors.gamma == gamma)
            circle = {"boxstyle": "circle", "facecolor": "white"}
            axes.text(
                example.beta, example.alpha, f"{words[example]:.0f}", ha="center", va="center", bbox=circle
            )
            axes.set(title=f"{title}, {GAMMA} = {gamma:g}", xlim=(0.07, 0.41), ylim=(0.07, 0.41))
            axes.set(
                xlabel=f"Miss rate {BETA}", ylabel=f"False-alarm rate {ALPHA}", xticks=rates, yticks=rates
            )
            axes.label_outer()
    figure.colorbar(filled, ax=figure.axes, label=WORDS, aspect=35, pad=0.02)
    _save(figure, path)


def draw_held_out(predictions: Mapping[str, dict[Score, float]], path: Path) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    row = figure.subplots(1, len(predictions), sharey=True)
    for axes, (title, predicted) in zip(row, predictions.items(), strict=True):
        axes.axline((0, 0), slope=1, color="grey", linewidth=1)
        for i, kind in enumerate(("false alarms", "misses", "both")):
            points = np.array([(p, s.words) for s, p in predicted.items() if s.experiment == EXPERIMENTS[i]])
            colour = COLOURS[(0, 2, 3)[i]]
            axes.scatter(*points.T, 22, color=colour, marker=MARKERS[i], label=f"experiment {i + 1}: {kind}")
        axes.set(title=title, xlabel="Held-out prediction (%)", xlim=(0, 90), ylim=(0, 90))
    row[0].set_ylabel("Listeners (%)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110, metadata={"Software": None})
