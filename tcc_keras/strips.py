"""A line of text straightened into a strip of fixed height: the refiner's view of a proposal.

Training and reading both cut strips here. A column is transposed, so that it too runs rightwards.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from tcc_keras.geometry import ACROSS, ALONG, CENTRE, Pyramid, as_cells, lengths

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


GAP = 8
"""Between strips that are laid end to end."""

_ROWS = (np.arange(HEIGHT, dtype=np.float32)[:, None] + 0.5 - HEIGHT / 2) / HALF_GLYPH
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
        path = _smoothed(np.ascontiguousarray(frames, np.float64).view(complex)[..., 0])
        knots = np.concatenate([path[:1], path, path[-1:]])
        knots[0, CENTRE] -= (1 + 2 * reach) * knots[0, ALONG]
        knots[-1, CENTRE] += (1 + 2 * reach) * knots[-1, ALONG]
        half = abs(knots[:, ALONG])
        at = _running_sum(_steps(knots) * (2 * HALF_GLYPH) / (half[1:] + half[:-1]))
        width = min(max(4 * round(at[-1] / 4), 8), MAX_WIDTH)
        knots[:, ALONG] *= at[-1] / width
        wanted = np.arange(0.5, width) * (at[-1] / width)
        columns = np.empty((width, 3), np.complex64)
        for part in (CENTRE, ALONG, ACROSS):
            columns[:, part] = np.interp(wanted, at, knots[:, part])
        return cls(columns[..., None].view(np.float32), vertical)

    def cut(self, photo: Pyramid) -> np.ndarray:
        columns = self.columns.view(np.complex64)[..., 0]
        points = columns[:, CENTRE] + _ROWS * columns[:, ACROSS]
        _, along, across = columns[len(columns) // 2].tolist()
        return photo.sample(
            points[..., None].view(np.float32), abs(along * across) ** 0.5 / HALF_GLYPH
        )

    def network_input(self, pixels: np.ndarray) -> np.ndarray:
        """Standardise the colours, and add a channel that tells rows from columns."""
        mean, deviation = cv2.meanStdDev(pixels)
        (red,), (green,), (blue,) = mean.tolist()
        gain, sense = 1 / (deviation.sum() / 3 + 4), 1 if self.vertical else -1
        matrix = [
            [gain, 0, 0, -gain * red],
            [0, gain, 0, -gain * green],
            [0, 0, gain, -gain * blue],
            [0, 0, 0, sense],
        ]
        return cv2.transform(pixels.astype(np.float32), np.array(matrix))

    def to_photo(self, frames: np.ndarray, column: np.ndarray) -> np.ndarray:
        """Map frames in the strip's pixels to the photo, each by a column that is near it."""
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


def _smoothed(path: np.ndarray) -> np.ndarray:
    """Fit the centres with a line, or a curve where a line misses them, and the axes alike.

    The frames come as complex numbers, which halves the number of NumPy calls for each line.
    """
    if len(path) == 1:
        return path
    distance = _running_sum(_steps(path))
    t = (distance - distance.sum() / len(path)) / max(distance[-1], 1e-6)
    smooth = path.sum(axis=0) / len(path) + t[:, None] * (t @ path / max(t @ t, 1e-12))
    size = abs(path[:, ALONG:])
    tolerance = 0.22 * size[:, 1].sum()
    for degree in (2, 4):
        if len(path) <= degree + 1 or abs(smooth[:, CENTRE] - path[:, CENTRE]).sum() < tolerance:
            break
        basis = np.vander(t, degree + 1)
        smooth = basis @ np.linalg.lstsq(basis, path)[0]
    # A fit through frames of very different sizes can shrink to nothing at one end.
    np.copyto(
        smooth[:, ALONG:], path[:, ALONG:], where=abs(smooth[:, ALONG:]) < size.min(axis=0) / 2
    )
    half = abs(smooth[:, ALONG])
    if distance[-1] > half.sum() / len(path):
        centres = np.concatenate([smooth[:1, CENTRE], smooth[:, CENTRE], smooth[-1:, CENTRE]])
        tangent = centres[2:] - centres[:-2]
        smooth[:, ALONG] = tangent * half / np.maximum(abs(tangent), 1e-6)
    return smooth


def _steps(path: np.ndarray) -> np.ndarray:
    return abs(path[1:, CENTRE] - path[:-1, CENTRE])


def _running_sum(steps: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], steps]).cumsum()
