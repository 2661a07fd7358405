"""What the detector should answer for a scene.

A square character is a peak of heat. A run of narrow glyphs is a ridge, which non-maximum
suppression later cuts into square cells. Each line is a stroke in the map of rows or of columns.
"""

import cv2
import numpy as np

from tcc_keras import maps
from tcc_keras.geometry import (
    ACROSS,
    ALONG,
    CENTRE,
    lengths,
    sizes,
    swap_axes,
    to_frames,
    to_local,
    to_quads,
)
from tcc_keras.synthesis.scenes import Scene

HEAT_KNOWN, LINES_KNOWN, GEOMETRY_WEIGHT = range(maps.CHANNELS, maps.CHANNELS + 3)
CHANNELS = GEOMETRY_WEIGHT + 1
SIZES = (6.5, 120.0)
"""Characters outside this range of pixels are left to another level of the pyramid."""
_SPREAD = 0.36
_SUBPIXEL_BITS = 4


def detector_targets(scene: Scene) -> np.ndarray:
    shape = (scene.pixels.shape[0] // maps.STRIDE, scene.pixels.shape[1] // maps.STRIDE)
    targets = np.zeros((*shape, CHANNELS), np.float32)
    known, owners = np.ones(shape, np.uint8), np.full(shape, -1, np.int32)
    strokes = np.zeros((2, *shape), np.uint8)
    for polygon in scene.unknown:
        cv2.fillPoly(known, [_fixed(polygon)], 0, shift=_SUBPIXEL_BITS)
    count = 0
    for line in scene.lines:
        spans = line.frames.copy()
        spans[:, ALONG] += np.where(line.square[:, None], 0, 0.25 * line.cells[:, ALONG])
        for quad, size in zip(_fixed(to_quads(spans)), sizes(line.cells), strict=True):
            cv2.fillConvexPoly(known, quad, int(SIZES[0] < size < SIZES[1]), shift=_SUBPIXEL_BITS)
            cv2.fillConvexPoly(owners, quad, count, shift=_SUBPIXEL_BITS)
            count += 1
        if len(spans) > 1:
            spans[[0, -1], CENTRE] += 0.5 * spans[[0, -1], ALONG] * [[-1], [1]]
            _stroke(strokes[int(line.vertical)], spans)
    targets[..., LINES_KNOWN] = known * scene.knows_lines
    for quad in scene.bare_lines:
        cv2.fillConvexPoly(known, _fixed(quad), 0, shift=_SUBPIXEL_BITS)
        frame = to_frames(quad)
        vertical = lengths(frame[ACROSS]) > lengths(frame[ALONG])
        centre, along, across = swap_axes(frame) if vertical else frame
        inset = along * (1 - 0.5 * lengths(across) / (lengths(along) + 1e-3))
        _stroke(
            strokes[int(vertical)], np.array([[centre + s * inset, along, across] for s in (-1, 1)])
        )
    targets[..., HEAT_KNOWN] = known * scene.knows_characters
    targets[..., maps.ROWS], targets[..., maps.COLUMNS] = strokes
    if count:
        _fill_glyphs(targets, scene, owners)
    return targets


def _stroke(canvas: np.ndarray, frames: np.ndarray) -> None:
    edge = 0.3 * frames[:, ACROSS]
    outline = np.concatenate([frames[:, CENTRE] - edge, (frames[:, CENTRE] + edge)[::-1]])
    cv2.fillPoly(canvas, [_fixed(outline)], 1, shift=_SUBPIXEL_BITS)


def _fill_glyphs(targets: np.ndarray, scene: Scene, owners: np.ndarray) -> None:
    rows, columns = np.nonzero(owners >= 0)
    owner = owners[rows, columns]
    points = (np.stack([columns, rows], axis=1) + 0.5) * maps.STRIDE
    cells = np.concatenate([line.cells for line in scene.lines])[owner]
    narrow = ~np.concatenate([line.square for line in scene.lines])[owner]
    vertical = np.concatenate([[line.vertical] * len(line.quads) for line in scene.lines])[owner]
    local = to_local(cells, points)
    cells[:, CENTRE] += (narrow * local[:, 0])[:, None] * cells[:, ALONG]
    local[narrow, 0] = 0
    # The slack lets the pixel nearest to a small character's centre reach full heat.
    local = np.maximum(np.abs(local) - 0.35 * maps.STRIDE / (lengths(cells[:, 1:]) + 1e-3), 0)
    heat = np.exp(-0.5 * (local**2).sum(axis=1) / _SPREAD**2)
    upright = np.where(vertical[:, None, None], swap_axes(cells), cells)
    targets[rows, columns, maps.HEAT] = heat
    targets[rows, columns, maps.GEOMETRY] = maps.encode_frames(upright, points)
    # Large characters cover many pixels, and would otherwise drown the small.
    targets[rows, columns, GEOMETRY_WEIGHT] = heat * np.minimum(24 / (sizes(cells) + 1e-3), 1)


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.round((points / maps.STRIDE - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
