"""Users' labelled photos, turned into the same samples that the generator makes."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from keras import ops

from tcc_keras.characters import ALPHABET, is_square
from tcc_keras.geometry import Pyramid, box_frame, extents, to_frames, transform
from tcc_keras.labels.photo import CROP_MARGIN, LabelledPhoto, Region
from tcc_keras.networks.layers import InkOnPaper
from tcc_keras.synthesis.crops import REAL_MARGIN, RealCrops
from tcc_keras.synthesis.lettering import TextLine
from tcc_keras.synthesis.scenes import Scene, photograph

LONGEST_SIDE = 1280


def real_crops(photos: Sequence[LabelledPhoto], classes: str, size: int) -> RealCrops | None:
    """Cut out every labelled character that is one of the classes."""
    numbers = {character: number for number, character in enumerate(classes)}
    crops, labels = [], []
    for photo in photos:
        regions = [region for region in photo.characters if region.text in numbers]
        if not regions and photo.crop_text not in numbers:
            continue
        pyramid = Pyramid(photo.load())
        found = [(to_frames(region.quad), region.text) for region in regions]
        if photo.crop_text in numbers:
            whole = box_frame(0, 0, pyramid.width, pyramid.height)
            whole[1:] /= 1 + 2 * CROP_MARGIN
            found.append((whole, photo.crop_text))
        for frame, text in found:
            wide = frame * [[1], [REAL_MARGIN], [REAL_MARGIN]]
            crops.append(pyramid.cut(wide, round(size * REAL_MARGIN)))
            labels.append(numbers[text or ""])
    if not crops:
        return None
    to_grey = InkOnPaper(dtype="float32")
    batches = np.array_split(np.array(crops), math.ceil(len(crops) / 1024))
    grey = np.concatenate([ops.convert_to_numpy(to_grey(b.astype(np.float32))) for b in batches])
    return RealCrops((255 * grey[..., 0]).astype(np.uint8), np.array(labels, np.int32))


def whole_scene(photo: LabelledPhoto) -> Scene:
    """Lines whose every glyph is boxed teach everything, and the others only where a line lies."""
    pyramid = Pyramid(photo.load())
    lines, bare, used = [], [], set()
    for region in photo.lines:
        inside = [i for i, c in enumerate(photo.characters) if _holds(region, c)]
        if line := _spelled(region, [photo.characters[i] for i in inside]):
            lines.append(line)
            used.update(inside)
        else:
            bare.append(region.quad)
    unknown = [region.polygon for region in photo.ignored]
    for number, character in enumerate(photo.characters):
        if number not in used:
            lone = _spelled(character, [character])
            lines += [lone] if lone else []
            unknown += [] if lone else [character.polygon]
    scale = min(1.0, LONGEST_SIDE / max(pyramid.width, pyramid.height))
    pixels = pyramid.resized(round(scale * pyramid.width), round(scale * pyramid.height))
    scene = Scene(
        pixels,
        lines,
        unknown,
        bare,
        knows_lines=bool(photo.lines or not photo.characters),
        knows_characters=bool(photo.characters or not photo.lines),
    )
    return _moved(scene, pixels, np.diag([scale, scale, 1]))


def real_scene(rng: random.Random, scenes: Sequence[Scene], size: int) -> Scene:
    """Cut a tile from a photo, at a random scale and often round some of its text."""
    scene = rng.choice(scenes)
    height, width = scene.pixels.shape[:2]
    centre, scale = (
        np.array([rng.uniform(0, width), rng.uniform(0, height)]),
        2 ** rng.uniform(-1.3, 0.3),
    )
    quads = [rng.choice(line.quads) for line in scene.lines] + scene.bare_lines
    if quads and rng.random() < 0.6:
        frame = to_frames(rng.choice(quads))
        scale = float(np.clip(10 * 5 ** rng.random() / (extents(frame).min() + 1), 0.25, 1.6))
        centre = frame[0] + [rng.uniform(-0.4, 0.4) * size / scale for _ in range(2)]
    scale = max(scale, size / max(height, width))
    reach = np.minimum(size / scale, [width, height]) / 2
    centre = np.clip(centre, reach, [width, height] - reach)
    tilt = np.array([[rng.gauss(1, 0.08), rng.gauss(0, 0.04)], [rng.gauss(0, 0.07), 1]])
    frame = np.concatenate([centre[None], tilt * size / scale / 2]).astype(np.float32)
    to_photo = np.vstack(
        [np.column_stack([*(frame[1:] * 2 / size), frame[0] - frame[1] - frame[2]]), [0, 0, 1]]
    )
    pixels = photograph(rng, Pyramid(scene.pixels).cut(frame, size))
    tile = _moved(scene, pixels, np.linalg.inv(to_photo))
    seen = [
        line
        for line in tile.lines
        if (np.abs(line.quads - size / 2).max(axis=2) < size * 0.7).any()
    ]
    return replace(tile, lines=seen)


def _moved(scene: Scene, pixels: np.ndarray, matrix: np.ndarray) -> Scene:
    return replace(
        scene,
        pixels=pixels,
        lines=[line.moved(matrix) for line in scene.lines],
        unknown=[transform(polygon, matrix) for polygon in scene.unknown],
        bare_lines=[transform(quad, matrix) for quad in scene.bare_lines],
    )


def _holds(line: Region, character: Region) -> bool:
    return cv2.pointPolygonTest(line.polygon, character.polygon.mean(axis=0).tolist(), False) > 0


def _spelled(region: Region, characters: list[Region]) -> TextLine | None:
    """Return the line if its characters spell it, whichever way it runs."""
    text = region.text or ""
    quads = np.array([character.quad for character in characters])
    if not characters or not all(is_square(c) or c in ALPHABET + " " for c in text):
        return None
    if extents(to_frames(quads)).min() < 1:
        return None
    spread = np.ptp(quads.mean(axis=1), axis=0)
    vertical = bool(spread[1] > spread[0])
    order = np.argsort(quads.mean(axis=1)[:, int(vertical)])
    spelling = "".join(characters[i].text or "" for i in order)
    for written in (text, text[::-1]):
        if spelling == written.replace(" ", "") and len(spelling) == len(characters):
            return TextLine(written, quads[order], vertical)
    return None
