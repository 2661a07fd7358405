"""Pictures without text, to put behind generated lettering."""

import random
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.images import find_images
from tcc_keras.labels.photo import LabelledPhoto

Backgrounds = list[list[np.ndarray]]

LONGEST_SIDE = 1024


def load_backgrounds(folders: Sequence[Path]) -> Backgrounds:
    """Return the RGB pictures of each folder or, with no folder, generated clutter."""
    groups = [_pictures(folder) for folder in folders]
    return groups or [[clutter(np.random.default_rng(seed), 256) for seed in range(48)]]


def _pictures(folder: Path) -> list[np.ndarray]:
    photos = [LabelledPhoto(file) for file in find_images([folder])]
    if not photos:
        raise InputError(f"{folder} holds no background images.")
    return [_shrunk(photo.load()) for photo in photos]


def _shrunk(picture: np.ndarray) -> np.ndarray:
    scale = min(1.0, LONGEST_SIDE / max(picture.shape))
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def clutter(rng: np.random.Generator, size: int) -> np.ndarray:
    """Draw walls, windows and grilles, roughly."""
    tones = rng.integers(40, 220, (3, 3, 1)) + rng.integers(-25, 25, (3, 3, 3))
    picture = cv2.resize(tones.astype(np.uint8), (size, size))
    for _ in range(rng.integers(6, 24)):
        colour = (rng.integers(0, 215) + rng.integers(0, 40, 3)).tolist()
        corner, extent = rng.integers(-20, size, 2), rng.integers(2, size // 3, 2)
        stride, thickness = (
            rng.permutation([0, int(rng.integers(4, 60))]),
            rng.choice([-1, -1, 1, 2]),
        )
        for repeat in range(rng.integers(1, 8)):
            start = corner + repeat * stride
            cv2.rectangle(
                picture, start.tolist(), (start + extent).tolist(), colour, int(thickness)
            )
    return picture


def patch(rng: random.Random, groups: Backgrounds, width: int, height: int) -> np.ndarray:
    """Cut a piece of a random picture, at a random scale. Folders of more pixels come up more."""
    weights = [(len(group) * group[0].size) ** 0.3 for group in groups]
    picture = rng.choice(rng.choices(groups, weights)[0])
    widest = min(picture.shape[1] / width, picture.shape[0] / height, 5)
    scale = widest * rng.triangular(0.3, 1, 1)
    cut_width, cut_height = max(1, int(width * scale)), max(1, int(height * scale))
    left = rng.randrange(picture.shape[1] - cut_width + 1)
    top = rng.randrange(picture.shape[0] - cut_height + 1)
    return cv2.resize(picture[top : top + cut_height, left : left + cut_width], (width, height))


def grey_textures(groups: Backgrounds, size: int, count: int = 4096) -> np.ndarray:
    """Return uint8 patches of equal contrast around 128."""
    rng = random.Random(0)
    grey = np.array([patch(rng, groups, size, size).mean(axis=2) for _ in range(count)])
    grey -= grey.mean(axis=(1, 2), keepdims=True)
    grey *= 64 / (grey.std(axis=(1, 2), keepdims=True) + 3)
    return np.clip(grey + 128, 0, 255).astype(np.uint8)
