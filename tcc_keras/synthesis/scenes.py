"""Street scenes: signboards in perspective on real clutter, photographed by day or night."""

import math
import random
from dataclasses import dataclass, field

import cv2
import numpy as np

from tcc_keras.geometry import transform
from tcc_keras.synthesis.backgrounds import patch
from tcc_keras.synthesis.boards import SignPainter
from tcc_keras.synthesis.lettering import TextLine
from tcc_keras.synthesis.paint import lay, pick_colour


@dataclass(frozen=True)
class Scene:
    pixels: np.ndarray
    lines: list[TextLine]
    unknown: list[np.ndarray] = field(default_factory=list)
    """Polygons that may or may not hold text, and so teach nothing."""
    bare_lines: list[np.ndarray] = field(default_factory=list)
    """Quads of lines whose glyphs are not boxed."""
    knows_lines: bool = True
    knows_characters: bool = True
    close_up: bool = False
    """Whether it shows one board and no street."""

    def is_unknown(self, points: np.ndarray) -> np.ndarray:
        """Tell where it is not known which glyph, if any, lies at a point."""
        if not self.unknown and not self.bare_lines:
            return np.zeros(len(points), bool)
        mask = np.zeros(self.pixels.shape[:2], np.uint8)
        for polygon in self.unknown + self.bare_lines:
            cv2.fillPoly(mask, [polygon.round().astype(np.int32)], 1)
        x, y = points.astype(int).clip(0, np.subtract(mask.shape[::-1], 1)).T
        return mask[y, x] > 0


def street_scene(rng: random.Random, painter: SignPainter, size: int) -> Scene:
    # Busy clutter teaches more than a bare wall.
    candidates = [patch(rng, painter.backgrounds, size, size) for _ in range(2)]
    pixels = max(candidates, key=lambda picture: cv2.norm(picture[2:, 2:], picture[:-2, :-2]))
    if rng.random() < 0.12:
        _clear_sky(rng, pixels)
    night = rng.random() < 0.15
    if night:
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.1, 0.5))
    taken = np.zeros((size, size), np.uint8)
    lines: list[TextLine] = []
    wanted = rng.choices([0, 1, 2, 3, 5], [1, 2, 3, 4, 4])[0]
    for _ in range(4 * wanted):
        breadth = size * math.exp(rng.uniform(math.log(0.085), math.log(0.95)))
        length = min(breadth * rng.uniform(1, 6 if breadth < size / 4 else 3), 1.3 * size)
        width, height = map(int, (breadth, length) if rng.random() < 0.38 else (length, breadth))
        homography = _viewpoint(rng, width, height, size)
        corners = transform(
            np.array([(0, 0), (width, 0), (width, height), (0, height)]), homography
        )
        footprint = np.zeros_like(taken)
        cv2.fillConvexPoly(footprint, corners.round().astype(np.int32), 1)
        if not footprint.any() or (footprint & taken).any():
            continue
        taken |= footprint
        board, lettering = painter.board(rng, width, height)
        hang(rng, pixels, board, homography, cv2.boundingRect(footprint))
        lines += [line.moved(homography) for line in lettering]
        wanted -= 1
        if not wanted:
            break
    _string_wires(rng, pixels)
    return Scene(photograph(rng, pixels, glow=night), lines)


