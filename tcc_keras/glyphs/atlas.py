"""Every glyph of every face, drawn once by Pillow and cached.

A glyph lies in a square cell. Square characters are centred and sized so that the face's typical
ink spans `BODY` of the cell. Proportional glyphs are centred on their ink and share a baseline.
"""

import hashlib
import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from platformdirs import user_cache_path
from tqdm import tqdm

from tcc_keras.characters import is_han, is_square
from tcc_keras.files import replacing
from tcc_keras.glyphs.fonts import Face
from tcc_keras.glyphs.hands import invent_hand, write
from tcc_keras.glyphs.skeletons import is_archive, skeleton

log = logging.getLogger(__name__)

DRAWING_VERSION = 1
CELL = 48
BODY = 0.83
CAP_HEIGHT = 0.54
BASELINE = 0.79
_PROBE_SIZE = 100
_PROBE = "國中永東文高美山店行本金大"
# Real signs are mostly bold gothic, rounded and brush lettering.
_STYLE_WEIGHTS = {
    "clerical": 5.0,
    "kai": 2.0,
    "brush": 2.0,
    "hei": 1.4,
    "rounded": 1.1,
    "strokes": 0.7,
    "handwriting": 0.5,
    "pixel": 0.3,
}
# Korean and Japanese fonts hold these only in the second form, which signs use too.
_OTHER_FORMS = dict(
    zip(
        "真清青即教飲為鄉值說脫稅悅銳閱戶產絕虛橫",
        "眞淸靑卽敎飮爲鄕値説脱税悦鋭閲戸産絶虚横",
        strict=True,
    )
)


@dataclass(frozen=True)
class Atlas:
    characters: str
    cells: np.ndarray
    """(glyphs, size, size) uint8 ink."""
    boxes: np.ndarray
    """(glyphs, 4): left, top, right and bottom of the ink, as shares of the cell."""
    index: np.ndarray
    """(faces, characters): the row of `cells`, or -1 where the face lacks the character."""
    face_weights: np.ndarray
    """How often each face should be drawn for the samples to look like signs."""


def build_atlas(faces: Sequence[Face], characters: str, size: int) -> Atlas:
    sheets, rows, weights, total = [], [], [], 0
    for face in tqdm(faces, "Drawing glyphs", unit="face", delay=3, disable=None):
        inked, cells = face_glyphs(face, characters, size)
        if inked.any():
            rows.append(np.where(inked, total + np.cumsum(inked) - 1, -1))
            sheets.append(cells)
            boldness = cells[::16].mean() / 255
            weights.append(_STYLE_WEIGHTS.get(face.style or "", 1.0) * min(boldness, 0.36) ** 1.4)
            total += len(cells)
    boxes = np.concatenate([ink_boxes(sheet) for sheet in sheets])
    return Atlas(
        characters, np.concatenate(sheets), boxes, np.array(rows, np.int32), np.array(weights)
    )


def face_glyphs(face: Face, characters: str, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which of the characters leave real ink, and the cells of those."""
    stat = face.path.stat()
    key = (DRAWING_VERSION, face.path.name, stat.st_size, stat.st_mtime, face.index, size)
    digest = hashlib.sha256(repr((key, characters)).encode()).hexdigest()[:24]
    folder = Path(os.environ.get("TCC_KERAS_CACHE") or user_cache_path("tcc-keras"))
    path = folder / "atlas" / f"{digest}.npz"
    if not path.exists():
        try:
            cells = draw_glyphs(face, characters, size)
        except Exception as error:  # fontTools and FreeType raise a dozen types
            log.warning("Skipped the damaged font %s: %s", face.path, error)
            return np.zeros(len(characters), bool), np.zeros((0, size, size), np.uint8)
        inked = has_real_ink(cells, characters)
        with replacing(path) as scratch:
            # Sixteen grey levels look the same and compress twice as well.
            np.savez_compressed(scratch, inked=inked, cells=(cells[inked] >> 4) * 17)
    with np.load(path) as stored:
        return stored["inked"], stored["cells"]


def draw_glyphs(face: Face, characters: str, size: int) -> np.ndarray:
    return (_written if is_archive(face.path) else _printed)(face, characters, size)


def _written(face: Face, characters: str, size: int) -> np.ndarray:
    held, hand = face.characters(), invent_hand(face.index)
    cells = np.zeros((len(characters), size, size), np.uint8)
    for cell, character in zip(cells, characters, strict=True):
        if character in held:
            rng = np.random.default_rng([face.index, ord(character)])
            cell[:] = write(hand, skeleton(face.path, character), size, BODY, rng)
    return cells


def _printed(face: Face, characters: str, size: int) -> np.ndarray:
    held = face.characters()
    forms = {
        c: form for c, form in _OTHER_FORMS.items() if c not in held and form not in characters
    }
    probe = ImageFont.truetype(
        face.path, _PROBE_SIZE, face.index, layout_engine=ImageFont.Layout.BASIC
    )
    left, top, right, bottom = _typical_ink(probe, [c for c in _PROBE if c in held])
    scale = BODY * size / max(right - left, bottom - top)
    square_font = probe.font_variant(size=_PROBE_SIZE * scale)
    square_origin = (size / 2 - scale * (left + right) / 2, size / 2 - scale * (top + bottom) / 2)
    _, top, _, bottom = _typical_ink(probe, [c for c in "HE1" if c in held])
    latin_font = probe.font_variant(size=_PROBE_SIZE * CAP_HEIGHT * size / (bottom - top))

    cells = np.zeros((len(characters), size, size), np.uint8)
    for cell, character in zip(cells, characters.translate(str.maketrans(forms)), strict=True):
        if character not in held:
            continue
        if is_square(character):
            font, origin = square_font, square_origin
        else:
            left, _, right, _ = _typical_ink(latin_font, [character])
            font, origin = latin_font, ((size - left - right) / 2, BASELINE * size)
        image = Image.new("L", (size, size))
        ImageDraw.Draw(image).text(origin, character, 255, font, anchor="ls")
        cell[:] = np.asarray(image)
    return cells


def has_real_ink(cells: np.ndarray, characters: str) -> np.ndarray:
    """Reject blanks, and the dots and smileys that fonts put in place of missing characters."""
    repeats = Counter(cell.tobytes() for cell in cells)
    placeholder = np.array([repeats[cell.tobytes()] > 3 for cell in cells])
    boxes = ink_boxes(cells)
    speck = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 0.35
    han = np.array([is_han(character) for character in characters])
    return (cells.max(axis=(1, 2)) > 96) & ~placeholder & ~(speck & han)


def ink_boxes(cells: np.ndarray) -> np.ndarray:
    size = cells.shape[1]
    columns, rows = cells.max(axis=1) > 48, cells.max(axis=2) > 48
    starts = [columns.argmax(axis=1), rows.argmax(axis=1)]
    ends = [size - columns[:, ::-1].argmax(axis=1), size - rows[:, ::-1].argmax(axis=1)]
    return (np.stack(starts + ends, axis=1) / size).astype(np.float32)


def _typical_ink(font: ImageFont.FreeTypeFont, characters: list[str]) -> np.ndarray:
    """Return the median ink box of the characters, relative to the start of the baseline."""
    boxes = []
    for character in characters:
        mask, offset = font.getmask2(character, "L", anchor="ls")
        if box := mask.getbbox():
            boxes.append(np.add(box, offset * 2))
    return np.median(boxes, axis=0) if boxes else font.size * np.array([0.05, -0.8, 0.95, 0.1])
