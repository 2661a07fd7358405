"""From a reading's arrays to the `Line` that users get."""

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.geometry import (
    ACROSS,
    ALONG,
    CENTRE,
    Pyramid,
    swap_axes,
    to_local,
    to_quads,
)
from tcc_keras.reading.readings import Reading
from tcc_keras.reading.recognition import Candidates
from tcc_keras.results import Character, Direction, Line, Polygon

SHOWN_CANDIDATES = 5


def to_line(reading: Reading, photo: Pyramid, wholeness: float = 1.0) -> Line:
    run, choice = reading.run, reading.choice
    vertical = run.proposal.vertical
    confidences = choice.confidences * np.minimum(run.heat / 0.75, 1)
    quads = to_quads(swap_axes(run.frames) if vertical else run.frames)
    characters = [
        Character(
            text, round(float(confidence), 4), _polygon(quad, photo), _shown(reading.candidates, i)
        )
        for i, (text, confidence, quad) in enumerate(
            zip(choice.text, confidences, quads, strict=True)
        )
    ]
    order = slice(None, None, -1 if choice.reverse else 1)
    text = _spaced(choice.text, run.new_word[1:])[order]
    direction: Direction = "ttb" if vertical else "rtl" if choice.reverse else "ltr"
    outline = _polygon(_outline(run.frames, vertical), photo)
    return Line(
        text,
        round(wholeness * float(confidences.prod()), 4),
        direction,
        outline,
        tuple(characters[order]),
    )


def lone_character(candidates: Candidates, frame: np.ndarray, photo: Pyramid) -> Line:
    shown, polygon = _shown(candidates, 0), _polygon(to_quads(frame), photo)
    return Line(*shown[0], "ltr", polygon, (Character(*shown[0], polygon, shown),))


def _spaced(text: str, spaces: np.ndarray) -> str:
    """Spaces part Latin words. Between square characters they are only layout."""
    spaced = text[0]
    for before, character, space in zip(text, text[1:], spaces, strict=False):
        spaced += (
            " " * bool(space and not is_square(before) and not is_square(character)) + character
        )
    return spaced


def _shown(candidates: Candidates, glyph: int) -> tuple[tuple[str, float], ...]:
    pairs = zip(
        candidates.codes[glyph].tolist(), candidates.probabilities[glyph].tolist(), strict=True
    )
    listed = [(chr(code), round(probability, 4)) for code, probability in pairs][:SHOWN_CANDIDATES]
    return tuple(listed[:1] + [pair for pair in listed[1:] if pair[1]])


def _outline(frames: np.ndarray, vertical: bool) -> np.ndarray:
    """Return a quad round a straight line, or a polygon that follows a curved one."""
    spine, across = frames[:, CENTRE].copy(), frames[:, ACROSS]
    start, end = spine[0] - frames[0, ALONG], spine[-1] + frames[-1, ALONG]
    whole = np.array([(start + end) / 2, (end - start) / 2, across.mean(axis=0)])
    if np.abs(to_local(whole, spine)[:, 1]).max() < 0.5:
        reach = to_local(whole, to_quads(frames))[..., 1]
        whole[CENTRE] += whole[ACROSS] * (reach.max() + reach.min()) / 2
        whole[ACROSS] *= (reach.max() - reach.min()) / 2
        return to_quads(swap_axes(whole) if vertical else whole)
    spine[0], spine[-1] = start, end
    ring = np.concatenate([spine - across, (spine + across)[::-1]])
    return np.roll(ring[::-1], 1, axis=0) if vertical else ring


def _polygon(points: np.ndarray, photo: Pyramid) -> Polygon:
    width, height = photo.width, photo.height
    return tuple(
        (min(max(round(x), 0), width), min(max(round(y), 0), height)) for x, y in points.tolist()
    )
