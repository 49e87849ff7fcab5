"""maskbench listeners"""

from argparse import ArgumentParser, Namespace
from itertools import combinations
from pathlib import Path

from pytest_maskbench.board.listening import Validity, Values, disputes, mean_scores, validities
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.cli.arguments import add_results, count
from pytest_maskbench.cli.printing import printing
from pytest_maskbench.data.listening import read_listening_scores
from pytest_maskbench.report.sentences import condition_text
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.file import read_results


def add_arguments(command: ArgumentParser) -> None:
    add_results(command, nargs=None)
    command.add_argument("scores", type=Path, metavar="SCORES", help="a CSV of system, condition, score")
    command.add_argument("--pairs", type=count, default=5, metavar="N", help="misordered pairs to list")


def run(arguments: Namespace) -> None:
    scoring = Scoring(read_results(arguments.results))
    scores = mean_scores(scoring, read_listening_scores(arguments.scores))
    found = validities(scoring, scores)
    with printing() as screen:
        screen.table(
            ["metric", "points", "RMSE", "Pearson", "Kendall", "pairs misordered"],
            (
                [
                    v.metric.name,
                    str(len(v.values)),
                    f"{v.rmse:.3g}",
                    f"{v.pearson:.3f}",
                    f"{v.kendall:.3f}",
                    f"{len(v.misordered)} of {v.pairs}" + (f", and {v.tied} tied" if v.tied else ""),
                ]
                for v in found
            ),
        )
        screen.line("RMSE is after a three-number logistic fit to these same points, so it flatters.", "dim")
        screen.line("Correlations are positive where a metric agrees with the listeners.", "dim")
        _show_sides(screen, [validity for validity in found if validity.metric.headline], scores)
        for validity in (v for v in found if v.misordered and arguments.pairs):
            screen.line(f"\n{validity.metric.name} orders these wrongly", "bold")
            for pair in validity.misordered[: arguments.pairs]:
                screen.line(
                    f"- {condition_text(pair.condition)}, listeners prefer {pair.listeners_prefer} by "
                    f"{pair.score_gap:.3g}; it prefers {pair.metric_prefers} by "
                    f"{pair.metric_gap:.2g}"
                )
            if len(validity.misordered) > arguments.pairs:
                screen.line(
                    f"- and {len(validity.misordered) - arguments.pairs} more: raise --pairs to see them"
                )


def _show_sides(screen: Screen, found: list[Validity], scores: Values) -> None:
    lines = []
    for first, second in combinations(found, 2):
        if pairs := disputes(first.values, second.values, scores):
            wins = sum(pair.first_is_right for pair in pairs)
            lines.append(
                f"- {first.metric.name} in {wins} pairs, {second.metric.name} in {len(pairs) - wins}"
            )
    if lines:
        screen.line("\nWhere two headline metrics disagree, listeners side with", "bold")
        for line in lines:
            screen.line(line)
