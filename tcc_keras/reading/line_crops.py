"""Reading a crop of one line, where no detector has said how it runs or how wide its glyphs are."""

import numpy as np

from tcc_keras.geometry import ALONG, CENTRE, Pyramid, box_frame, extents, swap_axes
from tcc_keras.reading.linking import Proposal
from tcc_keras.reading.refinement import Run, refine
from tcc_keras.reading.runtime import Network
from tcc_keras.reading.selection import Reading

FILL = 0.88
"""How much of a crop's breadth its glyphs usually take."""
STRETCHES = (0.5, 1.0, 2.0)
FLUENCY_WEIGHT = 0.03


def guesses(refiner: Network, photo: Pyramid) -> list[Run]:
    """Refine the crop as a row and as a column, of narrow, square and wide glyphs."""
    whole, runs = box_frame(0, 0, photo.width, photo.height), []
    for vertical in (False, True):
        centre, along, across = swap_axes(whole) if vertical else whole
        aspect = np.abs(along).sum() / np.abs(across).sum()
        for stretch in STRETCHES:
            count = aspect / stretch
            if count < 0.7:
                continue
            spread, cell = along * max(1 - 1 / count, 0), FILL * along / count
            frames = np.array([[centre + side * spread, cell, FILL * across] for side in (-1, 1)])
            run = _within(refine(refiner, photo, Proposal(frames, vertical, 1, 1), 0.6), photo)
            if len(run):
                runs.append(_within(refine(refiner, photo, run.as_proposal(), 1.2), photo))
    return [run for run in runs if len(run)]


def _within(run: Run, photo: Pyramid) -> Run:
    axis = int(run.proposal.vertical)
    centres, margin = run.frames[:, CENTRE, axis], 0.4 * run.frames[:, ALONG, axis]
    return run[(centres > margin) & (centres < (photo.width, photo.height)[axis] - margin)]


def merit(reading: Reading, photo: Pyramid) -> float:
    """Return how much of the crop a reading explains, and how surely."""
    areas = extents(reading.run.frames).prod(axis=1) / (FILL * photo.width * photo.height)
    sureness = np.average(reading.evidence, weights=areas)
    fluency = reading.choice.fluency / len(areas)
    return float(min(areas.sum(), 0.9) ** 0.7 * sureness + FLUENCY_WEIGHT * fluency)
