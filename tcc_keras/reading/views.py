"""Other views of a doubtful glyph, in case it was cut askew, too tightly or too loosely."""

import numpy as np

from tcc_keras.reading.runtime import softmax

Pair = tuple[float, float]

SURE = 0.8
"""A glyph that is less likely than this gets a second look."""
PENALTY = 0.7
"""The log odds that a glyph was cut well, against any one other view."""


def _view(
    shift: Pair = (0, 0), right: Pair = (1, 0), down: Pair = (0, 1)
) -> list[tuple[float, float, float]]:
    """Return the matrix that takes a frame to another, given in the first one's half-axes."""
    return [(1, *shift), (0, *right), (0, *down)]


_SHIFTS = [_view(shift) for s in (-0.15, 0.15) for shift in ((s, 0), (0, s))]
_SLANTS = [view for s in (-0.4, 0.4) for view in (_view(right=(1, s)), _view(down=(s, 1)))]
_ZOOMS = [_view(right=(z, 0), down=(0, z)) for z in (0.85, 1.15)]
_QUARTER_TURNS = [_view(right=(0, s), down=(-s, 0)) for s in (-1, 1)]

AS_CUT = np.array([_view()])
UPRIGHT = np.array([_view(), *_SHIFTS])
ANY_SIDE = np.array([*UPRIGHT, *_ZOOMS, *_SLANTS, *_QUARTER_TURNS])


def pooled(logits: np.ndarray) -> np.ndarray:
    """Turn (glyphs, views, classes) logits into probabilities.

    One softmax runs over views and classes, so a view counts as far as some character fits it.
    An average would let the bad views drown the good one.
    """
    glyphs, views, _ = logits.shape
    penalties = np.float32(PENALTY) * (np.arange(views) > 0)[:, None]
    return softmax((logits - penalties).reshape(glyphs, -1)).reshape(logits.shape).sum(axis=1)
