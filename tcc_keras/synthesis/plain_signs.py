"""A sign that says just what it is told to, for samples, tests and benchmarks."""

import math
from functools import cache
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from tcc_keras.characters import BUNDLED_FONT

Layout = Literal["row", "column", "arc"]

_font = cache(ImageFont.truetype)


def plain_sign(
    text: str,
    layout: Layout = "row",
    *,
    size: int = 48,
    gap: float = 0.08,
    ink: str = "white",
    board: str = "#b3202a",
    font: Path = BUNDLED_FONT,
) -> Image.Image:
    """Draw each line of `text`: rows from the top, columns from the right, or one arch."""
    face, lines = _font(font, size), text.split("\n")
    placed = []
    for number, line in enumerate(lines):
        pen = 0.0
        for glyph in line:
            advance = size if layout == "column" else face.getlength(glyph)
            placed.append((glyph, pen + advance / 2, 1.35 * size * number, 0.0))
            pen += advance * (1 + gap)
    if layout == "column":
        placed = [(glyph, -y, x, 0.0) for glyph, x, y, _ in placed]
    elif layout == "arc":
        radius = pen / 1.5
        turns = [(glyph, (x - pen / 2) / radius) for glyph, x, _, _ in placed]
        placed = [(g, radius * math.sin(turn), -radius * math.cos(turn), turn) for g, turn in turns]
    _, xs, ys, _ = zip(*placed, strict=True)
    sign = Image.new(
        "RGB", (round(max(xs) - min(xs)) + 2 * size, round(max(ys) - min(ys)) + 2 * size), board
    )
    for glyph, x, y, turn in placed:
        mask = Image.new("L", (2 * size, 2 * size))
        ImageDraw.Draw(mask).text((size, 1.38 * size), glyph, 255, face, anchor="ms")
        mask = mask.rotate(-math.degrees(turn), Image.Resampling.BICUBIC)
        sign.paste(ink, (round(x - min(xs)), round(y - min(ys))), mask)
    return sign
