"""Layers that the networks share."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

Tensor = Any
Pair = int | tuple[int, int]


class BatchNorm(layers.BatchNormalization):
    """Keras's layer, on TensorFlow's fused kernel while training, which is faster on a CPU."""

    def call(self, inputs: Tensor, training: bool | None = None, mask: Tensor = None) -> Tensor:
        if not (training and self.trainable and keras.backend.backend() == "tensorflow"):
            return super().call(inputs, training=training)
        import tensorflow as tf

        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs, self.gamma.value, self.beta.value, epsilon=self.epsilon
        )
        for moving, batch in ((self.moving_mean, mean), (self.moving_variance, variance)):
            moving.assign(self.momentum * moving.value + (1 - self.momentum) * batch)
        return outputs


def conv_norm(
    x: Tensor,
    width: int,
    kernel: Pair = 3,
    stride: Pair = 1,
    *,
    relu: bool = True,
    gain: float = 1.0,
) -> Tensor:
    x = layers.Conv2D(width, kernel, stride, "same", use_bias=False)(x)
    x = BatchNorm(momentum=0.97, gamma_initializer=keras.initializers.Constant(gain))(x)
    return layers.ReLU()(x) if relu else x


def residual(x: Tensor, kernel: Pair = 3) -> Tensor:
    width = x.shape[-1]
    branch = conv_norm(conv_norm(x, width, kernel), width, kernel, relu=False, gain=0.3)
    return layers.ReLU()(x + branch)


def head(x: Tensor, channels: int, rare: int) -> Tensor:
    """Answer at every position. The first `rare` channels are logits that start out saying no."""
    return layers.Conv2D(
        channels,
        1,
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.02),
        bias_initializer=keras.initializers.Constant([-2.5] * rare + [0.0] * (channels - rare)),
        name="classifier",
    )(x)


class Double(layers.Layer):
    """Repeat each pixel. Keras's `UpSampling2D` exports to ONNX as a slow chain of tiles."""

    def call(self, x: Tensor) -> Tensor:
        if keras.backend.backend() != "tensorflow":
            return ops.repeat(ops.repeat(x, 2, axis=1), 2, axis=2)
        import tensorflow as tf

        return tf.raw_ops.ResizeNearestNeighbor(images=x, size=2 * tf.shape(x)[1:3])

    def compute_output_shape(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return shape[0], *(side and 2 * side for side in shape[1:3]), shape[3]


class Standardise(layers.Layer):
    """Give each image zero mean and unit variance, so that exposure does not matter."""

    def __init__(self, floor: float = 0.01, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.floor = floor

    def call(self, images: Tensor) -> Tensor:
        centred = images - ops.mean(images, axis=(1, 2), keepdims=True)
        variance = ops.mean(centred * centred, axis=(1, 2, 3), keepdims=True)
        return centred / (ops.sqrt(variance) + self.floor)


class Normalise(layers.Layer):
    """Normalise by the data set's mean and deviation, which are stored as weights.

    Keras's own layer holds them as loose tensors, which tf2onnx turns into inputs.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.mean = self.add_weight((), "zeros", trainable=False, name="mean")
        self.deviation = self.add_weight((), "ones", trainable=False, name="deviation")

    def adapt(self, images: np.ndarray) -> None:
        self.set_weights([np.array(images.mean()), np.array(images.std())])

    def call(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.deviation


class InkOnPaper(layers.Layer):
    """Turn RGB crops to dark ink on white, from 0 to 1, along their own axis of most contrast.

    Red lettering on a green board all but vanishes in plain luminance.
    """

    # JPEG keeps colour at half the resolution, so colour counts for less than brightness.
    _LUMA_CHROMA = ((0.299, -0.12, 0.35), (0.587, -0.23, -0.29), (0.114, 0.35, -0.06))

    def call(self, images: Tensor) -> Tensor:
        height, width = images.shape[1:3]
        pixels = ops.reshape(images, (-1, height * width, 3))
        basis = ops.convert_to_tensor(np.transpose(self._LUMA_CHROMA), pixels.dtype)
        pixels = ops.matmul(basis, ops.transpose(pixels, (0, 2, 1)))  # long rows are quicker
        centred = pixels - ops.mean(pixels, axis=2, keepdims=True)
        power = ops.matmul(centred, ops.transpose(centred, (0, 2, 1)))
        power += ops.convert_to_tensor([[1e-3, 0, 0], [0, 0, 0], [0, 0, 0]], pixels.dtype)
        for _ in range(5):  # repeated squaring leaves only the leading eigenvector
            power = power / ops.sqrt(ops.sum(power * power, axis=(1, 2), keepdims=True))
            power = ops.matmul(power, power)
        axis = ops.matmul(power, ops.convert_to_tensor([[1.0], [0.013], [0.029]], pixels.dtype))
        axis = axis / ops.sqrt(ops.sum(axis * axis, axis=1, keepdims=True) + 1e-12)
        grey = ops.matmul(ops.transpose(axis, (0, 2, 1)), centred)
        grey = ops.reshape(grey, (-1, height, width, 1))
        middle = ops.mean(grey[:, 2:-2, 2:-2], axis=(1, 2), keepdims=True)
        grey = ops.where(middle > 0, -grey, grey)
        low, high = (extreme(grey, axis=(1, 2), keepdims=True) for extreme in (ops.min, ops.max))
        return (grey - low) / ops.maximum(high - low, 8.0)


class CosineClassifier(layers.Layer):
    """Score classes by the angle to their vectors, so that a new class needs only a vector."""

    def __init__(self, classes: int, scale: float = 24.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.classes, self.scale = classes, scale

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.vectors = self.add_weight(
            shape=(input_shape[-1], self.classes),
            initializer=keras.initializers.RandomNormal(stddev=0.1),
            name="vectors",
        )

    def call(self, unit_embeddings: Tensor) -> Tensor:
        lengths = ops.sqrt(ops.sum(self.vectors * self.vectors, axis=0, keepdims=True))
        return ops.matmul(unit_embeddings, self.vectors * (self.scale / lengths))
