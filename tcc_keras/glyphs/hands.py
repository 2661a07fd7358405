"""Invented hands, which write a character stroke by stroke with a brush or a marker.

Taiwan's signs are full of brush, clerical and marker lettering, and almost none of it is in open
fonts. A hand lays a skeleton out in its own way and sweeps its own nib along the strokes.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from tcc_keras.glyphs.skeletons import Skeleton

HANDS = 48
_OVERSAMPLING = 3
_SUBPIXEL_BITS = 3
_SKELETON_RISE = 0.11
"""The slope of the skeletons' horizontal strokes."""


@dataclass(frozen=True)
class Hand:
    """Lengths are in shares of a character's side."""

    rise: float
    squareness: float
    """How far strokes are spread to fill the square, as in poster lettering."""
    straightness: float
    """How far nearly level and upright strokes are made so."""
    looseness: float
    roundness: float
    """How much corners are cut."""
    ink: float
    """The share of the square that a crowded character's strokes would cover."""
    widest: float
    nib: np.ndarray
    """Its outline, as x + iy."""
    pressure: float
    """How much a stroke swells and tapers: 0 for a marker, 1 for a soft brush."""
    flare: float
    """The swelling at the end of long horizontal strokes, which marks clerical script."""
    joining: float
    """How far the brush trails ink from one stroke to the next."""


def invent_hand(number: int) -> Hand:
    rng = np.random.default_rng(number)
    script = ("regular", "running", "clerical", "marker", "regular", "running")[number % 6]
    level, running = script in ("clerical", "marker"), script == "running"
    corners = rng.choice([4, 8] if script != "regular" else [3, 4, 8, 8])
    flatness = rng.uniform(0.55, 1.0)
    around = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
    nib = (around.real / flatness**0.5 + 1j * around.imag * flatness**0.5) * (1 + 3.5 / corners**2)
    return Hand(
        rise=rng.uniform(-0.02, 0.04) if level else rng.uniform(0.04, 0.24),
        squareness=rng.uniform(0.5, 1.0) if level else rng.uniform(0.0, 0.7),
        straightness=rng.uniform(0.5, 1.0) if level else 0.0,
        looseness=rng.uniform(1.0, 1.6) if running else rng.uniform(0.5, 1.3),
        roundness=rng.uniform(0.1, 0.6) if running or script == "marker" else 0.0,
        ink=rng.uniform(0.42, 0.68),
        widest=rng.uniform(0.11, 0.2),
        nib=nib * np.exp(1j * (np.pi / 2 if script == "clerical" else rng.uniform(-0.3, 0.9))),
        pressure=rng.uniform(0, 0.35) if script == "marker" else rng.uniform(0.55, 1.1),
        flare=rng.uniform(0.5, 1.0) * (script == "clerical"),
        joining=rng.uniform(0.2, 0.42) if running else 0.0,
    )


def write(
    hand: Hand, skeleton: Skeleton, size: int, body: float, rng: np.random.Generator
) -> np.ndarray:
    """Return a cell of ink, of which the character spans at most `body`."""
    points = _laid_out(hand, skeleton, rng)
    width = min(hand.widest, hand.ink / (skeleton.lengths.sum() * 1.25 + 1))
    widths = width * _pressures(hand, skeleton, points, rng)
    side = size * _OVERSAMPLING
    prints = points[:, None] * (1 - width) + hand.nib * widths[:, None] / 2
    prints = (prints * body + 0.5 + 0.5j) * side * 2**_SUBPIXEL_BITS
    outlines = np.stack([prints.real, prints.imag], axis=-1).astype(np.int32)
    # The brush leaves the paper between strokes, unless the next one starts close by.
    down = (np.diff(skeleton.stroke) == 0) | (
        np.abs(np.diff(points)) < hand.joining * rng.random(len(points) - 1) ** 0.5
    )
    thin = (0.6 * outlines.mean(axis=1, keepdims=True) + 0.4 * outlines).astype(np.int32)
    outlines_to = np.where((skeleton.progress[1:] == 0)[:, None, None], thin[1:], outlines[1:])
    outlines_from = np.where((skeleton.progress[1:] == 0)[:, None, None], thin[:-1], outlines[:-1])
    canvas = np.zeros((side, side), np.uint8)
    for sweep in np.concatenate([outlines_from, outlines_to], axis=1)[down]:
        cv2.fillConvexPoly(canvas, cv2.convexHull(sweep), 255, shift=_SUBPIXEL_BITS)
    return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA)


