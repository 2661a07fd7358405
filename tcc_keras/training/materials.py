"""What a recipe's samples are made from: fonts, classes, backgrounds, wording and real photos."""

import logging
import random
from dataclasses import replace
from functools import cached_property

import numpy as np

from tcc_keras.characters import load_classes, with_alphabet
from tcc_keras.errors import InputError
from tcc_keras.glyphs.atlas import Atlas, build_atlas
from tcc_keras.glyphs.fonts import Face, find_faces
from tcc_keras.glyphs.packing import load_pack
from tcc_keras.labels.dataset import load_dataset
from tcc_keras.synthesis.backgrounds import Backgrounds, grey_textures, load_backgrounds
from tcc_keras.synthesis.boards import SignPainter
from tcc_keras.synthesis.close_ups import close_up
from tcc_keras.synthesis.crops import CropSynthesiser, RealCrops, sampling_table
from tcc_keras.synthesis.lettering import Typesetter
from tcc_keras.synthesis.scenes import Scene, street_scene
from tcc_keras.synthesis.wording import Wording
from tcc_keras.training.real_data import real_crops, real_scene, whole_scene
from tcc_keras.training.recipe import Recipe

log = logging.getLogger(__name__)

FEW_FACES = 20


def faces_of(recipe: Recipe) -> list[Face]:
    only = recipe.catalogued_fonts_only
    return find_faces(recipe.fonts, system=recipe.system_fonts, catalogued=only)


class Materials:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.classes = load_classes(recipe.classes)
        self.class_odds = (np.array(list(self.classes.values())) + 3.0) ** recipe.frequency_power
        self.photos = [photo for path in recipe.data for photo in load_dataset(path)]

    @cached_property
    def atlas(self) -> Atlas:
        recipe, characters = self.recipe, with_alphabet(self.classes)
        if recipe.atlas:
            atlas = load_pack(recipe.atlas, characters)
        else:
            atlas = build_atlas(faces_of(recipe), characters, recipe.atlas_size)
        drawn = atlas.index[:, : len(self.classes)] >= 0
        if missing := "".join(
            c for c, held in zip(self.classes, drawn.sum(axis=0), strict=True) if not held
        ):
            raise InputError(f"No font draws {len(missing)} of the classes: {missing[:20]}")
        useful = int((drawn.mean(axis=1) > 0.2).sum())
        log.info("Found %d font faces, %d of them for these classes.", len(drawn), useful)
        if useful < FEW_FACES:
            log.info(
                "That is too few to read real signs well; `tcc-keras fonts install` adds more."
            )
        return atlas

    @cached_property
    def backgrounds(self) -> Backgrounds:
        return load_backgrounds(self.recipe.backgrounds)

    @cached_property
    def painter(self) -> SignPainter:
        wording = Wording(self.recipe.corpus, self.classes)
        return SignPainter(
            Typesetter(self.atlas), wording, self.backgrounds, self.recipe.latin_share
        )

    @cached_property
    def held_out(self) -> np.ndarray:
        """(faces, classes): the glyphs kept for validation. Every class keeps one to train on."""
        drawn = self.atlas.index[:, : len(self.classes)] >= 0
        lots = np.random.default_rng(self.recipe.seed).random(drawn.shape) * drawn
        return drawn & (lots < self.recipe.validation_share) & (lots < lots.max(axis=0))

    def synthesiser(self, batch: int, *, validation: bool = False) -> CropSynthesiser:
        recipe = self.recipe
        allowed = self.held_out if validation else ~self.held_out
        return CropSynthesiser(
            self.atlas,
            sampling_table(self.atlas, self.class_odds, allowed, recipe.seed),
            grey_textures(self.backgrounds, recipe.size),
            classes=len(self.classes),
            batch=batch,
            framing=recipe.framing,
            seed=recipe.seed,
            real=None if validation else self._real_crops,
            real_share=recipe.real_share,
        )

    def scene(self, rng: random.Random) -> Scene:
        recipe = self.recipe
        if self._real_scenes and rng.random() < recipe.real_share:
            scene = real_scene(rng, self._real_scenes, recipe.size)
        elif recipe.close_up_share and rng.random() < recipe.close_up_share:
            scene = close_up(rng, self.painter)
        else:
            scene = street_scene(rng, self.painter, recipe.size)
        return replace(
            scene,
            knows_lines=scene.knows_lines and recipe.heads != "characters",
            knows_characters=scene.knows_characters and recipe.heads != "lines",
        )

    @cached_property
    def _real_crops(self) -> RealCrops | None:
        crops = real_crops(self.photos, "".join(self.classes), self.recipe.size)
        self._report(len(crops.labels) if crops else 0, "character crops")
        return crops

    @cached_property
    def _real_scenes(self) -> list[Scene]:
        photos = [photo for photo in self.photos if photo.crop_text is None]
        if self.recipe.network == "refiner":
            photos = [photo for photo in photos if photo.characters and photo.lines]
        self._report(len(photos), "photos")
        return [whole_scene(photo) for photo in photos]

    def _report(self, count: int, samples: str) -> None:
        if not self.photos:
            return
        if not count:
            raise InputError(
                f"The data has no labels for a {self.recipe.network}; see docs/data.md."
            )
        log.info("Mixing in %d real %s.", count, samples)
