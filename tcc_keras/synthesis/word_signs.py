"""Uncropped restaurant signs for bún, phở and cơm, and seven classes of other things."""

import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tcc_keras.synthesis.backgrounds import patch
from tcc_keras.synthesis.boards import SignPainter, letter
from tcc_keras.synthesis.paint import Finish, pick_colour
from tcc_keras.synthesis.scenes import hang, photograph

WORDS = ("bún", "phở", "cơm")
NEAR_MISSES = ("bùn", "phố", "cốm")
OTHER_WORDS = ("cà phê", "nhà nghỉ", "sửa xe")
OTHER_THINGS = ("Chinese", "number", "small print", "no sign")
# The paper has 1,301 images of the three words and about 3,000 in all.
WORD_IMAGES, OTHER_IMAGES = 434, 243
SIZE = 128


def word_signs(
    rng: random.Random, painter: SignPainter, near_misses: bool
) -> Iterator[tuple[str, np.ndarray]]:
    for name in (*WORDS, *(NEAR_MISSES if near_misses else OTHER_WORDS), *OTHER_THINGS):
        for _ in range(WORD_IMAGES if name in WORDS else OTHER_IMAGES):
            pixels = patch(rng, painter.backgrounds, SIZE, SIZE)
            if name != "no sign":
                board = _board(rng, painter, name)
                hang(rng, pixels, board, _facing(rng, board), (0, 0, SIZE, SIZE))
            yield name, photograph(rng, pixels)


def _board(rng: random.Random, painter: SignPainter, name: str) -> np.ndarray:
    """Paint a headline that says the class, with small print of any kind below it."""
    width, height = (int(SIZE * rng.uniform(least, 1)) for least in (0.8, 0.7))
    ground = pick_colour(rng)
    canvas = painter.ground(rng, ground, width, height)
    cut = 0 if name == "small print" else int(height * rng.uniform(0.55, 0.75))
    painter.panel(rng, canvas[cut:], ground, 1)
    if cut:
        text = {
            "Chinese": painter.wording.square(rng, 3),
            "number": painter.wording.number(rng),
        }.get(name, rng.choice([str.upper, str.upper, str.title])(name))
        style = replace(painter.typesetter.style(rng), latin_height=1, wobble=0)
        ink, line = painter.typesetter.set(rng, text, style, False)
        extent = np.array([width * rng.uniform(0.75, 1), cut])
        corner = np.array([(width - extent[0]) * rng.uniform(0.2, 0.8), 0])
        letter(rng, canvas, ink, line, Finish.on(rng, ground), style, corner, extent)
    return canvas


def _facing(rng: random.Random, board: np.ndarray) -> np.ndarray:
    """Return a homography that shows the board from nearly in front."""
    height, width = board.shape[:2]
    x, y = ((SIZE - side) * rng.random() for side in (width, height))
    slope, lean, depth = rng.gauss(0, 0.06), rng.gauss(0, 0.04), rng.uniform(-0.08, 0.15) / width
    return np.array(
        [[1, lean, x - lean * height / 2], [slope, 1, y - slope * width / 2], [depth, 0, 1]]
    )
