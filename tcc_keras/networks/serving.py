"""Each network with its preprocessing and activations inside, as it is exported and served."""

from collections.abc import Callable

import keras
import numpy as np
from keras import ops

from tcc_keras import maps, strips
from tcc_keras.manifest import Manifest
from tcc_keras.networks.layers import InkOnPaper, Tensor

TOLERANCE = 0.01


def serving_model(network: keras.Model, manifest: Manifest) -> keras.Model:
    """Return a model from `images` to a dictionary of outputs, all with the batch first."""
    if manifest.network in ("recogniser", "classifier"):
        images = keras.Input((manifest.size, manifest.size, 3), dtype="uint8", name="images")
        pixels = ops.cast(images, "float32")
        seen = InkOnPaper()(pixels) if manifest.network == "recogniser" else pixels
        return keras.Model(images, {"logits": network(seen)})
    if manifest.network == "detector":
        images = keras.Input((None, None, 3), dtype="uint8", name="images")
        answers = _with_sigmoids(network(ops.cast(images, "float32")), maps.GEOMETRY.start)
        return keras.Model(images, {"maps": answers})
    images = keras.Input(network.input_shape[1:], name="images")
    return keras.Model(images, {"columns": _with_sigmoids(network(images), strips.GEOMETRY.start)})


def _with_sigmoids(outputs: Tensor, count: int) -> Tensor:
    return ops.concatenate([ops.sigmoid(outputs[..., :count]), outputs[..., count:]], axis=-1)


def example_input(model: keras.Model) -> np.ndarray:
    shape = [side or 2 * maps.ALIGNMENT for side in model.input.shape[1:]]
    noise = np.random.default_rng(0).random((2, *shape))
    return (noise * (255 if model.input.dtype == "uint8" else 1)).astype(model.input.dtype)


def check_against_keras(model: keras.Model, exported: Callable[[np.ndarray], np.ndarray]) -> None:
    images = example_input(model)
    (expected,) = map(ops.convert_to_numpy, model(images).values())
    error = np.abs(exported(images) - expected).max() / max(np.abs(expected).max(), 1)
    if not error < TOLERANCE:
        raise RuntimeError(f"The export's outputs differ from Keras's by {error:.1%}.")
