"""Setting text from the atlas: a row, a column or an arc of ink, with a quad for each glyph."""

import random
from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.geometry import as_cells, swap_axes, to_frames, transform
from tcc_keras.glyphs.atlas import BASELINE, BODY, CAP_HEIGHT, Atlas

LATIN_BODY = 1.22
"""The height of a proportional glyph's quad, in capital heights."""


@dataclass(frozen=True)
class TextLine:
    text: str
    """With spaces, which have no quad."""
    quads: np.ndarray
    """(glyphs, 4, 2), clockwise from the top left."""
    vertical: bool

    def moved(self, homography: np.ndarray) -> "TextLine":
        return replace(self, quads=transform(self.quads, homography))

    @cached_property
    def glyphs(self) -> str:
        return self.text.replace(" ", "")

    @cached_property
    def square(self) -> np.ndarray:
        return np.array([is_square(character) for character in self.glyphs], bool)

    @cached_property
    def frames(self) -> np.ndarray:
        """The glyphs' frames, along and across the line."""
        upright = to_frames(self.quads).astype(np.float32)
        return swap_axes(upright) if self.vertical else upright

    @cached_property
    def cells(self) -> np.ndarray:
        return as_cells(self.frames, self.square)


@dataclass(frozen=True)
class Style:
    """Gaps are in shares of a square character."""

    face: int
    latin_face: int
    gap: float = 0.08
    latin_gap: float = 0.09
    latin_height: float = 1.0
    latin_width: float = 1.0
    space: float = 0.26
    kerning: float = 0.0
    wobble: float = 0.0
    sideways: bool = False


