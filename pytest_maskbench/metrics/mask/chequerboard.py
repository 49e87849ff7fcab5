"""A layout of a mask in which half of its units, none of them neighbours, can be updated at once.

The mask gets a border of zeros and an odd width. In row order its units then alternate between the two
colours of a chequerboard, and the four neighbours of each lie at fixed offsets in the other colour.
"""

import numpy as np

from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.dsp.compiled import kernel


class Chequerboard:
    """Lays masks of one shape out as float32 signs of shape (2 colours, cells), with 0 on the border."""

    def __init__(self, channels: int, frames: int) -> None:
        self._shape = (channels + 4 + channels % 2, frames + 1 + frames % 2)
        self._inside = np.s_[2 : 2 + channels, :frames]
        # The first and last `margin` cells of each colour are all border.
        self.margin = self._shape[1] // 2 + 1

    def signs(self, mask: Bools) -> Floats:
        board = np.zeros(self._shape, np.int8)
        board[self._inside] = 2 * mask.astype(np.int8) - 1
        return np.ascontiguousarray(board.reshape(-1, 2).T, np.float32)

    def mask(self, signs: Floats) -> Bools:
        return signs.T.reshape(self._shape)[self._inside] > 0


@kernel
def neighbours(signs: Floats, colour: int, margin: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Four views whose item i is the cell above, left of, right of and below `signs[colour, margin + i]`."""
    other = signs[1 - colour, colour:]
    return other, other[margin - 1 :], other[margin:], other[2 * margin - 1 :]
