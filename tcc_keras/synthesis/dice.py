"""Random tensors that depend only on a seed and a step, on any Keras backend."""

import keras
from keras import ops

from tcc_keras.networks.layers import Tensor


class Dice(keras.random.SeedGenerator):
    """Each roll gives one value per image, shaped to broadcast over (batch, height, width)."""

    def __init__(self, seed: int, step: Tensor, batch: int) -> None:
        # The base class is not initialised: all that it would add is a variable of state.
        self.batch = batch
        self._step = ops.cast(step, "int32")
        self._roll = seed % 2**20 * 1024

    def next(self, ordered: bool = True) -> Tensor:
        self._roll += 1
        key = ops.stack([ops.convert_to_tensor(self._roll, "int32"), self._step])
        return ops.cast(key, "uint32") if keras.backend.backend() == "jax" else key

    def uniform(self, low: float = 0, high: float = 1, shape: tuple[int, ...] = (1, 1)) -> Tensor:
        return keras.random.uniform((self.batch, *shape), low, high, "float32", self)

    def normal(self, deviation: float = 1, shape: tuple[int, ...] = (1, 1)) -> Tensor:
        return keras.random.normal((self.batch, *shape), 0, deviation, "float32", self)

    def chance(self, probability: float) -> Tensor:
        return ops.cast(self.uniform() < probability, "float32")

    def sign(self) -> Tensor:
        return 2 * self.chance(0.5) - 1

    def pick(self, count: int) -> Tensor:
        return keras.random.randint((self.batch,), 0, count, "int32", self)
