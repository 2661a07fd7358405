import random

import numpy as np
import pytest
from helpers import toy_recipe
from hypothesis import given
from hypothesis import strategies as st
from keras import ops
from PIL import Image

from tcc_keras import maps, strips
from tcc_keras.geometry import CENTRE
from tcc_keras.synthesis.augment import KINDS, choose_kinds, kinds_at
from tcc_keras.synthesis.detector_targets import HEAT_KNOWN, LINES_KNOWN, detector_targets
from tcc_keras.synthesis.dice import Dice
from tcc_keras.synthesis.filters import compress
from tcc_keras.synthesis.lettering import TextLine
from tcc_keras.synthesis.scenes import Scene
from tcc_keras.training.materials import Materials
from tcc_keras.training.recipe import load_recipe
from tcc_keras.training.scene_batches import SceneBatches


@pytest.fixture(scope="module")
def materials(tmp_path_factory):
    recipe = toy_recipe(tmp_path_factory.mktemp("recipe"), size=40, framing="page")
    return Materials(load_recipe(str(recipe)))


@pytest.fixture(scope="module")
def synthesiser(materials):
    return materials.synthesiser(32)


def test_n_rises_from_one_to_seven_in_every_epoch():
    assert [kinds_at(step, 14) for step in range(28)] == sorted([*range(1, 8)] * 2) * 2
    assert [kinds_at(step, 9550) for step in (0, 4775, 9549, 9550)] == [1, 4, 7, 1]


@pytest.mark.parametrize("count", [0, 1, 4, 7])
def test_each_image_gets_exactly_n_of_fifteen_kinds(count):
    chosen = np.array(list(choose_kinds(Dice(0, 0, 256), count).values()))
    assert len(chosen) == 15
    assert (chosen.sum(axis=0) == count).all()
    assert chosen.any(axis=1).all() == bool(count)


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_changes_just_the_images_that_get_it(synthesiser, kind):
    off = dict.fromkeys(KINDS, ops.zeros((32, 1, 1)))
    half = ops.reshape(ops.cast(ops.arange(32) < 16, "float32"), (32, 1, 1))
    plain, labels = map(np.array, synthesiser.render(Dice(0, 0, 32), off))
    changed, same_labels = map(np.array, synthesiser.render(Dice(0, 0, 32), off | {kind: half}))
    difference = np.abs(changed - plain).mean(axis=(1, 2, 3))
    assert difference[:16].mean() > 0.01
    assert difference[16:].max() < 1e-4
    assert (labels == same_labels).all()
    assert plain[:, 0, 0].min() > 0.99  # black on white, as in the paper


@pytest.mark.parametrize("size", [24, 36, 40])
def test_compression_loses_more_the_coarser_it_is(size):
    images = np.random.default_rng(0).random((1, size, size), np.float32).repeat(3, axis=0)
    coarseness = np.float32([0, 0.02, 0.1])[:, None, None]
    losses = np.abs(compress(images, coarseness) - images).mean(axis=(1, 2))
    assert losses[0] < 1e-3 < losses[1] < losses[2]


def test_a_batch_depends_on_its_step_alone(materials, synthesiser):
    def batch(source, step):
        return np.array(source(ops.array(step), ops.array(7))[0])

    first, other = batch(synthesiser, 5), batch(synthesiser, 6)
    np.testing.assert_array_equal(batch(materials.synthesiser(32), 5), first)
    assert np.abs(first - other).mean() > 0.1


@given(step=st.integers(0, 10**6))
def test_scenes_give_sound_and_repeatable_targets(materials, step):
    def batches():
        source = SceneBatches(scenes.scene, 2, 0)
        return (*source.for_detector(step), *source.for_refiner(step))

    scenes = Materials(materials.recipe.model_copy(update={"size": 192}))
    scenes.painter = materials.painter
    arrays = batches()
    for array, again in zip(arrays, batches(), strict=True):
        assert np.isfinite(array).all()
        np.testing.assert_array_equal(array, again)
    assert 0 <= arrays[3][..., strips.HEAT].min() <= arrays[3][..., strips.HEAT].max() <= 1


@pytest.mark.parametrize("vertical", [False, True])
def test_quads_lie_on_their_ink(materials, vertical):
    typesetter, rng = materials.painter.typesetter, random.Random(1)
    ink, line = typesetter.set(rng, "茶A8 麵", typesetter.style(rng), vertical)
    covered = np.zeros(ink.shape, bool)
    for (left, top), _, (right, bottom), _ in line.quads.round().astype(int):
        assert ink[top:bottom, left:right].mean() > 30
        covered[top:bottom, left:right] = True
    assert ink[~covered].sum() < 0.05 * ink.sum()


def test_detector_targets_decode_to_the_characters():
    quads = np.array([[[10, 20], [42, 20], [42, 52], [10, 52]]]) + np.array([[[0, 0]], [[0, 40]]])
    line = TextLine("茶麵", quads.astype(np.float32), vertical=True)
    targets = detector_targets(Scene(np.zeros((128, 128, 3)), [line], knows_lines=False))
    column, row = (line.frames[0, CENTRE] / maps.STRIDE).astype(int)
    point = (np.array([[column, row]]) + 0.5) * maps.STRIDE
    assert targets[row, column, maps.HEAT] > 0.95
    decoded = maps.decode_frames(targets[row, column, None, maps.GEOMETRY], point)
    np.testing.assert_allclose(decoded[0], [[26, 36], [16, 0], [0, 16]], atol=0.01)
    assert targets[row + 5, column, [maps.ROWS, maps.COLUMNS]].tolist() == [0, 1]
    assert (targets[..., HEAT_KNOWN].min(), targets[..., LINES_KNOWN].max()) == (1, 0)


def test_the_contact_sheet_has_a_row_for_each_kind_and_each_n(cli, tmp_path):
    assert cli("preview", toy_recipe(tmp_path, most_kinds=7))[0] == 0
    assert Image.open("preview.png").height == (1 + 15 + 7) * (24 + 2)
