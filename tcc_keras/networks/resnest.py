"""Split-attention networks (Zhang et al., "ResNeSt: Split-Attention Networks", 2020).

Radix 2 and cardinality 1 throughout. The grouped convolution is written as two plain ones,
because `Conv2D(groups=2)` exports neither to ONNX nor to a SavedModel without XLA.
"""

from dataclasses import dataclass

import keras
from keras import layers, ops

from tcc_keras.networks.layers import CosineClassifier, Normalise, Standardise, Tensor, conv_norm

RADIX = 2


@dataclass(frozen=True)
class Stage:
    blocks: int
    inner: int
    outer: int
    stride: int


@dataclass(frozen=True)
class Preset:
    stem: tuple[tuple[int, int, int], ...]
    """The width, kernel and stride of each convolution."""
    stages: tuple[Stage, ...]
    embedding: int | None = None
    """Set for the variant made for small crops. It has no max-pool, pools before the attention,
    standardises each crop, and flattens its last map into an embedding of this width, since a
    character is told by where its parts lie."""


def _imagenet(stem: int, blocks: tuple[int, ...]) -> Preset:
    stages = [Stage(n, 64 << i, 256 << i, 2 if i else 1) for i, n in enumerate(blocks)]
    return Preset(((stem, 3, 2), (stem, 3, 1), (2 * stem, 3, 1)), tuple(stages))


PRESETS = {
    "resnest50": _imagenet(32, (3, 4, 6, 3)),
    "resnest101": _imagenet(64, (3, 4, 23, 3)),
    "compact": Preset(
        ((32, 5, 2), (32, 3, 1), (96, 3, 2)), (Stage(1, 96, 96, 1), Stage(3, 192, 192, 2)), 192
    ),
    "toy": Preset(((16, 5, 2), (32, 3, 2)), (Stage(1, 32, 32, 2),), 32),
}


def split_attention(x: Tensor, width: int) -> Tensor:
    first, second = (conv_norm(part, width) for part in ops.split(x, RADIX, axis=-1))
    pool = layers.GlobalAveragePooling2D(keepdims=True)
    summary = layers.Conv2D(max(width * RADIX // 4, 32), 1)(pool(first) + pool(second))
    summary = layers.ReLU()(layers.BatchNormalization(momentum=0.97)(summary))
    # A softmax over two splits is the sigmoid of their difference.
    share = ops.sigmoid(layers.Conv2D(width, 1)(summary) - layers.Conv2D(width, 1)(summary))
    return second + share * (first - second)


def bottleneck(x: Tensor, stage: Stage, stride: int, *, pool_first: bool) -> Tensor:
    branch = conv_norm(x, stage.inner, 1)
    if stride > 1 and pool_first:
        branch = layers.AveragePooling2D(stride, padding="same")(branch)
    branch = split_attention(branch, stage.inner)
    if stride > 1 and not pool_first:
        branch = layers.AveragePooling2D(3, stride, padding="same")(branch)
    branch = conv_norm(branch, stage.outer, 1, relu=False, gain=0.3)
    if stride > 1:
        x = layers.AveragePooling2D(stride, padding="same")(x)
    if x.shape[-1] != stage.outer:
        x = conv_norm(x, stage.outer, 1, relu=False)
    return layers.ReLU()(x + branch)


def build_resnest(preset: str, classes: int, size: int, channels: int = 1) -> keras.Model:
    """Map images in [0, 1] to class logits. The normalisation is a layer of the model."""
    plan = PRESETS[preset]
    images = keras.Input((size, size, channels), name="images")
    x = Standardise()(images) if plan.embedding else Normalise(name="normalisation")(images)
    for width, kernel, stride in plan.stem:
        x = conv_norm(x, width, kernel, stride)
    if not plan.embedding:
        x = layers.MaxPooling2D(3, 2, padding="same")(x)
    for stage in plan.stages:
        for block in range(stage.blocks):
            stride = 1 if block else stage.stride
            x = bottleneck(x, stage, stride, pool_first=bool(plan.embedding))
    if plan.embedding:
        x = layers.Dense(plan.embedding, use_bias=False)(layers.Flatten()(x))
        x = layers.BatchNormalization(momentum=0.97)(x)
        x = layers.UnitNormalization(name="embedding")(x)
        logits = CosineClassifier(classes, name="classifier")(x)
    else:
        logits = layers.Dense(classes, name="classifier")(layers.GlobalAveragePooling2D()(x))
    return keras.Model(images, logits, name="recogniser")
