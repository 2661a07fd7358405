"""Batches of character crops, as a pure function of the seed and the step."""

from dataclasses import dataclass
from typing import Literal

import keras
import numpy as np
from keras import ops

from tcc_keras.characters import is_square
from tcc_keras.glyphs.atlas import BODY, Atlas
from tcc_keras.networks.layers import Tensor
from tcc_keras.synthesis import augment
from tcc_keras.synthesis.augment import Switches, mix
from tcc_keras.synthesis.dice import Dice

Framing = Literal["street", "page"]

DRAWS = 2**22
REJECT_SHARE = 0.04
REAL_MARGIN = 1.5
"""Real crops are kept this much wider than their characters, so that they can be cut again."""


@dataclass(frozen=True)
class RealCrops:
    cells: np.ndarray
    labels: np.ndarray


def sampling_table(
    atlas: Atlas, class_weights: np.ndarray, allowed: np.ndarray, seed: int
) -> np.ndarray:
    """Return (glyph row, class) pairs in the proportions wanted, to be drawn from uniformly."""
    classes = len(class_weights)
    index = atlas.index[:, :classes]
    odds = (index >= 0) * allowed * atlas.face_weights[:, None]
    odds = odds / np.maximum(odds.sum(axis=0), 1e-9) * class_weights
    draws = min(DRAWS, 32 * odds.size)
    chosen = np.random.default_rng(seed).choice(odds.size, draws, p=odds.ravel() / odds.sum())
    return np.stack([index.ravel()[chosen], chosen % classes], axis=1).astype(np.int32)


