"""Other views of a doubtful glyph, in case it was cut askew, too tightly or too loosely."""

import numpy as np

from tcc_keras.reading.runtime import softmax

SURE = 0.9
"""A glyph that is less likely than this gets a second look."""
PENALTY = 1.5
"""The log odds that a glyph was cut well, against any one other view."""

# Each takes a frame's two axes to those of another view.
_SLANTS = [[[1, 0], [s, 1]] for s in (-0.4, 0.4)] + [[[1, s], [0, 1]] for s in (-0.4, 0.4)]
_ZOOMS = [[[z, 0], [0, z]] for z in (0.85, 1.15)]
_QUARTER_TURNS = [[[0, s], [-s, 0]] for s in (-1, 1)]

AS_CUT = np.eye(2)[None]
UPRIGHT = np.array([*AS_CUT, *_SLANTS, *_ZOOMS])
ANY_SIDE = np.array([*UPRIGHT, *_QUARTER_TURNS])


def viewed(frames: np.ndarray, views: np.ndarray) -> np.ndarray:
    """Return (glyphs, views, 3, 2) frames."""
    others = np.repeat(frames[:, None], len(views), axis=1)
    others[:, :, 1:] = views @ others[:, :, 1:]
    return others


def pooled(logits: np.ndarray) -> np.ndarray:
    """Turn (glyphs, views, classes) logits into probabilities.

    One softmax runs over views and classes, so a view counts as far as some character fits it.
    An average would let the bad views drown the good one.
    """
    glyphs, views, _ = logits.shape
    penalties = np.float32(PENALTY) * (np.arange(views) > 0)[:, None]
    return softmax((logits - penalties).reshape(glyphs, -1)).reshape(logits.shape).sum(axis=1)
