"""Finding the label files of a data set, and the images that they name."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path, PureWindowsPath

from tcc_keras.errors import InputError, refuse_newer
from tcc_keras.files import visible_files
from tcc_keras.images import SUFFIXES, find_images
from tcc_keras.labels.formats import blaming, parse
from tcc_keras.labels.photo import LabelledPhoto
from tcc_keras.textfiles import read_text

HARVEST_MANIFEST = "harvest.json"
HARVEST_VERSION = 1


def harvest_crops(harvest: Path) -> Path:
    """Return the crops of a harvest, which has a folder for each character."""
    manifest = harvest / HARVEST_MANIFEST
    with blaming(manifest):
        refuse_newer(manifest, json.loads(read_text(manifest))["format_version"], HARVEST_VERSION)
    return harvest / "crops"


def load_dataset(path: Path) -> list[LabelledPhoto]:
    """Read a label file, or every one in and below a folder, or a folder for each character."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if (path / HARVEST_MANIFEST).exists():
        path = harvest_crops(path)
    root = path if path.is_dir() else path.parent
    images = defaultdict(list)
    for image in find_images([root]):
        images[image.stem].append(image)
    # Where a photo is labelled twice, the set's one list counts before a file of its own.
    files = (
        sorted(visible_files(path), key=lambda f: (f.suffix != ".jsonl", f))
        if path.is_dir()
        else [path]
    )
    labelled: dict[Path, LabelledPhoto] = {}
    for file in files:
        for photo in parse(file, partial(_find, images, file)):
            labelled.setdefault(photo.image, photo)
    photos = list(labelled.values()) or [
        LabelledPhoto(image, crop_text=image.parent.name)
        for image in find_images([root])
        if image.parent.parent == path and len(image.parent.name) == 1
    ]
    if not photos:
        raise InputError(f"{path} holds no labels in a known format; see docs/data.md.")
    return photos


def _find(images: dict[str, list[Path]], labels: Path, name: str) -> Path:
    """Among images of one name, take the one whose path is most like the label's."""
    written = PureWindowsPath(name)  # which parts names at either kind of slash
    stem = written.stem if written.suffix.lower() in SUFFIXES else written.name

    def likeness(image: Path) -> tuple[int, int]:
        return _shared(image.parts[::-1], written.parts[::-1]), _shared(image.parts, labels.parts)

    ranked = sorted(images.get(stem, []), key=likeness, reverse=True)
    if not ranked:
        raise InputError(f"{labels}: its image {name} was not found.")
    if len(ranked) > 1 and likeness(ranked[0]) == likeness(ranked[1]):
        raise InputError(f"{labels}: its image could be {ranked[0]} or {ranked[1]}.")
    return ranked[0]


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    pairs = list(zip(first, second, strict=False))
    return next((i for i, (a, b) in enumerate(pairs) if a != b), len(pairs))
