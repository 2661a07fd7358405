"""A small CTC head against the refiner's own spelling, on one trunk and the same strips.

python benchmarks/ctc_head.py VINTEXT_FOLDER FONT_FOLDER
Neither side gets the word lists.
"""

import itertools
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
from keras import ops
from vintext import LEAST_HEIGHT, crops

from tcc_keras import Reader, strips
from tcc_keras.characters import ALPHABET
from tcc_keras.geometry import Pyramid, to_frames
from tcc_keras.images import load_image
from tcc_keras.manifest import SHIPPED
from tcc_keras.networks.storage import load_network
from tcc_keras.reading.linking import Proposal
from tcc_keras.reading.refinement import refine
from tcc_keras.reading.runtime import OnnxNetwork
from tcc_keras.reading.words import ENGLISH, SYLLABLES
from tcc_keras.synthesis.close_ups import close_up
from tcc_keras.training.materials import Materials
from tcc_keras.training.recipe import load_recipe

STRIPS, EPOCHS, WIDTH, LONGEST, REACH = 8_000, 2, 192, 16, 0.7


def strip_along(cells: np.ndarray, photo: Pyramid) -> np.ndarray:
    strip = strips.Strip.through(cells, False, REACH)
    return strip.network_input(strip.cut(photo))


def samples(fonts: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    painter = Materials(load_recipe("refiner", fonts=[fonts], corpus=[ENGLISH, SYLLABLES])).painter
    rng = random.Random(1)
    while True:
        scene = close_up(rng, painter)
        for line in (line for line in scene.lines if not line.square.any()):
            cells = strips.best_view(line.frames, line.square, False)
            image = strip_along(cells, Pyramid(scene.pixels))
            if image.shape[1] <= WIDTH and len(line.glyphs) <= LONGEST:
                label = [ALPHABET.index(glyph) + 1 for glyph in line.glyphs]  # 0 is the blank
                padding = ((0, 0), (0, WIDTH - image.shape[1]), (0, 0))
                yield np.pad(image, padding), np.pad(label, (0, LONGEST - len(label)))


def trunk_of(network: keras.Model) -> keras.Model:
    """Answer the refiner's own spelling as CTC logits, followed by its last features."""
    heat = network.output[..., strips.HEAT, None]
    symbols = ops.log_softmax(network.output[..., strips.SYMBOLS][..., :-1])
    features = network.get_layer("classifier").input[:, 0]
    return keras.Model(network.input, ops.concatenate([-heat, symbols + heat, features], axis=-1))


def trained_head(trunk: keras.Model, fonts: Path) -> keras.Model:
    """The head starts from the refiner's answers, since from nothing CTC takes long to align."""
    features, labels, drawn = [], [], samples(fonts)
    for _ in range(STRIPS // 100):
        images, spelled = zip(*itertools.islice(drawn, 100), strict=True)
        features.append(trunk.predict_on_batch(np.array(images)))
        labels += spelled
    inputs, count = keras.Input(features[0].shape[1:]), len(ALPHABET) + 1
    hidden = keras.layers.LayerNormalization()(inputs[..., count:])
    hidden = keras.layers.Conv1D(128, 5, padding="same", activation="relu")(hidden)
    change = keras.layers.Dense(count, kernel_initializer="zeros")(hidden)
    head = keras.Model(inputs, inputs[..., :count] + change)
    rate = keras.optimizers.schedules.CosineDecay(0.0005, EPOCHS * STRIPS // 32)
    head.compile(keras.optimizers.Adam(rate), keras.losses.CTC(), jit_compile=False)
    head.fit(np.concatenate(features), np.array(labels), 32, EPOCHS, verbose=2)
    return head


def main(vintext: Path, fonts: Path) -> None:
    trunk = trunk_of(load_network(SHIPPED, "refiner")[0])
    head, reader = trained_head(trunk, fonts), Reader()
    refiner, verdicts = OnnxNetwork(SHIPPED, "refiner", None), []
    for file, label in list(crops(vintext, "train").items())[::20]:
        photo = Pyramid(pixels := load_image(file), mounted=True)
        if photo.height < LEAST_HEIGHT or not (lines := reader.read(pixels, "line").lines):
            continue
        frames = to_frames(np.array([c.polygon for c in lines[0].characters], np.float32))
        if not np.linalg.det(frames[:, 1:]).all():
            continue
        cells = strips.best_view(frames, np.zeros(len(frames), bool), False)
        (run,) = refine(refiner, photo, [Proposal(cells, False, 1, 1)], REACH)
        image = strip_along(cells, photo)[:, :WIDTH]
        image = np.pad(image, ((0, 0), (0, WIDTH - image.shape[1]), (0, 0)))
        path = head.predict_on_batch(trunk.predict_on_batch(image[None]))[0].argmax(axis=1)
        spellings = (
            run.symbols[:, :-1].argmax(axis=1),
            [n - 1 for n, _ in itertools.groupby(path) if n],
        )
        texts = ("".join(ALPHABET[n] for n in numbers).lower() for numbers in spellings)
        verdicts.append([text == label.replace(" ", "") for text in texts])
    placed, ctc = np.mean(verdicts, axis=0)
    print(f"{len(verdicts)} words: by position {placed:.1%}, by CTC {ctc:.1%}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