class CropSynthesiser(keras.layers.Layer):
    """Render and augment a batch. The tables are weights, to stay out of the compiled graph.

    `page` framing is the paper's: the cell as drawn, black on white. `street` framing cuts crops as
    a detector does, in either polarity and with neighbours at the edges, and adds crops of clutter,
    small print and two half characters, which get the class after the last.
    """

    def __init__(
        self,
        atlas: Atlas,
        table: np.ndarray,
        textures: np.ndarray,
        *,
        classes: int,
        batch: int,
        framing: Framing,
        seed: int,
        real: RealCrops | None = None,
        real_share: float = 0.0,
    ) -> None:
        super().__init__(dtype="float32")
        self.classes, self.batch, self.framing, self.seed = classes, batch, framing, seed
        self.size = textures.shape[1]
        square = np.array([is_square(c) for c in atlas.characters[:classes]], np.float32)
        self.cells, self.boxes, self.table, self.textures, self.square = (
            _table(array) for array in (atlas.cells, atlas.boxes, table, textures, square)
        )
        self.real_share = real_share if real else 0.0
        if real:
            self.real_cells, self.real_labels = _table(real.cells), _table(real.labels)
        self.built = True

    def call(self, step: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        dice = Dice(self.seed, step, self.batch)
        return self.render(dice, augment.choose_kinds(dice, kinds))

    def render(self, dice: Dice, on: Switches) -> tuple[Tensor, Tensor]:
        drawn = ops.take(self.table, dice.pick(self.table.shape[0]), axis=0)
        rows, labels = drawn[:, 0], drawn[:, 1]
        centres = (np.arange(self.size, dtype=np.float32) * 2 + 1) / self.size - 1
        grid_x, grid_y = (
            ops.convert_to_tensor(axis[None]) for axis in np.meshgrid(centres, centres)
        )
        x, y = augment.warp(dice, on, grid_x, grid_y)
        cells = ops.cast(ops.take(self.cells, rows, axis=0), "float32") / 255
        if self.framing == "street":
            ink, labels = self._cut_from_sign(dice, cells, rows, labels, x, y)
        else:
            ink = _sample(cells, ops.arange(self.batch)[:, None, None], x, y)
        image = augment.paint(dice, on, augment.restroke(dice, on, ink), self.textures, x, y)
        if self.real_share:
            image, labels = self._with_real(dice, image, labels, x, y)
        image = augment.photograph(dice, on, image, grid_x, grid_y)
        if self.framing == "street":
            image = image * dice.sign()
        low, high = (extreme(image, axis=(1, 2), keepdims=True) for extreme in (ops.min, ops.max))
        return ((image - low) / ops.maximum(high - low, 0.5))[..., None], labels

    def _with_real(
        self, dice: Dice, image: Tensor, labels: Tensor, x: Tensor, y: Tensor
    ) -> tuple[Tensor, Tensor]:
        rows, chosen = dice.pick(self.real_cells.shape[0]), dice.chance(self.real_share)
        cells = ops.cast(ops.take(self.real_cells, rows, axis=0), "float32") / 255
        zoom, edge = dice.uniform(1.0, 1.25) / REAL_MARGIN, 1 - 1 / cells.shape[1]
        x, y = (ops.clip(point * zoom + dice.normal(0.03), -edge, edge) for point in (x, y))
        real = _sample(cells, ops.arange(self.batch)[:, None, None], x, y)
        labels = ops.where(chosen[:, 0, 0] > 0, ops.take(self.real_labels, rows), labels)
        return mix(image, 1.3 * real, chosen), labels

    def _cut_from_sign(
        self, dice: Dice, cells: Tensor, rows: Tensor, labels: Tensor, x: Tensor, y: Tensor
    ) -> tuple[Tensor, Tensor]:
        box = ops.take(self.boxes, rows, axis=0)[:, :, None, None] * 2 - 1
        square = ops.take(self.square, labels)[:, None, None]
        tightness = ops.maximum(dice.uniform(-0.3, 1.7), 0)
        tightness = mix(1.0, ops.minimum(tightness, 1.0), square)
        zoom = dice.uniform(1.02, 1.24) + dice.chance(0.1) * dice.uniform(0, 0.3)
        rejected = dice.chance(REJECT_SHARE)
        blank = rejected * dice.chance(0.45)
        small_print = (rejected - blank) * dice.chance(0.5)
        zoom = zoom * (1 + small_print * dice.uniform(0.9, 2.5))
        in_row, sloppy = dice.chance(0.55), 1 + 1.2 * dice.chance(0.3)
        points, places = [], []
        for axis, (point, along) in enumerate(((x, in_row), (y, 1 - in_row))):
            start, end = box[:, axis], box[:, axis + 2]
            half = mix(BODY, ops.maximum((end - start) / 2, 0.28), tightness)
            pitch = 2 * BODY * (1.03 + ops.abs(dice.normal(0.2)))
            point = point * half * zoom * ops.exp(dice.normal(0.05)) + dice.normal(0.055) * sloppy
            point = point + tightness * (start + end) / 2
            point = point + rejected * along * pitch * dice.uniform(0.42, 0.58)
            crowded = ops.maximum(
                along * ops.maximum(dice.chance(0.8), rejected),
                ops.maximum(dice.chance(0.15), small_print * dice.chance(0.8)),
            )
            place = crowded * ops.round(point / pitch)
            points.append(point - place * pitch)
            places.append(place)
        # The neighbours are other glyphs of the batch.
        owner = ops.arange(self.batch)[:, None, None] + ops.cast(places[0] + 3 * places[1], "int32")
        clutter = ops.take(self.textures, dice.pick(self.textures.shape[0]), axis=0)
        clutter = ops.cast(clutter, "float32") / 255 * dice.chance(0.9)
        ink = mix(_sample(cells, owner % self.batch, *points), clutter, blank)
        return ink, ops.where(rejected[:, 0, 0] > 0, self.classes, labels)


def _table(array: np.ndarray) -> keras.Variable:
    return keras.Variable(array, dtype=array.dtype.name, trainable=False)


def _sample(cells: Tensor, owner: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Interpolate `cells[owner]` at points that run from -1 to 1 across a cell."""
    size = cells.shape[1]
    side = size + 3
    flat = ops.reshape(ops.pad(cells, ((0, 0), (1, 2), (1, 2))), (-1,))
    x, y = (ops.clip((point + 1) * (size / 2) + 0.5, 0, size + 1) for point in (x, y))
    left, top = ops.floor(x), ops.floor(y)
    corner = owner * side * side + ops.cast(top * side + left, "int32")
    upper, lower = (
        mix(ops.take(flat, start), ops.take(flat, start + 1), x - left)
        for start in (corner, corner + side)
    )
    return mix(upper, lower, y - top)
