"""Colours and finishes of signs."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

Colour = tuple[int, int, int]

_PALETTE: dict[Colour, float] = {
    (240, 240, 235): 7,
    (25, 25, 28): 3.5,
    (205, 30, 35): 4,
    (245, 215, 40): 3,
    (25, 60, 160): 2.5,
    (20, 125, 65): 1.7,
    (240, 130, 30): 1,
    (90, 50, 30): 0.8,
    (60, 160, 220): 0.7,
    (235, 110, 160): 0.5,
}


def pick_colour(rng: random.Random, unlike: Colour | None = None) -> Colour:
    while True:
        base = rng.choices(list(_PALETTE), list(_PALETTE.values()))[0]
        spread = 128 if rng.random() < 0.15 else 22
        red, green, blue = (min(255, max(0, c + rng.randint(-spread, spread))) for c in base)
        if unlike is None:
            return red, green, blue
        step = red - unlike[0], green - unlike[1], blue - unlike[2]
        brightness = abs(0.3 * step[0] + 0.59 * step[1] + 0.11 * step[2])
        if brightness + 0.2 * max(map(abs, step)) > 62:
            return red, green, blue


def lay(canvas: np.ndarray, paint: Colour | np.ndarray, mask: np.ndarray) -> None:
    """Put a colour or a picture on the canvas through a uint8 mask."""
    if isinstance(paint, tuple):
        paint = flat(paint, *canvas.shape[1::-1])
    cover = mask.astype(np.float32)
    canvas[:] = cv2.blendLinear(paint, canvas, cover, 255 - cover)


def flat(colour: Colour, width: int, height: int) -> np.ndarray:
    return cv2.rectangle(
        np.empty((height, width, 3), np.uint8), (0, 0), (width, height), colour, -1
    )


def gradient(rng: random.Random, a: Colour, b: Colour, width: int, height: int) -> np.ndarray:
    ends = np.array([a, b], np.uint8).reshape(rng.choice([(2, 1, 3), (1, 2, 3)]))
    return cv2.resize(ends, (width, height))


@dataclass(frozen=True)
class Finish:
    """How the lettering of one panel is painted. Widths are in pixels of the atlas."""

    fill: Colour
    second: Colour
    swell: float
    rims: tuple[tuple[Colour, int], ...]
    shadow: tuple[int, int] | None
    graded: bool

    @classmethod
    def on(cls, rng: random.Random, ground: Colour) -> "Finish":
        fill, kind = pick_colour(rng, ground), rng.random()
        rims: tuple[tuple[Colour, int], ...] = ()
        if kind < 0.04:  # hollow
            rims, fill = ((fill, rng.randint(1, 2)),), ground
        elif kind < 0.08:
            rims = ((pick_colour(rng, ground), rng.randint(3, 5)), (pick_colour(rng, fill), 2))
        elif kind < 0.3:
            rims = ((pick_colour(rng, fill), rng.randint(1, 4)),)
        shadow = (rng.randint(-3, 3), rng.randint(-1, 3)) if rng.random() < 0.12 else None
        swell = rng.uniform(0, 1) * (rng.random() < 0.55)
        return cls(fill, pick_colour(rng, ground), swell, rims, shadow, rng.random() < 0.07)

    def apply(self, rng: random.Random, canvas: np.ndarray, ink: np.ndarray) -> None:
        """Paint the ink, stretched over the whole canvas."""
        height, width = canvas.shape[:2]

        def fitted(mask: np.ndarray) -> np.ndarray:
            while mask.shape[0] > 1.7 * height and mask.shape[1] > 1.7 * width:
                half = (mask.shape[1] // 2, mask.shape[0] // 2)
                mask = cv2.resize(mask, half)
            mask = cv2.resize(mask, (width, height))
            enlarged = height * width / ink.size
            return cv2.addWeighted(mask, 1.8, mask, 0, -100) if enlarged > 1.7 else mask

        if self.swell:
            ink = cv2.addWeighted(ink, 1 - self.swell, _grown(ink, 1), self.swell, 0)
        if self.shadow:
            lay(canvas, (20, 20, 20), fitted(np.roll(_grown(ink, 1), self.shadow, axis=(1, 0))))
        for colour, breadth in self.rims:
            lay(canvas, colour, fitted(_grown(ink, breadth)))
        fill = gradient(rng, self.fill, self.second, width, height) if self.graded else self.fill
        lay(canvas, fill, fitted(ink))


def _grown(ink: np.ndarray, radius: int) -> np.ndarray:
    return cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2))
