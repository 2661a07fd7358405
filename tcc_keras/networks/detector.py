"""The fully convolutional detector: one trunk and feature pyramid for lines and characters.

After Zeng et al. (APSIPA 2020), with a deep last stage in place of their ASPP, and peaks and
strokes in place of areas and borders. `tcc_keras.maps` names the output's channels.
"""

import keras
from keras import layers

from tcc_keras import maps
from tcc_keras.networks.layers import Double, Tensor, conv_norm, head, residual

# The width and the number of residual blocks at strides 4, 8, 16 and 32.
PRESETS = {
    "compact": ((32, 0), (64, 1), (96, 2), (128, 2)),
    "toy": ((16, 0), (16, 0), (16, 0), (16, 0)),
}


def build_detector(preset: str) -> keras.Model:
    """Map RGB pixels from 0 to 255 to logits and frame codes at a quarter of the size."""
    stages = PRESETS[preset]
    images = keras.Input((None, None, 3), name="images")
    x = layers.Rescaling(1 / 64, -2)(images)
    x = conv_norm(x, stages[0][0], 6, 4)
    levels: list[Tensor] = []
    for width, blocks in stages:
        x = conv_norm(x, width, 3, 2 if levels else 1)
        for _ in range(blocks):
            x = residual(x)
        levels.append(x)
    for level in levels[-2::-1]:
        width = level.shape[-1]
        coarser = Double()(conv_norm(x, width, 1, relu=False))
        x = conv_norm(level + coarser, width)
    return keras.Model(images, head(x, maps.CHANNELS, rare=3), name="detector")
