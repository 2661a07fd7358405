"""The Vietnamese paper's two networks, from their folders to their exports."""

import json
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from helpers import encoded
from PIL import Image

from tcc_keras import Classifier, InputError
from tcc_keras.evaluation.contest import Exam, table, wilson_interval
from tcc_keras.networks.classifier import build_classifier, connections
from tcc_keras.synthesis import word_signs
from tcc_keras.synthesis.plain_signs import plain_sign
from tcc_keras.training.recipe import load_recipe
from tcc_keras.training.sorted_images import SortedImages, split


@pytest.fixture
def folder(tmp_path):
    for word in ("bún", "phở"):
        # As macOS would name it.
        (signs := tmp_path / "signs" / unicodedata.normalize("NFD", word)).mkdir(parents=True)
        for size in range(30, 36):
            plain_sign(word.upper(), size=size).save(signs / f"{size}.png")
    return tmp_path / "signs"


@pytest.mark.parametrize(
    ("preset", "size", "counted", "parameters", "links"),
    [("deep", 32, slice(None), 145_578, 12_399_306), ("wide", 64, slice(-1), 77_200, 250_822_800)],
)
def test_the_papers_counts(preset, size, counted, parameters, links):
    layers = build_classifier(preset, 10, size).layers[counted]
    assert sum(layer.count_params() for layer in layers) == parameters
    assert sum(map(connections, layers)) == links


def test_pooling_first_changes_nothing():
    network = build_classifier("wide", 10, 64)
    images = np.random.default_rng(0).uniform(0, 255, (2, 64, 64, 3))
    np.testing.assert_allclose(network(images, training=True), network(images), atol=1e-5)


def test_each_class_is_split_two_to_one(folder):
    train, test = split(load_recipe("vietnamese_deep", data=[folder]))
    assert train.names == ["bún", "phở"]
    assert (Counter(train.labels), Counter(test.labels)) == ({0: 4, 1: 4}, {0: 2, 1: 2})
    assert not {i.tobytes() for i in train.images} & {i.tobytes() for i in test.images}


@pytest.mark.parametrize("near_misses", [False, True])
def test_generated_signs_have_ten_classes(monkeypatch, near_misses):
    monkeypatch.setattr(word_signs, "WORD_IMAGES", 3)
    monkeypatch.setattr(word_signs, "OTHER_IMAGES", 3)
    _, test = split(load_recipe("vietnamese_deep", near_misses=near_misses, system_fonts=False))
    assert list(test.labels) == list(range(10))
    assert test.names[:3] == ["bún", "phở", "cơm"]
    assert ("phố" in test.names) == near_misses


def test_an_image_without_a_class_is_named(folder):
    Image.new("L", (9, 9)).save(folder / "stray.png")
    with pytest.raises(InputError, match=r"stray\.png has no class"):
        split(load_recipe("vietnamese_deep", data=[folder]))


def test_the_table_scores_each_word_the_words_and_all():
    asked = SortedImages(["bún", "phở", "xe"], np.zeros(6), np.array([0, 0, 1, 1, 2, 2]))
    rows = table({"net": [Exam(asked, np.array([0, 0, 1, 0, 0, 0]), 1.5)]}, ["bún", "phở"])
    cells = [row.split("|")[3].split()[0] for row in rows.splitlines()[2:7]]
    assert cells == ["100.0", "50.0", "75.0", "50.0", "1.50"]
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)


def test_compare_classify_and_export(cli, folder):
    status, output, _ = cli("compare", "--data", folder, "--seeds", 1, "--steps", 50)
    assert status == 0
    assert "| All | 4 | 100.0 " in output
    assert all(Path(f"runs/compare/{name}.png").exists() for name in ("confusion", "examples"))

    run, photo = "runs/compare/vietnamese_deep-0", plain_sign("PHỞ", size=40)
    photo.save("a.jpg")
    status, output, errors = cli(
        "classify", "--models", run, "gone.jpg", "a.jpg", "--format", "json"
    )
    assert (status, "gone.jpg" in errors) == (1, True)
    assert list(json.loads(output)["classes"]) == ["phở", "bún"]

    assert (
        cli("export", "--models", run)[0]
        == cli("export", "--models", run, "--format", "onnx")[0]
        == 0
    )
    assert Classifier("saved_models/onnx/1").classify(photo)["phở"] > 0.5
    served = tf.saved_model.load("saved_models/classifier/1").signatures["serving_default"]
    assert served(image_bytes=tf.constant([encoded(photo)]))["classes"][0, 0] == "phở"
