"""Photos that lie on their side or upside down, with no EXIF to say so."""

from dataclasses import replace

import numpy as np

from tcc_keras.geometry import Pyramid, sizes
from tcc_keras.reading.detection import Cells
from tcc_keras.reading.recognition import MARGIN, Recogniser
from tcc_keras.reading.selection import Reading
from tcc_keras.results import Line, Polygon

PROBES = 8
CLEARLY_BETTER = 0.25


def quarter_turns(recogniser: Recogniser, photo: Pyramid, cells: Cells, read: list[Reading]) -> int:
    """Return how often to turn the photo anticlockwise. Only a poor reading raises the question."""
    strong = np.flatnonzero(cells.scores > 0.6)
    if sum((reading.evidence > 0.8).sum() for reading in read) >= 0.5 * len(strong):
        return 0
    frames = cells.frames[
        strong[np.argsort(-sizes(cells.frames[strong]).clip(max=40), kind="stable")[:PROBES]]
    ]
    frames[:, 1:] *= MARGIN
    sureness = []
    for _ in range(4):
        sureness.append(recogniser.sureness(photo, frames).mean())
        frames = frames[:, [0, 2, 1]] * [[1], [1], [-1]]
    best = int(np.argmax(sureness))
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
