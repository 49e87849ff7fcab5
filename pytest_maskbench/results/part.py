"""What one finished item gives: the unit that workers send, and that is saved at once."""

from pytest_maskbench.data.stored import Stored
from pytest_maskbench.results.evidence import Example
from pytest_maskbench.results.model import Record


class Part(Stored):
    record: Record
    examples: list[Example] = []
    details: list[str] = []
    """What failed, in full. It may quote anything, so it is for the terminal alone."""
