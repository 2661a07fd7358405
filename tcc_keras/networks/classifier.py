"""The two networks of Le Ngoc Thuy, "Comparing convolutional neural networks in Vietnamese scene
text recognition". They sort whole photos of signs into classes.

The layers are the paper's. Standardising each image and scaling the sigmoids are ours, and add
no parameters.
"""

import math

import keras
from keras import layers, ops

from tcc_keras.networks.layers import Standardise, Tensor

POOL = 3


class PooledConv2D(layers.Conv2D):
    """A convolution and then average pooling.

    Both are linear, so training pools first, with the same result for a ninth of the work.
    """

    def call(self, images: Tensor, training: bool = False) -> Tensor:
        if training:
            return ops.conv(ops.average_pool(images, POOL, 1), self.kernel, POOL) + self.bias
        return ops.average_pool(super().call(images), POOL, POOL)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        batch, height, width, channels = super().compute_output_shape(shape)
        return batch, height // POOL, width // POOL, channels


def _deep(x: Tensor) -> Tensor:
    for width in (32, 32, 64):
        x = layers.Conv2D(width, 5, padding="same")(x)
        x = layers.ReLU()(layers.MaxPooling2D(POOL, 2, "same")(x))
    return layers.Dense(64, "relu")(layers.Flatten()(x))


def _wide(x: Tensor) -> Tensor:
    # A sigmoid that starts in its middle is almost linear, and this network then learns nothing.
    start = keras.initializers.RandomNormal(stddev=0.15), keras.initializers.Constant(-4)
    x = PooledConv2D(400, 8, kernel_initializer=start[0], bias_initializer=start[1])(x)
    # With 144,400 features at full scale, every step of the last layer overshoots.
    return layers.Flatten()(layers.Rescaling(0.1, -0.01)(layers.Activation("sigmoid")(x)))


PRESETS = {"deep": _deep, "wide": _wide}


def build_classifier(preset: str, classes: int, size: int) -> keras.Model:
    """Map RGB pixels from 0 to 255 to class logits."""
    images = keras.Input((size, size, 3), name="images")
    features = PRESETS[preset](Standardise(floor=4)(images))
    return keras.Model(images, layers.Dense(classes, name="classifier")(features), name=preset)


def connections(layer: keras.Layer) -> int:
    """Count as the paper does: every weight and bias, at every place where it is used."""
    if not isinstance(layer, layers.Conv2D):
        return layer.count_params()
    places = layers.Conv2D.compute_output_shape(layer, layer.input.shape)[1:3]
    return layer.count_params() * math.prod(places)
