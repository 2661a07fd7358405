"""Linear filters with a strength of their own for each image of a (batch, size, size) tensor.

Each is a pair of batched matrix products, which every backend runs quickly.
"""

import numpy as np
from keras import ops

from tcc_keras.networks.layers import Tensor
from tcc_keras.synthesis.dice import Dice


def _distances(size: int) -> np.ndarray:
    positions = np.arange(size, dtype=np.float32)
    return positions[:, None] - positions


def _normalised(weights: Tensor) -> Tensor:
    return weights / (ops.sum(weights, axis=-1, keepdims=True) + 1e-6)


def gaussian(size: int, sigma: Tensor, shift: Tensor = 0.0) -> Tensor:
    spread = (ops.convert_to_tensor(_distances(size)) - shift) / ops.maximum(sigma, 0.05)
    # The cap keeps the tails clear of denormal numbers, which are very slow on a CPU.
    return _normalised(ops.exp(-0.5 * ops.minimum(spread * spread, 40.0)))


def separable(images: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    return ops.matmul(ops.matmul(rows, images), ops.swapaxes(columns, -1, -2))


def blur(images: Tensor, sigma: Tensor, sigma_x: Tensor = None) -> Tensor:
    rows = gaussian(images.shape[1], sigma)
    columns = rows if sigma_x is None else gaussian(images.shape[1], sigma_x)
    return separable(images, rows, columns)


def resampling(size: int, pitch: Tensor, phase: Tensor) -> tuple[Tensor, Tensor]:
    """Return matrices that average cells `pitch` pixels wide, and that interpolate them back."""
    positions = ops.arange(size, dtype="float32")
    centres = (positions[:, None] - phase) * pitch
    down = ops.clip(pitch / 2 + 0.5 - ops.abs(ops.clip(centres, 0, size - 1) - positions), 0.0, 1.0)
    up = ops.swapaxes(ops.relu(1 - ops.abs(centres - positions) / pitch), 1, 2)
    return _normalised(down), _normalised(up)


def compress(images: Tensor, coarseness: Tensor) -> Tensor:
    """Round the cosine transform of each 8 x 8 block, the finer detail the more, as JPEG does."""
    block, frequency = np.divmod(np.arange(images.shape[1]), 8)
    basis = np.cos(np.pi / 8 * frequency[:, None] * (frequency + 0.5)) * (block[:, None] == block)
    # Orthonormal, even where the last block is cut short.
    basis = ops.convert_to_tensor(np.linalg.qr(basis.T)[0].T, "float32")
    steps = ops.convert_to_tensor(1 + 0.4 * (frequency[:, None] + frequency), "float32")
    steps = steps * ops.maximum(coarseness, 1e-4)
    rounded = ops.round(separable(images, basis, basis) / steps) * steps
    return separable(rounded, ops.transpose(basis), ops.transpose(basis))


def smooth_noise(dice: Dice, size: int, cells: int) -> Tensor:
    """Return a field of about unit variance that changes `cells` times across the image."""
    distance = np.linspace(0, cells - 1, size)[:, None] - np.arange(cells)
    basis = np.exp(-np.minimum(distance**2, 20))
    basis = ops.convert_to_tensor(basis / np.linalg.norm(basis, axis=1, keepdims=True), "float32")
    return separable(dice.normal(shape=(cells, cells)), basis, basis)
