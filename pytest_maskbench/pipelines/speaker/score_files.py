"""Results from a key and score files that another toolkit wrote."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_maskbench.data.files import digest_of, distinct_names, integers_digest
from pytest_maskbench.data.trials.files import Key, key_speakers, read_key, read_scores
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_METRICS
from pytest_maskbench.pipelines.speaker.embedding_files import EmbeddingFile
from pytest_maskbench.pipelines.speaker.key_groups import with_groups
from pytest_maskbench.results.model import Record, Results, SystemInfo
from pytest_maskbench.results.provenance import provenance_of
from pytest_maskbench.suites.design import ALL, Condition, Design


@dataclass(frozen=True)
class ScoreFiles:
    key: Path
    scores: Sequence[Path | EmbeddingFile]
    utt2spk: Path | None = None
    key_columns: str | None = None
    score_columns: str | None = None
    llr: bool = False
    groups: Path | None = None

    @cached_property
    def _key(self) -> Key:
        return read_key(self.key, self.key_columns, skip_spoofs=True)

    @property
    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        """Of the test recordings, and of the enrolments."""
        return self._key.test_ids, self._key.enrol_ids

    def results(self) -> Results:
        names = distinct_names([each if isinstance(each, Path) else each.path for each in self.scores])
        key = self._key
        model_speaker, test_speaker = key_speakers(key, self.utt2spk) or (None, None)
        trials = Trials(
            model=key.enrol,
            test=key.test,
            target=key.target,
            model_speaker=model_speaker,
            test_speaker=test_speaker,
        )
        columns = (key.enrol, key.test, key.target, model_speaker, test_speaker)
        fingerprint = digest_of(
            [list(map(str, ids)) for ids in (key.enrol_ids, key.test_ids)],
            [integers_digest(column) for column in columns if column is not None],
        )
        design = Design(
            name=self.key.stem,
            fingerprint=fingerprint[:16],
            conditions={"speaker": [Condition(name=ALL)]},
            trials=trials,
        )
        ungrouped = 0
        if self.groups:
            design, ungrouped = with_groups(design, key, self.groups, self.utt2spk)
        provenance = provenance_of(Path.cwd())
        systems, records = [], []
        for name, source in zip(names, self.scores, strict=True):
            scores = (
                read_scores(source, key, self.score_columns)
                if isinstance(source, Path)
                else source.scores(key)
            )
            counts = {
                "spoof trials are left out": len(key.spoofs),
                "scores are for trials that are not in the key": scores.extra,
                "test recordings are not in the table of groups": ungrouped,
            }
            note = "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)
            records.append(Record(system=name, condition=ALL, scores=scores.values, note=note))
            systems.append(
                SystemInfo(
                    name=name,
                    task="speaker",
                    kind="scores",
                    provenance=provenance,
                    llr=self.llr,
                    command=self._command(source),
                )
            )
        metrics = {metric.name: metric for metric in SPEAKER_METRICS}
        return Results(provenance=provenance, suite=design, systems=systems, records=records, metrics=metrics)

    def _command(self, scores: Path | EmbeddingFile) -> str:
        options = {
            "key": self.key.name,
            "utt2spk": self.utt2spk and self.utt2spk.name,
            "groups": self.groups and self.groups.name,
            "key-columns": self.key_columns,
            "score-columns": self.score_columns,
        }
        flags = [f"--{flag}={value}" for flag, value in options.items() if value] + ["--llr"] * self.llr
        source = [f"./{scores.name}"] if isinstance(scores, Path) else scores.arguments
        return shlex.join(["maskbench", "score", *flags, *source])
