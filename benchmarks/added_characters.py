"""Accuracy on 500 characters added from fonts: augmented, in faces not used for their vectors.

python benchmarks/added_characters.py CHARACTER_LIST OUTPUT [FONT_FOLDER...]
OUTPUT gets the models, to score with `tcc-keras evaluate --models`.
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
from keras import ops

from tcc_keras import Reader
from tcc_keras.characters import load_classes
from tcc_keras.glyphs.atlas import CELL, build_atlas
from tcc_keras.glyphs.fonts import find_faces
from tcc_keras.glyphs.new_classes import add_characters, varied_faces
from tcc_keras.manifest import SHIPPED
from tcc_keras.synthesis.backgrounds import grey_textures, load_backgrounds
from tcc_keras.synthesis.crops import CropSynthesiser, sampling_table
from tcc_keras.textfiles import read_lines


def main(listed: Path, output: Path, *fonts: Path) -> None:
    untrained = sorted(set(read_lines(listed)) - set(load_classes("signs")))
    new, faces = (
        "".join(random.Random(0).sample(untrained, 500)),
        find_faces(fonts, catalogued=True),
    )
    start = time.perf_counter()
    add_characters(SHIPPED, new, faces, output)
    print(f"added in {time.perf_counter() - start:.0f} s")
    used = {face.name for face in varied_faces(faces, new)}
    atlas = build_atlas([face for face in faces if face.name not in used], new, CELL)
    table = sampling_table(atlas, np.ones(len(new)), np.array(True), 0)
    textures = grey_textures(load_backgrounds([]), 40, 256)
    crops = CropSynthesiser(
        atlas, table, textures, classes=len(new), batch=500, framing="street", seed=0
    )
    reader = Reader(output)
    for kinds in (1, 3, 5, 7):
        images, labels = map(np.array, crops(ops.array(kinds), ops.array(kinds)))
        right = [
            reader.read((255 * image).astype(np.uint8), "character").text == new[label]
            for image, label in zip(images, labels, strict=True)
            if label < len(new)
        ]
        print(f"N = {kinds}: {np.mean(right):.3f} of {len(right)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
