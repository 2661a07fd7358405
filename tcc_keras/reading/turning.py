"""Photos that lie on their side or upside down, with no EXIF to say so."""

from dataclasses import replace

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.geometry import Pyramid
from tcc_keras.reading.detection import Cells
from tcc_keras.reading.readings import Reading
from tcc_keras.reading.recognition import Recogniser
from tcc_keras.results import Line, Polygon

PROBES = 8
UPRIGHT_ENOUGH = 6
"""So many different characters, read clearly, are no accident."""
CLEARLY_BETTER = 0.25


def quarter_turns(recogniser: Recogniser, photo: Pyramid, cells: Cells, read: list[Reading]) -> int:
    """Return how often to turn the photo anticlockwise. Only a poor reading raises the question."""
    strong = np.flatnonzero(cells.scores > 0.6)
    clear = [
        c for r in read for c, sure in zip(r.choice.text, r.evidence > 0.8, strict=True) if sure
    ]
    if len(clear) >= 0.5 * len(strong) or len(set(filter(is_square, clear))) >= UPRIGHT_ENOUGH:
        return 0
    largest = np.argsort(-cells.sizes[strong].clip(max=40), kind="stable")[:PROBES]
    views = [cells.frames[strong[largest]]]
    for _ in range(3):
        views.append(views[-1][:, [0, 2, 1]] * [[1], [1], [-1]])
    sureness = recogniser.sureness(photo, np.concatenate(views)).reshape(4, -1).mean(axis=1)
    best = int(sureness.argmax())
    return best if sureness[best] > max(sureness[0] + CLEARLY_BETTER, 0.7) else 0


def reads_better(turned: list[Line], upright: list[Line]) -> bool:
    """Count different characters, since a row of windows reads as 日日日 from any side."""

    def variety(lines: list[Line]) -> int:
        return len({c.text for line in lines for c in line.characters if c.confidence > 0.9})

    return variety(turned) >= variety(upright) + 2


def turned_back(line: Line, turns: int, turned: Pyramid) -> Line:
    """Give a line that was read in the turned photo the coordinates of the original."""

    def back(polygon: Polygon) -> Polygon:
        width, height = turned.width, turned.height
        for _ in range(turns):
            polygon, width, height = tuple((height - y, x) for x, y in polygon), height, width
        return polygon

    characters = tuple(replace(c, polygon=back(c.polygon)) for c in line.characters)
    return replace(line, polygon=back(line.polygon), characters=characters)
