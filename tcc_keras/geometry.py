"""Frames, the boxes that every stage passes on, and cutting pictures along them.

A frame is a (3, 2) array: a centre, then half the box's first axis and half its second. For an
upright character these point right and down. Within a line they point along it and across it, so
the frames of a column have their two axes swapped.
"""

import math

import cv2
import numpy as np

CENTRE, ALONG, ACROSS = 0, 1, 2
_CORNERS = np.array([[1, -1, -1], [1, 1, -1], [1, 1, 1], [1, -1, 1]], np.float32)


def box_frame(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    centre = [(left + right) / 2, (top + bottom) / 2]
    return np.array([centre, [(right - left) / 2, 0], [0, (bottom - top) / 2]], np.float32)


def to_quads(frames: np.ndarray) -> np.ndarray:
    """Return the four corners of each frame, clockwise from the top left if it is upright."""
    return _CORNERS @ frames


def to_frames(quads: np.ndarray) -> np.ndarray:
    return _CORNERS.T @ quads / 4


def swap_axes(frames: np.ndarray) -> np.ndarray:
    return frames[..., [CENTRE, ACROSS, ALONG], :]


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def extents(frames: np.ndarray) -> np.ndarray:
    """Return the full length of each frame's two axes."""
    return 2 * lengths(frames[..., 1:, :])


def sizes(frames: np.ndarray) -> np.ndarray:
    return np.sqrt(extents(frames).prod(axis=-1))


def as_cells(frames: np.ndarray, square: np.ndarray) -> np.ndarray:
    """Widen the narrow glyphs of a line to squares, as the detector sees them."""
    cells = frames.copy()
    widen = lengths(cells[:, ACROSS]) / np.maximum(lengths(cells[:, ALONG]), 1e-3)
    cells[:, ALONG] *= np.where(square, 1, widen)[:, None]
    return cells


def to_local(frames: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Express points in their frames, whose edges lie at -1 and 1. The two broadcast."""
    (x, y), (along_x, along_y), (across_x, across_y) = (
        (frames[..., part, 0], frames[..., part, 1]) for part in (CENTRE, ALONG, ACROSS)
    )
    x, y, area = points[..., 0] - x, points[..., 1] - y, along_x * across_y - along_y * across_x
    area = np.where(np.abs(area) < 1e-6, 1e-6, area)
    local = np.array([x * across_y - y * across_x, along_x * y - along_y * x]) / area
    return local.transpose(*range(1, local.ndim), 0)


def off_centre(frames: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return 0 for a point at its frame's centre, 1 on the edge and more outside."""
    local = np.abs(to_local(frames, points))
    return np.maximum(local[..., 0], local[..., 1])


def transform(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    moved = points @ homography[:, :2].T + homography[:, 2]
    return (moved[..., :2] / moved[..., 2:]).astype(np.float32)


def border_colour(pixels: np.ndarray) -> np.ndarray:
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    return np.sort(border, axis=0)[len(border) // 2]


class Pyramid:
    """A picture and its halvings, so that a cut of any size is quick and free of aliasing."""

    def __init__(self, pixels: np.ndarray, *, mounted: bool = False) -> None:
        """Beyond its edges a picture repeats them or, if `mounted`, has their usual colour."""
        self.height, self.width = pixels.shape[:2]
        self._levels = [(pixels, np.ones(2, np.float32))]
        self._border = cv2.BORDER_CONSTANT if mounted else cv2.BORDER_REPLICATE
        self._mount = border_colour(pixels).tolist() if mounted else 0

    def level(self, step: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the level to sample every `step` pixels from, and its scale in x and y."""
        wanted = int(math.log2(max(step * 1.35, 1)))
        while len(self._levels) <= wanted and min((last := self._levels[-1][0]).shape[:2]) >= 2:
            half = (last.shape[1] // 2, last.shape[0] // 2)
            scale = np.divide(half, (self.width, self.height), dtype=np.float32)
            self._levels.append((cv2.resize(last, half, interpolation=cv2.INTER_AREA), scale))
        return self._levels[min(wanted, len(self._levels) - 1)]

    def resized(self, width: int, height: int) -> np.ndarray:
        pixels, _ = self.level(min(self.width / width, self.height / height) / 1.35)
        return cv2.resize(pixels, (width, height))

    def cut(self, frame: np.ndarray, size: int) -> np.ndarray:
        """Return the inside of a frame as a square."""
        (x, y), along, across = frame.tolist()
        pixels, scale = self.level(2 * math.sqrt(math.hypot(*along) * math.hypot(*across)) / size)
        rows = [
            [2 * s * a / size, 2 * s * b / size, s * (c - (a + b) * (1 - 1 / size)) - 0.5]
            for s, c, a, b in zip(scale.tolist(), (x, y), along, across, strict=True)
        ]
        matrix = np.array(rows)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, matrix, (size, size), None, flags, cv2.BORDER_REPLICATE)

    def sample(self, points: np.ndarray, step: float) -> np.ndarray:
        """Return the colours at a (height, width, 2) grid of points about `step` apart."""
        pixels, scale = self.level(step)
        grid = cv2.transform(points, np.array([[scale[0], 0, -0.5], [0, scale[1], -0.5]]))
        return cv2.remap(pixels, grid, None, cv2.INTER_LINEAR, None, self._border, self._mount)
