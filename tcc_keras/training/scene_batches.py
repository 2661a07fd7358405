"""Batches for the detector and the refiner, each a pure function of the step."""

import itertools
import random
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tcc_keras import strips
from tcc_keras.synthesis import refiner_targets
from tcc_keras.synthesis.detector_targets import detector_targets
from tcc_keras.synthesis.scenes import Scene

Batch = tuple[np.ndarray, np.ndarray]

STRIP_ROW = 512
# Drawing a scene costs half as much as learning from it, so each is shown again this much later.
_ECHO_STEPS = 48


class SceneBatches:
    def __init__(self, draw: Callable[[random.Random], Scene], batch: int, seed: int) -> None:
        self.batch, self.seed = batch, seed

        @lru_cache(4 * _ECHO_STEPS * batch)
        def scene(step: int, number: int) -> Scene:
            return draw(random.Random(f"{seed} {step} {number}"))

        self._drawn = scene

    def _scene(self, step: int, number: int) -> Scene:
        return self._drawn(step - number % 2 * _ECHO_STEPS, number // 2)

    def for_detector(self, step: int) -> Batch:
        scenes = [self._scene(step, number) for number in range(self.batch)]
        images = np.array([scene.pixels for scene in scenes])
        images[1::2] = images[1::2, ..., ::-1]  # an echo comes back in other colours
        return images, np.array([detector_targets(scene) for scene in scenes])

    def for_refiner(self, step: int) -> Batch:
        """Lay strips end to end, so that no work goes into padding."""
        rng = random.Random(f"{self.seed} {step}")
        width = self.batch * STRIP_ROW
        images = np.zeros((strips.HEIGHT, width, 4), np.float32)
        targets = np.zeros((width // strips.STRIDE, refiner_targets.CHANNELS), np.float32)
        scenes = (self._scene(step, number) for number in itertools.count())
        samples = (s for scene in scenes for s in refiner_targets.refiner_samples(rng, scene))
        start = 0
        while start < width:
            image, target = next(samples)
            room = width - start
            images[:, start : start + image.shape[1]] = image[:, :room]
            targets[start // strips.STRIDE :][: len(target)] = target[: room // strips.STRIDE]
            start += image.shape[1] + strips.GAP
        rows = images.reshape(strips.HEIGHT, self.batch, STRIP_ROW, 4).swapaxes(0, 1)
        return rows, targets.reshape(self.batch, -1, refiner_targets.CHANNELS)