def _laid_out(hand: Hand, skeleton: Skeleton, rng: np.random.Generator) -> np.ndarray:
    """Return the points around 0, within a square of side 1."""
    points, stroke = skeleton.points, skeleton.stroke
    inner = np.flatnonzero((skeleton.progress > 0) & (skeleton.progress < 1))
    points = points - _middle(points)
    points[inner] += hand.roundness * ((points[inner - 1] + points[inner + 1]) / 2 - points[inner])
    points = points - 1j * (hand.rise - _SKELETON_RISE) * points.real
    if hand.straightness:
        points += hand.straightness * (_straightened(points, skeleton) - points)

    def noise(count: int) -> np.ndarray:
        return hand.looseness * (rng.normal(size=count) + 1j * rng.normal(size=count))

    part = skeleton.in_radical[stroke].astype(int)
    for number, (shift, stretch) in enumerate(zip(noise(2), noise(2), strict=True)):
        if (own := points[part == number]).size:
            offsets = own - _middle(own)
            offsets = 0.08 * stretch.real * offsets.real + 0.12j * stretch.imag * offsets.imag
            points[part == number] += offsets + 0.02j * shift.imag
    count = len(skeleton.lengths)
    centres = (points[skeleton.starts] + points[skeleton.ends]) / 2
    # A crowded character leaves less room to stray, and a long stroke is aimed more carefully.
    turns = noise(count) * 0.022 / (0.16 + skeleton.lengths)
    shifts = noise(count) * 0.03 / count**0.5
    points = points + (points - centres[stroke]) * turns[stroke] + shifts[stroke]

    points = _fitted(points, hand.squareness)
    points += 0.6 * hand.squareness * (_evened(points.real) + 1j * _evened(points.imag) - points)
    spread = np.abs(points) / (np.maximum(abs(points.real), abs(points.imag)) + 1e-6)
    points = points * spread ** (0.55 * hand.squareness * (1 - hand.rise * 3))
    return _fitted(points, hand.squareness)


def _straightened(points: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    steps = np.diff(points, prepend=0)
    off_axis = (np.angle(steps) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    drift = (steps * (np.exp(-1j * off_axis * (abs(off_axis) < 0.4)) - 1)).cumsum()
    return points + drift - ((drift[skeleton.starts] + drift[skeleton.ends]) / 2)[skeleton.stroke]


def _evened(positions: np.ndarray) -> np.ndarray:
    """Move points out of the crowded bands of a character into its empty ones."""
    ranks = np.tanh((positions[:, None] - positions) / 0.15).mean(axis=1)
    return np.interp(ranks, [ranks.min(), ranks.max()], [positions.min(), positions.max()])


def _middle(points: np.ndarray) -> complex:
    x, y = points.real, points.imag
    return complex(x.min() + x.max(), y.min() + y.max()) / 2


def _fitted(points: np.ndarray, squareness: float) -> np.ndarray:
    points = points - _middle(points)
    spans = np.array([np.ptp(points.real), np.ptp(points.imag)])
    spans = spans.max() * np.maximum(spans / spans.max(), 0.6) ** squareness
    return points.real / spans[0] + 1j * points.imag / spans[1]


def _pressures(
    hand: Hand, skeleton: Skeleton, points: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the brush's width at each point, around 1."""
    stroke, t, ends = skeleton.stroke, skeleton.progress, skeleton.ends
    length = skeleton.lengths[stroke]
    heading = np.angle(points[ends] - points[skeleton.starts])[stroke]
    leaving = np.angle(points[ends] - points[ends - 1])[stroke]
    dot = (length < 0.22) & (heading > 0.3) & (heading < 1.9)
    lifted = ((leaving > 1.85) | (leaving < -0.45)) & ~dot
    pressed = (heading > 0.3) & (heading < 1.2) & (leaving > -0.2) & (leaving < 1.2) & ~dot
    level = abs(heading) < 0.35
    profile = np.select(
        [dot, lifted, pressed],
        [
            np.interp(t, [0, 0.6, 1], [0.7, 1.4, 1.3]),
            np.interp(t, [0, 0.15, 0.7, 1], [1.1, 1.2, 1.0, 0.3]),
            np.interp(t, [0, 0.75, 0.88, 1], [0.5, 1.5, 1.5, 0.45]),
        ],
        np.interp(t, [0, 0.12, 0.45, 0.9, 1], [0.9, 1.15, 0.82, 1.1, 0.95]),
    )
    tail = np.interp(t, [0.5, 0.88, 1], [0, 0.8, -0.3]) * (level & (length > 0.5))
    count = len(ends)
    start, end = rng.normal(0, 0.2, (2, count))[:, stroke]
    wavering = hand.looseness * (start * (1 - t) + end * t)
    return np.maximum(profile**hand.pressure + hand.flare * tail, 0.25) * np.exp(wavering)
