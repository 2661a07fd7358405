"""Reading a crop of one line, where no detector has said how it runs or how wide its glyphs are."""

import numpy as np

from tcc_keras.geometry import (
    ALONG,
    CENTRE,
    Pyramid,
    box_frame,
    extents,
    lengths,
    off_centre,
    swap_axes,
)
from tcc_keras.reading.linking import Proposal
from tcc_keras.reading.readings import Reading
from tcc_keras.reading.refinement import Run, refine
from tcc_keras.reading.runtime import Network

FILL = 0.88
"""How much of a crop's breadth its glyphs usually take."""
STRETCHES = (0.5, 1.0, 2.0)
FLUENCY_WEIGHT = 0.03
SLOPE = 0.4
DOUBTFUL = 0.6
"""The merit below which a crop may not be upright."""


def guesses(refiner: Network, photo: Pyramid, *, turned: bool = False) -> list[Run]:
    """Refine the crop as a row and as a column, of narrow, square and wide glyphs.

    With `turned`, refine it instead as a row that slopes or lies on its side.
    """
    whole = box_frame(0, 0, photo.width, photo.height)
    views = (
        [(view, False) for view in _turned(whole)]
        if turned
        else [(whole, False), (swap_axes(whole), True)]
    )
    proposals = []
    for (centre, along, across), vertical in views:
        for stretch in STRETCHES:
            count = lengths(along) / lengths(across) / stretch
            if count >= 0.7:
                spread, cell = along * max(1 - 1 / count, 0), FILL * along / count
                frames = np.array([[centre + s * spread, cell, FILL * across] for s in (-1, 1)])
                proposals.append(Proposal(frames, vertical, 1, 1))
    first = _within(refine(refiner, photo, proposals, 0.6), photo)
    return _within(refine(refiner, photo, [run.as_proposal() for run in first], 1.2), photo)


def _turned(whole: np.ndarray) -> list[np.ndarray]:
    centre, right, down = whole
    sloping = [np.array([centre, right + s * SLOPE * down, (1 - SLOPE) * down]) for s in (-1, 1)]
    lying = [np.array([centre, s * down, -s * right]) for s in (-1, 1)]
    return lying if lengths(down) > 1.2 * lengths(right) else sloping


def _within(runs: list[Run], photo: Pyramid) -> list[Run]:
    whole, kept = box_frame(0, 0, photo.width, photo.height), []
    for run in runs:
        ends = run.frames[:, CENTRE] + 0.4 * run.frames[:, ALONG] * [[[-1]], [[1]]]
        if (inside := off_centre(whole, ends).max(axis=0, initial=0) < 1).any():
            kept.append(run[inside])
    return kept


def merit(reading: Reading, photo: Pyramid) -> float:
    """Return how much of the crop a reading explains, and how surely."""
    areas = extents(reading.run.frames).prod(axis=1) / (FILL * photo.width * photo.height)
    sureness = np.average(reading.evidence, weights=areas)
    fluency = reading.choice.fluency / len(areas)
    return float(min(areas.sum(), 0.9) ** 0.7 * sureness + FLUENCY_WEIGHT * fluency)
