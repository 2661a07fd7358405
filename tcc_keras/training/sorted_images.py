"""What a classifier learns from: a folder with a sub-folder for each class, or generated signs."""

import random
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.geometry import Pyramid, box_frame
from tcc_keras.images import find_images
from tcc_keras.labels.photo import LabelledPhoto
from tcc_keras.synthesis.backgrounds import load_backgrounds
from tcc_keras.synthesis.boards import small_painter
from tcc_keras.synthesis.word_signs import SIZE, word_signs
from tcc_keras.training.materials import faces_of
from tcc_keras.training.recipe import Recipe

Named = tuple[str, np.ndarray]


@dataclass(frozen=True)
class SortedImages:
    names: list[str]
    images: np.ndarray
    """(images, SIZE, SIZE, 3)"""
    labels: np.ndarray


def split(recipe: Recipe) -> tuple[SortedImages, SortedImages]:
    """Return the images to train on, and the `validation_share` of each class that is held out."""
    named = list(_from_folders(recipe.data) if recipe.data else _generated(recipe))
    names = list(dict.fromkeys(name for name, _ in named))
    if len(names) < 2:
        raise InputError("A classifier needs a folder with images in two or more sub-folders.")
    images = np.array([image for _, image in named])
    labels = np.array([names.index(name) for name, _ in named], np.int32)
    rng, held = np.random.default_rng(recipe.seed), np.zeros(len(labels), bool)
    for label in range(len(names)):
        members = rng.permutation(np.flatnonzero(labels == label))
        held[members[: min(round(len(members) * recipe.validation_share), len(members) - 1)]] = True
    train, test = (SortedImages(names, images[part], labels[part]) for part in (~held, held))
    return train, test


def varied_batch(images: SortedImages, recipe: Recipe, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Shift and stretch each image and change its colours, which say nothing about a word."""
    rng = np.random.default_rng([recipe.seed, step])
    chosen, batch = rng.integers(len(images.labels), size=recipe.batch), []
    for image in images.images[chosen]:
        frame = box_frame(0, 0, SIZE, SIZE) + rng.normal(0, 0.025 * SIZE, (3, 2))
        cut = Pyramid(image).cut(frame, recipe.size)[..., rng.permutation(3)]
        batch.append(255 - cut if rng.random() < 0.5 else cut)
    return np.array(batch), images.labels[chosen]


def _generated(recipe: Recipe) -> Iterator[Named]:
    painter = small_painter(faces_of(recipe), load_backgrounds(recipe.backgrounds))
    return word_signs(random.Random(recipe.seed), painter, recipe.near_misses)


def _from_folders(folders: list[Path]) -> Iterator[Named]:
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder.")
        for file in find_images([folder]):
            name, *below = file.relative_to(folder).parts
            if not below:
                raise InputError(f"{file} has no class; put it in a sub-folder named for one.")
            pixels = LabelledPhoto(file).load()
            # macOS stores names decomposed.
            name = " ".join(unicodedata.normalize("NFC", name).split())
            yield name, cv2.resize(pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
