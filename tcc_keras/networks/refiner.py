"""The region refiner, which looks at each proposed line at a fixed glyph size.

It rejects false proposals, places each glyph, finds where lines and words begin, and spells the
narrow glyphs. `tcc_keras.strips` describes its input and names its output's channels.
"""

import keras
from keras import layers

from tcc_keras import strips
from tcc_keras.networks.layers import conv_norm, head, residual

# The first width, and the number of residual blocks before and after the strip loses its height.
PRESETS = {"deep": (32, 1, 3), "compact": (32, 0, 3), "toy": (8, 0, 1)}


def build_refiner(preset: str, symbols: int) -> keras.Model:
    width, tall_blocks, blocks = PRESETS[preset]
    inputs = keras.Input((strips.HEIGHT, None, 4), name="images")
    x = conv_norm(inputs, width, 4, 2)
    x = residual(conv_norm(x, 2 * width, 3, 2))
    x = conv_norm(x, 3 * width, 3, (2, 1))
    for _ in range(tall_blocks):
        x = residual(x)
    x = layers.Permute((2, 1, 3))(x)
    x = layers.Reshape((1, -1, x.shape[2] * x.shape[3]))(x)
    x = conv_norm(x, 5 * width, 1)
    for _ in range(blocks):
        x = residual(x, (1, 5))
    # Each position answers for two columns, since narrow letters stand closer than the stride.
    x = layers.Reshape((1, -1, 4 * width))(conv_norm(x, 8 * width, 1))
    channels = strips.SYMBOLS.start + symbols
    outputs = layers.Reshape((-1, channels))(head(x, channels, rare=3))
    return keras.Model(inputs, outputs, name="refiner")