class Typesetter:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        self.cell = atlas.cells.shape[1]
        self.body = BODY * self.cell
        present = atlas.index >= 0
        self._column = {c: i for i, c in enumerate(atlas.characters) if present[:, i].any()}
        square = np.array([is_square(character) for character in atlas.characters])
        sets_square = present[:, square].mean(axis=1) > 0.2 * present[:, square].mean(axis=1).max()
        self._faces = np.cumsum(atlas.face_weights * sets_square).tolist()
        # Latin faces are few and their cells emptier, so by ink alone they would be rare.
        self._latin_faces = np.cumsum(np.where(sets_square, 1, 4)).tolist()
        self._holders = [np.flatnonzero(column) for column in present.T]
        self._clearances = cache(lambda row: _clearances(atlas.cells[row]))

    def style(self, rng: random.Random) -> Style:
        faces = range(len(self._faces))
        spacing = rng.choices([0.12, 0.45, 1.8], [0.66, 0.24, 0.1])[0]
        return Style(
            face=rng.choices(faces, cum_weights=self._faces)[0],
            latin_face=rng.choices(faces, cum_weights=self._latin_faces)[0],
            gap=rng.uniform(spacing / 4 - 0.04, spacing),
            latin_gap=rng.uniform(0, rng.choice([0.06, 0.1, 0.12, 0.16, 0.35])),
            latin_height=rng.uniform(0.75, 1.2),
            latin_width=rng.uniform(0.7, 1.2),
            space=rng.uniform(0.16, 0.36),
            kerning=min(rng.uniform(0.2, 1.5), 1),
            wobble=rng.uniform(0.05, 0.16) * (rng.random() < 0.12),
            sideways=rng.random() < 0.35,
        )

    def set(
        self, rng: random.Random, text: str, style: Style, vertical: bool
    ) -> tuple[np.ndarray, TextLine]:
        """Return the ink and its line. Characters that no face holds are left out."""
        text = "".join(c for c in text if c == " " or c in self._column).strip()
        margin, half_breadth, spill = self.cell // 6, 2 * self.cell // 3, self.cell
        placed: list[tuple[np.ndarray, float, float]] = []
        boxes: list[list[float]] = []
        pen = float(margin)
        before = None
        for character in text:
            if character == " ":
                stacked = vertical and not style.sideways
                pen += self.body * (style.space + style.latin_gap + 0.4 * stacked)
                before = None
                continue
            row = self._row(rng, character, style)
            ink, (length, breadth), gap = self._glyph(rng, character, row, style, vertical)
            pen += gap / 2 if placed else 0
            tuck, kerned = 0.0, character.isalnum() and not (vertical or is_square(character))
            if kerned and before is not None:
                room = (self._clearances(before)[1] + self._clearances(row)[0]).min()
                narrower = min(length, boxes[-1][2] - boxes[-1][0])
                tuck = style.kerning * min(room * _stretch(style)[0], 0.55 * narrower)
                boxes[-1][2] -= tuck / 2
            pen, before = pen - tuck, row if kerned else None
            middle = half_breadth + rng.uniform(-1, 1) * style.wobble * self.body
            placed.append((ink, pen + length / 2, middle))
            boxes.append([pen + tuck / 2, middle - breadth / 2, pen + length, middle + breadth / 2])
            pen += length + gap / 2
        edges = np.array(boxes, np.float32).reshape(-1, 4)
        end = int(edges[:, 2].max(initial=margin)) + margin
        canvas = np.zeros((2 * (half_breadth + spill), end + 2 * spill), np.uint8)
        for ink, x, y in placed:
            top, left = round(spill + y - ink.shape[0] / 2), round(spill + x - ink.shape[1] / 2)
            window = canvas[top : top + ink.shape[0], left : left + ink.shape[1]]
            np.maximum(window, ink, out=window)
        canvas = canvas[spill:-spill, spill:-spill]
        if vertical:
            canvas, edges = canvas.T, edges[:, [1, 0, 3, 2]]
        quads = edges[:, [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)
        return np.ascontiguousarray(canvas), TextLine(text, quads, vertical)

    def _row(self, rng: random.Random, character: str, style: Style) -> int:
        column = self._column[character]
        row = self.atlas.index[style.face if is_square(character) else style.latin_face, column]
        return int(row if row >= 0 else self.atlas.index[rng.choice(self._holders[column]), column])

    def _glyph(
        self, rng: random.Random, character: str, row: int, style: Style, vertical: bool
    ) -> tuple[np.ndarray, tuple[float, float], float]:
        """Return ink centred on its box, the box's size and the gap, all as in a row."""
        ink = self.atlas.cells[row]
        if is_square(character):
            scale = 1 + rng.uniform(-1.5, 1) * style.wobble
            if style.wobble:
                ink = cv2.resize(ink, None, fx=scale, fy=scale)
            side = self.body * scale
            return ink.T if vertical else ink, (side, side), style.gap * self.body
        stretch, scale = _stretch(style)
        below = round((2 * BASELINE - CAP_HEIGHT - 1) * self.cell)
        ink = cv2.copyMakeBorder(ink, 0, below, 0, 0, cv2.BORDER_CONSTANT)
        ink = cv2.resize(ink, None, fx=stretch, fy=scale)
        left, _, right, _ = self.atlas.boxes[row]
        width = max(
            (right - left) * self.cell * stretch, self.body * (0.1 + 0.2 * (character == "1"))
        )
        height, gap = self.body * style.latin_height, style.latin_gap * self.body
        if not vertical:
            return ink, (width, height), gap
        if style.sideways or character in "-()~":
            return ink[::-1], (width, height), gap
        return ink.T, (0.86 * height, 0.9 * height), gap + min(style.gap, 0.5) * self.body


def _stretch(style: Style) -> tuple[float, float]:
    """Return how much wider and taller than in the atlas proportional glyphs are."""
    scale = style.latin_height * BODY / (LATIN_BODY * CAP_HEIGHT)
    return scale * style.latin_width, scale


def _clearances(cell: np.ndarray) -> np.ndarray:
    """Return how far each row's ink keeps from the glyph's left and right edge, for kerning."""
    ink = cv2.dilate(cell, np.ones((5, 1), np.uint8)) > 48
    depths = np.where(ink.any(axis=1), [ink.argmax(axis=1), ink[:, ::-1].argmax(axis=1)], len(cell))
    return depths - depths.min(axis=1, keepdims=True)


def bend(ink: np.ndarray, line: TextLine, angle: float) -> tuple[np.ndarray, TextLine]:
    """Lay a row on an arc of `angle` radians: an arch if positive, a smile if negative."""
    height, width = ink.shape
    radius = np.copysign(max(width / abs(angle), 1.8 * height), angle)

    def on_arc(points: np.ndarray) -> np.ndarray:
        turn, reach = (points[..., 0] - width / 2) / radius, radius + height / 2 - points[..., 1]
        return np.stack([reach * np.sin(turn), -reach * np.cos(turn)], axis=-1)

    outline = on_arc(np.array([(x, y) for x in (0, width / 2, width) for y in (0, height)]))
    origin = outline.min(axis=0)
    columns, rows = np.ceil(outline.max(axis=0) - origin).astype(int)
    x, y = np.meshgrid(*(np.arange(n, dtype=np.float32) + 0.5 for n in (columns, rows)))
    x, y = np.sign(angle) * (x + origin[0]), -np.sign(angle) * (y + origin[1])
    source_x = np.arctan2(x, y) * radius + width / 2 - 0.5
    source_y = radius + height / 2 - np.sign(angle) * np.hypot(x, y) - 0.5
    bent = cv2.remap(
        ink, source_x.astype(np.float32), source_y.astype(np.float32), cv2.INTER_LINEAR
    )
    return bent, replace(line, quads=(on_arc(line.quads) - origin).astype(np.float32))
