"""Muon (Jordan et al., 2024) for convolution kernels, and Adam for everything else.

Muon orthogonalises each kernel's momentum, and needs far fewer samples than Adam does. Keras's
own `Muon` leaves convolution kernels to Adam.
"""

import math
from typing import Any

import keras
from keras import ops

from tcc_keras.networks.layers import Tensor

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ADAM_UPDATE_RMS = 0.2  # Muon's updates are scaled to this, so that one learning rate serves both


def orthogonalise(matrix: Tensor, dtype: str) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    x = ops.transpose(matrix) if tall else matrix
    x = ops.cast(x / (ops.sqrt(ops.sum(x * x)) + 1e-12), dtype)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = ops.matmul(x, ops.transpose(x))
        x = a * x + ops.matmul(b * gram + c * ops.matmul(gram, gram), x)
    return ops.cast(ops.transpose(x) if tall else x, matrix.dtype)


class ConvMuon(keras.optimizers.AdamW):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._matrix_dtype = keras.config.dtype_policy().compute_dtype

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        shape = tuple(variable.shape)
        if len(shape) < 2 or min(shape[-2:]) < 16 or variable.name.startswith("classifier"):
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        updated = self.beta_1 * momentum + gradient
        self.assign(momentum, updated)
        nesterov = ops.reshape(gradient + self.beta_1 * updated, (-1, shape[-1]))
        direction = ops.reshape(orthogonalise(nesterov, self._matrix_dtype), shape)
        scale = _ADAM_UPDATE_RMS * math.sqrt(max(nesterov.shape))
        self.assign_sub(variable, ops.cast(learning_rate, variable.dtype) * scale * direction)