def _clear_sky(rng: random.Random, pixels: np.ndarray) -> None:
    """Without a blank expanse to learn from, a detector sees text in a burnt-out sky."""
    size = len(pixels)
    skyline = [(x, rng.randint(size // 3, 3 * size // 2)) for x in (size, size // 2, 0)]
    colour = rng.choice([(255, 255, 255), (255, 255, 255), (215, 225, 240), pick_colour(rng)])
    cv2.fillPoly(pixels, [np.array([(0, 0), (size, 0), *skyline])], colour, cv2.LINE_AA)


def faded(rng: random.Random, board: np.ndarray) -> np.ndarray:
    """Some boards have faded, or hang in the shade."""
    if rng.random() >= 0.4:
        return board
    contrast = 0.9 * 0.17 ** rng.random()
    return cv2.convertScaleAbs(board, alpha=contrast, beta=rng.uniform(0, 220) * (1 - contrast))


def _viewpoint(rng: random.Random, width: int, height: int, size: int) -> np.ndarray:
    """Return a homography from a board to the scene. Seen from aside, uprights stay upright."""
    aside = rng.random() < 0.45
    squeeze, slope = (
        (rng.uniform(0.38, 1), rng.gauss(0, 0.33)) if aside else (1, rng.gauss(0, 0.03))
    )
    lean = rng.gauss(0, rng.choice([0.02, 0.05, 0.13]))
    roll = rng.gauss(0, rng.choice([0.015, 0.03, 0.05, 0.16]))
    depth = [rng.uniform(-0.45, 0.45) * aside / width, rng.uniform(-0.1, 0.25) / height, 1]
    cos, sin = math.cos(roll), math.sin(roll)
    x, y = (
        rng.uniform(0.35, 0.65) * side + rng.random() * (size - side) for side in (width, height)
    )
    placed = np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])
    turned = np.array([[squeeze, lean, 0], [slope * squeeze, 1, 0], depth])
    return placed @ turned @ np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])


def hang(
    rng: random.Random,
    pixels: np.ndarray,
    board: np.ndarray,
    homography: np.ndarray,
    bounds: cv2.typing.Rect,
) -> None:
    left, top, width, height = bounds
    board = faded(rng, board)
    # OpenCV counts from the centres of pixels, and quads from their corners.
    into = np.array([[1, 0, -left - 0.5], [0, 1, -top - 0.5], [0, 0, 1]])
    matrix = into @ homography @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    opacity = np.full(board.shape[:2], rng.choice([255] * 7 + [rng.randint(170, 250)]), np.uint8)
    seen = cv2.warpPerspective(board, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    mask = cv2.warpPerspective(opacity, matrix, (width, height))
    lay(pixels[top : top + height, left : left + width], seen, mask)


def _string_wires(rng: random.Random, pixels: np.ndarray) -> None:
    size = len(pixels)
    for _ in range(rng.choice([0, 0, 0, 0, 0, 1, 1, 3])):
        order = rng.choice([1, 1, -1])
        ends = [(x, rng.randrange(size))[::order] for x in (0, size)]
        colour = rng.choice([(25, 25, 25), (25, 25, 25), pick_colour(rng)])
        cv2.line(pixels, ends[0], ends[1], colour, rng.choice([1, 1, 1, 2]), cv2.LINE_AA)


def photograph(rng: random.Random, pixels: np.ndarray, glow: bool = False) -> np.ndarray:
    """Add uneven light, a soft or sharpened lens, noise and JPEG artefacts."""
    size = pixels.shape[1::-1]
    noise = np.random.default_rng(rng.getrandbits(32))
    light = 128 + noise.normal(0, rng.uniform(2, 28), (4, 4, 1)) + noise.normal(0, 6, 3)
    light_map = cv2.resize(light.clip(40, 255).astype(np.uint8), size)
    pixels = cv2.multiply(pixels, light_map, scale=1 / 128)
    if glow:
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.8, 1.6))
        bloom = cv2.blur(pixels, (rng.randint(2, 7) * 2 + 1,) * 2)
        pixels = cv2.addWeighted(pixels, 0.9, bloom, rng.uniform(0.1, 0.6), 0)
    lens = rng.random()
    if lens < 0.3:
        pixels = cv2.GaussianBlur(
            pixels, (5, 5), rng.uniform(0.4, 1.0), None, rng.uniform(0.4, 1.0)
        )
    elif lens < 0.7:
        amount = rng.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(
            pixels, 1 + amount, cv2.GaussianBlur(pixels, (3, 3), 0), -amount, 0
        )
    if rng.random() < 0.5:
        grain = np.frombuffer(noise.bytes(pixels.size), np.uint8).reshape(pixels.shape)
        strength = rng.uniform(0.02, 0.12)
        pixels = cv2.addWeighted(pixels, 1, grain, strength, -128 * strength)
    if rng.random() < 0.7:
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(40, 95)])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return pixels
