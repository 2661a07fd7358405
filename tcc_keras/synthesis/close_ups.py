"""Single boards, dense with text. A street scene holds too few letters to learn spelling from."""

import math
import random
from dataclasses import replace

import cv2
import numpy as np

from tcc_keras.synthesis.boards import SignPainter, letter
from tcc_keras.synthesis.lettering import Style, TextLine
from tcc_keras.synthesis.paint import Finish, pick_colour
from tcc_keras.synthesis.scenes import Scene, faded, photograph

COLUMN_SHARE = 0.25


def close_up(rng: random.Random, painter: SignPainter) -> Scene:
    board, lines = _notice(rng, painter, 8.5 * 4.5 ** rng.random())
    height, width = board.shape[:2]
    slope, lean = rng.gauss(0, 0.03), rng.gauss(0, rng.choice([0.03, 0.12]))
    drift = np.abs([lean * height, slope * width])
    matrix = np.array(
        [[1, lean, drift[0] * (lean < 0)], [slope, 1, drift[1] * (slope < 0)], [0, 0, 1]]
    )
    size = int(width + drift[0]), int(height + drift[1])
    pixels = cv2.warpAffine(faded(rng, board), matrix[:2], size, borderMode=cv2.BORDER_REPLICATE)
    pixels = photograph(rng, pixels, glow=rng.random() < 0.12)
    return Scene(pixels, [line.moved(matrix) for line in lines], close_up=True)


def _notice(
    rng: random.Random, painter: SignPainter, size: float
) -> tuple[np.ndarray, list[TextLine]]:
    """Return a board just large enough for a few lines of glyphs about `size` high."""
    vertical = rng.random() < COLUMN_SHARE
    order = slice(None, None, -1 if vertical else 1)  # between (along, across) and (x, y)
    ground, rows, bottom = pick_colour(rng), [], 0.4 * size
    for _ in range(rng.randint(2, 4)):
        style, wording = _row(rng, painter)
        if vertical:
            wording = wording[:7].upper()
            style = replace(style, gap=rng.uniform(0, 0.4), sideways=rng.random() < 0.1)
        ink, line = painter.typesetter.set(rng, wording, style, vertical)
        if len(line.quads):
            height = size * rng.uniform(0.85, 1.2)
            aspect = math.exp(rng.gauss(-0.08, rng.choice([0.18, 0.3])))
            scale = height / painter.typesetter.body * np.array([aspect, 1])
            rows.append((ink, line, style, bottom - 0.25 * height, ink.shape[::-1][order] * scale))
            bottom += height * rng.uniform(1.1, 1.9)
    length = max((row[-1][0] for row in rows), default=0) + 2 * size
    width, height = [int(length), int(bottom + 0.6 * size)][order]
    canvas, lines = painter.ground(rng, ground, width, height), []
    for ink, line, style, top, extent in rows:
        corner = np.array([rng.uniform(0, length - extent[0] - 1), top])
        finish = Finish.on(rng, ground)
        lines.append(letter(rng, canvas, ink, line, finish, style, corner[order], extent[order]))
    return canvas, lines


def _row(rng: random.Random, painter: SignPainter) -> tuple[Style, str]:
    """Half of the rows hold square characters, or a plain board would come to mean Latin."""
    style, wording, kind = painter.typesetter.style(rng), painter.wording, rng.random()
    if kind < 0.36:
        return style, wording.square(rng, rng.randint(1, 6))
    if kind < 0.48:
        return style, wording.mixed(rng, rng.randint(3, 7))
    style = replace(style, latin_height=1, gap=min(style.gap, 0.2), wobble=style.wobble / 2)
    if kind < 0.6:
        return style, wording.number(rng)
    return style, wording.latin(rng, rng.choice([1, 3, 7, 12, 16]))
