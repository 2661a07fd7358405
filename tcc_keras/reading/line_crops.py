"""Reading a crop of one line, where no detector has said how it runs or how wide its glyphs are."""

import math
from collections.abc import Callable

import numpy as np

from tcc_keras.characters import similarity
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

View = tuple[np.ndarray, bool]
"""A frame round the whole crop, and whether it is read as a column."""

FILL = 0.88
"""How much of a crop's breadth its glyphs usually take."""
STRETCHES = (0.35, 0.6, 1.0, 1.7, 3.0)
FLUENCY_WEIGHT = 0.03
SLOPE = 0.4
FIRM_END = 0.68
"""The heat of a narrow glyph at an end. Less is usually the edge of the board."""
CLOSE_MERIT = 0.1
"""Readings within about this of the best get a real say in which is kept."""
PITCHES = (0.7, 1.35)
"""The least and the most that square characters lie apart, in breadths of the crop."""
BLIND_FILL, BLIND_HEAT = 0.92, 0.85
MOST_BLIND = 24
"""The most glyphs in an even cut, whose work grows with the square of the length."""
DOUBTFUL = 0.7
"""The merit below which a crop may not be upright, or was cut badly."""


def best_reading(
    refiner: Network, photo: Pyramid, read: Callable[[list[Run]], list[Reading]]
) -> Reading | None:
    """Try the crop as a row and as a column and, if neither reads well, at angles and cut evenly.

    The reading that the other good ones agree with most is kept.
    """
    whole = box_frame(0, 0, photo.width, photo.height)
    upright = [(whole, False), (swap_axes(whole), True)]

    def rated(runs: list[Run]) -> list[tuple[Reading, float]]:
        return [(reading, _merit(reading, photo)) for reading in read(runs)]

    tries = rated(_guesses(refiner, photo, upright))
    if not any(merit > DOUBTFUL and not _is_column_of_letters(r.run) for r, merit in tries):
        turned = _guesses(refiner, photo, [(view, False) for view in _turned(whole)])
        tries += rated(turned + _evenly_cut(upright, len(refiner.manifest.classes)))
    votes = [(r.choice.text.lower(), math.exp(merit / CLOSE_MERIT)) for r, merit in tries]

    def support(tried: tuple[Reading, float]) -> tuple[float, float]:
        reading, merit = tried
        text = reading.choice.text.lower()
        agreement = sum(weight * similarity(text, other) for other, weight in votes)
        return agreement, merit

    return max(tries, key=support)[0] if tries else None


def _guesses(refiner: Network, photo: Pyramid, views: list[View]) -> list[Run]:
    """Refine each view as narrow, square and wide glyphs."""
    proposals = []
    for (centre, along, across), vertical in views:
        for stretch in STRETCHES:
            count = lengths(along) / lengths(across) / stretch
            if count >= 0.7:
                spread, cell = along * max(1 - 1 / count, 0), FILL * along / count
                frames = np.array([[centre + s * spread, cell, FILL * across] for s in (-1, 1)])
                proposals.append(Proposal(frames, vertical, 1, 1))
    first = _within(refine(refiner, photo, proposals, 0.6), photo)
    second = _within(refine(refiner, photo, [run.as_proposal() for run in first], 1.2), photo)
    return [_trimmed(run) for run in second]


def _evenly_cut(views: list[View], alphabet: int) -> list[Run]:
    """Chinese has a fixed pitch, so it can be cut blindly where the refiner is misled."""
    runs = []
    for (centre, along, across), vertical in views:
        aspect = lengths(along) / lengths(across)
        span = along * (1 - (1 - FILL) / aspect)
        most = min(math.floor(aspect / PITCHES[0]), MOST_BLIND)
        for count in range(math.ceil(aspect / PITCHES[1]), most + 1):
            places = (2 * np.arange(count, dtype=np.float32) + 1) / count - 1
            cell = BLIND_FILL * span / count
            frames = np.array([[centre + place * span, cell, FILL * across] for place in places])
            runs.append(Run.of_squares(Proposal(frames, vertical, 1, 1), BLIND_HEAT, alphabet))
    return runs


def _is_column_of_letters(run: Run) -> bool:
    """It may be a row on its side, whose spaces show better when it is read as a row."""
    return run.proposal.vertical and not run.square.any()


def _trimmed(run: Run) -> Run:
    firm = np.flatnonzero(run.square | (run.heat > FIRM_END))
    return run[firm[0] : firm[-1] + 1] if len(firm) else run


def _turned(whole: np.ndarray) -> list[np.ndarray]:
    centre, right, down = whole
    sloping = [np.array([centre, right + s * SLOPE * down, (1 - SLOPE) * down]) for s in (-1, 1)]
    lying = [np.array([centre, s * down, -s * right]) for s in (-1, 1)]
    tallness = lengths(down) / lengths(right)
    return lying * bool(tallness > 1) + sloping * bool(tallness < 1.2)


def _within(runs: list[Run], photo: Pyramid) -> list[Run]:
    whole, kept = box_frame(0, 0, photo.width, photo.height), []
    for run in runs:
        ends = run.frames[:, CENTRE] + 0.4 * run.frames[:, ALONG] * [[[-1]], [[1]]]
        if (inside := off_centre(whole, ends).max(axis=0, initial=0) < 1).any():
            kept.append(run[inside])
    return kept


def _merit(reading: Reading, photo: Pyramid) -> float:
    """Return how much of the crop a reading explains, and how surely."""
    areas = extents(reading.run.frames).prod(axis=1) / (FILL * photo.width * photo.height)
    sureness = np.average(reading.evidence, weights=areas)
    fluency = reading.choice.fluency / len(areas)
    return float(min(areas.sum(), 0.85) ** 0.5 * sureness + FLUENCY_WEIGHT * fluency)
