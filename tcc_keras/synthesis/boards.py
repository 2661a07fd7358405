"""A signboard seen from the front: panels of rows, columns, arcs and ornaments."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tcc_keras.characters import load_classes, with_alphabet
from tcc_keras.geometry import CENTRE, extents, to_frames
from tcc_keras.glyphs.atlas import CELL, build_atlas
from tcc_keras.glyphs.fonts import Face
from tcc_keras.synthesis.backgrounds import Backgrounds, patch
from tcc_keras.synthesis.lettering import Style, TextLine, Typesetter, bend
from tcc_keras.synthesis.paint import Colour, Finish, flat, gradient, lay, pick_colour
from tcc_keras.synthesis.wording import Wording

SMALLEST_LINE = 12
COMMONEST = 200


@dataclass(frozen=True)
class SignPainter:
    typesetter: Typesetter
    wording: Wording
    backgrounds: Backgrounds
    latin_share: float

    def board(
        self, rng: random.Random, width: int, height: int
    ) -> tuple[np.ndarray, list[TextLine]]:
        ground = pick_colour(rng)
        canvas = self.ground(rng, ground, width, height)
        border = int(min(width, height) * rng.uniform(0, 0.1))
        if rng.random() < 0.45:
            cv2.rectangle(canvas, (0, 0), (width - 1, height - 1), pick_colour(rng), max(border, 1))
        inside = canvas[border : height - border, border : width - border]
        return canvas, _shifted(self.panel(rng, inside, ground, 0), border, border)

    def ground(self, rng: random.Random, colour: Colour, width: int, height: int) -> np.ndarray:
        kind = rng.random()
        canvas = flat(colour, width, height)
        if kind < 0.45:
            picture = patch(rng, self.backgrounds, width, height)
            if kind < 0.18:
                picture = gradient(rng, colour, pick_colour(rng), width, height)
            share = rng.uniform(0.1, 0.5)
            canvas = cv2.addWeighted(canvas, 1 - share, picture, share, 0)
        return canvas

    def panel(
        self, rng: random.Random, canvas: np.ndarray, ground: Colour, depth: int
    ) -> list[TextLine]:
        height, width = canvas.shape[:2]
        if min(height, width) < SMALLEST_LINE:
            return []
        if depth and rng.random() < 0.3:
            ground = pick_colour(rng)
            canvas[:] = self.ground(rng, ground, width, height)
        if rng.random() < (0.68, 0.4, 0.2, 0)[depth]:
            stacked = rng.random() < (0.6 if width > height else 0.7)
            side = height if stacked else width
            cut = int(side * rng.uniform(0.18, 0.82))
            if min(cut, side - cut) > SMALLEST_LINE * rng.uniform(1.1, 2.5):
                first, second = np.split(canvas, [cut], axis=0 if stacked else 1)
                rest = self.panel(rng, second, ground, depth + 1)
                rest = _shifted(rest, 0, cut) if stacked else _shifted(rest, cut, 0)
                return self.panel(rng, first, ground, depth + 1) + rest
        if rng.random() < (0.14 if depth else 0.05):
            self._ornament(rng, canvas)
            return []
        return self._text(rng, canvas, ground)

    def _ornament(self, rng: random.Random, canvas: np.ndarray) -> None:
        height, width = canvas.shape[:2]
        if rng.random() < 0.45:
            mask = np.zeros((height, width), np.uint8)
            box = ((width / 2, height / 2), (width * rng.uniform(0.7, 1.5), height), 0.0)
            lay(
                canvas, patch(rng, self.backgrounds, width, height), cv2.ellipse(mask, box, 255, -1)
            )
            return
        for _ in range(rng.randint(1, 5)):
            points = [
                (rng.randrange(width), rng.randrange(height)) for _ in range(rng.randint(3, 6))
            ]
            colour, kind = pick_colour(rng), rng.random()
            if kind < 0.4:
                cv2.fillPoly(canvas, [np.array(points)], colour, cv2.LINE_AA)
            elif kind < 0.7:
                radius = rng.randint(2, min(width, height) // 2)
                cv2.circle(canvas, points[0], radius, colour, rng.choice([-1, -1, 2]), cv2.LINE_AA)
            else:
                cv2.rectangle(canvas, (0, points[0][1]), (width, points[1][1]), colour, -1)

    def _text(self, rng: random.Random, canvas: np.ndarray, ground: Colour) -> list[TextLine]:
        """Fill a panel with parallel lines in one style."""
        height, width = canvas.shape[:2]
        vertical = rng.random() < (0.8 if height > 1.15 * width else 0.11)
        length, breadth = (height, width) if vertical else (width, height)
        in_each = rng.choice([0.8, 2, 2.5]) if breadth < 1.2 * length else rng.uniform(2, 5)
        fewest = math.ceil(breadth / length * in_each)
        count = max(fewest, rng.choices([1, 2, 3, 4, 6], [12, 4, 2, 1, 1])[0])
        count = max(1, min(count, int(breadth / SMALLEST_LINE / rng.uniform(1.1, 2.2))))
        pitch = breadth / count
        style, finish = self.typesetter.style(rng), Finish.on(rng, ground)
        size = pitch * rng.uniform(0.66, 0.98)
        aspect = math.exp(rng.gauss(-0.15 if vertical else -0.08, rng.choice([0.15, 0.25, 0.42])))
        if count > 1 and rng.random() < 0.8:  # most blocks are tighter along their lines
            style = replace(style, gap=min(style.gap, 0.6 * (pitch / size - 1)))
        most = int(np.clip(round(length / (size * aspect * (1 + style.gap))), 1, 14))
        if most == 1 and count > 1:  # single characters side by side are a line the other way
            return self._text(rng, canvas, ground)
        ragged, justified = rng.random() < 0.55, rng.random() < 0.35
        anchor, ruled = (
            rng.choice([0.0, 0.0, 0.5]) if count > 1 else rng.random(),
            rng.random() < 0.12,
        )
        latin_share = self.latin_share * (0.6 if vertical else 1) * rng.choice([0.3, 1, 1.9])
        lines = []
        for number in range(count):
            glyphs = rng.randint(max(2, most // 2), most) if ragged and count > 1 else most
            own = style
            if justified and 1 < glyphs < most:
                own = replace(style, gap=min((most * (1 + style.gap) - 1) / (glyphs - 1) - 1, 2.5))
            if number and rng.random() < 0.15:
                finish = Finish.on(rng, ground)
            text = self.wording.line(rng, glyphs, latin_share)
            ink, line = self.typesetter.set(rng, text, own, vertical)
            scale = size / self.typesetter.body
            ink_length, ink_breadth = ink.shape if vertical else ink.shape[::-1]
            along, across = min(ink_length * scale * aspect, length), ink_breadth * scale
            if along < 0.42 * ink_length * scale:
                across *= along / (0.42 * ink_length * scale)
            if count == 1 and not vertical and len(line.quads) > 3 and rng.random() < 0.14:
                ink, line = bend(ink, line, rng.choice([-1, 1, 1]) * rng.uniform(0.5, 1.9))
                along = min(length, breadth * ink.shape[1] / ink.shape[0])
                across = along * ink.shape[0] / ink.shape[1]
            start = np.array([anchor * (length - along), (number + 0.5) * pitch - across / 2])
            order = slice(None, None, -1 if vertical else 1)
            if ruled:
                edge = [[end, int(number * pitch)][order] for end in (0, length)]
                cv2.line(canvas, edge[0], edge[1], finish.second)
            if len(line.quads) and min(along, across) > 3 and start[0] > -0.5:
                box = start[order], np.array([along, across])[order]
                lines.append(letter(rng, canvas, ink, line, finish, own, *box))
        return lines


def small_painter(faces: Sequence[Face], backgrounds: Backgrounds) -> SignPainter:
    """Return a painter of the alphabet and the commonest characters, which is quick to make."""
    counts = load_classes("signs")
    classes = dict(Counter(counts).most_common(COMMONEST))
    atlas = build_atlas(faces, with_alphabet(classes), CELL)
    return SignPainter(Typesetter(atlas), Wording([], classes), backgrounds, latin_share=0.5)


def letter(
    rng: random.Random,
    canvas: np.ndarray,
    ink: np.ndarray,
    line: TextLine,
    finish: Finish,
    style: Style,
    corner: np.ndarray,
    extent: np.ndarray,
) -> TextLine:
    """Paint the ink into a box, dropping what of its margin falls off the canvas."""
    scale = extent / ink.shape[::-1]
    low = np.maximum(np.round(corner), 0).astype(int)
    high = np.minimum(np.maximum(np.round(corner + extent), low + 1), canvas.shape[1::-1]).astype(
        int
    )
    first = np.clip(np.round((low - corner) / scale), 0, np.subtract(ink.shape[::-1], 1)).astype(
        int
    )
    last = np.clip(np.round((high - corner) / scale), first + 1, ink.shape[::-1]).astype(int)
    scale = (high - low) / (last - first)
    line = replace(line, quads=((line.quads - first) * scale + low).astype(np.float32))
    if style.gap > 0.25 and rng.random() < 0.2:  # a disc or a tile behind each character
        colour, round_tiles = pick_colour(rng, finish.fill), rng.random() < 0.6
        for frame in to_frames(line.quads):
            tile = (frame[CENTRE].tolist(), (1.3 * extents(frame)).tolist(), 0.0)
            if round_tiles:
                cv2.ellipse(canvas, tile, colour, -1, cv2.LINE_AA)
            else:
                cv2.fillConvexPoly(canvas, cv2.boxPoints(tile).astype(np.int32), colour)
    window = canvas[low[1] : high[1], low[0] : high[0]]
    finish.apply(rng, window, ink[first[1] : last[1], first[0] : last[0]])
    return line


def _shifted(lines: list[TextLine], x: int, y: int) -> list[TextLine]:
    return [replace(line, quads=line.quads + np.array([x, y], np.float32)) for line in lines]
