"""A photo with what was read drawn on it."""

import itertools
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tcc_keras.characters import BUNDLED_FONT
from tcc_keras.results import Result

_OUTLINE, _LABEL = (0, 230, 90), (0, 70, 30)


def draw_result(pixels: np.ndarray, result: Result) -> Image.Image:
    picture = Image.fromarray(pixels)
    size = max(13, min(picture.size) // 36)
    font, pen = ImageFont.truetype(BUNDLED_FONT, size), ImageDraw.Draw(picture)
    for line in result.lines:
        pen.line([*line.polygon, line.polygon[0]], _OUTLINE, max(2, size // 8), joint="curve")
    for line in result.lines:
        left, top = np.min(line.polygon, axis=0)
        rows = "\n".join(line.text) if line.direction == "ttb" else line.text
        *_, width, height = pen.multiline_textbbox((0, 0), rows, font, spacing=0)
        x, y = (left - width - 4, top) if line.direction == "ttb" else (left, top - height - 5)
        x, y = max(0, min(x, picture.width - width)), max(0, min(y, picture.height - height))
        pen.rectangle((x - 1, y + 2, x + width + 1, y + height + 3), _LABEL)
        pen.multiline_text((x, y), rows, "white", font, spacing=0)
    return picture


def save_drawing(picture: Image.Image, folder: Path, stem: str) -> None:
    """Save under the first free name, so that no file is ever overwritten."""
    for number in itertools.count(1):
        try:
            with (folder / f"{stem}{f'-{number}' if number > 1 else ''}.jpg").open("xb") as file:
                picture.save(file, "JPEG", quality=92)
            return
        except FileExistsError:
            continue
