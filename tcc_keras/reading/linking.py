"""Chaining the detector's cells into rows, columns and curves."""

from dataclasses import dataclass

import numpy as np

from tcc_keras.geometry import ACROSS, CENTRE, lengths, sizes, swap_axes, to_local
from tcc_keras.reading.detection import Cells

LINK_THRESHOLD = 0.2
FAINTEST = 0.4
MISMATCH = 0.5
BEST_SIZE = 24
# From centre to centre, in half characters.
TOUCHING, FARTHEST = 2.8, 9.0


@dataclass(frozen=True)
class Proposal:
    frames: np.ndarray
    """In order, along and across the line."""
    vertical: bool
    heat: float
    linkage: float
    """How sure the detector is that these cells form a line in this direction."""


def link(cells: Cells) -> list[Proposal]:
    """Propose every likely line. In a grid, a cell may be in both a row and a column."""
    frames = {False: cells.frames, True: swap_axes(cells.frames)}
    pairs = {vertical: _neighbours(frames[vertical]) for vertical in frames}
    strengths = {vertical: _strokes(cells, pairs[vertical], vertical) for vertical in frames}
    lone = np.ones(len(cells.frames), bool)
    for vertical in frames:
        lone[pairs[vertical][:, strengths[vertical] > LINK_THRESHOLD]] = False
    proposals = []
    for vertical, (first, second) in pairs.items():
        # Cells that no stroke claims are tried as a line if they nearly touch.
        along = to_local(frames[vertical][first], frames[vertical][second, CENTRE])[:, 0]
        touching = lone[first] & lone[second] & (along < TOUCHING)
        linked = touching | (strengths[vertical] > LINK_THRESHOLD)
        for chain, linkage in _chains(first[linked], second[linked], strengths[vertical][linked]):
            heat = cells.scores[chain].mean()
            if heat > FAINTEST:
                proposals.append(Proposal(frames[vertical][chain], vertical, heat, linkage))
    singles = np.flatnonzero(lone & (cells.scores > FAINTEST))
    return proposals + [Proposal(cells.frames[[i]], False, cells.scores[i], 0.0) for i in singles]


def _neighbours(frames: np.ndarray) -> np.ndarray:
    """Return the (2, pairs) cells that could follow each other, nearest first."""
    centres = frames[:, CENTRE]
    x, y = centres.T
    reach = FARTHEST * sizes(frames)[:, None] / 2
    first, second = np.nonzero((np.abs(x[:, None] - x) < reach) & (np.abs(y[:, None] - y) < reach))
    forward = to_local(frames[first], centres[second])
    backward = -to_local(frames[second], centres[first])
    along, aside = ((forward + backward) / 2).T
    height = lengths(frames[:, ACROSS])
    mismatch = np.abs(np.log(height[first] / height[second]))
    plausible = (along > 0.5) & (np.abs(aside) < 0.55 + 0.12 * along) & (mismatch < MISMATCH)
    plausible &= (forward[:, 0] > 0) & (backward[:, 0] > 0)
    cost = (along + np.abs(aside) + 2 * mismatch)[plausible]
    order = np.flatnonzero(plausible)[np.argsort(cost)][:30_000]  # the limit of cv2.remap
    return np.stack([first[order], second[order]])


def _strokes(cells: Cells, pairs: np.ndarray, vertical: bool) -> np.ndarray:
    """Return how surely a line runs between each pair.

    The levels on which the pair is small count most, since they see more of the sign.
    """
    if not pairs.size:
        return np.zeros(0)
    start, end = cells.frames[pairs, CENTRE][:, :, None]
    points = start + (end - start) * np.linspace(0.2, 0.8, 5)[:, None]
    size = sizes(cells.frames[pairs]).mean(axis=0)
    strokes = np.array([level.strokes(points, vertical) for level in cells.levels])
    misfit = np.log([size * level.scale.mean() / BEST_SIZE for level in cells.levels])
    weights = np.exp(-1.5 * misfit**2) + 1e-12
    return np.average(strokes.mean(axis=2) + strokes.min(axis=2), axis=0, weights=weights) / 2


def _chains(
    first: np.ndarray, second: np.ndarray, strength: np.ndarray
) -> list[tuple[list[int], float]]:
    following: dict[int, tuple[int, float]] = {}
    followers: set[int] = set()
    for a, b, score in zip(first.tolist(), second.tolist(), strength.tolist(), strict=True):
        if a not in following and b not in followers:
            following[a] = b, score
            followers.add(b)
    chains = []
    for start in sorted(following.keys() - followers):
        chain, scores = [start], []
        while chain[-1] in following:
            cell, score = following[chain[-1]]
            chain.append(cell)
            scores.append(score)
        chains.append((chain, float(np.mean(scores))))
    return chains
