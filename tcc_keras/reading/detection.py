"""Running the detector over a pyramid of the photo, and suppressing its duplicates."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tcc_keras import maps
from tcc_keras.geometry import Pyramid, sizes
from tcc_keras.reading.runtime import Network

MOST_ENLARGEMENT = 1.3
LEVEL_RATIO = 3.0
THRESHOLD = 0.25
OVERLAP = 0.25
MOST_CELLS = 4000
_MARGIN = 8
_TRUSTED_SIZES = (18.0, 75.0)


@dataclass(frozen=True)
class Level:
    answers: np.ndarray
    scale: np.ndarray

    def strokes(self, points: np.ndarray, vertical: bool) -> np.ndarray:
        """Return how surely each point of a (rows, columns, 2) grid lies on a line."""
        grid = ((points * self.scale + _MARGIN) / maps.STRIDE - 0.5).astype(np.float32)
        channel = self.answers[..., maps.COLUMNS if vertical else maps.ROWS]
        return cv2.remap(channel, grid, None, cv2.INTER_LINEAR)


@dataclass(frozen=True)
class Cells:
    """Square characters, and square pieces of runs of narrow glyphs."""

    frames: np.ndarray
    scores: np.ndarray
    levels: list[Level]

    @cached_property
    def sizes(self) -> np.ndarray:
        return sizes(self.frames)


def detect(detector: Network, photo: Pyramid, megapixels: float) -> Cells:
    scale = min(MOST_ENLARGEMENT, math.sqrt(megapixels * 1e6 / (photo.width * photo.height)))
    levels = [_look(detector, photo, scale)]
    while min(photo.width, photo.height) * scale > 0.8 * _TRUSTED_SIZES[1]:
        scale /= LEVEL_RATIO
        levels.append(_look(detector, photo, scale))
    found = [_cells(level, first=level is levels[0]) for level in levels]
    frames, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
    kept = suppress(frames, scores)[:MOST_CELLS]
    return Cells(frames[kept], scores[kept], levels)


def suppress(frames: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the indices that non-maximum suppression keeps, best first."""
    half = np.abs(frames[:, [1, 2], [0, 1]])
    boxes = np.concatenate([frames[:, 0] - half, 2 * half], axis=1)
    return np.array(cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0.0, OVERLAP), int)


def _look(detector: Network, photo: Pyramid, scale: float) -> Level:
    width, height = (max(1, round(side * scale)) for side in (photo.width, photo.height))
    right, bottom = (_MARGIN + -(side + 2 * _MARGIN) % maps.ALIGNMENT for side in (width, height))
    pixels = photo.resized(width, height)
    padded = cv2.copyMakeBorder(pixels, _MARGIN, bottom, _MARGIN, right, cv2.BORDER_REPLICATE)
    return Level(detector(padded[None])[0], np.array([width / photo.width, height / photo.height]))


def _cells(level: Level, first: bool) -> tuple[np.ndarray, np.ndarray]:
    heat = np.ascontiguousarray(level.answers[..., maps.HEAT])
    # Crests rather than peaks: ridges have no peak, and small characters are two pixels apart.
    crest = np.minimum(*(cv2.dilate(heat, np.ones(shape, np.uint8)) for shape in ((3, 1), (1, 3))))
    rows, columns = np.nonzero((heat >= crest) & (heat > THRESHOLD))
    points = (np.stack([columns, rows], axis=1) + 0.5) * maps.STRIDE - _MARGIN
    frames = maps.decode_frames(level.answers[rows, columns, maps.GEOMETRY], points)
    size, (smallest, largest) = sizes(frames), _TRUSTED_SIZES
    trust = np.minimum(largest / size, 1 if first else size / smallest).clip(max=1)
    scores = (heat[rows, columns] * trust).astype(np.float32)
    return (frames / level.scale).astype(np.float32)[scores > THRESHOLD], scores[scores > THRESHOLD]
