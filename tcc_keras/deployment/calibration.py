"""Generated inputs for each network, which show the range of its activations."""

import random

import numpy as np

from tcc_keras.geometry import Pyramid, to_frames
from tcc_keras.glyphs.fonts import find_faces
from tcc_keras.manifest import Manifest
from tcc_keras.synthesis.backgrounds import load_backgrounds
from tcc_keras.synthesis.boards import small_painter
from tcc_keras.synthesis.refiner_targets import refiner_samples
from tcc_keras.synthesis.scenes import street_scene

SCENES = 32
CROPS_A_SCENE = 12


def typical_inputs(manifest: Manifest) -> list[np.ndarray]:
    """Return batches that depend on nothing outside the package."""
    painter = small_painter(find_faces(system=False), load_backgrounds([]))
    rng = random.Random(0)
    scenes = [street_scene(rng, painter, 256) for _ in range(SCENES)]
    if manifest.network == "detector":
        return [scene.pixels[None] for scene in scenes]
    if manifest.network == "refiner":
        return [strip[None] for scene in scenes for strip, _ in refiner_samples(rng, scene)]
    batches = []
    for scene in (scene for scene in scenes if scene.lines):
        photo, quads = Pyramid(scene.pixels), [q for line in scene.lines for q in line.quads]
        frames = to_frames(np.array(rng.choices(quads, k=CROPS_A_SCENE)))
        batches.append(np.array([photo.cut(frame, manifest.size) for frame in frames]))
    return batches
