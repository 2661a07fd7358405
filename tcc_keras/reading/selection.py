"""Deciding which of the lines that were read are real, and which of two rivals to keep."""

from collections import Counter
from statistics import median

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.geometry import CENTRE, as_cells, extents, off_centre, sizes, to_local
from tcc_keras.reading.detection import Cells
from tcc_keras.reading.readings import Reading
from tcc_keras.reading.recognition import Candidates
from tcc_keras.reading.refinement import Run

SHORTNESS_PENALTY = 0.75
PLAIN = "一二三十口日回田川山工王井目ー丨IiljOo0HXV"
"""What windows, rails and wheels look like."""
PLAIN_WORTH = 0.6
NARROW_WORTH = 0.5
SHORTEST = 0.6
CLUTTERED = 6
"""So many clear cells in a photo make it likely that some are accidents."""
YIELD_MARGIN = 0.3
END_EVIDENCE = 1.4
SUPPORT_WEIGHT = 0.8
AREA_WEIGHT = 0.3
FLUENCY_WEIGHT = 0.2


def real_glyphs(run: Run, candidates: Candidates) -> np.ndarray:
    return np.flatnonzero(run.heat * (1 - candidates.nothing) > 0.25)


def trimmed(reading: Reading, cells: Cells, threshold: float) -> Reading:
    """Drop glyphs from the ends that neither the detector saw nor the picture shows clearly."""
    run = reading.run
    near = off_centre(cells.frames, run.frames[:, None, CENTRE]) < 1
    alike = np.abs(np.log(sizes(as_cells(run.frames, run.square))[:, None] / cells.sizes)) < 0.4
    support = (cells.scores * (near & alike)).max(axis=1, initial=0)
    sure = np.flatnonzero(reading.clarity + SUPPORT_WEIGHT * support > END_EVIDENCE * threshold)
    return reading[np.arange(sure[0], sure[-1] + 1) if len(sure) else sure]


def is_text(reading: Reading, threshold: float, clutter: float) -> bool:
    """Clutter can pass for a character or two, or for plain ones, so those need more evidence."""
    text = reading.choice.text
    counted = np.array([character.isalnum() for character in text], bool)
    if not counted.any() or _is_pattern(text):
        return False
    worths = {
        character: (1 if is_square(character) else NARROW_WORTH)
        * (PLAIN_WORTH if character in PLAIN else 1)
        for character in text
        if character.isalnum()
    }
    shortness = 1 / max(sum(worths.values()), SHORTEST) - 0.5
    evidence = reading.evidence[counted].mean() * reading.run.proposal.heat**0.5
    needed = threshold * (1 + SHORTNESS_PENALTY * min(shortness, clutter * shortness))
    return bool(evidence > needed)


def _is_pattern(text: str) -> bool:
    """Tell a fretwork border or a grille, however clearly it reads as 回回回回."""
    commonest, count = Counter(text).most_common(1)[0]
    return commonest in PLAIN and is_square(commonest) and count >= max(4, 0.6 * len(text))


def select(readings: list[Reading], cells: Cells, threshold: float) -> list[Reading]:
    """Give each spot of the photo to the best line over it."""
    clutter = min((cells.scores > 0.5).sum() / CLUTTERED, 1)
    readings = [trimmed(reading, cells, threshold) for reading in readings]
    real = _yielding([reading for reading in readings if is_text(reading, threshold, clutter)])
    kept, taken = [], np.zeros((0, 3, 2), np.float32)
    for reading in (real[i] for i in np.argsort(-_block_priorities(real), kind="stable")):
        frames = reading.run.frames
        covered = off_centre(taken, frames[:, None, CENTRE]) < 0.9
        covering = off_centre(frames[:, None], taken[:, CENTRE]) < 0.8
        free = np.flatnonzero(~(covered | covering).any(axis=1))
        for piece in np.split(free, np.flatnonzero(np.diff(free) > 1) + 1):
            if is_text(rest := reading[piece], threshold, clutter):
                kept.append(rest)
                taken = np.concatenate([taken, rest.run.frames])
    return kept


def _yielding(readings: list[Reading]) -> list[Reading]:
    """Drop glyphs from the ends that lie over much clearer glyphs of another line."""
    if len(readings) < 2:
        return readings
    frames = np.concatenate([reading.run.frames for reading in readings])
    clarity = np.concatenate([reading.clarity for reading in readings])
    owner = np.repeat(np.arange(len(readings)), [len(reading.run) for reading in readings])
    rest = []
    for number, reading in enumerate(readings):
        own = reading.run.frames[:, None]
        over = np.minimum(off_centre(own, frames[:, CENTRE]), off_centre(frames, own[:, :, CENTRE]))
        rival = (clarity * ((over < 0.9) & (owner != number))).max(axis=1)
        if len(firm := np.flatnonzero(rival < reading.clarity + YIELD_MARGIN)):
            rest.append(reading[np.arange(firm[0], firm[-1] + 1)])
    return rest


def _block_priorities(readings: list[Reading]) -> np.ndarray:
    """A grid reads one way throughout, so lines that cross the same rivals share their priority."""
    if not readings:
        return np.zeros(0)
    own = np.array([_priority(reading) for reading in readings])
    vertical = np.array([reading.run.proposal.vertical for reading in readings])
    owner = np.repeat(np.arange(len(readings)), [len(reading.run) for reading in readings])
    frames = np.concatenate([reading.run.frames for reading in readings])
    in_column, in_row = np.flatnonzero(vertical[owner]), np.flatnonzero(~vertical[owner])
    near = off_centre(frames[in_column, None], frames[in_row, CENTRE]) < 0.4
    near &= np.abs(np.log(sizes(frames[in_column, None]) / sizes(frames[in_row]))) < 0.3
    columns, rows = np.nonzero(near)
    crossing = np.zeros((len(readings), len(readings)), np.float32)
    crossing[owner[in_column[columns]], owner[in_row[rows]]] = 1
    crossing += crossing.T
    peers = crossing @ crossing + 0.01 * np.eye(len(readings))
    return 0.25 * own + 0.75 * peers @ own / peers.sum(axis=1)


def _priority(reading: Reading) -> float:
    run, pairs = reading.run, max(len(reading.run) - 1, 1)
    area = extents(run.frames).prod(axis=1).sum()
    priority = 2 * reading.evidence.mean() + AREA_WEIGHT * np.log(area)
    if len(run) > 1:
        pitch = to_local(run.frames[:-1], run.frames[1:, CENTRE])[:, 0]
        gap = median(np.maximum(pitch / 2 - 1, 0)) if run.square.all() else 0
        priority += run.proposal.linkage + 0.5 * (1 - run.new_line[1:].mean() - min(gap, 1))
        priority += FLUENCY_WEIGHT * min(reading.choice.fluency / pairs, 4)
    return float(priority)
