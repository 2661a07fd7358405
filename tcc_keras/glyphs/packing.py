"""An atlas in one small file, for training on a machine that lacks the fonts."""

import zipfile
from pathlib import Path

import numpy as np

from tcc_keras.errors import InputError, refuse_newer
from tcc_keras.files import replacing
from tcc_keras.glyphs.atlas import Atlas, ink_boxes

FORMAT_VERSION = 1


def most_different(atlas: Atlas, count: int) -> np.ndarray:
    """Pick `count` faces for square characters, each the least like those before, and the rest."""
    present = atlas.index >= 0
    large = present.mean(axis=1) > 0.25 * present.mean(axis=1).max()
    faces = np.flatnonzero(large)
    shared = np.flatnonzero(present[faces].all(axis=0))[:200]
    looks = atlas.cells[atlas.index[faces][:, shared]].reshape(len(faces), -1).astype(np.float32)
    coverage = present[faces].mean(axis=1)
    chosen, distance = (
        [int((coverage * atlas.face_weights[faces]).argmax())],
        np.full(len(faces), np.inf),
    )
    while len(chosen) < min(count, len(faces)):
        distance = np.minimum(distance, np.abs(looks - looks[chosen[-1]]).sum(axis=1))
        distance[chosen] = -1
        chosen.append(int((distance * coverage).argmax()))
    return np.sort([*faces[chosen], *np.flatnonzero(~large)])


def save_pack(atlas: Atlas, faces: np.ndarray, path: Path) -> None:
    index = atlas.index[faces]
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            version=FORMAT_VERSION,
            characters=atlas.characters,
            present=index >= 0,
            bits=np.packbits(atlas.cells[index[index >= 0]] > 100, axis=2),
            face_weights=atlas.face_weights[faces],
        )


def load_pack(path: Path, characters: str) -> Atlas:
    try:
        with np.load(path) as stored:
            pack = {
                key: stored[key]
                for key in ("version", "characters", "present", "bits", "face_weights")
            }
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not an atlas from `tcc-keras fonts pack`.") from error
    refuse_newer(path, pack["version"], FORMAT_VERSION)
    if str(pack["characters"]) != characters:
        raise InputError(f"{path} was packed for another class list; pack it with --classes.")
    cells = np.unpackbits(pack["bits"], axis=2, count=pack["bits"].shape[1])
    cells *= 255
    present = pack["present"]
    index = np.where(present, np.cumsum(present).reshape(present.shape) - 1, -1).astype(np.int32)
    return Atlas(characters, cells, ink_boxes(cells), index, pack["face_weights"])
