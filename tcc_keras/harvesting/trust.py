"""Which of the reader's answers are safe to learn from."""

from typing import Any

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.labels.photo import IGNORED
from tcc_keras.results import Character, Line

THRESHOLD = 0.12
"""For the reader: so low that whatever it leaves out can be taught as background."""
SURE = 0.95
LEGIBLE = 0.75


def trusted_characters(line: Line) -> list[Character]:
    """Confidence follows correction, so a doubtful character that its line settles counts."""
    is_pattern = len(set(line.text)) < 2  # borders and grilles read as 回回回 or 三三
    if is_pattern or _legibility(line) < LEGIBLE:
        return []
    return [c for c in line.characters if is_square(c.text) and c.confidence >= SURE]


def as_label(line: Line) -> dict[str, Any]:
    """A square character need only be in the right place; the others are learned by name too."""
    spelled = all(c.confidence > LEGIBLE for c in line.characters if not is_square(c.text))
    if len(line.characters) > 1 and spelled and _legibility(line) > LEGIBLE:
        return line.to_dict()
    return {"text": IGNORED, "polygon": line.polygon}


def _legibility(line: Line) -> float:
    return float(np.mean([character.confidence for character in line.characters]))
