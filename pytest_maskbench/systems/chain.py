"""The two halves of a chain: a speaker model, and a mask estimator or an enhancer before it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pytest_maskbench.systems.declaration import Declaration


@dataclass(frozen=True, eq=False)
class Chain:
    """What `mb.chain` declares. An object may have been declared several times, each under a name."""

    fronts: Mapping[Declaration, str]
    models: Mapping[Declaration, str]

    @property
    def pytestmark(self) -> list[Any]:
        """It is skipped when either half is."""
        halves = *self.fronts, *self.models
        return [mark for half in halves for mark in getattr(half.target, "pytestmark", [])]


def with_models_alone(named: Mapping[Declaration, str]) -> dict[Declaration, str]:
    """A chain is set against its speaker model, which is therefore run too."""
    whole, present = dict(named), {declaration.identity for declaration in named}
    for chain in (each.target for each in named if isinstance(each.target, Chain)):
        whole |= {model: name for model, name in chain.models.items() if model.identity not in present}
        present |= {model.identity for model in chain.models}
    return whole
