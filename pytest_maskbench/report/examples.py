"""The example utterances as the page holds them: those that its flags need first, within a budget."""

import base64
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.board.board import Board
from pytest_maskbench.board.findings import Finding
from pytest_maskbench.dsp.gammatone import FRAMES_PER_SECOND
from pytest_maskbench.results.evidence import Evidence, Example, Item, opening_condition
from pytest_maskbench.systems.system import UNPROCESSED

# Of base64 text, as it weighs in the page.
AUDIO_BYTES = 5_000_000


class Examples:
    """Error maps come with their audio or not at all, but the opening condition has every system's."""

    def __init__(self, board: Board, evidence: Evidence) -> None:
        # The unprocessed row's examples hold the ideal masks and the clean speech.
        self._evidence = {item: each for item, each in evidence.items() if (UNPROCESSED, item[1]) in evidence}
        suite = board.results.suite
        self._with_ideal = {c.name for c in suite.conditions.get("mask", []) if "ideal_mask" not in c.lacks}
        self._clips: dict[str, int] = {}
        self._left = AUDIO_BYTES
        self._heard: set[Item] = set()
        self.opening = opening_condition(suite) or ""
        rows = [row.system.name for row in board.table("mask").rows] if "mask" in board.tasks else []
        self.systems = [name for name in rows if (name, self.opening) in self._evidence]
        for finding in board.findings:
            self._hear_pair(finding)
        for name in self.systems:
            self._hear([name], self.opening)
        for finding in board.findings:
            for condition in finding.conditions:
                self._hear_pair(finding.quoting(condition))

    def condition_for(self, finding: Finding) -> str | None:
        """The best one in which the results have an example of both systems."""
        if finding.task != "mask" or not self._evidence:
            return None
        pair = finding.lead.preferences.values()
        kept = (name for name in finding.seen_in if all((system, name) in self._evidence for system in pair))
        return next(kept, None)

    def holds(self, finding: Finding, condition: str) -> bool:
        return all(self._holds((system, condition)) for system in finding.lead.preferences.values())

    @property
    def opening_utterances(self) -> int:
        return len(self._evidence[UNPROCESSED, self.opening])

    def data(self) -> dict[str, Any] | None:
        items = [
            {"system": item[0], "condition": item[1], "utterances": [self._packed(e, item) for e in examples]}
            for item, examples in sorted(self._evidence.items())
            if self._holds(item)
        ]
        return {"opening": self.opening, "items": items, "clips": list(self._clips)} if items else None

    def _holds(self, item: Item) -> bool:
        return item in self._heard or item[1] == self.opening

    def _hear_pair(self, finding: Finding) -> None:
        if self._left > 0 and (condition := self.condition_for(finding)):
            self._hear(list(finding.lead.preferences.values()), condition)

    def _hear(self, systems: list[str], condition: str) -> None:
        """Takes their clips and the mixture's, or none. Once some do not fit, no more are taken."""
        items = [
            (name, condition) for name in [UNPROCESSED, *systems] if (name, condition) not in self._heard
        ]
        clips = [_text(c) for item in items for e in self._evidence[item] for c in (e.clean, e.audio)]
        new = [clip for clip in dict.fromkeys(clips) if clip and clip not in self._clips]
        self._left -= sum(map(len, new))
        if self._left >= 0:
            self._heard.update(items)
            self._clips |= {clip: number for number, clip in enumerate(new, len(self._clips))}

    def _packed(self, example: Example, item: Item) -> dict[str, Any]:
        frames = example.derived.shape[1]
        return {
            "frames": frames,
            "seconds": frames / FRAMES_PER_SECOND,
            "ideal": _bits(example.ideal) if item[1] in self._with_ideal else None,
            "mask": _bits(example.mask),
            "derived": _bits(example.derived),
            "clean": self._clips.get(_text(example.clean)),
            "audio": self._clips.get(_text(example.audio)),
        }


def _text(array: Array | None) -> str:
    return "" if array is None else base64.b64encode(array.tobytes()).decode()


def _bits(mask: Array | None) -> str | None:
    return None if mask is None else _text(np.packbits(mask.astype(bool)))
