"""Chaining the detector's cells into rows, columns and curves."""

from dataclasses import dataclass

import numpy as np

from tcc_keras.geometry import ACROSS, CENTRE, lengths, sizes, swap_axes, to_local
from tcc_keras.reading.detection import Cells

LINK_THRESHOLD = 0.3
LONE_THRESHOLD = 0.4
FARTHEST = 9.0
"""The longest link, in half characters."""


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
    proposals, linked = [], np.zeros(len(cells.frames), bool)
    for vertical in (False, True):
        frames = swap_axes(cells.frames) if vertical else cells.frames
        for chain, linkage in _chains(*_links(cells, frames, vertical)):
            linked[chain] = True
            proposals.append(Proposal(frames[chain], vertical, cells.scores[chain].mean(), linkage))
    lone = np.flatnonzero(~linked & (cells.scores > LONE_THRESHOLD))
    return proposals + [Proposal(cells.frames[[i]], False, cells.scores[i], 0.0) for i in lone]


def _links(
    cells: Cells, frames: np.ndarray, vertical: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the pairs that could be neighbours, nearest first, with the stroke between them."""
    centres = frames[:, CENTRE]
    x, y = centres.T
    reach = FARTHEST * sizes(frames)[:, None] / 2
    first, second = np.nonzero((np.abs(x[:, None] - x) < reach) & (np.abs(y[:, None] - y) < reach))
    forward = to_local(frames[first], centres[second])
    backward = -to_local(frames[second], centres[first])
    along, aside = ((forward + backward) / 2).T
    height = lengths(frames[:, ACROSS])
    mismatch = np.abs(np.log(height[first] / height[second]))
    plausible = (along > 0.5) & (np.abs(aside) < 0.55 + 0.12 * along) & (mismatch < 0.55)
    plausible &= (forward[:, 0] > 0) & (backward[:, 0] > 0)
    cost = (along + np.abs(aside) + 2 * mismatch)[plausible]
    order = np.flatnonzero(plausible)[np.argsort(cost)][:30_000]  # the limit of cv2.remap
    first, second = first[order], second[order]
    strength = np.zeros(len(first))
    if len(first):
        shares = np.linspace(0.2, 0.8, 5)[:, None]
        points = centres[first, None] * (1 - shares) + centres[second, None] * shares
        for number, level in enumerate(cells.levels):
            strokes = level.strokes(points, vertical)
            weight = np.mean([cells.level_of[end] == number for end in (first, second)], axis=0)
            strength += weight * (strokes.mean(axis=1) + strokes.min(axis=1)) / 2
    return first, second, strength


def _chains(
    first: np.ndarray, second: np.ndarray, strength: np.ndarray
) -> list[tuple[list[int], float]]:
    following: dict[int, tuple[int, float]] = {}
    followers: set[int] = set()
    for a, b, score in zip(first.tolist(), second.tolist(), strength.tolist(), strict=True):
        if score > LINK_THRESHOLD and a not in following and b not in followers:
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
