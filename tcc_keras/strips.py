"""A line of text straightened into a strip of fixed height: the refiner's view of a proposal.

Training and reading both cut strips here. A column is transposed, so that it too runs rightwards.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from tcc_keras.geometry import ACROSS, ALONG, CENTRE, Pyramid, as_cells, extents, lengths

HEIGHT = 32
HALF_GLYPH = 11
"""Half the side of a square character in a strip, in pixels."""
STRIDE = 2
MAX_WIDTH = 8192

# The channels of the refiner's output, at every STRIDE-th column.
HEAT, NEW_LINE, NEW_WORD = 0, 1, 2
GEOMETRY = slice(3, 9)
SYMBOLS = slice(9, None)
"""The alphabet, and last "a square character"."""


_USUAL_WIDTH = 0.58
"""Of a line's wider letters, in shares of their frames' height."""


def best_view(frames: np.ndarray, square: np.ndarray, vertical: bool) -> np.ndarray:
    """Return the cells to cut a second strip along, once the glyphs of a line are placed.

    Condensed and expanded letters come to their usual width, with room for stacked tone marks.
    """
    cells = as_cells(frames, square)
    if vertical or square.all():
        return cells
    widths = np.sort(lengths(frames[~square, ALONG]) / lengths(frames[~square, ACROSS]))
    cells[~square, ALONG] *= np.clip(widths[2 * len(widths) // 3] / _USUAL_WIDTH, 0.45, 1.6)
    if not square.any():
        cells[:, CENTRE] -= 0.12 * cells[:, ACROSS]
        cells[:, ACROSS] *= 1.06
    return cells


@dataclass(frozen=True)
class Strip:
    columns: np.ndarray
    """(width, 3, 2): the frame that a square character at each column would have in the photo."""
    vertical: bool

    @classmethod
    def through(cls, frames: np.ndarray, vertical: bool, reach: float) -> "Strip":
        """Fit a smooth path through a line's frames, and `reach` characters beyond its ends."""
        steps = lengths(np.diff(frames[:, CENTRE], axis=0))
        distance = np.concatenate([[0], np.cumsum(steps)])
        frames = _smoothed(frames, distance)
        half = lengths(frames[:, ALONG])
        if len(frames) > 1 and distance[-1] > half.mean():
            tangent = np.gradient(frames[:, CENTRE], axis=0)
            frames[:, ALONG] = tangent * (half / np.maximum(lengths(tangent), 1e-6))[:, None]
        ends = frames[[0, -1]]
        ends[:, CENTRE] += ends[:, ALONG] * [[-1], [1]] * (1 + 2 * reach)
        knots = np.concatenate([ends[:1], frames, ends[1:]])
        half = lengths(knots[:, ALONG])
        widths = (
            lengths(np.diff(knots[:, CENTRE], axis=0)) * 2 * HALF_GLYPH / (half[1:] + half[:-1])
        )
        at = np.concatenate([[0], np.cumsum(widths)])
        width = int(np.clip(4 * round(at[-1] / 4), 8, MAX_WIDTH))
        wanted = (np.arange(width) + 0.5) * at[-1] / width
        columns = np.stack([np.interp(wanted, at, v) for v in knots.reshape(-1, 6).T], axis=1)
        columns = columns.reshape(width, 3, 2).astype(np.float32)
        columns[:, ALONG] *= at[-1] / width
        return cls(columns, vertical)

    def cut(self, photo: Pyramid) -> np.ndarray:
        rows = (np.arange(HEIGHT, dtype=np.float32) + 0.5 - HEIGHT / 2) / HALF_GLYPH
        points = self.columns[:, CENTRE] + rows[:, None, None] * self.columns[:, ACROSS]
        step = np.sqrt(extents(self.columns[len(self.columns) // 2]).prod()) / (2 * HALF_GLYPH)
        return photo.sample(points, float(step))

    def network_input(self, pixels: np.ndarray) -> np.ndarray:
        """Standardise the colours, and add a channel that tells rows from columns."""
        mean, deviation = cv2.meanStdDev(pixels)
        features = np.empty((*pixels.shape[:2], 4), np.float32)
        features[..., :3] = (pixels - mean.T.astype(np.float32)) / float(deviation.mean() + 4)
        features[..., 3] = 1 if self.vertical else -1
        return features

    def to_photo(self, frames: np.ndarray) -> np.ndarray:
        """Map frames in the strip's pixels to the photo."""
        column = np.clip(frames[:, CENTRE, 0].astype(int), 0, len(self.columns) - 1)
        local = frames.copy()
        local[:, CENTRE] -= np.stack([column + 0.5, np.full(len(column), HEIGHT / 2)], axis=1)
        mapped = local @ self.columns[column, 1:] / HALF_GLYPH
        mapped[:, CENTRE] += self.columns[column, CENTRE]
        return mapped

    def from_photo(self, frames: np.ndarray) -> np.ndarray:
        inverse = np.linalg.inv(self.columns[:, 1:]) * HALF_GLYPH
        offsets = frames[:, None, CENTRE] - self.columns[:, CENTRE]
        seen = offsets[..., :1] * inverse[:, 0] + offsets[..., 1:] * inverse[:, 1]
        column = (np.abs(seen) @ [1, 0.05]).argmin(axis=1)
        local = frames @ inverse[column]
        local[:, CENTRE] = seen[np.arange(len(frames)), column]
        local[:, CENTRE] += np.stack([column + 0.5, np.full(len(column), HEIGHT / 2)], axis=1)
        return local


def _smoothed(frames: np.ndarray, distance: np.ndarray) -> np.ndarray:
    """Fit the centres with a line, or a curve where a line misses them, and the axes alike."""
    values = frames.reshape(-1, 6).astype(np.float64)
    t = 2 * distance / max(distance[-1], 1e-6) - 1

    def fit(degree: int) -> np.ndarray:
        basis = np.vander(t, degree + 1)
        return (basis @ np.linalg.lstsq(basis, values)[0]).reshape(-1, 3, 2)

    smooth = fit(1)
    tolerance = 0.22 * lengths(frames[:, ACROSS]).mean()
    for degree in (2, 4):
        if len(frames) <= degree + 1 or lengths(smooth - frames)[:, CENTRE].mean() < tolerance:
            break
        smooth = fit(degree)
    # A fit through frames of very different sizes can shrink to nothing at one end.
    shrunk = lengths(smooth[:, 1:]) < 0.5 * lengths(frames[:, 1:]).min(axis=0)
    smooth[:, 1:][shrunk] = frames[:, 1:][shrunk]
    return smooth
