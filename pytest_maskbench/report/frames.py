"""Results as pandas DataFrames."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pytest_maskbench.arrays import Floats
from pytest_maskbench.board.board import Board
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.report.tables import (
    DECIMALS,
    DISAGREEMENT_COLUMNS,
    GROUP_COLUMNS,
    RESULTS_COLUMNS,
    Rows,
    disagreement_rows,
    group_rows,
    result_rows,
)
from pytest_maskbench.results.model import Results
from pytest_maskbench.suites.suite import Suite

_KEYS = ["system", "condition", "utterance", "speaker", "seconds"]


def results_frame(board: Board) -> pd.DataFrame:
    return _frame(RESULTS_COLUMNS, result_rows(board))


def groups_frame(board: Board) -> pd.DataFrame:
    return _frame(GROUP_COLUMNS, group_rows(board))


def disagreements_frame(board: Board) -> pd.DataFrame:
    return pd.DataFrame(list(disagreement_rows(board)), columns=DISAGREEMENT_COLUMNS)


def _frame(columns: Sequence[str], rows: Rows) -> pd.DataFrame:
    """With the numbers that the CSV file has."""
    rounded = [[round(cell, DECIMALS) if isinstance(cell, float) else cell for cell in row] for row in rows]
    return pd.DataFrame(rounded, columns=list(columns)).astype(
        dict.fromkeys(["value", "ci_low", "ci_high"], float)
    )


def utterances_frame(results: Results, suite: Suite | None) -> pd.DataFrame:
    """Without the suite, a user's recordings and speakers are numbered from 1, as in messages."""
    tested = _tested(results, suite)
    parts = list(_records(results, tested))
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_KEYS)
    metrics = [name for name in results.metrics if name in table and name not in _KEYS]
    return table[[*_KEYS, *metrics, *(name for name in table if name not in (*_KEYS, *metrics))]]


def _tested(results: Results, suite: Suite | None) -> pd.DataFrame:
    design, trials = results.suite, results.suite.trials
    if suite:
        rows = [(u.recording.id, u.speaker, u.seconds) for u in suite.roles.test]
        return pd.DataFrame(rows, columns=_KEYS[2:])
    # Score files have trials, but no audio.
    count = len(design.speakers) or (trials.test.max() + 1 if trials else 0)
    speakers = design.speakers or (trials.test_speaker if trials else None)
    table = pd.DataFrame({"utterance": np.arange(count) + 1})
    table["speaker"] = np.nan if speakers is None or not design.speakers_known else np.add(speakers, 1)
    table["seconds"] = design.seconds or np.nan
    if design.names:
        table[["utterance", "speaker"]] = pd.DataFrame(design.names)
    return table


def _records(results: Results, tested: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for system in sorted(results.systems, key=lambda system: system.name):
        for record in (record for record in results.records_of(system) if record.status == "ok"):
            if system.task == "mask":
                rows = tested.iloc[results.suite.mask_utterances]
                columns = {
                    f"{name}_metric" if name in _KEYS else name: values.astype(float)
                    for name, values in record.values.items()
                }
            else:
                assert results.suite.trials
                assert record.scores is not None
                rows, columns = tested, _best_scores(results.suite.trials, record.scores, len(tested))
            yield rows.assign(system=system.name, condition=record.condition).assign(**columns)


def _best_scores(trials: Trials, scores: Floats, count: int) -> dict[str, Floats]:
    """A speaker model has no metric for one utterance, but has these."""
    impostor = ~trials.target if trials.wrong_phrase is None else ~trials.target & ~trials.wrong_phrase
    columns = {}
    for name, kind in (("target_score", trials.target), ("best_impostor_score", impostor)):
        columns[name] = np.full(count, np.nan)
        np.fmax.at(columns[name], trials.test[kind], scores[kind])
    return columns
