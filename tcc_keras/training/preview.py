"""Contact sheets of what a recipe trains on."""

import random

import numpy as np
from keras import ops
from PIL import Image, ImageDraw, ImageFont

from tcc_keras.characters import BUNDLED_FONT
from tcc_keras.synthesis.augment import KINDS, choose_kinds
from tcc_keras.synthesis.dice import Dice
from tcc_keras.synthesis.scenes import street_scene
from tcc_keras.training.materials import Materials
from tcc_keras.training.recipe import Recipe
from tcc_keras.training.sorted_images import split, varied_batch

_COLUMNS = 20
_LABEL_WIDTH = 130


def contact_sheet(recipe: Recipe) -> Image.Image:
    if recipe.network == "classifier":
        images = split(recipe)[0]
        rows = [varied_batch(images, recipe, step)[0][:_COLUMNS] for step in range(10)]
        return Image.fromarray(np.vstack([np.hstack(list(row)) for row in rows]))
    return (_crops if recipe.network == "recogniser" else _scenes)(Materials(recipe))


def _crops(materials: Materials) -> Image.Image:
    """Every row shows the same glyphs."""
    recipe, synthesiser = materials.recipe, materials.synthesiser(_COLUMNS)
    rows = {
        kind: {other: ops.full((_COLUMNS, 1, 1), float(other == kind)) for other in KINDS}
        for kind in ("none", *KINDS)
    }
    for count in range(max(recipe.fewest_kinds, 1), recipe.most_kinds + 1):
        rows[f"N = {count}"] = choose_kinds(Dice(recipe.seed, count, _COLUMNS), count)
    pitch = recipe.size + 2
    sheet = Image.new("L", (_LABEL_WIDTH + _COLUMNS * pitch, len(rows) * pitch), 255)
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(BUNDLED_FONT, 14)
    for row, (label, switches) in enumerate(rows.items()):
        images, _ = synthesiser.render(Dice(recipe.seed, 0, _COLUMNS), switches)
        pen.text((4, (row + 0.5) * pitch), label, 0, font, anchor="lm")
        for column, image in enumerate(ops.convert_to_numpy(images)[..., 0]):
            crop = Image.fromarray((255 * image).astype(np.uint8))
            sheet.paste(crop, (_LABEL_WIDTH + column * pitch, row * pitch))
    return sheet


def _scenes(materials: Materials) -> Image.Image:
    rng, size = random.Random(materials.recipe.seed), materials.recipe.size
    scenes = [
        [street_scene(rng, materials.painter, size).pixels for _ in range(5)] for _ in range(4)
    ]
    return Image.fromarray(np.vstack([np.hstack(row) for row in scenes]))
