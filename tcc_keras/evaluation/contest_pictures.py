"""The pictures of a comparison: confusion matrices, and right and wrong examples."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tcc_keras.characters import BUNDLED_FONT
from tcc_keras.evaluation.contest import Exams

_CELL, _LABELS, _LINE = 44, 150, 18
_EXAMPLES = 10
_INK = np.array([23, 64, 139])


def draw_confusion(exams: Exams, path: Path) -> None:
    """Draw a matrix for each network, summed over the seeds. A row is a true class."""
    names = next(iter(exams.values()))[0].asked.names
    side = _LABELS + _CELL * len(names)
    sheet, pen, font = _blank(len(exams) * (side + _CELL), side - _LABELS + 4 * _LINE)
    for number, (network, seeds) in enumerate(exams.items()):
        counts = np.zeros((len(names),) * 2, int)
        for exam in seeds:
            np.add.at(counts, (exam.asked.labels, exam.answers), 1)
        left, top = number * (side + _CELL) + _LABELS, 3 * _LINE
        pen.text((left, 4), f"{network}: true class down, answer across", "black", font)
        for row, name in enumerate(names):
            middle = (row + 0.5) * _CELL
            pen.text((left - 6, top + middle), f"{name}  {row + 1}", "black", font, anchor="rm")
            pen.text((left + middle, top - 6), str(row + 1), "black", font, anchor="ms")
        for (row, column), count in np.ndenumerate(counts):
            share, x, y = count / counts[row].sum(), left + column * _CELL, top + row * _CELL
            colour = tuple((255 + share * (_INK - 255)).astype(int).tolist())
            pen.rectangle((x, y, x + _CELL, y + _CELL), colour, "#ddd")
            shade = "white" if share > 0.5 else "black"
            pen.text((x + _CELL / 2, y + _CELL / 2), str(count), shade, font, anchor="mm")
    sheet.save(path)


def draw_examples(exams: Exams, path: Path) -> None:
    """Draw a row of right answers and a row of wrong ones for each network's first seed."""
    size = next(iter(exams.values()))[0].asked.images.shape[1]
    pitch = size + 3 * _LINE + 8
    sheet, pen, font = _blank(_EXAMPLES * (size + 4), 2 * len(exams) * pitch)
    rows = [(name, seeds[0], right) for name, seeds in exams.items() for right in (True, False)]
    for row, (network, exam, right) in enumerate(rows):
        asked, top = exam.asked, row * pitch
        pen.text((0, top), f"{network}: {'right' if right else 'wrong'}", "black", font)
        shown = np.flatnonzero((exam.answers == asked.labels) == right)
        for column, i in enumerate(shown[:: max(1, len(shown) // _EXAMPLES)][:_EXAMPLES]):
            left = column * (size + 4)
            sheet.paste(Image.fromarray(asked.images[i]), (left, top + _LINE + 4))
            pen.text((left, top + _LINE + size + 2), asked.names[asked.labels[i]], "black", font)
            if not right:
                answer = asked.names[exam.answers[i]]
                pen.text((left, top + 2 * _LINE + size), answer, "#b3261e", font)
    sheet.save(path)


def _blank(
    width: int, height: int
) -> tuple[Image.Image, ImageDraw.ImageDraw, ImageFont.FreeTypeFont]:
    sheet = Image.new("RGB", (width, height), "white")
    return sheet, ImageDraw.Draw(sheet), ImageFont.truetype(BUNDLED_FONT, 14)
